//! Limits, notices, status and the interrupt, on a DMA by itself.

use rankwire_hdl::dma::{Dma, DmaConfig};
use rankwire_protocol::codes::{Operation, Outcome, Register};
use rankwire_protocol::words::{limits, status};

use super::lone::*;
use super::processor::*;
use crate::support::assert_clean;

#[test]
fn the_dma_is_clean_at_every_extreme() {
    for (lanes, memory) in [(1, 1024), (8, 96 << 10)] {
        assert_clean(Dma::new(&DmaConfig { lanes, memory }));
    }
    assert_clean(Dma::new(&DmaConfig::default()));
}

#[test]
fn registers_that_are_only_written_read_as_zero() {
    let mut dma = Lone::new(1);
    dma.issue(withdraw(0xffff));
    for &register in Register::ALL {
        let expected = match register {
            Register::Status => IDLE,
            Register::Limits => limits::SENDS.put(8) | limits::RECEIVES.put(4),
            _ => 0,
        };
        assert_eq!(dma.read(register), expected, "{register:?}");
    }
}

#[test]
fn descriptors_may_come_in_every_cycle_up_to_the_limits_and_keep_their_order() {
    for (mut dma, lanes) in Lone::both_shapes().into_iter().zip([4, 8]) {
        let limits = limits::SENDS.put(2 * lanes) | limits::RECEIVES.put(lanes);
        assert_eq!(dma.read(Register::Limits), limits);
        dma.bench.pace((1.0, 0.0));
        dma.issue(send(1, 1, (0, 0), 0));
        (1..2 * lanes).for_each(|key| dma.write(Register::Key, key));
        dma.issue(receive(1, 2, (0, 9), 0));
        (1..lanes).for_each(|key| dma.write(Register::Key, key));
        dma.issue(take(3));
        dma.settle();
        assert!(!dma.status(status::OVERRUN));

        // The receives pass the sends, which want lanes.
        dma.bench.pace((1.0, 1.0));
        dma.settle();
        let operations = dma.taken(RECEIVE_COMMANDS).into_iter().map(|c| c[1] as u32);
        let posts = (0..lanes).map(|_| Operation::Receive.code());
        assert!(operations.eq(posts.chain([Operation::Take.code()])));
        assert!(dma.bench.model.is_high("mpe_spill"));
        for first in [0, lanes] {
            let commands = dma.taken(SEND_COMMANDS);
            assert!(
                commands
                    .iter()
                    .map(|c| c[3] as u32)
                    .eq(first..first + lanes)
            );
            commands
                .iter()
                .for_each(|c| dma.end_send(c[0], Outcome::Sent));
            dma.settle();
            assert!(!dma.bench.model.is_high("mpe_spill"));
        }
        assert_eq!(
            endings(&dma.drain()),
            vec![(1, Outcome::Sent); 2 * lanes as usize]
        );
    }
}

#[test]
fn a_descriptor_that_finds_no_room_is_dropped_and_sets_overrun_until_reset() {
    let cases = [
        (send(1, 1, (0, 0), 0), 8, SEND_COMMANDS, 4),
        (receive(1, 1, (0, 0), 0), 4, RECEIVE_COMMANDS, 4),
        (take(1), 1, RECEIVE_COMMANDS, 1),
    ];
    for (descriptor, room, sink, commands) in cases {
        let mut dma = Lone::new(1);
        (0..room).for_each(|_| dma.issue(descriptor));
        assert!(!dma.status(status::OVERRUN));
        dma.issue(descriptor);
        assert!(dma.status(status::OVERRUN));
        dma.settle();
        assert_eq!(dma.taken(sink).len(), commands);
        assert!(dma.status(status::OVERRUN));
        dma.bench.reset();
        assert!(!dma.status(status::OVERRUN));
    }
}

#[test]
fn a_withdrawal_follows_its_receive_and_never_hits_the_next_with_that_id() {
    let (post, back) = (
        Operation::Receive.code().into(),
        Operation::Withdraw.code().into(),
    );
    let mut dma = Lone::new(1);
    let commands = |dma: &mut Lone| {
        dma.bench.pace((1.0, 1.0));
        dma.settle();
        dma.bench.pace((1.0, 0.0));
        let commands = dma.taken(RECEIVE_COMMANDS).into_iter();
        commands.map(|c| (c[0], c[1])).collect::<Vec<_>>()
    };
    dma.bench.pace((1.0, 0.0));
    dma.issue(receive(1, 10, (0, 0), 0));
    dma.issue(receive(1, 11, (0, 0), 0));
    for id in [11, 12, 0].repeat(20) {
        dma.issue(withdraw(id));
    }
    assert_eq!(commands(&mut dma), [(0, post), (1, post), (1, back)]);

    // The withdrawal waits behind a post while its receive ends and its lane and ID are used again.
    dma.issue(receive(1, 12, (0, 0), 0));
    dma.issue(withdraw(10));
    dma.give(0, 0, 0, true);
    dma.expect(Outcome::Received, 10);
    dma.issue(receive(1, 10, (0, 0), 0));
    assert_eq!(commands(&mut dma), [(2, post), (0, post)]);
    assert!(!dma.status(status::OVERRUN));
}

#[test]
fn a_full_queue_drops_wakes_and_says_so_but_keeps_knocks_and_endings() {
    let mut dma = Lone::new(1);
    dma.issue(send(1, 100, (0, 0), 0));
    dma.issue(receive(1, 101, (0, 4), 0));
    for subject in 0..30 {
        dma.bench.set("mpe_notice_subject", subject);
        dma.pulse(
            ["mpe_notice_wake", "mpe_notice_retry"][subject as usize % 2],
            1,
        );
    }
    (0..3).for_each(|_| dma.pulse("mpe_knock", 1));
    dma.end_send(0, Outcome::Sent);
    dma.give(0, 0, 15, true);
    dma.issue(send(RANKS, 102, (0, 0), 0));
    dma.issue(receive(RANKS, 103, (0, 0), 0));
    dma.settle();
    assert!(dma.status(status::ATTENTION));

    let events = dma.drain();
    for (subject, event) in events[..17].iter().enumerate() {
        match subject % 2 {
            0 => assert_eq!((event.outcome, event.id.into()), (Outcome::Wake, subject)),
            _ => assert_eq!((event.outcome, event.peer), (Outcome::Retry, subject)),
        }
    }
    assert_eq!(
        [events[17].outcome, events[18].outcome],
        [Outcome::Missed, Outcome::Knock]
    );
    let rest = [
        Outcome::Sent,
        Outcome::Received,
        Outcome::BadRank,
        Outcome::BadRank,
    ];
    assert!(endings(&events[19..]).into_iter().eq((100..).zip(rest)));
    assert_eq!(dma.read(Register::Status), IDLE);
}

#[test]
fn the_interrupt_follows_the_enabled_bits_of_the_status() {
    let mut dma = Lone::new(1);
    let inputs = [
        ("mpe_unexpected", status::UNEXPECTED),
        ("mpe_crowded", status::CROWDED),
        ("mpe_settled", status::SETTLED),
        ("console_ready", status::CONSOLE_READY),
    ];
    for (port, bit) in inputs {
        dma.write(Register::InterruptEnable, !bit.flag(true) & !IDLE);
        dma.bench.set(port, 1);
        assert_eq!(dma.read(Register::Status), bit.flag(true) | IDLE);
        dma.write(Register::InterruptEnable, bit.flag(true));
        dma.bench.model.eval();
        assert!(!dma.bench.model.is_high("interrupt_") && !dma.bench.model.is_high("at_rest"));
        dma.tick();
        assert!(dma.bench.model.is_high("interrupt_") && dma.bench.model.is_high("at_rest"));
        dma.bench.set(port, 0);
    }
}

#[test]
fn attention_is_for_events_other_than_sent_and_received() {
    let mut dma = Lone::new(1);
    for (lane, outcome) in (0..).zip([Outcome::Sent, Outcome::Refused, Outcome::Sent]) {
        dma.issue(send(1, 1, (0, 0), 0));
        dma.settle();
        assert_eq!(dma.status(status::ATTENTION), lane == 2);
        let lane = dma.taken(SEND_COMMANDS)[0][0];
        dma.end_send(lane, outcome);
    }
    dma.settle();
    let (event, attention) = (status::EVENT.flag(true), status::ATTENTION.flag(true));
    for expected in [event | attention, event | attention, event, 0] {
        assert_eq!(dma.read(Register::Status), expected | IDLE);
        dma.read(Register::Event);
    }
}

#[test]
fn settled_is_low_from_a_send_s_issue_and_until_its_refusal_is_in_the_queue() {
    let mut dma = Lone::new(1);
    dma.bench.set("mpe_settled", 1);
    dma.issue(send(1, 1, (0, 0), 0));
    while dma.taken(SEND_COMMANDS).is_empty() {
        assert!(!dma.status(status::SETTLED));
    }
    dma.settle();
    dma.end_send(0, Outcome::Refused);
    dma.tick();
    let mut words = (0..10).map(|_| dma.read(Register::Status));
    let first = words.find(|&word| status::SETTLED.is_set(word));
    assert!(status::EVENT.is_set(first.unwrap()));
}

#[test]
fn commands_words_and_events_take_the_cycles_that_the_manual_gives() {
    for offset in [0, 1] {
        let mut dma = Lone::new(1);
        dma.issue(receive(1, 1, (offset, 4), 0));
        let posted = dma.bench.model.cycles() - 1;
        dma.issue(send(1, 2, (offset, 4), 0));
        let sent = dma.bench.model.cycles() - 1;
        dma.settle();
        let first = |sink: usize| dma.bench.sinks[sink].cycles[0];
        assert_eq!(first(RECEIVE_COMMANDS) - posted, 3);
        assert_eq!(first(SEND_COMMANDS) - sent, 3);
        assert_eq!(first(SEND_DATA) - sent, 10 + u64::from(offset));
        dma.give(0, 0, 15, true);
        assert_eq!(
            (0..10).find(|_| dma.status(status::EVENT)),
            Some(4 + offset)
        );
    }
}
