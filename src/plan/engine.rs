//! A rank whose kernel is the user's.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use rankwire_protocol::{Rank, Tag};

use super::{Kind, MpeConfig};
use crate::Size;

/// A shell around the user's kernel, or around streams of the top level.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Engine {
    /// `None` for an external rank.
    pub kernel: Option<Kernel>,
    /// What each input receives. `None` where the kernel issues the receives.
    pub inputs: Vec<Option<Pattern>>,
    /// Where each output sends.
    pub outputs: Vec<Route>,
    /// The longest message that each port holds whole. `None` if it streams.
    pub store: Option<Size>,
    /// The sizes of its MPE.
    #[doc(hidden)]
    pub mpe: MpeConfig,
}

impl Engine {
    /// An external rank that issues its own sends and receives, one of each at a time.
    pub(crate) fn external(mpe: MpeConfig) -> Self {
        Self {
            kernel: None,
            inputs: vec![None],
            outputs: vec![Route::default()],
            store: None,
            mpe,
        }
    }

    pub(super) fn kind(&self) -> Kind {
        match self.kernel.as_ref().map(|kernel| &kernel.source) {
            Some(Source::Verilog(_)) => Kind::Verilog,
            Some(Source::Package(_)) => Kind::RustHdl,
            None => Kind::External,
        }
    }
}

/// What a receive matches. `None` is a wildcard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pattern {
    /// The sender.
    pub source: Option<Rank>,
    /// The tag.
    pub tag: Option<Tag>,
}

/// `rank 2 with tag 7`, `any rank`.
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.source {
            Some(rank) => write!(f, "rank {rank}"),
            None => write!(f, "any rank"),
        }?;
        self.tag.map_or(Ok(()), |tag| write!(f, " with tag {tag}"))
    }
}

/// What the description fixes of an output's messages. `None` is left to the kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// The receiver.
    pub destination: Option<Rank>,
    /// The tag.
    pub tag: Option<Tag>,
    /// The length.
    pub length: Option<Size>,
}

/// The user's hardware, and how its ports are to be read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// Where it comes from.
    pub source: Source,
    /// Its own names for signals, or for the stems of a stream's signals, by rankwire's.
    pub ports: BTreeMap<String, String>,
    /// The constants on some of its other inputs.
    pub ties: BTreeMap<String, u64>,
    /// Its reset.
    pub reset: Reset,
    /// The speed of its own clock, if it has one.
    pub clock: Option<Ratio>,
}

/// Where a kernel comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// A Verilog or SystemVerilog module.
    Verilog(Box<Module>),
    /// The folder of a Cargo package, whose `kernel()` gives a rust-hdl block.
    Package(PathBuf),
}

/// A module and its files. Their paths start from the working folder.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Module {
    /// Its name.
    pub name: String,
    /// The description's folder.
    pub folder: PathBuf,
    /// The files that every tool reads, in order.
    pub sources: Vec<PathBuf>,
    /// Those that only the simulator reads.
    pub simulation: Vec<PathBuf>,
    /// Those that only synthesis reads.
    pub synthesis: Vec<PathBuf>,
    /// The folders in which included files are sought, before those of the sources.
    pub includes: Vec<PathBuf>,
    /// Files that it opens by a name that it computes, relative to `folder`.
    pub data: Vec<String>,
    /// Each macro's text.
    pub defines: BTreeMap<String, String>,
    /// Each parameter's value, as a Verilog literal.
    pub parameters: BTreeMap<String, String>,
}

/// When a kernel is in reset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reset {
    /// While `rst` is high.
    #[default]
    ActiveHigh,
    /// While it is low.
    ActiveLow,
    /// Never: it has no such port.
    None,
}

impl Reset {
    pub(crate) const ALL: [Self; 3] = [Self::ActiveHigh, Self::ActiveLow, Self::None];

    /// Its name in a description.
    pub const fn name(self) -> &'static str {
        match self {
            Self::ActiveHigh => "active-high",
            Self::ActiveLow => "active-low",
            Self::None => "none",
        }
    }
}

/// A kernel's clock makes `kernel` cycles while the system's makes `system`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ratio {
    /// The kernel's cycles.
    pub kernel: u32,
    /// The system's.
    pub system: u32,
}
