//! Carries the DMA's writes over AXI's write channels.
//!
//! A burst states its length first, and a run does not. So words are gathered until their run or
//! their aligned 64 bytes end, while earlier bursts leave at a word a cycle. Address and data have
//! a queue each, and neither waits for the other.

use super::known::Known;
use crate::cells::Fifo;
use crate::memory::WriteServer;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct WriteBursts {
    pub(super) clock: Signal<In, Domain>,
    /// The word of the bus that is the DMA's word 0. It starts a 4 KiB page.
    pub(super) base: Signal<In, Bits<30>>,
    pub(super) dma: WriteServer,

    pub(super) awaddr: Signal<Out, Bits<32>>,
    pub(super) awlen: Signal<Out, Bits<8>>,
    pub(super) awvalid: Signal<Out, Bit>,
    pub(super) awready: Signal<In, Bit>,
    pub(super) wdata: Signal<Out, Bits<32>>,
    pub(super) wstrb: Signal<Out, Bits<4>>,
    pub(super) wlast: Signal<Out, Bit>,
    pub(super) wvalid: Signal<Out, Bit>,
    pub(super) wready: Signal<In, Bit>,
    /// A response is always taken.
    pub(super) bresp: Signal<In, Bits<2>>,
    pub(super) bvalid: Signal<In, Bit>,

    /// The burst that is being gathered. As in AXI, its length is one less than its words.
    gathering: Reg<Bit>,
    complete: Reg<Bit>,
    start: Reg<Bits<30>>,
    length: Reg<Bits<4>>,
    data: Known,
    /// Each word, below its strobes.
    words: Fifo<36>,
    /// Each burst's address, above its length.
    addresses: Fifo<34>,
    lengths: Fifo<4>,
    beat: Reg<Bits<4>>,
    /// Bursts without a response. Gathering stops at eight, so those two queues never fill.
    unanswered: Reg<Bits<4>>,

    takes: Signal<Local, Bit>,
    closes: Signal<Local, Bit>,
    sends: Signal<Local, Bit>,
}

impl WriteBursts {
    pub(super) fn new() -> Self {
        Self {
            // One burst leaves while the next is gathered.
            words: Fifo::new(32),
            ..Self::default()
        }
    }
}

impl Logic for WriteBursts {
    verilog_module!("axi_write_bursts", "Turns runs of writes into AXI bursts.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, gathering, complete, start, length);
        dff_setup!(self, clock, beat, unanswered);
        clock!(self, clock, words, addresses, lengths);
        self.dma.write_ready.next = !self.words.full.val() && !self.unanswered.q.val().get_bit(3);
        self.takes.next = self.dma.write_valid.val() && self.dma.write_ready.val();
        self.closes.next = self.gathering.q.val()
            && (self.complete.q.val()
                || (self.dma.write_last.val() && !self.dma.write_valid.val()));
        if self.takes.val() {
            self.gathering.d.next = true;
            self.complete.d.next =
                self.dma.write_last.val() || self.dma.write_address.val().get_bits::<4>(0).all();
            self.length.d.next = self.length.q.val() + 1;
            if !self.gathering.q.val() || self.complete.q.val() {
                self.start.d.next = self.base.val() + self.dma.write_address.val();
                self.length.d.next = 0.into();
            }
        } else if self.closes.val() {
            self.gathering.d.next = false;
        }
        self.data.given.next = self.dma.write_data.val();
        self.words.write.next = self.takes.val();
        self.words.write_data.next = (bit_cast::<36, 4>(self.dma.write_strobe.val()) << 32)
            | bit_cast::<36, 32>(self.data.word.val());
        self.addresses.write.next = self.closes.val();
        self.addresses.write_data.next =
            (bit_cast::<34, 30>(self.start.q.val()) << 4) | bit_cast::<34, 4>(self.length.q.val());
        self.lengths.write.next = self.closes.val();
        self.lengths.write_data.next = self.length.q.val();

        self.awvalid.next = !self.addresses.empty.val();
        self.awaddr.next =
            bit_cast::<32, 30>(self.addresses.read_data.val().get_bits::<30>(4)) << 2;
        self.awlen.next = bit_cast::<8, 4>(self.addresses.read_data.val().get_bits::<4>(0));
        self.addresses.read.next = self.awready.val();

        self.wvalid.next = !self.lengths.empty.val();
        self.wdata.next = self.words.read_data.val().get_bits::<32>(0);
        self.wstrb.next = self.words.read_data.val().get_bits::<4>(32);
        self.wlast.next = self.beat.q.val() == self.lengths.read_data.val();
        self.sends.next = self.wvalid.val() && self.wready.val();
        self.words.read.next = self.sends.val();
        self.lengths.read.next = self.sends.val() && self.wlast.val();
        if self.sends.val() {
            self.beat.d.next = self.beat.q.val() + 1;
            if self.wlast.val() {
                self.beat.d.next = 0.into();
            }
        }

        if self.closes.val() && !self.bvalid.val() {
            self.unanswered.d.next = self.unanswered.q.val() + 1;
        } else if self.bvalid.val() && !self.closes.val() {
            self.unanswered.d.next = self.unanswered.q.val() - 1;
        }
        self.dma.write_landed.next = !self.gathering.q.val() && !self.unanswered.q.val().any();
        self.dma.write_error.next = self.bvalid.val() && self.bresp.val().get_bit(1);
    }
}
