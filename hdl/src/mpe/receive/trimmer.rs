//! Cuts each message to its receive's capacity, and gives the words to the client.
//!
//! Two stages: the first is beside the inbox's read, and the second is the output register. A
//! capacity has an edge, the place in a page where it runs out, and counts down the times that a
//! message passes that place.

use super::wires::WordIn;
use crate::mpe::Index;
use crate::mpe::ports::{Lane, ReceiveDataOut};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Trimmer {
    pub(super) clock: Signal<In, Domain>,
    /// A receive begins. The words stand still for that cycle.
    pub(super) begins: Signal<In, Bit>,
    pub(super) begun: Signal<In, Lane>,
    pub(super) capacity: Signal<In, Bits<31>>,
    /// The word that the reader takes. `outcome` is that of a last word, and a `void` one is made up.
    pub(super) advance: Signal<Out, Bit>,
    pub(super) taking: Signal<In, Bit>,
    pub(super) lane: Signal<In, Lane>,
    pub(super) index: Signal<In, Index>,
    pub(super) void: Signal<In, Bit>,
    pub(super) outcome: Signal<In, Bits<5>>,
    /// The word itself, a cycle later.
    pub(super) word: WordIn,
    /// That is the last of `ending_lane`, and it moves on.
    pub(super) ending: Signal<Out, Bit>,
    pub(super) ending_lane: Signal<Out, Lane>,
    pub(super) finished: Signal<Out, Bit>,
    pub(super) data: ReceiveDataOut,
    pub(super) busy: Signal<Out, Bit>,

    /// Of each lane's capacity, the whole pages that are left less one, and the bytes beyond them.
    /// The first stops at minus two, once the capacity has run out.
    pages: LutRam<24, 3>,
    rests: LutRam<8, 3>,
    /// Their sum is written to `pages`. One of the two is always minus one.
    counting: Reg<Bit>,
    counted: Reg<Lane>,
    old_pages: Reg<Bits<24>>,
    new_pages: Reg<Bits<24>>,
    read_valid: Reg<Bit>,
    read_lane: Reg<Lane>,
    read_index: Reg<Index>,
    read_void: Reg<Bit>,
    read_outcome: Reg<Bits<5>>,
    valid: Reg<Bit>,
    tdata: Reg<Bits<32>>,
    tkeep: Reg<Bits<4>>,
    tlast: Reg<Bit>,
    tid: Reg<Lane>,
    told_outcome: Reg<Bits<5>>,
    truncated: Reg<Bit>,

    moving: Signal<Local, Bit>,
    last: Signal<Local, Bit>,
    /// The word is at the edge, and the capacity runs out there.
    at_edge: Signal<Local, Bit>,
    runs_out: Signal<Local, Bit>,
    /// The word's bytes, and those for which there is room.
    present: Signal<Local, Bits<4>>,
    allowed: Signal<Local, Bits<4>>,
    /// It ran out at an earlier word.
    dropping: Signal<Local, Bit>,
    all: Parameter<Bits<4>>,
    minus_one: Parameter<Bits<24>>,
}

impl Trimmer {
    pub(super) fn new(lanes: usize) -> Self {
        Self {
            pages: LutRam::new(lanes),
            rests: LutRam::new(lanes),
            old_pages: Reg::data(),
            new_pages: Reg::data(),
            minus_one: Parameter::new(Bits::mask()),
            tdata: Reg::data(),
            all: Parameter::new(Bits::mask()),
            ..Self::default()
        }
    }
}

impl Logic for Trimmer {
    verilog_module!(
        "mpe_trimmer",
        "Cuts messages to their receives' capacities."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, counting, counted, old_pages, new_pages);
        dff_setup!(
            self,
            clock,
            read_valid,
            read_lane,
            read_index,
            read_void,
            read_outcome
        );
        dff_setup!(
            self,
            clock,
            valid,
            tdata,
            tkeep,
            tlast,
            tid,
            told_outcome,
            truncated
        );
        clock!(self, clock, pages, rests);
        self.advance.next = (!self.valid.q.val() || self.data.tready.val()) && !self.begins.val();
        self.moving.next = self.advance.val() && self.read_valid.q.val();

        self.pages.read_address.next = self.read_lane.q.val();
        self.rests.read_address.next = self.read_lane.q.val();
        self.rests.write_enable.next = self.begins.val();
        self.rests.write_address.next = self.begun.val();
        self.rests.write_data.next = self.capacity.val().get_bits::<8>(0);
        self.at_edge.next = self.rests.read_data.val().get_bits::<6>(2) == self.read_index.q.val();
        self.runs_out.next = self.at_edge.val() && self.pages.read_data.val().get_bit(23);
        // The count of the word before may not have been written yet.
        self.dropping.next = (self.pages.read_data.val().get_bit(23)
            && !self.pages.read_data.val().get_bit(0))
            || (self.counting.q.val()
                && self.counted.q.val() == self.read_lane.q.val()
                && self.old_pages.q.val().get_bit(23));
        self.pages.write_enable.next = self.counting.q.val();
        self.pages.write_address.next = self.counted.q.val();
        self.pages.write_data.next = self.old_pages.q.val() + self.new_pages.q.val();
        self.counting.d.next =
            self.begins.val() || (self.moving.val() && self.at_edge.val() && !self.dropping.val());
        if self.begins.val() {
            self.counted.d.next = self.begun.val();
            self.old_pages.d.next = self.minus_one.val();
            self.new_pages.d.next = bit_cast::<24, 23>(self.capacity.val().get_bits::<23>(8));
        } else {
            self.counted.d.next = self.read_lane.q.val();
            self.old_pages.d.next = self.pages.read_data.val();
            self.new_pages.d.next = self.minus_one.val();
        }

        self.last.next = self.read_void.q.val() || self.word.last.val();
        self.ending.next = self.read_valid.q.val() && self.last.val();
        self.ending_lane.next = self.read_lane.q.val();
        self.finished.next = self.moving.val() && self.last.val();
        self.present.next = self.all.val() >> !self.word.tail.val();
        if self.read_void.q.val() || self.word.hollow.val() {
            self.present.next = 0.into();
        }
        self.allowed.next = self.all.val();
        if self.dropping.val() {
            self.allowed.next = 0.into();
        } else if self.runs_out.val() {
            self.allowed.next = !(self.all.val() << self.rests.read_data.val().get_bits::<2>(0));
        }

        if self.advance.val() {
            self.read_valid.d.next = self.taking.val()
                && !(self.ending.val() && self.lane.val() == self.read_lane.q.val());
            self.read_lane.d.next = self.lane.val();
            self.read_index.d.next = self.index.val();
            self.read_void.d.next = self.void.val();
            self.read_outcome.d.next = self.outcome.val();
        }
        self.valid.d.next = (self.valid.q.val() && !self.data.tready.val())
            || (self.moving.val() && (self.last.val() || self.allowed.val().get_bit(0)));
        if self.moving.val() {
            self.tdata.d.next = self.word.data.val();
            self.tkeep.d.next = self.present.val() & self.allowed.val();
            self.tlast.d.next = self.last.val();
            self.tid.d.next = self.read_lane.q.val();
            self.told_outcome.d.next = self.read_outcome.q.val();
            self.truncated.d.next =
                self.dropping.val() || (self.present.val() & !self.allowed.val()).any();
        }
        self.data.tvalid.next = self.valid.q.val();
        self.data.tdata.next = self.tdata.q.val();
        self.data.tkeep.next = self.tkeep.q.val();
        self.data.tlast.next = self.tlast.q.val();
        self.data.tid.next = self.tid.q.val();
        self.data.outcome.next = self.told_outcome.q.val();
        self.data.truncated.next = self.truncated.q.val();
        self.busy.next = self.moving.val() || (self.valid.q.val() && self.data.tready.val());
    }
}
