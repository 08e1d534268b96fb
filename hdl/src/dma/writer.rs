//! Aligns the payloads of receives, writes them to RAM, and reports each receive's end.
//!
//! It takes a word a cycle while they are of one lane, and writes it two cycles later. A run of
//! words is followed by an empty one of its own, which flushes the bytes carried over: so between
//! runs a lane keeps nothing but a count. A receive is reported three cycles after its last word,
//! or four if that flush writes. Bytes for a lane that is not open, or beyond its size, are dropped.
//!
//! A word that passes the end of a chain's piece ends its run, stays while the next piece is
//! fetched, and starts another with the bytes that it has left.
//!
//! Only one lane's writes are on their way at a time, so that a bus error has an owner.

use super::DmaConfig;
use super::funnel::Funnel;
use super::streams::{Address, AdvanceOut, FetchOut, ReportOut, RowIn, Size};
use crate::memory::WriteClient;
use crate::mpe::ports::{Lane, Lanes, ReceiveDataIn};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Writer {
    pub(super) clock: Signal<In, Domain>,
    /// The table has a sound descriptor for this lane, which is open until its last word.
    pub(super) open: Signal<In, Lanes>,
    pub(super) fetch: FetchOut,
    pub(super) row: RowIn,
    pub(super) next_piece: AdvanceOut,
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
    limit: Reg<Size>,
    more: Reg<Bit>,
    broken: Reg<Bit>,
    broken_by_bus: Reg<Bit>,
    whole_words: Reg<Bits<27>>,
    /// The bytes of a partial word.
    tail: Reg<Bits<2>>,
    /// The last step left one, so this can only flush.
    partial: Reg<Bit>,

    /// The first stage holds a word from the MPE, or a flush.
    has_word: Reg<Bit>,
    flushing: Reg<Bit>,
    /// Its word has bytes for the next piece, which is asked for and then looked up.
    split: Reg<Bit>,
    advanced: Reg<Bit>,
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
    write_lane: Reg<Lane>,
    ends_run: Reg<Bit>,
    ended: Reg<Bit>,
    /// Whose write the RAM last took, and the lanes of which one has failed.
    landing_lane: Reg<Lane>,
    unwritable: Reg<Lanes>,

    writing: Signal<Local, Bit>,
    written: Signal<Local, Bit>,
    advance: Signal<Local, Bit>,
    usable: Signal<Local, Bit>,
    may_split: Signal<Local, Bit>,
    resuming: Signal<Local, Bit>,
    failing: Signal<Local, Lanes>,
    failed_write: Signal<Local, Bit>,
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
    address_mask: Parameter<Bits<26>>,
    all_lanes: Parameter<Lanes>,
    codes: Outcomes,
}

impl Writer {
    pub(super) fn new(config: &DmaConfig) -> Self {
        Self {
            word_mask: Parameter::ones(config.address_bits() - 1),
            address_mask: Parameter::ones(config.address_bits() - 2),
            all_lanes: Parameter::ones(config.lanes),
            ..Self::default()
        }
    }
}

impl Logic for Writer {
    verilog_module!("dma_writer", "Aligns and writes the payloads of receives.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, opened, begun, lane, is_open, base, limit);
        dff_setup!(
            self,
            clock,
            more,
            broken,
            broken_by_bus,
            partial,
            split,
            advanced
        );
        dff_setup!(self, clock, write_lane, ends_run, landing_lane, unwritable);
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
        self.writing.next = self.strobe.q.val().any();
        self.ram.write_valid.next = self.writing.val()
            && (self.ram.write_landed.val()
                || self.write_lane.q.val() == self.landing_lane.q.val());
        self.report.tvalid.next =
            self.ended.q.val() && !self.writing.val() && self.ram.write_landed.val();
        self.written.next = self.ram.write_valid.val() && self.ram.write_ready.val();
        self.advance.next = !self.ended.q.val() && (!self.writing.val() || self.written.val());

        // Cut the word to what the buffer or the piece has left.
        self.usable.next = self.has_word.q.val()
            && self.is_open.q.val()
            && !self.broken.q.val()
            && !self.partial.q.val();
        self.allowed.next = 15.into();
        if self.whole_words.q.val() == self.limit.q.val().get_bits::<27>(2) {
            self.allowed.next = !(bits::<4>(15) << self.limit.q.val().get_bits::<2>(0));
        }
        self.kept.next = 0.into();
        if self.usable.val() {
            self.kept.next =
                self.keep.q.val() & self.allowed.val() & (bits::<4>(15) << self.tail.q.val());
        }
        // The whole comparison would come too late for `tready`. This one costs a cycle in 64.
        self.may_split.next = self.more.q.val()
            && self.whole_words.q.val().get_bits::<6>(0) == self.limit.q.val().get_bits::<6>(2);
        self.count.next = (bit_cast::<29, 27>(self.whole_words.q.val()) << 2)
            | bit_cast::<29, 2>(self.tail.q.val());

        // Take the next word, or flush. A receive's state must stand until it is reported.
        self.ending.next = self.flushing.q.val()
            && self.last.q.val()
            && self.is_open.q.val()
            && !self.split.q.val();
        self.between_runs.next = !self.has_word.q.val()
            && !self.ending.val()
            && !self.ended.q.val()
            && !self.split.q.val();
        self.same_lane.next = self.data.tid.val() == self.lane.q.val();
        self.next_piece.tvalid.next = self.split.q.val() && !self.advanced.q.val();
        self.next_piece.slot.next = bit_cast::<5, 3>(self.lane.q.val());
        if self.next_piece.tready.val() {
            self.advanced.d.next = true;
        }
        self.resuming.next = self.advanced.q.val() && !self.flushing.q.val();
        self.fetch.tvalid.next =
            self.resuming.val() || (self.data.tvalid.val() && self.between_runs.val());
        self.fetch.slot.next = bit_cast::<5, 3>(self.data.tid.val());
        if self.split.q.val() {
            self.fetch.slot.next = self.next_piece.slot.val();
        }
        self.data.tready.next = self.advance.val()
            && ((self.between_runs.val() && self.fetch.tready.val())
                || (self.has_word.q.val()
                    && !self.last.q.val()
                    && self.same_lane.val()
                    && !self.may_split.val()));
        if self.advance.val() {
            self.has_word.d.next = false;
            self.flushing.d.next = self.has_word.q.val();
            self.partial.d.next = self.kept.val().any() && !self.kept.val().get_bit(3);
            if self.usable.val()
                && self.more.q.val()
                && (self.keep.q.val() & !self.allowed.val()).any()
            {
                self.split.d.next = true;
            }
        }
        if self.resuming.val() && self.fetch.tready.val() {
            self.has_word.d.next = true;
            self.split.d.next = false;
            self.advanced.d.next = false;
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
            }
        }
        if (self.accepts.val() && !self.has_word.q.val()) || self.resuming.val() {
            self.base.d.next = self.row.base.val().get_bits::<28>(0);
            self.limit.d.next = self.row.limit.val();
            if self.row.unopened.val() {
                self.limit.d.next = 0.into();
            }
            self.more.d.next = self.row.more.val();
            self.broken.d.next = self.row.broken.val();
            self.broken_by_bus.d.next = self.row.bus_error.val();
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
            self.next_tail.next = 1.into();
            if self.kept.val().get_bit(3) {
                self.next_tail.next = 0.into();
            } else if self.kept.val().get_bit(2) {
                self.next_tail.next = 3.into();
            } else if self.kept.val().get_bit(1) {
                self.next_tail.next = 2.into();
            }
        }
        if self.loading.val() || (self.advance.val() && self.kept.val().get_bit(3)) {
            self.whole_words.d.next = self.next_words.val() & self.word_mask.val();
        }
        if self.loading.val() || (self.advance.val() && self.kept.val().any()) {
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
        if self.ending.val() {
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
        self.words_on.next = (self.whole_words.q.val() << 1).replace_bit(0, self.partial.q.val());
        self.sum.next = self.first_word.val() + self.words_on.val();
        if self.advance.val() {
            self.earlier.d.next = self.word.q.val();
            self.earlier_keep.d.next = self.kept.val();
            self.write_address.d.next = self.sum.val().get_bits::<26>(1) & self.address_mask.val();
            self.write_lane.d.next = self.lane.q.val();
            self.ends_run.d.next = !self.has_word.q.val() || self.partial.q.val();
            self.write_data.d.next = self.funnel.word.val();
            self.strobe.d.next = self.both_keeps.val().get_bits::<4>(4);
            self.ended.d.next = self.ending.val();
        } else if self.written.val() {
            self.strobe.d.next = 0.into();
        } else if self.report.tvalid.val() && self.report.tready.val() {
            self.ended.d.next = false;
        }
        self.ram.write_address.next = bit_cast::<30, 26>(self.write_address.q.val());
        self.ram.write_last.next = self.ends_run.q.val() || !self.ram.write_valid.val();
        self.ram.write_data.next = self.write_data.q.val();
        self.ram.write_strobe.next = self.strobe.q.val();

        if self.written.val() {
            self.landing_lane.d.next = self.write_lane.q.val();
        }
        self.failing.next = 0.into();
        if self.ram.write_error.val() {
            self.failing.next = bits::<8>(1) << self.landing_lane.q.val();
        }
        self.unwritable.d.next = ((self.unwritable.q.val() & !self.open.val())
            | self.failing.val())
            & self.all_lanes.val();
        self.failed_write.next = self.unwritable.q.val().get_bit(self.lane.q.val().index());

        self.report.outcome.next = self.outcome.q.val();
        self.report.truncated.next = self.truncated.q.val();
        if self.broken.q.val() || self.failed_write.val() {
            self.report.outcome.next = self.codes.bad_chain.val();
            self.report.truncated.next = self.outcome.q.val() == self.codes.paused.val();
        }
        if self.broken_by_bus.q.val() || self.failed_write.val() {
            self.report.outcome.next = self.codes.bus_error.val();
        }
        self.report.slot.next = bit_cast::<5, 3>(self.lane.q.val());
        self.report.bytes.next = bit_cast::<32, 29>(self.count.val());

        self.at_rest.next = !self.writing.val()
            && !self.ram.write_error.val()
            && !self.has_word.q.val()
            && !self.flushing.q.val();
    }
}
