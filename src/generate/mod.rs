//! From a plan to Verilog: as texts for the simulator, or as a folder for synthesis.

mod block;
mod engine;
mod error;
mod folder;
mod instance;
mod legend;
mod manifest;
mod project;
mod system;
mod taps;
mod tile;
mod top;
mod transaction;

use std::collections::BTreeMap;

pub use block::block;
pub use error::Error;
pub use folder::{Difference, Differences};
pub use project::{Language, project};
use rankwire_hdl::verilog::{DEFAULT_PREFIX, Design};
pub use system::system;
use top::Form;

use crate::Plan;
use crate::kernel::Kernels;

/// The file that lists the Verilog, by paths relative to itself.
const FILE_LIST: &str = "files.f";
/// The folder of the memory images.
const IMAGES: &str = "images/";

/// A plan's Verilog for co-simulation, with its RAM in the simulator's memory.
///
/// It does not depend on programs, sizes of RAM or the system's name, so that changing those never
/// rebuilds a model. Each processor has the inputs `rankK_handle` and `rankK_memory_size` instead.
/// Every link and kernel port has a tap, which needs [`TAPS_CPP`](rankwire_sim::cosim::TAPS_CPP).
/// The kernels' own files are not in it.
pub fn simulation(plan: &Plan, kernels: &Kernels) -> Result<Verilog, Error> {
    top::verilog(
        plan,
        kernels,
        &format!("{DEFAULT_PREFIX}system"),
        Form::Simulation,
    )
}

/// A top module and all that is in it, a module to a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verilog {
    top: String,
    files: Vec<(String, String)>,
}

impl Verilog {
    fn of(design: &Design) -> Self {
        let modules = design.modules().iter();
        Self {
            top: design.top().name().to_owned(),
            files: modules.map(|m| (m.file_name(), m.text().into())).collect(),
        }
    }

    /// The name of the top module.
    pub fn top(&self) -> &str {
        &self.top
    }

    /// Each file's name and text, the top module's last.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(name, text)| (&**name, &**text))
    }
}

/// All that an output folder should hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    top: String,
    files: BTreeMap<String, String>,
}

impl Output {
    fn of(Verilog { top, files }: Verilog) -> Self {
        let rtl = files
            .into_iter()
            .map(|(name, text)| (format!("rtl/{name}"), text));
        let mut files: Vec<_> = rtl.collect();
        let list = files.iter().map(|(path, _)| format!("{path}\n")).collect();
        files.push((FILE_LIST.into(), list));
        let files = files.into_iter().collect();
        Self { top, files }
    }

    /// The name of the top module.
    pub fn top(&self) -> &str {
        &self.top
    }

    /// Each file's path within the folder, and its text.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, text)| (&**path, &**text))
    }
}
