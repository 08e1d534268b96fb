//! The senders of the engine's messages, which keep the rules and are otherwise awkward.

use rankwire_protocol::packet::{Body, Header, Offer};
use rankwire_protocol::words::route;
use rankwire_protocol::{PACKET_BYTES, Rank};

use super::tables::{Effect, Place};
use super::{Context, Link, Progress, Receiving};
use crate::conform::one_in;
use crate::monitor::{Fault, require};

const PACKET: usize = PACKET_BYTES as usize;
/// A buffer is free this long after its message's last word.
const FREEING_CYCLES: u64 = 16;

impl Progress {
    fn has_lane(&self) -> bool {
        matches!(
            self.link,
            Link::Offered | Link::Resumed | Link::Streaming { .. }
        )
    }
}

impl Receiving {
    /// Sends a request of any message that has one due.
    pub(in super::super) fn request(&mut self, cx: &mut Context) {
        for (&rank, source) in self
            .sources
            .iter_mut()
            .filter(|(_, source)| source.retrying)
        {
            let is_own = |it: &Progress| it.arrival.message.peer == rank;
            if !self
                .messages
                .iter()
                .any(|it| is_own(it) && it.link == Link::Offered)
            {
                for it in self
                    .messages
                    .iter_mut()
                    .filter(|it| is_own(it) && it.link == Link::Refused)
                {
                    it.again = true;
                }
                (source.retrying, source.restarts) =
                    (false, self.messages.iter().any(|it| is_own(it) && it.again));
            }
        }
        let count = self.messages.len();
        let first = if cx.paced && count > 0 {
            cx.rng.usize(..count)
        } else {
            0
        };
        let _ = (first..count)
            .chain(0..first)
            .any(|number| self.try_request(number, cx));
    }

    fn try_request(&mut self, number: usize, cx: &mut Context) -> bool {
        let it = &mut self.messages[number];
        match it.link {
            Link::New => cx.clock.has_come(it.arrival.message.at) && self.offer(number, cx),
            Link::Refused if it.again => self.offer(number, cx),
            Link::Refused if it.arrival.restless && cx.clock.has_come(it.stalled) => {
                it.arrival.restless = false;
                self.sources
                    .entry(it.arrival.message.peer)
                    .or_default()
                    .retrying = true;
                cx.clock.timing = true;
                false
            }
            Link::Held if it.arrival.restless && cx.clock.has_come(it.stalled) => {
                it.arrival.restless = false;
                self.resume(number, cx)
            }
            Link::Woken => self.resume(number, cx),
            Link::Paused => cx.clock.has_come(it.stalled) && self.resume(number, cx),
            Link::Streaming { .. } => it.stream(cx),
            _ => false,
        }
    }

    fn free_lane(&self, source: Rank, cx: &mut Context) -> Option<u8> {
        let (lanes, first) = (route::LANE.max() as u8 + 1, cx.rng.u8(..16));
        let users = self
            .messages
            .iter()
            .filter(|it| it.arrival.message.peer == source && it.has_lane());
        let used = users.fold(0_u32, |used, it| used | 1 << it.lane);
        (first..lanes)
            .chain(0..first)
            .find(|lane| used >> lane & 1 == 0)
    }

    fn offer(&mut self, number: usize, cx: &mut Context) -> bool {
        let peer = self.messages[number].arrival.message.peer;
        let is_ahead =
            |it: &Progress| it.arrival.message.peer == peer && (it.link == Link::New || it.again);
        if self.sources[&peer].retrying || self.messages[..number].iter().any(is_ahead) {
            return false;
        }
        let Some(lane) = self.free_lane(peer, cx) else {
            return false;
        };
        let in_buffer = |it: &&Progress| {
            (it.buffered || (it.link == Link::Offered && it.arrival.eager))
                && it
                    .received
                    .is_none_or(|cycle| cycle + FREEING_CYCLES > cx.clock.cycle)
        };
        let roomy = self.messages.iter().filter(in_buffer).count() < self.sizes.buffers;
        let restart = std::mem::take(&mut self.sources.entry(peer).or_default().restarts);
        self.tables.offers.push((number, restart));
        let it = &mut self.messages[number];
        (it.link, it.lane, it.again, it.roomy) = (Link::Offered, lane, false, roomy);
        let (message, eager) = (&it.arrival.message, it.arrival.eager);
        let offer = Offer {
            key: message.key,
            handle: message.handle,
            bytes: it.declared(),
            eager,
            synchronous: message.synchronous,
            restart,
        };
        cx.send(
            peer,
            lane,
            Body::Offer(offer),
            if eager { &message.bytes } else { &[] },
        );
        true
    }

    fn resume(&mut self, number: usize, cx: &mut Context) -> bool {
        let peer = self.messages[number].arrival.message.peer;
        let Some(lane) = self.free_lane(peer, cx) else {
            return false;
        };
        let it = &mut self.messages[number];
        (it.link, it.lane, it.unheard) = (Link::Resumed, lane, true);
        cx.send(
            peer,
            lane,
            Body::Resume {
                handle: it.arrival.message.handle,
            },
            &[],
        );
        true
    }

    /// The engine has sent this reply, whose form and turn the monitor has passed.
    pub(in super::super) fn reply(
        &mut self,
        header: Header,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let peer = header.destination;
        let mut own = self
            .messages
            .iter_mut()
            .filter(|it| it.arrival.message.peer == peer);
        let it = match header.body {
            Body::Retry => {
                let due = self
                    .tables
                    .observe(Place::Source(peer), |effect| effect == Effect::Retry);
                require!(
                    cx.monitor.coverage,
                    Retrying,
                    due.is_ok(),
                    "no receive was posted, and no envelope freed"
                );
                self.sources.entry(peer).or_default().retrying = true;
                return Ok(());
            }
            Body::Wake { handle } => own.find(|it| it.arrival.message.handle == handle),
            _ => own.find(|it| it.has_lane() && it.lane == header.lane),
        };
        let Some(it) = it else { return Ok(()) };
        if it.link == Link::Offered && !matches!(header.body, Body::Wake { .. } | Body::Grant) {
            let short = it
                .declared()
                .is_some_and(|bytes| bytes as usize <= self.sizes.eager);
            let bufferable = it.arrival.eager
                && !it.arrival.message.synchronous
                && short
                && self.sizes.buffers > 0;
            let fits = |effect| match (header.body, effect) {
                (Body::Done | Body::Go { .. }, Effect::Matched)
                | (Body::Refused, Effect::Refused) => true,
                (Body::Done, Effect::Kept) => bufferable,
                (Body::Held, Effect::Kept) => !(bufferable && it.roomy),
                _ => false,
            };
            let others = self.tables.observe(Place::Source(peer), fits).err();
            let buffer = if bufferable && it.roomy {
                ", and a buffer is free"
            } else {
                ""
            };
            require!(
                cx.monitor.coverage,
                RightAnswer,
                others.is_none(),
                "what is due for {} is {:?}{buffer}",
                it.name(),
                others.unwrap_or_default()
            );
        }
        it.link = match (it.link, header.body) {
            (Link::Held | Link::Paused, Body::Wake { .. }) => Link::Woken,
            (Link::Streaming { to, credit, .. }, Body::Grant) => Link::Streaming {
                to,
                credit: credit + 1,
                patience: None,
            },
            (link, Body::Wake { .. } | Body::Grant) => link,
            (_, Body::Go { lane, packets }) => Link::Streaming {
                to: lane,
                credit: packets,
                patience: None,
            },
            (_, Body::Done) => {
                (it.buffered, it.sent) = (true, it.arrival.message.bytes.len());
                Link::Complete
            }
            (link, answer) => {
                self.deferred += u32::from(link == Link::Resumed);
                it.stalled = cx.clock.after(it.arrival.message.delay, &mut cx.rng);
                if answer == Body::Held {
                    Link::Held
                } else {
                    Link::Refused
                }
            }
        };
        Ok(())
    }
}

impl Progress {
    /// Sends its stream's next packet, if it is time for one.
    fn stream(&mut self, cx: &mut Context) -> bool {
        let Link::Streaming {
            to,
            credit,
            patience,
        } = &mut self.link
        else {
            return false;
        };
        let (to, message) = (*to, &mut self.arrival.message);
        let stalls = message.stalls.pop_if(|bytes| *bytes <= self.sent).is_some();
        if stalls {
            self.stalled = cx.clock.after(message.delay, &mut cx.rng);
        } else if *credit == 0 {
            let patience =
                *patience.get_or_insert_with(|| cx.clock.after(message.delay, &mut cx.rng));
            if !cx.clock.has_come(patience) {
                return false;
            }
        }
        if stalls || *credit == 0 {
            cx.send(message.peer, to, Body::Pause, &[]);
            self.link = Link::Paused;
            return true;
        }
        let (rest, missing) = (&message.bytes[self.sent..], self.arrival.missing);
        let more =
            rest.len() > PACKET || (rest.len() == PACKET && (message.hollow_end || missing > 0));
        let payload = &rest[..rest.len().min(PACKET)];
        let body = match more || (missing > 0 && one_in(&mut cx.rng, 2)) {
            true => Body::Data,
            false => Body::Last {
                bytes: (rest.len() as u32 + missing).min(PACKET_BYTES),
            },
        };
        cx.send(message.peer, to, body, payload);
        self.sent += payload.len();
        cx.progress = cx.clock.cycle;
        *credit -= 1;
        if !more {
            self.link = Link::Complete;
        }
        true
    }
}
