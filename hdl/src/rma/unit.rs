//! The whole block. It stands between an MPE and its link, and between a DMA and its RAM.

use rankwire_protocol::codes::RmaKind;

use super::RmaConfig;
use super::collector::Collector;
use super::queue::Queue;
use super::registers::RmaRegisters;
use super::share::{ReadShare, WriteShare};
use super::splitter::Splitter;
use super::streams::{ChangeOut, EntryOut, OperationOut};
use super::tap::Tap;
use super::target::Target;
use crate::memory::{ReadClient, ReadServer, WriteClient, WriteServer};
use crate::prelude::*;
use crate::stream::{LinkIn, LinkOut, PacketIn, PacketOut};

/// A processor tile's hardware for registered memory, as initiator and as target.
#[derive(LogicBlock, Default)]
pub struct Rma {
    /// Clock and reset. Reset withdraws every region, and forgets every put and get.
    pub clock: Signal<In, Domain>,
    /// This rank, constant after reset.
    pub rank: Signal<In, Bits<10>>,
    /// How many ranks there are, constant after reset.
    pub ranks: Signal<In, Bits<11>>,
    /// The RAM's bytes, constant after reset.
    pub memory_size: Signal<In, Bits<32>>,
    /// The processor reads a register.
    pub io_read: Signal<In, Bit>,
    /// It writes one.
    pub io_write: Signal<In, Bit>,
    /// The register's index.
    pub io_address: Signal<In, Bits<9>>,
    /// What it writes.
    pub io_write_data: Signal<In, Bits<32>>,
    /// What it read in the previous cycle; otherwise zero.
    pub io_read_data: Signal<Out, Bits<32>>,
    /// A verdict waits, and `RmaInterrupt` is set.
    pub interrupt: Signal<Out, Bit>,
    /// From the network.
    pub link_in: LinkIn,
    /// To the network.
    pub link_out: LinkOut,
    /// The packets that are not this block's.
    pub to_mpe: LinkOut,
    /// The MPE's packets.
    pub from_mpe: LinkIn,
    /// The DMA's reads.
    pub dma_source: ReadServer,
    /// The DMA's writes.
    pub dma_sink: WriteServer,
    /// Those reads and this block's.
    pub source: ReadClient,
    /// Those writes and this block's.
    pub sink: WriteClient,
    /// A pulse for each packet of a put or a get that breaks the format.
    pub malformed: Signal<Out, Bit>,
    /// Nothing will change until an input does.
    pub at_rest: Signal<Out, Bit>,

    registers: RmaRegisters,
    queue: Queue,
    splitter: Splitter,
    collector: Collector,
    target: Target,
    request: Tap,
    reply: Tap,
    own_reads: ReadShare,
    own_writes: WriteShare,
    reads: ReadShare,
    writes: WriteShare,
    faulted: Reg<Bit>,
}

impl Rma {
    /// Panics if `regions` is outside [`RmaConfig::REGIONS`].
    pub fn new(config: &RmaConfig) -> Self {
        assert!(RmaConfig::REGIONS.contains(&config.regions), "{config:?}");
        Self {
            registers: RmaRegisters::new(config),
            splitter: Splitter::new(),
            collector: Collector::new(),
            target: Target::new(config),
            request: Tap::new(RmaKind::Put, RmaKind::Get),
            reply: Tap::new(RmaKind::Granted, RmaKind::Broken),
            ..Self::default()
        }
    }
}

impl Logic for Rma {
    verilog_module!("rma", "Registered memory, with put and get.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, faulted);
        clock!(self, clock, registers, queue, splitter, collector, target);
        clock!(self, clock, request, reply);
        clock!(self, clock, own_reads, own_writes, reads, writes);

        PacketIn::link(&mut self.link_in.request, &mut self.request.link_in);
        PacketOut::link(&mut self.link_out.request, &mut self.request.link_out);
        PacketIn::link(&mut self.from_mpe.request, &mut self.request.from_mpe);
        PacketOut::link(&mut self.to_mpe.request, &mut self.request.to_mpe);
        PacketOut::join(&mut self.splitter.requests, &mut self.request.from_rma);
        PacketOut::join(&mut self.request.to_rma, &mut self.target.requests);
        PacketIn::link(&mut self.link_in.reply, &mut self.reply.link_in);
        PacketOut::link(&mut self.link_out.reply, &mut self.reply.link_out);
        PacketIn::link(&mut self.from_mpe.reply, &mut self.reply.from_mpe);
        PacketOut::link(&mut self.to_mpe.reply, &mut self.reply.to_mpe);
        PacketOut::join(&mut self.target.replies, &mut self.reply.from_rma);
        PacketOut::join(&mut self.reply.to_rma, &mut self.collector.replies);

        ReadClient::join(&mut self.splitter.source, &mut self.own_reads.first);
        ReadClient::join(&mut self.target.source, &mut self.own_reads.second);
        ReadServer::link(&mut self.dma_source, &mut self.reads.first);
        ReadClient::join(&mut self.own_reads.ram, &mut self.reads.second);
        ReadClient::link(&mut self.source, &mut self.reads.ram);
        WriteClient::join(&mut self.collector.sink, &mut self.own_writes.first);
        WriteClient::join(&mut self.target.sink, &mut self.own_writes.second);
        WriteServer::link(&mut self.dma_sink, &mut self.writes.first);
        WriteClient::join(&mut self.own_writes.ram, &mut self.writes.second);
        WriteClient::link(&mut self.sink, &mut self.writes.ram);

        OperationOut::join(&mut self.registers.operation, &mut self.queue.newest);
        OperationOut::join(&mut self.queue.oldest, &mut self.splitter.operation);
        EntryOut::join(&mut self.splitter.entry, &mut self.collector.entry);
        ChangeOut::join(&mut self.registers.change, &mut self.target.change);
        self.splitter.next_lane.next = self.collector.next_lane.val();
        self.splitter.entries.next = self.collector.entries.val();
        self.splitter.failure.next = self.collector.failure.val();
        self.registers.verdict.next = self.collector.verdict.val();
        self.registers.draining.next = self.target.draining.val();

        self.splitter.rank.next = self.rank.val();
        self.collector.rank.next = self.rank.val();
        self.target.rank.next = self.rank.val();
        self.target.ranks.next = self.ranks.val();
        self.registers.ranks.next = self.ranks.val();
        self.registers.memory_size.next = self.memory_size.val();
        self.registers.read.next = self.io_read.val();
        self.registers.write.next = self.io_write.val();
        self.registers.index.next = self.io_address.val();
        self.registers.write_data.next = self.io_write_data.val();
        self.io_read_data.next = self.registers.read_data.val();
        self.interrupt.next = self.registers.interrupt.val();

        self.faulted.d.next = self.target.malformed.val() || self.collector.malformed.val();
        self.malformed.next = self.faulted.q.val();
        self.at_rest.next = self.registers.at_rest.val()
            && self.splitter.at_rest.val()
            && self.collector.at_rest.val()
            && self.target.at_rest.val()
            && self.request.at_rest.val()
            && self.reply.at_rest.val()
            && !self.faulted.q.val();
    }
}
