//! One life of the engine, from a reset: when it rests, what it may owe then, and when it hangs.

mod harness;
mod watched;

use fastrand::Rng;

use super::ports::Flags;
use super::receiving::Receiving;
use super::script::Script;
use super::sending::Sending;
use super::wire::Wire;
use super::{Context, Sizes};
use crate::conform::time::Clock;
use crate::conform::{Failure, Outcome};
use crate::monitor::{BOUNDED_CYCLES, Breach, Fault, Monitor, Rule, breach, require};
use crate::verilated::Model;
use harness::Harness;

/// The engine is taken to rest once it has said so for this many cycles in which nothing moves.
const RESTING_CYCLES: u32 = 8;
/// It hangs if no word of a message moves for this long.
const HANGING_CYCLES: u64 = BOUNDED_CYCLES + 1024;
/// Or if a case takes this long.
const MAX_CYCLES: u64 = 2_000_000;

type Checked<T = ()> = Result<T, Box<Breach>>;

pub(super) struct Bench<'a> {
    model: &'a mut Model,
    cx: Context,
    sending: Sending,
    receiving: Receiving,
    harness: Harness,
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
        Self {
            harness: Harness::new(model, script, &mut monitor, &mut rng),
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
        let changed = self.harness.drive(
            self.model,
            &mut self.cx,
            &mut self.sending,
            &mut self.receiving,
        );
        self.steady = if changed { 0 } else { self.steady + 1 };
        self.model.try_eval()?;
        let flags = self.harness.flags(self.model);
        let (valid, moved) = self.harness.sample(
            self.model,
            flags,
            &mut self.cx,
            &mut self.sending,
            &mut self.receiving,
        )?;
        let before = std::mem::replace(&mut self.shown, (flags, valid));
        self.keeps_promise(before, moved)
            .map_err(|fault| self.cx.place(fault))?;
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
                .map_err(|fault| Failure::Hang(self.cx.place(fault)));
        }
        if cycle > self.cx.progress + HANGING_CYCLES || cycle > MAX_CYCLES {
            let what = format!(
                "no message has got further since cycle {}, and it does not rest",
                self.cx.progress
            );
            let restless = self.cx.place(Fault {
                rule: Rule::Rest,
                what,
            });
            return Err(Failure::Hang(self.rests().err().unwrap_or(restless)));
        }
        Ok(false)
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
        self.owes_nothing().map_err(|fault| self.cx.place(fault))
    }

    fn owes_nothing(&mut self) -> Result<(), Fault> {
        match self.harness.unconsumed() {
            [true, _] => breach!(TakesRequests, "a request is not consumed"),
            [_, true] => breach!(TakesReplies, "a reply is not consumed"),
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
}
