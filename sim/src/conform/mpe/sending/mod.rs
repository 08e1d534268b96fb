//! The engine's sends: the bench is their client, and their receivers.

mod client;
mod peers;

use std::collections::{BTreeMap, VecDeque};

use rankwire_protocol::{PACKET_BYTES, PACKET_WORDS, Rank};

use super::Context;
use super::ports::Flags;
use super::script::{Script, Send, Spill};
use crate::conform::time::Moment;
use crate::monitor::{Fault, breach, require};

const PACKET: usize = PACKET_BYTES as usize;
/// The words that a lane holds.
const LANE_WORDS: usize = 2 * PACKET_WORDS as usize;

/// A send's state as its receiver sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Link {
    New,
    Offered {
        eager: bool,
    },
    Resumed,
    Refused,
    /// It is woken at that moment, or has been.
    Held(Option<Moment>),
    /// `owed` says that it had a packet at its `Go`, and has sent none.
    Streaming {
        from: u8,
        to: u8,
        credit: u8,
        owed: bool,
    },
    Paused,
    Complete,
}

/// And as its client does.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Queued,
    Commanding(usize),
    Lane(usize),
    Refused,
    Spilled,
    Finished,
}

#[derive(Debug)]
struct Progress {
    send: Send,
    link: Link,
    place: Place,
    /// The bytes that its receiver has, and the packets that `send_drained` has told of.
    delivered: usize,
    drained: usize,
    /// The words that the engine has taken, counted from the message's start.
    given: usize,
    /// The cycles of its command and of its latest word.
    commanded: u64,
    fed: u64,
    stalled: Moment,
    may_spill: bool,
    noticed: bool,
}

impl Progress {
    fn words(&self) -> usize {
        let bytes = self.send.message.bytes.len();
        let hollow = bytes == 0 || (self.send.message.hollow_end && bytes.is_multiple_of(4));
        bytes.div_ceil(4) + usize::from(hollow)
    }

    fn is_given(&self) -> bool {
        self.given == self.words()
    }

    /// Its lane can take no more words.
    fn is_brimming(&self) -> bool {
        self.is_given() || self.given >= LANE_WORDS + self.drained * PACKET_WORDS as usize
    }

    fn has_packet(&self) -> bool {
        self.is_given() || 4 * self.given >= self.delivered + PACKET
    }
}

/// A receiver's state for the engine.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Gate {
    #[default]
    Open,
    /// It sends `Retry` at that moment.
    Skipped(Moment),
    Closed,
}

#[derive(Debug, Default)]
struct Peer {
    gate: Gate,
    /// The client has had a notice and waits for `settled`; or its next command restarts.
    retrying: bool,
    restarts: bool,
    /// The `Retry`s whose notices are due.
    notices: u32,
}

#[derive(Debug)]
pub(super) struct Sending {
    ranks: u32,
    sends: Vec<Progress>,
    /// The send in each lane.
    lanes: Vec<Option<usize>>,
    /// The sends whose command and word are on offer.
    commanding: Option<usize>,
    feeding: usize,
    peers: BTreeMap<Rank, Peer>,
    /// When each send is answered, and at which lane.
    asks: VecDeque<(Moment, usize, u8)>,
    grants: Vec<(Moment, usize)>,
    /// The handles of the `Wake`s that have had no notice, and whether each must.
    wakes: Vec<(u16, bool)>,
    spilling: Spill,
    pub(super) spill: bool,
}

impl Sending {
    pub(super) fn new(script: &Script, lanes: usize) -> Self {
        let progress = |send: &Send| Progress {
            send: send.clone(),
            link: Link::New,
            place: Place::Queued,
            delivered: 0,
            drained: 0,
            given: 0,
            commanded: 0,
            fed: 0,
            stalled: Moment::default(),
            may_spill: false,
            noticed: false,
        };
        Self {
            ranks: script.ranks,
            sends: script.sends.iter().map(progress).collect(),
            lanes: vec![None; lanes],
            commanding: None,
            feeding: 0,
            peers: script
                .sends
                .iter()
                .map(|it| (it.message.peer, Peer::default()))
                .collect(),
            asks: VecDeque::new(),
            grants: Vec::new(),
            wakes: Vec::new(),
            spilling: script.spill,
            spill: script.spill == Spill::Always,
        }
    }

    fn peer(&mut self, send: usize) -> &mut Peer {
        self.peers
            .entry(self.sends[send].send.message.peer)
            .or_default()
    }

    /// The engine does no more, so it must owe nothing.
    pub(super) fn rests(&self, flags: Flags, cx: &mut Context) -> Result<(), Fault> {
        let (mut room, mut settled) = (0, true);
        for it in &self.sends {
            let (handle, peer) = (it.send.message.handle, it.send.message.peer);
            let absent = peer.get() >= self.ranks;
            match it.place {
                Place::Commanding(lane) if self.lanes[lane].is_none() => {
                    breach!(SendLanes, "the free lane {lane} takes no command")
                }
                Place::Finished if !absent && it.link != Link::Complete => {
                    breach!(
                        SendStatus,
                        "handle {handle} is `Sent`, but its `Last` never came"
                    )
                }
                Place::Lane(lane) => {
                    room |= u32::from(
                        !it.is_given() && (!it.is_brimming() || absent && !it.send.managed),
                    ) << lane;
                    settled &= !(it.send.managed && it.link == Link::Refused);
                    self.owes_nothing(it, absent, cx)?;
                }
                _ => {}
            }
        }
        let seen = &mut cx.monitor.coverage;
        require!(
            seen,
            SendLanes,
            flags.room == room,
            "`send_room` is {:08b}, not {room:08b}",
            flags.room
        );
        require!(
            seen,
            Flags,
            flags.settled == settled,
            "`settled` is not {}",
            u8::from(settled)
        );
        let unnoticed = self.peers.values().any(|peer| peer.notices > 0)
            || self.wakes.iter().any(|wake| wake.1);
        require!(
            seen,
            Managed,
            !unnoticed,
            "a `Retry`, or a `Wake` that no lane awaited, gave no notice"
        );
        Ok(())
    }

    fn owes_nothing(&self, it: &Progress, absent: bool, cx: &mut Context) -> Result<(), Fault> {
        let (handle, managed) = (it.send.message.handle, it.send.managed);
        let seen = &mut cx.monitor.coverage;
        let packets = it.delivered / PACKET;
        if it.link != Link::Complete {
            require!(
                seen,
                SendLanes,
                it.drained == packets,
                "`send_drained` told of {} packets of handle {handle}, not {packets}",
                it.drained
            );
        }
        let back = managed && it.is_brimming();
        match it.link {
            _ if absent => require!(
                seen,
                SendStatus,
                !it.is_given() && !back,
                "handle {handle} never ends with `BadRank`"
            ),
            Link::New => breach!(OfferOrder, "handle {handle} is never offered"),
            Link::Complete => breach!(SendStatus, "handle {handle} is complete, but has no status"),
            Link::Refused if managed => require!(
                seen,
                Managed,
                !back,
                "the refused handle {handle} is not handed back"
            ),
            Link::Refused => {
                let retried = self.peers[&it.send.message.peer].gate == Gate::Closed;
                require!(
                    seen,
                    Restarting,
                    !retried,
                    "handle {handle} is not offered again after `Retry`"
                );
            }
            Link::Held(None) => breach!(Resuming, "handle {handle} is woken, but does not resume"),
            Link::Held(_) => require!(
                seen,
                Managed,
                !(back && self.spill),
                "the held handle {handle} is not spilled"
            ),
            Link::Paused => require!(
                seen,
                Resuming,
                !it.has_packet(),
                "handle {handle} has a packet, but does not resume"
            ),
            _ => {}
        }
        Ok(())
    }

    /// The case is over.
    pub(super) fn ends(&self) -> Result<(), Fault> {
        match self.sends.iter().find(|it| it.place != Place::Finished) {
            Some(it) => breach!(
                Managed,
                "handle {} is never finished: it is {:?}",
                it.send.message.handle,
                it.place
            ),
            None => Ok(()),
        }
    }
}
