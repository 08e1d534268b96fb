//! The receivers of the engine's messages, which keep the rules and are otherwise awkward.

use rankwire_protocol::packet::{Body, Header, Offer};
use rankwire_protocol::words::route;

use super::super::script::Setback;
use super::{Context, Gate, Link, PACKET, Place, Sending};
use crate::conform::one_in;
use crate::conform::time::{Delay, Moment};
use crate::monitor::{Fault, breach, require};

/// An engine waits longer than this for a short message's last word.
const GATHERING_CYCLES: u64 = 240;
/// And has noticed a word this long after it took it.
const NOTICING_CYCLES: u64 = 16;

fn carries(payload: &[u32], bytes: &[u8]) -> bool {
    payload
        .iter()
        .flat_map(|word| word.to_le_bytes())
        .take(bytes.len())
        .eq(bytes.iter().copied())
}

impl Sending {
    /// The engine has sent this request, whose form and turn the monitor has passed.
    pub(in super::super) fn request(
        &mut self,
        header: Header,
        payload: &[u32],
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let index = self.sends.iter().position(|it| {
            it.send.message.peer == header.destination
                && match header.body {
                    Body::Offer(Offer { handle, .. }) | Body::Resume { handle } => {
                        it.send.message.handle == handle
                    }
                    _ => matches!(it.link, Link::Streaming { to, .. } if to == header.lane),
                }
        });
        let Some(index) = index else {
            breach!(OfferOrder, "the client has sent no such message");
        };
        match header.body {
            Body::Offer(offer) => self.offered(index, offer, payload, cx)?,
            Body::Resume { .. } => self.sends[index].link = Link::Resumed,
            body => return self.streamed(index, body, payload, cx),
        }
        let delay = if cx.paced && one_in(&mut cx.rng, 2) {
            cx.rng.u32(..40)
        } else {
            0
        };
        self.asks.push_back((
            cx.clock.after(Delay::Cycles(delay), &mut cx.rng),
            index,
            header.lane,
        ));
        Ok(())
    }

    fn offered(
        &mut self,
        index: usize,
        offer: Offer,
        payload: &[u32],
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let (it, seen) = (&self.sends[index], &mut cx.monitor.coverage);
        let message = &it.send.message;
        let awaited =
            matches!(it.place, Place::Lane(_)) && matches!(it.link, Link::New | Link::Refused);
        require!(
            seen,
            OfferOrder,
            awaited,
            "that message is not waiting to be offered"
        );
        let overtakes = self.sends[..index]
            .iter()
            .any(|older| older.send.message.peer == message.peer && older.link == Link::New);
        require!(
            seen,
            OfferOrder,
            !overtakes,
            "it overtakes an earlier message"
        );
        let bytes = if offer.eager {
            Some(message.bytes.len() as u32)
        } else {
            message.declared
        };
        let expected = Offer {
            key: message.key,
            bytes,
            synchronous: message.synchronous,
            ..offer
        };
        require!(
            seen,
            OfferOrder,
            offer == expected,
            "it should be {expected:?}"
        );
        if offer.eager {
            require!(
                seen,
                Eager,
                it.is_given() && carries(payload, &message.bytes),
                "its payload is not the client's"
            );
        } else if 4 * it.words() <= PACKET
            && it.is_given()
            && message
                .declared
                .is_none_or(|bytes| bytes as usize <= PACKET)
        {
            require!(
                seen,
                Eager,
                it.fed > it.commanded + GATHERING_CYCLES,
                "the engine had the whole message"
            );
        }
        self.sends[index].link = Link::Offered { eager: offer.eager };
        if offer.restart {
            self.peer(index).gate = Gate::Open;
        }
        Ok(())
    }

    fn streamed(
        &mut self,
        index: usize,
        body: Body,
        payload: &[u32],
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let (it, seen) = (&mut self.sends[index], &mut cx.monitor.coverage);
        let (rest, bytes) = (
            &it.send.message.bytes[it.delivered..],
            body.payload_bytes() as usize,
        );
        let Link::Streaming { credit, owed, .. } = &mut it.link else {
            unreachable!("only a streaming send is found by its lane");
        };
        if body == Body::Pause {
            require!(
                seen,
                Pausing,
                !*owed,
                "it has a packet, and has sent none since `Go`"
            );
            it.link = Link::Paused;
        } else {
            let fits = if body == Body::Data {
                bytes <= rest.len()
            } else {
                bytes == rest.len()
            };
            require!(
                seen,
                Credit,
                fits,
                "the message has {} bytes left",
                rest.len()
            );
            require!(
                seen,
                Credit,
                carries(payload, &rest[..bytes]),
                "its payload is not the message's from byte {}",
                it.delivered
            );
            (*credit, *owed) = (credit.saturating_sub(1), false);
            it.delivered += bytes;
            cx.progress = cx.clock.cycle;
            if body == Body::Data {
                self.grants
                    .push((cx.clock.after(it.send.grants, &mut cx.rng), index));
                return Ok(());
            }
            it.link = Link::Complete;
        }
        self.grants.retain(|&(_, owner)| owner != index);
        if body == Body::Pause && cx.paced && one_in(&mut cx.rng, 4) {
            self.wake(index, cx);
        }
        Ok(())
    }

    /// Sends the next reply that is due.
    pub(in super::super) fn reply(&mut self, cx: &mut Context) {
        if let Some((_, index, lane)) = self.asks.pop_front_if(|ask| cx.clock.has_come(ask.0)) {
            return self.answer(index, lane, cx);
        }
        if let Some(place) = self
            .grants
            .iter()
            .position(|grant| cx.clock.has_come(grant.0))
        {
            let it = &mut self.sends[self.grants.remove(place).1];
            if let Link::Streaming { from, credit, .. } = &mut it.link {
                *credit += 1;
                cx.send(it.send.message.peer, *from, Body::Grant, &[]);
            }
            return;
        }
        let mut due = |moment: Moment| cx.clock.has_come(moment);
        if let Some(index) = self
            .sends
            .iter()
            .position(|it| matches!(it.link, Link::Held(Some(at)) if due(at)))
        {
            self.sends[index].link = Link::Held(None);
            return self.wake(index, cx);
        }
        if let Some((&rank, peer)) = self
            .peers
            .iter_mut()
            .find(|(_, it)| matches!(it.gate, Gate::Skipped(at) if due(at)))
        {
            peer.gate = Gate::Closed;
            peer.notices += 1;
            cx.send(rank, 0, Body::Retry, &[]);
        }
    }

    fn wake(&mut self, index: usize, cx: &mut Context) {
        let (peer, handle) = (
            self.sends[index].send.message.peer,
            self.sends[index].send.message.handle,
        );
        let near = handle ^ 1 << cx.rng.u32(..16);
        if cx.paced
            && one_in(&mut cx.rng, 3)
            && self.sends.iter().all(|it| it.send.message.handle != near)
        {
            self.wakes.push((near, true));
            cx.send(peer, 0, Body::Wake { handle: near }, &[]);
        }
        self.wakes.push((handle, false));
        cx.send(peer, 0, Body::Wake { handle }, &[]);
    }

    fn answer(&mut self, index: usize, lane: u8, cx: &mut Context) {
        let (gate, peer) = (self.peer(index).gate, self.sends[index].send.message.peer);
        let is_taken = |lane| {
            self.sends.iter().any(|it| {
                it.send.message.peer == peer
                    && matches!(it.link, Link::Streaming { to, .. } if to == lane)
            })
        };
        let mut lanes = std::iter::repeat_with(|| cx.rng.u8(..=route::LANE.max() as u8));
        let to = lanes.find(|&lane| !is_taken(lane)).unwrap_or_default();
        let it = &mut self.sends[index];
        let later = cx.clock.after(it.send.message.delay, &mut cx.rng);
        let offered = it.link != Link::Resumed;
        let setback = if offered && gate == Gate::Closed {
            Some(Setback::Refuse)
        } else {
            it.send.setbacks.pop()
        };
        let (link, body) = match setback {
            Some(setback) if offered && (setback == Setback::Refuse || gate != Gate::Open) => {
                (Link::Refused, Body::Refused)
            }
            Some(_) => (Link::Held(Some(later)), Body::Held),
            None if it.link == (Link::Offered { eager: true }) => (Link::Complete, Body::Done),
            None => {
                let (credit, owed) = (
                    it.send.window,
                    it.has_packet() && it.fed + NOTICING_CYCLES < cx.clock.cycle,
                );
                (
                    Link::Streaming {
                        from: lane,
                        to,
                        credit,
                        owed,
                    },
                    Body::Go {
                        lane: to,
                        packets: credit,
                    },
                )
            }
        };
        it.link = link;
        if link == Link::Refused && gate == Gate::Open {
            self.peer(index).gate = Gate::Skipped(later);
        }
        let strays = [
            Body::Done,
            Body::Held,
            Body::Refused,
            Body::Grant,
            Body::Go {
                lane: to ^ 1,
                packets: 9,
            },
        ];
        let stray = strays[cx.rng.usize(..strays.len())];
        let noisy = cx.wire.is_noisy() && one_in(&mut cx.rng, 4);
        if noisy {
            // A grant of an earlier stream may come before any answer.
            cx.wire.send_stray(peer, lane, Body::Grant, &mut cx.rng);
        }
        cx.send(peer, lane, body, &[]);
        // A lane that will not ask again for a while gets a second answer.
        let still = matches!(link, Link::Held(_)) && !self.sends[index].send.managed;
        if noisy && still {
            cx.wire.send_stray(peer, lane, stray, &mut cx.rng);
        }
    }
}
