//! Joins both halves of the bench to the engine's ports.

use fastrand::Rng;
use rankwire_protocol::codes::Channel;
use rankwire_protocol::packet::Header;

use super::Checked;
use super::watched::Watched;
use crate::conform::mpe::Context;
use crate::conform::mpe::ports::{self, Flags};
use crate::conform::mpe::receiving::Receiving;
use crate::conform::mpe::script::Script;
use crate::conform::mpe::sending::Sending;
use crate::conform::streams::{Offered, Pace, Sink, Source};
use crate::monitor::{Fault, Monitor, PortId, Rule, Sample, Word};
use crate::verilated::{Model, Port};

const SLUGGISH: Pace = Pace::new(2, 80);

fn link_word([data, last]: [u32; 2]) -> Word {
    Word::new(data, last != 0)
}

pub(super) struct Harness {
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
}

impl Harness {
    pub(super) fn new(
        model: &Model,
        script: &Script,
        monitor: &mut Monitor,
        rng: &mut Rng,
    ) -> Self {
        let link = monitor.link("", script.rank, script.ranks);
        monitor.allow_malformed_input();
        let mut pace = || {
            if script.paced {
                Pace::any(rng)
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
        }
    }

    pub(super) fn flags(&self, model: &Model) -> Flags {
        Flags::of(self.outputs.map(|port| model.get(port) as u32))
    }

    /// Whether a word waits to go in, by channel.
    pub(super) fn unconsumed(&self) -> [bool; 2] {
        self.links_in
            .each_ref()
            .map(|link| link.0.offered.is_some())
    }

    /// Says whether any input changes.
    pub(super) fn drive(
        &mut self,
        model: &mut Model,
        cx: &mut Context,
        sending: &mut Sending,
        receiving: &mut Receiving,
    ) -> bool {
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
    pub(super) fn sample(
        &mut self,
        model: &Model,
        flags: Flags,
        cx: &mut Context,
        sending: &mut Sending,
        receiving: &mut Receiving,
    ) -> Checked<([bool; 5], bool)> {
        cx.wire.pulses += u32::from(flags.malformed);
        receiving.watch(flags);
        sending.watch(flags, cx).map_err(|fault| cx.place(fault))?;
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
            .sample_commands(model, flags, untaken, cx, sending, receiving)
            .map_err(|fault| cx.place(fault))?;
        Ok((valid, moved || taken))
    }

    fn sample_commands(
        &mut self,
        model: &Model,
        flags: Flags,
        untaken: bool,
        cx: &mut Context,
        sending: &mut Sending,
        receiving: &mut Receiving,
    ) -> Result<bool, Fault> {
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
}
