//! Puts off Ctrl-C and `kill` until a run has completed its waves and said where each rank was.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use super::{Failure, Status};

/// The number of the signal that has come, or zero.
pub(super) struct Interruption(Arc<AtomicUsize>);

impl Interruption {
    /// A second Ctrl-C still ends the process at once. A second `kill` does not, since `timeout`
    /// sends two.
    pub(super) fn catch() -> Result<Self, Failure> {
        let (number, impatient) = (Arc::default(), Arc::new(AtomicBool::new(false)));
        let register = || {
            flag::register_conditional_default(SIGINT, Arc::clone(&impatient))?;
            flag::register(SIGINT, impatient)?;
            flag::register_usize(SIGINT, Arc::clone(&number), SIGINT as usize)?;
            flag::register_usize(SIGTERM, Arc::clone(&number), SIGTERM as usize)
        };
        register().map_err(|cause| Failure::new(Status::Failed, cause))?;
        Ok(Self(number))
    }

    pub(super) fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed) != 0
    }

    /// Dies of the signal, so that a calling shell knows to stop too.
    pub(super) fn resume(&self) -> Status {
        let _ = low_level::emulate_default_handler(self.0.load(Ordering::Relaxed) as c_int);
        Status::Failed
    }
}
