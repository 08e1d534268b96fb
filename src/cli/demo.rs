//! `rankwire demo`.

use crate::run::{self, Cache};

use super::job::Job;
use super::{Failure, Status, simulate};

pub(super) fn run(
    arguments: simulate::Arguments,
    job: Option<&mut Job>,
) -> Result<Status, Failure> {
    simulate::run(run::demo(&Cache::open()?)?, Vec::new(), arguments, job)
}
