//! Issues the execute stage's load or store, to the RAM or to the tile's registers.
//!
//! The register port is driven from flip-flops. An access based on `x0` is recognised while it
//! decodes, and takes one cycle; with any other base it takes one more, to find its address.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Access {
    pub(super) clock: Signal<In, Domain>,
    /// The instruction being decoded, taken on `advance`.
    pub(super) instruction: Signal<In, Bits<32>>,
    pub(super) next_immediate: Signal<In, Bits<32>>,
    pub(super) advance: Signal<In, Bit>,

    pub(super) load: Signal<In, Bit>,
    pub(super) store: Signal<In, Bit>,
    /// The size's logarithm.
    pub(super) size: Signal<In, Bits<2>>,
    pub(super) address: Signal<In, Bits<32>>,
    pub(super) data: Signal<In, Bits<32>>,
    pub(super) readable: Signal<In, Bit>,
    pub(super) writable: Signal<In, Bit>,
    pub(super) is_io: Signal<In, Bit>,

    /// The access needs another cycle.
    pub(super) stall: Signal<Out, Bit>,
    /// The access must trap, and has done nothing.
    pub(super) fault: Signal<Out, Bit>,
    pub(super) misaligned: Signal<Out, Bit>,

    pub(super) ram_valid: Signal<Out, Bit>,
    pub(super) ram_ready: Signal<In, Bit>,
    pub(super) ram_strobe: Signal<Out, Bits<4>>,
    pub(super) ram_data: Signal<Out, Bits<32>>,
    pub(super) io_read: Signal<Out, Bit>,
    pub(super) io_write: Signal<Out, Bit>,
    pub(super) io_address: Signal<Out, Bits<9>>,

    /// The access is a whole word of the tile's registers, and this is which.
    to_io: Reg<Bit>,
    io_word: Reg<Bits<9>>,
    /// The extra cycle for a high address has been spent.
    probed: Reg<Bit>,

    to_ram: Signal<Local, Bit>,
    probing: Signal<Local, Bit>,
    offset: Signal<Local, Bits<2>>,
    unaligned: Signal<Local, Bit>,
    lanes: Signal<Local, Bits<4>>,
}

impl Logic for Access {
    verilog_module!("access", "Issues loads and stores.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, to_io, io_word, probed);
        self.offset.next = self.address.val().get_bits::<2>(0);
        match self.size.val().index() {
            0 => {
                self.unaligned.next = false;
                self.lanes.next = bits::<4>(1) << self.offset.val();
                self.ram_data.next = (self.data.val() & 0xFF)
                    | ((self.data.val() & 0xFF) << 8)
                    | ((self.data.val() & 0xFF) << 16)
                    | (self.data.val() << 24);
            }
            1 => {
                self.unaligned.next = self.offset.val().get_bit(0);
                self.lanes.next = bits::<4>(3) << (self.offset.val() & 2);
                self.ram_data.next = (self.data.val() & 0xFFFF) | (self.data.val() << 16);
            }
            _ => {
                self.unaligned.next = self.offset.val().any();
                self.lanes.next = 15.into();
                self.ram_data.next = self.data.val();
            }
        }

        self.to_ram.next = (self.load.val() || self.store.val()) && !self.to_io.q.val();
        self.probing.next =
            self.to_ram.val() && !self.probed.q.val() && self.address.val().get_bit(31);
        if self.advance.val() {
            self.probed.d.next = false;
            self.to_io.d.next = self.instruction.val().get_bits::<5>(15) == 0
                && self.instruction.val().get_bit(13)
                && self.instruction.val().get_bit(31)
                && self.next_immediate.val().get_bits::<2>(0) == 0;
            self.io_word.d.next = self.next_immediate.val().get_bits::<9>(2);
        } else if self.probing.val() {
            self.probed.d.next = true;
            self.to_io.d.next =
                self.is_io.val() && self.size.val().get_bit(1) && !self.unaligned.val();
            self.io_word.d.next = self.address.val().get_bits::<9>(2);
        }

        self.ram_valid.next = self.to_ram.val();
        self.ram_strobe.next = 0.into();
        if self.store.val() && self.writable.val() && !self.unaligned.val() {
            self.ram_strobe.next = self.lanes.val();
        }
        self.io_read.next = self.load.val() && self.to_io.q.val();
        self.io_write.next = self.store.val() && self.to_io.q.val();
        self.io_address.next = self.io_word.q.val();

        self.stall.next = self.probing.val() || (self.to_ram.val() && !self.ram_ready.val());
        self.misaligned.next = self.unaligned.val();
        self.fault.next = self.to_ram.val()
            && !self.probing.val()
            && (self.unaligned.val()
                || (self.load.val() && !self.readable.val())
                || (self.store.val() && !self.writable.val()));
    }
}
