//! The bench for a kernel's ports. It knows nothing of what the kernel computes.
//!
//! It gives the kernel random messages, once at full speed and once with some hardship, and
//! compares the two. A kernel may object to such messages: that ends a case, but does not fail it.

mod bench;
mod inputs;

use fastrand::Rng;

use super::streams::Pace;
use super::{Failure, Outcome, rng_of};
use crate::monitor::{Breach, Rule};
use crate::verilated::Model;
use bench::{Bench, Ending, Transcript};

/// Finds a kernel's port for one of a stream's signals, such as `tdata`.
pub type Members = std::collections::BTreeMap<&'static str, String>;

/// One of a kernel's inputs.
#[derive(Clone, Debug)]
pub struct Input {
    /// Its ports.
    pub members: Members,
    /// Those of its receives, if it issues them.
    pub receives: Option<Members>,
    /// The source that the description fixes.
    pub source: Option<u32>,
    /// And the tag.
    pub tag: Option<u32>,
}

/// How a kernel is wired. It lists only the ports that its shell heeds.
#[derive(Clone, Debug, Default)]
pub struct Wiring {
    /// Its `clk`, and any of `rst`, `rank`, `ranks`, `idle` and `error`.
    pub plain: Members,
    /// The level at which `rst` resets it.
    pub reset_level: bool,
    /// The edges for which a reset lasts.
    pub reset_edges: u32,
    /// Its rank.
    pub rank: u32,
    /// How many there are.
    pub ranks: u32,
    /// Its other inputs that are not zero.
    pub ties: Vec<(String, u64)>,
    /// Its inputs.
    pub inputs: Vec<Input>,
    /// Its outputs.
    pub outputs: Vec<Members>,
}

/// The rules that concern a kernel.
pub fn rules() -> impl Iterator<Item = Rule> {
    // K3 binds the shell.
    let concerns = |rule: &Rule| rule.number().starts_with(['S', 'K']) && *rule != Rule::Labelled;
    Rule::ALL.iter().copied().filter(concerns)
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Hardship {
    None,
    Gaps,
    BackPressure,
    /// Both, and some so long that a broken promise of `idle` shows.
    Stalls,
    Reset,
}

/// One case of the bench.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    kind: (&'static str, Hardship),
    round: usize,
}

impl Case {
    /// So many rounds of each hardship.
    pub fn all(rounds: usize) -> impl Iterator<Item = Self> {
        let kinds = [
            ("full-speed", Hardship::None),
            ("gaps", Hardship::Gaps),
            ("back-pressure", Hardship::BackPressure),
            ("stalls", Hardship::Stalls),
            ("reset", Hardship::Reset),
        ];
        (1..=rounds).flat_map(move |round| kinds.map(|kind| Self { kind, round }))
    }

    /// Such as `gaps-3`.
    pub fn name(&self) -> String {
        format!("{}-{}", self.kind.0, self.round)
    }

    /// Runs it on a new model, and for comparison at full speed on `twin`, another.
    pub fn run(&self, model: &mut Model, twin: &mut Model, wiring: &Wiring, seed: u64) -> Outcome {
        let (mut rng, mut outcome) = (rng_of(&self.name(), seed), Outcome::default());
        outcome.failure = self
            .judge(model, twin, wiring, &mut rng, &mut outcome)
            .err();
        outcome
    }

    fn judge(
        &self,
        model: &mut Model,
        twin: &mut Model,
        wiring: &Wiring,
        rng: &mut Rng,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let (hardship, messages) = (self.kind.1, rng.u64(..));
        let full = [Pace::FULL; 2];
        let slow = Pace::new(rng.u32(1..4), rng.u32(1..12));
        let paces = match hardship {
            Hardship::None | Hardship::Reset => full,
            Hardship::Gaps => [slow, Pace::FULL],
            Hardship::BackPressure => [Pace::FULL, slow],
            Hardship::Stalls => [Pace::new(8, 300); 2],
        };
        if hardship == Hardship::Reset {
            if !wiring.plain.contains_key("rst") {
                return Ok(());
            }
            Bench::new(model, wiring, rng.u64(..), [slow; 2]).run(Some(rng.u32(1..60)), outcome)?;
            if model.try_eval().is_err() {
                return Ok(());
            }
        }
        let tried = Bench::new(model, wiring, messages, paces).run(None, outcome)?;
        if let Ending::Objection(why) = &tried.ending {
            outcome.remark = Some(format!("it objects to random messages: {why}"));
        }
        // A breach at full speed is another case's to report.
        match Bench::new(twin, wiring, messages, full).run(None, &mut Outcome::default()) {
            Ok(plain) if hardship != Hardship::None => compare(hardship, &tried, &plain, outcome),
            _ => Ok(()),
        }
    }
}

fn compare(
    hardship: Hardship,
    tried: &Transcript,
    plain: &Transcript,
    outcome: &mut Outcome,
) -> Result<(), Failure> {
    let reset = hardship == Hardship::Reset;
    if !reset && (tried.ending != Ending::Still || plain.ending != Ending::Still) {
        return Ok(());
    }
    let rule = if reset {
        Rule::KernelReset
    } else {
        Rule::Patient
    };
    outcome.coverage.note(rule);
    for (tried, plain) in tried.streams.iter().zip(&plain.streams) {
        let what = if reset && tried.words != plain.words {
            let same = tried
                .words
                .iter()
                .zip(&plain.words)
                .take_while(|(one, other)| one == other)
                .count();
            let show = |words: &[_]| {
                words
                    .get(same)
                    .map_or("nothing".into(), |word: &crate::monitor::Word| {
                        word.to_string()
                    })
            };
            format!(
                "after a reset, word {same} is {}, but a new kernel's is {}",
                show(&tried.words),
                show(&plain.words)
            )
        } else if tried.totals() != plain.totals() {
            let ((messages, bytes), (all_messages, all_bytes)) = (tried.totals(), plain.totals());
            format!(
                "{messages} messages and {bytes} bytes passed, but {all_messages} and {all_bytes} at full speed"
            )
        } else {
            continue;
        };
        let breach = Box::new(Breach {
            rule,
            cycle: outcome.cycles,
            port: tried.name.clone(),
            what,
            packet: None,
        });
        return Err(if !reset && tried.waiting {
            Failure::Hang(breach)
        } else {
            breach.into()
        });
    }
    Ok(())
}
