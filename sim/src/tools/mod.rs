//! Finds the outside tools that rankwire runs.

mod catalogue;
mod process;

use std::fmt;
use std::path::PathBuf;
use std::process::Command;

pub use catalogue::*;
use process::run_both;
pub use process::{Failed, run, tether};

/// Something that rankwire uses but does not contain.
#[derive(Debug, PartialEq, Eq)]
pub struct Tool {
    /// What people call it.
    pub name: &'static str,
    /// What rankwire needs it for, to follow "to".
    pub purpose: &'static str,
    /// The oldest version that will do.
    pub minimum: &'static str,
    /// How to get it.
    pub remedy: &'static str,
    /// Whether `rankwire run` needs it.
    pub needed_to_run: bool,
    form: Form,
}

#[derive(Debug, PartialEq, Eq)]
enum Form {
    /// The names of an executable, the preferred first, and the flag that asks its version.
    Program(&'static [&'static str], &'static str),
    /// GCC for RISC-V, which must also find picolibc.
    CrossCompiler,
    /// Rust's library for [`RISCV`], compiled or as source.
    RustTarget,
}

/// The soft processor's name as a Rust target.
pub const RISCV: &str = "riscv32im-unknown-none-elf";

/// A tool is absent, broken or too old.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{} {} or later is needed to {}, but {problem}; {}", tool.name, tool.minimum, tool.purpose, tool.remedy)]
pub struct Missing {
    /// The tool that was wanted.
    pub tool: &'static Tool,
    /// What was found in its place.
    pub problem: Problem,
}

/// What is wrong with a [`Missing`] tool.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    /// It is in none of the places searched.
    #[error("it was not found")]
    Absent,
    /// This executable has this version.
    #[error("{0} is version {1}")]
    TooOld(PathBuf, Version),
    /// This executable, asked for its version, said this.
    #[error("{0} does not give its version ({1})")]
    Broken(PathBuf, String),
    /// This compiler has no C library.
    #[error("{0} does not find picolibc")]
    NoPicolibc(PathBuf),
}

/// A dotted version number, shown as the tool wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version(String);

impl Version {
    /// The first dotted number in `text`.
    fn find(text: &str) -> Option<Self> {
        text.split(|c: char| !c.is_ascii_digit() && c != '.')
            .map(|word| word.trim_matches('.'))
            .find(|word| word.contains('.'))
            .map(|word| Self(word.to_owned()))
    }

    /// Compares with a dotted number, part by part.
    pub fn at_least(&self, minimum: &str) -> bool {
        let parts = |text: &str| -> Vec<u64> { text.split('.').flat_map(str::parse).collect() };
        parts(&self.0) >= parts(minimum)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A tool that is present and new enough.
#[derive(Clone, Debug)]
pub struct Found {
    /// Its executable, or for a library its folder.
    pub path: PathBuf,
    /// Its version.
    pub version: Version,
    /// All that it says of its version: the thing to put in a cache key.
    pub banner: String,
}

impl Found {
    /// A command that runs the tool.
    pub fn command(&self) -> Command {
        Command::new(&self.path)
    }

    /// A command that runs another program installed beside the tool.
    pub fn sibling(&self, program: &str) -> Command {
        Command::new(self.path.with_file_name(program))
    }
}

impl Tool {
    /// Looks in the folders that `rankwire setup` installs to, then on `PATH`.
    pub fn find(&'static self) -> Result<Found, Missing> {
        let within = |folder: PathBuf| ["bin", "python/bin"].map(|part| folder.join(part));
        let installed = setup_folder().into_iter().flat_map(within);
        let path = std::env::var_os("PATH").unwrap_or_default();
        self.find_in(installed.chain(std::env::split_paths(&path)))
    }

    /// Takes the first copy in `folders` that works and is new enough.
    pub fn find_in(
        &'static self,
        folders: impl IntoIterator<Item = PathBuf>,
    ) -> Result<Found, Missing> {
        let (names, version_flag) = match self.form {
            Form::Program(names, version_flag) => (names, version_flag),
            Form::CrossCompiler => (&["riscv64-unknown-elf-gcc"][..], "-dumpfullversion"),
            Form::RustTarget => {
                let rustc = RUSTC.find_in(folders)?;
                let path = compiled_target(&rustc).or_else(|| rust_source(&rustc));
                let path = path.ok_or(self.absent())?;
                return Ok(Found { path, ..rustc });
            }
        };
        let folders: Vec<_> = folders.into_iter().collect();
        let candidates = names.iter().flat_map(|program| {
            let paths = folders.iter().map(move |folder| folder.join(program));
            paths.flat_map(std::path::absolute).flat_map(which::which)
        });
        let mut first_problem = None;
        for path in candidates {
            match self.examine(path, version_flag) {
                Ok(found) if self.form == Form::CrossCompiler && !has_picolibc(&found) => {
                    first_problem = first_problem.or(Some(Problem::NoPicolibc(found.path)));
                }
                Ok(found) => return Ok(found),
                Err(problem) => first_problem = first_problem.or(Some(problem)),
            }
        }
        Err(Missing {
            tool: self,
            problem: first_problem.unwrap_or(Problem::Absent),
        })
    }

    /// The error that says this tool was not found.
    pub fn absent(&'static self) -> Missing {
        Missing {
            tool: self,
            problem: Problem::Absent,
        }
    }

    fn examine(&self, path: PathBuf, version_flag: &str) -> Result<Found, Problem> {
        let banner = match run_both(Command::new(&path).arg(version_flag)) {
            // nextpnr answers on standard error.
            Ok((stdout, stderr)) if stdout.is_empty() => stderr,
            Ok((stdout, _)) => stdout,
            Err(failed) => return Err(Problem::Broken(path, failed.message)),
        };
        match Version::find(&banner) {
            Some(version) if version.at_least(self.minimum) => Ok(Found {
                path,
                version,
                banner,
            }),
            Some(version) => Err(Problem::TooOld(path, version)),
            None => Err(Problem::Broken(path, banner.trim().to_owned())),
        }
    }
}

/// Where `rankwire setup` installs what Debian lacks: `RANKWIRE_TOOLS`, or else `rankwire` in the user's
/// data folder.
pub fn setup_folder() -> Option<PathBuf> {
    crate::variable("RANKWIRE_TOOLS")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::data_dir()?.join("rankwire")))
}

/// The folder of the libraries for [`RISCV`] that came with `rustc`, if any did.
pub fn compiled_target(rustc: &Found) -> Option<PathBuf> {
    let folder = printed_path(rustc, &["--print", "target-libdir", "--target", RISCV])?;
    let mut files = folder.read_dir().ok()?.flatten();
    let has_core = files.any(|file| file.file_name().as_encoded_bytes().starts_with(b"libcore-"));
    has_core.then_some(folder)
}

/// The `library` folder of the source that matches `rustc`: its own, or the one that `rankwire setup`
/// installed for exactly its version.
pub fn rust_source(rustc: &Found) -> Option<PathBuf> {
    let own = printed_path(rustc, &["--print", "sysroot"]);
    let installed = setup_folder().map(|folder| folder.join(format!("rust-src-{}", rustc.version)));
    (own.into_iter().chain(installed))
        .map(|root| root.join("lib/rustlib/src/rust/library"))
        .find(|library| library.join("core/src/lib.rs").is_file())
}

fn has_picolibc(gcc: &Found) -> bool {
    printed_path(gcc, &["-print-file-name=picolibc.specs"]).is_some_and(|path| path.is_absolute())
}

fn printed_path(tool: &Found, arguments: &[&str]) -> Option<PathBuf> {
    Some(run(tool.command().args(arguments)).ok()?.trim().into())
}
