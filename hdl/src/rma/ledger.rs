//! The initiator's record of its packets, each under the number that it carries as its `LANE`.
//!
//! Answers come in any order. Entries leave in the order entered, one a cycle, and an operation's
//! last gives its verdict: that of its first packet to fail, if any did.

use super::streams::EntryIn;
use crate::fields::Verdicts;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Ledger {
    pub(super) clock: Signal<In, Domain>,
    pub(super) entry: EntryIn,
    /// The lane that the next entry gets.
    pub(super) next_lane: Signal<Out, Bits<4>>,
    /// How many there are, up to 16.
    pub(super) entries: Signal<Out, Bits<5>>,
    /// How the oldest operation has failed so far, or zero.
    pub(super) failure: Signal<Out, Bits<3>>,

    /// Chooses the entry that the next five ports concern.
    pub(super) lane: Signal<In, Bits<4>>,
    pub(super) unanswered: Signal<Out, Bit>,
    pub(super) peer: Signal<Out, Bits<10>>,
    pub(super) address: Signal<Out, Bits<28>>,
    pub(super) bytes: Signal<Out, Bits<11>>,
    /// Its `Verdict`, for one cycle; otherwise zero.
    pub(super) answer: Signal<In, Bits<3>>,

    /// An operation's `Verdict`, for one cycle; otherwise zero.
    pub(super) verdict: Signal<Out, Bits<3>>,
    pub(super) at_rest: Signal<Out, Bit>,

    oldest: Reg<Bits<5>>,
    newest: Reg<Bits<5>>,
    /// A bit for each lane.
    awaited: Reg<Bits<16>>,
    failed: Reg<Bits<3>>,
    /// From the top: peer, bytes, address.
    places: LutRam<49, 4>,
    /// From the top: last, fault.
    endings: LutRam<4, 4>,
    answers: LutRam<3, 4>,

    oldest_lane: Signal<Local, Bits<4>>,
    asked: Signal<Local, Bits<16>>,
    answered: Signal<Local, Bits<16>>,
    so_far: Signal<Local, Bits<3>>,
    code: Verdicts,
}

impl Logic for Ledger {
    verilog_module!("rma_ledger", "The packets that await their answers.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, oldest, newest, awaited, failed);
        clock!(self, clock, places, endings, answers);
        self.next_lane.next = self.newest.q.val().get_bits::<4>(0);
        self.oldest_lane.next = self.oldest.q.val().get_bits::<4>(0);
        self.entries.next = self.newest.q.val() - self.oldest.q.val();
        self.failure.next = self.failed.q.val();

        self.places.write_enable.next = self.entry.valid.val();
        self.places.write_address.next = self.next_lane.val();
        self.places.write_data.next = bit_cast::<49, 28>(self.entry.address.val())
            | (bit_cast::<49, 11>(self.entry.bytes.val()) << 28)
            | (bit_cast::<49, 10>(self.entry.peer.val()) << 39);
        self.endings.write_enable.next = self.entry.valid.val();
        self.endings.write_address.next = self.next_lane.val();
        self.endings.write_data.next =
            bit_cast::<4, 3>(self.entry.fault.val()).replace_bit(3, self.entry.last.val());
        self.asked.next = 0.into();
        if self.entry.valid.val() {
            self.newest.d.next = self.newest.q.val() + 1;
            if !self.entry.fault.val().any() {
                self.asked.next = bits::<16>(1) << self.next_lane.val();
            }
        }

        self.places.read_address.next = self.lane.val();
        self.unanswered.next = ((self.awaited.q.val() >> self.lane.val()) & 1).any();
        self.address.next = self.places.read_data.val().get_bits::<28>(0);
        self.bytes.next = self.places.read_data.val().get_bits::<11>(28);
        self.peer.next = self.places.read_data.val().get_bits::<10>(39);
        self.answers.write_enable.next = self.answer.val().any();
        self.answers.write_address.next = self.lane.val();
        self.answers.write_data.next = self.answer.val();
        self.answered.next = 0.into();
        if self.answer.val().any() {
            self.answered.next = bits::<16>(1) << self.lane.val();
        }
        self.awaited.d.next = (self.awaited.q.val() & !self.answered.val()) | self.asked.val();

        self.endings.read_address.next = self.oldest_lane.val();
        self.answers.read_address.next = self.oldest_lane.val();
        self.so_far.next = self.answers.read_data.val();
        if self.failed.q.val().any() {
            self.so_far.next = self.failed.q.val();
        } else if self.endings.read_data.val().get_bits::<3>(0).any() {
            self.so_far.next = self.endings.read_data.val().get_bits::<3>(0);
        }
        self.at_rest.next = self.oldest.q.val() == self.newest.q.val()
            || ((self.awaited.q.val() >> self.oldest_lane.val()) & 1).any();
        self.verdict.next = 0.into();
        if !self.at_rest.val() {
            self.oldest.d.next = self.oldest.q.val() + 1;
            if self.endings.read_data.val().get_bit(3) {
                self.verdict.next = self.so_far.val();
                self.failed.d.next = 0.into();
            } else if self.so_far.val() != self.code.granted.val() {
                self.failed.d.next = self.so_far.val();
            }
        }
    }
}
