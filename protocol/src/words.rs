//! Where each field lies in each kind of word.

use crate::{Field, Layout};

/// Hands the table of word layouts to the macro `$expand`. A field is `NAME: offset, width;`.
#[macro_export]
macro_rules! word_layouts {
    ($expand:ident) => {
        $expand! {
            /// The first word of every packet.
            route {
                /// The rank that consumes the packet.
                DESTINATION: 0, 10;
                /// The rank that made it.
                SOURCE: 10, 10;
                /// The lane that the packet concerns.
                LANE: 20, 4;
                /// A `Kind`.
                KIND: 24, 6;
                /// The version of the wire format.
                VERSION: 30, 2;
            }
            /// What a receive matches on, besides the source.
            key {
                /// The message's tag.
                TAG: 0, 24;
                /// Its communicator's context.
                CONTEXT: 24, 8;
            }
            /// The sender's name for a message, and how it asks the receiver to treat it.
            terms {
                /// Differs between any two unfinished messages of one sender.
                HANDLE: 0, 16;
                /// The whole message follows in this packet.
                EAGER: 16, 1;
                /// The message must not be buffered.
                SYNCHRONOUS: 17, 1;
                /// This is the oldest of the sender's refused messages, offered again.
                RESTART: 18, 1;
            }
            /// The length of a message, or of its last packet.
            length {
                /// In bytes.
                BYTES: 0, 31;
                /// The sender does not know it yet, and `BYTES` means nothing.
                UNKNOWN: 31, 1;
            }
            /// Leave to send a message's payload.
            window {
                /// The receiver's lane.
                LANE: 0, 4;
                /// How many packets it has room for.
                PACKETS: 4, 4;
            }
            /// The key of a registered region.
            region {
                /// Its place in its owner's table.
                SLOT: 0, 5;
                /// Tells it from every other region that has had that place.
                SERIAL: 5, 27;
            }
            /// Starts a put or a get, or changes the table of regions.
            rma_command {
                /// The target of a put or a get.
                PEER: 0, 10;
                /// An `RmaAction`.
                ACTION: 10, 2;
                /// Others may get from the region.
                READ: 12, 1;
                /// Others may put to it.
                WRITE: 13, 1;
            }
            /// The state of the hardware for registered memory. It is zero where there is none.
            rma_status {
                /// How many slots its table has.
                REGIONS: 0, 6;
                /// A packet that was admitted before the table last changed may still touch RAM.
                DRAINING: 6, 1;
                /// A put or a get was lost to a full queue. Only reset clears it.
                OVERRUN: 7, 1;
            }
            /// Finds a message whose envelope has left the MPE.
            ticket {
                /// The sender's handle.
                HANDLE: 0, 16;
                /// The buffer that holds the payload.
                BUFFER: 16, 8;
                /// Whether one does. Otherwise the payload is with the sender.
                BUFFERED: 24, 1;
            }
            /// The first word of a descriptor.
            head {
                /// The destination of a send, or the source of a receive.
                PEER: 0, 10;
                /// An `Operation`.
                OPERATION: 10, 3;
                /// Of a send: complete only once matched. Of a receive: match any source.
                SYNCHRONOUS_OR_ANY_SOURCE: 13, 1;
                /// Of a send: the first to be sent again after a refusal. Of a receive: match any tag.
                RESTART_OR_ANY_TAG: 14, 1;
                /// The request gives no event if it ends well.
                QUIET: 15, 1;
                /// The request's name in events, and a send's handle on the wire.
                ID: 16, 16;
            }
            /// The third word of a descriptor.
            size {
                /// The length of a send, or the capacity of a receive.
                BYTES: 0, 30;
                /// If the request ends well, that goes to the completion queue.
                QUEUED: 30, 1;
                /// The descriptor's address is that of a chain's first piece.
                CHAINED: 31, 1;
            }
            /// The first word of a chain's piece.
            piece {
                /// Its address counts from the end of the piece before.
                RELATIVE: 0, 1;
            }
            /// What software asks of the DMA for as long as the bit is set.
            control {
                /// The ring issues nothing.
                HOLD: 0, 1;
                /// Sends that are held end as `Spilled`, whether or not a lane is needed.
                SPILL: 1, 1;
            }
            /// Where the completion queue is.
            queue {
                /// It has two to this power of entries.
                ORDER: 0, 3;
                /// There is one.
                ENABLED: 3, 1;
                /// Its address without the low bits. It is aligned to its own size.
                ADDRESS: 4, 28;
            }
            /// The first word of an event.
            event {
                /// The source of a message, or the rank that asks for a retry.
                PEER: 0, 10;
                /// An `Outcome`.
                OUTCOME: 10, 5;
                /// The message was longer than the receive.
                TRUNCATED: 15, 1;
                /// The request that it concerns.
                ID: 16, 16;
            }
            /// What needs the processor: the bits of `STATUS`, and of `INTERRUPT_ENABLE`.
            status {
                /// An event waits.
                EVENT: 0, 1;
                /// Hardware is held up until the processor reads events: one that waits is
                /// neither `Sent` nor `Received`, or their queue is full.
                ATTENTION: 1, 1;
                /// The MPE holds an envelope.
                UNEXPECTED: 2, 1;
                /// It holds one, and its table is full or a sender has been refused.
                CROWDED: 3, 1;
                /// Every send has been answered, and every refusal is in the event queue.
                SETTLED: 4, 1;
                /// The console can take a byte.
                CONSOLE_READY: 5, 1;
                /// A descriptor was lost to a full queue. Only reset clears it.
                OVERRUN: 6, 1;
                /// The ring has issued all its descriptors.
                RING_EMPTY: 7, 1;
                /// It has, and no quiet request is outstanding.
                FENCED: 8, 1;
                /// Its next descriptor is a receive, claim or take for which there is no room.
                RING_BLOCKED: 9, 1;
                /// It cannot read its next descriptor, and stands until `RingNext` is written.
                RING_FAULT: 10, 1;
                /// There is room for a send.
                SEND_ROOM: 11, 1;
                /// There is room for a receive.
                RECEIVE_ROOM: 12, 1;
                /// The completion queue has an entry that was not consumed.
                COMPLETION: 13, 1;
            }
            /// What a tile without DMA adds to `status`.
            port_status {
                /// Always set, so that software can raise the interrupt.
                ALWAYS: 16, 1;
                /// The MPE has yet to take the last command.
                PENDING: 17, 1;
                /// `PortSent` is not zero.
                SENT: 18, 1;
                /// `PortReturn` has a send.
                RETURN: 19, 1;
                /// `PortNotice` has a notice.
                NOTICE: 20, 1;
                /// `PortEnvelope` has an envelope.
                ENVELOPE: 21, 1;
                /// `PortRun` has words.
                RUN: 22, 1;
                /// A bit for each send lane that has room for the next half of a packet.
                ROOM: 24, 8;
            }
            /// The lane of the commands and words that follow.
            port_lane {
                /// Its number.
                LANE: 0, 3;
                /// The `tkeep` of a last word.
                KEEP: 4, 4;
            }
            /// A send that was handed back.
            port_return {
                /// Its lane.
                LANE: 0, 3;
                /// An odd number of its packets have left.
                ODD: 3, 1;
                /// An `Outcome`.
                OUTCOME: 10, 5;
            }
            /// The received words that wait, all of one lane.
            port_run {
                /// Their lane.
                LANE: 0, 3;
                /// The newest is its receive's last.
                LAST: 3, 1;
                /// The newest one's `tkeep`. The others are whole.
                KEEP: 4, 4;
                /// With `LAST`, an `Outcome`.
                OUTCOME: 10, 5;
                /// With `LAST`, the message was longer than the receive.
                TRUNCATED: 15, 1;
                /// How many there are.
                WORDS: 24, 8;
            }
            /// Chooses among what the tee has recorded.
            tee_select {
                /// A word of a header.
                WORD: 0, 2;
                /// The header's place. Bits that the tee's size does not need are ignored.
                PACKET: 2, 7;
                /// The channel, a `TilePort`.
                PORT: 9, 2;
                /// Packets that begin from now on are not recorded.
                PAUSED: 11, 1;
            }
            /// What the tee has recorded of one channel.
            tee_status {
                /// The place of the newest header. The one before it has the place before.
                NEWEST: 0, 7;
                /// How many headers it holds.
                KEPT: 7, 8;
                /// The newest is not yet whole.
                PARTIAL: 15, 1;
                /// The tile has a tee.
                PRESENT: 16, 1;
            }
            /// What the watchdog has seen.
            watchdog {
                /// A flag for each `TilePort` of the link that has stalled.
                STALLED: 0, 4;
                /// The tile has a watchdog.
                PRESENT: 4, 1;
            }
            /// How many requests the hardware holds.
            limits {
                /// Sends, in lanes and queue together.
                SENDS: 0, 8;
                /// Receives.
                RECEIVES: 8, 8;
            }
            /// The first word of a frame on a link between devices.
            frame {
                /// The number of the frame's packet, if it has one.
                SEQUENCE: 0, 6;
                /// That of the packet which the frame's sender expects next.
                EXPECTED: 6, 6;
                /// The words of channel 0 that it has passed on, in 32s.
                REQUEST_CREDIT: 12, 8;
                /// Those of channel 1.
                REPLY_CREDIT: 20, 8;
                /// The packet's channel.
                CHANNEL: 28, 1;
                /// A `Phase`.
                PHASE: 29, 2;
                /// The frame is of a later format, and is ignored.
                LATER: 31, 1;
            }
            /// What the host asks of a board's loader.
            load_command {
                /// The lowest rank that a `Write` reaches.
                FIRST: 0, 10;
                /// How many more it reaches, which follow that.
                MORE: 10, 10;
                /// A `LoadAction`.
                ACTION: 20, 4;
                /// The answer repeats it.
                SEQUENCE: 24, 8;
            }
            /// What a board tells the host.
            bulletin {
                /// All ones, which tell it from a byte of text.
                MARK: 0, 8;
                /// As its `Topic` says.
                VALUE: 8, 8;
                /// The rank that it concerns.
                RANK: 16, 10;
                /// A `Topic`.
                TOPIC: 26, 4;
            }
        }
    };
}

macro_rules! constants {
    ($($(#[$about:meta])* $word:ident {
        $($(#[$doc:meta])* $field:ident: $offset:literal, $width:literal;)*
    })*) => {
        $(
            $(#[$about])*
            pub mod $word {
                $(
                    $(#[$doc])*
                    pub const $field: super::Field = super::Field {
                        name: stringify!($field),
                        offset: $offset,
                        width: $width,
                    };
                )*
            }
        )*

        /// Every kind of word.
        pub const LAYOUTS: &[Layout] = &[
            $(Layout { name: stringify!($word), fields: &[$($word::$field),*] }),*
        ];
    };
}

word_layouts!(constants);
