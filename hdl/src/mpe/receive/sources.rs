//! Each source's state, open, skipped or closed, in a block RAM.
//!
//! The skipped sources also form a list, so that a round of retries takes three cycles for each of
//! them, however many ranks there are. `skipped` and `closed` follow `source` by two cycles.

use rankwire_protocol::MAX_RANKS;

use crate::prelude::*;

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
    /// The rank to retry, or between rounds `source`, a cycle late.
    pub(super) address: Signal<Out, Bits<10>>,
    pub(super) retry_ready: Signal<In, Bit>,
    /// It is clearing or sweeping, or was in the last cycle, so it does not follow `source`.
    pub(super) busy: Signal<Out, Bit>,

    /// It opens every source, after reset.
    clearing: Reg<Bit>,
    /// The three steps of a retry.
    reading: Reg<Bit>,
    fetching: Reg<Bit>,
    closing: Reg<Bit>,
    recovering: Reg<Bit>,
    /// The first source in the list, or the next to clear.
    head: Reg<Bits<11>>,
    current: Reg<Bits<10>>,
    any_listed: Reg<Bit>,
    entries: Ram<14, 10>,
    entry: Reg<Entry>,

    walking: Signal<Local, Bit>,
    listed: Signal<Local, Bit>,
    /// The source after the entry's, which for one that is not in the list is the head.
    following: Signal<Local, Bits<10>>,
    linked: Signal<Local, Bit>,
    sought: Signal<Local, Bits<10>>,
    starting: Signal<Local, Bit>,
    closes: Signal<Local, Bit>,
    pushing: Signal<Local, Bit>,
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
            clearing: Reg::new(true),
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
        dff_setup!(
            self, clock, clearing, reading, fetching, closing, recovering
        );
        dff_setup!(self, clock, head, current, any_listed, entry);
        clock!(self, clock, entries);
        self.skipped.next = self.entry.q.val().get_bit(self.skipped_bit.val().index());
        self.closed.next = self.entry.q.val().get_bit(self.closed_bit.val().index());
        self.listed.next = self.entry.q.val().get_bit(self.listed_bit.val().index());
        self.following.next = self.head.q.val().get_bits::<10>(0);
        self.linked.next = self.any_listed.q.val();
        if self.listed.val() {
            self.following.next = self.entry.q.val().get_bits::<10>(0);
            self.linked.next = self.entry.q.val().get_bit(self.linked_bit.val().index());
        }

        self.starting.next = self.sweep.val() && self.any_listed.q.val();
        self.closes.next = self.closing.q.val() && self.retry_ready.val();
        self.clearing.d.next = self.clearing.q.val() && self.head.q.val() != self.ranks.val();
        self.reading.d.next = self.starting.val() || (self.closes.val() && self.linked.val());
        self.fetching.d.next = self.reading.q.val();
        self.closing.d.next = self.fetching.q.val() || (self.closing.q.val() && !self.closes.val());
        self.walking.next = self.clearing.q.val()
            || self.reading.q.val()
            || self.fetching.q.val()
            || self.closing.q.val();
        self.recovering.d.next = self.walking.val();
        self.busy.next = self.walking.val() || self.recovering.q.val();
        self.refusing.next = self.any_listed.q.val();
        self.retry.next = self.closing.q.val() && self.skipped.val();

        // A walk begins from an empty entry, and so at the head.
        self.sought.next = self.source.val();
        if self.walking.val() {
            self.sought.next = self.following.val();
        }
        self.entries.read_enable.next = true;
        self.entries.read_address.next = self.sought.val();
        if !self.fetching.q.val() && !self.closing.q.val() {
            self.current.d.next = self.sought.val();
        }
        self.address.next = self.current.q.val();
        if self.starting.val() {
            self.entry.d.next = 0.into();
        } else if self.fetching.q.val() || !self.walking.val() {
            self.entry.d.next = self.entries.read_data.val();
        }

        self.pushing.next = self.update.val() && self.skip.val() && !self.listed.val();
        if self.pushing.val() || self.clearing.q.val() {
            self.head.d.next = bit_cast::<11, 10>(self.sought.val())
                + bits::<11>(0).replace_bit(0, self.clearing.q.val());
        }
        self.any_listed.d.next = self.pushing.val()
            || (self.any_listed.q.val() && (!self.closes.val() || self.linked.val()));
        self.entries.write_enable.next =
            self.update.val() || self.closes.val() || self.clearing.q.val();
        self.entries.write_address.next = self.current.q.val();
        self.entries.write_data.next = bit_cast::<14, 10>(self.following.val())
            .replace_bit(self.linked_bit.val().index(), self.linked.val())
            .replace_bit(
                self.listed_bit.val().index(),
                self.update.val() && (self.skip.val() || self.listed.val()),
            )
            .replace_bit(
                self.skipped_bit.val().index(),
                self.update.val() && self.skip.val(),
            )
            .replace_bit(
                self.closed_bit.val().index(),
                self.retry.val() || (self.update.val() && self.close.val()),
            );
    }
}
