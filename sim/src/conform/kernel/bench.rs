//! One life of a kernel, from a reset until it is still.

use fastrand::Rng;
use rankwire_protocol::MAX_MESSAGE_BYTES;

use super::inputs::{Feed, MEMBERS, RECEIVE_MEMBERS};
use super::{Members, Wiring};
use crate::conform::streams::{Offered, Pace, Ports, Sink, Source, report};
use crate::conform::{Failure, Outcome};
use crate::monitor::{BOUNDED_CYCLES, Breach, Fault, Monitor, PortId, Rule, Word};
use crate::verilated::{Halt, Model, Port};

const OUTPUT_MEMBERS: [&str; 6] = ["tdata", "tkeep", "tlast", "length", "tag", "destination"];
/// A kernel is still once it has been idle for this long, or silent for a bounded time.
const IDLE_CYCLES: u64 = 1024;
/// No message comes so soon after a reset, so a failure until then is the kernel's own.
const UNPROVOKED_CYCLES: u32 = 8;
/// One that has moved this many words may never be.
const MAX_WORDS: usize = 4096;

#[derive(Debug, PartialEq)]
pub(super) enum Ending {
    Still,
    Busy,
    /// It failed, as a kernel may when its messages make no sense to it.
    Objection(String),
}

/// What passed on one stream.
#[derive(Debug, Default)]
pub(super) struct Passed {
    pub(super) name: String,
    pub(super) words: Vec<Word>,
    /// A word is left on offer.
    pub(super) waiting: bool,
}

impl Passed {
    /// Its messages and bytes.
    pub(super) fn totals(&self) -> (usize, u32) {
        (
            self.words.iter().filter(|word| word.last).count(),
            self.words.iter().map(|word| word.keep.count_ones()).sum(),
        )
    }

    /// Keeps the part of a word that counts.
    fn push(&mut self, word: Word) {
        let data = word.data & !u32::MAX.unbounded_shl(8 * word.keep.count_ones());
        let first = self.words.last().filter(|word| !word.last).unwrap_or(&word);
        self.words.push(Word {
            data,
            keep: word.keep,
            last: word.last,
            ..*first
        });
    }
}

pub(super) struct Transcript {
    pub(super) streams: Vec<Passed>,
    pub(super) ending: Ending,
}

/// A stream out of the kernel.
struct Outlet<const N: usize> {
    sink: Sink<N>,
    id: PortId,
    passed: Passed,
}

impl<const N: usize> Outlet<N> {
    fn new(model: &Model, members: &Members, names: [&str; N], pace: Pace, id: PortId) -> Self {
        let (ports, passed) = bind(model, members, names);
        Self {
            sink: Sink::new(ports, pace),
            id,
            passed,
        }
    }

    fn note(
        &mut self,
        offered: Option<Offered<N>>,
        word: Word,
        cycle: u64,
        monitor: &mut Monitor,
    ) -> Result<(), Box<Breach>> {
        report(monitor, self.id, cycle, offered, word)?;
        if offered.is_some_and(|it| it.taken) {
            self.passed.push(word);
        }
        Ok(())
    }
}

struct Inlet {
    source: Source<7>,
    feed: Feed,
    passed: Passed,
    receives: Option<Outlet<5>>,
}

fn stem(members: &Members) -> String {
    members["tvalid"]
        .rsplit_once('_')
        .map_or(&*members["tvalid"], |(stem, _)| stem)
        .into()
}

fn bind<const N: usize>(model: &Model, members: &Members, names: [&str; N]) -> (Ports<N>, Passed) {
    let [valid, ready] = ["tvalid", "tready"].map(|name| model.port(&members[name]));
    let signals = names.map(|name| members.get(name).map(|port| model.port(port)));
    (
        Ports {
            valid,
            ready,
            signals,
        },
        Passed {
            name: stem(members),
            ..Passed::default()
        },
    )
}

pub(super) struct Bench<'a> {
    model: &'a mut Model,
    wiring: &'a Wiring,
    clock: Port,
    idle: Option<Port>,
    error: Option<Port>,
    monitor: Monitor,
    rng: Rng,
    inlets: Vec<Inlet>,
    outlets: Vec<Outlet<6>>,
    cycle: u64,
    /// The words that have moved, and the cycles since one did or the bench held one back.
    words: usize,
    silence: u64,
    /// It was idle at the latest edge, at which nothing moved.
    promised: bool,
    /// It fell still under back-pressure, which has ended since.
    relented: bool,
}

impl<'a> Bench<'a> {
    /// The paces are those of its inputs and of its outputs.
    pub(super) fn new(
        model: &'a mut Model,
        wiring: &'a Wiring,
        seed: u64,
        [gaps, stalls]: [Pace; 2],
    ) -> Self {
        let mut monitor = Monitor::default();
        let inlets = wiring.inputs.iter().enumerate().map(|(index, input)| {
            let (ports, passed) = bind(model, &input.members, MEMBERS);
            let receives = input.receives.as_ref().map(|it| {
                Outlet::new(model, it, RECEIVE_MEMBERS, stalls, monitor.stream(stem(it)))
            });
            Inlet {
                source: Source::new(ports, gaps).after(UNPROVOKED_CYCLES),
                feed: Feed::new(input, index, wiring.ranks, seed),
                passed,
                receives,
            }
        });
        let inlets = inlets.collect();
        let outlets = wiring.outputs.iter().map(|members| {
            // Without `tlast`, the shell counts off its messages.
            let id = if members.contains_key("tlast") {
                monitor.kernel_output(stem(members))
            } else {
                monitor.stream(stem(members))
            };
            Outlet::new(model, members, OUTPUT_MEMBERS, stalls, id)
        });
        let outlets = outlets.collect();
        let [idle, error] =
            ["idle", "error"].map(|name| wiring.plain.get(name).map(|port| model.port(port)));
        let (clock, rng) = (model.port(&wiring.plain["clk"]), Rng::with_seed(seed));
        Self {
            model,
            wiring,
            clock,
            idle,
            error,
            monitor,
            rng,
            inlets,
            outlets,
            cycle: 0,
            words: 0,
            silence: 0,
            promised: false,
            relented: false,
        }
    }

    /// Resets the kernel, and runs it to its end or until so many words have moved.
    pub(super) fn run(
        mut self,
        cut: Option<u32>,
        outcome: &mut Outcome,
    ) -> Result<Transcript, Failure> {
        self.cycle = outcome.cycles;
        let ending = match self.live(cut.map_or(MAX_WORDS, |words| words as usize)) {
            Err(Failure::Halt(halt)) => self.objects(halt.to_string()),
            other => other,
        };
        outcome.cycles = self.cycle;
        outcome.coverage.add(self.monitor.coverage());
        let inputs = self.inlets.into_iter().flat_map(|it| {
            [
                Some(Passed {
                    waiting: it.source.offered.is_some(),
                    ..it.passed
                }),
                it.receives.map(|it| it.passed),
            ]
        });
        let streams = inputs
            .flatten()
            .chain(self.outlets.into_iter().map(|it| it.passed));
        Ok(Transcript {
            streams: streams.collect(),
            ending: ending?,
        })
    }

    fn live(&mut self, words: usize) -> Result<Ending, Failure> {
        self.reset()?;
        while self.words < words {
            if let Some(why) = self.step()? {
                return self.objects(why);
            }
            if self.silence
                >= if self.promised {
                    IDLE_CYCLES
                } else {
                    BOUNDED_CYCLES
                }
            {
                let receives = self
                    .inlets
                    .iter_mut()
                    .filter_map(|it| Some(it.receives.as_mut()?.sink.relent()));
                let stalled = receives.chain(self.outlets.iter_mut().map(|it| it.sink.relent()));
                if stalled.filter(|stalled| *stalled).count() == 0 {
                    return Ok(Ending::Still);
                }
                (self.relented, self.silence) = (true, 0);
            }
        }
        Ok(Ending::Busy)
    }

    /// It has failed, which is a breach unless some message may be the cause.
    fn objects(&mut self, why: String) -> Result<Ending, Failure> {
        if self
            .inlets
            .iter()
            .any(|it| it.source.offered.is_some() || !it.passed.words.is_empty())
        {
            return Ok(Ending::Objection(why));
        }
        Err(self.breach(
            Rule::Sound,
            "error",
            format!("{why}, before it has had any message"),
        ))
    }

    fn breach(&self, rule: Rule, port: &str, what: String) -> Failure {
        let port = self
            .wiring
            .plain
            .get(port)
            .map_or(port, String::as_str)
            .into();
        Box::new(Breach {
            rule,
            cycle: self.cycle,
            port,
            what,
            packet: None,
        })
        .into()
    }

    fn reset(&mut self) -> Result<(), Halt> {
        let Wiring {
            plain,
            ties,
            reset_level,
            reset_edges,
            rank,
            ranks,
            ..
        } = self.wiring;
        let set = |model: &mut Model, name, value: u32| {
            plain
                .get(name)
                .iter()
                .for_each(|port| model.set(*port, value.into()))
        };
        ties.iter().for_each(|(port, value)| {
            self.model
                .set_words(port, &[*value as u32, (value >> 32) as u32])
        });
        set(self.model, "rank", *rank);
        set(self.model, "ranks", *ranks);
        set(self.model, "rst", (*reset_level).into());
        for _ in 0..*reset_edges {
            self.model.step()?;
            self.edge()?;
        }
        set(self.model, "rst", (!reset_level).into());
        Ok(())
    }

    fn edge(&mut self) -> Result<(), Halt> {
        self.cycle += 1;
        self.model.set(self.clock, 1);
        self.model.step()?;
        self.model.set(self.clock, 0);
        Ok(())
    }

    /// Says whether any input changes.
    fn drive(&mut self) -> bool {
        let mut changed = false;
        for Inlet {
            source,
            feed,
            receives,
            ..
        } in &mut self.inlets
        {
            if source.is_free()
                && let Some(word) = feed.words.pop_front()
            {
                source.offer(word);
            }
            changed |= source.drive(self.model, &mut self.rng);
            if let Some(receives) = receives {
                receives.sink.blocked = source.offered.is_some() || !feed.words.is_empty();
                changed |= receives.sink.drive(self.model);
            }
        }
        self.outlets
            .iter_mut()
            .fold(changed, |changed, it| it.sink.drive(self.model) | changed)
    }

    /// Runs a cycle, and gives the kernel's objection, if any.
    fn step(&mut self) -> Result<Option<String>, Failure> {
        let changed = self.drive();
        self.model.step()?;
        let (cycle, before) = (self.cycle + 1, self.words);
        let mut objection = self
            .error
            .filter(|&port| self.model.is_high(port))
            .map(|_| "it raises `error`".to_owned());
        let (mut held_back, mut news, mut absent) = (false, None, None);
        for Inlet {
            source,
            feed,
            passed,
            receives,
        } in &mut self.inlets
        {
            held_back |= source.in_gap();
            if let Some(([data, keep, last, ..], true)) = source.sample(self.model, &mut self.rng) {
                passed.push(Word {
                    keep: keep as u8,
                    ..Word::new(data, last != 0)
                });
                self.words += 1;
            }
            let Some(outlet) = receives else { continue };
            let offered =
                outlet
                    .sink
                    .sample(self.model, [0, 0, 0, 0, MAX_MESSAGE_BYTES], &mut self.rng);
            let [peer, tag, any_source, any_tag, capacity] = offered.map_or([0; 5], |it| it.value);
            let word = Word {
                peer,
                tag,
                other: any_source << 1 | any_tag,
                ..Word::new(capacity, true)
            };
            outlet.note(offered, word, cycle, &mut self.monitor)?;
            news = news.or(offered.filter(|it| it.fresh).map(|_| outlet.id));
            held_back |= offered.is_some() && !outlet.sink.blocked;
            if offered.is_some_and(|it| it.taken) {
                self.words += 1;
                absent = absent.or((any_source == 0 && peer >= self.wiring.ranks).then_some(peer));
                feed.message(
                    (any_source == 0).then_some(peer),
                    (any_tag == 0).then_some(tag),
                    capacity,
                );
            }
        }
        for outlet in &mut self.outlets {
            let plain = Word::new(0, false);
            let offered = outlet.sink.sample(
                self.model,
                [0, plain.keep.into(), 0, plain.length, 0, 0],
                &mut self.rng,
            );
            let [data, keep, last, length, tag, peer] = offered.map_or([0; 6], |it| it.value);
            let starts = outlet.passed.words.last().is_none_or(|word| word.last);
            outlet.note(
                offered,
                Word {
                    keep: keep as u8,
                    length,
                    tag,
                    peer,
                    ..Word::new(data, last != 0)
                },
                cycle,
                &mut self.monitor,
            )?;
            news = news.or(offered.filter(|it| it.fresh).map(|_| outlet.id));
            held_back |= offered.is_some();
            self.words += usize::from(offered.is_some_and(|it| it.taken));
            absent = absent.or((starts && peer >= self.wiring.ranks).then_some(peer));
        }
        objection =
            objection.or(absent.map(|rank| format!("it names rank {rank}, which does not exist")));
        let moved = self.words > before;
        self.silence = if moved || held_back {
            0
        } else {
            self.silence + 1
        };
        if moved {
            self.monitor.coverage.note(Rule::Sound);
        }
        if let Some(id) = news.filter(|_| self.relented) {
            let what = "it offers a word only now that tready is high".into();
            return Err(self
                .monitor
                .locate(
                    Fault {
                        rule: Rule::ValidFirst,
                        what,
                    },
                    id,
                    cycle,
                    None,
                )
                .into());
        }
        let idle = self.idle.is_some_and(|port| self.model.is_high(port));
        let promised = std::mem::replace(&mut self.promised, idle && !moved) && !changed;
        self.edge()?;
        if promised {
            self.monitor.coverage.note(Rule::Idle);
            if moved || news.is_some() || !idle || objection.is_some() {
                return Err(self.breach(
                    Rule::Idle,
                    "idle",
                    "an output has changed, though it was high and no input did".into(),
                ));
            }
        }
        Ok(objection)
    }
}
