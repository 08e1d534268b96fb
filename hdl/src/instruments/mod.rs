//! What firmware can learn of its own link on a board: a tee and a watchdog. Both only listen.
//!
//! A read is answered in the next cycle, and `io_read_data` is zero at all other times.

// `LogicInterface` derives public methods without documentation.
#![allow(missing_docs)]

mod ring;
mod tee;
mod watchdog;

use std::ops::RangeInclusive;

use rankwire_protocol::words::tee_select;
use tee::Tee;
use watchdog::Watchdog;

use crate::prelude::*;

/// Which instruments a tile has. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InstrumentsConfig {
    /// The headers that the tee keeps for each channel, each way. It rounds up to a power of two.
    pub tee: Option<usize>,
    /// The cycles without progress after which the watchdog flags a channel.
    pub watchdog: Option<usize>,
}

impl InstrumentsConfig {
    /// What `tee` may be.
    pub const TEE: RangeInclusive<usize> = 2..=tee_select::PACKET.max() as usize + 1;
    /// What `watchdog` may be.
    pub const WATCHDOG: RangeInclusive<usize> = 1..=1 << 30;
}

/// One channel of a link, as a bystander sees it.
#[derive(Clone, Debug, Default, LogicInterface)]
pub(crate) struct Seen {
    pub(crate) tvalid: Signal<In, Bit>,
    pub(crate) tready: Signal<In, Bit>,
    pub(crate) tdata: Signal<In, Bits<32>>,
    pub(crate) tlast: Signal<In, Bit>,
}

/// A tee, a watchdog or both, behind their registers.
#[derive(LogicBlock, Default)]
pub(crate) struct Instruments {
    pub(crate) clock: Signal<In, Domain>,
    pub(crate) cycles: Signal<In, Bits<64>>,
    /// In the order of `TilePort`.
    pub(crate) channels: [Seen; 4],
    pub(crate) io_read: Signal<In, Bit>,
    pub(crate) io_write: Signal<In, Bit>,
    pub(crate) io_address: Signal<In, Bits<9>>,
    pub(crate) io_write_data: Signal<In, Bits<32>>,
    pub(crate) io_read_data: Signal<Out, Bits<32>>,
    /// Nothing changes until an input other than `cycles` does.
    pub(crate) at_rest: Signal<Out, Bit>,
    /// Each is one or none.
    tee: Vec<Tee>,
    watchdog: Vec<Watchdog>,
    answer: Reg<Bits<32>>,
    register: crate::fields::Registers,
}

impl Instruments {
    /// `None` if there are none. Panics if a size is outside its range.
    pub(crate) fn new(config: &InstrumentsConfig) -> Option<Self> {
        (*config != InstrumentsConfig::default()).then(|| Self {
            tee: config.tee.into_iter().map(Tee::new).collect(),
            watchdog: config.watchdog.into_iter().map(Watchdog::new).collect(),
            ..Self::default()
        })
    }
}

impl Logic for Instruments {
    verilog_module!("instruments", "Lets firmware watch its link.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, answer);
        self.io_read_data.next = self.answer.q.val();
        self.answer.d.next = 0.into();
        self.at_rest.next = true;
        for k in 0..self.tee.len() {
            self.tee[k].clock.next = self.clock.val();
            self.tee[k].time.next = self.cycles.val().get_bits::<32>(0);
            for c in 0..4 {
                Seen::link(&mut self.channels[c], &mut self.tee[k].channels[c]);
            }
            self.tee[k].selects.next =
                self.io_write.val() && self.io_address.val() == self.register.tee_select.val();
            self.tee[k].selection.next = self.io_write_data.val();
            if self.io_read.val() {
                if self.io_address.val() == self.register.tee_word.val() {
                    self.answer.d.next = self.tee[k].word.val();
                } else if self.io_address.val() == self.register.tee_time.val() {
                    self.answer.d.next = self.tee[k].stamp.val();
                } else if self.io_address.val() == self.register.tee_status.val() {
                    self.answer.d.next = self.tee[k].status.val();
                }
            }
        }
        for k in 0..self.watchdog.len() {
            self.watchdog[k].clock.next = self.clock.val();
            for c in 0..4 {
                Seen::link(&mut self.channels[c], &mut self.watchdog[k].channels[c]);
            }
            self.watchdog[k].clear.next = 0.into();
            if self.io_address.val() == self.register.watchdog.val() {
                if self.io_write.val() {
                    self.watchdog[k].clear.next =
                        self.io_write_data.val().get_value_watchdog_stalled();
                }
                if self.io_read.val() {
                    self.answer.d.next = self.watchdog[k].status.val();
                }
            }
            self.at_rest.next = self.watchdog[k].at_rest.val();
        }
    }
}
