//! The first four words of one channel's latest packets, and when each began.
//!
//! It keeps up with a word a cycle, and with packets of one word. A packet that begins while it is
//! paused is left out whole.

use super::Seen;
use crate::prelude::*;

#[derive(LogicBlock)]
pub(super) struct HeaderRing {
    pub(super) clock: Signal<In, Domain>,
    pub(super) time: Signal<In, Bits<32>>,
    pub(super) channel: Seen,
    /// A `tee_select` word, for the outputs of the next cycle.
    pub(super) coming: Signal<In, Bits<32>>,
    /// That of this cycle.
    pub(super) selected: Signal<In, Bits<32>>,
    pub(super) word: Signal<Out, Bits<32>>,
    pub(super) stamp: Signal<Out, Bits<32>>,
    /// A `tee_status` word.
    pub(super) status: Signal<Out, Bits<32>>,
    words: Ram<32, 9>,
    stamps: LutRam<32, 7>,
    /// The place of the newest packet.
    newest: Reg<Bits<7>>,
    kept: Reg<Bits<8>>,
    within: Reg<Bit>,
    /// The next word's place in its header. Zero if it has none, or begins a packet.
    position: Reg<Bits<2>>,
    moves: Signal<Local, Bit>,
    begins: Signal<Local, Bit>,
    place: Signal<Local, Bits<7>>,
    depth: Parameter<Bits<8>>,
}

impl HeaderRing {
    pub(super) fn new(depth: usize) -> Self {
        Self {
            clock: Signal::default(),
            time: Signal::default(),
            channel: Seen::default(),
            coming: Signal::default(),
            selected: Signal::default(),
            word: Signal::default(),
            stamp: Signal::default(),
            status: Signal::default(),
            words: Ram::new(4 * depth),
            stamps: LutRam::new(depth),
            newest: Reg::default(),
            kept: Reg::default(),
            within: Reg::default(),
            position: Reg::default(),
            moves: Signal::default(),
            begins: Signal::default(),
            place: Signal::default(),
            depth: Parameter::of(depth),
        }
    }
}

impl Logic for HeaderRing {
    verilog_module!("header_ring", "The latest headers of one channel.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, newest, kept, within, position);
        clock!(self, clock, words, stamps);
        self.moves.next = self.channel.tvalid.val() && self.channel.tready.val();
        self.begins.next = self.moves.val()
            && !self.within.q.val()
            && !self.selected.val().get_value_tee_select_paused();
        self.place.next = self.newest.q.val();
        if self.begins.val() {
            self.place.next = self.newest.q.val() + 1;
            if self.kept.q.val() != self.depth.val() {
                self.kept.d.next = self.kept.q.val() + 1;
            }
        }
        self.newest.d.next = self.place.val();
        if self.moves.val() {
            self.within.d.next = !self.channel.tlast.val();
            if self.channel.tlast.val() {
                self.position.d.next = 0.into();
            } else if self.begins.val() || self.position.q.val().any() {
                self.position.d.next = self.position.q.val() + 1;
            }
        }

        self.words.write_enable.next =
            self.begins.val() || (self.moves.val() && self.position.q.val().any());
        self.words.write_address.next =
            (bit_cast::<9, 7>(self.place.val()) << 2) | bit_cast::<9, 2>(self.position.q.val());
        self.words.write_data.next = self.channel.tdata.val();
        self.stamps.write_enable.next = self.begins.val();
        self.stamps.write_address.next = self.place.val();
        self.stamps.write_data.next = self.time.val();

        self.words.read_enable.next = true;
        self.words.read_address.next =
            (bit_cast::<9, 7>(self.coming.val().get_value_tee_select_packet()) << 2)
                | bit_cast::<9, 2>(self.coming.val().get_value_tee_select_word());
        self.word.next = self.words.read_data.val();
        self.stamps.read_address.next = self.selected.val().get_value_tee_select_packet();
        self.stamp.next = self.stamps.read_data.val();

        self.status.next = 0.into();
        self.status
            .next
            .set_value_tee_status_newest(self.newest.q.val());
        self.status
            .next
            .set_value_tee_status_kept(self.kept.q.val());
        self.status
            .next
            .set_value_tee_status_partial(self.position.q.val().any());
        self.status.next.set_value_tee_status_present(true);
    }
}
