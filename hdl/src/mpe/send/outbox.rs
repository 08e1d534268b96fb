//! Keeps each send's envelope and up to two pages of its payload.
//!
//! It takes a command and a word in every cycle, the first word together with its command.

use super::wires::{CursorIn, FetchIn, IntakeOut, LetterOut};
use crate::mpe::format::{Oversize, RankCheck};
use crate::mpe::ports::{Lane, SendCommandIn, SendDataIn};
use crate::mpe::{Index, LANE_PAGES, PAGE_WORDS, Position, WordBytes};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Outbox {
    pub(super) clock: Signal<In, Domain>,
    pub(super) ranks: Signal<In, Bits<11>>,
    pub(super) command: SendCommandIn,
    pub(super) data: SendDataIn,
    pub(super) intake: IntakeOut,
    pub(super) cursors: Vec<CursorIn>,
    pub(super) fetch: FetchIn,
    pub(super) letter: LetterOut,

    payload: Ram<32, 10>,
    keys: LutRam<32, 3>,
    lengths: LutRam<32, 3>,
    /// The handle, then the peer, then `synchronous`.
    terms: LutRam<27, 3>,
    /// The index of the word last written, above the bytes in it.
    ends: LutRam<9, 3>,
    oversize: Oversize,
    peer: RankCheck,

    starting: Signal<Local, Bit>,
    writing: Signal<Local, Bit>,
    position: Signal<Local, Position>,
    index: Signal<Local, Index>,
    bytes: Signal<Local, WordBytes>,
    numbers: Vec<Parameter<Lane>>,
    lane_mask: Parameter<Lane>,
}

impl Outbox {
    pub(super) fn new(lanes: usize) -> Self {
        Self {
            cursors: vec![CursorIn::default(); lanes],
            payload: Ram::new(lanes * LANE_PAGES * PAGE_WORDS),
            keys: LutRam::new(lanes),
            lengths: LutRam::new(lanes),
            terms: LutRam::new(lanes),
            ends: LutRam::new(lanes),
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
        clock!(self, clock, payload, keys, lengths, terms, ends);
        self.command.tready.next = false;
        self.data.tready.next = false;
        for k in 0..self.cursors.len() {
            if self.command.lane.val() == self.numbers[k].val() {
                self.command.tready.next = self.cursors[k].free.val();
            }
            if self.data.tid.val() == self.numbers[k].val() {
                self.data.tready.next = self.cursors[k].ready.val();
            }
            if k == 0 || (self.data.tid.val() & self.lane_mask.val()) == self.numbers[k].val() {
                self.position.next = self.cursors[k].position.val();
            }
        }
        self.index.next = self.position.val().get_bits::<6>(0);

        self.oversize.bytes.next = self.command.length.val().get_value_length_bytes();
        self.intake.start.next = self.command.tvalid.val();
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
        self.intake.following.next = self.position.val() + 1;
        self.intake.fills.next = self.index.val().all() && !self.data.tlast.val();

        self.starting.next = self.command.tvalid.val() && self.command.tready.val();
        self.keys.write_enable.next = self.starting.val();
        self.keys.write_address.next = self.command.lane.val();
        self.keys.write_data.next = self.command.key.val();
        self.lengths.write_enable.next = self.starting.val();
        self.lengths.write_address.next = self.command.lane.val();
        self.lengths.write_data.next = self.command.length.val();
        self.terms.write_enable.next = self.starting.val();
        self.terms.write_address.next = self.command.lane.val();
        self.terms.write_data.next = (bit_cast::<27, 16>(self.command.handle.val())
            | (bit_cast::<27, 10>(self.command.peer.val()) << 16))
            .replace_bit(26, self.command.synchronous.val());

        self.bytes.next = 0.into();
        if self.data.tkeep.val().get_bit(3) {
            self.bytes.next = 4.into();
        } else if self.data.tkeep.val().get_bit(2) {
            self.bytes.next = 3.into();
        } else if self.data.tkeep.val().get_bit(1) {
            self.bytes.next = 2.into();
        } else if self.data.tkeep.val().get_bit(0) {
            self.bytes.next = 1.into();
        }
        self.writing.next = self.data.tvalid.val() && self.data.tready.val();
        self.ends.write_enable.next = self.writing.val();
        self.ends.write_address.next = self.data.tid.val();
        self.ends.write_data.next =
            (bit_cast::<9, 6>(self.index.val()) << 3) | bit_cast::<9, 3>(self.bytes.val());
        self.payload.write_enable.next = self.writing.val();
        self.payload.write_address.next =
            (bit_cast::<10, 3>(self.data.tid.val()) << 7) | bit_cast::<10, 7>(self.position.val());
        self.payload.write_data.next = self.data.tdata.val();

        self.keys.read_address.next = self.fetch.lane.val();
        self.lengths.read_address.next = self.fetch.lane.val();
        self.terms.read_address.next = self.fetch.lane.val();
        self.ends.read_address.next = self.fetch.lane.val();
        self.payload.read_enable.next = self.fetch.enable.val();
        self.payload.read_address.next = ((bit_cast::<10, 3>(self.fetch.lane.val()) << 7)
            | bit_cast::<10, 6>(self.fetch.index.val()))
        .replace_bit(6, self.fetch.page.val());
        self.letter.key.next = self.keys.read_data.val();
        self.letter.length.next = self.lengths.read_data.val();
        self.letter.handle.next = self.terms.read_data.val().get_bits::<16>(0);
        self.letter.peer.next = self.terms.read_data.val().get_bits::<10>(16);
        self.letter.synchronous.next = self.terms.read_data.val().get_bit(26);
        self.letter.last_index.next = self.ends.read_data.val().get_bits::<6>(3);
        self.letter.last_bytes.next = self.ends.read_data.val().get_bits::<3>(0);
        self.letter.payload.next = self.payload.read_data.val();
    }
}
