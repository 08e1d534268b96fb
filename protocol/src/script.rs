//! What a rank is to do under a plan of its buffers.
//!
//! A script is a list of [`Entry`]. The host puts it after the program's arguments, aligned to a word.

use crate::Field;

/// A word of the fields below, and a tag or a count.
pub type Entry = [u32; 2];

const fn field(name: &'static str, offset: u32, width: u32) -> Field {
    Field {
        name,
        offset,
        width,
    }
}

/// The other rank of a send or a receive.
pub const PEER: Field = field("PEER", 0, 10);
const CUE: Field = field("CUE", 10, 4);
/// The call may block.
pub const BLOCKS: Field = field("BLOCKS", 14, 1);
/// Of a send: it must be synchronous. Of a receive: its source may be any.
pub const SYNCHRONOUS_OR_ANY_SOURCE: Field = field("SYNCHRONOUS_OR_ANY_SOURCE", 15, 1);
/// Its tag may be any.
pub const ANY_TAG: Field = field("ANY_TAG", 16, 1);
/// The plan counts on a buffer for this send,
pub const BUFFERED: Field = field("BUFFERED", 17, 1);
/// which holds so many bytes.
pub const ROOM: Field = field("ROOM", 18, 9);

/// What an entry asks for. The last of a script is one of the first three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// The program starts nothing more.
    End,
    /// It may go on as it likes.
    Free,
    /// Likewise, and the library keeps a copy of each blocking send, which so returns at once.
    Ample,
    /// The library inserts a barrier.
    Barrier,
    /// The last [`PEER`] entries hold again, as many times as the count. Loops do not nest.
    Repeat,
    /// The program starts a send.
    Send,
    /// It starts a receive.
    Receive,
    /// It calls a collective.
    Collective,
    /// It does one of those three.
    Any,
}

impl Cue {
    /// Its entry, with these other `fields`.
    pub const fn entry(self, fields: u32, number: u32) -> Entry {
        [CUE.put(self as u32) | fields, number]
    }

    /// That of an entry.
    pub fn of([word, _]: Entry) -> Self {
        use Cue::*;
        let all = [
            End, Free, Ample, Barrier, Repeat, Send, Receive, Collective, Any,
        ];
        all.get(CUE.get(word) as usize).copied().unwrap_or(End)
    }
}
