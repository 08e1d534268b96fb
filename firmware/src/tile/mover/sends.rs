//! Gives each send a lane, and then its words, half a packet at a time.

use core::{ptr, slice};

use rankwire_protocol::PACKET_BYTES;
use rankwire_protocol::codes::Outcome;
use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::registers::Register;
use rankwire_protocol::words::{control, event, port_lane, port_return, size};

use super::cursor::Cursor;
use super::ledger::{Ledger, MAX_SENDS, Report};
use super::{MAX_LANES, SENT, lanes, lowest};
use crate::tile::processor::{read, write};

/// What a lane that has room is sure to take.
const BURST_BYTES: u32 = PACKET_BYTES / 2;
const WAITING: usize = MAX_SENDS.next_power_of_two() as usize;
/// How often a lone send's end is looked for before it is recorded. A receiver that takes the
/// message at once has answered by then.
const PATIENCE: usize = 24;

#[derive(Clone, Copy)]
struct Lane {
    head: u32,
    bytes: u32,
    /// The bytes of the bursts given, the last one apart.
    given: u32,
    cursor: Cursor,
}

pub(super) struct Sends {
    lanes: [Lane; MAX_LANES],
    /// A bit for each lane that is in use, and for each of those with words to give.
    busy: u32,
    giving: u32,
    /// Those that have no lane.
    waiting: [Descriptor; WAITING],
    started: usize,
    queued: usize,
    spilling: bool,
}

impl Sends {
    pub(super) const fn new() -> Self {
        let lane = Lane {
            head: 0,
            bytes: 0,
            given: 0,
            cursor: Cursor::NOWHERE,
        };
        Self {
            lanes: [lane; MAX_LANES],
            busy: 0,
            giving: 0,
            waiting: [Descriptor::EMPTY; WAITING],
            started: 0,
            queued: 0,
            spilling: false,
        }
    }

    pub(super) fn giving(&self) -> u32 {
        self.giving
    }

    pub(super) fn any_waiting(&self) -> bool {
        self.started != self.queued
    }

    pub(super) fn spill_always(&mut self, spilling: bool) {
        self.spilling = spilling;
        self.tell_spill();
    }

    fn tell_spill(&self) {
        write(
            Register::Control,
            control::SPILL.flag(self.spilling || self.any_waiting()),
        );
    }

    #[inline(always)]
    fn free_lane(&self) -> Option<usize> {
        let lane = lowest(!self.busy);
        (self.busy >> lane & 1 == 0 && lane < lanes() as usize).then_some(lane)
    }

    #[inline(always)]
    pub(super) fn issue(&mut self, descriptor: &Descriptor, ledger: &mut Ledger) {
        ledger.begin(descriptor.head);
        if self.free_lane().is_none() {
            self.on_sent(ledger);
        }
        match self.free_lane() {
            Some(lane) => self.start(lane, descriptor),
            None => {
                self.waiting[self.queued % WAITING] = *descriptor;
                self.queued = self.queued.wrapping_add(1);
                self.tell_spill();
            }
        }
    }

    /// See [`super::send_alone`].
    #[inline(always)]
    pub(super) fn send_alone(&mut self, send: Descriptor, ledger: &mut Ledger) -> Option<bool> {
        // A size with a flag is larger than any burst.
        let is_plain = send.size <= BURST_BYTES && (send.address | send.size).is_multiple_of(4);
        if self.busy != 0 || !is_plain {
            return None;
        }
        let first = ptr::with_exposed_provenance::<u32>(send.address as usize);
        // SAFETY: whoever issues a send lends its bytes, and these are aligned.
        let words = unsafe { slice::from_raw_parts(first, send.size as usize / 4) };
        let (keep, (&last, others)) = match words.split_last() {
            Some(parts) => (port_lane::KEEP.max(), parts),
            None => (0, (&0, words)),
        };
        write(Register::PortLane, port_lane::KEEP.put(keep));
        command(&send);
        (others.iter()).for_each(|&word| write(Register::PortWord, word));
        write(Register::PortLast, last);

        let sent = (0..PATIENCE).any(|_| read(Register::Status) & SENT != 0);
        if sent {
            read(Register::PortSent);
        } else {
            ledger.begin(send.head);
            self.busy = 1;
            (self.lanes[0].head, self.lanes[0].given) = (send.head, 0);
        }
        Some(sent)
    }

    #[inline(never)]
    fn start(&mut self, lane: usize, descriptor: &Descriptor) {
        let bytes = size::BYTES.get(descriptor.size);
        write(Register::PortLane, port_lane::LANE.put(lane as u32));
        command(descriptor);
        self.busy |= 1 << lane;
        let send = &mut self.lanes[lane % MAX_LANES];
        *send = Lane {
            head: descriptor.head,
            bytes,
            given: 0,
            cursor: Cursor::new(descriptor),
        };
        if !send.burst(lane) {
            self.giving |= 1 << lane;
        }
    }

    /// Gives a burst to each of these lanes.
    #[inline(never)]
    pub(super) fn give(&mut self, mut lanes: u32) {
        while lanes != 0 {
            let lane = lowest(lanes);
            lanes &= lanes - 1;
            write(Register::PortLane, port_lane::LANE.put(lane as u32));
            if self.lanes[lane].burst(lane) {
                self.giving &= !(1 << lane);
            }
        }
    }

    #[inline(never)]
    pub(super) fn on_sent(&mut self, ledger: &mut Ledger) {
        let mut sent = read(Register::PortSent);
        let event = event::OUTCOME.put(Outcome::Sent.code());
        self.busy &= !sent;
        for send in &self.lanes {
            if sent == 0 {
                break;
            } else if sent & 1 != 0 {
                ledger.end(
                    send.head,
                    Report {
                        event,
                        ..Report::NONE
                    },
                );
            }
            sent >>= 1;
        }
        if self.any_waiting() {
            self.start_waiting();
        }
    }

    #[inline(never)]
    pub(super) fn on_return(&mut self, ledger: &mut Ledger) {
        let returned = read(Register::PortReturn);
        let lane = port_return::LANE.get(returned);
        let send = &self.lanes[lane as usize];
        // The lane holds two whole packets, or else the last word and at most one.
        let filled = send.given / PACKET_BYTES;
        let kept = match self.giving >> lane & 1 {
            1 => 2,
            _ => (filled ^ port_return::ODD.get(returned)) & 1,
        };
        let report = Report {
            event: event::OUTCOME.put(port_return::OUTCOME.get(returned)),
            bytes: (filled - kept) * PACKET_BYTES,
            ..Report::NONE
        };
        ledger.end(send.head, report);
        self.busy &= !(1 << lane);
        self.giving &= self.busy;
        self.start_waiting();
    }

    #[inline(never)]
    fn start_waiting(&mut self) {
        while let Some(lane) = self.free_lane().filter(|_| self.any_waiting()) {
            let descriptor = self.waiting[self.started % WAITING];
            self.started = self.started.wrapping_add(1);
            self.start(lane, &descriptor);
        }
        self.tell_spill();
    }
}

/// Gives the MPE a send's command, for the lane that the port was told.
#[inline(always)]
fn command(send: &Descriptor) {
    write(Register::Head, send.head);
    write(Register::Size, size::BYTES.get(send.size));
    write(Register::Key, send.key);
}

impl Lane {
    /// Gives the port the next burst, and says whether that was the last.
    #[inline(always)]
    fn burst(&mut self, lane: usize) -> bool {
        let left = self.bytes - self.given;
        let words = left.saturating_sub(1).min(BURST_BYTES) / 4;
        self.cursor.send(words as usize);
        if left > BURST_BYTES {
            self.given += BURST_BYTES;
            return false;
        }
        let bytes = left - 4 * words;
        let keep = port_lane::KEEP.put((1 << bytes) - 1);
        let word = if bytes == 0 {
            0
        } else {
            self.cursor.load(bytes as usize)
        };
        write(Register::PortLane, port_lane::LANE.put(lane as u32) | keep);
        write(Register::PortLast, word);
        true
    }
}
