//! Drives a model's AXI4-Streams with random gaps and back-pressure.
//!
//! In every cycle it also checks that an output keeps its word until that is taken, and that a
//! model which says that it rests does so.

use std::collections::VecDeque;

use fastrand::Rng;
use rankwire_sim::verilated::{Model, Port};

/// The values of a stream's fields in one transfer.
pub(crate) type Beat = Vec<u64>;

/// Every pairing of how often sources offer and how often sinks accept.
pub(crate) const PACES: [(f32, f32); 4] = [(1.0, 1.0), (0.3, 1.0), (1.0, 0.3), (0.6, 0.6)];

/// A model that moves nothing for so many cycles, yet does not rest, has hung.
const PATIENCE: u64 = 5_000;

/// One of the model's streams, in either direction.
pub(crate) struct Stream {
    name: String,
    valid: Port,
    ready: Port,
    fields: Vec<Port>,
    /// How likely the bench is to offer, or to accept, in a cycle. At 0 it has stalled.
    pub(crate) pace: f32,
    /// What a source has yet to give, or what a sink has taken.
    pub(crate) beats: VecDeque<Beat>,
    /// The cycle of each transfer.
    pub(crate) cycles: Vec<u64>,
    /// The word that was offered in the previous cycle and not taken.
    held: Option<Beat>,
}

impl Stream {
    fn new(model: &Model, name: &str, fields: &[&str]) -> Self {
        let port = |field: &str| model.port(&format!("{name}_{field}"));
        Self {
            name: name.into(),
            valid: port("tvalid"),
            ready: port("tready"),
            fields: fields.iter().map(|field| port(field)).collect(),
            pace: 1.0,
            beats: VecDeque::new(),
            cycles: Vec::new(),
            held: None,
        }
    }

    /// Notes this cycle's handshake, and returns the word if one moves.
    fn observe(&mut self, model: &Model) -> Option<Beat> {
        let read = || self.fields.iter().map(|&field| model.get(field)).collect();
        let offered: Option<Beat> = model.is_high(self.valid).then(read);
        if let Some(held) = self.held.take() {
            assert_eq!(Some(held), offered, "{} changed while stalled", self.name);
        }
        if !model.is_high(self.ready) {
            self.held = offered;
            return None;
        }
        offered.inspect(|_| self.cycles.push(model.cycles()))
    }

    /// The cycles without a transfer between its first and its last.
    pub(crate) fn bubbles(&self) -> u64 {
        self.cycles.windows(2).map(|two| two[1] - two[0] - 1).sum()
    }
}

/// A model with sources on its input streams and sinks on its output streams.
pub(crate) struct Bench {
    pub(crate) model: Model,
    pub(crate) rng: Rng,
    pub(crate) sources: Vec<Stream>,
    pub(crate) sinks: Vec<Stream>,
    rest: Port,
    /// The handshake signals that the bench drove and that the model drove, if it then rested.
    rested: Option<(Vec<bool>, Vec<bool>)>,
}

impl Bench {
    /// Resets `model`, whose port `rest` says that nothing will change until an input does.
    pub(crate) fn new(mut model: Model, rest: &str, seed: u64) -> Self {
        model.reset();
        Self {
            rest: model.port(rest),
            model,
            rng: Rng::with_seed(seed),
            sources: Vec::new(),
            sinks: Vec::new(),
            rested: None,
        }
    }

    /// Adds a source, for the ports `NAME_tvalid`, `NAME_tready` and `NAME_FIELD`.
    pub(crate) fn source(&mut self, name: &str, fields: &[&str]) {
        self.sources.push(Stream::new(&self.model, name, fields));
    }

    /// Adds a sink.
    pub(crate) fn sink(&mut self, name: &str, fields: &[&str]) {
        self.sinks.push(Stream::new(&self.model, name, fields));
    }

    /// Sets the pace of all sources and of all sinks.
    pub(crate) fn pace(&mut self, (offer, accept): (f32, f32)) {
        self.sources.iter_mut().for_each(|s| s.pace = offer);
        self.sinks.iter_mut().for_each(|s| s.pace = accept);
    }

    /// Resets the model and every stream.
    pub(crate) fn reset(&mut self) {
        self.model.reset();
        self.rested = None;
        for stream in self.sources.iter_mut().chain(&mut self.sinks) {
            stream.beats.clear();
            stream.cycles.clear();
            stream.held = None;
        }
    }

    /// Runs one cycle, and returns whether a word moved.
    pub(crate) fn step(&mut self) -> bool {
        for source in &self.sources {
            let offers = source.held.is_some() || self.rng.f32() < source.pace;
            let beat = source.beats.front().filter(|_| offers);
            self.model.set_bit(source.valid, beat.is_some());
            for (k, &field) in source.fields.iter().enumerate() {
                let value = beat.map_or_else(|| self.rng.u64(..), |beat| beat[k]);
                self.model.set(field, value);
            }
        }
        for sink in &self.sinks {
            self.model.set_bit(sink.ready, self.rng.f32() < sink.pace);
        }
        self.model.eval();

        let mut moved = false;
        for source in &mut self.sources {
            if source.observe(&self.model).is_some() {
                source.beats.pop_front();
                moved = true;
            }
        }
        for sink in &mut self.sinks {
            if let Some(beat) = sink.observe(&self.model) {
                sink.beats.push_back(beat);
                moved = true;
            }
        }
        self.check_rest(moved);
        self.model.tick();
        moved
    }

    fn check_rest(&mut self, moved: bool) {
        let (mut driven, mut answered) = (Vec::new(), Vec::new());
        for source in &self.sources {
            // Without `tvalid` the fields are noise, on which `tready` may depend.
            let offered = self.model.is_high(source.valid);
            driven.push(offered);
            answered.push(offered && self.model.is_high(source.ready));
        }
        for sink in &self.sinks {
            driven.push(self.model.is_high(sink.ready));
            answered.push(self.model.is_high(sink.valid));
        }
        let rests = self.model.is_high(self.rest);
        if let Some((_, before)) = self.rested.take().filter(|(before, _)| *before == driven) {
            let cycle = self.model.cycles();
            assert!(rests && before == answered, "woke unasked in cycle {cycle}");
        }
        self.rested = (rests && !moved).then_some((driven, answered));
    }

    /// Runs until the model rests, and no stream that has a pace has more to do.
    #[track_caller]
    pub(crate) fn run_to_rest(&mut self) {
        let mut still = 0;
        loop {
            still = if self.step() { 0 } else { still + 1 };
            assert!(still < PATIENCE, "nothing moves, yet it does not rest");
            // Rest must have lasted a cycle, so that `check_rest` has tested it.
            if still > 1 && self.is_settled() {
                return;
            }
        }
    }

    /// Whether the model rested in the last cycle, and no stream that has a pace had more to do.
    pub(crate) fn is_settled(&self) -> bool {
        let offered = |s: &Stream| s.pace == 0.0 || s.beats.is_empty() || s.held.is_some();
        let accepted = |s: &Stream| s.pace == 0.0 || s.held.is_none();
        self.rested.is_some() && self.sources.iter().all(offered) && self.sinks.iter().all(accepted)
    }

    /// Drives a port that belongs to no stream, which may wake the model.
    pub(crate) fn set(&mut self, port: &str, value: u64) {
        self.model.set(port, value);
        self.rested = None;
    }

    /// Runs to rest, by when every source must have given all that it had.
    #[track_caller]
    pub(crate) fn drain(&mut self) {
        self.run_to_rest();
        for source in &self.sources {
            assert_eq!(source.beats.len(), 0, "{} has words left", source.name);
        }
    }
}
