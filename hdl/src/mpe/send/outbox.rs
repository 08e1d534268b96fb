//! Keeps each send's header and up to two pages of its payload.
//!
//! It takes a word in every cycle, the first together with its command.

use super::headers::Headers;
use super::wires::{CursorIn, FetchIn, IntakeOut, LetterOut};
use crate::mpe::format::{Oversize, RankCheck};
use crate::mpe::ports::{Lane, SendCommandIn, SendDataIn};
use crate::mpe::{LANE_PAGES, PAGE_WORDS, Position};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Outbox {
    pub(super) clock: Signal<In, Domain>,
    pub(super) rank: Signal<In, Bits<10>>,
    pub(super) ranks: Signal<In, Bits<11>>,
    pub(super) command: SendCommandIn,
    pub(super) data: SendDataIn,
    pub(super) intake: IntakeOut,
    pub(super) cursors: Vec<CursorIn>,
    pub(super) fetch: FetchIn,
    pub(super) letter: LetterOut,
    pub(super) busy: Signal<Out, Bit>,

    payload: Ram<32, 10>,
    headers: Headers,
    oversize: Oversize,
    peer: RankCheck,

    position: Signal<Local, Position>,
    whole: Signal<Local, Bit>,
    numbers: Vec<Parameter<Lane>>,
    lane_mask: Parameter<Lane>,
}

impl Outbox {
    pub(super) fn new(lanes: usize) -> Self {
        Self {
            cursors: vec![CursorIn::default(); lanes],
            payload: Ram::new(lanes * LANE_PAGES * PAGE_WORDS),
            headers: Headers::new(lanes),
            numbers: (0..lanes).map(Parameter::of).collect(),
            lane_mask: Parameter::of(lanes.next_power_of_two() - 1),
            ..Self::default()
        }
    }
}

impl Logic for Outbox {
    verilog_module!("mpe_outbox", "Keeps the envelopes and payloads of sends.");

    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, payload, headers);
        self.command.tready.next = false;
        self.data.tready.next = false;
        for k in 0..self.cursors.len() {
            if self.command.lane.val() == self.numbers[k].val() {
                self.command.tready.next = self.cursors[k].free.val() && self.headers.ready.val();
            }
            if self.data.tid.val() == self.numbers[k].val() {
                self.data.tready.next = self.cursors[k].ready.val();
            }
            if k == 0 || (self.data.tid.val() & self.lane_mask.val()) == self.numbers[k].val() {
                self.position.next = self.cursors[k].position.val();
            }
        }

        self.oversize.bytes.next = self.command.length.val().get_value_length_bytes();
        self.intake.start.next = self.command.tvalid.val() && self.headers.ready.val();
        self.intake.start_lane.next = self.command.lane.val();
        self.intake.peer.next = self.command.peer.val();
        self.intake.handle.next = self.command.handle.val();
        self.intake.managed.next = self.command.managed.val();
        self.intake.restart.next = self.command.restart.val() && self.command.managed.val();
        self.peer.rank.next = self.command.peer.val();
        self.peer.ranks.next = self.ranks.val();
        self.intake.absent.next = !self.peer.exists.val();
        self.intake.resume.next =
            self.peer.exists.val() && self.command.resume.val() && self.command.managed.val();
        self.intake.offer.next = self.peer.exists.val() && !self.intake.resume.val();
        self.intake.long.next =
            self.oversize.over.val() && !self.command.length.val().get_value_length_unknown();
        self.intake.word.next = self.data.tvalid.val();
        self.intake.word_lane.next = self.data.tid.val();
        self.intake.last.next = self.data.tlast.val();
        self.whole.next = !self.data.tlast.val() || self.data.tkeep.val().get_bit(3);
        self.intake.following.next =
            self.position.val() + bits::<7>(0).replace_bit(0, self.whole.val());
        self.intake.nearly_full.next = self.position.val().get_bits::<6>(0) == 62;
        self.intake.partial.next = 0.into();
        if !self.data.tkeep.val().get_bit(3) {
            if self.data.tkeep.val().get_bit(2) {
                self.intake.partial.next = 3.into();
            } else if self.data.tkeep.val().get_bit(1) {
                self.intake.partial.next = 2.into();
            } else if self.data.tkeep.val().get_bit(0) {
                self.intake.partial.next = 1.into();
            }
        }

        self.headers.rank.next = self.rank.val();
        self.headers.write.next = self.command.tvalid.val() && self.command.tready.val();
        self.headers.lane.next = self.command.lane.val();
        self.headers.peer.next = self.command.peer.val();
        self.headers.key.next = self.command.key.val();
        self.headers.handle.next = self.command.handle.val();
        self.headers.synchronous.next = self.command.synchronous.val();
        self.headers.length.next = self.command.length.val();
        self.payload.write_enable.next = self.data.tvalid.val() && self.data.tready.val();
        self.payload.write_address.next =
            (bit_cast::<10, 3>(self.data.tid.val()) << 7) | bit_cast::<10, 7>(self.position.val());
        self.payload.write_data.next = self.data.tdata.val();
        self.busy.next = self.payload.write_enable.val() || self.headers.write.val();

        self.headers.read_lane.next = self.fetch.lane.val();
        self.headers.part.next = self.fetch.part.val();
        self.letter.header.next = self.headers.word.val();
        self.payload.read_enable.next = self.fetch.enable.val();
        self.payload.read_address.next = (bit_cast::<10, 3>(self.fetch.lane.val()) << 7)
            | bit_cast::<10, 7>(self.fetch.position.val());
        self.letter.payload.next = self.payload.read_data.val();
    }
}
