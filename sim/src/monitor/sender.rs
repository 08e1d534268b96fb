//! The rules of a rank's sends, as far as its link shows them.

use std::collections::{BTreeMap, HashMap};

use rankwire_protocol::Rank;
use rankwire_protocol::packet::{Body, Header, Offer};

use super::{Coverage, Fault, LANES, breach, require};

#[derive(Clone, Copy, Debug, Default)]
enum Lane {
    #[default]
    Free,
    Asking {
        peer: Rank,
        handle: u16,
        offered: bool,
    },
    Streaming {
        peer: Rank,
        handle: u16,
        remote: u8,
        credit: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    InLane,
    /// Held or paused.
    Parked,
    Refused,
}

#[derive(Debug)]
struct Unfinished {
    peer: Rank,
    /// Its place among this rank's first offers.
    age: u64,
    state: State,
}

/// The refused messages of one destination.
#[derive(Debug, Default)]
struct Backlog {
    handles: BTreeMap<u64, u16>,
    /// The age of the latest offer. Younger refused messages are due before any new one.
    offered: u64,
}

#[derive(Debug, Default)]
pub(super) struct Sender {
    lanes: [Lane; LANES],
    unfinished: HashMap<u16, Unfinished>,
    backlogs: BTreeMap<Rank, Backlog>,
    offers: u64,
}

impl Sender {
    /// The rank sends this request.
    pub(super) fn requests(&mut self, header: Header, seen: &mut Coverage) -> Result<(), Fault> {
        let peer = header.destination;
        let (handle, offered) = match header.body {
            Body::Offer(offer) => {
                self.offer(peer, offer, seen)?;
                (offer.handle, true)
            }
            Body::Resume { handle } => {
                let message = self.unfinished.get_mut(&handle);
                let parked = message.filter(|it| it.peer == peer && it.state == State::Parked);
                let found = parked.map(|it| it.state = State::InLane).is_some();
                require!(
                    seen,
                    Resuming,
                    found,
                    "no held or paused message has this handle"
                );
                (handle, false)
            }
            _ => return self.stream(header, seen),
        };
        let lane = &mut self.lanes[usize::from(header.lane)];
        let free = matches!(lane, Lane::Free);
        require!(
            seen,
            Reserved,
            free,
            "its lane is still asking or streaming"
        );
        *lane = Lane::Asking {
            peer,
            handle,
            offered,
        };
        Ok(())
    }

    fn offer(&mut self, peer: Rank, offer: Offer, seen: &mut Coverage) -> Result<(), Fault> {
        let known = self.unfinished.get(&offer.handle);
        let free = known.is_none_or(|it| it.peer == peer && it.state == State::Refused);
        require!(
            seen,
            Reserved,
            free,
            "an unfinished message has this handle"
        );
        let backlog = self.backlogs.entry(peer).or_default();
        if offer.restart {
            let asking = |lane: &Lane| matches!(*lane, Lane::Asking { peer: it, offered: true, .. } if it == peer);
            let early = self.lanes.iter().any(asking);
            require!(seen, Restarting, !early, "an earlier offer is unanswered");
            backlog.offered = 0;
        }
        let due = backlog.handles.range(backlog.offered + 1..).next();
        let age = if let Some((&age, &handle)) = due {
            let in_turn = handle == offer.handle;
            require!(
                seen,
                Restarting,
                in_turn,
                "the refused message with handle {handle} is due"
            );
            backlog.handles.remove(&age);
            age
        } else if known.is_some() {
            breach!(
                Restarting,
                "a refused message is offered again without a RESTART"
            );
        } else {
            self.offers += 1;
            self.offers
        };
        backlog.offered = age;
        let state = State::InLane;
        self.unfinished
            .insert(offer.handle, Unfinished { peer, age, state });
        Ok(())
    }

    fn stream(&mut self, header: Header, seen: &mut Coverage) -> Result<(), Fault> {
        let found = self.lanes.iter_mut().find(|lane| {
            matches!(**lane, Lane::Streaming { peer, remote, .. }
                if (peer, remote) == (header.destination, header.lane))
        });
        let pause = header.body == Body::Pause;
        match found {
            Some(lane @ &mut Lane::Streaming { handle, .. }) if pause => {
                seen.note(super::Rule::Pausing);
                *lane = Lane::Free;
                self.settle(handle, State::Parked);
            }
            Some(lane) => {
                if let Lane::Streaming { handle, credit, .. } = lane {
                    require!(seen, Credit, *credit > 0, "the stream has no credit");
                    *credit -= 1;
                    if header.body != Body::Data {
                        self.unfinished.remove(handle);
                        *lane = Lane::Free;
                    }
                }
            }
            None if pause => breach!(Pausing, "nothing is streaming to that lane"),
            None => breach!(Credit, "nothing is streaming to that lane"),
        }
        Ok(())
    }

    /// The rank takes this reply, and ignores it unless its lane awaits such a one.
    pub(super) fn hears(&mut self, header: Header) {
        let lane = &mut self.lanes[usize::from(header.lane)];
        match (&mut *lane, header.body) {
            (Lane::Streaming { peer, credit, .. }, Body::Grant) if *peer == header.source => {
                *credit = credit.saturating_add(1);
            }
            (
                &mut Lane::Asking {
                    peer,
                    handle,
                    offered,
                },
                answer,
            ) if peer == header.source => {
                match answer {
                    Body::Go {
                        lane: remote,
                        packets,
                    } => {
                        let credit = packets.into();
                        *lane = Lane::Streaming {
                            peer,
                            handle,
                            remote,
                            credit,
                        };
                        return;
                    }
                    Body::Done if offered => drop(self.unfinished.remove(&handle)),
                    Body::Refused if offered => self.settle(handle, State::Refused),
                    Body::Held => self.settle(handle, State::Parked),
                    _ => return,
                }
                self.lanes[usize::from(header.lane)] = Lane::Free;
            }
            _ => {}
        }
    }

    fn settle(&mut self, handle: u16, state: State) {
        if let Some(message) = self.unfinished.get_mut(&handle) {
            message.state = state;
            if state == State::Refused {
                let backlog = self.backlogs.entry(message.peer).or_default();
                backlog.handles.insert(message.age, handle);
            }
        }
    }

    pub(super) fn rests(&self) -> Result<(), Fault> {
        for (number, lane) in self.lanes.iter().enumerate() {
            if let Lane::Streaming { peer, .. } = lane {
                breach!(
                    Pausing,
                    "lane {number}'s stream to rank {peer} stalled without a Pause"
                );
            }
        }
        Ok(())
    }
}
