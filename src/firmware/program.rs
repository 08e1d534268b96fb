//! A built program, and its image for one system.

use std::fs;
use std::io::Read;
use std::mem::offset_of;
use std::path::Path;

use rankwire_protocol::Rank;
use rankwire_protocol::boot::{self, BootBlock, MINIMAL_STACK};
use rankwire_protocol::script::{Cue, Entry};
use rankwire_sim::cache::Cache;
use rankwire_sim::cosim::Watchpoint;

use super::elf::{self, Contents};
use super::rustc::{Compiler, Variant};
use super::{CCompiler, ElfFault, Error, ImageError, Symbols, package, probes};

/// Something slow that a build is about to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// Compile `core` and `alloc`, once for each version of Rust.
    StandardLibrary,
    /// Compile the firmware library, once for each version of rankwire.
    Library,
    /// Compile the program.
    Program,
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::StandardLibrary => "compiling Rust's core library for RISC-V",
            Self::Library => "compiling the firmware library",
            Self::Program => "compiling the program",
        })
    }
}

/// A program with no more bytes of zeroed variables clears them even in blank RAM. So it takes the
/// same cycles when it is simulated, loaded or reset.
const ALWAYS_CLEARED: usize = 4 << 10;

/// What a path holds, if that is a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Package,
    Rust,
    C,
    Elf,
}

impl Form {
    /// To follow "give" or "name".
    pub(crate) const ALL: &str = "a .c or .rs file, a Cargo package's folder or an ELF executable";

    pub(crate) fn of(path: &Path) -> Option<Self> {
        if !path.is_file() {
            return path
                .join(package::MANIFEST)
                .is_file()
                .then_some(Self::Package);
        }
        let mut start = [0; 4];
        match path
            .extension()
            .unwrap_or_default()
            .to_ascii_lowercase()
            .to_str()
        {
            Some("rs") => Some(Self::Rust),
            Some("c") => Some(Self::C),
            Some("elf") => Some(Self::Elf),
            // A makefile's products have any name.
            _ => (fs::File::open(path).ok()?.read_exact(&mut start).ok())
                .and((start == object::elf::ELFMAG).then_some(Self::Elf)),
        }
    }
}

/// Where a program is to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    /// In the simulator, which has input and files for it.
    Simulation,
    /// From a RAM's first contents, at so many cycles a second.
    Bitstream(u32),
    /// Likewise, but loaded over an earlier program.
    Loader(u32),
}

/// What a program is told of its system.
#[derive(Clone, Copy, Debug)]
pub struct Boot<'a> {
    /// The size of its RAM, in bytes.
    pub memory: u32,
    /// The ranks that are not processors.
    pub engines: &'a [Rank],
    /// The ranks that have the hardware for registered memory.
    pub rma: &'a [Rank],
    /// Where it runs.
    pub site: Site,
    /// Its arguments, without a name for the program.
    pub arguments: &'a [String],
    /// What a plan of its buffers asks of it, if there is one.
    pub script: &'a [Entry],
}

/// An executable for the soft processor.
#[derive(Debug)]
pub struct Program {
    /// Its `argv[0]`, if it wants one.
    name: Option<String>,
    elf: Vec<u8>,
    contents: Contents,
    /// The address of its record, if it has a boot block.
    pub(super) record: Option<u32>,
    /// The address and size of each function.
    pub(crate) functions: Vec<[u32; 2]>,
    /// The library's probes.
    pub(crate) watchpoints: Vec<Watchpoint>,
}

impl Program {
    /// Whether `path` has the form of a program.
    pub(crate) fn is_at(path: &Path) -> bool {
        Form::of(path).is_some()
    }

    /// Compiles a `.c` or `.rs` file or the Cargo package in a folder, or reads an executable.
    pub fn build(source: &Path, cache: &Cache, progress: impl FnMut(Step)) -> Result<Self, Error> {
        Self::build_for(source, Variant::default(), cache, progress)
    }

    /// The same, with a `variant` of the library.
    pub(super) fn build_for(
        source: &Path,
        variant: Variant,
        cache: &Cache,
        mut progress: impl FnMut(Step),
    ) -> Result<Self, Error> {
        fs::metadata(source).map_err(Error::reading(source))?;
        let elf = match Form::of(source).ok_or_else(|| Error::UnknownKind(source.to_owned()))? {
            Form::Package => {
                package::build(source, &mut Compiler::new(variant, cache, &mut progress)?)?
            }
            Form::Rust => Compiler::new(variant, cache, &mut progress)?.build(source)?,
            Form::C => CCompiler::new(variant, cache)?.build(source, &mut progress)?,
            Form::Elf => source.to_owned(),
        };
        let elf = fs::read(&elf).map_err(Error::reading(&elf))?;
        let name = source.file_stem().unwrap_or_default().to_string_lossy();
        Self::from_elf(name.into(), elf).map_err(|fault| Error::Elf {
            path: source.to_owned(),
            fault,
        })
    }

    /// Compiles `text` as if it were a file called `name`, such as `main.rs`.
    pub fn from_source(
        name: &str,
        text: &str,
        cache: &Cache,
        progress: impl FnMut(Step),
    ) -> Result<Self, Error> {
        let folder = super::rustc::unpack(cache, &[(name, text)])?;
        Self::build(&folder.join(name), cache, progress)
    }

    fn from_elf(name: String, elf: Vec<u8>) -> Result<Self, ElfFault> {
        let contents = elf::load(&elf)?;
        let block = contents.bytes.get(boot::BLOCK_ADDRESS as usize..);
        let block = block.and_then(<[u8]>::first_chunk::<{ size_of::<BootBlock>() }>);
        let record = match block {
            Some(block) if word(block, offset_of!(BootBlock, magic)) == boot::MAGIC => {
                let version = word(block, offset_of!(BootBlock, version));
                if version != boot::VERSION {
                    return Err(ElfFault::BootVersion(version));
                }
                let record = word(block, offset_of!(BootBlock, record));
                let record_end = record.saturating_add(size_of::<boot::Record>() as u32);
                if word(block, offset_of!(BootBlock, end)) != contents.end
                    || record_end > contents.end
                {
                    return Err(ElfFault::Damaged);
                }
                Some(record)
            }
            _ => None,
        };
        let is_named = |block: &[u8; _]| word(block, offset_of!(BootBlock, named)) != 0;
        let functions = elf::functions(&elf).into_iter();
        Ok(Self {
            name: record.and(block).is_some_and(is_named).then_some(name),
            functions: functions.map(|it| [it.address, it.size]).collect(),
            watchpoints: probes::watchpoints(&elf),
            elf,
            contents,
            record,
        })
    }

    /// The executable, with its symbols and line tables.
    pub fn elf(&self) -> &[u8] {
        &self.elf
    }

    /// The bytes of RAM that its code and variables take.
    pub fn size(&self) -> u32 {
        self.contents.end
    }

    /// The name of the function that holds the instruction at `pc`.
    pub fn function_at(&self, pc: u32) -> Option<String> {
        let functions = elf::functions(&self.elf);
        Some(functions.iter().find(|it| it.holds(pc))?.name())
    }

    /// Whether it has the library's code for registered memory.
    pub(super) fn uses_rma(&self) -> bool {
        let mut names = elf::functions(&self.elf).into_iter().map(|it| it.name());
        names.any(|it| {
            it.starts_with("MPI_Win_") || it == "rankwire_firmware::mpi::rma::outstanding::start"
        })
    }

    pub(crate) fn symbols(&self) -> Symbols<'_> {
        Symbols::new(&self.elf)
    }

    /// As much of `script` as it can follow. An ample run can do without.
    fn script<'a>(&self, script: &'a [Entry]) -> Result<&'a [Entry], ImageError> {
        let mark = boot::BLOCK_ADDRESS as usize + offset_of!(BootBlock, script_bytes);
        match script.first().copied().map(Cue::of) {
            _ if self.record.is_some() && word(&self.contents.bytes, mark) != 0 => Ok(script),
            None | Some(Cue::Ample) => Ok(&[]),
            Some(_) => Err(ImageError::Unplanned),
        }
    }

    /// The bytes to load at address 0. The rest of the RAM must hold zeros, except for a loader.
    pub fn image(&self, boot: &Boot<'_>) -> Result<Vec<u8>, ImageError> {
        if self.record.is_none() && !boot.arguments.is_empty() {
            return Err(ImageError::TakesNoArguments);
        }
        let mut arguments = Vec::new();
        for argument in self.name.iter().chain(boot.arguments) {
            if argument.contains('\0') {
                return Err(ImageError::ZeroInArgument(argument.clone()));
            }
            arguments.extend(argument.bytes().chain([0]));
        }
        let (argument_bytes, script) = (arguments.len() as u32, self.script(boot.script)?);
        if !script.is_empty() {
            let start = (self.size() + argument_bytes).next_multiple_of(align_of::<Entry>() as u32);
            arguments.resize((start - self.size()) as usize, 0);
            arguments.extend(script.as_flattened().iter().flat_map(|it| it.to_le_bytes()));
        }
        let needed = u64::from(self.size() + MINIMAL_STACK) + arguments.len() as u64;
        if needed > u64::from(boot.memory) {
            let memory = boot.memory;
            return Err(ImageError::TooLarge { needed, memory });
        }

        let mut image = self.contents.bytes.clone();
        if self.record.is_some() {
            let block = &mut image[boot::BLOCK_ADDRESS as usize..];
            let (blank, hosted, hertz) = match boot.site {
                Site::Simulation => (true, true, boot::NOMINAL_HERTZ),
                Site::Bitstream(hertz) => (true, false, hertz),
                Site::Loader(hertz) => (false, false, hertz),
            };
            let blank = blank && self.size() as usize - self.contents.bytes.len() > ALWAYS_CLEARED;
            for (offset, word) in [
                (offset_of!(BootBlock, argument_bytes), argument_bytes),
                (
                    offset_of!(BootBlock, script_bytes),
                    size_of_val(script) as u32,
                ),
                (offset_of!(BootBlock, blank), blank.into()),
                (offset_of!(BootBlock, hosted), hosted.into()),
                (offset_of!(BootBlock, hertz), hertz),
            ] {
                block[offset..][..4].copy_from_slice(&word.to_le_bytes());
            }
            for (ranks, bitmap) in [
                (boot.engines, offset_of!(BootBlock, engines)),
                (boot.rma, offset_of!(BootBlock, rma)),
            ] {
                for rank in ranks.iter().map(|rank| rank.get() as usize) {
                    block[bitmap + rank / 8] |= 1 << (rank % 8);
                }
            }
        }
        if !arguments.is_empty() {
            image.resize(self.size() as usize, 0);
            image.append(&mut arguments);
        }
        Ok(image)
    }
}

/// The word at `offset` in a structure that the processor shares.
pub(super) fn word(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(std::array::from_fn(|byte| bytes[offset + byte]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_executables_are_loaded_or_refused() {
        let (source, cache) = (Path::new("examples/ring/main.c"), Cache::open().unwrap());
        let sample = Program::build(source, &cache, |_| {}).unwrap();
        let pc = sample.functions[0][0];
        let boot = Boot {
            memory: 1 << 20,
            engines: &[Rank::from_bits(1023)],
            rma: &[],
            site: Site::Simulation,
            arguments: &["one".into()],
            script: &[Cue::Ample.entry(0, 0)],
        };
        rankwire_mutator::fuzz(&[sample.elf], |elf| {
            Program::from_elf("main".into(), elf.into()).is_ok_and(|program| {
                program.function_at(pc);
                // Line tables are slow to read.
                if crc32fast::hash(elf).is_multiple_of(8) {
                    program.symbols().backtrace(&[pc]);
                }
                (program.image(&boot)).is_ok_and(|image| image.len() <= boot.memory as usize)
            })
        });
    }
}
