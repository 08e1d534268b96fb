//! The ring's two addresses, and the choice of what to do with each descriptor that is fetched.
//!
//! A descriptor that finds no room is dropped and fetched again later, since the chains of the
//! requests that must first end need the fetcher too.

use rankwire_protocol::dma::MAX_JUMPS;

use super::streams::Record;
use crate::prelude::*;

const _: () = assert!(MAX_JUMPS == 15);

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Need {
    Nothing,
    Send,
    Receive,
    Take,
}

#[derive(LogicBlock, Default)]
pub(super) struct DescriptorRing {
    pub(super) clock: Signal<In, Domain>,
    /// `written` goes to `RingNext`, or to `RingStop`. Never with `issued`.
    pub(super) write_next: Signal<In, Bit>,
    pub(super) write_stop: Signal<In, Bit>,
    pub(super) written: Signal<In, Record>,
    pub(super) hold: Signal<In, Bit>,
    pub(super) send_room: Signal<In, Bit>,
    pub(super) receive_room: Signal<In, Bit>,
    pub(super) take_room: Signal<In, Bit>,

    /// The descriptor at `position` should be fetched, and is.
    pub(super) wants: Signal<Out, Bit>,
    pub(super) position: Signal<Out, Record>,
    pub(super) started: Signal<In, Bit>,
    /// The fetcher holds it.
    pub(super) fetched: Signal<In, Bit>,
    pub(super) failed: Signal<In, Bit>,
    pub(super) head: Signal<In, Bits<32>>,
    pub(super) address: Signal<In, Bits<32>>,
    /// It is to be issued, and is. Otherwise it is `dropped`.
    pub(super) offer: Signal<Out, Bit>,
    pub(super) issued: Signal<In, Bit>,
    pub(super) dropped: Signal<Out, Bit>,

    pub(super) empty: Signal<Out, Bit>,
    /// It waits for room, and that room is not a send's.
    pub(super) waiting: Signal<Out, Bit>,
    pub(super) blocked: Signal<Out, Bit>,
    pub(super) fault: Signal<Out, Bit>,

    next: Reg<Record>,
    stop: Reg<Record>,
    /// Software may have changed what is being fetched.
    stale: Reg<Bit>,
    faulty: Reg<Bit>,
    jumps: Reg<Bits<4>>,
    /// Of the descriptor at `next`, if it was dropped for lack of room.
    awaited: Reg<Need>,

    code: Signal<Local, Bits<3>>,
    need: Signal<Local, Need>,
    room: Signal<Local, Bit>,
    jump: Signal<Local, Bit>,
    fresh: Signal<Local, Bit>,
    operation: Operations,
}

impl Logic for DescriptorRing {
    verilog_module!("dma_descriptor_ring", "Walks the ring of descriptors.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, next, stop, stale, faulty, jumps, awaited);
        self.position.next = self.next.q.val();
        self.empty.next = self.next.q.val() == self.stop.q.val();
        self.fault.next = self.faulty.q.val();
        self.blocked.next = (self.awaited.q.val() == Need::Receive && !self.receive_room.val())
            || (self.awaited.q.val() == Need::Take && !self.take_room.val());
        self.waiting.next =
            self.blocked.val() || (self.awaited.q.val() == Need::Send && !self.send_room.val());
        self.wants.next =
            !self.empty.val() && !self.hold.val() && !self.fault.val() && !self.waiting.val();

        self.code.next = self.head.val().get_value_head_operation();
        self.jump.next = self.code.val() == self.operation.jump.val();
        self.need.next = Need::Send;
        self.room.next = self.send_room.val();
        if self.code.val() == self.operation.receive.val()
            || self.code.val() == self.operation.claim.val()
        {
            self.need.next = Need::Receive;
            self.room.next = self.receive_room.val();
        } else if self.code.val() == self.operation.take.val() {
            self.need.next = Need::Take;
            self.room.next = self.take_room.val();
        } else if self.code.val() == self.operation.withdraw.val() {
            self.need.next = Need::Nothing;
            self.room.next = true;
        }
        self.fresh.next = self.fetched.val() && !self.stale.q.val() && !self.hold.val();
        self.offer.next =
            self.fresh.val() && !self.failed.val() && !self.jump.val() && self.room.val();
        self.dropped.next = self.fetched.val() && !self.offer.val();

        if self.started.val() {
            self.stale.d.next = false;
            self.awaited.d.next = Need::Nothing;
        }
        if self.issued.val() {
            self.next.d.next = self.next.q.val() + 1;
            self.jumps.d.next = 0.into();
        } else if self.fresh.val() {
            if self.failed.val() || (self.jump.val() && self.jumps.q.val().all()) {
                self.faulty.d.next = true;
            } else if self.jump.val() {
                self.next.d.next = self.address.val().get_bits::<28>(4);
                self.jumps.d.next = self.jumps.q.val() + 1;
            } else if !self.room.val() {
                self.awaited.d.next = self.need.val();
            }
        }

        if self.write_next.val() || self.write_stop.val() {
            self.stop.d.next = self.written.val();
        }
        if self.write_next.val() {
            self.next.d.next = self.written.val();
            self.faulty.d.next = false;
            self.jumps.d.next = 0.into();
        }
        if self.write_next.val() || self.hold.val() {
            self.stale.d.next = true;
        }
        if self.write_next.val() {
            self.awaited.d.next = Need::Nothing;
        }
    }
}
