//! The processes of `mpiexec -n K rankwire run`.
//!
//! The first does all that a lone one would. The others wait in silence until it has built the
//! system, so that a mistake is reported once, and then simulate their tiles.

use std::sync::Arc;

use crate::run::Processes;

use super::{Failure, Status};

/// Where MPICH's launcher, Slurm and Open MPI's give the number of processes.
const SIZES: [&str; 2] = ["PMI_SIZE", "OMPI_COMM_WORLD_SIZE"];
const BEGIN: &[u8] = &[1];
const GIVE_UP: &[u8] = &[];

/// This process's place among several.
pub(super) struct Job {
    pub(super) processes: Arc<dyn Processes>,
    /// The others have yet to be told whether there is anything to do.
    is_awaited: bool,
}

impl Job {
    pub(super) fn leads(&self) -> bool {
        self.processes.own() == 0
    }

    /// Call it with the system built. The first lets the others build it too, and waits for them.
    pub(super) fn begin(&mut self) {
        if !self.leads() {
            return self.processes.send(0, BEGIN);
        }
        self.announce(BEGIN);
        (1..self.processes.count()).for_each(|from| _ = self.processes.receive(from));
    }

    fn announce(&mut self, message: &[u8]) {
        if std::mem::take(&mut self.is_awaited) {
            (1..self.processes.count()).for_each(|to| self.processes.send(to, message));
        }
    }
}

/// Runs `command`, with its job if a launcher has started several processes.
pub(super) fn run(
    command: impl FnOnce(Option<&mut Job>) -> Result<Status, Failure>,
) -> Result<Status, Failure> {
    let size = |name| std::env::var(name).ok()?.parse::<usize>().ok();
    if SIZES.into_iter().find_map(size).unwrap_or(1) <= 1 {
        return command(None);
    }
    let (_universe, processes) = join()?;
    let is_awaited = processes.own() == 0;
    let mut job = Job {
        processes,
        is_awaited,
    };
    if job.leads() {
        let outcome = command(Some(&mut job));
        job.announce(GIVE_UP);
        return outcome;
    }
    if job.processes.receive(0) == GIVE_UP {
        return Ok(Status::Success);
    }
    // The first is waiting for this one. A process that leaves without finalising ends the job.
    command(Some(&mut job)).or_else(|failure| std::process::exit(failure.report() as i32))
}

#[cfg(feature = "mpi")]
use super::world::join;

#[cfg(not(feature = "mpi"))]
fn join() -> Result<((), Arc<dyn Processes>), Failure> {
    let cause = "this rankwire was built without MPI, so it cannot share a run among processes: \
                 run it without mpiexec, or install it again with `--features mpi`";
    Err(Failure::new(
        Status::MissingTool,
        std::io::Error::other(cause),
    ))
}
