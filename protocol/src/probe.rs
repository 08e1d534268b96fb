//! The places at which the firmware library tells a simulator what the program asks of it.
//!
//! A probe is a note in the executable, outside the image. The section `.debug_rankwire` holds one
//! after another, unaligned: the probe's address as a word; its [`Probe`] as a byte; a byte that is
//! 1 if it belongs to the instruction before that address; and its operands as text, ended by a
//! zero. Spaces part the operands, each a register such as `a0`, or a word in RAM such as `8(a0)`.

/// The section that holds the notes.
pub const SECTION: &str = ".debug_rankwire";

macro_rules! probes {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What a probe means. `head`, `size`, `key` and `length` are words of those layouts, and a
        /// transfer or a list is known by its address.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Probe {
            $($(#[$doc])* $name,)*
        }

        impl Probe {
            /// The one with this number.
            pub fn from_code(code: u32) -> Option<Self> {
                [$(Self::$name),*].get(code as usize).copied()
            }
        }
    };
}

probes! {
    /// The innermost call that has begun returns.
    Return,
    /// The same, with a message: source, key, length.
    Found,
    /// Its receive has ended by the short way, without a transfer: event word, key, length.
    Received,
    /// A blocking send begins: head, size, key.
    Send,
    /// A blocking receive begins: head, size, key.
    Receive,
    /// A send-receive begins with this send, and its `Receive` follows: head, size, key.
    SendReceive,
    /// The next `Start` is fire and forget.
    Detach,
    /// A non-blocking send or receive begins: head, size, key.
    Start,
    /// It returns: transfer.
    Started,
    /// Detached sends start: the address of the first descriptor, and that after the last.
    Ring,
    /// A prepared list's sends start: those two, list.
    Replay,
    /// A wait for them begins: list.
    ReplayWait,
    /// A wait begins: transfer, `Call`.
    Wait,
    /// A wait for any looks at one: transfer.
    Candidate,
    /// A test returns: transfer, whether it is done.
    Tested,
    /// The library forgets a transfer that is done: transfer, head, key, length.
    Concluded,
    /// A fence begins.
    Fence,
    /// A blocking probe begins: head, key.
    Probe,
    /// A non-blocking probe has found a message: its own head and key, source, key, length.
    Polled,
    /// A put or a get starts: `rma_command` word, bytes.
    Access,
    /// A wait for puts and gets begins, goes on or ends: how many are left.
    Flush,
    /// A collective begins: the key of its messages.
    Collective,
    /// It has a root: its number in the world.
    Root,
    /// The next send is buffered.
    Buffered,
    /// The next send is in ready mode.
    Ready,
    /// The program will never wait for one: transfer.
    Freed,
    /// A receive was taken back unmatched, and is forgotten: transfer.
    Cancelled,
    /// A communicator is made: its context, a digest of its members.
    Members,
    /// The next collective is of only some of its communicator's members: their digest.
    Among,
}
