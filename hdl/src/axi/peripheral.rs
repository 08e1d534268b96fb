//! The block `mpe_axi`: its parts, wired together. No output depends on an input within the cycle.

use super::ports::{LiteSubordinate, Manager};
use super::read_bursts::ReadBursts;
use super::register_port::RegisterPort;
use super::write_bursts::WriteBursts;
use crate::dma::{Dma, DmaConfig};
use crate::memory::{ReadClient, WriteClient};
use crate::mpe::ports::MpeClient;
use crate::mpe::{Mpe, MpeConfig};
use crate::prelude::*;
use crate::stream::{LinkIn, LinkOut};

/// `AxSIZE`: four bytes a beat.
const WORDS: u64 = 0b010;
/// `AxBURST`.
const INCR: u64 = 0b01;
/// `AxCACHE`: normal, non-cacheable and non-bufferable. A write's response then comes from the
/// memory itself, so the processor sees the bytes of a receive that has ended.
const UNBUFFERED: u64 = 0b0010;

/// The sizes of an [`MpeAxi`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AxiConfig {
    /// Its MPE.
    pub mpe: MpeConfig,
    /// As [`DmaConfig::memory`].
    pub memory: usize,
}

impl Default for AxiConfig {
    fn default() -> Self {
        Self {
            mpe: MpeConfig::default(),
            memory: DmaConfig::default().memory,
        }
    }
}

/// An MPE and its DMA behind an AXI4-Lite register port, an AXI4 master and an interrupt line.
#[derive(LogicBlock)]
pub struct MpeAxi {
    clock: Signal<In, Domain>,
    /// These four are constant after reset.
    rank: Signal<In, Bits<10>>,
    ranks: Signal<In, Bits<11>>,
    /// Where the DMA's address 0 is on the bus. The low 12 bits are ignored.
    memory_base: Signal<In, Bits<32>>,
    memory_size: Signal<In, Bits<32>>,
    s_axil: LiteSubordinate,
    m_axi: Manager,
    irq: Signal<Out, Bit>,
    link_in: LinkIn,
    link_out: LinkOut,
    malformed: Signal<Out, Bit>,

    registers: RegisterPort,
    dma: Dma,
    mpe: Mpe,
    reads: ReadBursts,
    writes: WriteBursts,

    base: Signal<Local, Bits<30>>,
    size: Constant<Bits<3>>,
    burst: Constant<Bits<2>>,
    cache: Constant<Bits<4>>,
}

impl MpeAxi {
    /// Panics if a size is outside its range.
    pub fn new(config: &AxiConfig) -> Self {
        Self {
            clock: Signal::default(),
            rank: Signal::default(),
            ranks: Signal::default(),
            memory_base: Signal::default(),
            memory_size: Signal::default(),
            s_axil: LiteSubordinate::default(),
            m_axi: Manager::default(),
            irq: Signal::default(),
            link_in: LinkIn::default(),
            link_out: LinkOut::default(),
            malformed: Signal::default(),
            registers: RegisterPort::new(),
            dma: Dma::new(&DmaConfig {
                lanes: config.mpe.lanes,
                memory: config.memory,
            }),
            mpe: Mpe::new(&config.mpe),
            reads: ReadBursts::default(),
            writes: WriteBursts::new(),
            base: Signal::default(),
            size: Constant::new(bits(WORDS)),
            burst: Constant::new(bits(INCR)),
            cache: Constant::new(bits(UNBUFFERED)),
        }
    }
}

impl Logic for MpeAxi {
    verilog_module!("mpe_axi", "An MPE and its DMA, as an AXI peripheral.");

    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, registers, dma, mpe, reads, writes);
        LiteSubordinate::link(&mut self.s_axil, &mut self.registers.bus);
        LinkIn::link(&mut self.link_in, &mut self.mpe.link_in);
        LinkOut::link(&mut self.link_out, &mut self.mpe.link_out);
        MpeClient::join(&mut self.dma.mpe, &mut self.mpe.client);
        ReadClient::join(&mut self.dma.source, &mut self.reads.dma);
        WriteClient::join(&mut self.dma.sink, &mut self.writes.dma);
        self.irq.next = self.dma.interrupt.val();
        self.malformed.next = self.mpe.malformed.val();

        self.mpe.rank.next = self.rank.val();
        self.mpe.ranks.next = self.ranks.val();
        self.registers.rank.next = self.rank.val();
        self.registers.ranks.next = self.ranks.val();
        self.registers.memory_size.next = self.memory_size.val();
        self.registers.read_data.next = self.dma.io_read_data.val();
        self.dma.ranks.next = self.ranks.val();
        self.dma.memory_size.next = self.memory_size.val();
        self.dma.io_read.next = self.registers.read.val();
        self.dma.io_write.next = self.registers.write.val();
        self.dma.io_address.next = self.registers.index.val();
        self.dma.io_write_data.next = self.registers.write_data.val();
        self.dma.console_ready.next = false;
        self.base.next = bit_cast::<30, 20>(self.memory_base.val().get_bits::<20>(12)) << 10;

        self.writes.base.next = self.base.val();
        self.m_axi.awid.next = false;
        self.m_axi.awaddr.next = self.writes.awaddr.val();
        self.m_axi.awlen.next = self.writes.awlen.val();
        self.m_axi.awsize.next = self.size.val();
        self.m_axi.awburst.next = self.burst.val();
        self.m_axi.awlock.next = false;
        self.m_axi.awcache.next = self.cache.val();
        self.m_axi.awprot.next = 0.into();
        self.m_axi.awvalid.next = self.writes.awvalid.val();
        self.writes.awready.next = self.m_axi.awready.val();
        self.m_axi.wdata.next = self.writes.wdata.val();
        self.m_axi.wstrb.next = self.writes.wstrb.val();
        self.m_axi.wlast.next = self.writes.wlast.val();
        self.m_axi.wvalid.next = self.writes.wvalid.val();
        self.writes.wready.next = self.m_axi.wready.val();
        self.writes.bresp.next = self.m_axi.bresp.val();
        self.writes.bvalid.next = self.m_axi.bvalid.val();
        self.m_axi.bready.next = true;

        self.reads.base.next = self.base.val();
        self.m_axi.arid.next = false;
        self.m_axi.araddr.next = self.reads.araddr.val();
        self.m_axi.arlen.next = self.reads.arlen.val();
        self.m_axi.arsize.next = self.size.val();
        self.m_axi.arburst.next = self.burst.val();
        self.m_axi.arlock.next = false;
        self.m_axi.arcache.next = self.cache.val();
        self.m_axi.arprot.next = 0.into();
        self.m_axi.arvalid.next = self.reads.arvalid.val();
        self.reads.arready.next = self.m_axi.arready.val();
        self.reads.rdata.next = self.m_axi.rdata.val();
        self.reads.rresp.next = self.m_axi.rresp.val();
        self.reads.rvalid.next = self.m_axi.rvalid.val();
        self.m_axi.rready.next = self.reads.rready.val();
    }
}
