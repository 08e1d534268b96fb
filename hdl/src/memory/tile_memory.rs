//! A tile's RAM, shared by fetch, load and store, DMA read and DMA write.
//!
//! Fetch has a port of every bank to itself, and never waits. The other three share each bank's
//! second port. There the DMA goes first, and its two sides take turns when they meet; one meeting
//! sets sequential streams a bank apart, after which each moves a word a cycle. A load or store
//! waits only while the DMA is in its bank. As those three never touch a word in the same cycle,
//! none of them sees a block RAM's undefined read-during-write.

use super::banks::Banks;
use super::host::HostRam;
use super::{ProcessorServer, ReadServer, WriteServer};
use crate::prelude::*;
use rankwire_protocol::machine::{MAX_MEMORY_SIZE, MEMORY_GRAIN};

/// Where a [`TileMemory`] keeps its words. Both forms behave alike, cycle for cycle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Storage {
    /// In block RAM.
    Block {
        /// A multiple of 1 KiB, up to 256 MiB.
        bytes: usize,
        /// The `name` given to [`bank_images`](super::bank_images), as a path from where the tool
        /// runs. It is the default of the Verilog parameter `IMAGE`. Empty means no contents.
        image: String,
    },
    /// In the simulator's memory, of a size chosen at run time: see
    /// [`HOST_RAM_CPP`](super::HOST_RAM_CPP).
    Host,
}

/// A processor tile's RAM.
#[derive(LogicBlock)]
pub struct TileMemory {
    /// Clock and reset. Reset keeps the contents.
    pub clock: Signal<In, Domain>,
    /// With [`Storage::Host`] one port, for what `ram_create` returned. Otherwise none.
    pub handle: Vec<Signal<In, Bits<64>>>,
    /// To the processor.
    pub processor: ProcessorServer,
    /// To the DMA's sending side.
    pub reader: ReadServer,
    /// To the DMA's receiving side.
    pub writer: WriteServer,

    /// One of these two is empty.
    block: Vec<Banks>,
    host: Vec<HostRam>,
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
    data_enable: Signal<Local, Bit>,
    read_enable: Signal<Local, Bit>,
    write_enable: Signal<Local, Bit>,
    word_read: Signal<Local, Bits<32>>,
}

impl TileMemory {
    /// Panics if the size of a [`Storage::Block`] is not one that it allows.
    pub fn new(storage: &Storage) -> Self {
        let (block, host) = match storage {
            &Storage::Block { bytes, ref image } => {
                assert!(
                    (1..=MAX_MEMORY_SIZE as usize).contains(&bytes)
                        && bytes.is_multiple_of(MEMORY_GRAIN as usize),
                    "{bytes} bytes of RAM is not a multiple of 1 KiB up to 256 MiB"
                );
                (vec![Banks::new(bytes, image)], Vec::new())
            }
            Storage::Host => (Vec::new(), vec![HostRam::default()]),
        };
        Self {
            clock: Signal::default(),
            handle: host.iter().map(|_| Signal::default()).collect(),
            processor: ProcessorServer::default(),
            reader: ReadServer::default(),
            writer: WriteServer::default(),
            block,
            host,
            writers_turn: Reg::default(),
            reading: Reg::default(),
            answering: Reg::default(),
            answer: Reg::data(),
            data_bank: Signal::default(),
            read_bank: Signal::default(),
            write_bank: Signal::default(),
            meeting: Signal::default(),
            dma_in_the_way: Signal::default(),
            data_enable: Signal::default(),
            read_enable: Signal::default(),
            write_enable: Signal::default(),
            word_read: Signal::default(),
        }
    }
}

impl Logic for TileMemory {
    verilog_module!(
        "tile_memory",
        "A tile's RAM, shared by its processor and its DMA."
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
        self.read_enable.next = self.reader.read_valid.val() && self.reader.read_ready.val();
        self.write_enable.next = self.writer.write_valid.val() && self.writer.write_ready.val();
        self.dma_in_the_way.next = (self.reader.read_valid.val()
            && self.read_bank.val() == self.data_bank.val())
            || (self.writer.write_valid.val() && self.write_bank.val() == self.data_bank.val());
        self.processor.data_ready.next = !self.dma_in_the_way.val();
        self.data_enable.next = self.processor.data_valid.val() && !self.dma_in_the_way.val();

        for k in 0..self.block.len() {
            self.block[k].clock.next = self.clock.val();
            self.block[k].fetch_enable.next = self.processor.fetch_enable.val();
            self.block[k].fetch_address.next = self.processor.fetch_address.val();
            self.block[k].data_enable.next = self.data_enable.val();
            self.block[k].data_address.next = self.processor.data_address.val();
            self.block[k].store_strobe.next = self.processor.store_strobe.val();
            self.block[k].store_data.next = self.processor.store_data.val();
            self.block[k].read_enable.next = self.read_enable.val();
            self.block[k].read_address.next = self.reader.read_address.val();
            self.block[k].write_enable.next = self.write_enable.val();
            self.block[k].write_address.next = self.writer.write_address.val();
            self.block[k].write_strobe.next = self.writer.write_strobe.val();
            self.block[k].write_data.next = self.writer.write_data.val();
            self.processor.fetch_data.next = self.block[k].fetch_data.val();
            self.processor.load_data.next = self.block[k].load_data.val();
            self.word_read.next = self.block[k].read_data.val();
        }
        for k in 0..self.host.len() {
            self.host[k].clock.next = self.clock.val();
            self.host[k].handle.next = self.handle[k].val();
            self.host[k].fetch_enable.next = self.processor.fetch_enable.val();
            self.host[k].fetch_address.next = self.processor.fetch_address.val();
            self.host[k].data_enable.next = self.data_enable.val();
            self.host[k].data_address.next = self.processor.data_address.val();
            self.host[k].store_strobe.next = self.processor.store_strobe.val();
            self.host[k].store_data.next = self.processor.store_data.val();
            self.host[k].read_enable.next = self.read_enable.val();
            self.host[k].read_address.next = self.reader.read_address.val();
            self.host[k].write_enable.next = self.write_enable.val();
            self.host[k].write_address.next = self.writer.write_address.val();
            self.host[k].write_strobe.next = self.writer.write_strobe.val();
            self.host[k].write_data.next = self.writer.write_data.val();
            self.processor.fetch_data.next = self.host[k].fetch_data.val();
            self.processor.load_data.next = self.host[k].load_data.val();
            self.word_read.next = self.host[k].read_data.val();
        }

        self.reading.d.next = self.read_enable.val();
        self.answering.d.next = self.reading.q.val();
        if self.reading.q.val() {
            self.answer.d.next = self.word_read.val();
        }
        self.reader.read_data.next = self.answer.q.val();
        self.reader.read_data_valid.next = self.answering.q.val();
    }
}
