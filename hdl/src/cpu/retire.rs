//! The last stage: it completes a load or a product, and offers the result to the register file.
//!
//! It never stalls. Its inputs come from the execute stage, and its outputs follow a cycle later.

use super::decoder::Kind;
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Source {
    Execute,
    Product,
    Io,
    Ram,
}

#[derive(LogicBlock, Default)]
pub(super) struct Retire {
    pub(super) clock: Signal<In, Domain>,
    /// The execute stage completes its instruction.
    pub(super) commit: Signal<In, Bit>,
    pub(super) kind: Signal<In, Kind>,
    pub(super) funct3: Signal<In, Bits<3>>,
    pub(super) byte_offset: Signal<In, Bits<2>>,
    pub(super) io_read: Signal<In, Bit>,
    pub(super) destination: Signal<In, Bits<5>>,
    pub(super) result: Signal<In, Bits<32>>,

    /// These three come a cycle after the inputs above.
    pub(super) ram_data: Signal<In, Bits<32>>,
    pub(super) io_data: Signal<In, Bits<32>>,
    pub(super) product: Signal<In, Bits<32>>,

    pub(super) retired: Signal<Out, Bit>,
    /// Reset writes zero to `x0`, and nothing else writes there: so it needs no logic to read.
    pub(super) writes: Signal<Out, Bit>,
    pub(super) register: Signal<Out, Bits<5>>,
    pub(super) value: Signal<Out, Bits<32>>,

    valid: Reg<Bit>,
    discard: Reg<Bit>,
    source: Reg<Source>,
    format: Reg<Bits<3>>,
    offset: Reg<Bits<2>>,
    target: Reg<Bits<5>>,
    computed: Reg<Bits<32>>,

    half: Signal<Local, Bits<16>>,
    octet: Signal<Local, Bits<8>>,
    loaded: Signal<Local, Bits<32>>,
}

impl Logic for Retire {
    verilog_module!("retire", "Completes loads and products.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, valid, discard, source, format, offset, target, computed
        );
        self.valid.d.next = self.commit.val() && self.kind.val() != Kind::StackCheck;
        self.discard.d.next = !self.commit.val() || self.destination.val() == 0;
        self.format.d.next = self.funct3.val();
        self.offset.d.next = self.byte_offset.val();
        self.target.d.next = self.destination.val();
        self.computed.d.next = self.result.val();
        if self.io_read.val() {
            self.source.d.next = Source::Io;
        } else if self.kind.val() == Kind::Load {
            self.source.d.next = Source::Ram;
        } else if self.kind.val() == Kind::Multiply {
            self.source.d.next = Source::Product;
        } else {
            self.source.d.next = Source::Execute;
        }

        self.half.next = self.ram_data.val().get_bits::<16>(0);
        if self.offset.q.val().get_bit(1) {
            self.half.next = self.ram_data.val().get_bits::<16>(16);
        }
        self.octet.next = self.half.val().get_bits::<8>(0);
        if self.offset.q.val().get_bit(0) {
            self.octet.next = self.half.val().get_bits::<8>(8);
        }
        // A whole word has offset zero, so all sizes share the path of the low bits.
        self.loaded.next = bit_cast::<32, 8>(self.octet.val());
        if self.format.q.val().get_bits::<2>(0).any() {
            self.loaded.next = self.loaded.val() | (bit_cast::<32, 16>(self.half.val()) & 0xFF00);
        }
        if self.format.q.val().get_bit(1) {
            self.loaded.next = self.loaded.val() | (self.ram_data.val() & 0xFFFF_0000_u64);
        }
        if self.format.q.val() == 0 && self.octet.val().get_bit(7) {
            self.loaded.next = self.loaded.val() | 0xFFFF_FF00_u64;
        }
        if self.format.q.val() == 1 && self.half.val().get_bit(15) {
            self.loaded.next = self.loaded.val() | 0xFFFF_0000_u64;
        }

        match self.source.q.val() {
            Source::Ram => self.value.next = self.loaded.val(),
            Source::Io => self.value.next = self.io_data.val(),
            Source::Product => self.value.next = self.product.val(),
            _ => self.value.next = self.computed.q.val(),
        }
        self.retired.next = self.valid.q.val();
        self.writes.next = !self.discard.q.val();
        self.register.next = self.target.q.val();
    }
}
