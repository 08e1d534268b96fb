//! Sorts a descriptor by its operation, and finds what is wrong with it, or with a piece's range.
//!
//! The inputs must hold from the cycle of `prepare` to the next, in which the outputs are valid.

use super::DmaConfig;
use super::streams::{Address, Size};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Check {
    pub(super) clock: Signal<In, Domain>,
    pub(super) ranks: Signal<In, Bits<11>>,
    pub(super) memory_size: Signal<In, Bits<32>>,
    pub(super) floor: Signal<In, Bits<32>>,
    pub(super) prepare: Signal<In, Bit>,
    /// It is a piece, which has no head, and one of a receive.
    pub(super) piece: Signal<In, Bit>,
    pub(super) piece_is_written: Signal<In, Bit>,
    pub(super) head: Signal<In, Bits<32>>,
    pub(super) address: Signal<In, Bits<32>>,
    pub(super) size: Signal<In, Bits<32>>,

    /// One of these four is high for a cycle, except for a piece. Unknown operations go with the sends.
    pub(super) send: Signal<Out, Bit>,
    pub(super) receive: Signal<Out, Bit>,
    pub(super) take: Signal<Out, Bit>,
    pub(super) withdraw: Signal<Out, Bit>,
    /// An `Outcome`, or zero if there is nothing wrong.
    pub(super) fault: Signal<Out, Bits<5>>,
    /// Without the bits that only a faulty or empty range has.
    pub(super) short_address: Signal<Out, Address>,
    pub(super) short_size: Signal<Out, Size>,
    pub(super) bad_range: Signal<Out, Bit>,
    /// The descriptor is chained, and has bytes.
    pub(super) opens_chain: Signal<Out, Bit>,

    sending: Reg<Bit>,
    receiving: Reg<Bit>,
    taking: Reg<Bit>,
    withdrawing: Reg<Bit>,
    senseless: Reg<Bit>,
    no_such_rank: Reg<Bit>,
    has_bytes: Reg<Bit>,
    too_far: Reg<Bit>,
    too_low: Reg<Bit>,
    writing: Reg<Bit>,
    chained: Reg<Bit>,
    /// Were it chained, its address or its size would be wrong.
    bad_for_chain: Reg<Bit>,
    /// Wide enough never to wrap.
    end: Reg<Bits<30>>,

    descriptor: Signal<Local, Bit>,
    /// The size without its flags.
    bytes: Signal<Local, Bits<32>>,
    code: Signal<Local, Bits<3>>,
    sends: Signal<Local, Bit>,
    posts: Signal<Local, Bit>,
    claims: Signal<Local, Bit>,
    takes: Signal<Local, Bit>,
    withdraws: Signal<Local, Bit>,
    any_source: Signal<Local, Bit>,
    past_end: Signal<Local, Bit>,
    address_mask: Parameter<Bits<32>>,
    size_mask: Parameter<Bits<32>>,
    operation: Operations,
    outcome: Outcomes,
}

impl Check {
    pub(super) fn new(config: &DmaConfig) -> Self {
        Self {
            address_mask: Parameter::ones(config.address_bits()),
            size_mask: Parameter::ones(config.address_bits() + 1),
            ..Self::default()
        }
    }
}

impl Logic for Check {
    verilog_module!("dma_check", "Sorts a descriptor and finds its faults.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, sending, receiving, taking, withdrawing);
        dff_setup!(self, clock, senseless, no_such_rank);
        dff_setup!(self, clock, has_bytes, too_far, too_low, end);
        dff_setup!(self, clock, writing, chained, bad_for_chain);
        self.descriptor.next = self.prepare.val() && !self.piece.val();
        self.bytes.next = self.size.val();
        if !self.piece.val() {
            self.bytes.next = bit_cast::<32, 30>(self.size.val().get_value_size_bytes());
        }
        self.code.next = self.head.val().get_value_head_operation();
        self.sends.next = self.code.val() == self.operation.send.val()
            || self.code.val() == self.operation.resume.val();
        self.posts.next = self.code.val() == self.operation.receive.val();
        self.claims.next = self.code.val() == self.operation.claim.val();
        self.takes.next = self.code.val() == self.operation.take.val();
        self.withdraws.next = self.code.val() == self.operation.withdraw.val();
        self.any_source.next = self.head.val().get_value_head_synchronous_or_any_source();
        self.short_address.next = bit_cast::<28, 32>(self.address.val() & self.address_mask.val());
        self.short_size.next = bit_cast::<29, 32>(self.size.val() & self.size_mask.val());

        self.receiving.d.next = self.descriptor.val() && (self.posts.val() || self.claims.val());
        self.taking.d.next = self.descriptor.val() && self.takes.val();
        self.withdrawing.d.next = self.descriptor.val() && self.withdraws.val();
        self.sending.d.next = self.descriptor.val()
            && !(self.posts.val() || self.claims.val() || self.takes.val() || self.withdraws.val());
        if self.prepare.val() {
            self.senseless.d.next = !self.sends.val() && !self.posts.val();
            if self.claims.val() {
                self.senseless.d.next =
                    self.any_source.val() || self.head.val().get_value_head_restart_or_any_tag();
            }
            self.no_such_rank.d.next = !(self.posts.val() && self.any_source.val())
                && bit_cast::<11, 10>(self.head.val().get_value_head_peer()) >= self.ranks.val();
            self.writing.d.next = self.posts.val() || self.claims.val();
            if self.piece.val() {
                self.writing.d.next = self.piece_is_written.val();
            }
            self.chained.d.next = !self.piece.val() && self.size.val().get_value_size_chained();
            // The RAM is a whole number of KiB.
            self.bad_for_chain.d.next = self.address.val().get_bits::<4>(0).any()
                || self.short_size.val().get_bits::<19>(10)
                    >= (self.memory_size.val() & self.size_mask.val()).get_bits::<19>(10);
            self.has_bytes.d.next = self.bytes.val().any();
            self.too_far.d.next = (self.address.val() & !self.address_mask.val()).any()
                || (self.bytes.val() & !self.size_mask.val()).any();
            self.too_low.d.next = (self.floor.val() & !self.address_mask.val()).any()
                || self.short_address.val()
                    < bit_cast::<28, 32>(self.floor.val() & self.address_mask.val());
            self.end.d.next = bit_cast::<30, 28>(self.short_address.val())
                + bit_cast::<30, 29>(self.short_size.val());
        }

        self.send.next = self.sending.q.val();
        self.receive.next = self.receiving.q.val();
        self.take.next = self.taking.q.val();
        self.withdraw.next = self.withdrawing.q.val();
        self.opens_chain.next = self.chained.q.val() && self.has_bytes.q.val();
        self.past_end.next =
            self.end.q.val() > bit_cast::<30, 32>(self.memory_size.val() & self.size_mask.val());
        self.bad_range.next = self.has_bytes.q.val()
            && (self.too_far.q.val()
                || self.past_end.val()
                || (self.too_low.q.val() && self.writing.q.val()));
        if self.opens_chain.val() {
            self.bad_range.next = self.too_far.q.val() || self.bad_for_chain.q.val();
        }
        if self.taking.q.val() {
            self.fault.next = self.outcome.none.val();
        } else if self.senseless.q.val() {
            self.fault.next = self.outcome.bad_descriptor.val();
        } else if self.bad_range.val() {
            self.fault.next = self.outcome.bad_address.val();
        } else if self.no_such_rank.q.val() {
            self.fault.next = self.outcome.bad_rank.val();
        } else {
            self.fault.next = self.outcome.none.val();
        }
    }
}
