//! How a program asks a simulator for standard input, files and arrays, and marks a span of time.
//!
//! It stores the address of a [`Request`] in its [`Record`](crate::boot::Record), and writes
//! [`DOORBELL`] to standard error. The answer is in RAM once the console has taken that byte.

/// The byte that announces a request. With no request waiting, it is output like any other.
pub const DOORBELL: u8 = 0;
/// The most bytes in a path.
pub const MAX_PATH: u32 = 4096;
/// The most files that one rank can have open.
pub const MAX_FILES: usize = 256;
/// The descriptor of standard input.
pub const INPUT: u32 = 0;
/// The first descriptor of a file. Those between are the console's.
pub const FIRST_FILE: u32 = 3;

/// Little-endian words in the program's RAM.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Request {
    /// An [`Operation`].
    pub operation: u32,
    /// As the operation lists them. A path is the address of bytes that end with a zero.
    pub arguments: [u32; 3],
    /// From the host: what POSIX's call would return, or its `errno` negated.
    pub result: i32,
}

/// What a request asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Operation {
    /// Path, [`flags`].
    Open,
    /// Descriptor.
    Close,
    /// Descriptor, address, bytes.
    Read,
    /// Descriptor, address, bytes.
    Write,
    /// Descriptor, signed offset, and 0, 1 or 2 for the start, the present place or the end.
    Seek,
    /// Path.
    Remove,
    /// Path, path.
    Rename,
    /// Path. It gives a file's length, and `EISDIR` for a folder.
    Measure,
    /// Path.
    MakeFolder,
    /// Gives the bytes of the next array that the host has for this rank.
    Announce,
    /// Address. The array that was announced goes there.
    Fetch,
    /// Address, bytes: an array for the host.
    Deliver,
    /// This rank begins a span that is measured.
    Begin,
    /// It ends that.
    End,
}

impl Operation {
    /// The one with this number.
    pub fn from_code(code: u32) -> Option<Self> {
        use Operation::*;
        let all = [
            Open, Close, Read, Write, Seek, Remove, Rename, Measure, MakeFolder, Announce, Fetch,
            Deliver, Begin, End,
        ];
        all.get(code as usize).copied()
    }
}

/// How a file is opened. The values are those of both picolibc and Linux.
#[allow(missing_docs, reason = "they are POSIX's")]
pub mod flags {
    pub const WRITE_ONLY: u32 = 0x001;
    pub const READ_WRITE: u32 = 0x002;
    pub const CREATE: u32 = 0x040;
    pub const TRUNCATE: u32 = 0x200;
    pub const APPEND: u32 = 0x400;
    pub const EXCLUSIVE: u32 = 0x800;
}

/// Why a request failed. The numbers are those of picolibc's `errno`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
#[allow(missing_docs, reason = "they are POSIX's")]
pub enum Errno {
    NotFound = 2,
    Io = 5,
    BadDescriptor = 9,
    Denied = 13,
    BadAddress = 14,
    Exists = 17,
    NotFolder = 20,
    IsFolder = 21,
    Invalid = 22,
    TooManyFiles = 24,
    TooLarge = 27,
    NoSpace = 28,
    NoHost = 88,
}
