//! Cuts each message to its receive's capacity, and gives the words to the client.
//!
//! Two stages: the first is beside the inbox's read, and the second is the output register. A
//! capacity counts down by pages, so only the last page's words are compared with it.

use super::wires::TakeIn;
use crate::mpe::ports::{Lane, Lanes, ReceiveDataOut};
use crate::mpe::{Index, WordBytes};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Trimmer {
    pub(super) clock: Signal<In, Domain>,
    /// A receive begins. The words stand still for that cycle.
    pub(super) begins: Signal<In, Bit>,
    pub(super) begun: Signal<In, Lane>,
    pub(super) capacity: Signal<In, Bits<31>>,
    /// The word that the reader takes. `bytes` and `outcome` are those of a last word.
    pub(super) advance: Signal<Out, Bit>,
    pub(super) take: TakeIn,
    pub(super) index: Signal<In, Index>,
    pub(super) bytes: Signal<In, WordBytes>,
    pub(super) outcome: Signal<In, Bits<5>>,
    /// Its data, a cycle later.
    pub(super) word: Signal<In, Bits<32>>,
    pub(super) data: ReceiveDataOut,
    pub(super) busy: Signal<Out, Bit>,

    /// Of each lane's capacity, the whole pages that are left, and the bytes beyond them.
    pages: LutRam<23, 3>,
    rests: LutRam<8, 3>,
    /// The lanes that have dropped a byte.
    overflowed: Reg<Lanes>,
    read_valid: Reg<Bit>,
    read_lane: Reg<Lane>,
    read_index: Reg<Index>,
    read_last: Reg<Bit>,
    read_bytes: Reg<WordBytes>,
    read_outcome: Reg<Bits<5>>,
    valid: Reg<Bit>,
    tdata: Reg<Bits<32>>,
    tkeep: Reg<Bits<4>>,
    tlast: Reg<Bit>,
    tid: Reg<Lane>,
    told_outcome: Reg<Bits<5>>,
    truncated: Reg<Bit>,

    moving: Signal<Local, Bit>,
    /// The word's bytes, and those for which there is room.
    present: Signal<Local, Bits<4>>,
    allowed: Signal<Local, Bits<4>>,
    dropping: Signal<Local, Bit>,
    overflows: Signal<Local, Lanes>,
    numbers: Vec<Parameter<Lane>>,
    all: Parameter<Bits<4>>,
}

impl Trimmer {
    pub(super) fn new(lanes: usize) -> Self {
        Self {
            pages: LutRam::new(lanes),
            rests: LutRam::new(lanes),
            tdata: Reg::data(),
            numbers: (0..lanes).map(Parameter::of).collect(),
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
        dff_setup!(
            self, clock, overflowed, read_valid, read_lane, read_index, read_last
        );
        dff_setup!(self, clock, read_bytes, read_outcome);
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
        // If this wraps, the lane has overflowed by now.
        self.pages.write_enable.next = self.moving.val() && self.read_index.q.val().all();
        self.pages.write_address.next = self.read_lane.q.val();
        self.pages.write_data.next = self.pages.read_data.val() - 1;
        if self.begins.val() {
            self.pages.write_enable.next = true;
            self.pages.write_address.next = self.begun.val();
            self.pages.write_data.next = self.capacity.val().get_bits::<23>(8);
        }

        self.present.next = self.all.val();
        if self.read_last.q.val() {
            self.present.next = !(self.all.val() << self.read_bytes.q.val());
        }
        self.allowed.next = self.all.val();
        self.dropping.next = self
            .overflowed
            .q
            .val()
            .get_bit(self.read_lane.q.val().index());
        if self.dropping.val() {
            self.allowed.next = 0.into();
        } else if !self.pages.read_data.val().any()
            && self.rests.read_data.val().get_bits::<6>(2) == self.read_index.q.val()
        {
            self.allowed.next = !(self.all.val() << self.rests.read_data.val().get_bits::<2>(0));
            self.dropping.next = (self.present.val() & !self.allowed.val()).any();
        }
        self.overflows.next = 0.into();
        for k in 0..self.numbers.len() {
            self.overflows.next = self.overflows.val().replace_bit(
                k,
                (self.overflowed.q.val().get_bit(k)
                    && !(self.begins.val() && self.begun.val() == self.numbers[k].val()))
                    || (self.moving.val()
                        && self.dropping.val()
                        && self.read_lane.q.val() == self.numbers[k].val()),
            );
        }
        self.overflowed.d.next = self.overflows.val();

        if self.advance.val() {
            self.read_valid.d.next = self.take.valid.val();
            self.read_lane.d.next = self.take.lane.val();
            self.read_index.d.next = self.index.val();
            self.read_last.d.next = self.take.last.val();
            self.read_bytes.d.next = self.bytes.val();
            self.read_outcome.d.next = self.outcome.val();
        }
        if self.data.tready.val() {
            self.valid.d.next = false;
        }
        if self.moving.val() {
            self.valid.d.next = self.read_last.q.val() || self.allowed.val().get_bit(0);
            self.tdata.d.next = self.word.val();
            self.tkeep.d.next = self.present.val() & self.allowed.val();
            self.tlast.d.next = self.read_last.q.val();
            self.tid.d.next = self.read_lane.q.val();
            self.told_outcome.d.next = self.read_outcome.q.val();
            self.truncated.d.next = self.dropping.val();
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
