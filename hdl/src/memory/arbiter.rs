//! Shares the banks among fetch, load and store, DMA read and DMA write.
//!
//! Fetch has a port of every bank to itself, and never waits. The other three share each bank's
//! second port. There the DMA goes first, and its two sides take turns when they meet; one meeting
//! sets sequential streams a bank apart, after which each moves a word a cycle. A load or store
//! waits only while the DMA is in its bank. As those three never touch a word in the same cycle,
//! none of them sees a block RAM's undefined read-during-write.

use super::storage_port::StorageClient;
use super::{ProcessorServer, ReadServer, WriteServer};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Arbiter {
    pub(super) clock: Signal<In, Domain>,
    pub(super) processor: ProcessorServer,
    pub(super) reader: ReadServer,
    pub(super) writer: WriteServer,
    pub(super) storage: StorageClient,

    writers_turn: Reg<Bit>,
    /// The DMA's read, one and two cycles after its handshake.
    reading: Reg<Bit>,
    answering: Reg<Bit>,
    answer: Reg<Bits<32>>,

    data_bank: Signal<Local, Bits<2>>,
    read_bank: Signal<Local, Bits<2>>,
    write_bank: Signal<Local, Bits<2>>,
    meeting: Signal<Local, Bit>,
    dma_in_the_way: Signal<Local, Bit>,
}

impl Logic for Arbiter {
    verilog_module!(
        "bank_arbiter",
        "Shares a RAM's banks between its processor and its DMA."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, writers_turn, reading, answering, answer);
        self.data_bank.next = self.processor.data_address.val().get_bits::<2>(0);
        self.read_bank.next = self.reader.read_address.val().get_bits::<2>(0);
        self.write_bank.next = self.writer.write_address.val().get_bits::<2>(0);

        self.meeting.next = self.reader.read_valid.val()
            && self.writer.write_valid.val()
            && self.read_bank.val() == self.write_bank.val();
        if self.meeting.val() {
            self.writers_turn.d.next = !self.writers_turn.q.val();
        }
        self.reader.read_ready.next = !self.meeting.val() || !self.writers_turn.q.val();
        self.writer.write_ready.next = !self.meeting.val() || self.writers_turn.q.val();
        self.storage.read_enable.next =
            self.reader.read_valid.val() && self.reader.read_ready.val();
        self.storage.write_enable.next =
            self.writer.write_valid.val() && self.writer.write_ready.val();
        self.dma_in_the_way.next = (self.reader.read_valid.val()
            && self.read_bank.val() == self.data_bank.val())
            || (self.writer.write_valid.val() && self.write_bank.val() == self.data_bank.val());
        self.processor.data_ready.next = !self.dma_in_the_way.val();
        self.storage.data_enable.next =
            self.processor.data_valid.val() && !self.dma_in_the_way.val();

        self.storage.fetch_enable.next = self.processor.fetch_enable.val();
        self.storage.fetch_address.next = self.processor.fetch_address.val();
        self.storage.data_address.next = self.processor.data_address.val();
        self.storage.store_strobe.next = self.processor.store_strobe.val();
        self.storage.store_data.next = self.processor.store_data.val();
        self.storage.read_address.next = self.reader.read_address.val();
        self.storage.write_address.next = self.writer.write_address.val();
        self.storage.write_strobe.next = self.writer.write_strobe.val();
        self.storage.write_data.next = self.writer.write_data.val();
        self.processor.fetch_data.next = self.storage.fetch_data.val();
        self.processor.load_data.next = self.storage.load_data.val();

        self.reading.d.next = self.storage.read_enable.val();
        self.answering.d.next = self.reading.q.val();
        if self.reading.q.val() {
            self.answer.d.next = self.storage.read_data.val();
        }
        self.reader.read_data.next = self.answer.q.val();
        self.reader.read_data_valid.next = self.answering.q.val();
        self.reader.read_whole_runs.next = false;
        self.reader.read_error.next = false;
        self.writer.write_landed.next = true;
        self.writer.write_error.next = false;
    }
}
