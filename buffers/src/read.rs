//! Reads a trace, and takes each rank's calls apart into starts and waits.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, Read};
use std::mem::take;

use rankwire_protocol::{Rank, Tag};
use rankwire_sim::trace::{Envelope, Event, Mode, Op};

use crate::Error;

const MAX_EVENTS: usize = 20_000_000;
const MAX_LINE: u64 = 64 << 10;

/// One event of a rank.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    /// In the trace.
    pub(crate) number: u32,
    /// Its place in [`Trace::sites`].
    pub(crate) site: Option<u32>,
    pub(crate) op: Op,
}

/// A send, a receive or a probe.
#[derive(Clone, Copy)]
pub(crate) struct Half {
    pub(crate) is_send: bool,
    /// Those of the message, as far as they are known.
    pub(crate) peer: Option<Rank>,
    pub(crate) tag: Option<Tag>,
    pub(crate) bytes: u32,
    pub(crate) context: u8,
    pub(crate) mode: Mode,
    pub(crate) any_source: bool,
    pub(crate) any_tag: bool,
    /// It is the whole of its call, which returns only once it has ended.
    pub(crate) blocks: bool,
    /// It has no other half in the trace: it was cancelled, or is with an engine.
    pub(crate) is_alone: bool,
}

/// What tells one sequence of collectives from another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Team {
    context: u8,
    group: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum Action {
    /// These have a place in [`Program::halves`].
    Start(u32),
    Wait(u32),
    Probe(u32),
    Collective(Team),
}

/// What one rank does.
#[derive(Default)]
pub(crate) struct Program {
    pub(crate) lines: Vec<Line>,
    pub(crate) halves: Vec<Half>,
    /// Each with the number of its event.
    pub(crate) steps: Vec<(u32, Action)>,
    /// The halves that have not been waited for, each with whether a fence would.
    open: BTreeMap<u32, bool>,
    requests: HashMap<u64, u32>,
}

#[derive(Default)]
pub(crate) struct Trace {
    pub(crate) programs: Vec<Program>,
    /// Files and lines.
    pub(crate) sites: Vec<(String, u32)>,
    /// The first line with an engine, with a put or a get, and with an outcome that time decides.
    pub(crate) engine: Option<Line>,
    pub(crate) access: Option<Line>,
    pub(crate) race: Option<Line>,
}

impl Trace {
    pub(crate) fn read(mut file: impl BufRead) -> Result<Self, Error> {
        let (mut trace, mut sites) = (Self::default(), HashMap::new());
        let (mut bytes, mut events) = (Vec::new(), 0);
        for number in 1..u32::MAX {
            let at = |cause: String| Error::new(number, cause);
            bytes.clear();
            let read = (&mut file).take(MAX_LINE).read_until(b'\n', &mut bytes);
            match read.map_err(|cause| Error::new(None, cause.to_string()))? {
                0 => break,
                length if length as u64 == MAX_LINE => {
                    return Err(at("the line is longer than 64 KiB".into()));
                }
                _ => {}
            }
            let text = String::from_utf8_lossy(&bytes);
            for text in text
                .split('\r')
                .map(|it| it.trim_start_matches('\u{feff}').trim())
            {
                if text.is_empty() {
                    continue;
                }
                events += 1;
                if events > MAX_EVENTS {
                    return Err(at(format!("a trace may have at most {MAX_EVENTS} events")));
                }
                let mut event = parse(text).map_err(at)?;
                let (site, next) = (event.file.take().zip(event.line), sites.len() as u32);
                let site = site.map(|site| *sites.entry(site).or_insert(next));
                let op = event.op;
                trace.add(&event, Line { number, site, op }).map_err(at)?;
            }
        }
        if events == 0 {
            return Err(Error::new(None, "the trace has no events"));
        }
        trace.programs.iter_mut().for_each(Program::end);
        trace.sites.resize(sites.len(), Default::default());
        (sites.into_iter()).for_each(|(site, place)| trace.sites[place as usize] = site);
        Ok(trace)
    }

    fn add(&mut self, event: &Event, line: Line) -> Result<(), String> {
        if event.unfinished {
            return Err(
                "the traced run ended during this call; if it hung for want of buffers, \
                        trace it with `rankwire run --ample`"
                    .into(),
            );
        }
        let [asked, received] = [event.asked, event.received].map(|it| it?.peer);
        let peers = [event.peer, asked, received];
        let last = peers.into_iter().flatten().fold(event.rank, Rank::max);
        let ranks = self.programs.len().max(last.get() as usize + 1);
        self.programs.resize_with(ranks, Program::default);
        let first =
            |known: &mut Option<Line>, is_one: bool| *known = known.or(is_one.then_some(line));
        first(&mut self.engine, event.engine);
        first(&mut self.access, matches!(event.op, Op::Put | Op::Get));
        first(
            &mut self.race,
            matches!(event.op, Op::Test | Op::Waitany | Op::Iprobe | Op::Cancel),
        );
        let program = &mut self.programs[event.rank.get() as usize];
        program.add(event)?;
        program.lines.push(line);
        Ok(())
    }

    /// Where an event is: in the program's source if that is known, and else in the trace.
    pub(crate) fn place(&self, line: Line) -> String {
        match line.site.map(|site| &self.sites[site as usize]) {
            Some((file, number)) => format!("{}:{number}", file.escape_debug()),
            None => format!("line {} of the trace", line.number),
        }
    }
}

/// A line that is typed may have capitals.
fn parse(text: &str) -> Result<Event, String> {
    let parsed =
        serde_json::from_str(text).or_else(|_| serde_json::from_str(&text.to_ascii_lowercase()));
    parsed.map_err(|error| match error.to_string().rsplit_once(" at line 1") {
        _ if text.contains('\0') => "this is not plain text: save the trace as UTF-8".into(),
        Some((cause, _)) => format!("this is no event: {cause}; each line is one JSON object"),
        None => format!("this is no event: {error}"),
    })
}

impl Program {
    fn add(&mut self, event: &Event) -> Result<(), String> {
        match event.op {
            Op::Send | Op::Isend => {
                let half = self.start(event, true, event.envelope())?;
                self.go_on(
                    event,
                    half,
                    event.op == Op::Send && event.mode != Mode::Buffered,
                );
            }
            Op::Recv | Op::Irecv => {
                let half = self.start(event, false, event.envelope())?;
                self.go_on(event, half, event.op == Op::Recv);
            }
            Op::Sendrecv => {
                let received = event.received.or(event.asked).unwrap_or(event.envelope());
                let halves = [
                    self.start(event, true, event.envelope())?,
                    self.start(event, false, received)?,
                ];
                halves
                    .into_iter()
                    .for_each(|half| self.step(Action::Wait(half)));
            }
            Op::Probe | Op::Iprobe => {
                let half = self.half(event, false, event.envelope());
                self.step(Action::Probe(half));
            }
            Op::Wait | Op::Waitany | Op::Test => {
                let half = self.request(event)?;
                self.open.remove(&half);
                self.step(Action::Wait(half));
            }
            Op::Cancel => {
                let half = self.request(event)?;
                self.open.remove(&half);
                self.halves[half as usize].is_alone = true;
            }
            Op::Done => _ = self.request(event)?,
            Op::Fence => self.fence(),
            Op::RequestFree | Op::Put | Op::Get | Op::Flush => {}
            _ => self.step(Action::Collective(Team {
                context: event.context.get() as u8,
                group: event.group,
            })),
        }
        Ok(())
    }

    fn step(&mut self, action: Action) {
        self.steps.push((self.lines.len() as u32, action));
    }

    fn half(&mut self, event: &Event, is_send: bool, message: Envelope) -> u32 {
        let asked = event.asked.filter(|_| !is_send).unwrap_or(message);
        self.halves.push(Half {
            is_send,
            peer: message.peer.or(asked.peer),
            tag: message.tag.or(asked.tag).or(is_send.then(Tag::default)),
            bytes: message.bytes.unwrap_or(0),
            context: event.context.get() as u8,
            mode: if is_send { event.mode } else { Mode::Standard },
            any_source: asked.peer.is_none(),
            any_tag: asked.tag.is_none(),
            blocks: false,
            is_alone: false,
        });
        self.halves.len() as u32 - 1
    }

    fn start(&mut self, event: &Event, is_send: bool, message: Envelope) -> Result<u32, String> {
        if is_send && message.peer.is_none() {
            return Err("a send needs a `peer`".into());
        }
        let half = self.half(event, is_send, message);
        self.step(Action::Start(half));
        Ok(half)
    }

    fn go_on(&mut self, event: &Event, half: u32, blocks: bool) {
        self.halves[half as usize].blocks = blocks;
        if blocks {
            return self.step(Action::Wait(half));
        }
        self.open
            .insert(half, event.detached || event.mode == Mode::Buffered);
        self.requests
            .extend(event.request.map(|request| (request, half)));
    }

    /// The half that `event` ends, which learns what it matched. Without a number it is the oldest
    /// that has the event's peer and tag.
    fn request(&mut self, event: &Event) -> Result<u32, String> {
        fn agree<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
            one.zip(other).is_none_or(|(one, other)| one == other)
        }
        let is_meant = |half: &Half| agree(half.peer, event.peer) && agree(half.tag, event.tag);
        let found = match event.request {
            Some(request) => self.requests.remove(&request),
            None => (self.open.keys().copied()).find(|&half| is_meant(&self.halves[half as usize])),
        };
        let number =
            found.ok_or_else(|| format!("this `{}` ends no request that has started", event.op))?;
        let half = &mut self.halves[number as usize];
        (half.peer, half.tag) = (half.peer.or(event.peer), half.tag.or(event.tag));
        Ok(number)
    }

    /// Where there are buffered sends it is `MPI_Buffer_detach`, which waits for those alone.
    fn fence(&mut self) {
        let is_buffered = |half: &u32| self.halves[*half as usize].mode == Mode::Buffered;
        let has_buffered = self.open.keys().any(is_buffered);
        let fenced = self.open.extract_if(.., |half, detached| {
            *detached && is_buffered(half) == has_buffered
        });
        for (half, _) in Vec::from_iter(fenced) {
            self.step(Action::Wait(half));
        }
    }

    /// A program's end waits for all that is left.
    fn end(&mut self) {
        (take(&mut self.open).into_keys()).for_each(|half| self.step(Action::Wait(half)));
        self.requests = HashMap::new();
    }
}
