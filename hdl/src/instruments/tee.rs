//! Records the headers of a link's four channels, and shows the word that firmware selects from the
//! next cycle on.

use super::ring::HeaderRing;
use super::{InstrumentsConfig, Seen};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Tee {
    pub(super) clock: Signal<In, Domain>,
    pub(super) time: Signal<In, Bits<32>>,
    pub(super) channels: [Seen; 4],
    /// Takes `selection`, a `tee_select` word.
    pub(super) selects: Signal<In, Bit>,
    pub(super) selection: Signal<In, Bits<32>>,
    pub(super) word: Signal<Out, Bits<32>>,
    pub(super) stamp: Signal<Out, Bits<32>>,
    pub(super) status: Signal<Out, Bits<32>>,
    rings: Vec<HeaderRing>,
    selected: Reg<Bits<32>>,
    coming: Signal<Local, Bits<32>>,
    port: Signal<Local, Bits<2>>,
}

impl Tee {
    pub(super) fn new(headers: usize) -> Self {
        assert!(InstrumentsConfig::TEE.contains(&headers));
        let depth = headers.next_power_of_two();
        Self {
            rings: (0..4).map(|_| HeaderRing::new(depth)).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Tee {
    verilog_module!("tee", "Records the headers of a link's packets.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, selected);
        self.coming.next = self.selected.q.val();
        if self.selects.val() {
            self.coming.next = self.selection.val();
        }
        self.selected.d.next = self.coming.val();
        self.port.next = self.selected.q.val().get_value_tee_select_port();
        self.word.next = 0.into();
        self.stamp.next = 0.into();
        self.status.next = 0.into();
        for k in 0..self.rings.len() {
            self.rings[k].clock.next = self.clock.val();
            self.rings[k].time.next = self.time.val();
            Seen::link(&mut self.channels[k], &mut self.rings[k].channel);
            self.rings[k].coming.next = self.coming.val();
            self.rings[k].selected.next = self.selected.q.val();
            if self.port.val().index() == k {
                self.word.next = self.rings[k].word.val();
                self.stamp.next = self.rings[k].stamp.val();
                self.status.next = self.rings[k].status.val();
            }
        }
    }
}
