//! Aligns the payloads of receives, writes them to RAM, and reports each receive's end.
//!
//! It takes a word a cycle while they are of one lane, and writes it two cycles later. A run of
//! words is followed by an empty one of its own, which flushes the bytes carried over: so between
//! runs a lane keeps nothing but a count. A receive is reported three cycles after its last word,
//! or four if that flush writes. Bytes for a lane that is not open, or beyond its size, are dropped.

use super::DmaConfig;
use super::funnel::Funnel;
use super::streams::{Address, FetchOut, ReportOut, Size};
use crate::memory::WriteClient;
use crate::mpe::ports::{Lane, Lanes, ReceiveDataIn};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Writer {
    pub(super) clock: Signal<In, Domain>,
    /// The table has a sound descriptor for this lane, which is open until its last word.
    pub(super) open: Signal<In, Lanes>,
    pub(super) fetch: FetchOut,
    /// From the table.
    pub(super) address: Signal<In, Address>,
    pub(super) size: Signal<In, Size>,
    pub(super) data: ReceiveDataIn,
    pub(super) ram: WriteClient,
    pub(super) report: ReportOut,
    /// But for what is opened, fetched or reported.
    pub(super) at_rest: Signal<Out, Bit>,

    opened: Reg<Lanes>,
    /// The bytes written before the present run, in the lanes that have `begun`.
    counts: LutRam<29, 3>,
    begun: Reg<Lanes>,

    /// The present run.
    lane: Reg<Lane>,
    is_open: Reg<Bit>,
    base: Reg<Address>,
    capacity: Reg<Size>,
    whole_words: Reg<Bits<27>>,
    /// The bytes of a partial word, after which no more count.
    tail: Reg<Bits<2>>,

    /// The first stage holds a word from the MPE, or a flush.
    has_word: Reg<Bit>,
    flushing: Reg<Bit>,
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

    advance: Signal<Local, Bit>,
    same_lane: Signal<Local, Bit>,
    ending: Signal<Local, Bit>,
    between_runs: Signal<Local, Bit>,
    accepts: Signal<Local, Bit>,
    loading: Signal<Local, Bit>,
    next_words: Signal<Local, Bits<27>>,
    next_tail: Signal<Local, Bits<2>>,
    allowed: Signal<Local, Bits<4>>,
    kept: Signal<Local, Bits<4>>,
    count: Signal<Local, Size>,
    both_keeps: Signal<Local, Bits<8>>,
    /// The terms of the address, each above a bit that makes the carry in.
    first_word: Signal<Local, Bits<27>>,
    words_on: Signal<Local, Bits<27>>,
    sum: Signal<Local, Bits<27>>,
    flushed: Signal<Local, Lanes>,
    still_open: Signal<Local, Lanes>,
    word_mask: Parameter<Bits<27>>,
}

impl Writer {
    pub(super) fn new(config: &DmaConfig) -> Self {
        Self {
            word_mask: Parameter::ones(config.address_bits() - 1),
            ..Self::default()
        }
    }
}

impl Logic for Writer {
    verilog_module!("dma_writer", "Aligns and writes the payloads of receives.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, opened, begun, lane, is_open, base, capacity);
        dff_setup!(
            self,
            clock,
            whole_words,
            tail,
            has_word,
            flushing,
            word,
            keep,
            last
        );
        dff_setup!(self, clock, outcome, truncated, earlier, earlier_keep);
        dff_setup!(self, clock, write_address, write_data, strobe, ended);
        clock!(self, clock, counts);
        self.ram.write_valid.next = self.strobe.q.val().any();
        self.advance.next =
            !self.ended.q.val() && (!self.ram.write_valid.val() || self.ram.write_ready.val());

        // Cut the word to what the buffer has left.
        self.allowed.next = 15.into();
        if !self.is_open.q.val() || self.tail.q.val().any() {
            self.allowed.next = 0.into();
        } else if self.whole_words.q.val() == self.capacity.q.val().get_bits::<27>(2) {
            self.allowed.next = !(bits::<4>(15) << self.capacity.q.val().get_bits::<2>(0));
        }
        self.kept.next = self.keep.q.val() & self.allowed.val();
        self.count.next = (bit_cast::<29, 27>(self.whole_words.q.val()) << 2)
            | bit_cast::<29, 2>(self.tail.q.val());

        // Take the next word, or flush. A receive's state must stand until it is reported.
        self.ending.next = self.flushing.q.val() && self.last.q.val() && self.is_open.q.val();
        self.between_runs.next =
            !self.has_word.q.val() && !self.ending.val() && !self.ended.q.val();
        self.same_lane.next = self.data.tid.val() == self.lane.q.val();
        self.fetch.tvalid.next = self.data.tvalid.val() && self.between_runs.val();
        self.fetch.slot.next = bit_cast::<5, 3>(self.data.tid.val());
        self.data.tready.next = self.advance.val()
            && ((self.between_runs.val() && self.fetch.tready.val())
                || (self.has_word.q.val() && !self.last.q.val() && self.same_lane.val()));
        if self.advance.val() {
            self.has_word.d.next = false;
            self.flushing.d.next = self.has_word.q.val();
            self.keep.d.next = 0.into();
        }
        self.accepts.next = self.data.tvalid.val() && self.data.tready.val();
        if self.accepts.val() {
            self.has_word.d.next = true;
            self.flushing.d.next = false;
            self.word.d.next = self.data.tdata.val();
            // Whatever comes, only the lowest bytes count.
            self.keep.d.next = self.data.tkeep.val()
                & ((self.data.tkeep.val() << 1) | 1)
                & ((self.data.tkeep.val() << 2) | 3)
                & ((self.data.tkeep.val() << 3) | 7);
            self.last.d.next = self.data.tlast.val();
            self.outcome.d.next = self.data.outcome.val();
            self.truncated.d.next = self.data.truncated.val();
            if !self.has_word.q.val() {
                self.lane.d.next = self.data.tid.val();
                self.is_open.d.next = self.opened.q.val().get_bit(self.data.tid.val().index());
                self.base.d.next = self.address.val();
                self.capacity.d.next = self.size.val();
            }
        }

        // Count it, or load the count of a new run, unless a flush of that lane has yet to store it.
        self.counts.read_address.next = self.data.tid.val();
        self.loading.next = self.accepts.val()
            && !self.has_word.q.val()
            && !(self.flushing.q.val() && self.same_lane.val());
        self.next_words.next = self.counts.read_data.val().get_bits::<27>(2);
        self.next_tail.next = self.counts.read_data.val().get_bits::<2>(0);
        if self.has_word.q.val() {
            self.next_words.next = self.whole_words.q.val() + 1;
            self.next_tail.next = bits::<2>(0)
                .replace_bit(1, self.kept.val().get_bit(1) && !self.kept.val().get_bit(3))
                .replace_bit(0, self.kept.val().xor());
        }
        if self.loading.val() || (self.advance.val() && self.kept.val().get_bit(3)) {
            self.whole_words.d.next = self.next_words.val() & self.word_mask.val();
        }
        if self.loading.val() || (self.advance.val() && self.kept.val().get_bit(0)) {
            self.tail.d.next = self.next_tail.val();
        }
        if self.loading.val() && !self.begun.q.val().get_bit(self.data.tid.val().index()) {
            self.whole_words.d.next = 0.into();
            self.tail.d.next = 0.into();
        }
        self.counts.write_enable.next = self.flushing.q.val();
        self.counts.write_address.next = self.lane.q.val();
        self.counts.write_data.next = self.count.val();
        self.flushed.next = 0.into();
        if self.flushing.q.val() && self.is_open.q.val() {
            self.flushed.next = bits::<8>(1) << self.lane.q.val();
        }
        self.still_open.next = self.opened.q.val();
        if self.last.q.val() {
            self.still_open.next = self.opened.q.val() & !self.flushed.val();
        }
        self.opened.d.next = self.still_open.val() | self.open.val();
        self.begun.d.next = self.still_open.val() & (self.begun.q.val() | self.flushed.val());

        // Place it. What a partial word carries over goes a word beyond the whole ones.
        self.funnel.earlier.next = self.earlier.q.val();
        self.funnel.later.next = self.word.q.val();
        self.funnel.carried.next = self.base.q.val().get_bits::<2>(0);
        self.both_keeps.next = ((bit_cast::<8, 4>(self.kept.val()) << 4)
            | bit_cast::<8, 4>(self.earlier_keep.q.val()))
            << self.base.q.val().get_bits::<2>(0);
        self.first_word.next = self.base.q.val().get_bits::<27>(1) | 1;
        self.words_on.next =
            (self.whole_words.q.val() << 1).replace_bit(0, self.tail.q.val().any());
        self.sum.next = self.first_word.val() + self.words_on.val();
        if self.advance.val() {
            self.earlier.d.next = self.word.q.val();
            self.earlier_keep.d.next = self.kept.val();
            self.write_address.d.next = self.sum.val().get_bits::<26>(1);
            self.write_data.d.next = self.funnel.word.val();
            self.strobe.d.next = self.both_keeps.val().get_bits::<4>(4);
            self.ended.d.next = self.ending.val();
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
        self.report.outcome.next = self.outcome.q.val();
        self.report.truncated.next = self.truncated.q.val();
        self.report.slot.next = bit_cast::<5, 3>(self.lane.q.val());
        self.report.bytes.next = bit_cast::<32, 29>(self.count.val());

        self.at_rest.next =
            !self.ram.write_valid.val() && !self.has_word.q.val() && !self.flushing.q.val();
    }
}
