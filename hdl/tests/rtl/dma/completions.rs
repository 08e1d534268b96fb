//! The completion queue.

use rankwire_protocol::codes::{Outcome, Register};
use rankwire_protocol::dma::Event;
use rankwire_protocol::words::{queue, status};

use super::lone::*;
use super::processor::*;

const QUEUE: u32 = 2048;

fn place_queue(dma: &mut Lone, address: u32, order: u32) {
    let word = address | queue::ENABLED.flag(true) | queue::ORDER.put(order);
    dma.write(Register::CompletionQueue, word);
}

/// Runs a queued receive of `id % 4` bytes to its end, with the key `!id`.
fn complete(dma: &mut Lone, id: u16) {
    dma.issue(queued(receive(1, id, (0, 4), 0)));
    dma.bench
        .set("mpe_envelope_outcome", Outcome::Received.code().into());
    dma.bench.set("mpe_envelope_source", 3);
    dma.bench.set("mpe_envelope_key", (!u32::from(id)).into());
    dma.pulse("mpe_envelope_tvalid", 1);
    dma.settle();
    dma.give(0, 0, (1 << (id % 4)) - 1, true);
}

#[test]
fn entries_and_counts_wrap_around_and_an_entry_is_in_ram_once_it_is_counted() {
    for (order, count, behind_bus) in [(0, 5, false), (2, 11, true), (7, 270, false)] {
        let mut dma = Lone::new(1);
        dma.ram.behind_bus = behind_bus;
        place_queue(&mut dma, QUEUE, order);
        for id in 0..count {
            let entry = QUEUE + 16 * (u32::from(id) % (1 << order));
            complete(&mut dma, id);
            dma.await_status(status::COMPLETION);
            let [event, bytes, key] = [0, 4, 8].map(|k| dma.ram.word(entry + k));
            let event = Event(event);
            assert_eq!(
                (event.outcome(), event.id(), event.peer().get()),
                (Some(Outcome::Received), id, 3)
            );
            assert_eq!((bytes, key), (u32::from(id % 4), !u32::from(id)));
            assert!(
                dma.ram
                    .writes
                    .drain(..)
                    .all(|at| at < 4 || (entry..entry + 12).contains(&at))
            );
            assert_eq!(dma.read(Register::Completions), u32::from(id + 1) % 256);
            dma.write(Register::Completions, u32::from(id + 1));
            assert_eq!(dma.read(Register::Status), IDLE);
        }
    }
}

#[test]
fn an_end_that_the_queue_cannot_take_is_an_event() {
    let mut dma = Lone::new(1);
    (dma.ram.behind_bus, dma.ram.faulty) = (true, 1028..1032);
    let assert_declined = |dma: &mut Lone, count| {
        complete(dma, 7);
        let event = dma.expect(Outcome::Received, 7);
        assert_eq!((event.bytes, event.key), (3, !7));
        assert_eq!(dma.read(Register::Completions), count);
    };
    assert_declined(&mut dma, 0);
    for address in [RAM_BYTES, QUEUE + (1 << 28), 1024] {
        place_queue(&mut dma, address, 1);
        assert_declined(&mut dma, 0);
    }
    place_queue(&mut dma, QUEUE, 1);
    for (consumed, room) in [(0, 2), (1, 1), (3, 2)] {
        dma.write(Register::Completions, consumed);
        for id in 0..room {
            complete(&mut dma, id);
            dma.settle();
        }
        assert_declined(&mut dma, consumed + 2);
    }
}

#[test]
fn entries_are_written_between_the_runs_of_a_receive_and_hide_no_refusal() {
    for (mut dma, behind_bus) in Lone::each_shape_with([false, true]) {
        (dma.ram.pace, dma.ram.behind_bus) = (0.6, behind_bus);
        dma.bench.set("mpe_settled", 1);
        place_queue(&mut dma, QUEUE, 3);
        dma.issue(receive(1, 9, (3001, 900), 0));
        (0..4).for_each(|id| dma.issue(queued(send(1, id, (0, 0), 0))));
        dma.settle();
        let message = dma.ram.gather(&[(0, 900)]);
        dma.bench.pace((0.9, 1.0));
        dma.give_bytes(0, &message);
        (0..3).for_each(|lane| dma.end_send(lane, Outcome::Sent));
        dma.end_send(3, Outcome::Refused);
        (0..15).for_each(|_| dma.tick());
        dma.await_status(status::SETTLED);
        assert!(dma.status(status::EVENT));
        dma.settle();
        assert_eq!(
            endings(&dma.drain()),
            [(3, Outcome::Refused), (9, Outcome::Received)]
        );
        assert_eq!(dma.ram.gather(&[(3001, 900)]), message);
        let events = [0, 16, 32].map(|at| Event(dma.ram.word(QUEUE + at)));
        assert_eq!(
            events.map(|e| (e.id(), e.outcome())),
            [0, 1, 2].map(|id| (id, Some(Outcome::Sent)))
        );
    }
}
