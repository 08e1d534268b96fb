//! Turns AXI4-Lite transactions into accesses to the DMA's registers, and adds the rank's identity.
//!
//! It holds one write and one read. A write is answered two cycles after the later of its address
//! and data, and a read three cycles after its address. Every output of the bus is a register.

use rankwire_protocol::registers::Register;

use super::known::Known;
use super::ports::LiteSubordinate;
use crate::fields::Registers;
use crate::prelude::*;

const SLVERR: usize = 0b10;

#[derive(LogicBlock, Default)]
pub(super) struct RegisterPort {
    pub(super) clock: Signal<In, Domain>,
    pub(super) bus: LiteSubordinate,
    pub(super) rank: Signal<In, Bits<10>>,
    pub(super) ranks: Signal<In, Bits<11>>,
    pub(super) memory_size: Signal<In, Bits<32>>,

    /// For the DMA's `io` port.
    pub(super) read: Signal<Out, Bit>,
    pub(super) write: Signal<Out, Bit>,
    pub(super) index: Signal<Out, Bits<9>>,
    pub(super) write_data: Signal<Out, Bits<32>>,
    pub(super) read_data: Signal<In, Bits<32>>,

    has_write_index: Reg<Bit>,
    write_index: Reg<Bits<10>>,
    has_word: Reg<Bit>,
    word: Reg<Bits<32>>,
    strobe: Reg<Bits<4>>,
    write_answered: Reg<Bit>,
    write_response: Reg<Bits<2>>,

    /// Held until the read's answer has been taken.
    has_read_index: Reg<Bit>,
    read_index: Reg<Bits<10>>,
    /// The DMA answers in this cycle.
    fetching: Reg<Bit>,
    read_answered: Reg<Bit>,
    answer: Reg<Bits<32>>,
    read_response: Reg<Bits<2>>,
    fetched: Known,

    writing: Signal<Local, Bit>,
    reading: Signal<Local, Bit>,
    chosen: Signal<Local, Bits<10>>,
    exists: Signal<Local, Bit>,
    /// A bit for each index that has a register.
    present: Parameter<Bits<32>>,
    error: Parameter<Bits<2>>,
    register: Registers,
}

impl RegisterPort {
    pub(super) fn new() -> Self {
        let is_present = |&&register: &&Register| {
            register <= Register::Memory || register == Register::Completions
        };
        let present = Register::ALL.iter().filter(is_present);
        Self {
            present: Parameter::of(present.map(|register| 1 << register.code()).sum::<usize>()),
            error: Parameter::of(SLVERR),
            ..Self::default()
        }
    }
}

impl Logic for RegisterPort {
    verilog_module!("axi_register_port", "The registers, behind AXI4-Lite.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, has_write_index, write_index, has_word, word);
        dff_setup!(self, clock, strobe, write_answered, write_response);
        dff_setup!(self, clock, has_read_index, read_index, fetching);
        dff_setup!(self, clock, read_answered, answer, read_response);

        self.bus.awready.next = !self.has_write_index.q.val();
        if self.bus.awvalid.val() && self.bus.awready.val() {
            self.has_write_index.d.next = true;
            self.write_index.d.next = self.bus.awaddr.val().get_bits::<10>(2);
        }
        self.bus.wready.next = !self.has_word.q.val();
        if self.bus.wvalid.val() && self.bus.wready.val() {
            self.has_word.d.next = true;
            self.word.d.next = self.bus.wdata.val();
            self.strobe.d.next = self.bus.wstrb.val();
        }
        self.bus.arready.next = !self.has_read_index.q.val();
        if self.bus.arvalid.val() && self.bus.arready.val() {
            self.has_read_index.d.next = true;
            self.read_index.d.next = self.bus.araddr.val().get_bits::<10>(2);
        }

        // No write follows another at once, so a read waits for at most a cycle.
        self.writing.next =
            self.has_write_index.q.val() && self.has_word.q.val() && !self.write_answered.q.val();
        self.reading.next = self.has_read_index.q.val()
            && !self.fetching.q.val()
            && !self.read_answered.q.val()
            && !self.writing.val();
        self.chosen.next = self.read_index.q.val();
        if self.writing.val() {
            self.chosen.next = self.write_index.q.val();
        }
        self.exists.next = !self.chosen.val().get_bits::<5>(5).any()
            && (self.present.val() >> self.chosen.val().get_bits::<5>(0)).get_bit(0);
        self.index.next = self.chosen.val().get_bits::<9>(0);
        self.write.next = self.writing.val() && self.exists.val() && self.strobe.q.val().all();
        self.write_data.next = self.word.q.val();
        self.read.next = self.reading.val() && self.exists.val();

        if self.writing.val() {
            self.has_write_index.d.next = false;
            self.has_word.d.next = false;
            self.write_answered.d.next = true;
            self.write_response.d.next = self.error.val();
            // A bridge from a wider bus may add a write of no bytes beside the real one.
            if self.write.val() || !self.strobe.q.val().any() {
                self.write_response.d.next = 0.into();
            }
        } else if self.bus.bready.val() {
            self.write_answered.d.next = false;
        }
        self.bus.bvalid.next = self.write_answered.q.val();
        self.bus.bresp.next = self.write_response.q.val();

        self.fetching.d.next = self.reading.val();
        if self.reading.val() {
            self.answer.d.next = 0.into();
            self.read_response.d.next = 0.into();
            if !self.exists.val() {
                self.read_response.d.next = self.error.val();
            } else if self.index.val() == self.register.rank.val() {
                self.answer.d.next = bit_cast::<32, 10>(self.rank.val());
            } else if self.index.val() == self.register.ranks.val() {
                self.answer.d.next = bit_cast::<32, 11>(self.ranks.val());
            } else if self.index.val() == self.register.memory.val() {
                self.answer.d.next = self.memory_size.val();
            }
        }
        self.fetched.given.next = self.read_data.val();
        if self.fetching.q.val() {
            self.answer.d.next = self.answer.q.val() | self.fetched.word.val();
            self.read_answered.d.next = true;
        }
        if self.read_answered.q.val() && self.bus.rready.val() {
            self.read_answered.d.next = false;
            self.has_read_index.d.next = false;
        }
        self.bus.rvalid.next = self.read_answered.q.val();
        self.bus.rdata.next = self.answer.q.val();
        self.bus.rresp.next = self.read_response.q.val();
    }
}
