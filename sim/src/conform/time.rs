//! A case's time, which counts the design's rests and the cycles since the latest.

use fastrand::Rng;

/// A moment: so many cycles after so many rests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Moment {
    pub(super) rests: u32,
    pub(super) cycles: u32,
}

/// How long the bench takes over something that it may put off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Delay {
    Cycles(u32),
    /// Until the design has done all that it can without it, and then so many cycles.
    Rest(u32),
    /// Drawn afresh each time.
    Any,
}

#[derive(Debug, Default)]
pub(super) struct Clock {
    pub(super) cycle: u64,
    pub(super) now: Moment,
    /// In this cycle, something waits for a later one, or for a rest.
    pub(super) timing: bool,
    pub(super) deferring: bool,
}

impl Clock {
    /// Whether `moment` has come. If not, it is noted that something waits for it.
    pub(super) fn has_come(&mut self, moment: Moment) -> bool {
        let early = self.now < moment;
        self.timing |= early && moment.rests == self.now.rests;
        self.deferring |= moment.rests > self.now.rests;
        !early
    }

    pub(super) fn after(&self, delay: Delay, rng: &mut Rng) -> Moment {
        match delay {
            Delay::Cycles(cycles) => Moment {
                cycles: self.now.cycles + cycles,
                ..self.now
            },
            Delay::Rest(cycles) => Moment {
                rests: self.now.rests + 1,
                cycles,
            },
            Delay::Any => {
                let delay = match rng.u8(..16) {
                    0..=1 => Delay::Rest(rng.u32(..8)),
                    2 => Delay::Cycles(rng.u32(..600)),
                    3..=6 => Delay::Cycles(rng.u32(..80)),
                    _ => Delay::Cycles(rng.u32(..8)),
                };
                self.after(delay, rng)
            }
        }
    }

    pub(super) fn tick(&mut self) {
        self.cycle += 1;
        self.now.cycles += 1;
        (self.timing, self.deferring) = (false, false);
    }

    pub(super) fn rest(&mut self) {
        self.now = Moment {
            rests: self.now.rests + 1,
            cycles: 0,
        };
    }
}
