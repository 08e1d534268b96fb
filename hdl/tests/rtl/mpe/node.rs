//! One MPE, with the test as both its client and its network.

use std::collections::BTreeMap;
use std::sync::Mutex;

use rankwire_hdl::mpe::{Mpe, MpeConfig};
use rankwire_protocol::codes::{Operation, Outcome};
use rankwire_protocol::packet::{Body, Header};
use rankwire_protocol::words::length;
use rankwire_protocol::{Rank, codes::Channel};
use rankwire_sim::verilated::Library;

use crate::support::library;
use crate::support::streams::{Beat, Bench, Stream};

// The sources and the sinks both begin with the link's two channels.
const SEND_COMMAND: usize = 2;
const SEND_DATA: usize = 3;
const RECEIVE_COMMAND: usize = 4;
const SEND_STATUS: usize = 2;
const ENVELOPE: usize = 3;
const RECEIVE_DATA: usize = 4;

/// A send command.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Send {
    pub(super) lane: u8,
    pub(super) peer: u32,
    pub(super) key: u32,
    pub(super) length: Option<u32>,
    pub(super) handle: u16,
    pub(super) synchronous: bool,
    pub(super) managed: bool,
    pub(super) restart: bool,
    pub(super) resume: bool,
}

/// A `Receive` command. A missing source or tag is a wildcard.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Receive {
    pub(super) lane: u8,
    pub(super) source: Option<u32>,
    pub(super) context: u32,
    pub(super) tag: Option<u32>,
    pub(super) capacity: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Envelope {
    pub(super) outcome: Outcome,
    pub(super) lane: u8,
    pub(super) source: u32,
    pub(super) key: u32,
    pub(super) length: Option<u32>,
    pub(super) ticket: u32,
}

/// All that one receive gave.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Delivery {
    pub(super) lane: u8,
    pub(super) outcome: Outcome,
    pub(super) truncated: bool,
    pub(super) bytes: Vec<u8>,
}

/// A pulse that the MPE gave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Notice {
    Wake(u16),
    Retry(u32),
    Knock,
    Drained(u8),
    Malformed,
}

pub(super) struct Node {
    pub(super) bench: Bench,
    pub(super) notices: Vec<Notice>,
    rank: u32,
    /// The bytes so far of each lane's receive.
    partial: [Vec<u8>; 8],
}

/// Emits and builds each size once, however many tests ask.
pub(super) fn compile(config: &MpeConfig) -> Library {
    static BUILT: Mutex<BTreeMap<MpeConfig, Library>> = Mutex::new(BTreeMap::new());
    let mut built = BUILT.lock().expect("no build has failed");
    let build = || library(Mpe::new(config));
    built.entry(*config).or_insert_with(build).clone()
}

pub(super) fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &b| word << 8 | u32::from(b));
    bytes.chunks(4).map(word)
}

fn outcome(code: u64) -> Outcome {
    Outcome::from_code(code as u32).expect("a known outcome")
}

impl Node {
    /// Powers up with random contents, is reset, and wants every lane's words.
    pub(super) fn new(library: &Library, rank: u32, ranks: u32, seed: u64) -> Self {
        let mut model = library.instantiate_random(seed);
        model.set("rank", rank.into());
        model.set("ranks", ranks.into());
        model.set("client_receive_want", 0xFF);
        let mut bench = Bench::new(model, "at_rest", seed);
        for channel in ["request", "reply"] {
            bench.source(&format!("link_in_{channel}"), &["tdata", "tlast"]);
            bench.sink(&format!("link_out_{channel}"), &["tdata", "tlast"]);
        }
        let fields = |names: &'static str| names.split(' ').collect::<Vec<_>>();
        bench.source(
            "client_send_command",
            &fields("lane peer key length handle synchronous managed restart resume"),
        );
        bench.source("client_send_data", &fields("tdata tkeep tlast tid"));
        bench.source(
            "client_receive_command",
            &fields("operation lane peer key any_source any_tag capacity"),
        );
        bench.sink("client_send_status", &fields("lane outcome"));
        bench.sink(
            "client_envelope",
            &fields("outcome lane source key length ticket"),
        );
        bench.sink(
            "client_receive_data",
            &fields("tdata tkeep tlast tid outcome truncated"),
        );
        Self {
            bench,
            notices: Vec::new(),
            rank,
            partial: Default::default(),
        }
    }

    pub(super) fn reset(&mut self) {
        self.bench.reset();
        self.notices.clear();
        self.partial = Default::default();
    }

    /// The port `client_NAME`.
    pub(super) fn get(&self, name: &str) -> u64 {
        self.bench.model.get(format!("client_{name}").as_str())
    }

    /// Drives the port `client_NAME`.
    pub(super) fn set(&mut self, name: &str, value: u64) {
        self.bench.set(&format!("client_{name}"), value);
    }

    pub(super) fn step(&mut self) -> bool {
        let moved = self.bench.step();
        let subject = self.get("notice_subject");
        let pulses = [
            (self.get("notice_wake"), Notice::Wake(subject as u16)),
            (self.get("notice_retry"), Notice::Retry(subject as u32)),
            (self.get("knock"), Notice::Knock),
            (self.bench.model.get("malformed"), Notice::Malformed),
            {
                let lanes = self.get("send_drained");
                (lanes, Notice::Drained(lanes.trailing_zeros() as u8))
            },
        ];
        let given = pulses.into_iter().filter(|&(high, _)| high != 0);
        self.notices.extend(given.map(|(_, notice)| notice));
        moved
    }

    pub(super) fn run(&mut self, cycles: usize) {
        (0..cycles).for_each(|_| _ = self.step());
    }

    /// Runs until the MPE rests, timeouts included.
    #[track_caller]
    pub(super) fn rest(&mut self) {
        let mut still = 0;
        for _ in 0..100_000 {
            let resting = !self.step() && self.bench.is_settled();
            still = if resting { still + 1 } else { 0 };
            if still > 1 {
                return;
            }
        }
        panic!("the MPE does not rest");
    }

    pub(super) fn link_in(&mut self, channel: Channel) -> &mut Stream {
        &mut self.bench.sources[channel as usize]
    }

    pub(super) fn link_out(&mut self, channel: Channel) -> &mut Stream {
        &mut self.bench.sinks[channel as usize]
    }

    pub(super) fn send_data(&mut self) -> &mut Stream {
        &mut self.bench.sources[SEND_DATA]
    }

    pub(super) fn envelope_port(&mut self) -> &mut Stream {
        &mut self.bench.sinks[ENVELOPE]
    }

    pub(super) fn receive_data(&mut self) -> &mut Stream {
        &mut self.bench.sinks[RECEIVE_DATA]
    }

    pub(super) fn commands_waiting(&self) -> (usize, usize) {
        let waiting = |source: usize| self.bench.sources[source].beats.len();
        (waiting(SEND_COMMAND), waiting(RECEIVE_COMMAND))
    }

    /// Queues any words as one packet.
    pub(super) fn hear_words(&mut self, channel: Channel, words: &[u32]) {
        let beat = |(k, &word): (usize, &u32)| vec![word.into(), (k + 1 == words.len()).into()];
        let beats = words.iter().enumerate().map(beat);
        self.link_in(channel).beats.extend(beats);
    }

    /// The words of a packet to this MPE.
    pub(super) fn packet(&self, source: u32, lane: u8, body: Body, payload: &[u8]) -> Vec<u32> {
        let header = Header {
            destination: Rank::from_bits(self.rank),
            source: Rank::from_bits(source),
            lane,
            body,
        };
        header.emit().chain(words(payload)).collect()
    }

    pub(super) fn hear(&mut self, source: u32, lane: u8, body: Body, payload: &[u8]) {
        let words = self.packet(source, lane, body, payload);
        self.hear_words(body.kind().channel(), &words);
    }

    /// The next whole packet that it has sent, which must be well formed.
    pub(super) fn said(&mut self, channel: Channel) -> Option<(Header, Vec<u8>)> {
        let beats = &mut self.link_out(channel).beats;
        let end = beats.iter().position(|beat| beat[1] == 1)?;
        let words: Vec<_> = beats.drain(..=end).map(|beat| beat[0] as u32).collect();
        let (header, payload) = Header::parse(&words).expect("a well-formed header");
        let bytes = header.body.payload_bytes() as usize;
        assert_eq!(header.source.get(), self.rank);
        assert_eq!(header.body.kind().channel(), channel);
        assert_eq!(payload.len(), bytes.div_ceil(4), "{header:?}");
        assert!(words.starts_with(&header.emit().collect::<Vec<_>>()));
        let payload = payload.iter().flat_map(|word| word.to_le_bytes());
        Some((header, payload.take(bytes).collect()))
    }

    pub(super) fn start(&mut self, send: Send) {
        let declared = send.length.unwrap_or(length::UNKNOWN.flag(true));
        let flags = [send.synchronous, send.managed, send.restart, send.resume];
        let numbers = [
            send.lane.into(),
            send.peer,
            send.key,
            declared,
            send.handle.into(),
        ];
        let beat = numbers.into_iter().chain(flags.map(u32::from));
        let beat = beat.map(u64::from).collect();
        self.bench.sources[SEND_COMMAND].beats.push_back(beat);
    }

    /// The words of part of a payload. Its end has one even if it has no bytes.
    pub(super) fn data_beats(lane: u8, bytes: &[u8], end: bool) -> Vec<Beat> {
        let keeps = bytes.chunks(4).map(|chunk| (1 << chunk.len()) - 1);
        let beat = |(word, keep): (u32, u64)| vec![word.into(), keep, 0, lane.into()];
        let mut beats: Vec<_> = words(bytes).zip(keeps).map(beat).collect();
        if end && bytes.is_empty() {
            beats.push(beat((0xDEAD_BEEF, 0)));
        }
        if let Some(last) = beats.last_mut() {
            last[2] = end.into();
        }
        beats
    }

    pub(super) fn give(&mut self, lane: u8, bytes: &[u8], end: bool) {
        let beats = Self::data_beats(lane, bytes, end);
        self.send_data().beats.extend(beats);
    }

    pub(super) fn statuses(&mut self) -> Vec<(u8, Outcome)> {
        let beats = self.bench.sinks[SEND_STATUS].beats.drain(..);
        beats.map(|b| (b[0] as u8, outcome(b[1]))).collect()
    }

    fn command(&mut self, operation: Operation, lane: u8, rest: [u32; 5]) {
        let beat = [operation.code(), lane.into()].into_iter().chain(rest);
        let beat = beat.map(u64::from).collect();
        self.bench.sources[RECEIVE_COMMAND].beats.push_back(beat);
    }

    pub(super) fn post(&mut self, receive: Receive) {
        // A field under a wildcard must not matter.
        let noise = self.bench.rng.u32(..1024);
        let rest = [
            receive.source.unwrap_or(noise),
            key(receive.context, receive.tag.unwrap_or(noise)),
            receive.source.is_none().into(),
            receive.tag.is_none().into(),
            receive.capacity,
        ];
        self.command(Operation::Receive, receive.lane, rest);
    }

    pub(super) fn claim(&mut self, lane: u8, source: u32, ticket: u32, capacity: u32) {
        self.command(Operation::Claim, lane, [source, ticket, 0, 0, capacity]);
    }

    pub(super) fn take(&mut self) {
        self.command(Operation::Take, 0, [1023, u32::MAX, 0, 0, 0]);
    }

    pub(super) fn withdraw(&mut self, lane: u8) {
        self.command(Operation::Withdraw, lane, [1023, u32::MAX, 0, 0, 0]);
    }

    pub(super) fn envelopes(&mut self) -> Vec<Envelope> {
        let envelope = |beat: Beat| Envelope {
            outcome: outcome(beat[0]),
            lane: beat[1] as u8,
            source: beat[2] as u32,
            key: beat[3] as u32,
            length: Some(beat[4] as u32).filter(|&word| !length::UNKNOWN.is_set(word)),
            ticket: beat[5] as u32,
        };
        self.envelope_port().beats.drain(..).map(envelope).collect()
    }

    /// The receives that have ended since the last call.
    pub(super) fn deliveries(&mut self) -> Vec<Delivery> {
        let mut ended = Vec::new();
        while let Some(beat) = self.receive_data().beats.pop_front() {
            let (keep, last, lane) = (beat[1], beat[2] == 1, beat[3] as u8);
            let bytes = &mut self.partial[usize::from(lane)];
            assert!(keep & (keep + 1) == 0, "the bytes kept are the lowest");
            assert!(keep != 0 || last, "only a last word is empty");
            assert!(
                keep == 0 || bytes.len().is_multiple_of(4),
                "bytes follow a partial word"
            );
            bytes.extend(&beat[0].to_le_bytes()[..keep.count_ones() as usize]);
            if last {
                ended.push(Delivery {
                    lane,
                    outcome: outcome(beat[4]),
                    truncated: beat[5] == 1,
                    bytes: std::mem::take(bytes),
                });
            }
        }
        ended
    }

    /// The bytes so far of a receive that has not ended, as of the last `deliveries`.
    pub(super) fn partial(&self, lane: u8) -> &[u8] {
        &self.partial[usize::from(lane)]
    }
}

pub(super) fn key(context: u32, tag: u32) -> u32 {
    use rankwire_protocol::words::key::{CONTEXT, TAG};
    CONTEXT.put(context) | TAG.put(tag)
}
