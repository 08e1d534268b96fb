//! A plan with its programs and model built, and the loop that runs it.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use rankwire_protocol::Rank;
use rankwire_sim::cosim::{Ending, Settings, Simulation, Tile};
use rankwire_sim::verilated::{self, Library, WaveFormat};

use super::alarms::Alarms;
use super::follow::Follower;
use super::host::{Folder, Host};
use super::model::{self, Form};
use super::polling::Watch;
use super::{
    Cache, Cycles, Error, Input, Noise, Observer, Processes, Report, Session, Waves,
    check_writable, examine,
};
use crate::firmware::{self, Program, Programs};
use crate::kernel::{Kernels, Purpose, Sources};
use crate::prose::{quoted, suggestion};
use crate::{Plan, plan};

/// The cycles between two looks at a run. A prime, so that no loop is always met at one point.
pub(super) const SLICE: u64 = 4093;

/// What a run needs to know besides its plan.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The arguments of every program.
    pub arguments: Vec<String>,
    /// Rank 0's standard input.
    pub input: Input,
    /// The folder in which programs may open files. They can reach nothing outside it.
    pub files: Option<PathBuf>,
    /// When to give up. A run that ends in that very cycle has its own outcome.
    pub max_cycles: Option<Cycles>,
    /// The signals to record.
    pub waves: Option<Waves>,
    /// Hold every link and kernel port to the protocol's rules. A breach fails the run.
    pub check: bool,
    /// The seed of random stalls on every link and kernel port.
    pub jitter: Option<u64>,
    /// The share of the beats between devices that are damaged or lost, by the seed of `jitter`.
    pub noise: Noise,
    /// Links between devices, by name, each with the time from which it carries nothing.
    pub cuts: Vec<(String, Cycles)>,
    /// A file in which to write each call, as a line of JSON.
    pub trace: Option<PathBuf>,
    /// A file in which to draw the calls and messages, for Perfetto.
    pub timeline: Option<PathBuf>,
    /// Count where the cycles go.
    pub profile: bool,
    /// Simulate the generated top level as one model, as [`waves`](Self::waves) do too. That is
    /// slower to build and to run, and gives the same result.
    pub flat: bool,
}

/// Something slow that a build is about to do. What is in the cache takes no step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// For a program.
    Firmware(firmware::Step),
    /// For a kernel that is a Cargo package. Cargo decides whether it is current.
    Kernel,
    /// For the model.
    Model(verilated::Progress),
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Firmware(step) => step.fmt(f),
            Self::Kernel => write!(f, "building a kernel's package"),
            Self::Model(step) => step.fmt(f),
        }
    }
}

/// A system that is ready to run, any number of times.
#[derive(Debug)]
pub struct System {
    plan: Plan,
    options: Options,
    programs: Programs,
    kernels: Kernels,
    sources: Sources,
    library: Library,
}

impl System {
    /// Builds the programs and then the model, or finds them in the cache. The model depends on
    /// the hardware and the format of waves alone: not on programs, arguments or sizes of RAM.
    pub fn build(
        plan: Plan,
        options: Options,
        cache: &Cache,
        progress: impl FnMut(Step),
    ) -> Result<Self, Error> {
        Self::build_for(None, plan, options, cache, progress)
    }

    /// [`build`](Self::build), in each of several processes that share the tiles. The first may then
    /// [`run`](Self::run) it, with the same result, while the others [`serve`](Self::serve). They
    /// need only its plan and its arguments. It allows no [`session`](Self::session).
    pub fn build_spread(
        processes: Arc<dyn Processes>,
        plan: Plan,
        options: Options,
        cache: &Cache,
        progress: impl FnMut(Step),
    ) -> Result<Self, Error> {
        if options.flat || options.waves.is_some() {
            return Err(Error::FlatSpread);
        }
        Self::build_for(Some(processes), plan, options, cache, progress)
    }

    fn build_for(
        processes: Option<Arc<dyn Processes>>,
        plan: Plan,
        options: Options,
        cache: &Cache,
        mut progress: impl FnMut(Step),
    ) -> Result<Self, Error> {
        let mut plan = plan.whole();
        cuts(&options, &plan)?;
        options
            .waves
            .iter()
            .try_for_each(|waves| check_limits(waves, &plan))?;
        let waves = options.waves.as_ref().map(|waves| &*waves.path);
        let format = waves.map(WaveFormat::of).transpose()?;
        waves.map(check_writable).transpose()?;
        let mut files = options.trace.iter().chain(&options.timeline);
        files.try_for_each(|path| check_writable(path))?;
        options.files.as_deref().map(Folder::open).transpose()?;

        let kernels = Kernels::load(&plan, cache, || progress(Step::Kernel))?;
        let sources = kernels.sources(Purpose::Simulation)?;
        let firmware_progress = |step| progress(Step::Firmware(step));
        let programs =
            Programs::build_and_equip(&mut plan, &options.arguments, cache, firmware_progress)?;
        let form = match options.flat || format.is_some() {
            true => Form::Flat(format),
            false => processes.map_or(Form::Assembled, Form::Spread),
        };
        let model_progress = |step| progress(Step::Model(step));
        let library = model::compile(&plan, (&kernels, &sources), form, cache, model_progress)?;
        Ok(Self {
            plan,
            options,
            programs,
            kernels,
            sources,
            library,
        })
    }

    /// The plan that it was built from.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Its users' kernels, and how each meets its shell.
    pub(crate) fn kernels(&self) -> &Kernels {
        &self.kernels
    }

    /// Runs it from reset until it finishes, fails, deadlocks or reaches the cycle limit.
    pub fn run(&self, observer: &mut dyn Observer) -> Result<Report, Error> {
        let mut simulation = self.start()?;
        let mut follower = Follower::new(self, &mut simulation)?;
        self.conclude(&mut simulation, &mut follower, observer)
    }

    /// Simulates this process's tiles for one run of the first's.
    pub fn serve(&self) {
        self.library.serve();
    }

    /// Resets it, and leaves the running to host code, which plays its external ranks.
    pub fn session<'a>(&'a self, observer: &'a mut dyn Observer) -> Result<Session<'a>, Error> {
        Session::new(self, observer)
    }

    pub(super) fn limit(&self) -> Cycles {
        self.options.max_cycles.unwrap_or(Cycles(u64::MAX))
    }

    pub(super) fn conclude(
        &self,
        simulation: &mut Simulation,
        follower: &mut Follower,
        observer: &mut dyn Observer,
    ) -> Result<Report, Error> {
        let limit = self.limit();
        let mut watch = Watch::new(self.plan.ranks().len());
        let mut alarms = Alarms::default();
        let ending = loop {
            let until = Cycles(simulation.cycles().0 + SLICE).min(limit);
            let ending = simulation.advance(until, observer)?;
            if ending.is_some() || until == limit {
                break ending.or(simulation.failure().map(Ending::Failed));
            }
            follower.keep_up(simulation)?;
            if let Some(warning) = watch.look(self, simulation) {
                observer.warn(&warning);
            }
            alarms.look(self, simulation, &watch)?;
            if observer.progress(until).is_break() {
                break None;
            }
        };
        simulation.finish(observer)?;
        let report = examine::report(self, simulation, ending, limit)?;
        follower.finish(simulation, report)
    }

    /// The system just after reset.
    pub(crate) fn start(&self) -> Result<Simulation, Error> {
        let tile = |(rank, tile): (Rank, &plan::Tile)| match (tile, self.programs.image(rank)) {
            (plan::Tile::Processor(processor), Some(image)) => Tile::Processor {
                memory: processor.memory.bytes(),
                image: image.to_vec(),
            },
            (plan::Tile::Engine(engine), _) => match &engine.kernel {
                Some(kernel) => Tile::Kernel {
                    clock: kernel.clock.map(|ratio| (ratio.kernel, ratio.system)),
                    files: self.sources.data_of(rank),
                },
                None => Tile::External,
            },
            _ => Tile::Engine,
        };
        let tiles: Vec<_> = self.plan.ranks().map(tile).collect();
        let links = self.plan.network().links.iter();
        let settings = Settings {
            waves: self.options.waves.clone(),
            check: self.options.check,
            jitter: self.options.jitter,
            noise: self.options.noise,
            cuts: cuts(&self.options, &self.plan)?,
            latencies: links.map(|link| link.cable.latency as u64).collect(),
        };
        let host = Box::new(Host::new(self)?);
        Ok(Simulation::new(&self.library, &tiles, &settings, host)?)
    }

    pub(super) fn options(&self) -> &Options {
        &self.options
    }

    /// Each processor, and its program.
    pub(super) fn programs(&self) -> impl Iterator<Item = (Rank, &Program)> {
        (self.plan.ranks()).filter_map(|(rank, _)| Some((rank, self.program(rank)?)))
    }

    pub(super) fn shared_program(&self, rank: Rank) -> Option<Arc<Program>> {
        self.programs.shared(rank)
    }

    pub(super) fn program(&self, rank: Rank) -> Option<&Program> {
        self.programs.program(rank)
    }
}

/// The links to cut, by their numbers.
fn cuts(options: &Options, plan: &Plan) -> Result<Vec<(usize, Cycles)>, Error> {
    let names: Vec<_> = (plan.network().links.iter().map(|link| &*link.name)).collect();
    if names.is_empty() && (options.noise != Noise::default() || !options.cuts.is_empty()) {
        let cause = "the system is on one device, so it has no link to disturb";
        return Err(Error::NoLink(cause.into()));
    }
    let numbered = |(name, time): &(String, Cycles)| {
        let number = names.iter().position(|it| it.eq_ignore_ascii_case(name));
        let cause = || {
            format!(
                "there is no link {}: {}",
                quoted(name),
                suggestion(name, &names)
            )
        };
        Ok((number.ok_or_else(|| Error::NoLink(cause()))?, *time))
    };
    options.cuts.iter().map(numbered).collect()
}

fn check_limits(waves: &Waves, plan: &Plan) -> Result<(), Error> {
    let (ranks, first, last) = (plan.ranks().len(), waves.cycles.start(), waves.cycles.end());
    let cause = match waves.ranks.iter().find(|rank| rank.get() as usize >= ranks) {
        Some(rank) => format!("there is no rank {rank}; the last is {}", ranks - 1),
        None if first > last => {
            format!("cycle {first}, their first, comes after {last}, their last")
        }
        None => return Ok(()),
    };
    Err(Error::WaveLimits(cause))
}
