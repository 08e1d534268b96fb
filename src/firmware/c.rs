//! Compiles C for the soft processor, with GCC and picolibc, against the firmware library.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use rankwire_firmware::C_FILES;
use rankwire_sim::cache::{Cache, Key};
use rankwire_sim::tools::{self, Found};

use super::rustc::{Compiler, DROPPED_CODE, ELF, Variant, bytes, joined, linker_script, unpack};
use super::{Error, Step};

/// What the processor and its C library need.
const TARGET: &[&str] = &[
    "--specs=picolibc.specs",
    "-march=rv32im",
    "-mabi=ilp32",
    "-misa-spec=2.2",
    "-ffunction-sections",
    "-fdata-sections",
];

/// These come before the user's, which may undo them.
const DEFAULTS: &[&str] = &[
    // Simulated cycles are dear, so it optimises. But it takes none of the liberties that would
    // break a program that works unoptimised,
    "-O2",
    "-fno-strict-aliasing",
    "-fwrapv",
    // and merges no calls, whose lines the reports name.
    "-g",
    "-fno-crossjumping",
    "-fno-tree-tail-merge",
    "-fno-ipa-icf",
    // As on a workstation.
    "-std=gnu17",
    "-fsigned-char",
    "-U__INT32_TYPE__",
    "-D__INT32_TYPE__=int",
    "-U__UINT32_TYPE__",
    "-D__UINT32_TYPE__=unsigned",
    // The runtime has these clocks.
    "-D_POSIX_TIMERS=1",
    "-D_POSIX_MONOTONIC_CLOCK=1",
    "-D_POSIX_CPUTIME=1",
];

const LINKING: &[&str] = &[
    "-nostartfiles",
    // Unlike GNU's linker, it drops the strings of the functions that it drops.
    "-fuse-ld=lld",
    "-Wl,--relax-gp",
    "-Wl,--wrap=fdopen,--wrap=fclose,--wrap=fflush",
];

/// Makes one object of the runtime. Without builtins, `calloc` cannot become a call of itself.
const FOR_RUNTIME: &[&str] = &[
    "-Os",
    "-fno-builtin",
    "-fno-tree-loop-distribute-patterns",
    "-r",
    "-nostdlib",
    "-T/dev/null",
    "-Wl,--no-gc-sections",
];

/// The flags after which GCC does not link.
const STOPS: &[&str] = &["-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"];
/// Flags for a workstation's processor and libraries, which makefiles often have.
const FOREIGN: &[&str] = &[
    // picolibc has its mathematics in libc, and Debian's empty libm is not even for this processor.
    "-lm",
    "-m64",
    "-pthread",
    "-lpthread",
    "-lrt",
    "-ldl",
    "-lmpi",
    "-lmpich",
    "-fPIC",
    "-fpic",
    "-fPIE",
    "-fpie",
    "-pie",
    "-rdynamic",
    "-mfma",
];
const FOREIGN_STARTS: &[&str] = &[
    "-march=",
    "-mtune=",
    "-mavx",
    "-msse",
    "-mfpmath=",
    "-mcmodel=",
];

const RUNTIME: &str = "runtime.o";

/// GCC, set up as `mpicc` is for a workstation.
#[derive(Debug)]
pub(crate) struct CCompiler<'a> {
    gcc: Found,
    /// Where [`C_FILES`] are.
    files: PathBuf,
    variant: Variant,
    cache: &'a Cache,
}

impl<'a> CCompiler<'a> {
    /// It links that `variant` of the library.
    pub(crate) fn new(variant: Variant, cache: &'a Cache) -> Result<Self, Error> {
        Ok(Self {
            gcc: tools::RISCV_GCC.find()?,
            files: unpack(cache, C_FILES)?,
            variant,
            cache,
        })
    }

    /// The folder of `mpi.h`.
    pub(crate) fn include_folder(&self) -> PathBuf {
        self.files.join("include")
    }

    /// The command that does what `mpicc` would with `arguments`. If it links, the libraries are
    /// built first.
    pub(crate) fn command(
        &self,
        arguments: &[OsString],
        mut progress: impl FnMut(Step),
    ) -> Result<Command, Error> {
        let is_among = |flags: &[&str], it: &OsStr| flags.iter().any(|flag| it == *flag);
        let is_foreign = |it: &OsStr| {
            let starts = |start: &&str| bytes(&it).starts_with(start.as_bytes());
            is_among(FOREIGN, it) || FOREIGN_STARTS.iter().any(starts)
        };
        let has_file = arguments
            .iter()
            .any(|it| !bytes(it).starts_with(b"-") || it == "-");
        let mut command = self.compiling();
        if has_file && !arguments.iter().any(|it| is_among(STOPS, it)) {
            command.args(self.linking(&mut progress)?);
        }
        command.args(arguments.iter().filter(|it| !is_foreign(it)));
        Ok(command)
    }

    /// Compiles the program that is the one file `source`, and returns its executable.
    pub(super) fn build(
        &self,
        source: &Path,
        progress: &mut dyn FnMut(Step),
    ) -> Result<PathBuf, Error> {
        let root = std::path::absolute(source).map_err(Error::reading(source))?;
        let (folder, name) = (root.parent().unwrap_or(&root), root.file_name());
        let mut name = PathBuf::from(name.unwrap_or_default());
        if matches!(bytes(&name).first(), Some(b'-' | b'@')) {
            name = Path::new(".").join(name);
        }
        let run = |arguments: &[&OsStr]| {
            let mut command = self.compiling();
            // So that the executable is the same in any folder.
            command.current_dir(folder).env("PWD", "/proc/self/cwd");
            command.arg(joined("-fdebug-prefix-map=", folder, "="));
            command.arg("-fdebug-prefix-map=/proc/self/cwd=");
            command.args(arguments).args(["-x", "c"]).arg(&name);
            tools::run(&mut command).map_err(Error::compiling(source))
        };

        let text = run(&["-E".as_ref()])?;
        let linking = self.linking(progress)?;
        let key = (self.key("c-program").with(text)).with_all(linking.iter().map(bytes));
        let built = self.cache.entry(&key, |output| {
            progress(Step::Program);
            let elf = output.join(ELF);
            let mut arguments: Vec<_> = linking.iter().map(OsString::as_os_str).collect();
            arguments.extend(["-o".as_ref(), elf.as_os_str()]);
            run(&arguments).map(drop)
        })?;
        Ok(built.join(ELF))
    }

    fn compiling(&self) -> Command {
        let mut command = self.gcc.command();
        command.args(TARGET).args(DEFAULTS);
        command.arg(joined("-I", &self.include_folder(), ""));
        command.arg(joined(
            "-fdebug-prefix-map=",
            &self.files,
            "=rankwire_firmware/c",
        ));
        command
    }

    /// The firmware library comes first, so that its `memset` and `memmove` replace picolibc's, which
    /// go by bytes.
    fn linking(&self, progress: &mut dyn FnMut(Step)) -> Result<Vec<OsString>, Error> {
        let mut rustc = Compiler::new(self.variant, self.cache, progress)?;
        let (library, linker) = (rustc.static_library()?, rustc.linker_folder()?);
        let runtime = self
            .cache
            .entry(&self.key("c-runtime").with_all(FOR_RUNTIME), |output| {
                progress(Step::Library);
                let sources = C_FILES.iter().filter(|(name, _)| name.ends_with(".c"));
                let mut command = self.compiling();
                command
                    .current_dir(&self.files)
                    .args(sources.map(|(name, _)| name));
                command.args(FOR_RUNTIME);
                tools::run(command.arg("-o").arg(output.join(RUNTIME)))
                    .map_err(Error::from)
                    .map(drop)
            })?;
        let script = joined("-T", &linker_script(true, self.cache)?, "");
        let files = [
            joined("-B", &linker, ""),
            script,
            format!("-Wl,{DROPPED_CODE}").into(),
            library.into(),
            runtime.join(RUNTIME).into(),
        ];
        Ok(LINKING.iter().map(OsString::from).chain(files).collect())
    }

    fn key(&self, kind: &'static str) -> Key {
        Key::new(kind)
            .with(&self.gcc.banner)
            .with(bytes(&self.files))
            .with_all(TARGET.iter().chain(DEFAULTS))
    }
}
