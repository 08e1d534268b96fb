//! Drives the streams of an external rank, as a kernel would.

use std::collections::VecDeque;

use rankwire_protocol::{MAX_MESSAGE_BYTES, Rank, Tag};
use rankwire_sim::verilated::{Model, Port};

use crate::kernel::socket::Stream;
use crate::plan::{Engine, Pattern, Route};

/// A message that the host has received.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// Its sender.
    pub source: Rank,
    /// Its tag.
    pub tag: Tag,
    /// Its payload.
    pub bytes: Vec<u8>,
}

struct Outgoing {
    destination: Rank,
    tag: Tag,
    bytes: Vec<u8>,
    /// How many the shell has taken.
    taken: usize,
}

struct Receive {
    input: usize,
    /// What the shell has yet to be asked for.
    request: Option<Pattern>,
    message: Message,
    complete: bool,
}

pub(super) struct Seat<'a> {
    pub(super) rank: Rank,
    engine: &'a Engine,
    /// For each output.
    sends: Vec<VecDeque<Outgoing>>,
    receive: Option<Receive>,
    /// How many messages each output and each input has been given, since equal ones take turns.
    sent: Vec<usize>,
    received: Vec<usize>,
}

/// The least used of the ports that suit, which is counted as used.
fn choose<T>(ports: &[T], uses: &mut [usize], suits: impl Fn(&T) -> bool) -> Option<usize> {
    let rivals = (0..ports.len()).filter(|&port| suits(&ports[port]));
    let port = rivals.min_by_key(|&port| uses[port])?;
    uses[port] += 1;
    Some(port)
}

impl<'a> Seat<'a> {
    pub(super) fn new(rank: Rank, engine: &'a Engine) -> Self {
        Self {
            rank,
            engine,
            sends: engine.outputs.iter().map(|_| VecDeque::new()).collect(),
            receive: None,
            sent: vec![0; engine.outputs.len()],
            received: vec![0; engine.inputs.len()],
        }
    }

    /// Returns false if no output can carry it.
    pub(super) fn send(&mut self, destination: Rank, tag: Tag, bytes: &[u8]) -> bool {
        let outputs = &self.engine.outputs;
        let carries = |route: &&Route| {
            route.destination.is_none_or(|fixed| fixed == destination)
                && route.tag.is_none_or(|fixed| fixed == tag)
                && route
                    .length
                    .is_none_or(|fixed| fixed.bytes() as usize == bytes.len())
                && bytes.len() <= MAX_MESSAGE_BYTES as usize
        };
        // Messages to one rank keep their order only on one port, or on ports that take turns.
        let output = match outputs.iter().find(carries) {
            Some(route) if route.destination.is_none() => {
                outputs.iter().position(|other| other == route)
            }
            Some(route) => choose(outputs, &mut self.sent, |other| other == route),
            None => None,
        };
        let send = Outgoing {
            destination,
            tag,
            bytes: bytes.to_vec(),
            taken: 0,
        };
        output
            .map(|output| self.sends[output].push_back(send))
            .is_some()
    }

    /// Returns false if no input can take it.
    pub(super) fn post(&mut self, pattern: Pattern) -> bool {
        let inputs = &self.engine.inputs;
        let fixed = choose(inputs, &mut self.received, |&input| input == Some(pattern));
        let input = fixed.or(inputs.iter().position(Option::is_none));
        self.receive = input.map(|input| Receive {
            input,
            request: fixed.is_none().then_some(pattern),
            message: Message::default(),
            complete: false,
        });
        input.is_some()
    }

    /// The message of the posted receive, once it is whole.
    pub(super) fn take(&mut self) -> Option<Message> {
        Some(self.receive.take_if(|receive| receive.complete)?.message)
    }

    pub(super) fn is_sending(&self) -> bool {
        self.sends.iter().any(|queue| !queue.is_empty())
    }

    /// Whether it offers something, so that it must see every cycle.
    pub(super) fn is_offering(&self) -> bool {
        self.is_sending()
            || self
                .receive
                .as_ref()
                .is_some_and(|receive| receive.request.is_some())
    }

    /// The port that announces a word for the posted receive.
    pub(super) fn awaited(&self, model: &Model) -> Option<Port> {
        self.port(model, Stream::Input(self.receive.as_ref()?.input), "tvalid")
    }

    /// Sets the inputs for the coming cycle.
    pub(super) fn drive(&self, model: &mut Model) {
        let mut set = |stream, member, value: u32| {
            // What the description fixes has no port.
            if let Some(port) = self.port(model, stream, member) {
                model.set(port, value.into());
            }
        };
        for (output, queue) in self.sends.iter().enumerate() {
            let stream = Stream::Output(output);
            set(stream, "tvalid", (!queue.is_empty()).into());
            let Some(send) = queue.front() else { continue };
            let rest = &send.bytes[send.taken..];
            let bytes = &rest[..rest.len().min(4)];
            set(
                stream,
                "tdata",
                bytes
                    .iter()
                    .rfold(0, |word, &byte| word << 8 | u32::from(byte)),
            );
            set(stream, "tkeep", (1 << bytes.len()) - 1);
            set(stream, "tlast", (rest.len() <= 4).into());
            set(stream, "length", send.bytes.len() as u32);
            set(stream, "tag", send.tag.get());
            set(stream, "destination", send.destination.get());
        }
        for input in 0..self.engine.inputs.len() {
            let receive = self
                .receive
                .as_ref()
                .filter(|receive| receive.input == input);
            set(Stream::Input(input), "tready", receive.is_some().into());
            let (stream, request) = (Stream::Receive(input), receive.and_then(|own| own.request));
            set(stream, "tvalid", request.is_some().into());
            let Some(Pattern { source, tag }) = request else {
                continue;
            };
            set(stream, "source", source.unwrap_or_default().get());
            set(stream, "tag", tag.unwrap_or_default().get());
            set(stream, "any_source", source.is_none().into());
            set(stream, "any_tag", tag.is_none().into());
            set(stream, "capacity", MAX_MESSAGE_BYTES);
        }
    }

    /// Notes what the coming edge transfers, once the model has settled. Returns whether anything.
    pub(super) fn sample(&mut self, model: &Model) -> bool {
        let rank = self.rank;
        let get = |stream: Stream, member: &str| {
            model.get(&format!("rank{rank}_{stream}_{member}")) as u32
        };
        let mut moved = false;
        for (output, queue) in self.sends.iter_mut().enumerate() {
            if let Some(send) = queue.front_mut()
                && get(Stream::Output(output), "tready") == 1
            {
                moved = true;
                send.taken += 4;
                queue.pop_front_if(|send| send.taken >= send.bytes.len());
            }
        }
        let Some(receive) = &mut self.receive else {
            return moved;
        };
        let (request, input) = (Stream::Receive(receive.input), Stream::Input(receive.input));
        moved |= receive
            .request
            .take_if(|_| get(request, "tready") == 1)
            .is_some();
        if get(input, "tvalid") == 1 {
            let (word, message) = (get(input, "tdata").to_le_bytes(), &mut receive.message);
            message
                .bytes
                .extend(&word[..get(input, "tkeep").count_ones() as usize]);
            message.source = Rank::from_bits(get(input, "source"));
            message.tag = Tag::from_bits(get(input, "tag"));
            receive.complete = get(input, "tlast") == 1;
            return true;
        }
        moved
    }

    fn port(&self, model: &Model, stream: Stream, member: &str) -> Option<Port> {
        model.find_port(&format!("rank{}_{stream}_{member}", self.rank))
    }
}
