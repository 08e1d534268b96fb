//! The users' kernels: their files, their ports, and how those meet the shell.
//!
//! `sources` gathers a Verilog kernel's files, and `package` makes Verilog of a rust-hdl one.
//! Verilator then says what ports it has, and `socket` matches those with the shell's signals.

mod alone;
mod error;
mod package;
pub(crate) mod socket;
mod sources;

use std::collections::BTreeMap;
use std::fmt;

pub(crate) use alone::Alone;
pub use error::{Error, Fault};
use rankwire_protocol::Rank;
use rankwire_sim::cache::Cache;
use rankwire_sim::verilated::{self, Build};
use socket::Socket;
pub(crate) use sources::{Purpose, Sources};

use crate::Plan;
use crate::plan::{Module, Source};
use crate::prose::listed;

/// Every kernel of a plan, read and checked against its rank.
#[derive(Clone, Debug, Default)]
pub(crate) struct Kernels {
    /// The distinct modules.
    modules: Vec<Code>,
    ranks: BTreeMap<Rank, (Option<usize>, Socket)>,
}

/// The Verilog of one kernel.
#[derive(Clone, Debug)]
struct Code {
    /// The first that has it.
    rank: Rank,
    module: Module,
    /// The names and texts of its files, if it is a package.
    emitted: Vec<(String, String)>,
}

impl Code {
    fn of(
        rank: Rank,
        source: &Source,
        cache: &Cache,
        building: impl FnOnce(),
    ) -> Result<Self, Fault> {
        let (module, emitted) = match source {
            Source::Verilog(module) => ((**module).clone(), Vec::new()),
            Source::Package(folder) => {
                building();
                let (name, emitted) = package::emit(folder, cache)?;
                (
                    Module {
                        name,
                        ..Module::default()
                    },
                    emitted,
                )
            }
        };
        Ok(Self {
            rank,
            module,
            emitted,
        })
    }

    fn model(&self) -> Result<(Build, Sources), Error> {
        let sources = Sources::gather([self], Purpose::Simulation)?;
        let parameters = self
            .module
            .parameters
            .iter()
            .map(|(name, value)| format!("-G{name}={value}"));
        // Warnings would bury an error.
        let arguments = parameters.chain(["-Wno-lint".into(), "-Wno-style".into()]);
        let build = sources.add_to(Build::new(&self.module.name));
        Ok((arguments.fold(build, Build::argument), sources))
    }
}

impl Kernels {
    /// Builds those that are packages, calling `building` for each, and checks the ports of all.
    /// A plan without kernels needs no tool.
    pub(crate) fn load(
        plan: &Plan,
        cache: &Cache,
        mut building: impl FnMut(),
    ) -> Result<Self, Error> {
        let mut kernels = Self::default();
        let (mut sources, mut ports) = (Vec::new(), Vec::new());
        for (rank, engine) in plan.own_engines() {
            let Some(kernel) = &engine.kernel else {
                kernels.ranks.insert(rank, (None, Socket::external(engine)));
                continue;
            };
            let blame = |fault| Error { rank, fault };
            let index = sources.iter().position(|&known| known == &kernel.source);
            let index = index.unwrap_or(sources.len());
            if index == sources.len() {
                let code = Code::of(rank, &kernel.source, cache, &mut building).map_err(blame)?;
                ports.push(inspect(&code, cache)?);
                kernels.modules.push(code);
                sources.push(&kernel.source);
            }
            let socket = Socket::bind(engine, kernel, &ports[index]).map_err(blame)?;
            kernels.ranks.insert(rank, (Some(index), socket));
        }
        Ok(kernels)
    }

    /// How the kernel or the top level meets the shell of a rank that is an [`Engine`](crate::plan::Engine).
    pub(crate) fn socket(&self, rank: Rank) -> Option<&Socket> {
        self.ranks.get(&rank).map(|(_, socket)| socket)
    }

    /// The module of a rank that has a kernel. That of a package has only a name.
    pub(crate) fn module(&self, rank: Rank) -> Option<&Module> {
        Some(&self.modules[self.ranks.get(&rank)?.0?].module)
    }

    pub(crate) fn sources(&self, purpose: Purpose) -> Result<Sources, Error> {
        Sources::gather(&self.modules, purpose)
    }
}

/// What `rankwire check` adds to a plan's summary: what a reader might not expect of each kernel.
impl fmt::Display for Kernels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (rank, (_, socket)) in &self.ranks {
            if !socket.passed.is_empty() {
                let ports = listed(socket.passed.iter().map(|port| &port.name), "and");
                writeln!(f, "rank {rank} passes to the top level: {ports}")?;
            }
            if !socket.has(None, "idle") {
                writeln!(
                    f,
                    "rank {rank} has no `idle`, so no deadlock can be reported"
                )?;
            }
        }
        Ok(())
    }
}

/// Asks Verilator for the ports that a module has with its parameters.
fn inspect(code: &Code, cache: &Cache) -> Result<Vec<verilated::PortInfo>, Error> {
    let (build, sources) = code.model()?;
    let fault = match build.ports(cache) {
        Ok(Ok(ports)) => return Ok(ports),
        Ok(Err(port)) => Fault::Ports(vec![format!(
            "`{port}` is an unpacked array: make it a vector"
        )]),
        Err(verilated::Error::Failed(failed)) => Fault::Refused(sources.restore(&failed.message)),
        Err(error) => error.into(),
    };
    Err(Error {
        rank: code.rank,
        fault,
    })
}
