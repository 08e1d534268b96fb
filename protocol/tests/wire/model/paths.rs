//! The corners that a scenario can claim to reach, so that its success means something.

use rankwire_protocol::codes::{Kind, Outcome};
use rankwire_protocol::packet::Body;

use super::checker::Search;
use super::incoming;
use super::network::Packet;
use super::receive_policy::ReceivePolicy;
use super::receiver::{Receiver, Source};
use super::send_policy::{Place, SendPolicy};
use super::sender::{self, Sender, Status};
use super::world::World;

#[derive(Clone, Copy, Debug)]
pub(super) struct Path {
    pub(super) name: &'static str,
    pub(super) reached: fn(&Search, &World) -> bool,
}

macro_rules! paths {
    ($($path:ident: $name:literal, |$world:ident| $reached:expr;)*) => {
        $(pub(super) const $path: Path = Path { name: $name, reached: |_, $world| $reached };)*
    };
}

paths! {
    FINISHED: "every message arrives", |world| world.shared.oracle.is_finished();
    BUFFERED: "a message is buffered", |world| receiver(world, |mpe, _| mpe.buffers_used > 0);
    WOKEN: "a message is woken", |world| packet(world, |it| it.body.kind() == Kind::Wake);
    PAUSED: "a stream pauses", |world| packet(world, |it| it.body == Body::Pause);
    RESTARTED: "a refused message is offered again", |world| {
        packet(world, |it| matches!(it.body, Body::Offer(offer) if offer.restart))
    };
    PASSED: "a message streams past a refused one", |world| sender(world, |mpe, _| {
        let phases = || mpe.lanes.iter().map(|lane| lane.phase);
        phases().skip_while(|&it| it != sender::Phase::Refused).any(is_streaming)
    });
    BOTH_CLOSED: "two sources are closed", |world| {
        receiver(world, |mpe, _| mpe.sources == [Source::Closed; 2])
    };
    STALE_GRANT: "a grant meets a lane that streams to another rank", |world| {
        packet(world, |grant| grant.body == Body::Grant && sender(world, |mpe, _| {
            mpe.lanes.iter().any(|lane| {
                lane.number == grant.lane
                    && lane.peer != grant.link.receiver
                    && is_streaming(lane.phase)
            })
        }))
    };
    NO_ROOM: "a resume finds its lane full", |world| receiver(world, |mpe, _| {
        let owed = incoming::Phase::Waking { owed: true };
        mpe.lanes.iter().any(|lane| lane.phase == owed && lane.has_output())
    });
    SPILLED_MIDWAY: "a send is spilled in mid-message", |world| sender(world, |_, policy| {
        policy.requests.iter().any(|it| matches!(it.place, Place::Spilled { sent: 1.. }))
    });
    EARLY_WAKE: "a wake comes before its send is known to be spilled", |world| {
        sender(world, |mpe, policy| {
            matches!(mpe.statuses[..], [(_, Status::Spilled { .. })])
                && policy.requests.iter().any(|it| it.woken)
        })
    };
    DEFERRED: "a new send waits for a reissue", |world| {
        sender(world, |_, policy| {
            let places = || policy.requests.iter().map(|it| it.place);
            policy.retry[0]
                && places().any(|it| it == Place::Refused)
                && places().any(|it| it == Place::Waiting { restart: false })
        })
    };
    MISSED: "a notice is lost", |world| sender(world, |_, policy| policy.missed);
    TAKEN_BUFFER: "a taken envelope holds the buffer, so a short message is held", |world| {
        receiver(world, |mpe, policy| {
            policy.unexpected.iter().any(|it| it.buffered)
                && mpe.table.iter().any(|it| !it.buffered)
        })
    };
    REFUSED_IN_OVERFLOW: "a source is skipped while a receive has no lane", |world| {
        receiver(world, |mpe, policy| {
            mpe.sources.contains(&Source::Skipped) && !policy.overflow.is_empty()
        })
    };
    WITHDRAWN_WHILE_SKIPPED: "a receive is withdrawn while a source is skipped", |world| {
        receiver(world, |mpe, _| {
            let withdrawn = incoming::Phase::Ending(Outcome::Withdrawn);
            mpe.sources.contains(&Source::Skipped)
                && mpe.lanes.iter().any(|lane| lane.phase == withdrawn)
        })
    };
    EVICTED: "a paused message loses its lane", |world| {
        receiver(world, |_, policy| !policy.paused.is_empty())
    };
    EARLY_KNOCK: "a knock comes before the paused receive has ended", |world| {
        receiver(world, |mpe, policy| {
            let paused = incoming::Phase::Ending(Outcome::Paused);
            policy.knocked && mpe.lanes.iter().any(|lane| lane.phase == paused)
        })
    };
}

fn is_streaming(phase: sender::Phase) -> bool {
    matches!(phase, sender::Phase::Streaming { .. })
}

fn packet(world: &World, test: impl Fn(&Packet) -> bool) -> bool {
    world.shared.network.packets.iter().any(test)
}

fn sender(world: &World, test: impl Fn(&Sender, &SendPolicy) -> bool) -> bool {
    world.senders.iter().any(|(mpe, policy)| test(mpe, policy))
}

fn receiver(world: &World, test: impl Fn(&Receiver, &ReceivePolicy) -> bool) -> bool {
    world
        .receivers
        .iter()
        .any(|(mpe, policy)| test(mpe, policy))
}
