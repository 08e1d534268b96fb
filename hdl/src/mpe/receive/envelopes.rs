//! The table of unexpected messages, searched in parallel.
//!
//! `found` and `slot` give the oldest envelope that matches, two cycles after the pattern or the
//! table last changed. The table keeps what a search needs, and the teller the whole envelope.

use super::Slot;
use super::pool::Pool;
use super::wires::{HeaderIn, PatternIn};
use crate::mpe::age::AgeOrder;
use crate::prelude::*;

const MOST: usize = 1 << Slot::BITS;

#[derive(LogicBlock, Default)]
pub(super) struct Envelopes {
    pub(super) clock: Signal<In, Domain>,
    pub(super) header: HeaderIn,
    /// Keeps the header's envelope in `spare`, if there is `room`.
    pub(super) keep: Signal<In, Bit>,
    pub(super) spare: Signal<Out, Slot>,
    pub(super) room: Signal<Out, Bit>,
    pub(super) occupied: Signal<Out, Bit>,

    pub(super) pattern: PatternIn,
    /// Every envelope matches, whatever the pattern.
    pub(super) anything: Signal<In, Bit>,
    pub(super) found: Signal<Out, Bit>,
    pub(super) slot: Signal<Out, Slot>,
    /// Frees `slot`.
    pub(super) remove: Signal<In, Bit>,

    sources: Vec<Reg<Bits<10>>>,
    keys: Vec<Reg<Bits<32>>>,
    pool: Pool<MOST, 5>,
    order: AgeOrder<MOST>,
    hits: Reg<Bits<MOST>>,
    any_hit: Reg<Bit>,
    oldest: Reg<Slot>,
    matches: Signal<Local, Bits<MOST>>,
    difference: Signal<Local, Bits<32>>,
}

impl Envelopes {
    pub(super) fn new(slots: usize) -> Self {
        Self {
            sources: (0..slots).map(|_| Reg::data()).collect(),
            keys: (0..slots).map(|_| Reg::data()).collect(),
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
        dff_setup!(self, clock, hits, any_hit, oldest);
        clock!(self, clock, pool, order);
        self.pool.take.next = self.keep.val();
        self.pool.give_back.next = self.remove.val();
        self.pool.given.next = self.oldest.q.val();
        self.spare.next = self.pool.spare.val();
        self.room.next = self.pool.available.val();
        self.occupied.next = self.pool.used.val().any();

        self.matches.next = 0.into();
        for k in 0..self.keys.len() {
            self.sources[k].clock.next = self.clock.val();
            self.keys[k].clock.next = self.clock.val();
            self.sources[k].d.next = self.sources[k].q.val();
            self.keys[k].d.next = self.keys[k].q.val();
            if self.pool.taken.val().get_bit(k) {
                self.sources[k].d.next = self.header.source.val();
                self.keys[k].d.next = self.header.key.val();
            }
            self.difference.next = self.keys[k].q.val() ^ self.pattern.key.val();
            self.matches.next = self.matches.val().replace_bit(
                k,
                self.anything.val()
                    || (!self.difference.val().get_value_key_context().any()
                        && (self.pattern.any_tag.val()
                            || !self.difference.val().get_value_key_tag().any())
                        && (self.pattern.any_source.val()
                            || self.sources[k].q.val() == self.pattern.peer.val())),
            );
        }
        self.hits.d.next = self.matches.val() & self.pool.used.val();

        self.order.entrant.next = self.pool.taken.val();
        self.order.among.next = self.hits.q.val();
        self.any_hit.d.next = self.hits.q.val().any();
        self.oldest.d.next = self.order.number.val();
        self.found.next = self.any_hit.q.val();
        self.slot.next = self.oldest.q.val();
    }
}
