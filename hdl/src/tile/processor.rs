//! A rank that runs a program: a core, its RAM, a DMA and an MPE. `docs/dma.md` gives its registers.
//!
//! No output depends on an input within the cycle, but `at_rest` on those that stay constant.

use rankwire_protocol::machine::MAX_MEMORY_SIZE;

use super::core_tap::CoreTap;
use super::registers::{ConsoleOut, TileRegisters};
use crate::cpu::Core;
use crate::dma::{Dma, DmaConfig};
use crate::instruments::{Instruments, InstrumentsConfig};
use crate::memory::{LoadIn, ProcessorClient, ReadClient, Storage, TileMemory, WriteClient};
use crate::mpe::ports::MpeClient;
use crate::mpe::{Mpe, MpeConfig};
use crate::prelude::*;
use crate::rma::{Rma, RmaConfig};
use crate::stream::{LinkIn, LinkOut};
use crate::word_port::WordPort;

/// What a [`ProcessorTile`] is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProcessorConfig {
    /// Its RAM.
    pub storage: Storage,
    /// It has a DMA. Without one, it has a word port.
    pub dma: bool,
    /// Its MPE.
    pub mpe: MpeConfig,
    /// Its hardware for registered memory, if it has any. That needs the DMA.
    pub rma: Option<RmaConfig>,
    /// Its tee and watchdog.
    pub instruments: InstrumentsConfig,
}

/// A rank that runs a program.
#[derive(LogicBlock)]
pub struct ProcessorTile {
    /// Clock and reset. Reset keeps the RAM's contents.
    pub clock: Signal<In, Domain>,
    /// This rank, constant after reset.
    pub rank: Signal<In, Bits<10>>,
    /// How many ranks there are, constant after reset.
    pub ranks: Signal<In, Bits<11>>,
    /// The time since reset.
    pub cycles: Signal<In, Bits<64>>,
    /// The RAM's bytes, constant after reset.
    pub memory_size: Signal<In, Bits<32>>,
    /// As [`TileMemory::handle`].
    pub handle: Vec<Signal<In, Bits<64>>>,
    /// As [`TileMemory::load`].
    pub load: Vec<LoadIn>,
    /// From the network.
    pub link_in: LinkIn,
    /// To the network.
    pub link_out: LinkOut,
    /// What the program prints.
    pub console: ConsoleOut,
    /// The program has ended, and all that it printed has been taken. The MPE goes on answering.
    pub exited: Signal<Out, Bit>,
    /// Its status, once it has.
    pub exit_status: Signal<Out, Bits<8>>,
    /// The address of the last instruction retired.
    pub pc: Signal<Out, Bits<32>>,
    /// The processor sleeps, and nothing will change until an input other than `cycles` does.
    pub at_rest: Signal<Out, Bit>,
    /// A pulse for each packet that breaks the format.
    pub malformed: Signal<Out, Bit>,

    core: Core,
    memory: TileMemory,
    /// It has one of these two.
    dma: Vec<Dma>,
    port: Vec<WordPort>,
    mpe: Mpe,
    registers: TileRegisters,
    /// One or none.
    rma: Vec<Rma>,
    /// One or none.
    instruments: Vec<Instruments>,
    /// To a read of their registers, or of the tile's own.
    answer: Signal<Local, Bits<32>>,
    /// One for each `handle`.
    tap: Vec<CoreTap>,
    last_pc: Reg<Bits<32>>,
}

impl ProcessorTile {
    /// Panics if a size is outside its range, or if it has `rma` without `dma`.
    pub fn new(config: &ProcessorConfig) -> Self {
        assert!(config.dma || config.rma.is_none(), "`rma` needs `dma`");
        let memory = TileMemory::new(&config.storage);
        let dma = DmaConfig {
            lanes: config.mpe.lanes,
            memory: match config.storage {
                Storage::Block { bytes, .. } => bytes,
                Storage::Host => MAX_MEMORY_SIZE as usize,
            },
        };
        Self {
            clock: Signal::default(),
            rank: Signal::default(),
            ranks: Signal::default(),
            cycles: Signal::default(),
            memory_size: Signal::default(),
            handle: memory.handle.iter().map(|_| Signal::default()).collect(),
            tap: memory.handle.iter().map(|_| CoreTap::default()).collect(),
            load: memory.load.iter().map(|_| LoadIn::default()).collect(),
            link_in: LinkIn::default(),
            link_out: LinkOut::default(),
            console: ConsoleOut::default(),
            exited: Signal::default(),
            exit_status: Signal::default(),
            pc: Signal::default(),
            at_rest: Signal::default(),
            malformed: Signal::default(),
            core: Core::default(),
            memory,
            dma: Vec::from_iter(config.dma.then(|| Dma::new(&dma))),
            port: Vec::from_iter((!config.dma).then(|| WordPort::new(dma.lanes))),
            mpe: Mpe::new(&config.mpe),
            registers: TileRegisters::default(),
            rma: config.rma.iter().map(Rma::new).collect(),
            instruments: Vec::from_iter(Instruments::new(&config.instruments)),
            answer: Signal::default(),
            last_pc: Reg::default(),
        }
    }
}

impl Logic for ProcessorTile {
    verilog_module!("processor_tile", "A rank that runs a program.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, last_pc);
        clock!(self, clock, core, memory, mpe, registers);
        ProcessorClient::join(&mut self.core.ram, &mut self.memory.processor);
        LinkIn::link(&mut self.link_in, &mut self.mpe.link_in);
        LinkOut::link(&mut self.link_out, &mut self.mpe.link_out);
        ConsoleOut::link(&mut self.console, &mut self.registers.console);
        for k in 0..self.load.len() {
            LoadIn::link(&mut self.load[k], &mut self.memory.load[k]);
        }
        for k in 0..self.handle.len() {
            self.memory.handle[k].next = self.handle[k].val();
            self.tap[k].clock.next = self.clock.val();
            self.tap[k].handle.next = self.handle[k].val();
            self.tap[k].cycles.next = self.cycles.val();
            self.tap[k].retired.next = self.core.retired.val();
            self.tap[k].pc.next = self.core.retired_pc.val();
            self.tap[k].target.next = self.core.retired_register.val();
            self.tap[k].value.next = self.core.retired_value.val();
        }

        self.core.memory_size.next = self.memory_size.val();
        self.core.cycles.next = self.cycles.val();

        self.mpe.rank.next = self.rank.val();
        self.mpe.ranks.next = self.ranks.val();

        self.registers.read.next = self.core.io_read.val();
        self.registers.write.next = self.core.io_write.val();
        self.registers.index.next = self.core.io_address.val();
        self.registers.write_byte.next = self.core.io_write_data.val().get_bits::<8>(0);
        self.registers.rank.next = self.rank.val();
        self.registers.ranks.next = self.ranks.val();
        self.registers.memory_size.next = self.memory_size.val();
        self.answer.next = self.registers.read_data.val();
        for k in 0..self.instruments.len() {
            self.answer.next = self.answer.val() | self.instruments[k].io_read_data.val();
        }

        self.exited.next = self.registers.exited.val();
        self.exit_status.next = self.registers.exit_status.val();
        // In other cycles `retired_pc` may name an instruction that is being discarded.
        self.pc.next = self.last_pc.q.val();
        if self.core.retired.val() || self.core.asleep.val() {
            self.pc.next = self.core.retired_pc.val();
        }
        self.last_pc.d.next = self.pc.val();
        self.malformed.next = self.mpe.malformed.val();
        self.at_rest.next = self.core.asleep.val()
            && self.mpe.at_rest.val()
            && !self.registers.console.tvalid.val();

        for k in 0..self.dma.len() {
            self.dma[k].clock.next = self.clock.val();
            ReadClient::join(&mut self.dma[k].source, &mut self.memory.reader);
            WriteClient::join(&mut self.dma[k].sink, &mut self.memory.writer);
            MpeClient::join(&mut self.dma[k].mpe, &mut self.mpe.client);
            self.core.interrupt.next = self.dma[k].interrupt.val();
            self.core.io_read_data.next = self.dma[k].io_read_data.val() | self.answer.val();

            self.dma[k].ranks.next = self.ranks.val();
            self.dma[k].memory_size.next = self.memory_size.val();
            self.dma[k].io_read.next = self.core.io_read.val();
            self.dma[k].io_write.next = self.core.io_write.val();
            self.dma[k].io_address.next = self.core.io_address.val();
            self.dma[k].io_write_data.next = self.core.io_write_data.val();
            self.dma[k].console_ready.next = !self.registers.console.tvalid.val();
            self.at_rest.next = self.at_rest.val() && self.dma[k].at_rest.val();
        }
        for k in 0..self.port.len() {
            self.port[k].clock.next = self.clock.val();
            MpeClient::join(&mut self.port[k].mpe, &mut self.mpe.client);
            self.core.interrupt.next = self.port[k].interrupt.val();
            self.core.io_read_data.next = self.port[k].io_read_data.val() | self.answer.val();
            self.port[k].io_read.next = self.core.io_read.val();
            self.port[k].io_write.next = self.core.io_write.val();
            self.port[k].io_address.next = self.core.io_address.val();
            self.port[k].io_write_data.next = self.core.io_write_data.val();
            self.port[k].console_ready.next = !self.registers.console.tvalid.val();
            self.at_rest.next = self.at_rest.val() && self.port[k].at_rest.val();
            self.memory.reader.read_valid.next = false;
            self.memory.reader.read_address.next = 0.into();
            self.memory.reader.read_following.next = 0.into();
            self.memory.writer.write_valid.next = false;
            self.memory.writer.write_address.next = 0.into();
            self.memory.writer.write_data.next = 0.into();
            self.memory.writer.write_strobe.next = 0.into();
            self.memory.writer.write_last.next = true;
        }

        // It stands between the MPE and the link, and between the DMA and the RAM.
        for k in 0..self.rma.len() {
            self.rma[k].clock.next = self.clock.val();
            LinkIn::link(&mut self.link_in, &mut self.rma[k].link_in);
            LinkOut::link(&mut self.link_out, &mut self.rma[k].link_out);
            LinkOut::join(&mut self.rma[k].to_mpe, &mut self.mpe.link_in);
            LinkOut::join(&mut self.mpe.link_out, &mut self.rma[k].from_mpe);
            ReadClient::join(&mut self.dma[k].source, &mut self.rma[k].dma_source);
            WriteClient::join(&mut self.dma[k].sink, &mut self.rma[k].dma_sink);
            ReadClient::join(&mut self.rma[k].source, &mut self.memory.reader);
            WriteClient::join(&mut self.rma[k].sink, &mut self.memory.writer);
            self.rma[k].rank.next = self.rank.val();
            self.rma[k].ranks.next = self.ranks.val();
            self.rma[k].memory_size.next = self.memory_size.val();
            self.rma[k].io_read.next = self.core.io_read.val();
            self.rma[k].io_write.next = self.core.io_write.val();
            self.rma[k].io_address.next = self.core.io_address.val();
            self.rma[k].io_write_data.next = self.core.io_write_data.val();
            self.core.io_read_data.next =
                self.dma[k].io_read_data.val() | self.answer.val() | self.rma[k].io_read_data.val();
            self.core.interrupt.next = self.dma[k].interrupt.val() || self.rma[k].interrupt.val();
            self.malformed.next = self.malformed.val() || self.rma[k].malformed.val();
            self.at_rest.next = self.at_rest.val() && self.rma[k].at_rest.val();
        }

        for k in 0..self.instruments.len() {
            self.instruments[k].clock.next = self.clock.val();
            self.instruments[k].cycles.next = self.cycles.val();
            self.instruments[k].io_read.next = self.core.io_read.val();
            self.instruments[k].io_write.next = self.core.io_write.val();
            self.instruments[k].io_address.next = self.core.io_address.val();
            self.instruments[k].io_write_data.next = self.core.io_write_data.val();
            self.instruments[k].channels[0].tvalid.next = self.link_in.request.tvalid.val();
            self.instruments[k].channels[0].tready.next = self.link_in.request.tready.val();
            self.instruments[k].channels[0].tdata.next = self.link_in.request.tdata.val();
            self.instruments[k].channels[0].tlast.next = self.link_in.request.tlast.val();
            self.instruments[k].channels[1].tvalid.next = self.link_in.reply.tvalid.val();
            self.instruments[k].channels[1].tready.next = self.link_in.reply.tready.val();
            self.instruments[k].channels[1].tdata.next = self.link_in.reply.tdata.val();
            self.instruments[k].channels[1].tlast.next = self.link_in.reply.tlast.val();
            self.instruments[k].channels[2].tvalid.next = self.link_out.request.tvalid.val();
            self.instruments[k].channels[2].tready.next = self.link_out.request.tready.val();
            self.instruments[k].channels[2].tdata.next = self.link_out.request.tdata.val();
            self.instruments[k].channels[2].tlast.next = self.link_out.request.tlast.val();
            self.instruments[k].channels[3].tvalid.next = self.link_out.reply.tvalid.val();
            self.instruments[k].channels[3].tready.next = self.link_out.reply.tready.val();
            self.instruments[k].channels[3].tdata.next = self.link_out.reply.tdata.val();
            self.instruments[k].channels[3].tlast.next = self.link_out.reply.tlast.val();
            self.at_rest.next = self.at_rest.val() && self.instruments[k].at_rest.val();
        }
    }
}
