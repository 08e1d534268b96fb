//! Turns the lanes' bids into packets on the request channel, round robin.
//!
//! A bid's first word is on the link two cycles later. The next bid is chosen during a packet's
//! last word, so there is no gap between packets.

use rankwire_protocol::PACKET_BYTES;

use super::wires::{BidIn, FetchOut, Job, LetterIn, TurnOut};
use crate::mpe::format::RouteWord;
use crate::mpe::ports::{Lane, Lanes};
use crate::mpe::rotation::Rotation;
use crate::mpe::{Index, PacketBytes};
use crate::prelude::*;
use crate::stream::PacketOut;

/// The word that goes to the output register next.
#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Step {
    Idle,
    Route,
    Key,
    Terms,
    Length,
    Payload,
}

#[derive(LogicBlock, Default)]
pub(super) struct Packetiser {
    pub(super) clock: Signal<In, Domain>,
    pub(super) rank: Signal<In, Bits<10>>,
    pub(super) bids: Vec<BidIn>,
    pub(super) turn: TurnOut,
    pub(super) fetch: FetchOut,
    pub(super) letter: LetterIn,
    pub(super) link: PacketOut,
    pub(super) busy: Signal<Out, Bit>,

    step: Reg<Step>,
    lane: Reg<Lane>,
    job: Reg<Job>,
    page: Reg<Bit>,
    started: Reg<Bit>,
    drained: Reg<Bit>,
    leaving: Reg<Bit>,
    /// The word to fetch, which is one ahead of the word to send.
    index: Reg<Index>,
    left: Reg<PacketBytes>,
    valid: Reg<Bit>,
    word: Reg<Bits<32>>,
    last: Reg<Bit>,
    rotation: Rotation,
    route: RouteWord,

    wanted: Signal<Local, Lanes>,
    advance: Signal<Local, Bit>,
    ending: Signal<Local, Bit>,
    following: Signal<Local, Step>,
    header: Signal<Local, Bits<32>>,
    remote: Signal<Local, Bits<4>>,
    restart: Signal<Local, Bit>,
    numbers: Vec<Parameter<Lane>>,
    full: Parameter<PacketBytes>,
    kind: Kinds,
}

impl Packetiser {
    pub(super) fn new(lanes: usize) -> Self {
        Self {
            bids: vec![BidIn::default(); lanes],
            rotation: Rotation::new(lanes),
            route: RouteWord::new(),
            word: Reg::data(),
            numbers: (0..lanes).map(Parameter::of).collect(),
            full: Parameter::of(PACKET_BYTES),
            ..Self::default()
        }
    }
}

impl Logic for Packetiser {
    verilog_module!("mpe_packetiser", "Sends the lanes' packets, round robin.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, step, lane, job, page, started, drained, leaving, index, left
        );
        dff_setup!(self, clock, valid, word, last);
        self.link.tvalid.next = self.valid.q.val();
        self.link.tdata.next = self.word.q.val();
        self.link.tlast.next = self.last.q.val();
        self.advance.next = !self.valid.q.val() || self.link.tready.val();
        self.turn.active.next = self.step.q.val() != Step::Idle;
        self.turn.lane.next = self.lane.q.val();
        self.turn.job.next = self.job.q.val();
        self.turn.started.next = self.started.q.val();
        self.turn.drained.next = self.drained.q.val();
        self.turn.leaving.next = self.leaving.q.val();
        self.fetch.enable.next = self.advance.val() && self.turn.active.val();
        self.fetch.lane.next = self.lane.q.val();
        self.fetch.page.next = self.page.q.val();
        self.fetch.index.next = self.index.q.val();
        self.busy.next = self.turn.active.val() || self.valid.q.val();

        self.wanted.next = 0.into();
        self.remote.next = self.bids[0].remote.val();
        self.restart.next = self.bids[0].restart.val();
        for k in 0..self.bids.len() {
            self.wanted.next = self.wanted.val().replace_bit(k, self.bids[k].wanted.val());
            if self.lane.q.val() == self.numbers[k].val() {
                self.remote.next = self.bids[k].remote.val();
                self.restart.next = self.bids[k].restart.val();
            }
        }
        self.rotation.requests.next = self.wanted.val();
        self.rotation.previous.next = self.lane.q.val();

        self.route.destination.next = self.letter.peer.val();
        self.route.source.next = self.rank.val();
        self.route.lane.next = self.remote.val();
        self.following.next = Step::Payload;
        match self.job.q.val() {
            Job::Data => self.route.kind.next = self.kind.data.val(),
            Job::Pause => self.route.kind.next = self.kind.pause.val(),
            Job::Last => {
                self.route.kind.next = self.kind.last.val();
                self.following.next = Step::Length;
            }
            Job::Resume => {
                self.route.kind.next = self.kind.resume.val();
                self.route.lane.next = bit_cast::<4, 3>(self.lane.q.val());
                self.following.next = Step::Terms;
            }
            _ => {
                self.route.kind.next = self.kind.offer.val();
                self.route.lane.next = bit_cast::<4, 3>(self.lane.q.val());
                self.following.next = Step::Key;
            }
        }

        self.header.next = self.route.word.val();
        self.ending.next = false;
        match self.step.q.val() {
            Step::Idle => self.ending.next = true,
            Step::Route => self.ending.next = self.job.q.val() == Job::Pause,
            Step::Key => {
                self.header.next = self.letter.key.val();
                self.following.next = Step::Terms;
            }
            Step::Terms => {
                self.header.next = 0.into();
                self.header
                    .next
                    .set_value_terms_handle(self.letter.handle.val());
                self.ending.next = self.job.q.val() == Job::Resume;
                if !self.ending.val() {
                    self.header
                        .next
                        .set_value_terms_eager(self.job.q.val() == Job::EagerOffer);
                    self.header
                        .next
                        .set_value_terms_synchronous(self.letter.synchronous.val());
                    self.header.next.set_value_terms_restart(self.restart.val());
                }
                self.following.next = Step::Length;
            }
            Step::Length => {
                self.header.next = 0.into();
                self.header
                    .next
                    .set_value_length_bytes(bit_cast::<31, 9>(self.left.q.val()));
                self.ending.next = !self.left.q.val().any();
                if self.job.q.val() == Job::Offer {
                    self.header.next = self.letter.length.val();
                    self.ending.next = true;
                }
                self.following.next = Step::Payload;
            }
            Step::Payload => {
                self.ending.next = !(self.left.q.val() >> 2).any() || self.left.q.val() == 4;
                self.following.next = Step::Payload;
            }
        }

        self.started.d.next = false;
        self.drained.d.next = false;
        if self.drained.q.val() {
            self.leaving.d.next = true;
        }
        if self.advance.val() {
            self.valid.d.next = self.turn.active.val();
            self.last.d.next = self.ending.val();
            self.step.d.next = self.following.val();
            self.word.d.next = self.header.val();
            if self.step.q.val() == Step::Payload {
                self.word.d.next = self.letter.payload.val();
                self.left.d.next = self.left.q.val() - 4;
                self.drained.d.next = self.job.q.val() == Job::Data && self.index.q.val() == 32;
            } else if self.job.q.val() == Job::Data {
                self.left.d.next = self.full.val();
            } else {
                self.left.d.next = self.letter.rest.val();
            }
            if self.following.val() == Step::Payload {
                self.index.d.next = self.index.q.val() + 1;
            }
            if self.ending.val() {
                self.index.d.next = 0.into();
                self.leaving.d.next = false;
                self.step.d.next = Step::Idle;
                if self.wanted.val().any() {
                    self.step.d.next = Step::Route;
                    self.started.d.next = true;
                    self.lane.d.next = self.rotation.winner.val();
                }
                self.job.d.next = self.bids[0].job.val();
                self.page.d.next = self.bids[0].page.val();
                for k in 0..self.bids.len() {
                    if self.rotation.winner.val() == self.numbers[k].val() {
                        self.job.d.next = self.bids[k].job.val();
                        self.page.d.next = self.bids[k].page.val();
                    }
                }
            }
        }
    }
}
