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
    /// The lanes whose words must wait for their envelope.
    pub(super) untold: Signal<In, Lanes>,
    pub(super) spots: Vec<SpotIn>,
    pub(super) stocks: Vec<StockIn>,
    /// The words before this one can be read, in the lane that is filling.
    pub(super) arrived: Signal<In, Index>,
    /// The word to read.
    pub(super) spot: SpotOut,
    /// The trimmer can take a word.
    pub(super) advance: Signal<In, Bit>,
    pub(super) take: TakeOut,
    /// Of the lane's stock.
    pub(super) void: Signal<Out, Bit>,
    pub(super) outcome: Signal<Out, Bits<5>>,
    pub(super) busy: Signal<Out, Bit>,

    lane: Reg<Lane>,
    /// The client wanted `lane` in the previous cycle.
    engaged: Reg<Bit>,
    rotation: Rotation,

    candidates: Signal<Local, Lanes>,
    index: Signal<Local, Index>,
    /// Of the lane: its stock, and whether it is a candidate.
    whole: Signal<Local, Bit>,
    filling: Signal<Local, Bit>,
    staying: Signal<Local, Bit>,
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
                        || self.stocks[k].filling.val()),
            );
            if k == 0 || self.lane.q.val() == self.numbers[k].val() {
                self.spot.position.next = self.spots[k].position.val();
                self.spot.buffered.next = self.spots[k].buffered.val();
                self.spot.buffer.next = self.spots[k].buffer.val();
                self.whole.next = self.stocks[k].whole.val();
                self.filling.next = self.stocks[k].filling.val();
                self.void.next = self.stocks[k].void.val();
                self.outcome.next = self.stocks[k].outcome.val();
            }
        }
        self.spot.lane.next = self.lane.q.val();

        self.index.next = self.spot.position.val().get_bits::<6>(0);
        self.take.valid.next = self.engaged.q.val()
            && self.advance.val()
            && !self.untold.val().get_bit(self.lane.q.val().index())
            && (self.whole.val() || (self.filling.val() && self.arrived.val() != self.index.val()));
        self.take.lane.next = self.lane.q.val();
        self.take.following.next = self.spot.position.val() + 1;
        self.take.turns.next = self.index.val().all();

        self.rotation.requests.next = self.candidates.val();
        self.rotation.previous.next = self.lane.q.val();
        self.staying.next = self.candidates.val().get_bit(self.lane.q.val().index());
        self.engaged.d.next = self.candidates.val().any();
        if self.candidates.val().any()
            && (!self.staying.val()
                || (self.take.turns.val() && self.advance.val() && self.whole.val()))
        {
            self.lane.d.next = self.rotation.winner.val();
        }
        self.busy.next = self.take.valid.val()
            || self.engaged.q.val() != self.candidates.val().any()
            || (self.engaged.q.val() && !self.staying.val());
    }
}
