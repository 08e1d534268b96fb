//! Serves the DMA's reads from AXI's read channels.
//!
//! A run is one burst, or two if it crosses a 4 KiB page. It is asked for a cycle after its first
//! request, and then flows at a word a cycle. Runs do not overlap, so each pays the bus's latency.

use crate::cells::Fifo;
use crate::memory::ReadServer;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct ReadBursts {
    pub(super) clock: Signal<In, Domain>,
    /// The word of the bus that is the DMA's word 0.
    pub(super) base: Signal<In, Bits<30>>,
    pub(super) dma: ReadServer,

    pub(super) araddr: Signal<Out, Bits<32>>,
    pub(super) arlen: Signal<Out, Bits<8>>,
    pub(super) arvalid: Signal<Out, Bit>,
    pub(super) arready: Signal<In, Bit>,
    pub(super) rdata: Signal<In, Bits<32>>,
    pub(super) rresp: Signal<In, Bits<2>>,
    pub(super) rvalid: Signal<In, Bit>,
    pub(super) rready: Signal<Out, Bit>,

    in_run: Reg<Bit>,
    /// The part of the run that the bus has not been asked for.
    asking: Reg<Bit>,
    address: Reg<Bits<30>>,
    following: Reg<Bits<7>>,
    /// Each word, below a bit that says it failed.
    arrived: Fifo<33>,
    /// One and two cycles after the DMA took a word.
    taken: Reg<Bits<2>>,
    leaving: Reg<Bits<33>>,
    answer: Reg<Bits<33>>,

    /// Its last word, counted from the start of its first page.
    end: Signal<Local, Bits<11>>,
    takes: Signal<Local, Bit>,
}

impl Logic for ReadBursts {
    verilog_module!("axi_read_bursts", "Turns runs of reads into AXI bursts.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_run, asking, address, following);
        dff_setup!(self, clock, taken, leaving, answer);
        clock!(self, clock, arrived);
        self.dma.read_whole_runs.next = true;
        if self.dma.read_valid.val() && !self.in_run.q.val() {
            self.in_run.d.next = true;
            self.asking.d.next = true;
            self.address.d.next = self.base.val() + self.dma.read_address.val();
            self.following.d.next = self.dma.read_following.val();
        }

        self.end.next = bit_cast::<11, 10>(self.address.q.val().get_bits::<10>(0))
            + bit_cast::<11, 7>(self.following.q.val());
        self.arvalid.next = self.asking.q.val();
        self.araddr.next = bit_cast::<32, 30>(self.address.q.val()) << 2;
        self.arlen.next = bit_cast::<8, 7>(self.following.q.val());
        if self.end.val().get_bit(10) {
            self.arlen.next = !self.address.q.val().get_bits::<8>(0);
        }
        if self.asking.q.val() && self.arready.val() {
            self.asking.d.next = self.end.val().get_bit(10);
            self.address.d.next = (self.address.q.val() | 1023) + 1;
            self.following.d.next = self.end.val().get_bits::<7>(0);
        }

        self.rready.next = !self.arrived.full.val();
        self.arrived.write.next = self.rvalid.val();
        // SLVERR and DECERR both have the upper bit.
        self.arrived.write_data.next =
            bit_cast::<33, 32>(self.rdata.val()).replace_bit(32, self.rresp.val().get_bit(1));

        self.dma.read_ready.next = !self.arrived.empty.val();
        self.takes.next = self.dma.read_valid.val() && self.dma.read_ready.val();
        self.arrived.read.next = self.takes.val();
        if self.takes.val() {
            self.leaving.d.next = self.arrived.read_data.val();
            self.in_run.d.next = self.dma.read_following.val().any();
        }
        self.taken.d.next = (self.taken.q.val() << 1).replace_bit(0, self.takes.val());
        self.answer.d.next = self.leaving.q.val();
        self.dma.read_data_valid.next = self.taken.q.val().get_bit(1);
        self.dma.read_data.next = self.answer.q.val().get_bits::<32>(0);
        self.dma.read_error.next = self.answer.q.val().get_bit(32);
    }
}
