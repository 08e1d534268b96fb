//! Chooses which lane's word goes to the client next.
//!
//! It stays with a lane while that is wanted and has words, until a page ends, and follows a
//! packet that is still arriving one word behind. A change of lane costs no cycle, except after
//! a receive's last word or when the lane runs dry.

use super::wires::{ArrivalIn, SpotIn, SpotOut, StockIn, TakeOut};
use crate::mpe::ports::{Lane, Lanes};
use crate::mpe::rotation::Rotation;
use crate::mpe::{Index, WordBytes};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Reader {
    pub(super) clock: Signal<In, Domain>,
    pub(super) want: Signal<In, Lanes>,
    /// The lanes whose words must wait for their envelope.
    pub(super) untold: Signal<In, Lanes>,
    pub(super) spots: Vec<SpotIn>,
    pub(super) stocks: Vec<StockIn>,
    pub(super) arrival: ArrivalIn,
    /// The word to read, and where its message ends.
    pub(super) spot: SpotOut,
    pub(super) last_index: Signal<In, Index>,
    pub(super) last_bytes: Signal<In, WordBytes>,
    /// The trimmer can take a word.
    pub(super) advance: Signal<In, Bit>,
    pub(super) take: TakeOut,
    pub(super) bytes: Signal<Out, WordBytes>,
    pub(super) outcome: Signal<Out, Bits<5>>,
    pub(super) busy: Signal<Out, Bit>,

    lane: Reg<Lane>,
    /// The client wanted `lane` in the previous cycle.
    engaged: Reg<Bit>,
    rotation: Rotation,

    candidates: Signal<Local, Lanes>,
    arriving: Signal<Local, Bit>,
    whole: Signal<Local, Bit>,
    ending: Signal<Local, Bit>,
    void: Signal<Local, Bit>,
    numbers: Vec<Parameter<Lane>>,
}

impl Reader {
    pub(super) fn new(lanes: usize) -> Self {
        Self {
            spots: vec![SpotIn::default(); lanes],
            stocks: vec![StockIn::default(); lanes],
            rotation: Rotation::new(lanes),
            numbers: (0..lanes).map(Parameter::of).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Reader {
    verilog_module!(
        "mpe_reader",
        "Chooses which lane's word goes to the client next."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, lane, engaged);
        self.candidates.next = 0.into();
        for k in 0..self.stocks.len() {
            self.candidates.next = self.candidates.val().replace_bit(
                k,
                self.want.val().get_bit(k)
                    && ((self.stocks[k].whole.val() && !self.untold.val().get_bit(k))
                        || (self.arrival.active.val()
                            && self.arrival.lane.val() == self.numbers[k].val())),
            );
            if k == 0 || self.lane.q.val() == self.numbers[k].val() {
                self.spot.page.next = self.spots[k].page.val();
                self.spot.buffered.next = self.spots[k].buffered.val();
                self.spot.buffer.next = self.spots[k].buffer.val();
                self.spot.index.next = self.spots[k].index.val();
                self.whole.next = self.stocks[k].whole.val();
                self.ending.next = self.stocks[k].ending.val();
                self.void.next = self.stocks[k].void.val();
                self.outcome.next = self.stocks[k].outcome.val();
            }
        }
        self.spot.lane.next = self.lane.q.val();

        self.arriving.next = self.arrival.active.val()
            && self.arrival.lane.val() == self.lane.q.val()
            && self.arrival.index.val() != self.spot.index.val();
        self.take.valid.next = self.engaged.q.val()
            && self.advance.val()
            && !self.untold.val().get_bit(self.lane.q.val().index())
            && (self.whole.val() || self.arriving.val());
        self.take.lane.next = self.lane.q.val();
        self.take.following.next = self.spot.index.val() + 1;
        self.take.turns.next = self.spot.index.val().all();
        self.take.last.next = self.void.val()
            || (self.ending.val() && self.spot.index.val() == self.last_index.val());
        self.bytes.next = self.last_bytes.val();
        if self.void.val() {
            self.bytes.next = 0.into();
        }

        self.rotation.requests.next = self.candidates.val();
        self.rotation.previous.next = self.lane.q.val();
        self.engaged.d.next = self.candidates.val().any();
        if self.candidates.val().any()
            && (!self.candidates.val().get_bit(self.lane.q.val().index())
                || (self.take.turns.val() && self.advance.val() && self.whole.val()))
        {
            self.lane.d.next = self.rotation.winner.val();
        }
        self.busy.next = self.take.valid.val()
            || self.engaged.q.val() != self.candidates.val().any()
            || (self.engaged.q.val() && !self.candidates.val().get_bit(self.lane.q.val().index()));
    }
}
