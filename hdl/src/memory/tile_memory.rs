//! A tile's RAM: an arbiter before one of two forms of storage. Its ports give the timing.

use super::arbiter::Arbiter;
use super::banks::Banks;
use super::host::HostRam;
use super::storage_port::StorageClient;
use super::{LoadIn, ProcessorServer, ReadServer, WriteServer};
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
        /// It has a port for a loader.
        loadable: bool,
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
    /// One if the storage is loadable. Otherwise none.
    pub load: Vec<LoadIn>,
    /// To the processor.
    pub processor: ProcessorServer,
    /// To the DMA's sending side.
    pub reader: ReadServer,
    /// To the DMA's receiving side.
    pub writer: WriteServer,

    /// One of these two is empty.
    block: Vec<Banks>,
    host: Vec<HostRam>,
    arbiter: Arbiter,
}

impl TileMemory {
    /// Panics if the size of a [`Storage::Block`] is not one that it allows.
    pub fn new(storage: &Storage) -> Self {
        let (block, host) = match storage {
            &Storage::Block {
                bytes,
                ref image,
                loadable,
            } => {
                assert!(
                    (1..=MAX_MEMORY_SIZE as usize).contains(&bytes)
                        && bytes.is_multiple_of(MEMORY_GRAIN as usize),
                    "{bytes} bytes of RAM is not a multiple of 1 KiB up to 256 MiB"
                );
                (vec![Banks::new(bytes, image, loadable)], Vec::new())
            }
            Storage::Host => (Vec::new(), vec![HostRam::default()]),
        };
        Self {
            clock: Signal::default(),
            handle: host.iter().map(|_| Signal::default()).collect(),
            load: block
                .iter()
                .flat_map(|banks| &banks.load)
                .map(|_| LoadIn::default())
                .collect(),
            processor: ProcessorServer::default(),
            reader: ReadServer::default(),
            writer: WriteServer::default(),
            block,
            host,
            arbiter: Arbiter::default(),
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
        clock!(self, clock, arbiter);
        ProcessorServer::link(&mut self.processor, &mut self.arbiter.processor);
        ReadServer::link(&mut self.reader, &mut self.arbiter.reader);
        WriteServer::link(&mut self.writer, &mut self.arbiter.writer);
        for k in 0..self.block.len() {
            self.block[k].clock.next = self.clock.val();
            StorageClient::join(&mut self.arbiter.storage, &mut self.block[k].port);
        }
        for k in 0..self.load.len() {
            LoadIn::link(&mut self.load[k], &mut self.block[0].load[k]);
        }
        for k in 0..self.host.len() {
            self.host[k].clock.next = self.clock.val();
            self.host[k].handle.next = self.handle[k].val();
            StorageClient::join(&mut self.arbiter.storage, &mut self.host[k].port);
        }
    }
}
