//! Does a DMA's work in software, on a tile that has only a word port.
//!
//! It gives the DMA's registers the meaning that `docs/dma.md` does, so the rest of the library is
//! the same on both tiles. It works whenever it is asked for news, and raises the interrupt when the
//! port needs it. A bad address is a trap, and it has no completion queue, so every request that is
//! not quiet ends with an event.

mod cursor;
mod ledger;
mod receives;
mod ring;
mod sends;

use core::cell::RefCell;

use rankwire_protocol::codes::Operation;
use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::registers::Register;
use rankwire_protocol::words::{control, head, limits, port_status, status};

use super::processor;
use crate::runtime::critical::Shared;
use ledger::Ledger;
use receives::Receives;
use ring::Ring;
use sends::Sends;

const MAX_LANES: usize = 8;

const EVENT: u32 = status::EVENT.flag(true);
const ATTENTION: u32 = status::ATTENTION.flag(true);
const SETTLED: u32 = status::SETTLED.flag(true);
/// The bits of `status` that the port has too.
const DIRECT: u32 =
    status::UNEXPECTED.flag(true) | status::CROWDED.flag(true) | status::CONSOLE_READY.flag(true);
const SENT: u32 = port_status::SENT.flag(true);
const RETURN: u32 = port_status::RETURN.flag(true);
const NOTICE: u32 = port_status::NOTICE.flag(true);
const ENVELOPE: u32 = port_status::ENVELOPE.flag(true);
const RUN: u32 = port_status::RUN.flag(true);

struct Mover {
    /// The registers `Head`, `Address` and `Size`.
    descriptor: Descriptor,
    enabled: u32,
    ledger: Ledger,
    sends: Sends,
    receives: Receives,
    ring: Ring,
}

static MOVER: Shared<RefCell<Mover>> = Shared::new(RefCell::new(Mover {
    descriptor: Descriptor::EMPTY,
    enabled: 0,
    ledger: Ledger::new(),
    sends: Sends::new(),
    receives: Receives::new(),
    ring: Ring::new(),
}));

#[inline(always)]
fn with<R>(work: impl FnOnce(&mut Mover) -> R) -> R {
    MOVER.with(|mover| work(&mut mover.borrow_mut()))
}

fn operation(head: u32) -> Option<Operation> {
    Operation::from_code(head::OPERATION.get(head))
}

fn lanes() -> u32 {
    limits::RECEIVES.get(processor::read(Register::Limits))
}

/// The lowest lane of a set that has one.
#[inline(always)]
fn lowest(lanes: u32) -> usize {
    (0..MAX_LANES - 1)
        .take_while(|lane| lanes >> lane & 1 == 0)
        .count()
}

impl Mover {
    #[inline(always)]
    fn issue(&mut self, descriptor: &Descriptor) {
        match operation(descriptor.head) {
            Some(Operation::Send | Operation::Resume) => {
                self.sends.issue(descriptor, &mut self.ledger);
            }
            _ => self.receives.issue(descriptor, &mut self.ledger),
        }
    }

    /// Does all that the port and the ring allow, and returns the port's status then.
    #[inline(never)]
    fn work(&mut self) -> u32 {
        loop {
            let port = processor::read(Register::Status);
            let room = port_status::ROOM.get(port) & self.sends.giving();
            if port & (SENT | RETURN | ENVELOPE | RUN) | room == 0 {
                if !self.ring.is_empty() && self.run_ring() {
                    continue;
                }
                return port;
            }
            // A receive's envelope must be known before its words end it.
            if port & ENVELOPE != 0 {
                self.receives.on_envelope(&mut self.ledger);
            } else if port & RUN != 0 {
                self.receives.on_run(&mut self.ledger);
            }
            if room != 0 {
                self.sends.give(room);
            }
            if port & RETURN != 0 {
                self.sends.on_return(&mut self.ledger);
            }
            if port & SENT != 0 {
                self.sends.on_sent(&mut self.ledger);
            }
        }
    }

    /// Issues what the ring has room for, and says whether there was any.
    #[inline(never)]
    fn run_ring(&mut self) -> bool {
        let mut issued = false;
        while let Some(descriptor) = self.ring.pop(&self.ledger) {
            self.issue(&descriptor);
            issued = true;
        }
        issued
    }

    /// The `wanted` bits of the DMA's status, given the port's.
    #[inline(always)]
    fn status(&self, port: u32, wanted: u32) -> u32 {
        let mut bits = port & DIRECT;
        if port & NOTICE != 0 || self.ledger.needs_attention() {
            bits |= EVENT | ATTENTION;
        } else if self.ledger.has_event() {
            bits |= EVENT | status::ATTENTION.flag(self.ring.is_waiting());
        }
        if wanted & !(DIRECT | EVENT | ATTENTION) != 0 {
            bits |= self.rare_status(port);
        }
        bits & wanted
    }

    #[inline(never)]
    fn rare_status(&self, port: u32) -> u32 {
        let (ledger, ring) = (&self.ledger, &self.ring);
        let blocked = ring.is_blocked(ledger);
        let issued = !self.sends.any_waiting() && (!ring.is_waiting() || blocked);
        status::SETTLED.flag(port & SETTLED != 0 && issued)
            | status::RING_EMPTY.flag(ring.is_empty())
            | status::FENCED.flag(ring.is_empty() && !ledger.any_quiet())
            | status::RING_BLOCKED.flag(blocked)
            | status::SEND_ROOM.flag(ledger.has_room(Operation::Send))
            | status::RECEIVE_ROOM.flag(ledger.has_room(Operation::Receive))
    }

    /// Has the port interrupt when there is work, or when an enabled bit of the status may rise.
    #[inline(never)]
    fn arm(&self) {
        let enabled = self.enabled;
        let mut port = RETURN | ENVELOPE | RUN | enabled & DIRECT;
        port |= port_status::ROOM.put(self.sends.giving());
        if enabled & (EVENT | ATTENTION) != 0 {
            port |= NOTICE;
        }
        let backlog = self.sends.any_waiting() || self.ring.is_waiting();
        if backlog || enabled & !(DIRECT | ATTENTION) != 0 {
            port |= SENT | if backlog { 0 } else { enabled & SETTLED };
        }
        let ready = self.ring.can_issue(&self.ledger) || self.status(0, enabled) != 0;
        processor::write(
            Register::InterruptEnable,
            port | port_status::ALWAYS.flag(ready),
        );
    }

    #[inline(never)]
    fn event(&mut self) -> u32 {
        let event = self.ledger.pop().unwrap_or_else(|| {
            self.work();
            self.ledger
                .pop()
                .unwrap_or_else(|| processor::read(Register::PortNotice))
        });
        self.arm();
        event
    }

    #[inline(never)]
    fn issue_by_register(&mut self) {
        let descriptor = self.descriptor;
        self.issue(&descriptor);
        if self.sends.any_waiting() {
            self.work();
        } else if self.sends.giving() == 0 && !self.ledger.has_event() {
            return;
        }
        self.arm();
    }
}

/// Reads a register of the DMA.
#[inline(always)]
pub(super) fn read(register: Register) -> u32 {
    with(|mover| match register {
        Register::Event => mover.event(),
        Register::EventBytes => mover.ledger.last().bytes,
        Register::EventKey => mover.ledger.last().key,
        Register::EventTicket => mover.ledger.last().ticket,
        Register::Status => {
            let port = mover.work();
            mover.arm();
            mover.status(port, u32::MAX)
        }
        Register::Limits => limits::SENDS.put(ledger::MAX_SENDS) | limits::RECEIVES.put(lanes()),
        Register::RingNext => mover.ring.next,
        _ => 0,
    })
}

/// Writes a register of the DMA.
#[inline(always)]
pub(super) fn write(register: Register, value: u32) {
    with(|mover| {
        match register {
            Register::Head => return mover.descriptor.head = value,
            Register::Address => return mover.descriptor.address = value,
            Register::Size => return mover.descriptor.size = value,
            Register::Key => {
                mover.descriptor.key = value;
                return mover.issue_by_register();
            }
            Register::InterruptEnable => {
                mover.enabled = value;
                return mover.arm();
            }
            Register::RingNext => (mover.ring.next, mover.ring.stop) = (value, value),
            Register::RingStop => mover.ring.stop = value,
            Register::Control => {
                mover.ring.held = control::HOLD.is_set(value);
                mover.sends.spill_always(control::SPILL.is_set(value));
            }
            _ => {}
        }
        mover.work();
        mover.arm();
    });
}

/// See [`super::dma::send_alone`].
#[inline(always)]
pub(super) fn send_alone(send: Descriptor) -> Option<bool> {
    with(|mover| mover.sends.send_alone(send, &mut mover.ledger))
}

/// Works or sleeps until an enabled bit of the status is high.
#[inline(never)]
pub(super) fn sleep() {
    with(|mover| {
        loop {
            let port = mover.work();
            mover.arm();
            if mover.status(port, mover.enabled) != 0 {
                return;
            }
            processor::sleep();
        }
    });
}
