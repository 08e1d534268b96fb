//! Aligns the payloads of receives, writes them to RAM, and reports each receive's end.
//!
//! It takes a word a cycle while they are of one lane, and writes it two cycles later. A run of
//! words is followed by an empty one of its own, which flushes the bytes carried over: so a lane
//! keeps nothing but a count. A receive is reported three cycles after its last word, or four if
//! that flush writes. Bytes for a lane that is not open, or beyond its size, are dropped.

use super::DmaConfig;
use super::funnel::Funnel;
use super::streams::{Address, ReportOut, Size};
use crate::memory::WriteClient;
use crate::mpe::ports::{Lane, Lanes, ReceiveDataIn};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Writer {
    pub(super) clock: Signal<In, Domain>,
    /// Gives a buffer to a lane that has none. It has it until its last word.
    pub(super) open: Signal<In, Bit>,
    pub(super) open_lane: Signal<In, Lane>,
    pub(super) address: Signal<In, Address>,
    pub(super) size: Signal<In, Size>,
    pub(super) data: ReceiveDataIn,
    pub(super) ram: WriteClient,
    pub(super) report: ReportOut,
    /// But for what is opened or reported.
    pub(super) at_rest: Signal<Out, Bit>,

    bases: LutRam<28, 3>,
    sizes: LutRam<29, 3>,
    /// The whole words written, in the lanes that have `begun`.
    counts: LutRam<27, 3>,
    /// The bytes of the partial word, in the lanes that it has `closed`.
    tails: LutRam<2, 3>,
    opened: Reg<Lanes>,
    begun: Reg<Lanes>,
    closed: Reg<Lanes>,

    /// The first stage holds a word from the MPE, or a flush.
    has_word: Reg<Bit>,
    flushing: Reg<Bit>,
    lane: Reg<Lane>,
    word: Reg<Bits<32>>,
    keep: Reg<Bits<4>>,
    last: Reg<Bit>,
    outcome: Reg<Bits<5>>,
    truncated: Reg<Bit>,
    earlier: Reg<Bits<32>>,
    earlier_keep: Reg<Bits<4>>,
    funnel: Funnel,

    /// The second holds a write, and perhaps a report to follow it.
    write_address: Reg<Bits<26>>,
    write_data: Reg<Bits<32>>,
    strobe: Reg<Bits<4>>,
    ended: Reg<Bit>,
    ended_lane: Reg<Lane>,
    ended_outcome: Reg<Bits<5>>,
    ended_truncated: Reg<Bit>,
    ended_words: Reg<Bits<27>>,
    ended_tail: Reg<Bits<2>>,

    advance: Signal<Local, Bit>,
    accepts: Signal<Local, Bit>,
    is_open: Signal<Local, Bit>,
    is_closed: Signal<Local, Bit>,
    ending: Signal<Local, Bit>,
    count: Signal<Local, Bits<27>>,
    allowed: Signal<Local, Bits<4>>,
    kept: Signal<Local, Bits<4>>,
    both_keeps: Signal<Local, Bits<8>>,
    offset: Signal<Local, Bits<2>>,
    /// The terms of the address, each above a bit that makes the carry in.
    first_word: Signal<Local, Bits<27>>,
    words_on: Signal<Local, Bits<27>>,
    sum: Signal<Local, Bits<27>>,
    this_lane: Signal<Local, Lanes>,
    still_open: Signal<Local, Lanes>,
    now_begun: Signal<Local, Lanes>,
    now_closed: Signal<Local, Lanes>,
    all_lanes: Parameter<Lanes>,
    count_mask: Parameter<Bits<27>>,
}

impl Writer {
    pub(super) fn new(config: &DmaConfig) -> Self {
        Self {
            all_lanes: Parameter::ones(config.lanes),
            count_mask: Parameter::ones(config.address_bits() - 1),
            ..Self::default()
        }
    }
}

impl Logic for Writer {
    verilog_module!("dma_writer", "Aligns and writes the payloads of receives.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, opened, begun, closed, earlier, earlier_keep);
        dff_setup!(
            self, clock, has_word, flushing, lane, word, keep, last, outcome, truncated
        );
        dff_setup!(
            self,
            clock,
            write_address,
            write_data,
            strobe,
            ended,
            ended_lane
        );
        dff_setup!(
            self,
            clock,
            ended_outcome,
            ended_truncated,
            ended_words,
            ended_tail
        );
        clock!(self, clock, bases, sizes, counts, tails);
        self.bases.write_enable.next = self.open.val();
        self.bases.write_address.next = self.open_lane.val();
        self.bases.write_data.next = self.address.val();
        self.sizes.write_enable.next = self.open.val();
        self.sizes.write_address.next = self.open_lane.val();
        self.sizes.write_data.next = self.size.val();

        // Take a word, or flush.
        self.ram.write_valid.next = self.strobe.q.val().any();
        self.advance.next =
            !self.ended.q.val() && (!self.ram.write_valid.val() || self.ram.write_ready.val());
        self.data.tready.next = self.advance.val()
            && (!self.has_word.q.val()
                || (!self.last.q.val() && self.data.tid.val() == self.lane.q.val()));
        self.accepts.next = self.data.tvalid.val() && self.data.tready.val();
        if self.advance.val() {
            self.has_word.d.next = self.accepts.val();
            self.flushing.d.next = self.has_word.q.val() && !self.accepts.val();
            self.keep.d.next = 0.into();
            self.word.d.next = self.data.tdata.val();
        }
        if self.accepts.val() {
            self.lane.d.next = self.data.tid.val();
            self.keep.d.next = self.data.tkeep.val();
            self.last.d.next = self.data.tlast.val();
            self.outcome.d.next = self.data.outcome.val();
            self.truncated.d.next = self.data.truncated.val();
        }

        // Cut it to what the buffer has left.
        self.bases.read_address.next = self.lane.q.val();
        self.sizes.read_address.next = self.lane.q.val();
        self.counts.read_address.next = self.lane.q.val();
        self.tails.read_address.next = self.lane.q.val();
        self.is_open.next = self.opened.q.val().get_bit(self.lane.q.val().index());
        self.is_closed.next = self.closed.q.val().get_bit(self.lane.q.val().index());
        self.count.next = 0.into();
        if self.begun.q.val().get_bit(self.lane.q.val().index()) {
            self.count.next = self.counts.read_data.val() & self.count_mask.val();
        }
        self.allowed.next = 15.into();
        if !self.is_open.val() || self.is_closed.val() {
            self.allowed.next = 0.into();
        } else if self.count.val() == self.sizes.read_data.val().get_bits::<27>(2) {
            self.allowed.next = !(bits::<4>(15) << self.sizes.read_data.val().get_bits::<2>(0));
        }
        self.kept.next = self.keep.q.val() & self.allowed.val();

        // Count it.
        self.counts.write_enable.next = self.advance.val() && self.kept.val().get_bit(3);
        self.counts.write_address.next = self.lane.q.val();
        self.counts.write_data.next = (self.count.val() + 1) & self.count_mask.val();
        self.tails.write_enable.next = self.advance.val() && !self.is_closed.val();
        self.tails.write_address.next = self.lane.q.val();
        self.tails.write_data.next = bits::<2>(0)
            .replace_bit(1, self.kept.val().get_bit(1))
            .replace_bit(0, self.kept.val().get_bits::<3>(0).xor());
        self.ending.next = self.flushing.q.val() && self.last.q.val() && self.is_open.val();
        self.this_lane.next = bits::<8>(1) << self.lane.q.val();
        self.still_open.next = self.opened.q.val();
        self.now_begun.next = self.begun.q.val();
        self.now_closed.next = self.closed.q.val();
        if self.advance.val() {
            if self.ending.val() {
                self.still_open.next = self.opened.q.val() & !self.this_lane.val();
            }
            if self.kept.val().get_bit(3) {
                self.now_begun.next = self.begun.q.val() | self.this_lane.val();
            } else if self.kept.val().any() {
                self.now_closed.next = self.closed.q.val() | self.this_lane.val();
            }
        }
        self.begun.d.next = self.now_begun.val() & self.opened.q.val();
        self.closed.d.next = self.now_closed.val() & self.opened.q.val();
        if self.open.val() {
            self.still_open.next = self
                .still_open
                .val()
                .replace_bit(self.open_lane.val().index(), true);
        }
        self.opened.d.next = self.still_open.val() & self.all_lanes.val();

        // Place it. What a partial word carries over goes a word beyond the count.
        // A lane that was never open has no base, and a shift by an unknown amount is unknown.
        self.offset.next = 0.into();
        if self.is_open.val() {
            self.offset.next = self.bases.read_data.val().get_bits::<2>(0);
        }
        self.funnel.earlier.next = self.earlier.q.val();
        self.funnel.later.next = self.word.q.val();
        self.funnel.carried.next = self.offset.val();
        self.both_keeps.next = ((bit_cast::<8, 4>(self.kept.val()) << 4)
            | bit_cast::<8, 4>(self.earlier_keep.q.val()))
            << self.offset.val();
        self.first_word.next =
            (bit_cast::<27, 26>(self.bases.read_data.val().get_bits::<26>(2)) << 1) | 1;
        self.words_on.next = (self.count.val() << 1).replace_bit(0, self.is_closed.val());
        self.sum.next = self.first_word.val() + self.words_on.val();
        if self.advance.val() {
            self.earlier.d.next = self.word.q.val();
            self.earlier_keep.d.next = self.kept.val();
            self.write_address.d.next = self.sum.val().get_bits::<26>(1);
            self.write_data.d.next = self.funnel.word.val();
            self.strobe.d.next = self.both_keeps.val().get_bits::<4>(4);
            self.ended.d.next = self.ending.val();
            self.ended_lane.d.next = self.lane.q.val();
            self.ended_outcome.d.next = self.outcome.q.val();
            self.ended_truncated.d.next = self.truncated.q.val();
            self.ended_words.d.next = self.count.val();
            self.ended_tail.d.next = 0.into();
            if self.is_closed.val() {
                self.ended_tail.d.next = self.tails.read_data.val();
            }
        } else if self.ram.write_valid.val() {
            if self.ram.write_ready.val() {
                self.strobe.d.next = 0.into();
            }
        } else if self.report.tready.val() {
            self.ended.d.next = false;
        }
        self.ram.write_address.next = bit_cast::<30, 26>(self.write_address.q.val());
        self.ram.write_last.next = true;
        self.ram.write_data.next = self.write_data.q.val();
        self.ram.write_strobe.next = self.strobe.q.val();

        self.report.tvalid.next = self.ended.q.val() && !self.ram.write_valid.val();
        self.report.outcome.next = self.ended_outcome.q.val();
        self.report.truncated.next = self.ended_truncated.q.val();
        self.report.slotted.next = true;
        self.report.subject.next = bit_cast::<16, 3>(self.ended_lane.q.val());
        self.report.bytes.next = (bit_cast::<32, 27>(self.ended_words.q.val()) << 2)
            | bit_cast::<32, 2>(self.ended_tail.q.val());

        self.at_rest.next = !self.ram.write_valid.val()
            && (self.ended.q.val()
                || !(self.data.tvalid.val() || self.has_word.q.val() || self.flushing.q.val()));
    }
}
