//! One word's step of the CRC of Ethernet and zlib. Combinational.

use rankwire_protocol::serial::CRC_POLYNOMIAL;

use crate::prelude::*;

/// What the register holds before a frame.
pub(super) const INITIAL: u32 = u32::MAX;

#[derive(LogicBlock)]
pub(super) struct Crc {
    pub(super) before: Signal<In, Bits<32>>,
    pub(super) word: Signal<In, Bits<32>>,
    pub(super) after: Signal<Out, Bits<32>>,
    mixed: Signal<Local, Bits<32>>,
    /// The step is linear, so each bit of `after` is the parity of these bits of `mixed`.
    taps: Vec<Parameter<Bits<32>>>,
}

impl Default for Crc {
    fn default() -> Self {
        let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * CRC_POLYNOMIAL);
        let reaches = |from: u32, to: u32| (0..32).fold(1 << from, shift) >> to & 1;
        let taps = |to| (0..32).map(|from| reaches(from, to) << from).sum::<u32>();
        Self {
            before: Signal::default(),
            word: Signal::default(),
            after: Signal::default(),
            mixed: Signal::default(),
            taps: (0..32).map(|to| Parameter::of(taps(to))).collect(),
        }
    }
}

impl Logic for Crc {
    verilog_module!("crc", "One word's step of a CRC-32.");

    #[hdl_gen]
    fn update(&mut self) {
        self.mixed.next = self.before.val() ^ self.word.val();
        self.after.next = 0.into();
        for k in 0..self.taps.len() {
            self.after.next = self
                .after
                .val()
                .replace_bit(k, (self.mixed.val() & self.taps[k].val()).xor());
        }
    }
}
