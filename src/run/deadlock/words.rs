//! A deadlock's causes in words, and as JSON.

use std::fmt;

use rankwire_protocol::{Context, Rank, Tag};
use serde_json::{Value, json};

use super::{Deadlock, Mismatch, NearMiss, Unmatched};
use crate::firmware::Direction;
use crate::prose::counted;

/// How many of each list are displayed.
const SHOWN: usize = 6;

/// Each line begins with a newline.
impl fmt::Display for Deadlock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [first, rest @ ..] = &self.cycle[..] {
            write!(f, "\ncycle of waits: rank {first}")?;
            (rest.iter().take(SHOWN)).try_for_each(|rank| write!(f, " -> rank {rank}"))?;
            if rest.len() > SHOWN {
                write!(f, " -> {} more", rest.len() - SHOWN)?;
            }
            write!(f, " -> rank {first}")?;
        }
        let abandoned = (self.abandoned.iter())
            .map(|(rank, exited)| format!("rank {rank} waits for rank {exited}, which has exited"));
        list(f, "dead end", abandoned)?;
        for (title, direction) in [
            ("unmatched message", Direction::Send),
            ("unmatched receive", Direction::Receive),
        ] {
            let unmatched = self.unmatched.iter();
            list(f, title, unmatched.filter(|it| it.direction == direction))?;
        }
        list(f, "near miss", self.near_misses.iter())
    }
}

fn list(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    mut items: impl Iterator<Item = impl fmt::Display>,
) -> fmt::Result {
    (items.by_ref().take(SHOWN)).try_for_each(|item| write!(f, "\n{title}: {item}"))?;
    match items.count() {
        0 => Ok(()),
        more => write!(f, "\n{title}: and {more} more, which --report lists"),
    }
}

impl Unmatched {
    fn peer(&self) -> String {
        (self.peer).map_or("any rank".into(), |rank| format!("rank {rank}"))
    }

    fn tag(&self) -> String {
        (self.tag).map_or("any tag".into(), |tag| format!("tag {tag}"))
    }

    fn json(&self) -> Value {
        json!({
            "op": if self.direction == Direction::Send { "send" } else { "recv" },
            "rank": self.rank.get(),
            "peer": self.peer.map(Rank::get),
            "tag": self.tag.map(Tag::get),
            "context": self.context.get(),
            "bytes": self.bytes,
            "count": self.count,
            "file": self.site.as_ref().map(|it| &it.file),
            "line": self.site.as_ref().map(|it| it.line),
        })
    }
}

fn communicator(context: Context) -> String {
    match context.get() {
        0 => "the world".into(),
        other => format!("context {other}"),
    }
}

impl fmt::Display for Unmatched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let way = match self.direction {
            Direction::Send => "to",
            Direction::Receive => "from",
        };
        let (rank, peer, tag) = (self.rank, self.peer(), self.tag());
        write!(f, "rank {rank} {way} {peer}, {tag}")?;
        if self.context != Context::default() {
            write!(f, ", in {}", communicator(self.context))?;
        }
        if let Some(bytes) = self.bytes {
            write!(f, ", {}", counted(bytes as usize, "byte"))?;
        }
        if self.count > 1 {
            write!(f, ", {} times", self.count)?;
        }
        (self.site.iter()).try_for_each(|site| write!(f, ", at {}", site.place()))
    }
}

impl fmt::Display for NearMiss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { send, receive, .. } = self;
        let (sends, waits) = match self.mismatch {
            Mismatch::Tag => (send.tag(), format!("for {}", receive.tag())),
            Mismatch::Communicator => (
                format!("in {}", communicator(send.context)),
                format!("in {}", communicator(receive.context)),
            ),
            Mismatch::Source | Mismatch::Destination => (
                format!("to {}", send.peer()),
                format!("for {}", receive.peer()),
            ),
        };
        let (sender, receiver) = (send.rank, receive.rank);
        write!(
            f,
            "rank {sender} sends {sends}, rank {receiver} waits {waits}"
        )
    }
}

impl Deadlock {
    pub(in crate::run) fn json(&self) -> Value {
        let abandoned =
            |&(rank, exited): &(Rank, Rank)| json!({ "rank": rank.get(), "exited": exited.get() });
        let miss = |it: &NearMiss| {
            json!({
                "differs": format!("{:?}", it.mismatch).to_lowercase(),
                "summary": it.to_string(),
                "send": it.send.json(),
                "receive": it.receive.json(),
            })
        };
        json!({
            "cycle": self.cycle.iter().map(|rank| rank.get()).collect::<Value>(),
            "abandoned": self.abandoned.iter().map(abandoned).collect::<Value>(),
            "unmatched": self.unmatched.iter().map(Unmatched::json).collect::<Value>(),
            "near_misses": self.near_misses.iter().map(miss).collect::<Value>(),
        })
    }
}
