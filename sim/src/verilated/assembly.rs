//! A model that is put together from parts, each of which is compiled once.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;

use super::compiler::{Compiler, Tools, write};
use super::ffi::Shim;
use super::part::Part;
use super::spread::{Layout, stride};
use super::wiring::Wiring;
use super::{Build, Error, Library, Processes, Progress};
use crate::cache::{self, Cache};

const SOURCE: &str = concat!(
    include_str!("cpp/team.cpp"),
    include_str!("cpp/assembly.cpp")
);
const LIBRARY: &str = "assembly.so";

/// What a member's port is connected to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Connection {
    /// A value that never changes.
    Constant(u64),
    /// All other ports that have this name for their net.
    Net(String),
}

/// An instance of a part.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its name in what the model prints.
    pub name: String,
    /// The top module of its part.
    pub part: String,
    /// Nothing in it changes while its output `at_rest` is high and its inputs are steady, the time
    /// apart. So it is not evaluated then. It may be evaluated on any thread, beside others: it prints
    /// nothing and never halts, and the DPI functions that it calls allow for that.
    pub may_sleep: bool,
    /// By port.
    pub connections: Vec<(String, Connection)>,
    /// The process that has it, if there are several. `None` gives each a copy.
    pub share: Option<usize>,
}

/// Says that one net only repeats another, which lets processes run ahead of each other.
#[derive(Clone, Debug)]
pub struct Delay {
    /// The later net. It is zero until it has something to repeat.
    pub net: String,
    /// The earlier.
    pub origin: String,
    /// The time between them.
    pub cycles: u64,
}

/// Stands for a module that only instantiates and wires, and gives the same values cycle by cycle.
///
/// Building it takes no longer for more members, and a cycle costs only those that are awake. It
/// cannot record waves. In return, no combinational path may enter or leave a member by a net that
/// another member is on, except for `clk`, `rst` and the time, `cycles`. Such nets have one bit or 32.
///
/// The model has the ports `clk` and `rst`, the AND of the members' `at_rest`, and the nets of `ports`
/// that any member is on.
#[derive(Clone, Debug, Default)]
pub struct Assembly {
    /// One for each module that has instances.
    pub parts: Vec<Build>,
    /// The instances.
    pub members: Vec<Member>,
    /// The nets that the host reads or drives.
    pub ports: Vec<String>,
    /// What is known of the other nets.
    pub delays: Vec<Delay>,
    /// C++ for the parts' DPI imports, and for [`Model::call`](super::Model::call).
    pub cpp: String,
}

impl Assembly {
    /// Loads the model from the cache, building first whichever parts are not there.
    ///
    /// # Panics
    ///
    /// If a member names a part or a port that does not exist, or a net breaks the rules.
    pub fn compile(&self, cache: &Cache, progress: impl FnMut(Progress)) -> Result<Library, Error> {
        let (parts, path) = self.link(cache, progress)?;
        let wiring = Wiring::new(self, &parts, false);
        let setup = wiring.setup(Some(0), cores());
        Ok(Library::new(
            Shim::load(&path, wiring.ports(), setup)?,
            None,
        ))
    }

    /// [`compile`](Self::compile), in each of several processes. The first's models then stand for
    /// the whole, one at a time, while the others [`serve`](Library::serve).
    pub fn compile_spread(
        &self,
        processes: Arc<dyn Processes>,
        cache: &Cache,
        progress: impl FnMut(Progress),
    ) -> Result<Library, Error> {
        let (parts, path) = self.link(cache, progress)?;
        let wiring = Wiring::new(self, &parts, true);
        let threads = (cores() / processes.on_this_machine()).max(1);
        let load = |share| Shim::load(&path, wiring.ports(), wiring.setup(share, threads));
        let routes = wiring.routes();
        let layout = Layout {
            own: Arc::new(load(Some(processes.own()))?),
            processes,
            owners: wiring.owners(),
            stride: match routes.iter().all(|route| route.delay > 0) {
                true => stride(self.delays.iter().map(|delay| delay.cycles)),
                false => 1,
            },
            routes,
        };
        Ok(Library {
            layout: Some(Arc::new(layout)),
            ..Library::new(load(None)?, None)
        })
    }

    /// The parts, and the shared library that has them all.
    fn link(
        &self,
        cache: &Cache,
        mut progress: impl FnMut(Progress),
    ) -> Result<(Vec<Part>, PathBuf), Error> {
        let tools = Tools::find()?;
        let parts = Part::compile_all(&self.parts, &tools, cache, &mut progress)?;
        let names = parts
            .iter()
            .map(|part| part.folder.as_os_str().as_encoded_bytes());
        let key = tools
            .key("assembly")
            .with(SOURCE)
            .with(&self.cpp)
            .with_all(names);
        let entry = cache.entry(&key, |entry| {
            progress(Progress::Linking);
            let compiler = Compiler::new(&tools, cache)?;
            write(&entry.join("parts.cpp"), &Part::table(&parts))?;
            let mut objects = vec![
                compiler.runtime()?,
                compiler.shared_object(&[SOURCE, &self.cpp].concat())?,
                compiler.unit(entry, "table", &["parts.cpp".into()], "-O0")?,
            ];
            for part in &parts {
                objects.extend(part.objects().map_err(cache::Error::at(&part.folder))?);
            }
            compiler.link(&objects, None, &entry.join(LIBRARY))
        })?;
        Ok((parts, entry.join(LIBRARY)))
    }
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, |count| count.get())
}
