//! What happens to messages that find no receive, no lane or no room.

use rankwire_protocol::codes::{Operation, Outcome};
use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::words::status;

use super::cluster::Cluster;
use super::processor::*;

const INBOX: u32 = 80 << 10;

#[test]
fn a_taken_envelope_is_claimed_from_its_buffer_or_from_its_sender() {
    let mut cluster = Cluster::new(1);
    cluster.rank(1).issue(take(9));
    cluster.rank(1).expect(Outcome::NoEnvelope, 9);
    cluster.rank(0).issue(send(1, 1, (3, 10), 71));
    cluster.rank(0).issue(send(1, 2, (5, 1000), 72));
    cluster.rank(0).expect(Outcome::Sent, 1);
    cluster.settle();
    assert!(cluster.rank(1).status(status::UNEXPECTED));

    let tickets = [(71, 10), (72, 1000)].map(|(key, size)| {
        cluster.rank(1).issue(take(8));
        let event = cluster.rank(1).expect(Outcome::Envelope, 8);
        assert_eq!((event.peer, event.key, event.bytes), (0, key, size));
        event.ticket
    });
    cluster
        .rank(1)
        .issue(claim(0, 4, (INBOX + 1, 999), tickets[1]));
    let event = cluster.rank(1).expect(Outcome::Received, 4);
    assert_eq!((event.bytes, event.truncated), (999, true));
    cluster
        .rank(1)
        .issue(claim(0, 3, (INBOX + 2002, 99), tickets[0]));
    assert_eq!(cluster.rank(1).expect(Outcome::Received, 3).bytes, 10);
    cluster.rank(0).expect(Outcome::Sent, 2);
    cluster.expect_copy((0, 5), (1, INBOX + 1), 999);
    cluster.expect_copy((0, 3), (1, INBOX + 2002), 10);
    cluster.finish();
}

#[test]
fn a_withdrawn_receive_matches_nothing_and_one_that_has_ended_is_left_alone() {
    let mut cluster = Cluster::new(2);
    cluster.rank(1).issue(receive(0, 1, (INBOX, 8), 0));
    cluster.rank(1).issue(withdraw(1));
    assert_eq!(cluster.rank(1).expect(Outcome::Withdrawn, 1).bytes, 0);
    cluster.rank(0).issue(send(1, 5, (0, 8), 0));
    cluster.rank(0).expect(Outcome::Sent, 5);
    cluster.rank(1).issue(receive(0, 2, (INBOX + 8, 8), 0));
    cluster.settle();
    cluster.rank(1).issue(withdraw(2));
    cluster.rank(1).expect(Outcome::Received, 2);
    cluster.expect_copy((0, 0), (1, INBOX + 8), 8);
    cluster.finish();
}

#[test]
fn held_sends_spill_for_a_fifth_and_resume_after_their_wakes() {
    let mut cluster = Cluster::new(3);
    let range = |id: u16| (u32::from(id), 700);
    (0..4).for_each(|id| cluster.rank(0).issue(send(1, id, range(id), id.into())));
    cluster.settle();
    assert!(cluster.rank(0).poll().is_none() && cluster.rank(1).status(status::CROWDED));
    cluster.rank(0).issue(send(2, 4, (0, 0), 0));
    cluster.rank(2).issue(receive(0, 4, (0, 0), 0));
    cluster.rank(2).expect(Outcome::Received, 4);
    cluster.settle();
    let mut spilled = cluster.rank(0).drain();
    spilled.retain(|event| (event.id, event.outcome) != (4, Outcome::Sent));
    assert!(!spilled.is_empty());
    assert!(
        spilled
            .iter()
            .all(|e| (e.outcome, e.bytes) == (Outcome::Spilled, 0))
    );

    for id in 0..4 {
        let inbox = INBOX + 1001 * u32::from(id);
        cluster
            .rank(1)
            .issue(receive(0, id, (inbox, 700), id.into()));
        if spilled.iter().any(|event| event.id == id) {
            cluster.rank(0).expect(Outcome::Wake, id);
            cluster
                .rank(0)
                .issue(request(Operation::Resume, 1, id, range(id)));
        }
        cluster.rank(0).expect(Outcome::Sent, id);
        assert_eq!(cluster.rank(1).expect(Outcome::Received, id).bytes, 700);
        cluster.expect_copy((0, range(id).0), (1, inbox), 700);
    }
    cluster.finish();
}

#[test]
fn a_refused_send_comes_back_and_goes_again_after_the_retry() {
    let mut cluster = Cluster::new(4);
    let message = |id: u16| send(1, id, (id.into(), 5), id.into());
    (0..5).for_each(|id| cluster.rank(0).issue(message(id)));
    cluster.settle();
    let sent = [0, 1, 2, 3].map(|id| (id, Outcome::Sent));
    assert_eq!(
        endings(&cluster.rank(0).drain()),
        [&sent[..], &[(4, Outcome::Refused)]].concat()
    );
    for id in (0..5).rev() {
        let inbox = INBOX + 7 * u32::from(id);
        cluster.rank(1).issue(receive(0, id, (inbox, 5), id.into()));
        if id == 4 {
            let event = cluster.rank(0).next_event();
            assert_eq!((event.outcome, event.peer), (Outcome::Retry, 1));
            assert!(cluster.rank(0).status(status::SETTLED));
            cluster
                .rank(0)
                .issue(flagged(message(4), Descriptor::RESTART));
            cluster.rank(0).expect(Outcome::Sent, 4);
        }
        cluster.rank(1).expect(Outcome::Received, id);
        cluster.expect_copy((0, id.into()), (1, inbox), 5);
    }
    cluster.finish();
}

#[test]
fn a_synchronous_send_ends_only_once_it_is_matched() {
    let mut cluster = Cluster::new(5);
    cluster
        .rank(0)
        .issue(flagged(send(1, 1, (0, 0), 0), Descriptor::SYNCHRONOUS));
    cluster.settle();
    assert!(cluster.rank(0).poll().is_none());
    cluster.rank(1).issue(receive(0, 2, (0, 0), 0));
    cluster.rank(1).expect(Outcome::Received, 2);
    cluster.rank(0).expect(Outcome::Sent, 1);
    cluster.finish();
}

#[test]
fn a_stream_is_paused_and_spilled_in_mid_message_and_goes_on_from_both_counts() {
    const SIZE: u32 = 8000;
    let mut cluster = Cluster::new(6);
    cluster.rank(1).issue(receive(0, 1, (INBOX + 3, SIZE), 9));
    cluster.rank(0).issue(send(1, 2, (1, SIZE), 9));
    cluster.expect_copy((0, 1), (1, INBOX + 3), SIZE);
    (0..500).for_each(|_| cluster.tick());
    cluster.model.set("stall_reads", 1);
    cluster.rank(1).issue(withdraw(1));
    let paused = cluster.rank(1).expect(Outcome::Paused, 1);
    assert_eq!((paused.peer, paused.key), (0, 9));
    assert!((1..SIZE).contains(&paused.bytes));
    cluster.model.set("stall_reads", 0);
    assert_eq!(cluster.rank(1).next_event().outcome, Outcome::Knock);

    // Four sends that nobody receives want the lane.
    for id in 3..7 {
        cluster
            .rank(0)
            .issue(flagged(send(2, id, (0, 0), 0), Descriptor::SYNCHRONOUS));
    }
    cluster.settle();
    let mut spilled = cluster.rank(0).drain();
    let at = spilled.iter().position(|event| event.id == 2).unwrap();
    let event = spilled.remove(at);
    assert_eq!(
        (event.outcome, event.bytes),
        (Outcome::Spilled, paused.bytes)
    );
    for id in 3..7 {
        cluster.rank(2).issue(receive(0, id, (0, 0), 0));
        if spilled.iter().any(|event| event.id == id) {
            cluster.rank(0).expect(Outcome::Wake, id);
            cluster
                .rank(0)
                .issue(request(Operation::Resume, 2, id, (0, 0)));
        }
        cluster.rank(0).expect(Outcome::Sent, id);
        cluster.rank(2).expect(Outcome::Received, id);
    }

    let (done, rest) = (paused.bytes, SIZE - paused.bytes);
    cluster
        .rank(1)
        .issue(claim(0, 1, (INBOX + 3 + done, rest), paused.ticket));
    cluster.rank(0).expect(Outcome::Wake, 2);
    cluster
        .rank(0)
        .issue(request(Operation::Resume, 1, 2, (1 + done, rest)));
    cluster.rank(0).expect(Outcome::Sent, 2);
    let event = cluster.rank(1).expect(Outcome::Received, 1);
    assert_eq!((event.bytes, event.truncated), (rest, false));
    cluster.finish();
}
