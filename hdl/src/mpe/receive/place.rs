//! Finds a spot in the inbox's RAMs, within the cycle.
//!
//! Lanes count from the bottom of each RAM and buffers from the top, which needs no adder.

use super::wires::SpotIn;
use crate::mpe::MpeConfig;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Place {
    pub(super) spot: SpotIn,
    /// Of the word, and of the record of where its message ends.
    pub(super) word: Signal<Out, Bits<13>>,
    pub(super) record: Signal<Out, Bits<7>>,
    buffer: Signal<Local, Bits<13>>,
    any_buffers: Parameter<Bit>,
    buffer_mask: Parameter<Bits<6>>,
    buffer_shift: Parameter<Bits<3>>,
}

/// The words from one buffer to the next.
pub(super) fn buffer_words(config: &MpeConfig) -> usize {
    config.eager.div_ceil(4).next_power_of_two()
}

impl Place {
    pub(super) fn new(config: &MpeConfig) -> Self {
        Self {
            any_buffers: Parameter::new(config.buffers > 0),
            buffer_mask: Parameter::of(config.buffers.next_power_of_two() - 1),
            buffer_shift: Parameter::of(clog2(buffer_words(config))),
            ..Self::default()
        }
    }
}

impl Logic for Place {
    verilog_module!("mpe_place", "Finds a word of payload in the inbox.");

    #[hdl_gen]
    fn update(&mut self) {
        self.buffer.next = !bit_cast::<13, 6>(self.spot.buffer.val() & self.buffer_mask.val());
        if self.spot.buffered.val() && self.any_buffers.val() {
            self.record.next = self.buffer.val().get_bits::<7>(0);
            self.word.next = (self.buffer.val() << self.buffer_shift.val())
                | bit_cast::<13, 6>(self.spot.index.val());
        } else {
            self.record.next = bit_cast::<7, 3>(self.spot.lane.val());
            self.word.next = ((bit_cast::<13, 3>(self.spot.lane.val()) << 7)
                | bit_cast::<13, 6>(self.spot.index.val()))
            .replace_bit(6, self.spot.page.val());
        }
    }
}
