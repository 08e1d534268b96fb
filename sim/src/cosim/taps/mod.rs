//! The host's side of the taps that every simulated tile has on its link and its kernel's ports.
//!
//! They queue what they see in C++, and are drained whenever the model stops. Whether they feed the
//! monitor or stall their streams is chosen before reset, so one model serves every run.

mod checker;
mod tally;
mod traffic;

use rankwire_protocol::Rank;
use rankwire_protocol::codes::TilePort;

use super::{Cycles, Settings};
use crate::monitor::Breach;
use crate::verilated::{Halt, Model};
use checker::Checker;
use tally::Tally;
pub use traffic::{Amount, Link, Traffic};

/// The C++ that a model with taps must carry.
pub const TAPS_CPP: &str = include_str!("taps.cpp");

/// The most cycles between two drains, which bounds the queues.
pub(super) const BATCH: Cycles = Cycles(4096);

/// A `Sample` of `taps.cpp`.
type Sample = [[u8; 4]; 14];

pub(super) struct Taps {
    ranks: u32,
    tally: Tally,
    checker: Option<Checker>,
    /// The first, with the rank at whose port it was seen.
    pub(super) breach: Option<(Rank, Breach)>,
    buffer: Vec<u8>,
    /// Those of cycles that are not yet over in every process.
    samples: Vec<Sample>,
}

/// Call it before reset.
pub(super) fn switch(model: &mut Model, settings: &Settings) -> Result<(), Halt> {
    let (jitters, seed) = (settings.jitter.is_some(), settings.jitter.unwrap_or(0));
    let arguments = [
        settings.check.into(),
        jitters.into(),
        seed,
        settings.noise.0,
    ];
    for share in model.shares() {
        model.call_in(share, "taps_switch", &arguments, &mut [])?;
        for &(link, time) in &settings.cuts {
            model.call_in(share, "taps_cut", &[link as u64, time.0], &mut [])?;
        }
    }
    Ok(())
}

impl Taps {
    pub(super) fn new(ranks: u32, settings: &Settings) -> Self {
        Self {
            ranks,
            tally: Tally::default(),
            checker: settings.check.then(|| Checker::new(ranks)),
            breach: None,
            samples: Vec::new(),
            buffer: vec![0; 64 << 10],
        }
    }

    /// Counts and checks all that has passed, up to the time `now`.
    pub(super) fn drain(
        &mut self,
        model: &mut Model,
        now: Cycles,
        at_rest: bool,
    ) -> Result<(), Halt> {
        records(
            model,
            "taps_headers",
            &mut self.buffer,
            |&[port, a, b, c, d]| {
                let words = [a, b, c, d].map(u32::from_le_bytes);
                self.tally.note(tile_port(u32::from_le_bytes(port)), words);
            },
        )?;
        let Some(checker) = &mut self.checker else {
            return Ok(());
        };
        let samples = &mut self.samples;
        records(model, "taps_samples", &mut self.buffer, |it| {
            samples.push(*it)
        })?;
        // So that neither the order of evaluation nor the sharing among processes shows.
        let key = |it: &Sample| [1, 0, 2, 3, 4].map(|word| u32::from_le_bytes(it[word]));
        samples.sort_by_key(key);
        let over =
            samples.partition_point(|it| key(it)[..2] < [(now.0 >> 32) as u32, now.0 as u32][..]);
        for sample in samples.drain(..over) {
            if self.breach.is_none() {
                self.breach = checker.sample(&sample);
            }
        }
        if at_rest && self.breach.is_none() {
            self.breach = checker.at_rest(now);
        }
        Ok(())
    }

    /// Since reset, as of the last drain.
    pub(super) fn traffic(&self, model: &mut Model) -> Result<Traffic, Halt> {
        let mut traffic = Traffic {
            sent: self.tally.sent.clone(),
            received: self.tally.received.clone(),
            ..Traffic::default()
        };
        for rank in (0..self.ranks).map(Rank::from_bits) {
            let share = super::top::share(model, rank);
            for port in TilePort::LINKS {
                let arguments = [rank.get().into(), port.code().into()];
                let words = model.call_in(share, "taps_words", &arguments, &mut [])?;
                let link = match port {
                    TilePort::RequestIn | TilePort::ReplyIn => Link::To(rank),
                    _ => Link::From(rank),
                };
                if words > 0 {
                    *traffic.links.entry(link).or_default() += words;
                }
            }
        }
        Ok(traffic)
    }
}

fn tile_port(code: u32) -> TilePort {
    TilePort::from_code(code).expect("a tap gives a port's code")
}

/// Empties a queue of `taps.cpp`, whose records have this many `WORDS`.
fn records<const WORDS: usize>(
    model: &mut Model,
    queue: &str,
    buffer: &mut [u8],
    mut take: impl FnMut(&[[u8; 4]; WORDS]),
) -> Result<(), Halt> {
    for share in model.shares() {
        loop {
            let count = model.fill_from(share, queue, buffer, 4 * WORDS)?;
            let (records, _) = buffer.as_chunks().0.as_chunks();
            records[..count].iter().for_each(&mut take);
            if count < records.len() {
                break;
            }
        }
    }
    Ok(())
}
