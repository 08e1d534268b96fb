//! Each source's state, open, skipped or closed, in a block RAM.
//!
//! The skipped sources also form a list, so that a round of retries takes three cycles for each of
//! them, however many ranks there are. `skipped` and `closed` follow `source` by two cycles.

use rankwire_protocol::MAX_RANKS;

use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Step {
    /// Opens every source, after reset.
    Clear,
    Ready,
    Read,
    Fetch,
    Close,
}

/// The next source in the list, and above it the flags.
type Entry = Bits<14>;

#[derive(LogicBlock, Default)]
pub(super) struct Sources {
    pub(super) clock: Signal<In, Domain>,
    pub(super) ranks: Signal<In, Bits<11>>,
    pub(super) source: Signal<In, Bits<10>>,
    pub(super) skipped: Signal<Out, Bit>,
    pub(super) closed: Signal<Out, Bit>,
    /// Sets the state of `source`.
    pub(super) update: Signal<In, Bit>,
    pub(super) skip: Signal<In, Bit>,
    pub(super) close: Signal<In, Bit>,
    /// Some source may be skipped.
    pub(super) refusing: Signal<Out, Bit>,
    /// Closes every skipped source, and sends it a `Retry`.
    pub(super) sweep: Signal<In, Bit>,
    pub(super) retry: Signal<Out, Bit>,
    /// The rank to retry, or between rounds `source`.
    pub(super) address: Signal<Out, Bits<10>>,
    pub(super) retry_ready: Signal<In, Bit>,
    /// It is clearing or sweeping, or was in the last cycle, so it does not follow `source`.
    pub(super) busy: Signal<Out, Bit>,

    step: Reg<Step>,
    recovering: Reg<Bit>,
    head: Reg<Bits<10>>,
    any_listed: Reg<Bit>,
    entries: Ram<14, 10>,
    entry: Reg<Entry>,

    walking: Signal<Local, Bit>,
    written: Signal<Local, Entry>,
    following: Signal<Local, Bits<10>>,
    skipped_bit: Parameter<Bits<4>>,
    closed_bit: Parameter<Bits<4>>,
    /// A source that restarts unasked is open, but stays in the list.
    listed_bit: Parameter<Bits<4>>,
    /// The list goes on after it.
    linked_bit: Parameter<Bits<4>>,
}

impl Sources {
    pub(super) fn new() -> Self {
        Self {
            entries: Ram::new(MAX_RANKS as usize),
            entry: Reg::data(),
            skipped_bit: Parameter::of(10_u8),
            closed_bit: Parameter::of(11_u8),
            listed_bit: Parameter::of(12_u8),
            linked_bit: Parameter::of(13_u8),
            ..Self::default()
        }
    }
}

impl Logic for Sources {
    verilog_module!("mpe_sources", "Remembers which sources have been refused.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, step, recovering, head, any_listed, entry);
        clock!(self, clock, entries);
        self.entry.d.next = self.entries.read_data.val();
        self.skipped.next = self.entry.q.val().get_bit(self.skipped_bit.val().index());
        self.closed.next = self.entry.q.val().get_bit(self.closed_bit.val().index());
        self.refusing.next = self.any_listed.q.val();
        self.walking.next = self.step.q.val() != Step::Ready;
        self.recovering.d.next = self.walking.val();
        self.busy.next = self.walking.val() || self.recovering.q.val();
        self.retry.next = self.step.q.val() == Step::Close && self.skipped.val();
        self.following.next = self.head.q.val() + 1;

        self.address.next = self.head.q.val();
        self.entries.write_enable.next = false;
        self.written.next = self.entry.q.val();
        if !self.entry.q.val().get_bit(self.listed_bit.val().index()) {
            self.written.next = bit_cast::<14, 10>(self.head.q.val())
                .replace_bit(self.linked_bit.val().index(), self.any_listed.q.val())
                .replace_bit(self.listed_bit.val().index(), self.skip.val());
        }
        self.written.next = self
            .written
            .val()
            .replace_bit(
                self.skipped_bit.val().index(),
                self.skip.val() && !self.walking.val(),
            )
            .replace_bit(
                self.closed_bit.val().index(),
                self.close.val() && !self.walking.val(),
            );
        if self.walking.val() {
            self.written.next = self
                .written
                .val()
                .replace_bit(self.listed_bit.val().index(), false)
                .replace_bit(self.closed_bit.val().index(), self.retry.val());
        }
        match self.step.q.val() {
            Step::Clear => {
                self.entries.write_enable.next = true;
                self.head.d.next = self.following.val();
                if self.following.val() == self.ranks.val().get_bits::<10>(0) {
                    self.step.d.next = Step::Ready;
                }
            }
            Step::Ready => {
                self.address.next = self.source.val();
                self.entries.write_enable.next = self.update.val();
                if self.update.val()
                    && self.skip.val()
                    && !self.entry.q.val().get_bit(self.listed_bit.val().index())
                {
                    self.head.d.next = self.source.val();
                    self.any_listed.d.next = true;
                }
                if self.sweep.val() && self.any_listed.q.val() {
                    self.step.d.next = Step::Read;
                }
            }
            Step::Read => self.step.d.next = Step::Fetch,
            Step::Fetch => self.step.d.next = Step::Close,
            Step::Close => {
                if self.retry_ready.val() {
                    self.entries.write_enable.next = true;
                    self.head.d.next = self.entry.q.val().get_bits::<10>(0);
                    self.step.d.next = Step::Read;
                    if !self.entry.q.val().get_bit(self.linked_bit.val().index()) {
                        self.any_listed.d.next = false;
                        self.step.d.next = Step::Ready;
                    }
                }
            }
        }
        self.entries.write_address.next = self.address.val();
        self.entries.write_data.next = self.written.val();
        self.entries.read_enable.next = true;
        self.entries.read_address.next = self.address.val();
    }
}
