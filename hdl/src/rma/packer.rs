//! Makes a packet of a header and a span of RAM, at any alignment.
//!
//! `header` must hold while `span` is offered, and the span is taken with the header's last word.
//! A packet takes a cycle a word, and one more. No word outside the span is read, and the bytes
//! that fill the last word are zero. `packets` comes from registers.

use super::streams::SpanIn;
use crate::cells::Fifo;
use crate::dma::funnel::Funnel;
use crate::memory::ReadClient;
use crate::prelude::*;
use crate::stream::PacketOut;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum State {
    Idle,
    Header,
    Payload,
}

#[derive(LogicBlock, Default)]
pub(super) struct Packer {
    pub(super) clock: Signal<In, Domain>,
    pub(super) header: Vec<Signal<In, Bits<32>>>,
    pub(super) span: SpanIn,
    pub(super) ram: ReadClient,
    pub(super) packets: PacketOut,
    /// It has read all that it was asked to.
    pub(super) idle: Signal<Out, Bit>,

    state: Reg<State>,
    /// The header's next word.
    index: Reg<Bits<2>>,
    address: Reg<Bits<26>>,
    /// The span's words that are yet to be asked for, and to leave the queue.
    unread: Reg<Bits<9>>,
    unsent: Reg<Bits<9>>,
    /// The bytes of payload that are yet to be sent.
    left: Reg<Bits<11>>,
    carried: Reg<Bits<2>>,
    /// The span is unaligned, and its first word has not reached `earlier`.
    priming: Reg<Bit>,
    earlier: Reg<Bits<32>>,
    valid: Reg<Bit>,
    word: Reg<Bits<32>>,
    last: Reg<Bit>,
    words: Fifo<32>,
    funnel: Funnel,

    skipped: Signal<Local, Bits<2>>,
    reach: Signal<Local, Bits<11>>,
    free: Signal<Local, Bit>,
    kept: Signal<Local, Bits<32>>,
    indices: Vec<Parameter<Bits<2>>>,
    last_index: Parameter<Bits<2>>,
}

impl Packer {
    /// For headers of 1 to 4 words.
    pub(super) fn new(header: usize) -> Self {
        Self {
            header: vec![Signal::default(); header],
            indices: (0..header).map(Parameter::of).collect(),
            last_index: Parameter::of(header - 1),
            ..Self::default()
        }
    }
}

impl Logic for Packer {
    verilog_module!(
        "rma_packer",
        "Makes a packet of a header and a span of RAM.",
        |packer| packer.header.len().to_string()
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, state, index, address, unread, unsent, left);
        dff_setup!(self, clock, carried, priming, earlier, valid, word, last);
        clock!(self, clock, words);
        self.packets.tvalid.next = self.valid.q.val();
        self.packets.tdata.next = self.word.q.val();
        self.packets.tlast.next = self.last.q.val();
        self.idle.next = self.state.q.val() == State::Idle;

        // The queue's upper half is room for the reads that are under way.
        self.ram.read_valid.next = self.unread.q.val().any() && self.words.level.val() < 8;
        self.ram.read_address.next = bit_cast::<30, 26>(self.address.q.val());
        self.ram.read_following.next = 0.into();
        if self.ram.read_valid.val() && self.ram.read_ready.val() {
            self.address.d.next = self.address.q.val() + 1;
            self.unread.d.next = self.unread.q.val() - 1;
        }
        self.words.write.next = self.ram.read_data_valid.val();
        self.words.write_data.next = self.ram.read_data.val();
        self.words.read.next = self.priming.q.val();
        if self.words.read.val() && !self.words.empty.val() {
            self.earlier.d.next = self.words.read_data.val();
            self.unsent.d.next = self.unsent.q.val() - 1;
            self.priming.d.next = false;
        }
        self.funnel.earlier.next = self.earlier.q.val();
        self.funnel.later.next = self.words.read_data.val();
        self.funnel.carried.next = self.carried.q.val();

        self.skipped.next = self.span.address.val().get_bits::<2>(0);
        self.reach.next = self.span.bytes.val() + bit_cast::<11, 2>(self.skipped.val()) + 3;
        self.kept.next = !bits::<32>(0);
        if self.left.q.val() == 1 {
            self.kept.next = 0xFF.into();
        } else if self.left.q.val() == 2 {
            self.kept.next = 0xFFFF.into();
        } else if self.left.q.val() == 3 {
            self.kept.next = 0xFF_FFFF.into();
        }

        self.free.next = !self.valid.q.val() || self.packets.tready.val();
        if self.free.val() {
            self.valid.d.next = false;
        }
        self.span.tready.next = false;
        match self.state.q.val() {
            State::Idle => {
                if self.span.tvalid.val() {
                    self.state.d.next = State::Header;
                    self.index.d.next = 0.into();
                    self.left.d.next = self.span.bytes.val();
                    if self.span.bytes.val().any() {
                        self.address.d.next = self.span.address.val().get_bits::<26>(2);
                        self.unread.d.next = self.reach.val().get_bits::<9>(2);
                        self.unsent.d.next = self.reach.val().get_bits::<9>(2);
                        self.carried.d.next = bits::<2>(0) - self.skipped.val();
                        self.priming.d.next = self.skipped.val().any();
                    }
                }
            }
            State::Header => {
                if self.free.val() {
                    self.valid.d.next = true;
                    self.last.d.next = false;
                    self.index.d.next = self.index.q.val() + 1;
                    for k in 0..self.header.len() {
                        if self.index.q.val() == self.indices[k].val() {
                            self.word.d.next = self.header[k].val();
                        }
                    }
                    if self.index.q.val() == self.last_index.val() {
                        self.span.tready.next = true;
                        self.state.d.next = State::Payload;
                        if !self.left.q.val().any() {
                            self.last.d.next = true;
                            self.state.d.next = State::Idle;
                        }
                    }
                }
            }
            State::Payload => {
                // The last word of payload may lie wholly in `earlier`.
                if self.free.val()
                    && !self.priming.q.val()
                    && (!self.words.empty.val() || !self.unsent.q.val().any())
                {
                    self.words.read.next = true;
                    self.valid.d.next = true;
                    self.word.d.next = self.funnel.word.val() & self.kept.val();
                    self.left.d.next = self.left.q.val() - 4;
                    self.last.d.next = self.left.q.val() <= 4;
                    if self.left.q.val() <= 4 {
                        self.state.d.next = State::Idle;
                    }
                }
            }
        }
    }
}
