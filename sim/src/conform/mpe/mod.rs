//! The bench for an MPE: anyone's, with the ports of `rankwire generate --block mpe`.
//!
//! The bench is the engine's client and every other rank, and holds it to the manual alone. Whenever
//! the engine comes to rest, it must owe nothing; then the bench does what it had put off.

mod bench;
mod cases;
mod ports;
mod probe;
mod receiving;
mod script;
mod sending;
mod wire;
mod writer;

use fastrand::Rng;
use rankwire_protocol::Rank;
use rankwire_protocol::packet::Body;

use super::time::Clock;
use super::{Outcome, rng_of};
use crate::monitor::{Breach, Fault, Monitor, Rule};
use crate::verilated::{Halt, Library, Model};
pub use cases::Case;
pub use ports::ports;
pub use probe::{MAX_TABLE, probe};

/// The sizes of an engine's tables, which `docs/mpe.md` explains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Sizes {
    pub lanes: usize,
    pub envelopes: usize,
    pub buffers: usize,
    pub eager: usize,
}

/// The rules that concern an MPE.
pub fn rules() -> impl Iterator<Item = Rule> {
    Rule::ALL
        .iter()
        .copied()
        .filter(|rule| !rule.number().starts_with(['R', 'K']))
}

impl Case {
    /// A model whose registers and memories hold this case's junk.
    pub fn power_up(&self, library: &Library, seed: u64) -> Model {
        library.instantiate_random(rng_of(&self.name(), seed).u64(..))
    }

    /// Runs it on a model that has not run yet, and has all of [`ports`].
    pub fn run(&self, model: &mut Model, sizes: Sizes, seed: u64) -> Outcome {
        let (mut rng, mut outcome) = (rng_of(&self.name(), seed), Outcome::default());
        for script in self.scripts(sizes, &mut rng) {
            bench::Bench::run(model, &script, sizes, rng.fork(), &mut outcome);
            if outcome.failure.is_some() {
                break;
            }
        }
        outcome
    }
}

/// What both halves of the bench share.
#[derive(Debug)]
struct Context {
    clock: Clock,
    rng: Rng,
    monitor: Monitor,
    wire: wire::Wire,
    paced: bool,
    /// The latest cycle in which a message got further.
    progress: u64,
}

impl Context {
    fn send(&mut self, source: Rank, lane: u8, body: Body, payload: &[u8]) {
        self.wire.send(source, lane, body, payload, &mut self.rng);
    }

    /// Puts a fault that no word shows at the port that its rule concerns.
    fn place(&self, Fault { rule, what }: Fault) -> Box<Breach> {
        Box::new(Breach {
            rule,
            cycle: self.clock.cycle,
            port: ports::concerning(rule).into(),
            what,
            packet: None,
        })
    }
}

fn reset(model: &mut Model, rank: u32, ranks: u32) -> Result<(), Halt> {
    model.set("rank", rank.into());
    model.set("ranks", ranks.into());
    model.set("rst", 1);
    model.run(1)?;
    model.set("rst", 0);
    Ok(())
}
