//! What ranks asked of the library, call by call. `docs/traces.md` defines the format.
//!
//! ```
//! use rankwire_sim::trace::{Event, Op};
//!
//! let line = r#"{"rank": 0, "op": "send", "peer": 1, "tag": 7, "bytes": 4}"#;
//! let event: Event = serde_json::from_str(line)?;
//! assert_eq!((event.op, event.bytes), (Op::Send, Some(4)));
//! # Ok::<(), serde_json::Error>(())
//! ```

mod number;
mod op;
mod timeline;

use std::io::{self, Write};

use rankwire_protocol::{Context, Rank, Tag};
use serde::{Deserialize, Serialize};

pub use op::{Mode, Op};
pub use timeline::Timeline;

use crate::cosim::Cycles;

/// The version of the format, which is also that of a line that gives none.
pub const VERSION: u32 = 1;

/// One line of a trace. Ranks have their numbers in the world.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// Who made the call.
    #[serde(with = "number")]
    pub rank: Rank,
    /// Which call.
    pub op: Op,
    /// The other rank: of a receive that has ended, the one that matched.
    #[serde(default, skip_serializing_if = "is_default", with = "number")]
    pub peer: Option<Rank>,
    /// The tag, likewise.
    #[serde(default, skip_serializing_if = "is_default", with = "number")]
    pub tag: Option<Tag>,
    /// The length, likewise.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bytes: Option<u32>,
    /// The communicator.
    #[serde(default, skip_serializing_if = "is_default", with = "number")]
    pub context: Context,
    /// Of a collective: it tells apart communicators that have the same context.
    #[serde(default, skip_serializing_if = "is_default")]
    pub group: u32,
    /// When a send may end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mode: Mode,
    /// The name, unique within its rank, of the request that it starts or ends.
    #[serde(default, skip_serializing_if = "is_default")]
    pub request: Option<u64>,
    /// It is fire and forget: only a fence waits for it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub detached: bool,
    /// What a receive or a probe would have accepted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub asked: Option<Envelope>,
    /// What the receiving half of a send-receive got.
    #[serde(default, skip_serializing_if = "is_default")]
    pub received: Option<Envelope>,
    /// The root of a collective that has one.
    #[serde(default, skip_serializing_if = "is_default", with = "number")]
    pub root: Option<Rank>,
    /// A rank that it names is an engine, which has no lines.
    #[serde(default, skip_serializing_if = "is_default")]
    pub engine: bool,
    /// The run ended during the call.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unfinished: bool,
    /// When the call began.
    #[serde(default, skip_serializing_if = "is_default", with = "number")]
    pub cycles: Option<Cycles>,
    /// When it returned.
    #[serde(default, skip_serializing_if = "is_default", with = "number")]
    pub end: Option<Cycles>,
    /// The source file that made it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub file: Option<String>,
    /// The line there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub line: Option<u32>,
    #[serde(default, skip_serializing)]
    version: number::Version,
}

/// A message, or what a receive accepts, where `None` is a wildcard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Envelope {
    /// The other rank.
    #[serde(with = "number")]
    pub peer: Option<Rank>,
    /// The tag.
    #[serde(with = "number")]
    pub tag: Option<Tag>,
    /// The length, or the room.
    pub bytes: Option<u32>,
}

impl Event {
    /// One that says no more than this.
    pub fn new(rank: Rank, op: Op) -> Self {
        Self {
            rank,
            op,
            ..Self::default()
        }
    }

    /// Its `peer`, `tag` and `bytes`.
    #[doc(hidden)]
    pub fn envelope(&self) -> Envelope {
        let Self {
            peer, tag, bytes, ..
        } = *self;
        Envelope { peer, tag, bytes }
    }

    /// Sets those three.
    #[doc(hidden)]
    pub fn set_envelope(&mut self, envelope: Envelope) {
        (self.peer, self.tag, self.bytes) = (envelope.peer, envelope.tag, envelope.bytes);
    }

    /// Writes it as a line of a trace.
    pub fn write(&self, mut file: impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut file, self)?;
        file.write_all(b"\n")
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Result<Event, String> {
        serde_json::from_str(line).map_err(|error| error.to_string())
    }

    #[test]
    fn a_line_is_written_as_it_was_read() {
        for line in [
            r#"{"rank":0,"op":"send","peer":1,"tag":0,"bytes":0}"#,
            r#"{"rank":1,"op":"irecv","request":3,"asked":{"peer":null,"tag":7,"bytes":8}}"#,
            r#"{"rank":1023,"op":"reduce_scatter","context":2,"cycles":5000000000}"#,
            r#"{"rank":2,"op":"isend","mode":"synchronous","detached":true}"#,
        ] {
            assert_eq!(serde_json::to_string(&read(line).unwrap()).unwrap(), line);
        }
    }

    #[test]
    fn an_unknown_key_is_ignored_but_what_cannot_be_understood_is_refused() {
        let with = |more: &str| read(&format!(r#"{{"rank":0,"op":"send",{more}}}"#));
        assert!(with(r#""colour":1,"version":1"#).is_ok());
        for (more, cause) in [
            (r#""version":2"#, "version 2"),
            (r#""peer":1024"#, "1024 is too large for a rank"),
            (r#""tag":16777216"#, "too large for a tag"),
            (r#""tag":-1"#, "-1"),
        ] {
            let error = with(more).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
