//! Why there is no output.

use std::io;
use std::path::PathBuf;

use rankwire_hdl::verilog;
use rankwire_protocol::Rank;

use super::Differences;
use super::system::MAX_BLOCK_RAM;
use crate::{Size, firmware, kernel};

/// No more of the files in the way are named.
const NAMED_OBSTACLES: usize = 10;

/// Why there is no output. The output folder is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A block cannot become Verilog.
    #[error(transparent)]
    Verilog(#[from] verilog::Error),
    /// A program cannot be built, or does not suit its rank.
    #[error(transparent)]
    Firmware(#[from] firmware::LoadError),
    /// A kernel cannot be built, or does not suit its rank.
    #[error(transparent)]
    Kernel(#[from] kernel::Error),
    /// The routes of the network would let packets wait for each other in a circle.
    #[error("this network's routing could deadlock, which is a fault in rankwire")]
    CouldDeadlock,
    /// The plan is of a whole system on several devices.
    #[error("the system is on several devices: take each of `Plan::devices` by itself")]
    SeveralDevices,
    /// A file that a kernel opens has the name of another file of the output.
    #[error("a kernel opens {0}, but the output has another file of that name; rename it")]
    Clash(String),
    /// A kernel's module has the name of one that goes around the system on a board.
    #[error(
        "a kernel's module is called {0}, as is one of the board's; change the system's `name`"
    )]
    ModuleClash(String),
    /// A RAM can be simulated, but is too large for block RAM.
    #[error(
        "rank {rank} has {memory} of RAM, which `run` can simulate but is too much for block RAM; \
         lower `memory` to {MAX_BLOCK_RAM} or less"
    )]
    TooMuchRam {
        /// Whose RAM.
        rank: Rank,
        /// Its size.
        memory: Size,
    },
    /// Files that are the user's have names that the output needs.
    #[error(
        "nothing was written to {folder}, because it would overwrite files of yours:{}\n\
         move or delete them, or choose another folder",
        obstacle_lines(.obstacles)
    )]
    InTheWay {
        /// The output folder.
        folder: PathBuf,
        /// The files.
        obstacles: Differences,
    },
    /// This is a file, where the output needs a folder.
    #[error("{0} is a file, where the output needs a folder; move it, or choose another folder")]
    NotAFolder(PathBuf),
    /// This record of the files that rankwire wrote is damaged, or of another version.
    #[error("{0} is damaged or from a newer rankwire; delete it, or choose another folder")]
    Manifest(PathBuf),
    /// A file or folder cannot be read or written.
    #[error("cannot use {path}: {cause}")]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

fn obstacle_lines(obstacles: &Differences) -> String {
    let named = obstacles.iter().take(NAMED_OBSTACLES);
    let lines: String = named
        .map(|(path, how)| format!("\n  {path} {how}"))
        .collect();
    match obstacles.len().saturating_sub(NAMED_OBSTACLES) {
        0 => lines,
        more => format!("{lines}\n  and {more} more"),
    }
}
