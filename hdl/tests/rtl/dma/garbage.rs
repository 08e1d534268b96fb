//! Garbage at the network port of a whole tile, whose program has receives posted.

use fastrand::Rng;
use rankwire_protocol::codes::{Channel, Kind};
use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::packet::{Body, Header, Offer};
use rankwire_protocol::{Rank, words::route};
use rankwire_sim::verilated::Model;

use super::processor::{flagged, receive, send};
use super::tile::{RAM_BYTES, RANK, issue, start};
use crate::cpu::asm::*;

const PEER: usize = 2;

/// A packet that is right for the tile's receives, or has some bits flipped, or the wrong length.
fn packet(rng: &mut Rng) -> (Channel, Vec<u32>) {
    let bytes = [rng.u32(..12), rng.u32(..=256), 256, rng.u32(..2000)][rng.usize(..4)];
    let (handle, lane) = (rng.u16(..6), rng.u8(..5));
    let offer = Offer {
        handle,
        bytes: (rng.u8(..8) != 0).then_some(bytes),
        eager: bytes <= 256 && rng.bool(),
        restart: rng.bool(),
        ..Offer::default()
    };
    let (offer, packets) = (Body::Offer(offer), rng.u8(..4));
    let bodies = [
        offer,
        Body::Data,
        Body::Data,
        Body::Data,
        Body::Last { bytes },
        Body::Resume { handle },
        Body::Go { lane, packets },
        Body::Wake { handle },
    ];
    let body = bodies[rng.usize(..bodies.len())];
    let [source, destination] = [PEER, RANK].map(|rank| Rank::from_bits(rank as u32));
    let header = Header {
        destination,
        source,
        lane: rng.u8(..5),
        body,
    };
    let mut words: Vec<_> = header.emit().collect();
    let (at, bit) = (rng.usize(..words.len()), rng.u32(..32));
    words.extend((0..body.payload_bytes().div_ceil(4)).map(|_| rng.u32(..)));
    let mut kind = body.kind();
    match rng.u8(..10) {
        0 => words[at] ^= 1 << bit,
        1 => words[at] = rng.u32(..),
        2 => words.resize_with(rng.usize(1..150), || rng.u32(..)),
        3 => {
            kind = *rng.choice(Kind::ALL).unwrap();
            words[0] ^= route::KIND.put(kind.code() ^ body.kind().code());
        }
        _ => {}
    }
    (kind.channel(), words)
}

/// Each word must be taken.
fn feed(model: &mut Model, (channel, words): (Channel, Vec<u32>)) {
    let name = if channel == Channel::Request {
        "request"
    } else {
        "reply"
    };
    let [valid, ready, data, last] = ["tvalid", "tready", "tdata", "tlast"]
        .map(|it| model.port(&format!("link_in_{name}_{it}")));
    for (index, &word) in words.iter().enumerate() {
        model.set(valid, 1);
        model.set(data, word.into());
        model.set_bit(last, index + 1 == words.len());
        let is_taken = (0..2000).any(|_| {
            model.eval();
            let is_ready = model.is_high(ready);
            model.tick();
            is_ready
        });
        assert!(is_taken, "the link is stuck in {words:x?}");
    }
    model.set(valid, 0);
}

fn ram(model: &mut Model) -> Vec<u8> {
    let (handle, mut bytes) = (model.get("handle_0"), vec![0; RAM_BYTES as usize]);
    model.call("ram_dump", &[handle, 0], &mut bytes).unwrap();
    bytes
}

#[test]
fn fuzzed_packets_write_only_to_posted_buffers_and_never_stall_the_link() {
    let mut filled = 0;
    for seed in 0..40 * rankwire_mutator::seeds() {
        let mut rng = Rng::with_seed(seed);
        let mut room = |k: u32| {
            let size = [rng.u32(..9), rng.u32(..300), rng.u32(..900)][rng.usize(..3)];
            (2048 + 1024 * k + rng.u32(..8), size)
        };
        let rooms = [0, 1, 2, 3].map(&mut room);
        let mut program = issue(send(PEER, 9, room(5), 0));
        for (id, room) in (0..).zip(rooms) {
            program.extend(issue(flagged(
                receive(PEER, id, room, 0),
                Descriptor::ANY_TAG,
            )));
        }
        program.push(jal(0, 0));
        let mut model = start(&program, seed);
        for channel in ["request", "reply"] {
            model.set(&*format!("link_in_{channel}_tvalid"), 0);
            model.set(&*format!("link_out_{channel}_tready"), 1);
        }
        let before = ram(&mut model);
        (0..rng.u32(..300)).for_each(|_| model.tick());
        (0..150).for_each(|_| feed(&mut model, packet(&mut rng)));
        (0..1000).for_each(|_| model.tick());

        let mut after = ram(&mut model);
        for room in rooms.map(|(at, size)| at as usize..(at + size) as usize) {
            filled += u32::from(after[room.clone()].last().is_some_and(|&it| it != 0));
            after[room.clone()].copy_from_slice(&before[room]);
        }
        let stray = after.iter().zip(&before).position(|(new, old)| new != old);
        assert_eq!(stray, None, "seed {seed}, with receives at {rooms:?}");
    }
    assert!(
        filled > 40,
        "only {filled} buffers were filled to their ends"
    );
}
