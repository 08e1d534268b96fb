//! The values of the fields that hold a choice.

/// Hands the table of codes to the macro `$expand`. Each enum gives its width in bits.
#[macro_export]
macro_rules! code_tables {
    ($expand:ident) => {
        $expand! {
            /// What a packet is. Codes below 32 are requests and the rest replies; those not
            /// listed here or in `RmaKind` are kept for multicast.
            Kind: 6 {
                /// A message's envelope, with its payload if that fits one packet.
                Offer = 1,
                /// Asks to send the rest of a message whose envelope the receiver has.
                Resume = 2,
                /// A full packet of payload, with more to come.
                Data = 3,
                /// The end of a payload: nothing, up to a full packet.
                Last = 4,
                /// The sender gives up its credit, and will resume later.
                Pause = 5,
                /// The eager message has reached its receive or a buffer.
                Done = 32,
                /// The receiver has the envelope, but cannot take the payload yet.
                Held = 33,
                /// The receiver has kept nothing.
                Refused = 34,
                /// The receiver is ready for the payload.
                Go = 35,
                /// It has room for one more packet.
                Grant = 36,
                /// A held message has its receive: resume it.
                Wake = 37,
                /// Something has changed: offer the refused messages again.
                Retry = 38,
            }
            /// What a packet of a put or a get is. An answer's low three bits are its `Verdict`.
            RmaKind: 6 {
                /// Bytes for a region.
                Put = 8,
                /// Asks for bytes of a region.
                Get = 9,
                /// The put's bytes are in RAM, or the get's follow.
                Granted = 41,
                /// No region has that key.
                NoRegion = 42,
                /// The region lacks the right.
                Forbidden = 43,
                /// The range is not within the region.
                OutOfRange = 44,
                /// The put had less payload than its header says.
                Broken = 45,
            }
            /// How a put or a get ended.
            Verdict: 3 {
                /// None has.
                None = 0,
                /// It is complete.
                Granted = 1,
                /// The target has no region with that key.
                NoRegion = 2,
                /// The region lacks the right.
                Forbidden = 3,
                /// The range is not within the region.
                OutOfRange = 4,
                /// A packet had less payload than it should.
                Broken = 5,
                /// The target does not exist.
                BadRank = 6,
                /// The initiator's data does not lie within its RAM, or would overwrite code.
                BadAddress = 7,
            }
            /// What an `rma_command` word asks for.
            RmaAction: 2 {
                /// Writes to a region.
                Put = 0,
                /// Reads from a region.
                Get = 1,
                /// Fills a slot with a region of this rank.
                Register = 2,
                /// Empties a slot.
                Withdraw = 3,
            }
            /// What a descriptor or a command asks for.
            Operation: 3 {
                /// Sends a message.
                Send = 0,
                /// Sends the rest of a message that was spilled.
                Resume = 1,
                /// Posts a receive.
                Receive = 2,
                /// Receives the message that a ticket names.
                Claim = 3,
                /// Removes the oldest envelope from the MPE, and reports it.
                Take = 4,
                /// Asks for a receive back.
                Withdraw = 5,
                /// In the ring: the next descriptor is the one at this one's address.
                Jump = 6,
            }
            /// How a request ended, or what else an event says.
            Outcome: 5 {
                /// There is no event.
                None = 0,
                /// The send is complete.
                Sent = 1,
                /// The receive is complete.
                Received = 2,
                /// The peer does not exist.
                BadRank = 3,
                /// The data does not lie within the RAM, or would overwrite code.
                BadAddress = 4,
                /// The descriptor makes no sense.
                BadDescriptor = 5,
                /// The send was refused: send it again after a retry.
                Refused = 6,
                /// The send is held, and has given up its lane: resume it after a wake.
                Spilled = 7,
                /// The receive was withdrawn before it matched.
                Withdrawn = 8,
                /// The receive was withdrawn in mid-message: claim the rest after a knock.
                Paused = 9,
                /// The envelope that was taken.
                Envelope = 10,
                /// There was none to take.
                NoEnvelope = 11,
                /// A wake came for a send that was not waiting in a lane.
                Wake = 12,
                /// The peer asks for a retry.
                Retry = 13,
                /// A sender wants to resume a message that has no receive lane.
                Knock = 14,
                /// Wakes or retries were lost: act as if every one had come.
                Missed = 15,
                /// A piece of the request's chain, or a link to one, makes no sense.
                BadChain = 16,
                /// The memory reported an error for the request's data or chain.
                BusError = 17,
            }
            /// A 32-bit register of a processor tile, by its index in words from `IO_BASE`.
            Register: 9 {
                /// Write: a descriptor's `head` word.
                Head = 0,
                /// Write: the address of its data.
                Address = 1,
                /// Write: its `size` word.
                Size = 2,
                /// Write: its `key` word, or a claim's `ticket`. This write issues the descriptor.
                Key = 3,
                /// Read: the next event's `event` word, or zero. The read removes that event from the queue,
                /// and loads the three registers below.
                Event = 4,
                /// Read: the bytes that the request moved, or an envelope's `length` word.
                EventBytes = 5,
                /// Read: the message's `key` word.
                EventKey = 6,
                /// Read: the message's `ticket` word.
                EventTicket = 7,
                /// Read: a `status` word.
                Status = 8,
                /// Write: the bits of `status` that raise the interrupt.
                InterruptEnable = 9,
                /// Read: a `limits` word.
                Limits = 10,
                /// Write: receives may not write below this address.
                WriteFloor = 11,
                /// The address of the ring's next descriptor. A write sets `RingStop` too.
                RingNext = 12,
                /// Write: the doorbell. The ring runs until `RingNext` is this address.
                RingStop = 13,
                /// Write: a `control` word.
                Control = 14,
                /// Write: a `queue` word, which places the completion queue and empties it.
                CompletionQueue = 15,
                /// Read: this tile's rank.
                Rank = 16,
                /// Read: how many ranks there are.
                Ranks = 17,
                /// Read: the size of the RAM in bytes.
                Memory = 18,
                /// Write: a byte of standard output, while `status` says that the console is ready.
                Console = 19,
                /// Write: the program has ended, with the low byte as its status.
                Exit = 20,
                /// Write: as `Console`, for standard error.
                ConsoleError = 21,
                /// Read: how many completions were written. Write: how many were consumed. Both
                /// count modulo 256.
                Completions = 22,
                /// Of a tile without DMA, as are the next seven. Write: a `port_lane` word.
                PortLane = 32,
                /// Write: a word of that lane's send. Read: removes the next word of the run.
                PortWord = 33,
                /// Write: the last word of that lane's send.
                PortLast = 34,
                /// Read: a bit for each lane whose send has been completed since the last read.
                PortSent = 35,
                /// Read: removes a send that ended otherwise, and gives a `port_return` word.
                PortReturn = 36,
                /// Read: removes a notice, and gives its `event` word.
                PortNotice = 37,
                /// Read: removes an envelope, and gives an `event` word whose ID is its lane.
                PortEnvelope = 38,
                /// Read: a `port_run` word.
                PortRun = 39,
                /// Write: the address of a region, or of the data of a put or a get.
                RmaAddress = 64,
                /// Write: its size in bytes.
                RmaSize = 65,
                /// Write: where in its region a put or a get starts.
                RmaOffset = 66,
                /// Write: a `region` word.
                RmaKey = 67,
                /// Write: an `rma_command` word, which acts on the four registers above.
                RmaCommand = 68,
                /// Read: removes the oldest `Verdict` and gives it, or zero.
                RmaVerdict = 69,
                /// Read: an `rma_status` word.
                RmaStatus = 70,
                /// Write: 1 if a waiting verdict is to raise the interrupt, else 0.
                RmaInterrupt = 71,
                /// Write: a `tee_select` word, which decides what the next three give.
                TeeSelect = 112,
                /// Read: the selected word.
                TeeWord = 113,
                /// Read: the low half of the time at which the selected packet began.
                TeeTime = 114,
                /// Read: the selected channel's `tee_status` word.
                TeeStatus = 115,
                /// Read: a `watchdog` word. Write: one whose flags are to be lowered.
                Watchdog = 116,
            }
            /// A sort of stream that a tile has.
            TilePort: 3 {
                /// Requests from the network.
                RequestIn = 0,
                /// Replies from the network.
                ReplyIn = 1,
                /// Requests to the network.
                RequestOut = 2,
                /// Replies to the network.
                ReplyOut = 3,
                /// Messages to a kernel.
                Input = 4,
                /// The receives that a kernel issues.
                Receive = 5,
                /// Messages from a kernel.
                Output = 6,
            }
            /// What a board's loader is to do.
            LoadAction: 4 {
                /// Hold the system in reset, if the argument is its fingerprint.
                Halt = 1,
                /// Fill the block of RAM that the argument numbers, while the system is held.
                Write = 2,
                /// Let it go.
                Start = 3,
            }
            /// What a board's bulletin says.
            Topic: 4 {
                /// The rank has printed the value, and the bytes up to the next bulletin.
                Out = 1,
                /// The same, to standard error.
                Error = 2,
                /// The command whose `SEQUENCE` is the value has been carried out.
                Accepted = 3,
                /// Its block failed the check, and must be written again.
                Damaged = 4,
                /// It is for another system, or makes no sense now.
                Refused = 5,
                /// The link whose number on this device is the value gets no answer.
                LinkDead = 6,
                /// It has had one since.
                LinkAlive = 7,
                /// Every processor has exited with status 0.
                Finished = 8,
                /// The rank has exited with the value as its status.
                Exited = 9,
                /// Its kernel has raised `error`.
                KernelError = 10,
                /// Its kernel has named a rank that does not exist.
                BadRank = 11,
                /// It has received a packet that breaks the wire format.
                Malformed = 12,
                /// No rank can go on.
                Deadlock = 13,
            }
            /// What the sender of a frame knows of the link's other end.
            Phase: 2 {
                /// It has heard nothing since its reset.
                Alone = 0,
                /// It has heard that the other end has been reset too.
                Greeted = 1,
                /// Each has heard the other.
                Joined = 2,
                /// The same, and it wants an answer.
                Asking = 3,
            }
        }
    };
}

macro_rules! enums {
    ($($(#[$about:meta])* $name:ident: $width:literal {
        $($(#[$doc:meta])* $variant:ident = $code:literal,)*
    })*) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum $name {
            $($(#[$doc])* $variant = $code,)*
        }

        impl $name {
            /// Every value, in order of code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The value that `code` stands for.
            #[inline]
            pub const fn from_code(code: u32) -> Option<Self> {
                match code {
                    $($code => Some(Self::$variant),)*
                    _ => Option::None,
                }
            }

            /// Its code.
            #[inline]
            pub const fn code(self) -> u32 {
                self as u32
            }
        }
    )*};
}

code_tables!(enums);

/// One of a link's independent streams. Numbers 2 and 3 are kept for a torus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    /// From a message's sender to its receiver.
    Request = 0,
    /// The other way.
    Reply = 1,
}

impl TilePort {
    /// The channels of a tile's link.
    pub const LINKS: [Self; 4] = [
        Self::RequestIn,
        Self::ReplyIn,
        Self::RequestOut,
        Self::ReplyOut,
    ];
}

impl Kind {
    /// The channel on which such a packet travels.
    pub const fn channel(self) -> Channel {
        if self.code() < Self::Done.code() {
            Channel::Request
        } else {
            Channel::Reply
        }
    }
}
