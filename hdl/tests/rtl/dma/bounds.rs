//! The DMA touches only what a descriptor names, whatever descriptor, MPE and RAM do.

use fastrand::Rng;
use rankwire_protocol::codes::{Outcome, Register};
use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::words::head;

use super::lone::*;
use super::processor::*;
use crate::support::streams::PACES;

#[test]
fn a_faulty_descriptor_is_an_event_and_nothing_else() {
    let outside = [
        (RAM_BYTES, 1),
        (RAM_BYTES - 3, 4),
        (1000, RAM_BYTES - 999),
        (8 << 10, 4),
        (1000, 16 << 10),
        ((1 << 28) + 1000, 4),
        (1000, (1 << 29) + 4),
        (1000, 1 << 29),
        (1000, Descriptor::CHAINED | 4),
        (1 << 28, Descriptor::CHAINED | 4),
        (1008, Descriptor::CHAINED | RAM_BYTES),
        (1000, 1000_u32.wrapping_neg()),
        (u32::MAX, 1004),
    ];
    let sound = (1000, 8);
    let mut cases = vec![
        (receive(1, 1, (999, 8), 0), Outcome::BadAddress),
        (claim(1, 2, (0, 1), 0), Outcome::BadAddress),
        (send(RANKS, 3, sound, 0), Outcome::BadRank),
        (send(1023, 4, (0, 0), 0), Outcome::BadRank),
        (receive(RANKS, 5, sound, 0), Outcome::BadRank),
        (claim(RANKS, 6, sound, 0), Outcome::BadRank),
        (send(RANKS, 7, outside[0], 0), Outcome::BadAddress),
    ];
    for range in outside {
        cases.push((send(1, 8, range, 0), Outcome::BadAddress));
        cases.push((receive(1, 9, range, 0), Outcome::BadAddress));
    }
    for flag in [Descriptor::ANY_SOURCE, Descriptor::ANY_TAG] {
        cases.push((
            flagged(claim(1, 10, sound, 0), flag),
            Outcome::BadDescriptor,
        ));
    }
    for code in [6, 7] {
        let unknown = flagged(send(1, 11, outside[0], 0), head::OPERATION.put(code));
        cases.push((unknown, Outcome::BadDescriptor));
    }
    for mut dma in Lone::both_shapes() {
        dma.write(Register::WriteFloor, 1000);
        for &(descriptor, outcome) in &cases {
            dma.issue(descriptor);
            dma.give(0, 1, 15, true);
            dma.settle();
            let id = head::ID.get(descriptor.head) as u16;
            assert_eq!(endings(&dma.drain()), [(id, outcome)], "{descriptor:x?}");
        }
        dma.write(Register::WriteFloor, 1 << 30);
        dma.issue(receive(1, 12, sound, 0));
        dma.expect(Outcome::BadAddress, 12);
        assert!(dma.ram.reads.is_empty() && dma.ram.writes.is_empty());
        assert!(dma.bench.sinks.iter().all(|sink| sink.beats.is_empty()));
    }
}

#[test]
fn ranges_at_the_very_limits_are_sound_and_an_empty_one_is_anywhere() {
    for mut dma in Lone::both_shapes() {
        dma.write(Register::WriteFloor, 1000);
        for range in [(0, RAM_BYTES), (RAM_BYTES - 1, 1), (u32::MAX, 0)] {
            dma.issue(send(RANKS - 1, 1, range, 0));
        }
        for range in [(1000, RAM_BYTES - 1000), (0, 0), (u32::MAX, 0)] {
            dma.issue(receive(RANKS - 1, 1, range, 0));
        }
        dma.issue(flagged(
            receive(1023, 1, (1000, 1), 0),
            Descriptor::ANY_SOURCE,
        ));
        dma.settle();
        assert!(dma.poll().is_none());
        assert_eq!(dma.taken(SEND_COMMANDS).len(), 3);
        assert_eq!(dma.taken(RECEIVE_COMMANDS).len(), 4);
    }
}

#[test]
fn a_send_gives_its_bytes_and_reads_no_word_outside_them() {
    for (mut dma, (ram_pace, accept)) in Lone::each_shape_with(PACES) {
        dma.ram.pace = ram_pace;
        dma.bench.sinks[SEND_DATA].pace = accept;
        for size in (0..10).chain(254..262).chain([511, 512]) {
            for gap in 0..4 {
                let address = RAM_BYTES - gap - size;
                dma.issue(send(1, 7, (address, size), 0));
                dma.settle();
                let words = dma.taken(SEND_DATA);
                assert_eq!(words.len() as u32, size.div_ceil(4).max(1));
                let mut bytes = Vec::<u8>::new();
                for (k, word) in words.iter().enumerate() {
                    assert_eq!(word[3] == 1, k + 1 == words.len());
                    bytes.extend(&word[1].to_le_bytes()[..word[2].trailing_ones() as usize]);
                }
                assert_eq!(bytes, dma.ram.bytes[address as usize..][..size as usize]);
                let overlaps = |word| size > 0 && word + 4 > address && word < address + size;
                assert!(dma.ram.reads.drain(..).all(overlaps), "{size} at {address}");
                dma.end_send(words[0][0], Outcome::Sent);
                dma.expect(Outcome::Sent, 7);
            }
        }
    }
}

#[test]
fn a_lane_gets_two_packets_and_one_more_for_each_that_drains_and_a_spill_counts_those() {
    let cases = [(5, 0), (256, 0), (300, 0), (300, 1), (4000, 0), (4000, 9)];
    for (mut dma, (size, drained)) in Lone::each_shape_with(cases) {
        dma.issue(send(1, 7, (1, size), 0));
        dma.settle();
        let lane = dma.taken(SEND_COMMANDS)[0][0];
        for _ in 0..drained {
            dma.pulse("mpe_send_drained", 1 << lane);
            dma.settle();
        }
        let words = size.div_ceil(4).min(64 * (2 + drained));
        assert_eq!(dma.taken(SEND_DATA).len() as u32, words);
        dma.end_send(lane, Outcome::Spilled);
        assert_eq!(dma.expect(Outcome::Spilled, 7).bytes, 256 * drained);
        dma.settle();
        assert!(dma.taken(SEND_DATA).is_empty());
    }
}

/// Posts four receives, and returns each one's lane and range.
fn post_at_random(dma: &mut Lone, rng: &mut Rng) -> Vec<(u64, u32, u32)> {
    let mut post = |id: u16| {
        let range = (100 * u32::from(id) + rng.u32(10..14), rng.u32(..40));
        dma.issue(receive(1, id, range, 0));
        dma.settle();
        (dma.taken(RECEIVE_COMMANDS)[0][0], range.0, range.1)
    };
    (0..4).map(&mut post).collect()
}

#[test]
fn words_of_several_lanes_land_in_place_however_they_interleave_and_stop_at_the_capacity() {
    let mut rng = Rng::with_seed(1);
    for (mut dma, (offer, ram_pace)) in Lone::each_shape_with(PACES) {
        dma.bench.pace((offer, 1.0));
        dma.ram.pace = ram_pace;
        for _ in 0..25 {
            let posted = post_at_random(&mut dma, &mut rng);
            let (mut expected, mut lengths, mut open) =
                (dma.ram.bytes.clone(), Vec::new(), Vec::new());
            for &(lane, address, size) in &posted {
                let message: Vec<u8> = (0..rng.u32(..50)).map(|_| rng.u8(..)).collect();
                let kept = message.len().min(size as usize);
                expected[address as usize..][..kept].copy_from_slice(&message[..kept]);
                lengths.push(kept as u32);
                open.push((lane, message));
            }
            while let Some(k) = rng.choice(0..open.len()) {
                let (lane, message) = &mut open[k];
                let mut word = rng.u32(..).to_le_bytes();
                let count = message.len().min(4);
                word[..count].copy_from_slice(message.drain(..count).as_slice());
                let last = message.is_empty() && rng.bool();
                dma.give(*lane, u32::from_le_bytes(word), (1 << count) - 1, last);
                if last {
                    open.remove(k);
                }
            }
            for _ in 0..4 {
                let event = dma.next_event();
                assert_eq!(event.bytes, lengths[usize::from(event.id)]);
            }
            assert!(dma.ram.bytes == expected);
        }
    }
}

#[test]
fn the_last_byte_is_in_ram_when_the_event_can_be_read() {
    let mut dma = Lone::new(1);
    dma.ram.pace = 0.05;
    for address in 0..40 {
        dma.issue(receive(1, 1, (address, 4), 0));
        dma.settle();
        dma.give(0, 1, 15, true);
        while dma.read(Register::Event) == 0 {
            assert!(dma.bench.model.cycles() < PATIENCE);
        }
        assert_eq!(dma.ram.writes.drain(..).count(), 4);
    }
}

#[test]
fn an_mpe_that_sends_noise_writes_only_within_open_receives_and_ends_each_once() {
    let mut rng = Rng::with_seed(2);
    for mut dma in Lone::both_shapes() {
        dma.ram.pace = 0.7;
        for _ in 0..40 {
            let posted = post_at_random(&mut dma, &mut rng);
            dma.end_send(rng.u64(..8), Outcome::Spilled);
            for _ in 0..150 {
                let keep = if rng.u8(..8) == 0 { rng.u64(..16) } else { 15 };
                dma.give(rng.u64(..8), rng.u32(..), keep, rng.u8(..20) == 0);
            }
            (0..8).for_each(|lane| dma.give(lane, 0, 15, true));
            dma.settle();
            let events = dma.drain();
            assert_eq!(
                endings(&events),
                [0, 1, 2, 3].map(|id| (id, Outcome::Received))
            );
            assert!(
                events
                    .iter()
                    .all(|e| e.bytes <= posted[usize::from(e.id)].2)
            );
            let inside = |byte| {
                posted
                    .iter()
                    .any(|&(_, a, size)| (a..a + size).contains(&byte))
            };
            assert!(dma.ram.writes.drain(..).all(inside), "{posted:?}");

            (0..8).for_each(|lane| dma.give(lane, 0, 15, true));
            dma.settle();
            assert!(dma.ram.writes.is_empty() && dma.poll().is_none());
        }
    }
}
