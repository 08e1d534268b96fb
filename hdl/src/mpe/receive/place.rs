//! Finds a spot in the inbox's RAM, within the cycle.
//!
//! Lanes count from the bottom of the RAM and buffers from the top, which needs no adder.

use super::wires::SpotIn;
use crate::mpe::MpeConfig;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Place {
    pub(super) spot: SpotIn,
    pub(super) word: Signal<Out, Bits<13>>,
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
            self.word.next = (self.buffer.val() << self.buffer_shift.val())
                | bit_cast::<13, 6>(self.spot.position.val().get_bits::<6>(0));
        } else {
            self.word.next = (bit_cast::<13, 3>(self.spot.lane.val()) << 7)
                | bit_cast::<13, 7>(self.spot.position.val());
        }
    }
}
