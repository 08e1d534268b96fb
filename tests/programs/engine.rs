//! Processors with an engine among them: the adder is rank 1, and serves ranks 0 and 2.
#![no_std]
#![no_main]

mod common;

use common::compute;
use rankwire_firmware::prelude::*;

common::cases!(numbering, stalled_stream, stalled_chains);

const ADDER: Rank = 1;

fn numbering(all: Communicator) {
    let world = world();
    assert_eq!((world.size(), all.size()), (5, 4));
    assert_eq!([0, 2, 3, 4][all.rank() as usize], world.rank());
    let (in_world, status) = send_receive::<_, Rank>(
        &world.rank(),
        &common::neighbours(all).0,
        &all.any_process(),
    );
    assert_eq!([0, 2, 3, 4][status.source_rank() as usize], in_world);
}

/// Rank 0 is late for each sum, which stalls rank 2's in mid-message. Rank 2 has one lane, which
/// that receive must give up to other messages and then get back.
fn stalled_stream(_: Communicator) {
    let world = world();
    let (me, adder) = (world.rank(), world.process_at_rank(ADDER));
    if me > 2 {
        return;
    }
    let other = world.process_at_rank(2 - me);
    let vector: Vec<i32> = (0..1500).collect();
    for capacity in [1500, 1400, 10] {
        let mut sum = vec![0; if me == 2 { capacity } else { 1500 }];
        let status = scope(|scope| {
            let send = adder.immediate_send(scope, &vector);
            if me == 0 {
                for round in 0..3 {
                    compute(4000);
                    other.synchronous_send(&round);
                }
                return adder.receive_into(&mut sum);
            }
            let receive = adder.truncating().immediate_receive_into(scope, &mut sum);
            (0..3).for_each(|round| assert_eq!(other.receive::<i32>().0, round));
            assert!(!receive.is_complete() && !send.is_complete());
            receive.wait()
        });
        assert_eq!(
            (status.source_rank(), status.count::<i32>()),
            (ADDER, Some(sum.len()))
        );
        assert_eq!(status.truncated(), sum.len() < 1500);
        assert!(
            sum.iter()
                .zip(&vector)
                .all(|(sum, element)| *sum == 2 * element)
        );
    }
}

/// As that, with chains. Rank 2's send must give up its lane too, so both go on from mid-chain.
fn stalled_chains(_: Communicator) {
    const LENGTH: usize = 1500;
    let world = world();
    let (me, adder) = (world.rank(), world.process_at_rank(ADDER));
    if me > 2 {
        return;
    }
    let other = world.process_at_rank(2 - me);
    // Three values in every five are the vector's.
    let spread: Vec<i32> = (0..LENGTH as i32 / 3 * 5).collect();
    let blocks = || spread.chunks(5).map(|block| &block[..3]);
    for strided in [false, true] {
        let mut room = vec![-1; spread.len()];
        let (vector, mut sum) = match strided {
            true => (
                Gather::strided(&spread, 3, 5),
                Scatter::strided(&mut room, 3, 5),
            ),
            false => {
                let places = room.chunks_mut(5).map(|block| &mut block[..3]);
                (Gather::new(blocks()), Scatter::new(places))
            }
        };
        let status = scope(|scope| {
            let send = adder.immediate_send(scope, &vector);
            if me == 0 {
                for round in 0..3 {
                    compute(20_000);
                    other.synchronous_send(&round);
                    assert_eq!(other.receive::<i32>().0, round);
                }
                return adder.receive_into(&mut sum);
            }
            let receive = adder.immediate_receive_into(scope, &mut sum);
            (0..3).for_each(|_| other.synchronous_send(&other.receive::<i32>().0));
            assert!(!receive.is_complete() && !send.is_complete());
            receive.wait()
        });
        drop(sum);
        assert_eq!(status.count::<i32>(), Some(LENGTH));
        let expected = spread.iter().map(|at| if at % 5 < 3 { 2 * at } else { -1 });
        assert!(room.into_iter().eq(expected));
    }
}
