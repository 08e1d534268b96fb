//! Compiles the firmware library, and single-file programs against it, with `rustc` alone.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use askama::Template;
use rankwire_protocol::{boot, machine};
use rankwire_sim::cache::{self, Cache, Key};
use rankwire_sim::tools::{self, Found};

use super::sysroot::{self, TARGET};
use super::{Error, Step};

/// For the library and programs alike. Whole-program optimisation drops the calls that are not
/// used, and the line tables take no room in RAM.
const FLAGS: &[&str] = &[
    "--edition=2024",
    "-Copt-level=3",
    "-Ccodegen-units=1",
    "-Cdebuginfo=line-tables-only",
];

/// For the library as C links it. It is optimised for size, as its quick paths are inlined by hand.
const FOR_C: &[&str] = &[
    "--crate-type=staticlib",
    "--cfg=feature=\"c\"",
    "-Clto",
    "-Copt-level=s",
    // A call of `memcpy` takes a hundred cycles, and a struct of a few words is copied in ten.
    "-Cllvm-args=-max-store-memcpy=6 -max-store-memset=6",
    // The linker can then shorten calls, and drop each unused static by itself.
    "-Ctarget-feature=+relax",
    "-Cllvm-args=-enable-global-merge=false",
];

/// For the linker. Its line tables would otherwise put the code that it drops at address 0, over the
/// code that is there.
pub(super) const DROPPED_CODE: &str = "-zdead-reloc-in-nonalloc=.debug_*=0xfffffffe";

/// The name by which programs know the library.
const LIBRARY: &str = "rankwire_firmware";
const PROTOCOL: &str = "rankwire_protocol";

/// Which build of the library a program needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub(crate) struct Variant {
    /// It is for a tile without DMA.
    pub no_dma: bool,
    /// It can follow a plan of its buffers.
    pub planned: bool,
}

impl Variant {
    fn flags(self) -> Vec<&'static str> {
        let no_dma = self.no_dma.then_some("--cfg=rankwire_no_dma");
        (no_dma
            .into_iter()
            .chain(self.planned.then_some("--cfg=rankwire_planned")))
        .collect()
    }
}

pub(super) const ELF: &str = "program.elf";

#[derive(Template)]
#[template(path = "firmware.ld", escape = "none")]
struct LinkerScript {
    reset_vector: u32,
    boot_block: u32,
    limit_grain: u32,
    c: bool,
}

/// The file that lays a program out in RAM.
pub(super) fn linker_script(c: bool, cache: &Cache) -> Result<PathBuf, cache::Error> {
    let script = LinkerScript {
        reset_vector: machine::RESET_VECTOR,
        boot_block: boot::BLOCK_ADDRESS,
        limit_grain: machine::LIMIT_GRAIN,
        c,
    };
    let name = "firmware.ld";
    Ok(unpack(cache, &[(name, &script.to_string())])?.join(name))
}

/// `rustc`, set up for the soft processor.
pub(super) struct Compiler<'a> {
    pub(super) rustc: Found,
    pub(super) progress: &'a mut dyn FnMut(Step),
    cache: &'a Cache,
    sysroot: Vec<OsString>,
    /// Those of the library's variant.
    pub(super) variant: Vec<&'static str>,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(
        variant: Variant,
        cache: &'a Cache,
        progress: &'a mut dyn FnMut(Step),
    ) -> Result<Self, Error> {
        let mut rustc = tools::RUSTC.find()?;
        // rustup chooses a toolchain by the working folder, and library and program need the same.
        let toolchain = tools::run(rustc.command().args(["--print", "sysroot"]))?;
        let itself = Path::new(toolchain.trim()).join("bin/rustc");
        if itself.is_file() {
            rustc.path = itself;
        }
        let sysroot = sysroot::arguments(&rustc, cache, || progress(Step::StandardLibrary))?;
        Ok(Self {
            rustc,
            progress,
            cache,
            sysroot,
            variant: variant.flags(),
        })
    }

    /// The arguments that find `core` and lay a program out in RAM.
    pub(super) fn target_arguments(&self) -> Result<Vec<OsString>, Error> {
        let script = linker_script(false, self.cache)?;
        let mut arguments = self.sysroot.clone();
        arguments.push(joined("-Clink-arg=--script=", &script, ""));
        arguments.push(format!("-Clink-arg={DROPPED_CODE}").into());
        Ok(arguments)
    }

    /// The arguments that let a program name the library, which is compiled if need be.
    pub(super) fn library_arguments(&mut self) -> Result<Vec<OsString>, Error> {
        let built = self.library(&["--crate-type=rlib"])?;
        Ok(dependency(LIBRARY, &built).into())
    }

    /// The library with the functions of `mpi.h`, and all that it needs of Rust's own.
    pub(super) fn static_library(&mut self) -> Result<PathBuf, Error> {
        let built = self.library(FOR_C)?;
        Ok(built.join(format!("lib{LIBRARY}.a")))
    }

    /// The folder in which GCC finds the linker that came with `rustc`.
    pub(super) fn linker_folder(&self) -> Result<PathBuf, Error> {
        let libraries = tools::run(self.rustc.command().args(["--print", "target-libdir"]))?;
        Ok(Path::new(libraries.trim()).with_file_name("bin/gcc-ld"))
    }

    /// The folder of the library, compiled with these `flags` if need be.
    fn library(&mut self, flags: &[&str]) -> Result<PathBuf, Error> {
        let crates = [
            (PROTOCOL, unpack(self.cache, rankwire_protocol::SOURCES)?),
            (LIBRARY, unpack(self.cache, rankwire_firmware::SOURCES)?),
        ];
        let sources = crates.iter().map(|(_, folder)| bytes(folder));
        let key = self.key("firmware-library").with_all(sources);
        self.cache
            .entry(&key.with_all(&self.variant).with_all(flags), |output| {
                (self.progress)(Step::Library);
                for (name, folder) in &crates {
                    let mut command = self.command(folder, name);
                    command.args(["--cap-lints=allow", "--crate-name", name]);
                    command.env("CARGO_PKG_VERSION", env!("CARGO_PKG_VERSION"));
                    match *name {
                        LIBRARY => command
                            .args(dependency(PROTOCOL, output))
                            .args(&self.variant)
                            .args(flags),
                        _ => command.arg("--crate-type=rlib"),
                    };
                    command.args(&self.sysroot).arg("--out-dir").arg(output);
                    tools::run(command.arg(folder.join("lib.rs")))?;
                }
                Ok(())
            })
    }

    /// Compiles the program whose root is the file `source`, and returns its executable.
    pub(super) fn build(&mut self, source: &Path) -> Result<PathBuf, Error> {
        let root = std::path::absolute(source).map_err(Error::reading(source))?;
        let (folder, name) = (root.parent().unwrap_or(&root), root.file_name());
        let name = Path::new(name.unwrap_or_default());
        let arguments = [self.target_arguments()?, self.library_arguments()?].concat();

        let mut key = self.key("firmware").with_all(arguments.iter().map(bytes));

        // Only rustc knows which files a program reads, and it can say so without compiling them.
        let emit = |compiler: &Self, kind: &str, output: &Path| {
            let mut command = compiler.command(folder, "");
            command.args(["--crate-name=program", "--crate-type=bin", "-Clto"]);
            command
                .args(&arguments)
                .args(["--emit", kind, "-o"])
                .arg(output);
            tools::run(command.arg("--").arg(name)).map_err(Error::compiling(source))
        };
        for input in inputs(&emit(self, "dep-info", Path::new("-"))?) {
            key = match input {
                Input::Variable(setting) => key.with(setting),
                Input::File(name) => {
                    let path = folder.join(&name);
                    let content = fs::read(&path).map_err(Error::reading(&path))?;
                    key.with(name).with(content)
                }
            };
        }

        let built = self.cache.entry(&key, |output| {
            (self.progress)(Step::Program);
            emit(self, "link", &output.join(ELF)).map(drop)
        })?;
        Ok(built.join(ELF))
    }

    fn key(&self, kind: &'static str) -> Key {
        // A crate links only with the very `core` that it was compiled against.
        Key::new(kind)
            .with(&self.rustc.banner)
            .with(bytes(&self.rustc.path))
            .with_all(self.sysroot.iter().map(bytes))
            .with_all(FLAGS)
    }

    /// Runs in `folder`, which the output calls `alias`, so that it is the same on every machine.
    fn command(&self, folder: &Path, alias: &str) -> Command {
        let mut command = self.rustc.command();
        command
            .current_dir(folder)
            .args(["--target", TARGET])
            .args(FLAGS);
        command.arg(joined("--remap-path-prefix=", folder, &format!("={alias}")));
        command
    }
}

/// Something that a compilation read.
#[derive(Debug, PartialEq, Eq)]
enum Input<'a> {
    File(String),
    /// An environment variable's name and value.
    Variable(&'a str),
}

/// Reads rustc's `dep-info`, which gives each file a rule of its own, with spaces escaped.
fn inputs(dep_info: &str) -> impl Iterator<Item = Input<'_>> {
    dep_info
        .lines()
        .filter_map(|line| match line.strip_prefix("# env-dep:") {
            Some(setting) => Some(Input::Variable(setting)),
            None => Some(Input::File(line.strip_suffix(':')?.replace("\\ ", " "))),
        })
}

/// Puts embedded files in a folder of the cache.
pub(crate) fn unpack(cache: &Cache, files: &[(&str, &str)]) -> Result<PathBuf, cache::Error> {
    let key = Key::new("source").with_all(files.iter().flat_map(|&(name, text)| [name, text]));
    cache.entry(&key, |folder| {
        files.iter().try_for_each(|(name, text)| {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| fs::write(&path, text))
                .map_err(cache::Error::at(&path))
        })
    })
}

/// The arguments that make the crate `name`, compiled into `folder`, a dependency.
fn dependency(name: &str, folder: &Path) -> [OsString; 2] {
    let library = folder.join(format!("lib{name}.rlib"));
    [
        joined(&format!("--extern={name}="), &library, ""),
        joined("-Ldependency=", folder, ""),
    ]
}

pub(super) fn joined(before: &str, path: &Path, after: &str) -> OsString {
    [before.as_ref(), path.as_os_str(), after.as_ref()]
        .into_iter()
        .collect()
}

pub(super) fn bytes(text: &impl AsRef<OsStr>) -> &[u8] {
    text.as_ref().as_encoded_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_compiled_against_another_sysroot_is_not_reused() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(&folder).unwrap();
        let entry = |sysroot: &[&str]| {
            let compiler = Compiler {
                rustc: tools::RUSTC.find().unwrap(),
                progress: &mut |_| {},
                cache: &cache,
                variant: Vec::new(),
                sysroot: sysroot.iter().map(OsString::from).collect(),
            };
            let key = compiler.key("test");
            cache.entry(&key, |_| Ok::<_, Error>(())).unwrap()
        };
        assert_eq!(entry(&[]), entry(&[]));
        assert_ne!(entry(&[]), entry(&["--sysroot", "built"]));
    }
}
