//! A built program, and its image for one system.

use std::fs;
use std::mem::offset_of;
use std::path::Path;

use rankwire_protocol::Rank;
use rankwire_protocol::boot::{self, BootBlock, MINIMAL_STACK};
use rankwire_sim::cache::Cache;
use rankwire_sim::cosim::Watchpoint;

use super::elf::{self, Contents};
use super::rustc::Compiler;
use super::{ElfFault, Error, ImageError, Symbols, package, probes};

/// Something slow that a build is about to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// What a program is told of its system.
#[derive(Clone, Copy, Debug)]
pub struct Boot<'a> {
    /// The size of its RAM, in bytes.
    pub memory: u32,
    /// The ranks that are not processors.
    pub engines: &'a [Rank],
    /// The ranks that have the hardware for registered memory.
    pub rma: &'a [Rank],
    /// Its arguments, without a name for the program.
    pub arguments: &'a [String],
}

/// An executable for the soft processor.
#[derive(Debug)]
pub struct Program {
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
    /// Compiles a `.rs` file or the Cargo package in a folder, or reads an `.elf` file.
    pub fn build(source: &Path, cache: &Cache, progress: impl FnMut(Step)) -> Result<Self, Error> {
        Self::build_for(source, true, cache, progress)
    }

    /// The same, for a tile with or without a DMA.
    pub(super) fn build_for(
        source: &Path,
        dma: bool,
        cache: &Cache,
        mut progress: impl FnMut(Step),
    ) -> Result<Self, Error> {
        let is_folder = fs::metadata(source)
            .map_err(Error::reading(source))?
            .is_dir();
        let has_extension = |wanted| {
            let extension = source.extension().unwrap_or_default();
            source.is_file() && extension.eq_ignore_ascii_case(wanted)
        };
        let elf = if is_folder && source.join(package::MANIFEST).is_file() {
            package::build(source, &mut Compiler::new(dma, cache, &mut progress)?)?
        } else if has_extension("rs") {
            Compiler::new(dma, cache, &mut progress)?.build(source)?
        } else if has_extension("elf") {
            source.to_owned()
        } else {
            return Err(Error::UnknownKind(source.to_owned()));
        };
        let elf = fs::read(&elf).map_err(Error::reading(&elf))?;
        Self::from_elf(elf).map_err(|fault| Error::Elf {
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

    fn from_elf(elf: Vec<u8>) -> Result<Self, ElfFault> {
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
        let functions = elf::functions(&elf).into_iter();
        Ok(Self {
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

    pub(crate) fn symbols(&self) -> Symbols<'_> {
        Symbols::new(&self.elf)
    }

    /// The bytes to load at address 0. The rest of the RAM may hold anything.
    pub fn image(&self, boot: &Boot<'_>) -> Result<Vec<u8>, ImageError> {
        let mut arguments = Vec::new();
        for argument in boot.arguments {
            if argument.contains('\0') {
                return Err(ImageError::ZeroInArgument(argument.clone()));
            }
            arguments.extend(argument.bytes().chain([0]));
        }
        let needed = u64::from(self.size() + MINIMAL_STACK) + arguments.len() as u64;
        if needed > u64::from(boot.memory) {
            let memory = boot.memory;
            return Err(ImageError::TooLarge { needed, memory });
        }

        let mut image = self.contents.bytes.clone();
        if self.record.is_some() {
            let block = &mut image[boot::BLOCK_ADDRESS as usize..];
            let length = (arguments.len() as u32).to_le_bytes();
            block[offset_of!(BootBlock, argument_bytes)..][..4].copy_from_slice(&length);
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
            self.record.ok_or(ImageError::TakesNoArguments)?;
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
