//! The wave formats, and what Verilator calls each.

use std::path::Path;

use super::Error;

/// A format of wave file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaveFormat {
    /// GTKWave's compressed format.
    Fst,
    /// The text format of IEEE 1364.
    Vcd,
}

impl WaveFormat {
    /// The format that a file's extension names, in either letter case.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("fst") => Ok(Self::Fst),
            Some(extension) if extension.eq_ignore_ascii_case("vcd") => Ok(Self::Vcd),
            _ => Err(Error::WaveExtension(path.to_owned())),
        }
    }

    pub(super) fn flag(self) -> &'static str {
        match self {
            Self::Fst => "--trace-fst",
            Self::Vcd => "--trace",
        }
    }

    pub(super) fn header(self) -> &'static str {
        match self {
            Self::Fst => "verilated_fst_c.h",
            Self::Vcd => "verilated_vcd_c.h",
        }
    }

    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Fst => "VerilatedFstC",
            Self::Vcd => "VerilatedVcdC",
        }
    }
}
