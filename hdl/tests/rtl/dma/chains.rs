//! Messages that are gathered from pieces, or scattered to them.

use fastrand::Rng;
use rankwire_protocol::codes::{Outcome, Register};
use rankwire_protocol::dma::{Descriptor, Piece};

use super::cluster::Cluster;
use super::lone::*;
use super::processor::*;

/// Where chains are kept: below the floor and the data.
const CHAIN: u32 = 256;
const FLOOR: u32 = 1000;
const INBOX: u32 = 80 << 10;

/// Sends by a chain, which must end in this way, having sent these ranges and read no others.
#[track_caller]
fn assert_gathers(dma: &mut Lone, chain: (u32, u32), outcome: Outcome, ranges: &[(u32, u32)]) {
    dma.issue(send(1, 7, chain, 0));
    assert_eq!(dma.finish_send(), dma.ram.gather(ranges), "{ranges:?}");
    dma.expect(outcome, 7);
    for word in dma.ram.reads.drain(..).filter(|&word| word >= FLOOR) {
        let needs = |&(at, size): &(u32, u32)| size > 0 && word + 4 > at && word < at + size;
        assert!(ranges.iter().any(needs), "{word} is outside {ranges:?}");
    }
}

/// Receives `length` bytes by a chain, which must end in this way, having written only the first
/// of them, to these ranges.
#[track_caller]
fn assert_scatters(
    dma: &mut Lone,
    chain: (u32, u32),
    length: u32,
    outcome: Outcome,
    ranges: &[(u32, u32)],
) {
    let mut rng = Rng::with_seed(dma.bench.model.cycles());
    let message: Vec<_> = (0..length).map(|_| rng.u8(..)).collect();
    let mut expected = dma.ram.bytes.clone();
    let places = ranges.iter().flat_map(|&(at, size)| at..at + size);
    let count = (places.zip(&message))
        .map(|(at, &byte)| expected[at as usize] = byte)
        .count();
    dma.issue(receive(1, 8, chain, 0));
    dma.settle();
    let command = dma.taken(RECEIVE_COMMANDS).remove(0);
    assert_eq!(command[2], u64::from(chain.1 & !Descriptor::CHAINED));
    dma.give_bytes(command[0], &message);
    let event = dma.expect(outcome, 8);
    assert!(dma.ram.bytes == expected, "{ranges:?}");
    assert_eq!(dma.ram.writes.drain(..).count(), count);
    assert!(outcome != Outcome::Received || event.bytes as usize == count);
    dma.ram.reads.clear();
}

#[track_caller]
fn assert_moves(dma: &mut Lone, chain: (u32, u32), ranges: &[(u32, u32)]) {
    assert_gathers(dma, chain, Outcome::Sent, ranges);
    let length = chain.1 & !Descriptor::CHAINED;
    assert_scatters(dma, chain, length, Outcome::Received, ranges);
}

#[test]
fn a_piece_of_any_length_and_alignment_can_start_at_any_byte_of_a_word() {
    let mut dma = Lone::new(1);
    for lead in 0..4 {
        for alignment in 0..4 {
            for size in 0..10 {
                let ranges = [(1001, lead), (1100 + alignment, size), (1203, 5)];
                let chain = dma.chain(CHAIN, &ranges);
                assert_moves(&mut dma, chain, &ranges);
            }
        }
    }
}

#[test]
fn random_pieces_cross_packets_on_a_ram_that_stalls_or_is_behind_a_bus() {
    let mut rng = Rng::with_seed(1);
    let rams = [(1.0, false), (0.5, false), (0.6, true)];
    for (mut dma, (pace, behind_bus)) in Lone::each_shape_with(rams) {
        (dma.ram.pace, dma.ram.behind_bus) = (pace, behind_bus);
        dma.bench.pace((pace, pace));
        for _ in 0..15 {
            let mut ranges: Vec<_> = (0..rng.u32(1..9))
                .map(|k| {
                    let size = [0, 1, 128, 254, 256, 510][rng.usize(..6)];
                    let extra = rng.u32(..4) * rng.u32(..2);
                    (FLOOR + 600 * k + rng.u32(..4), size + extra)
                })
                .chain([(RAM_BYTES - 2, 2)])
                .collect();
            rng.shuffle(&mut ranges);
            let chain = dma.chain(CHAIN, &ranges);
            assert_moves(&mut dma, chain, &ranges);
            let shorter = rng.u32(1..=chain.1 & !Descriptor::CHAINED);
            assert_scatters(&mut dma, chain, shorter, Outcome::Received, &ranges);
        }
    }
}

#[test]
fn empty_pieces_may_be_anywhere_and_an_empty_chain_is_not_read() {
    let mut dma = Lone::new(1);
    let mut ranges = vec![(u32::MAX, 0); 40];
    (ranges[9], ranges[30]) = ((1001, 256), (2002, 3));
    let chain = dma.chain(CHAIN, &ranges);
    assert_moves(&mut dma, chain, &ranges);
    assert_gathers(
        &mut dma,
        (u32::MAX, Descriptor::CHAINED),
        Outcome::Sent,
        &[],
    );
}

#[test]
fn a_stride_of_either_sign_repeats_until_the_message_is_covered() {
    let strides = [
        (1, 3, 300),
        (3, 7, 90),
        (4, 4, 70),
        (6, -10, 50),
        (300, 701, 4),
    ];
    for (mut dma, (size, stride, count)) in Lone::each_shape_with(strides) {
        let mut chain = pieces(CHAIN, &[(3001, size), (stride as u32, size)]);
        chain[1].address = chain[1].address.wrapping_sub(size);
        (chain[1].flags, chain[1].link) = (Piece::RELATIVE, CHAIN + 16);
        dma.store_pieces(CHAIN, &chain);
        let ranges: Vec<_> = (0..count)
            .map(|k| ((3001 + k * stride) as u32, size))
            .collect();
        let bytes = size * count as u32;
        assert_moves(&mut dma, (CHAIN, bytes | Descriptor::CHAINED), &ranges);
    }
}

#[test]
fn a_chain_that_loops_or_makes_no_sense_fails_at_the_bad_piece_and_fails_alone() {
    const SECOND: u32 = CHAIN + 16;
    // Each spoils the second of three pieces, and says how many stay usable.
    type Flaw = (fn(&mut Piece), usize);
    let flaws: [Flaw; 14] = [
        (|piece| piece.link = CHAIN, 1),
        (|piece| piece.link = SECOND, 1),
        (|piece| (piece.link, piece.size) = (CHAIN, 0), 1),
        (|piece| (piece.link, piece.size) = (SECOND, 0), 1),
        (
            |piece| (piece.flags, piece.link, piece.size) = (Piece::RELATIVE, SECOND, 0),
            1,
        ),
        (|piece| piece.link = 0, 1),
        (|piece| piece.link += 4, 1),
        (|piece| piece.link = RAM_BYTES, 2),
        (|piece| piece.link += 1 << 28, 2),
        (|piece| piece.size = 19, 1),
        (|piece| piece.size |= Descriptor::CHAINED, 1),
        (|piece| piece.address = RAM_BYTES - 8, 1),
        (|piece| piece.address += 1 << 28, 1),
        (
            |piece| (piece.flags, piece.address) = (Piece::RELATIVE, -2000_i32 as u32),
            1,
        ),
    ];
    for (mut dma, first) in Lone::each_shape_with([0, 6, 256]) {
        let ranges = [(1001, first), (2002, 9), (3003, 9)];
        for (flaw, usable) in flaws {
            let chain = dma.chain(CHAIN, &ranges);
            let mut spoilt = pieces(CHAIN, &ranges);
            flaw(&mut spoilt[1]);
            dma.store_pieces(CHAIN, &spoilt);
            assert_gathers(&mut dma, chain, Outcome::BadChain, &ranges[..usable]);
            assert_scatters(
                &mut dma,
                chain,
                first + 18,
                Outcome::BadChain,
                &ranges[..usable],
            );
        }
        let chain = dma.chain(CHAIN, &ranges);
        assert_moves(&mut dma, chain, &ranges);
    }
}

#[test]
fn only_a_receive_s_pieces_must_be_above_the_floor() {
    let mut dma = Lone::new(1);
    dma.write(Register::WriteFloor, FLOOR);
    let ranges = [(FLOOR, 5), (FLOOR - 1, 5)];
    let chain = dma.chain(CHAIN, &ranges);
    assert_gathers(&mut dma, chain, Outcome::Sent, &ranges);
    assert_scatters(&mut dma, chain, 10, Outcome::BadChain, &ranges[..1]);
}

#[test]
fn the_receiver_of_a_broken_chain_gets_the_pieces_before_the_break() {
    let mut cluster = Cluster::new(1);
    for (k, usable) in (0..).zip([0, 5, 256, 512, 700]) {
        let (at, size) = cluster
            .rank(0)
            .chain(CHAIN, &[(1001, usable), (u32::MAX, 7)]);
        cluster
            .rank(1)
            .issue(receive(0, 1, (INBOX + 1000 * k, 999), 0));
        cluster.rank(0).issue(send(1, 2, (at, size), 0));
        cluster.expect_copy((0, 1001), (1, INBOX + 1000 * k), usable);
        assert_eq!(cluster.rank(1).expect(Outcome::Received, 1).bytes, usable);
        cluster.rank(0).expect(Outcome::BadChain, 2);
    }
    cluster.finish();
}

/// With 600 cycles of firmware, this is 0.90.
#[test]
fn pieces_of_a_packet_s_size_are_gathered_at_nearly_the_rate_of_the_wire() {
    const SIZE: u32 = 64 << 10;
    for (alignment, least) in [(0, 0.931), (1, 0.91)] {
        let mut cluster = Cluster::new(2);
        let ranges: Vec<_> = (0..256)
            .map(|k| (8192 + 272 * k + alignment, 256))
            .collect();
        let chain = cluster.rank(0).chain(CHAIN, &ranges);
        cluster.rank(1).issue(receive(0, 1, (INBOX, SIZE), 0));
        cluster.expect_pieces((0, &ranges), (1, &[(INBOX, SIZE)]));
        let start = cluster.model.cycles();
        cluster.rank(0).issue(send(1, 2, chain, 0));
        cluster.rank(1).expect(Outcome::Received, 1);
        let cycles = cluster.model.cycles() - start;
        println!("alignment {alignment}: {cycles} cycles");
        assert!(f64::from(SIZE / 4) / cycles as f64 >= least);
        cluster.rank(0).expect(Outcome::Sent, 2);
        cluster.finish();
    }
}
