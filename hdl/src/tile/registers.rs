//! The registers of a processor tile that are not its DMA's.
//!
//! A read is answered in the next cycle, and `read_data` is zero at all other times. The console
//! holds one byte, which it offers from the cycle after the write.

// `LogicInterface` derives public methods without documentation.
#![allow(missing_docs)]

use crate::fields::Registers;
use crate::prelude::*;
use crate::stream::stream;

stream! {
    /// What a program prints.
    ConsoleOut "ConsoleOut" -> ConsoleIn "ConsoleIn" {
        /// A byte.
        tdata: Bits<8>,
        /// It is for standard error.
        tuser: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct TileRegisters {
    pub(super) clock: Signal<In, Domain>,
    pub(super) read: Signal<In, Bit>,
    pub(super) write: Signal<In, Bit>,
    pub(super) index: Signal<In, Bits<9>>,
    pub(super) write_byte: Signal<In, Bits<8>>,
    pub(super) read_data: Signal<Out, Bits<32>>,

    pub(super) rank: Signal<In, Bits<10>>,
    pub(super) ranks: Signal<In, Bits<11>>,
    pub(super) memory_size: Signal<In, Bits<32>>,
    pub(super) console: ConsoleOut,
    pub(super) exited: Signal<Out, Bit>,
    pub(super) exit_status: Signal<Out, Bits<8>>,

    answer: Reg<Bits<32>>,
    printing: Reg<Bit>,
    byte: Reg<Bits<8>>,
    is_error: Reg<Bit>,
    exiting: Reg<Bit>,
    /// Holds `exited` up if the program prints after its end.
    has_exited: Reg<Bit>,
    status: Reg<Bits<8>>,

    to_error: Signal<Local, Bit>,
    register: Registers,
}

impl Logic for TileRegisters {
    verilog_module!(
        "tile_registers",
        "A processor's identity, console and exit."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, answer, printing, byte, is_error, exiting, has_exited, status
        );
        self.answer.d.next = 0.into();
        if self.read.val() {
            if self.index.val() == self.register.rank.val() {
                self.answer.d.next = bit_cast::<32, 10>(self.rank.val());
            } else if self.index.val() == self.register.ranks.val() {
                self.answer.d.next = bit_cast::<32, 11>(self.ranks.val());
            } else if self.index.val() == self.register.memory.val() {
                self.answer.d.next = self.memory_size.val();
            }
        }
        self.read_data.next = self.answer.q.val();

        self.to_error.next = self.index.val() == self.register.console_error.val();
        if self.printing.q.val() {
            self.printing.d.next = !self.console.tready.val();
        } else if self.write.val()
            && (self.to_error.val() || self.index.val() == self.register.console.val())
        {
            self.printing.d.next = true;
            self.byte.d.next = self.write_byte.val();
            self.is_error.d.next = self.to_error.val();
        }
        self.console.tvalid.next = self.printing.q.val();
        self.console.tdata.next = self.byte.q.val();
        self.console.tuser.next = self.is_error.q.val();

        if self.write.val() && self.index.val() == self.register.exit.val() && !self.exiting.q.val()
        {
            self.exiting.d.next = true;
            self.status.d.next = self.write_byte.val();
        }
        self.exited.next =
            self.has_exited.q.val() || (self.exiting.q.val() && !self.printing.q.val());
        self.has_exited.d.next = self.exited.val();
        self.exit_status.next = self.status.q.val();
    }
}
