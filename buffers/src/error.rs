//! Why there is no plan.

/// A trace or a plan that cannot be used. It displays as its cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
#[non_exhaustive]
pub struct Error {
    /// The line of the file that is at fault, counted from 1, if one is.
    pub line: Option<u32>,
    cause: String,
}

impl Error {
    pub(crate) fn new(line: impl Into<Option<u32>>, cause: impl Into<String>) -> Self {
        Self {
            line: line.into(),
            cause: cause.into(),
        }
    }
}
