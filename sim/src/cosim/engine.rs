//! Reads an engine's state from the ports of its tile.

use rankwire_protocol::{Rank, Tag};

use super::top::port;
use super::{Engine, Fault};
use crate::verilated::Model;

/// What Verilator says when an assertion fails, before the scope.
const ASSERTION: &str = " Assertion failed in ";

/// A built-in engine lacks all but the first three of the ports.
pub(super) fn state(model: &Model, rank: Rank) -> Engine {
    let high_bits = |name| {
        let port = port(model, rank, name);
        let is_high = |&bit: &usize| model.get_field(port, bit, 1) != 0;
        (0..port.width()).filter(is_high).collect()
    };
    let read = |name: &str| Some(model.get(model.find_port(&format!("rank{rank}_{name}"))?) as u32);
    let is_high = |name: &str| read(name) == Some(1);
    let issued = |input| {
        let status = |member: &str| read(&format!("statuses_{input}_{member}"));
        let known = |member| status(member).filter(|_| status(&format!("any_{member}")) == Some(0));
        let (source, tag) = (
            known("source").map(Rank::from_bits),
            known("tag").map(Tag::from_bits),
        );
        (status("posted")? == 1).then_some((input, source, tag))
    };
    let addressed = |output| Some((output, Rank::from_bits(read(&format!("latest_{output}"))?)));
    let ports = 0..port(model, rank, "waiting_to_send").width();
    let faults = [("failed", Fault::Error), ("bad_rank", Fault::BadRank)];
    Engine {
        busy: is_high("busy"),
        waiting_to_receive: high_bits("waiting_to_receive"),
        waiting_to_send: high_bits("waiting_to_send"),
        issued: ports.clone().filter_map(issued).collect(),
        addressed: ports.filter_map(addressed).collect(),
        quiet: is_high("quiet"),
        fault: (faults.into_iter()).find_map(|(port, fault)| is_high(port).then_some(fault)),
    }
}

/// Finds the first failed assertion in what a model printed: a line such as
/// `[95] %Error: k.v:3: Assertion failed in TOP.rankwire_system.rank1.kernel: words`. Returns what
/// came before it, the rank, and `k.v:3: words`.
pub(super) fn assertion(output: &str) -> Option<(&str, Rank, String)> {
    let (before, after) = output.split_once(ASSERTION)?;
    let (earlier, line) = before.split_at(before.rfind('\n').map_or(0, |end| end + 1));
    let place = line.split_once(": ")?.1;
    let rest = after.lines().next()?;
    let (scope, words) = rest
        .split_once(": ")
        .unwrap_or((rest, "an assertion failed"));
    let rank = scope
        .split('.')
        .find_map(|part| part.strip_prefix("rank")?.parse().ok())?;
    Some((earlier, Rank::new(rank)?, format!("{place} {words}")))
}
