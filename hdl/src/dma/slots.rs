//! Gives each request a slot, in the cycle of its issue, until its event is read.
//!
//! A receive's slot is its lane, so it never waits for one.

use super::DmaConfig;
use super::pool::Pool;
use super::streams::{Slot, SlotSet};
use crate::mpe::ports::Lanes;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Slots {
    pub(super) clock: Signal<In, Domain>,
    /// One of these is issued.
    pub(super) send: Signal<In, Bit>,
    pub(super) receive: Signal<In, Bit>,
    pub(super) take: Signal<In, Bit>,
    /// With these flags.
    pub(super) is_quiet: Signal<In, Bit>,
    pub(super) is_queued: Signal<In, Bit>,
    /// It gets `slot`.
    pub(super) admitted: Signal<Out, Bit>,
    pub(super) slot: Signal<Out, Slot>,
    /// It finds none, or an earlier one did.
    pub(super) overrun: Signal<Out, Bit>,
    /// The lane that a receive gets now, and those that receives have.
    pub(super) opened: Signal<Out, Lanes>,
    pub(super) receives: Signal<Out, Lanes>,
    pub(super) release: Signal<In, Bit>,
    pub(super) released_slot: Signal<In, Slot>,
    /// Whether there is a slot for one more, but for what is issued now.
    pub(super) send_room: Signal<Out, Bit>,
    pub(super) receive_room: Signal<Out, Bit>,
    pub(super) take_room: Signal<Out, Bit>,
    /// The slots whose last request had that flag.
    pub(super) quiet: Signal<Out, SlotSet>,
    pub(super) queued: Signal<Out, SlotSet>,
    /// A quiet request is outstanding, or is issued now.
    pub(super) any_quiet: Signal<Out, Bit>,

    for_sends: Pool,
    for_receives: Pool,
    taking: Reg<Bit>,
    overran: Reg<Bit>,
    quiet_slots: Reg<SlotSet>,
    queued_slots: Reg<SlotSet>,

    lending: Signal<Local, SlotSet>,
    lent: Signal<Local, SlotSet>,
    of_send: Signal<Local, Bit>,
    number: Signal<Local, Slot>,
    take_slot: Parameter<Slot>,
    first_send: Parameter<Slot>,
    every_slot: Parameter<SlotSet>,
}

impl Slots {
    pub(super) fn new(config: &DmaConfig) -> Self {
        Self {
            for_sends: Pool::new(config.slots()),
            for_receives: Pool::new(config.lanes),
            take_slot: Parameter::of(config.take_slot()),
            first_send: Parameter::of(config.slots()),
            every_slot: Parameter::of(
                (((1_u32 << config.slots()) - 1) << config.slots()) | ((1 << config.lanes) - 1),
            ),
            ..Self::default()
        }
    }
}

impl Logic for Slots {
    verilog_module!("dma_slots", "Gives each request a slot.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, taking, overran, quiet_slots, queued_slots);
        clock!(self, clock, for_sends, for_receives);
        self.for_sends.lend.next = self.send.val();
        self.for_receives.lend.next = self.receive.val();
        self.opened.next = self.for_receives.lending.val().get_bits::<8>(0);
        self.receives.next = self.for_receives.lent.val().get_bits::<8>(0);
        if self.send.val() {
            self.admitted.next = self.for_sends.any_free.val();
            self.slot.next = self.first_send.val() | bit_cast::<5, 4>(self.for_sends.free.val());
        } else if self.receive.val() {
            self.admitted.next = self.for_receives.any_free.val();
            self.slot.next = bit_cast::<5, 4>(self.for_receives.free.val());
        } else {
            self.admitted.next = self.take.val() && !self.taking.q.val();
            self.slot.next = self.take_slot.val();
        }
        self.overrun.next = self.overran.q.val()
            || ((self.send.val() || self.receive.val() || self.take.val()) && !self.admitted.val());
        self.overran.d.next = self.overrun.val();
        self.send_room.next = self.for_sends.any_free.val();
        self.receive_room.next = self.for_receives.any_free.val();
        self.take_room.next = !self.taking.q.val();

        self.lending.next = (bit_cast::<32, 16>(self.for_sends.lending.val())
            << self.first_send.val())
            | bit_cast::<32, 16>(self.for_receives.lending.val());
        self.lent.next = (bit_cast::<32, 16>(self.for_sends.lent.val()) << self.first_send.val())
            | bit_cast::<32, 16>(self.for_receives.lent.val());
        self.quiet.next = self.quiet_slots.q.val() & self.every_slot.val();
        self.queued.next = self.queued_slots.q.val() & self.every_slot.val();
        self.quiet_slots.d.next = self.quiet.val() & !self.lending.val();
        if self.is_quiet.val() {
            self.quiet_slots.d.next = self.quiet.val() | self.lending.val();
        }
        self.queued_slots.d.next = self.queued.val() & !self.lending.val();
        if self.is_queued.val() {
            self.queued_slots.d.next = self.queued.val() | self.lending.val();
        }
        self.any_quiet.next = (self.quiet.val() & self.lent.val()).any()
            || (self.is_quiet.val() && (self.send.val() || self.receive.val()));

        self.of_send.next = (self.released_slot.val() & self.first_send.val()).any();
        self.number.next = self.released_slot.val() & (self.first_send.val() - 1);
        self.for_sends.give_back.next = self.release.val() && self.of_send.val();
        self.for_sends.given_back.next = self.number.val().get_bits::<4>(0);
        self.for_receives.give_back.next = self.release.val() && !self.of_send.val();
        self.for_receives.given_back.next = self.number.val().get_bits::<4>(0);
        if !self.taking.q.val() {
            self.taking.d.next = self.take.val();
        } else if self.release.val() && !self.of_send.val() {
            self.taking.d.next = self.number.val() != self.take_slot.val();
        }
    }
}
