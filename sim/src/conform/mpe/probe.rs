//! Finds the sizes of an engine's tables by filling them.

use fastrand::Rng;
use rankwire_protocol::packet::{Body, Header, Offer};
use rankwire_protocol::{PACKET_BYTES, Rank};

use super::{Sizes, ports, reset};
use crate::conform::streams::{Pace, Sink, Source};
use crate::monitor::BOUNDED_CYCLES;
use crate::verilated::{Halt, Model};

/// The most that the client ports can name.
const MAX_LANES: u32 = 8;
/// The most envelopes or buffers that the bench fills.
pub const MAX_TABLE: usize = 256;

/// What a model with all of [`ports`](super::ports()) shows of its sizes.
pub fn probe(model: &mut Model) -> Result<Sizes, Halt> {
    let mut probe = Probe {
        model,
        rng: Rng::with_seed(0),
    };
    let mut lanes = 0;
    probe.restart()?;
    while lanes < MAX_LANES
        && probe.give(&ports::SEND_COMMAND, [lanes, 1, 0, 0, lanes, 0, 0, 0, 0])?
    {
        lanes += 1;
    }
    let mut envelopes = 0;
    probe.restart()?;
    while envelopes < MAX_TABLE && probe.offer(envelopes, None)? == Some(Body::Held) {
        envelopes += 1;
    }
    let mut buffers = 0;
    probe.restart()?;
    let take = [
        rankwire_protocol::codes::Operation::Take.code(),
        0,
        0,
        0,
        0,
        0,
        0,
    ];
    while buffers < MAX_TABLE && probe.offer(buffers, Some(0))? == Some(Body::Done) {
        probe.give(&ports::RECEIVE_COMMAND, take)?;
        buffers += 1;
    }
    let (mut eager, mut above) = (0, PACKET_BYTES + 1);
    while eager + 1 < above {
        let middle = eager.midpoint(above);
        probe.restart()?;
        match probe.offer(0, Some(middle))? {
            Some(Body::Done) => eager = middle,
            _ => above = middle,
        }
    }
    // An engine that shows none has failed, and the cases will say how.
    Ok(Sizes {
        lanes: lanes.max(1) as usize,
        envelopes: envelopes.max(1),
        buffers,
        eager: eager as usize,
    })
}

struct Probe<'a> {
    model: &'a mut Model,
    rng: Rng,
}

impl Probe<'_> {
    fn restart(&mut self) -> Result<(), Halt> {
        self.model.set(ports::ENVELOPE.of(self.model).ready, 1);
        reset(self.model, 0, 2)
    }

    /// Says whether the engine takes the value in a bounded time.
    fn give<const N: usize>(
        &mut self,
        stream: &ports::Stream<N>,
        value: [u32; N],
    ) -> Result<bool, Halt> {
        let ports = stream.of(self.model);
        let mut source = Source::new(ports, Pace::FULL);
        source.offer(value);
        source.drive(self.model, &mut self.rng);
        for _ in 0..BOUNDED_CYCLES {
            self.model.try_eval()?;
            source.sample(self.model, &mut self.rng);
            self.model.run(1)?;
            if source.is_free() {
                break;
            }
        }
        self.model.set(ports.valid, 0);
        Ok(source.is_free())
    }

    /// The answer to an offer, which is eager if it has a length.
    fn offer(&mut self, handle: usize, bytes: Option<u32>) -> Result<Option<Body>, Halt> {
        let body = Body::Offer(Offer {
            handle: handle as u16,
            bytes,
            eager: bytes.is_some(),
            ..Offer::default()
        });
        let header = Header {
            destination: Rank::default(),
            source: Rank::from_bits(1),
            lane: 0,
            body,
        };
        let words: Vec<_> = header
            .emit()
            .chain((0..body.payload_bytes()).step_by(4))
            .collect();
        let mut words = words
            .iter()
            .enumerate()
            .map(|(index, &word)| [word, (index + 1 == words.len()).into()]);
        let mut requests = Source::new(ports::REQUESTS_IN.of(self.model), Pace::FULL);
        let mut replies = Sink::new(ports::REPLIES_OUT.of(self.model), Pace::FULL);
        let mut answer = None;
        for _ in 0..BOUNDED_CYCLES {
            if requests.is_free()
                && let Some(word) = words.next()
            {
                requests.offer(word);
            }
            requests.drive(self.model, &mut self.rng);
            if requests.is_free() && answer.is_some() {
                break;
            }
            replies.drive(self.model);
            self.model.try_eval()?;
            requests.sample(self.model, &mut self.rng);
            answer = answer.or(replies.sample(self.model, [0; 2], &mut self.rng));
            self.model.run(1)?;
        }
        Ok(answer.and_then(|reply| Some(Header::parse(&reply.value[..1]).ok()?.0.body)))
    }
}
