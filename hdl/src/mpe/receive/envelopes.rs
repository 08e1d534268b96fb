//! The table of unexpected messages, searched one at a time from the oldest.
//!
//! It keeps which slots are in use and in what order, and the teller keeps the envelopes.

use super::Slot;
use super::pool::Pool;
use super::wires::PatternIn;
use crate::mpe::age::AgeOrder;
use crate::prelude::*;

const MOST: usize = 1 << Slot::BITS;

#[derive(LogicBlock, Default)]
pub(super) struct Envelopes {
    pub(super) clock: Signal<In, Domain>,
    /// Puts `spare` to use, if there is `room`.
    pub(super) keep: Signal<In, Bit>,
    pub(super) spare: Signal<Out, Slot>,
    pub(super) room: Signal<Out, Bit>,
    pub(super) occupied: Signal<Out, Bit>,

    pub(super) pattern: PatternIn,
    /// Every envelope matches, whatever the pattern.
    pub(super) anything: Signal<In, Bit>,
    /// Moves on to the `following` slot: the oldest that this search has not compared.
    pub(super) seek: Signal<In, Bit>,
    pub(super) following: Signal<Out, Slot>,
    /// The envelope in the slot that it has moved to.
    pub(super) source: Signal<In, Bits<10>>,
    pub(super) key: Signal<In, Bits<32>>,
    /// Compares it with the pattern. From the next cycle, `found` says whether it matched and `more`
    /// whether there is a younger one.
    pub(super) search: Signal<In, Bit>,
    pub(super) found: Signal<Out, Bit>,
    pub(super) more: Signal<Out, Bit>,
    /// Ends the search.
    pub(super) rewind: Signal<In, Bit>,
    /// Frees that slot.
    pub(super) remove: Signal<In, Bit>,

    pool: Pool<MOST, 5>,
    order: AgeOrder<MOST>,
    searched: Reg<Bits<MOST>>,
    current: Reg<Slot>,
    matches: Reg<Bit>,
    difference: Signal<Local, Bits<32>>,
}

impl Envelopes {
    pub(super) fn new(slots: usize) -> Self {
        Self {
            pool: Pool::new(slots),
            order: AgeOrder::new(slots),
            ..Self::default()
        }
    }
}

impl Logic for Envelopes {
    verilog_module!("mpe_envelopes", "The table of unexpected messages.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, searched, current, matches);
        clock!(self, clock, pool, order);
        self.pool.take.next = self.keep.val();
        self.pool.give_back.next = self.remove.val();
        self.pool.given.next = self.current.q.val();
        self.spare.next = self.pool.spare.val();
        self.room.next = self.pool.available.val();
        self.occupied.next = self.pool.used.val().any();

        self.order.entrant.next = self.pool.taken.val();
        self.order.among.next = self.pool.used.val() & !self.searched.q.val();
        self.more.next = self.order.among.val().any();
        self.found.next = self.matches.q.val();
        self.following.next = self.order.number.val();
        if self.seek.val() {
            self.current.d.next = self.order.number.val();
        }

        self.difference.next = self.key.val() ^ self.pattern.key.val();
        if self.rewind.val() {
            self.searched.d.next = 0.into();
        } else if self.search.val() {
            self.searched.d.next = self.searched.q.val() | self.order.oldest.val();
            self.matches.d.next = self.more.val()
                && (self.anything.val()
                    || (!self.difference.val().get_value_key_context().any()
                        && (self.pattern.any_tag.val()
                            || !self.difference.val().get_value_key_tag().any())
                        && (self.pattern.any_source.val()
                            || self.source.val() == self.pattern.peer.val())));
        }
    }
}
