//! Why a program cannot be built or loaded.

use std::io;
use std::path::{Path, PathBuf};

use rankwire_protocol::boot::{self, MINIMAL_STACK};
use rankwire_protocol::machine::{MAX_MEMORY_SIZE, MEMORY_GRAIN, RESET_VECTOR};
use rankwire_sim::{cache, tools};

use super::sysroot;

/// Why there is no program.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read.
    #[error("cannot read {path}: {cause}")]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The path is none of the kinds of program.
    #[error("{0} is not a program: give {forms}", forms = super::Form::ALL)]
    UnknownKind(PathBuf),
    /// The program has an error.
    #[error("{path} does not compile:\n{message}")]
    Compile {
        /// Its file or folder.
        path: PathBuf,
        /// What the compiler said.
        message: String,
    },
    /// A package does not say which of its binaries is the program.
    #[error("the package in {0} must have one binary, or choose one with `default-run`")]
    NoSingleBinary(PathBuf),
    /// The soft processor cannot run this executable.
    #[error("{path} cannot run on the soft processor: {fault}")]
    Elf {
        /// The executable, or its source.
        path: PathBuf,
        /// What is wrong with it.
        fault: ElfFault,
    },
    /// A tool is not installed.
    #[error(transparent)]
    Missing(#[from] tools::Missing),
    /// A tool failed, through no fault of the program's.
    #[error(transparent)]
    Failed(#[from] tools::Failed),
    /// The cache cannot be used.
    #[error(transparent)]
    Cache(#[from] cache::Error),
}

impl Error {
    /// For `map_err`: blames an I/O error on `path`.
    pub(super) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        move |cause| Self::Unreadable { path, cause }
    }

    /// For `map_err`: blames a tool's failure on the program at `path`.
    pub(super) fn compiling(path: &Path) -> impl FnOnce(tools::Failed) -> Self {
        let path = path.to_owned();
        move |tools::Failed { message, .. }| Self::Compile { path, message }
    }
}

impl From<sysroot::Error> for Error {
    fn from(error: sysroot::Error) -> Self {
        match error {
            sysroot::Error::Missing(missing) => missing.into(),
            sysroot::Error::Failed(failed) => failed.into(),
            sysroot::Error::Cache(cache) => cache.into(),
        }
    }
}

/// What is wrong with an executable.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ElfFault {
    /// It does not begin as an ELF file does.
    #[error("it is not an ELF file")]
    NotElf,
    /// Its headers point outside it, or contradict each other.
    #[error("it is damaged or cut short; build or copy it again")]
    Damaged,
    /// It is for another machine.
    #[error("it is not for 32-bit RISC-V; build it for rv32im, as `rankwire cc` does")]
    NotRv32,
    /// It is an object file or a shared library.
    #[error("it is not a linked executable")]
    NotExecutable,
    /// Its flags declare the C extension.
    #[error("it uses compressed instructions; build it for rv32im")]
    Compressed,
    /// Its flags declare floating-point registers.
    #[error("it uses floating-point instructions; build it for rv32im with the ilp32 ABI")]
    HardFloat,
    /// It starts at this address, or has nothing where the processor starts.
    #[error("it starts at {0:#x}; link its first instruction at address {RESET_VECTOR}")]
    Entry(u32),
    /// It reaches this address.
    #[error("it needs {0} bytes of RAM, and no tile has more than {MAX_MEMORY_SIZE}")]
    BeyondRam(u64),
    /// Its boot block has this version.
    #[error(
        "its boot block is version {0}, not {version}; build it with this rankwire's library",
        version = boot::VERSION
    )]
    BootVersion(u32),
}

/// Why a program does not suit a rank.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// The RAM is too small.
    #[error(
        "the program is {} bytes too large for {memory} bytes of RAM: it needs {needed}, \
         counting {MINIMAL_STACK} of stack; raise `memory` to at least {}KiB",
        needed - u64::from(*memory),
        needed.next_multiple_of(MEMORY_GRAIN.into()) / 1024
    )]
    TooLarge {
        /// The bytes of code, variables, arguments, script and a minimal stack.
        needed: u64,
        /// The bytes of RAM.
        memory: u32,
    },
    /// An argument holds a zero byte, which would end it.
    #[error("the argument {0:?} contains a zero byte")]
    ZeroInArgument(String),
    /// There is no boot block to put the arguments in.
    #[error("the program takes no arguments, as it was not built with rankwire's library")]
    TakesNoArguments,
    /// It is an executable whose library cannot follow a plan.
    #[error("the executable cannot follow a plan: link it again with `rankwire cc --planned`")]
    Unplanned,
}
