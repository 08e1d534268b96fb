//! Descriptors that come from RAM, and requests that give no event.

use fastrand::Rng;
use rankwire_protocol::codes::{Outcome, Register};
use rankwire_protocol::dma::{Descriptor, MAX_JUMPS};
use rankwire_protocol::words::{control, head, status};

use super::cluster::Cluster;
use super::lone::*;
use super::processor::*;

const RING: u32 = 4096;
const INBOX: u32 = 80 << 10;
const HOLD: u32 = control::HOLD.flag(true);

/// An empty quiet send, whose ID and key are `number`.
fn numbered(number: u16) -> Descriptor {
    quiet(send(1, number, (0, 0), number.into()))
}

/// Ends the sends that have reached the MPE, and gives their numbers.
fn complete_sends(dma: &mut Lone) -> Vec<u16> {
    let mut numbers = Vec::new();
    loop {
        dma.settle();
        let commands = dma.taken(SEND_COMMANDS);
        if commands.is_empty() {
            return numbers;
        }
        for command in commands {
            assert_eq!(command[1], command[3]);
            dma.end_send(command[0], Outcome::Sent);
            numbers.push(command[1] as u16);
        }
    }
}

#[test]
fn batches_wrap_around_in_order_and_nothing_past_the_doorbell_is_read() {
    const PLACES: u16 = 13;
    let place = |number: u16| RING + 16 * u32::from(number % PLACES);
    let mut rng = Rng::with_seed(1);
    for (mut dma, behind_bus) in Lone::each_shape_with([false, true]) {
        (dma.ram.pace, dma.ram.behind_bus) = (0.7, behind_bus);
        let wrap = place(PLACES - 1) + 16;
        dma.store_list(wrap, &[Descriptor::jump(RING)]);
        dma.write(Register::RingNext, RING);
        let mut next = 0;
        while next < 100 {
            let batch = next..next + rng.u16(..PLACES);
            next = batch.end;
            for number in batch.clone() {
                dma.store_list(place(number), &[numbered(number)]);
            }
            dma.write(Register::RingStop, place(next));
            assert_eq!(dma.status(status::FENCED), batch.is_empty());
            assert!(complete_sends(&mut dma).into_iter().eq(batch.clone()));
            assert_eq!(dma.read(Register::Status), IDLE);
            assert_eq!(dma.read(Register::RingNext), place(next));
            let is_ours = |at| at == wrap || batch.clone().any(|number| place(number) == at);
            assert!(dma.ram.reads.drain(..).all(|word| is_ours(word & !15)));
        }
        assert!(dma.ram.writes.is_empty());
    }
}

#[test]
fn a_list_is_replayed_behind_other_work_by_a_jump_there_and_back() {
    let mut dma = Lone::new(1);
    let back = dma.store_list(256, &[numbered(1), numbered(2)]);
    for lap in 0..3 {
        let at = RING + 48 * lap;
        dma.store_list(back, &[Descriptor::jump(at + 32)]);
        dma.play(at, &[numbered(0), Descriptor::jump(256), numbered(3)]);
        assert_eq!(complete_sends(&mut dma), [0, 1, 2, 3]);
    }
}

#[test]
fn a_malformed_descriptor_fails_alone_even_if_it_is_quiet() {
    let mut dma = Lone::new(1);
    let list = [
        numbered(0),
        flagged(numbered(1), head::OPERATION.put(7)),
        quiet(send(RANKS, 2, (0, 0), 0)),
        quiet(send(1, 3, (RAM_BYTES, 1), 0)),
        queued(receive(1, 4, (RAM_BYTES - 1, 2), 0)),
        numbered(5),
    ];
    dma.play(RING, &list);
    assert_eq!(complete_sends(&mut dma), [0, 5]);
    assert!(dma.status(status::ATTENTION) && !dma.status(status::FENCED));
    let outcomes = [
        Outcome::BadDescriptor,
        Outcome::BadRank,
        Outcome::BadAddress,
        Outcome::BadAddress,
    ];
    assert!(endings(&dma.drain()).into_iter().eq((1..).zip(outcomes)));
    assert_eq!(dma.read(Register::Status), IDLE);
}

#[test]
fn the_ring_stands_at_what_it_cannot_read_and_at_endless_jumps() {
    let jumps = |count| {
        (1..=count)
            .map(|k| Descriptor::jump(RING + 16 + 16 * k))
            .collect::<Vec<_>>()
    };
    for mut dma in Lone::both_shapes() {
        dma.ram.faulty = 508..512;
        let cases = [
            (vec![Descriptor::jump(RAM_BYTES)], Some(RAM_BYTES)),
            (
                vec![Descriptor::jump(RING + (1 << 28))],
                Some(RING + (1 << 28)),
            ),
            (vec![Descriptor::jump(496)], Some(496)),
            (vec![Descriptor::jump(RING + 16)], Some(RING + 16)),
            (jumps(MAX_JUMPS + 1), Some(RING + 16 + 16 * MAX_JUMPS)),
            (jumps(MAX_JUMPS), None),
        ];
        for (middle, fault) in cases {
            dma.play(RING, &[&[numbered(0)], &*middle, &[numbered(1)]].concat());
            assert_eq!(complete_sends(&mut dma).len(), 2 - fault.iter().len());
            let stands_at = dma.read(Register::RingNext);
            assert_eq!(dma.status(status::RING_FAULT).then_some(stands_at), fault);
        }
    }
}

#[test]
fn a_ring_that_is_full_of_unread_ends_asks_for_attention_and_never_overruns() {
    let mut dma = Lone::new(1);
    dma.bench.set("mpe_settled", 1);
    let list: Vec<_> = (0..20).map(|id| send(1, id, (0, 0), id.into())).collect();
    dma.play(RING, &list);
    for batch in [0..8, 8..16, 16..20] {
        assert!(complete_sends(&mut dma).into_iter().eq(batch.clone()));
        for (bit, at_the_end) in [
            (status::ATTENTION, false),
            (status::SEND_ROOM, true),
            (status::SETTLED, true),
        ] {
            assert_eq!(
                dma.status(bit),
                at_the_end == (batch.end == 20),
                "{}",
                bit.name
            );
        }
        assert!(dma.drain().iter().map(|event| event.id).eq(batch));
    }
    assert!(!dma.status(status::OVERRUN));
}

#[test]
fn a_receive_without_a_lane_blocks_the_ring_until_one_is_free_or_it_is_taken_back() {
    let mut dma = Lone::new(1);
    let mut list: Vec<_> = (0..6).map(|id| quiet(receive(1, id, (0, 0), 0))).collect();
    list.extend([numbered(6), withdraw(1), take(7), take(8)]);
    dma.play(RING, &list);
    let assert_blocked_at = |dma: &mut Lone, place: u32, commands: usize| {
        dma.settle();
        assert!(dma.status(status::RING_BLOCKED) && !dma.status(status::RECEIVE_ROOM));
        assert_eq!(dma.read(Register::RingNext), RING + 16 * place);
        assert_eq!(dma.taken(RECEIVE_COMMANDS).len(), commands);
    };
    assert_blocked_at(&mut dma, 4, 4);
    dma.give(2, 0, 0, true);
    assert_blocked_at(&mut dma, 5, 1);
    dma.write(Register::RingNext, RING + 16 * 6);
    dma.write(Register::RingStop, RING + 16 * 10);
    assert_blocked_at(&mut dma, 9, 2);
    assert_eq!(complete_sends(&mut dma), [6]);
    assert!(dma.poll().is_none() && !dma.status(status::OVERRUN));
}

#[test]
fn hold_acts_at_once_in_any_cycle_so_that_a_send_by_register_can_pass() {
    for delay in 0..35 {
        let mut dma = Lone::new(delay);
        dma.play(RING, &[0, 1, 2, 3].map(numbered));
        (0..delay).for_each(|_| dma.tick());
        dma.write(Register::Control, HOLD);
        let next = dma.read(Register::RingNext);
        let issued = (next - RING) as u16 / 16;
        dma.issue(numbered(100));
        // What was not issued may be changed, however far it had been fetched.
        dma.store_list(next, &[numbered(101)]);
        dma.write(Register::Control, 0);
        let expected = (0..issued).chain([100, 101]).chain(issued + 1..4);
        assert!(complete_sends(&mut dma).into_iter().eq(expected), "{delay}");
    }
}

#[test]
fn descriptors_by_register_and_by_ring_leave_each_other_whole_in_any_cycle() {
    for delay in 0..25 {
        let mut dma = Lone::new(delay);
        dma.issue(receive(1, 9, (0, 77), 0));
        dma.play(RING, &[0, 1, 2].map(numbered));
        for gap in [delay, delay % 3] {
            (0..gap).for_each(|_| dma.tick());
            dma.write(Register::Key, 0);
        }
        assert_eq!(complete_sends(&mut dma), [0, 1, 2]);
        let capacities = dma.taken(RECEIVE_COMMANDS).into_iter().map(|c| c[2]);
        assert!(capacities.eq([77; 3]));
    }
}

#[test]
fn a_quiet_end_passes_unread_events_and_only_the_fence_wakes_the_processor() {
    for delay in 0..8 {
        let mut dma = Lone::new(1);
        dma.issue(send(1, 1, (0, 0), 1));
        complete_sends(&mut dma);
        dma.issue(numbered(2));
        assert!(!dma.status(status::FENCED));
        dma.issue(quiet(receive(1, 3, (0, 4), 0)));
        let awaited = status::FENCED.flag(true) | status::ATTENTION.flag(true);
        dma.write(Register::InterruptEnable, awaited);
        assert_eq!(complete_sends(&mut dma), [2]);
        assert!(!dma.bench.model.is_high("interrupt_"));
        // Two slots may come free in the same cycle.
        dma.give(0, 0, 15, true);
        (0..delay).for_each(|_| dma.tick());
        dma.expect(Outcome::Sent, 1);
        dma.settle();
        assert!(dma.bench.model.is_high("interrupt_"));
        (0..8).for_each(|number| dma.issue(numbered(number)));
        assert!(!dma.status(status::OVERRUN) && dma.poll().is_none());
    }
}

#[test]
fn a_quiet_request_that_is_truncated_or_made_to_spill_gives_its_event() {
    let mut cluster = Cluster::new(1);
    cluster.rank(1).issue(quiet(receive(0, 1, (INBOX, 3), 1)));
    cluster.rank(0).play(
        RING,
        &[quiet(send(1, 2, (0, 4), 1)), quiet(send(1, 3, (0, 900), 2))],
    );
    cluster.expect_copy((0, 0), (1, INBOX), 3);
    cluster.settle();
    assert!(!cluster.rank(1).status(status::FENCED));
    assert!(cluster.rank(1).expect(Outcome::Received, 1).truncated);

    let mut sender = cluster.rank(0);
    assert!(sender.poll().is_none() && !sender.status(status::FENCED));
    sender.write(Register::Control, control::SPILL.flag(true));
    assert_eq!(sender.expect(Outcome::Spilled, 3).bytes, 0);
    assert!(sender.status(status::FENCED));
}

#[test]
fn a_list_of_twelve_short_sends_is_replayed_and_delivered_within_180_cycles() {
    let mut cluster = Cluster::new(2);
    let sizes = (0..).zip([0, 12, 0, 12, 0, 12, 0, 12, 16, 16, 16, 16]);
    let peer = |id: u16| 1 + usize::from(id % 2);
    let range = |id: u16, size| (16 * u32::from(id), size);
    let list: Vec<_> = (sizes.clone())
        .map(|(id, size)| quiet(send(peer(id), id, range(id, size), 0)))
        .collect();
    let end = cluster.rank(0).store_list(RING, &list);
    for inbox in [INBOX, INBOX + 256] {
        for rank in [1, 2] {
            let mut posts = Vec::new();
            for (id, size) in sizes.clone().filter(|&(id, _)| peer(id) == rank) {
                let at = range(id, size).0;
                cluster.expect_copy((0, at), (rank, inbox + at), size);
                posts.push(quiet(receive(0, id, (inbox + at, size), 0)));
            }
            cluster.rank(rank).play(RING, &posts);
        }
        cluster.settle();
        let start = cluster.model.cycles();
        cluster.rank(0).write(Register::RingNext, RING);
        cluster.rank(0).write(Register::RingStop, end);
        for rank in [1, 2] {
            cluster.rank(rank).await_status(status::FENCED);
        }
        let cycles = cluster.model.cycles() - start;
        println!("delivered in {cycles} cycles");
        assert!(cycles <= 180);
        cluster.finish();
    }
}

#[test]
fn reset_in_any_phase_of_a_ring_of_chains_leaves_nothing_behind() {
    let mut cluster = Cluster::new(3);
    let from = [(1, 3), (100, 0), (202, 300)];
    let to = |inbox| [(inbox + 2, 7), (inbox + 21, 296)];
    let start = |cluster: &mut Cluster, inbox| {
        let chain = cluster.rank(1).chain(1024, &to(inbox));
        cluster
            .rank(1)
            .play(RING, &[quiet(receive(0, 1, chain, 0))]);
        let chain = cluster.rank(0).chain(1024, &from);
        cluster.rank(0).play(RING, &[quiet(send(1, 1, chain, 0))]);
    };
    for lap in 0..40 {
        start(&mut cluster, INBOX);
        (0..lap * 7).for_each(|_| cluster.tick());
        cluster.rank(0).write(Register::Control, HOLD);
        cluster.reset();
        let inbox = INBOX + 400 * (lap + 1);
        start(&mut cluster, inbox);
        cluster.expect_pieces((0, &from), (1, &to(inbox)));
        cluster.finish();
    }
}
