//! The host's MPI, as the processes of a simulation.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use crate::run::Processes;
use mpi::Threading;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};

use super::{Failure, Status};

/// A receive that has waited so long leaves its core to others, as while the first process builds.
const EAGERNESS: Duration = Duration::from_millis(20);

struct World {
    on_this_machine: usize,
}

/// Starts MPI, which ends when the universe is dropped.
pub(super) fn join() -> Result<(Universe, Arc<dyn Processes>), Failure> {
    let started = mpi::initialize_with_threading(Threading::Funneled);
    let (universe, _) = started.expect("MPI is started once");
    let world = universe.world();
    if world.size() == 1 {
        let cause = "this mpiexec belongs to another MPI than the one that rankwire was built with";
        return Err(Failure::new(
            Status::MissingTool,
            std::io::Error::other(cause),
        ));
    }
    // The others would wait for ever.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(Status::Failed as i32);
    }));
    let on_this_machine = world.split_shared(0).size() as usize;
    Ok((universe, Arc::new(World { on_this_machine })))
}

impl Processes for World {
    fn count(&self) -> usize {
        SimpleCommunicator::world().size() as usize
    }

    fn own(&self) -> usize {
        SimpleCommunicator::world().rank() as usize
    }

    fn on_this_machine(&self) -> usize {
        self.on_this_machine
    }

    fn send(&self, to: usize, message: &[u8]) {
        let world = SimpleCommunicator::world();
        world.process_at_rank(to as i32).send(message);
    }

    /// MPI's own receive spins, which takes the sender's core if there are more processes than cores.
    fn receive(&self, from: usize) -> Vec<u8> {
        let (world, start) = (SimpleCommunicator::world(), Instant::now());
        let source = world.process_at_rank(from as i32);
        while source.immediate_probe().is_none() {
            match start.elapsed() < EAGERNESS {
                true => thread::yield_now(),
                false => thread::sleep(EAGERNESS / 20),
            }
        }
        source.receive_vec().0
    }
}
