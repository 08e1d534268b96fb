//! Runs Verilator and the C++ compiler. Verilator's makefiles are not used: they refuse paths with
//! spaces and compile its runtime again for every model.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Error, WaveFormat};
use crate::cache::{self, Cache, Key};
use crate::tools::{self, Found};

const HEADER: &str = include_str!("cpp/rankwire.h");
const RUNTIME: &str = include_str!("cpp/runtime.cpp");

/// The files of Verilator's runtime that [`RUNTIME`] includes.
const IN_RUNTIME: [&str; 3] = ["verilated", "verilated_dpi", "verilated_threads"];

/// Hidden symbols keep each library's globals its own, and its calls direct.
const FLAGS: [&str; 8] = [
    "-std=gnu++17",
    "-fPIC",
    "-fvisibility=hidden",
    "-fvisibility-inlines-hidden",
    "-fno-semantic-interposition",
    "-pthread",
    "-pipe",
    "-w",
];

/// A Verilator and a C++ compiler.
pub(super) struct Tools {
    pub(super) verilator: Found,
    cxx: Found,
}

impl Tools {
    pub(super) fn find() -> Result<Self, Error> {
        Ok(Self {
            verilator: tools::VERILATOR.find()?,
            cxx: tools::CXX.find()?,
        })
    }

    /// A key that covers whatever every compiled file depends on.
    pub(super) fn key(&self, kind: &'static str) -> Key {
        Key::new(kind)
            .with_all([&self.verilator.banner, &self.cxx.banner])
            .with_all([std::env::consts::ARCH, HEADER, RUNTIME])
            .with_all(FLAGS)
    }
}

/// Compiles C++ against Verilator's headers.
pub(super) struct Compiler<'a> {
    tools: &'a Tools,
    cache: &'a Cache,
    include: PathBuf,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(tools: &'a Tools, cache: &'a Cache) -> Result<Self, Error> {
        let mut command = tools.verilator.command();
        let root = tools::run(command.args(["--getenv", "VERILATOR_ROOT"]))?;
        let include = Path::new(root.trim()).join("include");
        Ok(Self {
            tools,
            cache,
            include,
        })
    }

    /// `rankwire.h`, which is most of a small model's compile time unless it is precompiled.
    fn header(&self, optimisation: &str) -> Result<PathBuf, Error> {
        let key = self.tools.key("verilator-header").with(optimisation);
        let entry = self.cache.entry(&key, |folder| {
            write(&folder.join("rankwire.h"), HEADER)?;
            // Clang's precompiled headers do not survive the renaming of their folder.
            if self.tools.cxx.banner.contains("Free Software Foundation") {
                let mut command = self.command(folder, optimisation);
                tools::run(command.args(["-x", "c++-header", "rankwire.h"]))?;
            }
            Ok::<_, Error>(())
        })?;
        Ok(entry.join("rankwire.h"))
    }

    /// The object file of the runtime that every model needs.
    pub(super) fn runtime(&self) -> Result<PathBuf, Error> {
        self.shared_object(RUNTIME)
    }

    /// The object file of the part of Verilator's runtime called `name`, unless
    /// [`runtime`](Self::runtime) holds it.
    pub(super) fn runtime_part(&self, name: &str) -> Result<Option<PathBuf>, Error> {
        (!IN_RUNTIME.contains(&name))
            .then(|| self.shared_object(&format!("#include \"{name}.cpp\"\n")))
            .transpose()
    }

    /// The object file of a source that many models have.
    pub(super) fn shared_object(&self, source: &str) -> Result<PathBuf, Error> {
        let key = self.tools.key("verilator-runtime").with(source);
        let entry = self.cache.entry(&key, |folder| {
            write(&folder.join("rankwire.h"), HEADER)?;
            write(&folder.join("runtime.cpp"), source)?;
            let mut command = self.command(folder, "-O1");
            tools::run(command.args(["-include", "rankwire.h", "-c", "runtime.cpp"]))?;
            Ok::<_, Error>(())
        })?;
        Ok(entry.join("runtime.o"))
    }

    /// Compiles `files` of `folder` as one unit, since each would parse the same headers, and
    /// returns the object file.
    pub(super) fn unit(
        &self,
        folder: &Path,
        name: &str,
        files: &[String],
        optimisation: &str,
    ) -> Result<PathBuf, Error> {
        let source = format!("{name}.cpp");
        let includes = files.iter().map(|file| format!("#include \"{file}\"\n"));
        write(&folder.join(&source), &includes.collect::<String>())?;
        let mut command = self.command(folder, optimisation);
        command.arg("-include").arg(self.header(optimisation)?);
        tools::run(command.args(["-I.", "-c", &source]))?;
        Ok(folder.join(name).with_extension("o"))
    }

    pub(super) fn link(
        &self,
        objects: &[PathBuf],
        waves: Option<WaveFormat>,
        output: &Path,
    ) -> Result<(), Error> {
        let mut command = self.tools.cxx.command();
        command.args(["-shared", "-pthread", "-o"]).arg(output);
        if cfg!(target_os = "linux") {
            // A DPI function that nobody defined would otherwise end the process at its first call.
            command.arg("-Wl,--no-undefined");
        }
        command.args(objects);
        if waves == Some(WaveFormat::Fst) {
            // The FST writer of newer Verilators takes LZ4 from the system.
            command.args(self.include.join("fstcpp").is_dir().then_some("-llz4"));
            command.arg("-lz");
        }
        tools::run(&mut command)?;
        Ok(())
    }

    fn command(&self, folder: &Path, optimisation: &str) -> Command {
        let mut command = self.tools.cxx.command();
        command.current_dir(folder).args(FLAGS);
        command.args(optimisation.split(' '));
        command.arg("-I").arg(&self.include);
        command.arg("-I").arg(self.include.join("vltstd"));
        command
    }
}

pub(super) fn write(path: &Path, text: &str) -> Result<(), cache::Error> {
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| fs::write(path, text))
        .map_err(cache::Error::at(path))
}

pub(super) fn read(path: &Path) -> Result<String, cache::Error> {
    fs::read_to_string(path).map_err(cache::Error::at(path))
}
