//! Why a call failed: MPI's class, and words for whoever reads a fatal error.

use alloc::boxed::Box;
use core::fmt::{self, Display};

use super::constants::*;
use crate::{Error, rma};

pub(super) type Result<T = ()> = core::result::Result<T, Fault>;

/// It is boxed, so that a result that is good fits in registers.
pub(super) struct Fault(Box<Cause<dyn Display>>);

struct Cause<W: ?Sized> {
    class: i32,
    words: W,
}

/// A [`Fault`] of a class, with words that are formatted only if they are shown.
macro_rules! fault {
    ($class:expr, $($words:tt)*) => {
        $crate::c::fault::Fault::new($class, core::fmt::from_fn(move |f| write!(f, $($words)*)))
    };
}

impl Fault {
    #[cold]
    #[inline(never)]
    pub(super) fn new(class: i32, words: impl Display + 'static) -> Self {
        Self(Box::new(Cause { class, words }))
    }

    /// An argument has this value, and its class says which.
    #[cold]
    #[inline(never)]
    pub(super) fn invalid(class: i32, value: i32) -> Self {
        fault!(class, "it cannot be {}", signed(value))
    }

    #[cold]
    #[inline(never)]
    pub(super) fn unknown(class: i32, handle: i32) -> Self {
        match handle {
            0 => Self::new(class, "the handle is null"),
            _ => Self::new(class, "the handle was freed, or never made"),
        }
    }

    pub(super) fn class(&self) -> i32 {
        self.0.class
    }

    /// The same words, under another class.
    pub(super) fn reported_as(mut self, class: i32) -> Self {
        self.0.class = class;
        self
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", CLASSES[self.class() as usize].0, &self.0.words)
    }
}

/// Shows `value` by the code for unsigned numbers, which every program has already.
pub(super) fn signed(value: i32) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str(if value < 0 { "-" } else { "" })?;
        value.unsigned_abs().fmt(f)
    })
}

/// `value` as a size, unless it is negative.
#[inline]
pub(super) fn natural(value: i32, class: i32) -> Result<usize> {
    usize::try_from(value).map_err(|_| Fault::invalid(class, value))
}

#[cold]
pub(super) fn no_memory(bytes: usize) -> Fault {
    fault!(
        MPI_ERR_NO_MEM,
        "no room for {bytes} bytes: give this rank more `memory`"
    )
}

impl From<Error> for Fault {
    #[cold]
    fn from(error: Error) -> Self {
        use Error::*;
        let class = match error {
            Rank { .. } | Repeated(_) => MPI_ERR_RANK,
            Root { .. } => MPI_ERR_ROOT,
            Outsider(_) => MPI_ERR_GROUP,
            Engine { .. } => MPI_ERR_COMM,
            TooLong { .. } => MPI_ERR_TRUNCATE,
            TooShort { .. } => MPI_ERR_COUNT,
            OutOfMemory { .. } => MPI_ERR_NO_MEM,
            NoContext => MPI_ERR_OTHER,
            Dimensions(_) | Extent(_) | Indivisible(_) => MPI_ERR_DIMS,
            Stride(_) | Dimension(_) | GridTooLarge(_) | Coordinate { .. } => MPI_ERR_ARG,
        };
        Self::new(class, error)
    }
}

impl From<rma::Error> for Fault {
    #[cold]
    fn from(error: rma::Error) -> Self {
        match error {
            rma::Error::OutOfRange(_) => Self::new(MPI_ERR_RMA_RANGE, error),
            _ => Self::new(MPI_ERR_WIN, error),
        }
    }
}
