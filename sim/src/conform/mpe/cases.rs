//! The cases. Each directed one runs at full speed, and again with gaps and back-pressure.

use fastrand::Rng;
use rankwire_protocol::{MAX_RANKS, PACKET_BYTES, Rank};

use super::Sizes;
use super::script::{Noise, Script, Setback, Spill};
use super::writer::{LENGTHS, Writer};
use crate::conform::pick;
use crate::conform::time::Delay;

type Recipe = (&'static str, fn(&mut Writer));

const DIRECTED: &[Recipe] = &[
    ("send-lengths", send_lengths),
    ("receive-lengths", receive_lengths),
    ("capacities", capacities),
    ("back-to-back", back_to_back),
    ("wildcards", wildcards),
    ("full-tables", full_tables),
    ("receive-meets-message", receive_meets_message),
    ("withdrawal-meets-resume", withdrawal_meets_resume),
    ("stalls", stalls),
    ("slow-takers", slow_takers),
    ("refusals", refusals),
    ("retry-meets-offer", retry_meets_offer),
    ("wake-meets-spill", wake_meets_spill),
    ("short-packets", short_packets),
    ("malformed", malformed),
    (MANY_RANKS, many_ranks),
    (RESET, both_ways),
];
const RANDOM: &[Recipe] = &[
    ("random", both_ways),
    ("random-sends", |w| w.any_sends(24)),
    ("random-receives", |w| {
        w.any_arrivals(24 + w.sizes.envelopes)
    }),
    ("random-malformed", |w| {
        w.script.noise = pick(&mut w.rng, &[Noise::Sparse, Noise::Dense]);
        both_ways(w);
    }),
];
const MANY_RANKS: &str = "many-ranks";
const RESET: &str = "reset";
/// The lives of that case which a reset cuts off.
const RESETS: usize = 24;

/// One case of the bench.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    recipe: Recipe,
    paced: bool,
    round: Option<usize>,
}

impl Case {
    /// The usual number of rounds.
    pub const ROUNDS: usize = 8;

    /// The directed cases, and so many rounds of the random ones. The first round leads, since it
    /// finds most faults soonest.
    pub fn all(rounds: usize) -> impl Iterator<Item = Self> {
        let random = |round| {
            RANDOM.iter().map(move |&recipe| Self {
                recipe,
                paced: round % 4 != 0,
                round: Some(round),
            })
        };
        let directed = |paced| {
            DIRECTED.iter().map(move |&recipe| Self {
                recipe,
                paced,
                round: None,
            })
        };
        let mut rounds = (1..=rounds).map(random);
        let first = rounds.next().into_iter().flatten();
        first
            .chain([false, true].into_iter().flat_map(directed))
            .chain(rounds.flatten())
    }

    /// Such as `wildcards`, `wildcards-paced` or `random-3`.
    pub fn name(&self) -> String {
        match (self.recipe.0, self.round) {
            (name, Some(round)) => format!("{name}-{round}"),
            (name, None) if self.paced => format!("{name}-paced"),
            (name, None) => name.into(),
        }
    }

    pub(super) fn scripts(&self, sizes: Sizes, rng: &mut Rng) -> Vec<Script> {
        let (name, write) = self.recipe;
        let lives = if name == RESET { RESETS + 1 } else { 1 };
        let ranks = if name == MANY_RANKS {
            MAX_RANKS
        } else {
            pick(rng, &[5, 8, 13, 37])
        };
        let script = |life| {
            let mut writer = Writer::new(sizes, ranks, self.paced, rng.fork());
            if life > 0 {
                writer.rest();
            }
            write(&mut writer);
            writer.script.cut = (life + 1 < lives).then(|| rng.u64(60..500));
            writer.script
        };
        (0..lives).map(script).collect()
    }
}

fn both_ways(w: &mut Writer) {
    w.any_sends(12);
    w.any_arrivals(12);
}

/// Each length is sent declared, and then undeclared and held, with an empty last word.
fn send_lengths(w: &mut Writer) {
    for bytes in LENGTHS {
        w.send(0, bytes);
        let send = w.send(1, bytes);
        (send.message.declared, send.message.hollow_end) = (None, true);
        (send.setbacks, send.message.delay) = (vec![Setback::Hold], Delay::Cycles(3));
    }
}

/// Each length comes before its receive, and after.
fn receive_lengths(w: &mut Writer) {
    let (peer, eager) = (w.peers[0], w.sizes.eager);
    for bytes in LENGTHS.into_iter().chain([eager, eager + 1]) {
        w.arrival(peer, 0, bytes);
        w.rest();
        w.receive(peer, 0);
        w.receive(peer, 0);
        w.rest();
        w.arrival(peer, 0, bytes).message.hollow_end = true;
        w.rest();
    }
}

fn capacities(w: &mut Writer) {
    let peer = w.peers[0];
    for capacity in [0, 1, 2, 3, 4, 5, 255, 256, 257, 512, 515_u32] {
        for bytes in [
            capacity.saturating_sub(1),
            capacity,
            capacity + 1,
            capacity + 300,
        ] {
            w.receive(peer, 0).capacity = capacity;
            w.arrival(peer, 0, bytes as usize).message.hollow_end = capacity % 2 == 0;
        }
        w.rest();
    }
}

/// One-word packets follow the tails of others: `Pause` among requests, and most replies.
fn back_to_back(w: &mut Writer) {
    for bytes in [0, 1, 4, 256, 257, 512] {
        for peer in 0..3 {
            w.receive(w.peers[peer], 0);
        }
        w.rest();
        for peer in 0..3 {
            let arrival = w.arrival(w.peers[peer], 0, bytes);
            (arrival.eager, arrival.message.stalls) = (arrival.eager && peer == 0, vec![256, 0]);
            arrival.message.delay = Delay::Cycles(0);
            w.send(peer, bytes);
            w.send(peer, 0);
        }
        w.rest();
    }
}

/// Messages that differ from a pattern in one bit come before the one that it matches.
fn wildcards(w: &mut Writer) {
    for variant in 1..=32 {
        let [near, far, _] = w.peers;
        let (any_source, any_tag) = (variant % 4 >= 2, variant % 2 == 1);
        let mut steps = [true, false];
        w.rng.shuffle(&mut steps);
        for posts in steps {
            if posts {
                let pattern = w.receive(near, 0).pattern.iter_mut();
                pattern.for_each(|it| (it.any_source, it.any_tag) = (any_source, any_tag));
            } else {
                for (peer, variant) in [(near, variant), (far, 0), (near, 0)] {
                    w.arrival(peer, variant, 4);
                }
            }
            w.rest();
        }
        for _ in 0..2 {
            w.take().delay = Delay::Cycles(0);
            w.rest();
        }
    }
}

/// More messages come than it has room for, and are received from the last to the first.
fn full_tables(w: &mut Writer) {
    for bytes in [3, 300] {
        let count = w.sizes.envelopes.max(w.sizes.buffers) + 6;
        let name = |w: &Writer, number: usize| (w.peers[number % 3], number as u32 / 3 % 33);
        for number in 0..count {
            let (peer, variant) = name(w, number);
            w.arrival(peer, variant, bytes).restless = number % 5 == 4;
        }
        for number in (0..count).rev() {
            w.rest();
            let (peer, variant) = name(w, number);
            w.receive(peer, variant);
        }
        w.rest();
    }
    // Taken envelopes keep their buffers, until there are none. Claims then free them in any order.
    let turns = w.sizes.buffers as u32 + 2;
    for _ in 0..8 * turns {
        w.arrival(w.peers[0], 0, w.sizes.eager.min(9));
        w.at.cycles += 20;
        let cycles = w.rng.u32(..80 * turns);
        w.take().delay = Delay::Cycles(cycles);
        w.at.cycles += 20;
    }
    (0..3 * w.sizes.lanes)
        .for_each(|number| w.send(number % 2, 5).setbacks = vec![Setback::Hold, Setback::Refuse]);
}

fn receive_meets_message(w: &mut Writer) {
    for (offset, bytes) in (0..20).flat_map(|offset| [(offset, 0), (offset, 24), (offset, 257)]) {
        w.rest();
        w.at.cycles = 8;
        w.arrival(w.peers[0], 0, bytes);
        w.at.cycles = offset;
        w.receive(w.peers[0], 0);
    }
}

fn withdrawal_meets_resume(w: &mut Writer) {
    for offset in 0..20 {
        let arrival = w.arrival(w.peers[0], 0, 260);
        (arrival.message.stalls, arrival.message.delay) =
            (vec![256 * (offset as usize % 2)], Delay::Rest(10));
        w.receive(w.peers[0], 0).withdraw = Some(Delay::Rest(offset));
        (0..3).for_each(|_| w.rest());
    }
}

/// Producers, consumers and grants stop until the engine has done all that it can.
fn stalls(w: &mut Writer) {
    for (number, stall) in [0, 4, 256, 300, 512].into_iter().enumerate() {
        let send = w.send(0, 900);
        (send.message.stalls, send.pushy) = (vec![stall], number % 2 == 0);
        send.message.declared = send.message.declared.filter(|_| number > 1);
        w.send(0, 8);
        let send = w.send(1, 1100);
        (send.window, send.grants) = (1 + number as u8 % 2, Delay::Rest(0));
        w.arrival(w.peers[0], 0, 1100).message.stalls = vec![stall];
        w.arrival(w.peers[1], 0, 8);
        w.receive(w.peers[0], 0).unwanted = Some(Delay::Rest(30));
        w.receive(w.peers[1], 0);
        (0..3).for_each(|_| w.rest());
    }
}

/// Every lane matches at once, while envelopes and replies wait to be taken.
fn slow_takers(w: &mut Writer) {
    w.script.sluggish = true;
    for round in 0..24 {
        let mut variants: Vec<_> = (0..w.sizes.lanes as u32).collect();
        for &variant in &variants {
            w.receive(w.peers[0], variant);
        }
        w.rest();
        w.rng.shuffle(&mut variants);
        for variant in variants {
            w.arrival(w.peers[0], variant, 4).eager = round % 3 > 0;
        }
        w.rest();
    }
}

/// Several messages to one rank are refused round after round.
fn refusals(w: &mut Writer) {
    for round in 0..12 {
        for _ in 0..2 + round % 3 {
            w.send(0, 4).setbacks = vec![Setback::Refuse; 3];
        }
        (0..4).for_each(|_| w.rest());
    }
}

fn retry_meets_offer(w: &mut Writer) {
    for (offset, peer) in (0..16).flat_map(|offset| [(offset, 0), (offset, 1)]) {
        let send = w.send(peer, 4);
        (send.setbacks, send.message.delay) = (vec![Setback::Refuse], Delay::Rest(8));
        w.rest();
        w.at.cycles = offset;
        w.send(peer, 4).setbacks = vec![Setback::Refuse];
        w.send(peer, 0);
        (0..2).for_each(|_| w.rest());
    }
    let second = w.peers[1];
    w.script
        .sends
        .iter_mut()
        .for_each(|send| send.managed = send.message.peer == second);
}

fn wake_meets_spill(w: &mut Writer) {
    w.script.spill = Spill::Always;
    for (offset, bytes) in (0..8).flat_map(|offset| [(offset, 4), (offset, 600)]) {
        let send = w.send(0, bytes);
        (send.managed, send.setbacks) = (true, vec![Setback::Hold; 2]);
        send.message.delay = Delay::Cycles(if bytes > 4 { 112 + 2 * offset } else { offset });
        w.rest();
    }
}

fn short_packets(w: &mut Writer) {
    for bytes in [0, 4, 128, 252, 256, 260, 512] {
        for posted in [true, false, true, false] {
            let eager = w.rng.bool() && bytes < PACKET_BYTES;
            let missing = w.rng.u32(1..=PACKET_BYTES - bytes % PACKET_BYTES);
            w.at.cycles = 20;
            let arrival = w.arrival(w.peers[0], 0, bytes as usize);
            (arrival.eager, arrival.missing) = (eager, missing);
            w.at.cycles = if posted { 0 } else { 120 };
            w.receive(w.peers[0], 0);
            w.rest();
        }
    }
}

/// Short exchanges, each with one malformed packet, and then streams that run out of credit.
fn malformed(w: &mut Writer) {
    w.script.noise = Noise::Sparse;
    for round in 0..96 {
        if round % 2 == 0 {
            w.arrival(w.peers[0], 0, round / 2 % 7).eager = round % 4 == 0;
            w.at.cycles = 30 * (round as u32 % 3);
            w.receive(w.peers[0], 0);
        } else {
            let send = w.send(0, 4);
            send.message.delay = Delay::Cycles(4);
            send.setbacks = [Setback::Hold, Setback::Refuse][..round % 3].to_vec();
        }
        w.rest();
    }
    for _ in 0..4 {
        w.arrival(w.peers[0], 0, 4400);
        w.receive(w.peers[0], 0).unwanted = Some(Delay::Rest(0));
        (0..2).for_each(|_| w.rest());
    }
}

/// Ranks with each bit set are refused, and each must get its `Retry`.
fn many_ranks(w: &mut Writer) {
    let own = [w.script.rank, w.script.bystander];
    let ranks = (0..10)
        .flat_map(|bit| [1 << bit, MAX_RANKS - 1 - (1 << bit)])
        .chain([0, MAX_RANKS - 1]);
    let ranks: Vec<_> = ranks
        .map(Rank::from_bits)
        .filter(|rank| !own.contains(rank))
        .collect();
    for &rank in &ranks {
        w.arrival(rank, 0, 4);
        w.send(0, 4).message.peer = rank;
    }
    for &rank in ranks.iter().rev() {
        w.rest();
        w.receive(rank, 0);
    }
}
