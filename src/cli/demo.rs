//! `rankwire demo`.

use rankwire::run::{self, Cache};

use super::{Failure, Status, simulate};

pub(super) fn run(arguments: simulate::Arguments) -> Result<Status, Failure> {
    simulate::run(run::demo(&Cache::open()?)?, Vec::new(), arguments)
}
