//! Systems larger than any that is simulated whole. `tests/system/debugging.rs` has real ones.

use rankwire_protocol::{Key, MAX_RANKS, collective};

use super::*;
use crate::Size;
use crate::firmware::Wait;
use crate::plan::Kind;
use crate::run::{Cycles, Outcome, Ram, RankReport};

fn blocked(call: Call, direction: Direction, peer: Option<u32>) -> State {
    let Key { context, tag } = Key::parse(match call {
        Call::Barrier => collective::encode(call, collective::WORLD),
        _ => 0,
    });
    State::Blocked(Wait {
        call,
        direction,
        peer: peer.map(Rank::from_bits),
        tag: Some(tag),
        context,
    })
}

/// Each rank that is blocked in a send has a message of four bytes unmatched.
fn explained(state: impl Fn(u32) -> State) -> Report {
    let (size, peak) = (Size::kib(64), Size::kib(8));
    let ranks = (0..MAX_RANKS).map(|rank| RankReport {
        rank: Rank::from_bits(rank),
        kind: Kind::Processor,
        state: state(rank),
        ended: None,
        ram: Some(Ram { size, peak }),
        backtrace: Vec::new(),
    });
    let mut report = Report::new(Outcome::Deadlock, Cycles(9), ranks.collect());
    let unmatched = report.ranks.iter().filter_map(|it| match it.state {
        State::Blocked(wait) if wait.call == Call::Send => Some(Unmatched {
            direction: wait.direction,
            rank: it.rank,
            peer: wait.peer,
            tag: wait.tag,
            context: wait.context,
            bytes: Some(4),
            mode: Mode::Standard,
            count: 1,
            site: None,
        }),
        _ => None,
    });
    let (unmatched, count) = (unmatched.collect(), MAX_RANKS as usize);
    let (alternatives, mpes) = (vec![vec![]; count], vec![MpeConfig::default(); count]);
    explain(&mut report, unmatched, &alternatives, &mpes);
    report
}

#[track_caller]
fn assert_briefly_says(report: &Report, phrases: &[&str]) {
    let text = report.to_string();
    assert!(text.lines().count() < 24 && text.len() < 2000, "{text}");
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
    }
}

#[test]
fn a_ring_of_all_ranks_is_one_group_and_one_cycle() {
    let next = |rank| Some((rank + 1) % MAX_RANKS);
    let report = explained(|rank| blocked(Call::Send, Direction::Send, next(rank)));
    let phrases = ["ranks 0 to 1023", "-> 1017 more -> rank 0", "`buffers`"];
    assert_briefly_says(&report, &phrases);
    assert_eq!(report.deadlock.unwrap().cycle.len(), 1024);
}

#[test]
fn the_one_rank_that_misses_a_barrier_stands_out() {
    let report = explained(|rank| match rank {
        700 => blocked(Call::Receive, Direction::Receive, None),
        _ => blocked(Call::Barrier, Direction::Receive, Some(rank ^ 1)),
    });
    let phrases = [
        "ranks 0 to 699 and 701 to 1023",
        "rank 0 -> rank 700 -> rank 0",
        "rank 700 did not reach the barrier",
    ];
    assert_briefly_says(&report, &phrases);
}

#[test]
fn a_chain_that_ends_at_an_exit_is_no_cycle() {
    let report = explained(|rank| match rank {
        1023 => State::Exited(0),
        _ => blocked(Call::Receive, Direction::Receive, Some(rank + 1)),
    });
    assert_briefly_says(
        &report,
        &["rank 1022 waits for rank 1023, which has exited"],
    );
    assert_eq!(report.deadlock.unwrap().cycle, []);
}
