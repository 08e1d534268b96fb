//! What is wrong with a description, where, and what to do about it.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use miette::{Diagnostic, LabeledSpan, NamedSource, SourceCode};

/// A text with a longer line is not drawn under the message.
const DRAWN_WIDTH: usize = 240;

/// The sort of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The file cannot be read as text.
    Unreadable,
    /// The text is not TOML.
    Syntax,
    /// The format's version is newer than this release.
    NewerVersion,
    /// A key does not exist, or not in that place.
    UnknownKey,
    /// A required key is absent.
    MissingKey,
    /// A value is of another type than its key takes.
    WrongType,
    /// A value is none of those that its key takes.
    UnknownValue,
    /// A size or a count is past its limits.
    OutOfRange,
    /// A name cannot be used in Verilog.
    BadName,
    /// A program does not exist, or is not one.
    NoProgram,
    /// A kernel's file or folder does not exist.
    NoSource,
    /// A rank does not exist.
    NoSuchRank,
    /// An engine is joined to its peers in a way that cannot work.
    Miswired,
    /// A board gives one pin two uses.
    PinTwice,
}

/// A faulty description, or a faulty option that stands for a part of one.
///
/// It displays as `FILE:LINE: CAUSE`. As a [`Diagnostic`] it adds the line and the advice.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    fault: Fault,
    cause: String,
    advice: String,
    span: Option<Range<usize>>,
    file: Option<PathBuf>,
    line: Option<usize>,
    drawn: Option<NamedSource<String>>,
}

impl Fault {
    pub(crate) fn error(self, cause: impl Into<String>, advice: impl Into<String>) -> Error {
        Error(Box::new(Details {
            fault: self,
            cause: cause.into(),
            advice: advice.into(),
            span: None,
            file: None,
            line: None,
            drawn: None,
        }))
    }
}

impl Error {
    /// Which sort it is.
    pub fn fault(&self) -> Fault {
        self.0.fault
    }

    /// The line at fault, counted from 1, if one is.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// What to do about it.
    pub fn advice(&self) -> &str {
        &self.0.advice
    }

    /// Blames these bytes of the text.
    pub(super) fn at(mut self, span: Range<usize>) -> Self {
        self.0.span = Some(span);
        self
    }

    /// Says which file is at fault, and what it holds.
    pub(super) fn in_file(mut self, file: &Path, text: &str) -> Self {
        self.0.file = Some(file.to_owned());
        if let Some(span) = &mut self.0.span {
            let start = text.floor_char_boundary(span.start);
            *span = start..text.ceil_char_boundary(span.end).max(start);
            self.0.line = Some(1 + text[..start].matches('\n').count());
            let plain = |c: char| c == '\t' || !c.is_control();
            let drawable = |line: &str| line.len() <= DRAWN_WIDTH && line.chars().all(plain);
            if text.lines().all(drawable) {
                self.0.drawn = Some(NamedSource::new(file.to_string_lossy(), text.to_owned()));
            }
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.0.file, self.0.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, _) => {}
        }
        f.write_str(&self.0.cause)
    }
}

impl std::error::Error for Error {}

impl Diagnostic for Error {
    fn help<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        Some(Box::new(self.advice()))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.0.drawn.as_ref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let label = LabeledSpan::underline(self.0.span.clone()?);
        Some(Box::new(std::iter::once(label)))
    }
}
