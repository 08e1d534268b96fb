//! One life of the engine: joins both halves of the bench to its ports, cycle by cycle.

use fastrand::Rng;
use rankwire_protocol::codes::Channel;
use rankwire_protocol::packet::Header;

use super::ports::{self, Flags};
use super::receiving::Receiving;
use super::script::Script;
use super::sending::Sending;
use super::wire::Wire;
use super::{Context, Sizes};
use crate::conform::streams::{Offered, Pace, Sink, Source};
use crate::conform::time::Clock;
use crate::conform::{Failure, Outcome};
use crate::monitor::{
    BOUNDED_CYCLES, Breach, Fault, Monitor, PortId, Rule, Sample, Word, breach, require,
};
use crate::verilated::{Model, Port};

/// The engine is taken to rest once it has said so for this many cycles in which nothing moves.
const RESTING_CYCLES: u32 = 8;
/// It hangs if no word of a message moves for this long.
const HANGING_CYCLES: u64 = BOUNDED_CYCLES + 1024;
/// Or if a case takes this long.
const MAX_CYCLES: u64 = 2_000_000;
const SLUGGISH: Pace = Pace::new(2, 80);

type Checked<T = ()> = Result<T, Box<Breach>>;

/// A stream out of the engine, which the monitor watches.
struct Watched<const N: usize> {
    sink: Sink<N>,
    id: PortId,
    word: fn([u32; N]) -> Word,
}

impl<const N: usize> Watched<N> {
    fn sample(&mut self, model: &Model, cx: &mut Context) -> Checked<Option<Offered<N>>> {
        let waited = self.sink.waiting;
        let offered = self.sink.sample(model, [0; N], &mut cx.rng);
        if waited || offered.is_some() {
            let (value, ready) = offered.map_or(([0; N], false), |it| (it.value, it.taken));
            let sample = Sample {
                cycle: cx.clock.cycle,
                valid: offered.is_some(),
                ready,
                word: (self.word)(value),
            };
            cx.monitor.sample(self.id, &sample)?;
            if !waited && !ready {
                cx.monitor.coverage.note(Rule::ValidFirst);
            }
        }
        Ok(offered)
    }

    fn blame(&self, value: [u32; N], cx: &Context) -> impl Fn(Fault) -> Box<Breach> {
        move |fault| {
            cx.monitor
                .locate(fault, self.id, cx.clock.cycle, Some((self.word)(value)))
        }
    }
}

fn link_word([data, last]: [u32; 2]) -> Word {
    Word::new(data, last != 0)
}

pub(super) struct Bench<'a> {
    model: &'a mut Model,
    cx: Context,
    sending: Sending,
    receiving: Receiving,
    /// By channel.
    links_in: [(Source<2>, PortId); 2],
    links_out: [(Watched<2>, Vec<u32>); 2],
    send_command: Source<9>,
    send_data: Source<4>,
    send_status: Watched<2>,
    receive_command: Source<7>,
    envelope: Watched<6>,
    receive_data: Watched<6>,
    /// `spill` and `receive_want`, with their values.
    levels: [(Port, Option<u32>); 2],
    outputs: [Port; ports::OUTPUTS.len()],
    /// The latest cycle's flags, and which streams out of the engine were valid.
    shown: (Flags, [bool; 5]),
    /// For how many cycles no input has changed, and the engine has rested.
    steady: u32,
    resting: u32,
}

impl<'a> Bench<'a> {
    /// Resets the engine, with whatever its inputs hold, and runs the script.
    pub(super) fn run(
        model: &'a mut Model,
        script: &Script,
        sizes: Sizes,
        rng: Rng,
        outcome: &mut Outcome,
    ) {
        let mut bench = Self::new(model, script, sizes, rng);
        outcome.failure = bench.live(script).err();
        outcome.coverage.add(bench.cx.monitor.coverage());
        outcome.cycles = bench.model.cycles();
    }

    fn new(model: &'a mut Model, script: &Script, sizes: Sizes, mut rng: Rng) -> Self {
        let mut monitor = Monitor::default();
        let link = monitor.link("", script.rank, script.ranks);
        monitor.allow_malformed_input();
        let mut pace = || {
            if script.paced {
                Pace::any(&mut rng)
            } else {
                Pace::FULL
            }
        };
        macro_rules! source {
            ($stream:expr) => {
                Source::new($stream.of(model), pace())
            };
        }
        macro_rules! watched {
            ($stream:expr, $word:expr) => {
                watched!($stream, $word, monitor.stream($stream.0))
            };
            ($stream:expr, $word:expr, $id:expr) => {
                Watched {
                    sink: Sink::new(
                        $stream.of(model),
                        if script.sluggish { SLUGGISH } else { pace() },
                    ),
                    id: $id,
                    word: $word,
                }
            };
        }
        Self {
            links_in: [
                (source!(ports::REQUESTS_IN), link.requests_in),
                (source!(ports::REPLIES_IN), link.replies_in),
            ],
            links_out: [
                (
                    watched!(ports::REQUESTS_OUT, link_word, link.requests_out),
                    Vec::new(),
                ),
                (
                    watched!(ports::REPLIES_OUT, link_word, link.replies_out),
                    Vec::new(),
                ),
            ],
            send_command: source!(ports::SEND_COMMAND),
            send_data: source!(ports::SEND_DATA),
            receive_command: source!(ports::RECEIVE_COMMAND),
            send_status: watched!(ports::SEND_STATUS, |[lane, outcome]| Word {
                other: lane,
                ..Word::new(outcome, false)
            }),
            envelope: watched!(ports::ENVELOPE, |[
                outcome,
                lane,
                peer,
                tag,
                length,
                ticket,
            ]| {
                Word {
                    length,
                    tag,
                    peer,
                    other: outcome << 8 | lane,
                    ..Word::new(ticket, false)
                }
            }),
            receive_data: watched!(ports::RECEIVE_DATA, |[
                data,
                keep,
                last,
                lane,
                outcome,
                cut,
            ]| {
                Word {
                    keep: keep as u8,
                    other: cut << 16 | outcome << 8 | lane,
                    ..Word::new(data, last != 0)
                }
            }),
            levels: ["client_spill", "client_receive_want"].map(|name| (model.port(name), None)),
            outputs: ports::OUTPUTS.map(|(name, _)| model.port(name)),
            sending: Sending::new(script, sizes.lanes),
            receiving: Receiving::new(script, sizes),
            cx: Context {
                clock: Clock::default(),
                wire: Wire::new(script),
                paced: script.paced,
                progress: model.cycles(),
                monitor,
                rng,
            },
            shown: Default::default(),
            steady: 0,
            resting: 0,
            model,
        }
    }

    fn live(&mut self, script: &Script) -> Result<(), Failure> {
        let revived = self.model.cycles() > 0;
        super::reset(self.model, script.rank.get(), script.ranks)?;
        let born = self.model.cycles();
        self.cx.clock.cycle = born;
        while script
            .cut
            .is_none_or(|cycles| self.cx.clock.cycle < born + cycles)
        {
            let first = self.cx.clock.now.rests == 0;
            let over = self.cycle().map_err(|failure| match failure {
                // A script that follows a reset does nothing before the first rest.
                Failure::Breach(breach) if revived && first => Box::new(Breach {
                    rule: Rule::Reset,
                    ..*breach
                })
                .into(),
                other => other,
            })?;
            if revived && first && self.cx.clock.now.rests > 0 {
                self.cx.monitor.coverage.note(Rule::Reset);
            }
            if over {
                break;
            }
        }
        Ok(())
    }

    /// Says whether the script is over.
    fn cycle(&mut self) -> Result<bool, Failure> {
        self.cx.clock.tick();
        let changed = self.drive();
        self.steady = if changed { 0 } else { self.steady + 1 };
        self.model.try_eval()?;
        let flags = Flags::of(self.outputs.map(|port| self.model.get(port) as u32));
        let (valid, moved) = self.sample(flags)?;
        let before = std::mem::replace(&mut self.shown, (flags, valid));
        self.keeps_promise(before, moved)
            .map_err(|fault| self.place(fault))?;
        self.model.run(1)?;

        let idle = !changed && !moved && !self.cx.clock.timing && valid == [false; 5];
        self.resting = if idle && flags.at_rest {
            self.resting + 1
        } else {
            0
        };
        let cycle = self.cx.clock.cycle;
        if self.resting == RESTING_CYCLES {
            (self.resting, self.cx.progress) = (0, cycle);
            self.rests()?;
            return self
                .is_over()
                .map_err(|fault| Failure::Hang(self.place(fault)));
        }
        if cycle > self.cx.progress + HANGING_CYCLES || cycle > MAX_CYCLES {
            let what = format!(
                "no message has got further since cycle {}, and it does not rest",
                self.cx.progress
            );
            let restless = self.place(Fault {
                rule: Rule::Rest,
                what,
            });
            return Err(Failure::Hang(self.rests().err().unwrap_or(restless)));
        }
        Ok(false)
    }

    /// Says whether any input changes.
    fn drive(&mut self) -> bool {
        let Self {
            model,
            cx,
            sending,
            receiving,
            ..
        } = self;
        if cx.wire.is_free(Channel::Request) && self.links_in[0].0.is_free() {
            receiving.request(cx);
        }
        if cx.wire.is_free(Channel::Reply) && self.links_in[1].0.is_free() {
            sending.reply(cx);
        }
        let mut changed = false;
        macro_rules! feed {
            ($source:expr, $next:expr) => {
                if $source.is_free()
                    && let Some(value) = $next
                {
                    $source.offer(value);
                }
                cx.clock.timing |= $source.in_gap();
                changed |= $source.drive(model, &mut cx.rng);
            };
        }
        for (channel, (source, _)) in self.links_in.iter_mut().enumerate() {
            feed!(source, cx.wire.queues[channel].pop_front());
        }
        feed!(self.send_command, sending.command(cx));
        feed!(self.send_data, sending.word(cx));
        feed!(self.receive_command, receiving.command(cx));
        for sink in self
            .links_out
            .iter_mut()
            .map(|link| &mut link.0.sink)
            .chain([&mut self.send_status.sink])
        {
            changed |= sink.drive(model);
        }
        changed |= self.envelope.sink.drive(model) | self.receive_data.sink.drive(model);
        for ((port, level), value) in self
            .levels
            .iter_mut()
            .zip([sending.spill.into(), receiving.want(cx)])
        {
            if level.replace(value) != Some(value) {
                model.set(*port, value.into());
                changed = true;
            }
        }
        changed
    }

    /// Judges one edge. Says which streams out of the engine are valid, and whether a word goes in.
    fn sample(&mut self, flags: Flags) -> Checked<([bool; 5], bool)> {
        self.cx.wire.pulses += u32::from(flags.malformed);
        self.receiving.watch(flags);
        self.sending
            .watch(flags, &mut self.cx)
            .map_err(|fault| self.place(fault))?;
        let Self {
            model,
            cx,
            sending,
            receiving,
            ..
        } = self;
        let (mut valid, mut moved) = ([false; 5], false);
        for (source, id) in &mut self.links_in {
            if let Some((value, ready)) = source.sample(model, &mut cx.rng) {
                cx.monitor.sample(
                    *id,
                    &Sample {
                        cycle: cx.clock.cycle,
                        valid: true,
                        ready,
                        word: link_word(value),
                    },
                )?;
                moved |= ready;
            }
        }
        for (channel, (link, words)) in self.links_out.iter_mut().enumerate() {
            let Some(Offered { value, taken, .. }) = link.sample(model, cx)? else {
                continue;
            };
            valid[channel] = true;
            words.extend(taken.then_some(value[0]));
            if taken && value[1] != 0 {
                let judged = match Header::parse(words) {
                    Ok((header, payload)) if channel == Channel::Request as usize => {
                        sending.request(header, payload, cx)
                    }
                    Ok((header, _)) => receiving.reply(header, cx),
                    Err(_) => Err(Fault {
                        rule: Rule::KnownKind,
                        what: "an MPE has no puts or gets".into(),
                    }),
                };
                judged.map_err(link.blame(value, cx))?;
                words.clear();
            }
        }
        if let Some(status) = self.send_status.sample(model, cx)? {
            valid[2] = true;
            if status.fresh {
                sending
                    .status(status.value, cx)
                    .map_err(self.send_status.blame(status.value, cx))?;
            }
            if status.taken {
                sending.retire(status.value);
            }
        }
        let envelope = self.envelope.sample(model, cx)?;
        if let Some(Offered {
            value, fresh: true, ..
        }) = envelope
        {
            receiving
                .envelope(value, cx)
                .map_err(self.envelope.blame(value, cx))?;
        }
        let word = self.receive_data.sample(model, cx)?;
        if let Some(Offered {
            value, taken: true, ..
        }) = word
        {
            receiving
                .word(value, cx)
                .map_err(self.receive_data.blame(value, cx))?;
            cx.progress = cx.clock.cycle;
        }
        (valid[3], valid[4]) = (envelope.is_some(), word.is_some());
        let untaken = envelope.is_some_and(|it| !it.fresh && !it.taken);
        let taken = self
            .sample_commands(flags, untaken)
            .map_err(|fault| self.place(fault))?;
        Ok((valid, moved || taken))
    }

    fn sample_commands(&mut self, flags: Flags, untaken: bool) -> Result<bool, Fault> {
        let Self {
            model,
            cx,
            sending,
            receiving,
            ..
        } = self;
        let mut moved = false;
        if let Some(([lane, ..], true)) = self.send_command.sample(model, &mut cx.rng) {
            sending.commanded(lane as usize, cx)?;
            moved = true;
        }
        if let Some(([.., lane], taken)) = self.send_data.sample(model, &mut cx.rng) {
            sending.fed(lane as usize, taken, flags, cx)?;
            moved |= taken;
        }
        if let Some((_, true)) = self.receive_command.sample(model, &mut cx.rng) {
            receiving.commanded(untaken, cx)?;
            moved = true;
        }
        if moved {
            cx.progress = cx.clock.cycle;
        }
        Ok(moved)
    }

    /// `at_rest` speaks of the inputs that the engine has had at an edge.
    fn keeps_promise(&mut self, before: (Flags, [bool; 5]), moved: bool) -> Result<(), Fault> {
        if before.0.at_rest && self.steady >= 2 {
            let same = before == self.shown && !moved;
            require!(
                self.cx.monitor.coverage,
                Rest,
                same,
                "an output has changed, though `at_rest` was high and no input did"
            );
        }
        Ok(())
    }

    fn rests(&mut self) -> Checked {
        self.cx.monitor.at_rest(self.cx.clock.cycle)?;
        self.owes_nothing().map_err(|fault| self.place(fault))
    }

    fn owes_nothing(&mut self) -> Result<(), Fault> {
        match self.links_in.each_ref().map(|link| link.0.offered) {
            [Some(_), _] => breach!(TakesRequests, "a request is not consumed"),
            [_, Some(_)] => breach!(TakesReplies, "a reply is not consumed"),
            _ => {}
        }
        self.sending.rests(self.shown.0, &mut self.cx)?;
        self.receiving.rests(self.shown.0, &mut self.cx)?;
        self.cx.wire.rests(&mut self.cx.monitor.coverage)
    }

    /// After a rest, lets the bench do what it has put off. Says whether there is nothing.
    fn is_over(&mut self) -> Result<bool, Fault> {
        if self.receiving.overdraw(&mut self.cx) {
            return Ok(false);
        }
        self.cx.clock.rest();
        if self.cx.clock.deferring || self.receiving.mop_up(self.cx.clock.now)? {
            return Ok(false);
        }
        self.sending.ends().map(|()| true)
    }

    /// Puts a fault that no word shows at the port that its rule concerns.
    fn place(&self, Fault { rule, what }: Fault) -> Box<Breach> {
        let port = match rule {
            Rule::TakesRequests => ports::REQUESTS_IN.0,
            Rule::TakesReplies => ports::REPLIES_IN.0,
            Rule::OfferOrder | Rule::Resuming | Rule::Restarting => ports::REQUESTS_OUT.0,
            Rule::OneAnswer | Rule::Retrying | Rule::ResumeAnswer | Rule::Granting => {
                ports::REPLIES_OUT.0
            }
            Rule::SendLanes => ports::SEND_DATA.0,
            Rule::SendStatus | Rule::Managed => ports::SEND_STATUS.0,
            Rule::Matching => ports::ENVELOPE.0,
            Rule::Envelopes | Rule::Spilling => ports::RECEIVE_COMMAND.0,
            Rule::Delivery => ports::RECEIVE_DATA.0,
            Rule::Rest => "at_rest",
            _ => "the flags",
        };
        Box::new(Breach {
            rule,
            cycle: self.cx.clock.cycle,
            port: port.into(),
            what,
            packet: None,
        })
    }
}
