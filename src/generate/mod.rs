//! From a plan to Verilog: as texts for the simulator, or as a folder for synthesis.
//!
//! ```
//! use rankwire::generate;
//! use rankwire::plan::BlockPlan;
//!
//! let router = BlockPlan::new("router", &["ports=2"], Some("acme_"))?;
//! let (output, _sheet) = generate::block(&router)?;
//! assert_eq!(output.top(), "acme_router");
//! # let folder = tempfile::tempdir()?;
//! output.write(folder.path())?;
//! assert!(folder.path().join("rtl/acme_router.v").is_file());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assembly;
mod block;
mod board;
mod chip;
mod engine;
mod error;
mod folder;
mod fusesoc;
mod instance;
mod legend;
mod link_end;
mod links;
mod manifest;
mod network;
mod project;
mod system;
mod taps;
mod tile;
mod top;
mod transaction;

use std::collections::BTreeMap;

pub(crate) use assembly::assembly;
pub(crate) use block::alone;
pub use block::block;
pub(crate) use board::module_name as board_module_name;
pub(crate) use chip::chip;
pub(crate) use chip::{Synthesis, lpf};
pub use error::Error;
pub use folder::{Difference, Differences};
use instance::{Declaration, Instance};
pub(crate) use project::{Language, project};
use rankwire_hdl::verilog::{DEFAULT_PREFIX, Design};
pub use system::system;
use top::Form;

use crate::Plan;
use crate::kernel::Kernels;

/// The file that lists the Verilog, by paths relative to itself.
const FILE_LIST: &str = "files.f";
/// What stands before a folder in that list.
const INCLUDE: &str = "+incdir+";
/// The folder of the memory images.
const IMAGES: &str = "images/";

/// A plan's Verilog for co-simulation, with its RAM in the simulator's memory.
///
/// It does not depend on programs, sizes of RAM or the system's name, so that changing those never
/// rebuilds a model. Each processor has the inputs `rankK_handle` and `rankK_memory_size` instead.
/// Every link and kernel port has a tap, which needs [`TAPS_CPP`](rankwire_sim::cosim::TAPS_CPP).
/// The kernels' own files are not in it.
pub(crate) fn simulation(plan: &Plan, kernels: &Kernels) -> Result<Verilog, Error> {
    top::verilog(
        &plan.clone().whole(),
        kernels,
        &format!("{DEFAULT_PREFIX}system"),
        Form::Simulation,
    )
}

/// A top module and all that is in it, a module to a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Verilog {
    top: String,
    files: Vec<(String, String)>,
    /// What a system's top module is made of.
    structure: Structure,
}

/// A module that only instantiates and wires.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Structure {
    ports: Vec<Declaration>,
    /// Each with the router that it is or stands beside, unless it is the timer.
    instances: Vec<(Instance, Option<usize>)>,
    /// Each wire that only repeats another, with that one and the cycles between them.
    delays: Vec<(String, String, usize)>,
}

impl Verilog {
    fn of(design: &Design) -> Self {
        let modules = design.modules().iter();
        Self {
            top: design.top().name().to_owned(),
            files: modules.map(|m| (m.file_name(), m.text().into())).collect(),
            structure: Structure::default(),
        }
    }

    /// The name of the top module.
    pub(crate) fn top(&self) -> &str {
        &self.top
    }

    /// Each file's name and text, the top module's last.
    pub(crate) fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(name, text)| (&**name, &**text))
    }
}

/// All that an output folder should hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    top: String,
    files: BTreeMap<String, String>,
    /// What a flow adds, and Yosys does not read: constraints, scripts, reports, a bitstream.
    products: BTreeMap<String, Vec<u8>>,
}

impl Output {
    fn of(Verilog { top, files, .. }: Verilog) -> Self {
        let rtl = files
            .into_iter()
            .map(|(name, text)| (format!("rtl/{name}"), text));
        let mut files: Vec<_> = rtl.collect();
        let list = files.iter().map(|(path, _)| format!("{path}\n")).collect();
        files.push((FILE_LIST.into(), list));
        let files = files.into_iter().collect();
        Self {
            top,
            files,
            products: BTreeMap::new(),
        }
    }

    /// The name of the top module.
    pub fn top(&self) -> &str {
        &self.top
    }

    /// The path within the folder and the text of each file, but for those of a flow.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, text)| (&**path, &**text))
    }

    /// The Verilog files that a tool is to read, in order.
    fn sources(&self) -> impl Iterator<Item = &str> {
        let lines = self.files[FILE_LIST].lines();
        lines.filter(|line| !line.starts_with(INCLUDE))
    }

    /// The folders in which it is to seek included files, in order.
    fn includes(&self) -> impl Iterator<Item = &str> {
        let lines = self.files[FILE_LIST].lines();
        lines.filter_map(|line| line.strip_prefix(INCLUDE))
    }

    pub(crate) fn add_product(&mut self, path: &str, contents: Vec<u8>) -> Result<(), Error> {
        if self.files.contains_key(path) {
            return Err(Error::Clash(path.into()));
        }
        self.products.insert(path.into(), contents);
        Ok(())
    }

    /// Every file, a flow's too.
    fn contents(&self) -> BTreeMap<&str, &[u8]> {
        let files = self.files().map(|(path, text)| (path, text.as_bytes()));
        let products = self
            .products
            .iter()
            .map(|(path, bytes)| (&**path, &**bytes));
        files.chain(products).collect()
    }
}

fn is_system_verilog(path: &str) -> bool {
    let extension = path.rsplit('.').next().unwrap_or_default();
    ["sv", "svh"].contains(&&*extension.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_simulated_verilog_depends_on_no_program_memory_or_name() {
        let verilog = |name: &str, ranks: &[(&str, &str)]| {
            let table = |(program, keys): &(&str, &str)| {
                format!("[[ranks]]\nkind = 'processor'\nprogram = '{program}'\n{keys}\n")
            };
            let text = format!(
                "name = '{name}'\n{}",
                String::from_iter(ranks.iter().map(table))
            );
            let plan = Plan::parse(&text, "examples/system.toml").unwrap();
            simulation(&plan, &Kernels::default()).unwrap()
        };
        let (one, other) = ("fir/main.rs", "ring/main.c");
        let first = verilog("one", &[(one, "count = 2")]);
        assert!(first == verilog("two", &[(other, "memory = '1MiB'"), (one, "")]));
        assert!(first != verilog("one", &[(one, "count = 2\nbuffers = 0")]));
    }
}
