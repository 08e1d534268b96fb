//! Plays a processor: one access to a DMA's registers in each cycle.

use rankwire_protocol::codes::{Operation, Outcome, Register};
use rankwire_protocol::dma::{Descriptor, Event, Piece, RECORD_BYTES};
use rankwire_protocol::words::status;
use rankwire_protocol::{Field, Rank};
use rankwire_sim::verilated::{Model, Port};

/// Nothing that a test waits for takes so many cycles.
pub(super) const PATIENCE: u64 = 50_000;

/// The status of a DMA that has nothing to do, but for what its inputs set.
pub(super) const IDLE: u32 = status::RING_EMPTY.flag(true)
    | status::FENCED.flag(true)
    | status::SEND_ROOM.flag(true)
    | status::RECEIVE_ROOM.flag(true);

/// A descriptor with a key of zero.
pub(super) fn request(operation: Operation, peer: usize, id: u16, range: (u32, u32)) -> Descriptor {
    Descriptor {
        head: Descriptor::head(operation, Rank::from_bits(peer as u32), id),
        address: range.0,
        size: range.1,
        key: 0,
    }
}

pub(super) fn send(peer: usize, id: u16, range: (u32, u32), key: u32) -> Descriptor {
    keyed(request(Operation::Send, peer, id, range), key)
}

pub(super) fn receive(peer: usize, id: u16, range: (u32, u32), key: u32) -> Descriptor {
    keyed(request(Operation::Receive, peer, id, range), key)
}

pub(super) fn claim(peer: usize, id: u16, range: (u32, u32), ticket: u32) -> Descriptor {
    keyed(request(Operation::Claim, peer, id, range), ticket)
}

/// Its other words would be faults in a request that used them.
fn bare(operation: Operation, id: u16) -> Descriptor {
    request(operation, 1023, id, (u32::MAX, u32::MAX))
}

pub(super) fn take(id: u16) -> Descriptor {
    bare(Operation::Take, id)
}

pub(super) fn withdraw(id: u16) -> Descriptor {
    bare(Operation::Withdraw, id)
}

fn keyed(descriptor: Descriptor, key: u32) -> Descriptor {
    Descriptor { key, ..descriptor }
}

pub(super) fn flagged(descriptor: Descriptor, flags: u32) -> Descriptor {
    Descriptor {
        head: descriptor.head | flags,
        ..descriptor
    }
}

pub(super) fn quiet(descriptor: Descriptor) -> Descriptor {
    flagged(descriptor, Descriptor::QUIET)
}

pub(super) fn queued(descriptor: Descriptor) -> Descriptor {
    Descriptor {
        size: descriptor.size | Descriptor::QUEUED,
        ..descriptor
    }
}

/// Pieces for these ranges, linked to lie side by side from `at`.
pub(super) fn pieces(at: u32, ranges: &[(u32, u32)]) -> Vec<Piece> {
    let piece = |(k, &(address, size))| Piece {
        flags: 0,
        address,
        size,
        link: if k as usize == ranges.len() {
            0
        } else {
            at + RECORD_BYTES * k
        },
    };
    (1..).zip(ranges).map(piece).collect()
}

/// An event with its three other registers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Report {
    pub(super) outcome: Outcome,
    pub(super) id: u16,
    pub(super) peer: usize,
    pub(super) truncated: bool,
    pub(super) bytes: u32,
    pub(super) key: u32,
    pub(super) ticket: u32,
}

/// One DMA's register ports.
#[derive(Clone, Copy)]
pub(super) struct Bus([Port; 5]);

impl Bus {
    pub(super) fn new(model: &Model, suffix: &str) -> Self {
        let names = ["read", "write", "address", "write_data", "read_data"];
        Self(names.map(|name| model.port(&format!("io_{name}{suffix}"))))
    }
}

pub(super) trait Processor {
    fn bus(&mut self) -> (&mut Model, Bus);

    /// Runs the whole bench for a cycle.
    fn tick(&mut self);

    fn store(&mut self, address: u32, bytes: &[u8]);

    /// Stores descriptors side by side, and gives the address after them.
    fn store_list(&mut self, at: u32, list: &[Descriptor]) -> u32 {
        let words = list.iter().flat_map(|d| [d.head, d.address, d.size, d.key]);
        self.store(at, &words.flat_map(u32::to_le_bytes).collect::<Vec<_>>());
        at + RECORD_BYTES * list.len() as u32
    }

    fn store_pieces(&mut self, at: u32, pieces: &[Piece]) {
        let words = pieces
            .iter()
            .flat_map(|p| [p.flags, p.address, p.size, p.link]);
        self.store(at, &words.flat_map(u32::to_le_bytes).collect::<Vec<_>>());
    }

    /// Stores a chain of these ranges, and gives the address and size for its descriptor.
    fn chain(&mut self, at: u32, ranges: &[(u32, u32)]) -> (u32, u32) {
        self.store_pieces(at, &pieces(at, ranges));
        (
            at,
            ranges.iter().map(|range| range.1).sum::<u32>() | Descriptor::CHAINED,
        )
    }

    /// Stores a list and has the ring run it.
    fn play(&mut self, at: u32, list: &[Descriptor]) {
        let end = self.store_list(at, list);
        self.write(Register::RingNext, at);
        self.write(Register::RingStop, end);
    }

    /// Waits for a bit of the status.
    #[track_caller]
    fn await_status(&mut self, bit: Field) {
        assert!(
            (0..PATIENCE).any(|_| self.status(bit)),
            "{} never rises",
            bit.name
        );
    }

    fn write(&mut self, register: Register, value: u32) {
        let (model, Bus([_, write, address, data, _])) = self.bus();
        model.set(write, 1);
        model.set(address, register.code().into());
        model.set(data, value.into());
        self.tick();
        self.bus().0.set(write, 0);
    }

    fn read(&mut self, register: Register) -> u32 {
        let (model, Bus([read, _, address, _, data])) = self.bus();
        model.set(read, 1);
        model.set(address, register.code().into());
        self.tick();
        let model = self.bus().0;
        model.set(read, 0);
        model.get(data) as u32
    }

    fn status(&mut self, bit: Field) -> bool {
        bit.is_set(self.read(Register::Status))
    }

    fn issue(&mut self, descriptor: Descriptor) {
        self.write(Register::Head, descriptor.head);
        self.write(Register::Address, descriptor.address);
        self.write(Register::Size, descriptor.size);
        self.write(Register::Key, descriptor.key);
    }

    fn poll(&mut self) -> Option<Report> {
        let event = Event(self.read(Register::Event));
        (event.0 != 0).then(|| Report {
            outcome: event.outcome().expect("an event has an outcome"),
            id: event.id(),
            peer: event.peer().get() as usize,
            truncated: event.truncated(),
            bytes: self.read(Register::EventBytes),
            key: self.read(Register::EventKey),
            ticket: self.read(Register::EventTicket),
        })
    }

    /// Waits for the next event.
    #[track_caller]
    fn next_event(&mut self) -> Report {
        let event = (0..PATIENCE).find_map(|_| self.poll());
        event.expect("no event comes")
    }

    /// Waits for the next event, which must end request `id` in this way.
    #[track_caller]
    fn expect(&mut self, outcome: Outcome, id: u16) -> Report {
        let event = self.next_event();
        assert_eq!((event.outcome, event.id), (outcome, id));
        event
    }

    /// The events that wait.
    fn drain(&mut self) -> Vec<Report> {
        std::iter::from_fn(|| self.poll()).collect()
    }
}

/// What became of which request, in the order of their IDs.
pub(super) fn endings(events: &[Report]) -> Vec<(u16, Outcome)> {
    let mut endings: Vec<_> = events.iter().map(|e| (e.id, e.outcome)).collect();
    endings.sort();
    endings
}
