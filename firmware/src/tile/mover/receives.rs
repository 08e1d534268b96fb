//! Gives each receive a lane, and copies its words from the port.

use rankwire_protocol::codes::{Operation, Outcome};
use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::registers::Register;
use rankwire_protocol::words::{event, head, port_lane, port_run, port_status, size};

use super::cursor::Cursor;
use super::ledger::{Ledger, Report};
use super::{MAX_LANES, lowest, operation};
use crate::tile::processor::{read, write};

#[derive(Clone, Copy)]
struct Lane {
    head: u32,
    /// Its source, key and ticket once it has matched, and the bytes so far.
    report: Report,
    cursor: Cursor,
}

pub(super) struct Receives {
    lanes: [Lane; MAX_LANES],
    busy: u32,
    /// The head of the take that is outstanding.
    take: u32,
}

impl Receives {
    pub(super) const fn new() -> Self {
        let lane = Lane {
            head: 0,
            report: Report::NONE,
            cursor: Cursor::NOWHERE,
        };
        Self {
            lanes: [lane; MAX_LANES],
            busy: 0,
            take: 0,
        }
    }

    #[inline(never)]
    pub(super) fn issue(&mut self, descriptor: &Descriptor, ledger: &mut Ledger) {
        let head = descriptor.head;
        let mut lane = lowest(!self.busy);
        match operation(head) {
            Some(Operation::Withdraw) => {
                let is_named = |&lane: &usize| {
                    self.busy >> lane & 1 != 0
                        && head::ID.get(self.lanes[lane].head) == head::ID.get(head)
                };
                let Some(named) = (0..MAX_LANES).find(is_named) else {
                    return;
                };
                lane = named;
            }
            Some(Operation::Take) => {
                ledger.begin(head);
                self.take = head;
            }
            _ => {
                ledger.begin(head);
                self.busy |= 1 << lane;
                let receive = &mut self.lanes[lane];
                (receive.head, receive.report.bytes) = (head, 0);
                receive.cursor = Cursor::new(descriptor);
            }
        }
        write(Register::PortLane, port_lane::LANE.put(lane as u32));
        write(Register::Head, head);
        write(Register::Size, size::BYTES.get(descriptor.size));
        write(Register::Key, descriptor.key);
        // The MPE takes a command within a few cycles, once its envelopes are read.
        loop {
            let port = read(Register::Status);
            if !port_status::PENDING.is_set(port) {
                break;
            } else if port_status::ENVELOPE.is_set(port) {
                self.on_envelope(ledger);
            }
        }
    }

    #[inline(never)]
    pub(super) fn on_envelope(&mut self, ledger: &mut Ledger) {
        let (key, ticket) = (read(Register::EventKey), read(Register::EventTicket));
        let bytes = read(Register::EventBytes);
        let envelope = read(Register::PortEnvelope);
        let source = event::PEER.put(event::PEER.get(envelope));
        let outcome = event::OUTCOME.get(envelope);
        if outcome == Outcome::Received.code() {
            let report = &mut self.lanes[event::ID.get(envelope) as usize % MAX_LANES].report;
            (report.event, report.key, report.ticket) = (source, key, ticket);
        } else {
            let event = source | event::OUTCOME.put(outcome);
            ledger.end(
                self.take,
                Report {
                    event,
                    bytes,
                    key,
                    ticket,
                },
            );
        }
    }

    #[inline(never)]
    pub(super) fn on_run(&mut self, ledger: &mut Ledger) {
        let run = read(Register::PortRun);
        let lane = port_run::LANE.get(run);
        let receive = &mut self.lanes[lane as usize];
        let keep = port_run::KEEP.get(run);
        let partial = keep != port_run::KEEP.max();
        let words = port_run::WORDS.get(run) - u32::from(partial);
        receive.cursor.receive(words as usize);
        receive.report.bytes += 4 * words;
        if partial {
            let bytes = (keep & 1) + (keep >> 1 & 1) + (keep >> 2);
            receive
                .cursor
                .store(read(Register::PortWord), bytes as usize);
            receive.report.bytes += bytes;
        }
        if port_run::LAST.is_set(run) {
            let event = receive.report.event
                | event::OUTCOME.put(port_run::OUTCOME.get(run))
                | event::TRUNCATED.put(port_run::TRUNCATED.get(run));
            ledger.end(
                receive.head,
                Report {
                    event,
                    ..receive.report
                },
            );
            self.busy &= !(1 << lane);
        }
    }
}
