//! A report as JSON. `docs/simulation.md` lists the keys.

use rankwire_protocol::{Rank, Tag};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{Deadlock, Outcome, Profile, RankReport, Report, State};
use crate::firmware::Direction;
use crate::plan::Pattern;

/// It changes only if a key goes, or changes its meaning.
const VERSION: u32 = 1;

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let failed = match self.outcome {
            Outcome::Failed(rank) => Some(rank.get()),
            _ => None,
        };
        let breach = self.breach.as_ref().map(|breach| {
            json!({
                "rule": breach.rule.number(),
                "cycle": breach.cycle,
                "port": breach.port,
                "what": breach.what,
                "packet": breach.packet,
            })
        });
        let spans = self.spans.iter().map(|span| {
            let words = span.traffic.between_ranks().words;
            json!({ "start": span.start.0, "cycles": span.cycles.0, "words_moved": words })
        });
        let mut report = json!({
            "version": VERSION,
            "breach": breach,
            "outcome": self.outcome.name(),
            "cycles": self.cycles.0,
            "failed_rank": failed,
            "dead_link": self.dead_link,
            "spans": spans.collect::<Value>(),
            "hints": self.hints,
            "deadlock": self.deadlock.as_ref().map(Deadlock::json),
            "profile": self.profile.as_ref().map(Profile::json),
            "ranks": self.ranks.iter().map(rank).collect::<Value>(),
        });
        self.add_traffic(&mut report);
        report.serialize(serializer)
    }
}

fn rank(report: &RankReport) -> Value {
    let mut object = state(&report.state);
    object["rank"] = report.rank.get().into();
    object["kind"] = report.kind.name().into();
    object["summary"] = report.state.to_string().into();
    if !report.backtrace.is_empty() {
        object["backtrace"] = json!(report.backtrace);
    }
    if let Some(ended) = report.ended {
        object["ended"] = ended.0.into();
    }
    if let Some(ram) = report.ram {
        object["memory"] = ram.size.bytes().into();
        object["peak_ram"] = ram.peak.bytes().into();
    }
    object
}

fn state(state: &State) -> Value {
    let numbers = |ranks: &[Rank]| ranks.iter().map(|rank| rank.get()).collect::<Value>();
    let pattern = |pattern: &Pattern| json!({ "peer": pattern.source.map(Rank::get), "tag": pattern.tag.map(Tag::get) });
    match state {
        State::Waiting(waits) => json!({
            "state": "waiting",
            "receiving": waits.receiving.iter().map(pattern).collect::<Value>(),
            "sending": numbers(&waits.sending),
            "unread": waits.unread.iter().map(pattern).collect::<Value>(),
        }),
        State::Faulted(_) => json!({ "state": "faulted" }),
        State::Exited(status) => json!({ "state": "exited", "status": status }),
        State::Panicked => json!({ "state": "panicked" }),
        State::Trapped(trap, function) => json!({
            "state": "trapped",
            "cause": trap.cause.to_string(),
            "pc": trap.pc,
            "address": trap.address,
            "function": function,
        }),
        State::Blocked(wait) => json!({
            "state": "blocked",
            "call": wait.call.to_string(),
            "direction": match wait.direction {
                Direction::Send => "send",
                Direction::Receive => "receive",
            },
            "peer": wait.peer.map(Rank::get),
            "tag": wait.tag.map(Tag::get),
            "context": wait.context.get(),
        }),
        State::Asleep(at) => json!({ "state": "asleep", "pc": at.pc, "function": at.function }),
        State::Running(at) => json!({ "state": "running", "pc": at.pc, "function": at.function }),
        State::Idle => json!({ "state": "idle" }),
        State::Busy { receiving, sending } => json!({
            "state": "busy",
            "receiving": numbers(receiving),
            "sending": numbers(sending),
        }),
        State::Malformed => json!({ "state": "malformed" }),
    }
}
