//! Skips the time in which nothing happens but that programs wait for the clock.

use rankwire_sim::cosim::{Simulation, Traffic};

use super::examine::ram;
use super::polling::Watch;
use super::{Cycles, Error, System};

/// How long a rank must have polled in vain before a sleep of another's is cut short for it.
const POLLED: Cycles = Cycles(50_000);

#[derive(Default)]
pub(super) struct Alarms {
    /// The traffic at the last look, if some rank slept then.
    traffic: Option<Traffic>,
}

impl Alarms {
    /// Moves the time on to the first alarm, or to `limit`, if no word has moved since the last look
    /// and every rank rests, sleeps or has long polled in vain.
    pub(super) fn look(
        &mut self,
        system: &System,
        simulation: &mut Simulation,
        watch: &Watch,
    ) -> Result<(), Error> {
        let alarms = system.programs();
        let first = alarms
            .filter_map(|(rank, it)| it.alarm(ram(simulation, rank)))
            .min();
        let Some(first) = first else {
            self.traffic = None;
            return Ok(());
        };
        let earlier = self.traffic.replace(simulation.traffic()?);
        if earlier == self.traffic && watch.has_only_waited(simulation.cycles(), POLLED) {
            simulation.skip_to(first.min(system.limit()));
        }
        Ok(())
    }
}
