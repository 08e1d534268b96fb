//! Chooses which lane's word goes to the client next.
//!
//! It stays with a lane while that is wanted and has words, until a page ends, and follows a
//! packet that is still arriving one word behind. A change of lane costs no cycle, except after
//! a receive's last word or when the lane runs dry. It learns of a last word only from the
//! trimmer, which drops the one that it has read beyond.

use super::wires::{SpotIn, SpotOut, StockIn, TakeOut};
use crate::mpe::Index;
use crate::mpe::ports::{Lane, Lanes};
use crate::mpe::rotation::Rotation;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Reader {
    pub(super) clock: Signal<In, Domain>,
    pub(super) want: Signal<In, Lanes>,
    pub(super) spots: Vec<SpotIn>,
    pub(super) stocks: Vec<StockIn>,
    /// The words before this one can be read, in the lane that is filling.
    pub(super) arrived: Signal<In, Index>,
    /// The word to read.
    pub(super) spot: SpotOut,
    /// The trimmer can take a word.
    pub(super) advance: Signal<In, Bit>,
    pub(super) take: TakeOut,
    /// It takes a word, and what the lane's stock says of that.
    pub(super) taking: Signal<Out, Bit>,
    pub(super) void: Signal<Out, Bit>,
    pub(super) outcome: Signal<Out, Bits<5>>,
    pub(super) busy: Signal<Out, Bit>,

    lane: Reg<Lane>,
    /// The client wanted `lane` in the previous cycle.
    engaged: Reg<Bit>,
    rotation: Rotation,

    candidates: Signal<Local, Lanes>,
    index: Signal<Local, Index>,
    /// The words of the page that are read once this one is.
    count: Signal<Local, Bits<7>>,
    turning: Signal<Local, Bit>,
    absent: Signal<Local, Bit>,
    bound: Signal<Local, Bit>,
    /// The lane is still a candidate.
    staying: Signal<Local, Bit>,
    codes: Outcomes,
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
        self.taking.next = false;
        self.turning.next = false;
        for k in 0..self.stocks.len() {
            self.candidates.next = self.candidates.val().replace_bit(
                k,
                self.want.val().get_bit(k)
                    && (self.stocks[k].whole.val() || self.stocks[k].filling.val()),
            );
            self.taking.next = self.taking.val() || self.stocks[k].gives.val();
            self.turning.next = self.turning.val() || self.stocks[k].turns.val();
            if k == 0 || self.lane.q.val() == self.numbers[k].val() {
                self.spot.position.next = self.spots[k].position.val();
                self.spot.buffered.next = self.spots[k].buffered.val();
                self.spot.buffer.next = self.spots[k].buffer.val();
                self.void.next = self.stocks[k].void.val();
                self.absent.next = self.stocks[k].absent.val();
                self.bound.next = self.stocks[k].bound.val();
            }
        }
        self.spot.lane.next = self.lane.q.val();
        self.outcome.next = self.codes.withdrawn.val();
        if !self.void.val() {
            self.outcome.next = self.codes.received.val();
        } else if self.absent.val() {
            self.outcome.next = self.codes.bad_rank.val();
        } else if self.bound.val() {
            self.outcome.next = self.codes.paused.val();
        }

        self.index.next = self.spot.position.val().get_bits::<6>(0);
        self.take.asking.next = self.engaged.q.val() && self.advance.val();
        // One increment serves both. These two carry chains are the MPE's longest path as Yosys
        // sees it, and with `!=` here it spends some 100 LUTs on hurrying the next longest.
        self.count.next = bit_cast::<7, 6>(self.index.val()) + 1;
        self.take.arrived.next =
            !(bit_cast::<7, 6>(self.arrived.val()) - self.count.val()).get_bit(6);
        self.take.lane.next = self.lane.q.val();
        self.take.following.next = self.count.val() ^ (self.spot.position.val() & 64);
        self.take.nearly_done.next = self.index.val() == 62;

        self.rotation.requests.next = self.candidates.val();
        self.rotation.previous.next = self.lane.q.val();
        self.staying.next = self.candidates.val().get_bit(self.lane.q.val().index());
        self.engaged.d.next = self.candidates.val().any();
        if self.candidates.val().any() && (!self.staying.val() || self.turning.val()) {
            self.lane.d.next = self.rotation.winner.val();
        }
        self.busy.next =
            self.candidates.val().any() && !(self.engaged.q.val() && self.staying.val());
    }
}
