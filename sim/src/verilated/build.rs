//! From Verilog text to a loaded library, through the cache.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fmt, fs, thread};

use askama::Template;

use super::compiler::{Compiler, Tools, read, write};
use super::ffi::Shim;
use super::ports::{self, Declaration};
use super::{Error, Library, PortInfo, WaveFormat};
use crate::cache::{self, Cache, Key};
use crate::tools::{self, Found};

/// The files that a cache entry keeps.
const LIBRARY: &str = "model.so";
pub(super) const HEADER: &str = "Vmodel.h";

/// What the classes of a model that is no part of another start with.
const WHOLE: &str = "Vmodel";

/// This much C++ is worth a compiler process of its own.
const BYTES_PER_UNIT: u64 = 400_000;

/// The trade between building and running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Builds soonest: for test benches.
    #[default]
    Quick,
    /// Runs fastest: for whole systems and long tests.
    Fast,
}

impl Mode {
    /// The compiler's flags, with spaces between them.
    fn optimisation(self) -> &'static str {
        match self {
            Self::Quick => "-O0",
            // A model is a few huge functions. In those, `-O2` and GCC's long searches for aliases
            // make the build five times slower, and the model no faster. Clang ignores `--param`.
            Self::Fast => {
                "-O1 --param=sccvn-max-alias-queries-per-access=30 \
                 --param=dse-max-alias-queries-per-store=16"
            }
        }
    }
}

/// The step that a build has reached. A model that is in the cache reports none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Verilator is translating the Verilog.
    Verilating,
    /// The C++ compiler is at work.
    Compiling {
        /// How many parts are finished.
        done: usize,
        /// How many there are.
        total: usize,
    },
    /// The parts are being linked.
    Linking,
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Verilating => write!(f, "translating the Verilog"),
            Self::Compiling { done, total } => write!(f, "compiling the model ({done}/{total})"),
            Self::Linking => write!(f, "linking the model"),
        }
    }
}

#[derive(Template)]
#[template(path = "shim.cpp", escape = "none")]
struct ShimSource<'a> {
    prefix: &'a str,
    ports: Vec<Declaration<'a>>,
    waves: Option<WaveFormat>,
}

/// The sources and options of a model.
#[derive(Clone, Debug)]
#[must_use]
pub struct Build {
    top: String,
    sources: Vec<(String, String)>,
    /// The names among `sources` that are only put in place.
    placed: HashSet<String>,
    arguments: Vec<String>,
    mode: Mode,
    waves: Option<WaveFormat>,
}

impl Build {
    /// Starts a model of the module `top`.
    pub fn new(top: impl Into<String>) -> Self {
        Self {
            top: top.into(),
            sources: Vec::new(),
            placed: HashSet::new(),
            arguments: Vec::new(),
            mode: Mode::default(),
            waves: None,
        }
    }

    /// Adds a file. Verilator reads `.v`, `.sv` and `.vlt` files; `.cpp` files are compiled into
    /// the library, for DPI and [`Model::call`](super::Model::call); others can be included.
    pub fn source(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.sources.push((name.into(), text.into()));
        self
    }

    /// Adds several files, each a name and its text.
    pub fn sources<N: Into<String>, T: Into<String>>(
        self,
        files: impl IntoIterator<Item = (N, T)>,
    ) -> Self {
        (files.into_iter()).fold(self, |build, (name, text)| build.source(name, text))
    }

    /// Adds a file that is read only if an `` `include `` or an [argument](Self::argument) names
    /// it. Its name is any relative path without `..`.
    pub fn file(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        let name = name.into();
        self.placed.insert(name.clone());
        self.source(name, text)
    }

    /// Adds an argument for Verilator, such as `-GWIDTH=8`. The cache does not notice changes to
    /// a file that an argument names.
    pub fn argument(mut self, argument: impl Into<String>) -> Self {
        self.arguments.push(argument.into());
        self
    }

    /// Chooses between a quick build, the default, and a fast model.
    pub fn mode(mut self, mode: Mode) -> Self {
        self.mode = mode;
        self
    }

    /// Lets models [record waves](super::Model::record_waves), at some cost in speed.
    pub fn waves(mut self, format: impl Into<Option<WaveFormat>>) -> Self {
        self.waves = format.into();
        self
    }

    /// Loads the model from the cache, building it first if it is not there.
    pub fn compile(&self, cache: &Cache) -> Result<Library, Error> {
        self.compile_with_progress(cache, |_| {})
    }

    /// [`compile`](Self::compile), telling `progress` of each step.
    pub fn compile_with_progress(
        &self,
        cache: &Cache,
        mut progress: impl FnMut(Progress),
    ) -> Result<Library, Error> {
        self.check_names()?;
        let tools = Tools::find()?;
        let entry = cache.entry(&self.key(tools.key("model"), WHOLE), |entry| {
            let (compiler, objects) = self.objects(WHOLE, &tools, cache, entry, &mut progress)?;
            progress(Progress::Linking);
            compiler.link(&objects, self.waves, &entry.join(LIBRARY))?;
            Ok::<_, Error>(tidy(entry)?)
        })?;

        let header = read(&entry.join(HEADER))?;
        let ports = ports::declarations(&header).into_iter();
        let shim = Shim::load(
            &entry.join(LIBRARY),
            ports.map(|port| port.info).collect(),
            Vec::new(),
        )?;
        Ok(Library::new(shim, self.waves))
    }

    /// The top module's ports, for which nothing is compiled. `Err` holds one that is no vector of
    /// bits.
    pub fn ports(&self, cache: &Cache) -> Result<Result<Vec<PortInfo>, String>, Error> {
        self.check_names()?;
        let verilator = tools::VERILATOR.find()?;
        let key = self.key(Key::new("ports").with(&verilator.banner), WHOLE);
        let entry = cache.entry(&key, |entry| {
            self.verilate(WHOLE, &verilator, entry)?;
            Ok::<_, Error>(tidy(entry)?)
        })?;
        let header = read(&entry.join(HEADER))?;
        let ports = ports::declarations(&header).into_iter();
        Ok(ports::other(&header).map_or_else(|| Ok(ports.map(|port| port.info).collect()), Err))
    }

    pub(super) fn top(&self) -> &str {
        &self.top
    }

    /// The cache's entry with the header and the object files, whose classes start with `prefix`.
    pub(super) fn compile_part(
        &self,
        prefix: &str,
        tools: &Tools,
        cache: &Cache,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<PathBuf, Error> {
        self.check_names()?;
        cache.entry(&self.key(tools.key("part"), prefix), |entry| {
            let (_, objects) = self.objects(prefix, tools, cache, entry, progress)?;
            for object in objects.iter().filter(|object| object.starts_with(entry)) {
                let kept = entry.join(object.file_name().unwrap_or_default());
                fs::rename(object, &kept).map_err(cache::Error::at(&kept))?;
            }
            Ok(tidy(entry)?)
        })
    }

    fn key(&self, tools: Key, prefix: &str) -> Key {
        tools
            .with(include_str!("../../templates/shim.cpp"))
            .with(self.mode.optimisation())
            .with_all(self.verilator_arguments(prefix))
            .with_all(self.sources.iter().flat_map(|(name, text)| [name, text]))
    }

    /// Names become paths, arguments and `#include` lines, and must mean nothing more in any.
    fn check_names(&self) -> Result<(), Error> {
        let is_plain = |part: &str| {
            let allowed = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
            !part.is_empty() && !part.starts_with(['-', '.']) && part.chars().all(allowed)
        };
        let is_usable = |name: &String| match self.placed.contains(name) {
            true => name.split('/').all(|part| !["", ".", ".."].contains(&part)),
            false => name.split('/').all(is_plain),
        };
        let mut seen = HashSet::new();
        let mut names = self.sources.iter().map(|(name, _)| name);
        match names.find(|name| !is_usable(name) || !seen.insert(*name)) {
            Some(name) => Err(Error::SourceName(name.clone())),
            None => Ok(()),
        }
    }

    fn names_ending(&self, extension: &str) -> impl Iterator<Item = &str> {
        let names = self.sources.iter().map(|(name, _)| name.as_str());
        let read = names.filter(|&name| !self.placed.contains(name));
        read.filter(move |name| name.to_ascii_lowercase().ends_with(extension))
    }

    fn verilator_arguments<'a>(&'a self, prefix: &'a str) -> Vec<&'a str> {
        let mut arguments = vec!["--cc", "--prefix", prefix, "--Mdir", "../cpp"];
        arguments.extend(["-O3", "--x-assign", "fast", "--x-initial", "unique"]);
        // A source's own time scale would change the length of a cycle, and differ between parts.
        arguments.extend(["--assert", "--no-timing", "--timescale-override", "1ns/1ns"]);
        arguments.extend(["-Wno-fatal", "--top-module", &self.top]);
        arguments.extend(self.waves.map(WaveFormat::flag));
        arguments.extend(self.arguments.iter().map(String::as_str));
        // A configuration file affects only the sources that follow it.
        for extension in [".vlt", ".sv", ".v"] {
            arguments.extend(self.names_ending(extension));
        }
        arguments
    }

    /// Leaves the sources, the C++ and a copy of its header in `entry`, and returns the header.
    fn verilate(&self, prefix: &str, verilator: &Found, entry: &Path) -> Result<String, Error> {
        let (sources, cpp) = (entry.join("src"), entry.join("cpp"));
        fs::create_dir(&sources).map_err(cache::Error::at(&sources))?;
        for (name, text) in &self.sources {
            write(&sources.join(name), text.trim_start_matches('\u{feff}'))?;
        }
        let mut verilator = verilator.command();
        tools::run((verilator.current_dir(&sources)).args(self.verilator_arguments(prefix)))?;
        let header = read(&cpp.join(format!("{prefix}.h")))?;
        write(&entry.join(HEADER), &header)?;
        Ok(header)
    }

    /// Translates and compiles in `entry`, and gives all the object files that a library needs.
    fn objects<'a>(
        &self,
        prefix: &str,
        tools: &'a Tools,
        cache: &'a Cache,
        entry: &Path,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<(Compiler<'a>, Vec<PathBuf>), Error> {
        progress(Progress::Verilating);
        let (header, cpp) = (
            self.verilate(prefix, &tools.verilator, entry)?,
            entry.join("cpp"),
        );
        let shim = ShimSource {
            prefix,
            ports: ports::declarations(&header),
            waves: self.waves,
        };
        write(&cpp.join("shim.cpp"), &shim.to_string())?;

        let compiler = Compiler::new(tools, cache)?;
        let objects = self.compile_objects(&compiler, &cpp, prefix, progress)?;
        Ok((compiler, objects))
    }

    /// Compiles all parts side by side. The runtime comes first in the result, so that the linker
    /// prefers its optimised copies of inline functions.
    fn compile_objects(
        &self,
        compiler: &Compiler,
        cpp: &Path,
        prefix: &str,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Vec<PathBuf>, Error> {
        let lists = read(&cpp.join(format!("{prefix}_classes.mk")))?;
        let units = self.units(cpp, &lists);
        thread::scope(|scope| {
            let mut jobs = vec![scope.spawn(|| compiler.runtime().map(Some))];
            for name in listed(&lists, &["VM_GLOBAL_FAST", "VM_GLOBAL_SLOW"]) {
                jobs.push(scope.spawn(move || compiler.runtime_part(name)));
            }
            for (index, (files, mode)) in units.iter().enumerate() {
                jobs.push(scope.spawn(move || {
                    let name = format!("unit{index}");
                    (compiler.unit(cpp, &name, files, mode.optimisation())).map(Some)
                }));
            }

            let total = jobs.len();
            let mut objects = Vec::new();
            for (done, job) in jobs.into_iter().enumerate() {
                progress(Progress::Compiling { done, total });
                objects.extend(job.join().expect("a compile job does not panic")?);
            }
            Ok(objects)
        })
    }

    /// Groups the model's C++ files into units. Code that runs once is never optimised.
    fn units(&self, cpp: &Path, lists: &str) -> Vec<(Vec<String>, Mode)> {
        let files = |variables: &[&str]| -> Vec<String> {
            let names = listed(lists, variables).into_iter();
            names.map(|name| format!("{name}.cpp")).collect()
        };
        let cold = files(&["VM_CLASSES_SLOW", "VM_SUPPORT_SLOW"]);
        let mut hot = files(&["VM_CLASSES_FAST", "VM_SUPPORT_FAST"]);
        hot.push("shim.cpp".to_owned());

        let groups = match self.mode {
            Mode::Quick => vec![([hot, cold].concat(), Mode::Quick)],
            Mode::Fast => vec![(hot, Mode::Fast), (cold, Mode::Quick)],
        };
        let mut units = Vec::new();
        for (files, mode) in groups {
            units.extend(share_out(cpp, files).into_iter().map(|unit| (unit, mode)));
        }
        let own = self.names_ending(".cpp");
        units.extend(own.map(|name| (vec![format!("../src/{name}")], self.mode)));
        units
    }
}

/// Removes what an entry needed only while it was built.
fn tidy(entry: &Path) -> Result<(), cache::Error> {
    let mut folders = ["src", "cpp"].into_iter().map(|name| entry.join(name));
    folders.try_for_each(|folder| fs::remove_dir_all(&folder).map_err(cache::Error::at(&folder)))
}

/// Divides `files` into units of about equal size, at most one for each core.
fn share_out(folder: &Path, files: Vec<String>) -> Vec<Vec<String>> {
    let size = |file: &String| fs::metadata(folder.join(file)).map_or(0, |file| file.len());
    let mut files: Vec<_> = files.into_iter().map(|file| (size(&file), file)).collect();
    files.sort();
    let bytes: u64 = files.iter().map(|(bytes, _)| bytes).sum();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let count = (bytes.div_ceil(BYTES_PER_UNIT) as usize)
        .min(cores)
        .min(files.len())
        .max(1);

    let mut units = vec![(0, Vec::new()); count];
    for (bytes, file) in files.into_iter().rev() {
        units.sort();
        units[0].0 += bytes;
        units[0].1.push(file);
    }
    units.into_iter().map(|(_, files)| files).collect()
}

/// The names that Verilator's makefile adds to `variables`, each in the form `NAME += \` followed
/// by one indented name a line.
fn listed<'a>(makefile: &'a str, variables: &[&str]) -> Vec<&'a str> {
    let mut names = Vec::new();
    let mut wanted = false;
    for line in makefile.lines() {
        let word = line.split_whitespace().next();
        if !line.starts_with(char::is_whitespace) {
            wanted = word.is_some_and(|word| variables.contains(&word));
        } else if wanted {
            names.extend(word);
        }
    }
    names
}
