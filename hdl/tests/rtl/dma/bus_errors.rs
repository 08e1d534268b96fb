//! A memory behind a bus, whose errors fail one request each.

use rankwire_protocol::codes::{Outcome, Register};

use super::lone::*;
use super::processor::*;

fn behind_bus(mut dma: Lone, faulty_word: u32) -> Lone {
    (dma.ram.pace, dma.ram.behind_bus) = (0.6, true);
    dma.ram.faulty = faulty_word..faulty_word + 4;
    dma
}

#[test]
fn a_send_ends_on_the_wire_before_a_word_that_cannot_be_read() {
    for (dma, faulty) in Lone::each_shape_with([1000, 1004, 1252, 1256, 1512, 1996]) {
        let mut dma = behind_bus(dma, faulty);
        for address in [1000, 1003] {
            let chain = dma.chain(256, &[(address, 2), (address + 2, 998)]);
            for range in [(address, 1000), chain] {
                dma.issue(quiet(send(1, 7, range, 0)));
                let good = faulty.saturating_sub(address) & !3;
                assert_eq!(dma.finish_send(), dma.ram.gather(&[(address, good)]));
                dma.expect(Outcome::BusError, 7);
                dma.issue(send(1, 8, (3001, 300), 0));
                assert_eq!(dma.finish_send(), dma.ram.gather(&[(3001, 300)]));
                dma.expect(Outcome::Sent, 8);
            }
        }
    }
}

#[test]
fn a_lane_is_not_used_again_while_reads_for_its_failed_send_are_left() {
    let mut dma = behind_bus(Lone::new(1), 1000);
    dma.issue(send(1, 7, (1000, 1000), 0));
    assert!((0..PATIENCE).any(|_| {
        dma.tick();
        !dma.taken(SEND_DATA).is_empty()
    }));
    let lane = dma.taken(SEND_COMMANDS)[0][0];
    dma.end_send(lane, Outcome::Sent);
    dma.expect(Outcome::BusError, 7);
    dma.issue(send(1, 8, (3001, 30), 0));
    assert_eq!(dma.finish_send(), dma.ram.gather(&[(3001, 30)]));
    dma.expect(Outcome::Sent, 8);
}

#[test]
fn a_failed_send_that_is_handed_back_has_sent_only_good_bytes() {
    for outcome in [Outcome::Refused, Outcome::Spilled] {
        let mut dma = behind_bus(Lone::new(1), 1300);
        dma.issue(send(1, 7, (1000, 1000), 0));
        dma.settle();
        dma.pulse("mpe_send_drained", 1);
        dma.end_send(0, outcome);
        let event = dma.expect(outcome, 7);
        assert!(outcome == Outcome::Refused || event.bytes == 256);
    }
}

#[test]
fn a_piece_that_cannot_be_read_fails_its_request() {
    for faulty in [272, 276, 280, 284] {
        let mut dma = behind_bus(Lone::new(1), faulty);
        let chain = dma.chain(256, &[(1001, 5), (2000, 5)]);
        dma.issue(send(1, 7, chain, 0));
        assert_eq!(dma.finish_send(), dma.ram.gather(&[(1001, 5)]));
        dma.expect(Outcome::BusError, 7);
        dma.issue(receive(1, 8, chain, 0));
        dma.settle();
        dma.give_bytes(0, &[1; 10]);
        assert!(!dma.expect(Outcome::BusError, 8).truncated);
        assert!(dma.ram.writes.iter().copied().eq(1001..1006));
    }
}

#[test]
fn a_write_that_fails_late_is_laid_to_its_own_receive_among_several() {
    for (dma, (victim, word)) in Lone::each_shape_with([(0, 0), (1, 16), (2, 40)]) {
        let buffer = |lane: u16| 1001 + 100 * u32::from(lane);
        let mut dma = behind_bus(dma, buffer(victim) - 1 + word);
        for failing in [Some(victim), None] {
            (0..3).for_each(|id| dma.issue(receive(1, id, (buffer(id), 40), 0)));
            dma.settle();
            for (k, lane) in (0..30).map(|k| (k / 3, k % 3)) {
                dma.give(lane, u32::MAX, 15, k == 9);
            }
            for _ in 0..3 {
                let event = dma.next_event();
                if Some(event.id) == failing {
                    assert_eq!(event.outcome, Outcome::BusError);
                } else {
                    assert_eq!(event.outcome, Outcome::Received);
                    assert_eq!(dma.ram.gather(&[(buffer(event.id), 40)]), [255; 40]);
                }
            }
            assert_eq!(dma.read(Register::Status), IDLE);
            dma.ram.faulty = 0..0;
        }
    }
}

#[test]
fn a_failed_receive_says_whether_its_message_was_paused() {
    let mut dma = behind_bus(Lone::new(1), 1000);
    dma.issue(receive(1, 1, (1000, 900), 0));
    dma.settle();
    dma.give(0, 0, 15, false);
    dma.pause_receive(0);
    assert!(dma.expect(Outcome::BusError, 1).truncated);
}
