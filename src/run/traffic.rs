//! A run's traffic, in its summary and its report.

use std::fmt;

use rankwire_protocol::Rank;
use serde_json::{Value, json};

use super::{Amount, Cycles, Link, Report, fold};
use crate::prose::listed;

/// How many links the summary names.
const BUSIEST: usize = 3;

impl Report {
    /// A line for each of the first ranks that have any, and one for the busiest links.
    pub(super) fn write_traffic(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = |count| Cycles(count).to_string();
        let mut rows = Vec::new();
        for rank in self.ranks.iter().map(|report| report.rank) {
            let (sent, received) = (self.traffic.sent_by(rank), self.traffic.received_by(rank));
            let counts = [sent.messages, sent.bytes, received.messages, received.bytes];
            if counts != [0; 4] {
                rows.push((format!("rank {rank}"), counts.map(number)));
            }
        }
        let more = rows.len().saturating_sub(fold::LINES);
        rows.truncate(fold::LINES);
        if !rows.is_empty() {
            let heading = ["messages sent", "bytes", "received", "bytes"];
            rows.insert(0, ("traffic".into(), heading.map(String::from)));
        }
        for (name, [sent, bytes_sent, received, bytes]) in rows {
            writeln!(
                f,
                "{name:9}  {sent:>13}  {bytes_sent:>13}  {received:>13}  {bytes:>13}"
            )?;
        }
        if more > 0 {
            writeln!(f, "and {more} more, which --report lists")?;
        }

        let links = self.traffic.links();
        let load = |&(link, words): &(Link, u64)| {
            let rate = words as f64 / self.cycles.0 as f64;
            format!("{link} ({} words, {rate:.2} a cycle)", number(words))
        };
        match listed(links.iter().take(BUSIEST).map(load), "and") {
            busiest if busiest.is_empty() => Ok(()),
            busiest => writeln!(f, "busiest links: {busiest}"),
        }
    }

    /// Adds the traffic to the report's JSON `object`.
    pub(super) fn add_traffic(&self, object: &mut Value) {
        let amount =
            |it: Amount| json!({ "messages": it.messages, "bytes": it.bytes, "words": it.words });
        for rank in self.ranks.iter().map(|report| report.rank) {
            let own = &mut object["ranks"][rank.get() as usize];
            own["sent"] = amount(self.traffic.sent_by(rank));
            own["received"] = amount(self.traffic.received_by(rank));
        }
        let link = |(link, words): (Link, u64)| {
            let (from, to) = link.ends();
            json!({ "from": from.map(Rank::get), "to": to.map(Rank::get), "words": words })
        };
        object["links"] = self.traffic.links().into_iter().map(link).collect();
    }
}
