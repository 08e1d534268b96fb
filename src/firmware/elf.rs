//! Checks an ELF executable, and lays it out as it lies in RAM.

use object::elf::{self, FileHeader32};
use object::read::elf::{FileHeader, ProgramHeader};
use object::{LittleEndian as LE, Object, ObjectSymbol, SymbolKind};
use rankwire_protocol::machine::{MAX_MEMORY_SIZE, RESET_VECTOR};

use super::ElfFault;

/// What an executable puts in RAM.
#[derive(Debug)]
pub(super) struct Contents {
    /// From address 0.
    pub(super) bytes: Vec<u8>,
    /// The first address that it leaves free: variables may follow `bytes`.
    pub(super) end: u32,
}

pub(super) fn load(file: &[u8]) -> Result<Contents, ElfFault> {
    let header = checked_header(file)?;
    let segments = header.program_headers(LE, file);
    let segments = segments.map_err(|_| ElfFault::Damaged)?.iter();

    let (mut bytes, mut end, mut starts) = (Vec::new(), 0, false);
    for segment in segments.filter(|segment| segment.p_type(LE) == elf::PT_LOAD) {
        let data = segment.data(LE, file).map_err(|()| ElfFault::Damaged)?;
        let (address, size) = (segment.p_paddr(LE), segment.p_memsz(LE));
        if data.len() > size as usize {
            return Err(ElfFault::Damaged);
        }
        let reach = u64::from(address.max(segment.p_vaddr(LE))) + u64::from(size);
        if reach > u64::from(MAX_MEMORY_SIZE) {
            return Err(ElfFault::BeyondRam(reach));
        }
        end = end.max(reach as u32);
        if !data.is_empty() {
            let place = address as usize..address as usize + data.len();
            bytes.resize(bytes.len().max(place.end), 0);
            bytes[place].copy_from_slice(data);
            starts |= address == RESET_VECTOR;
        }
    }
    if !starts {
        return Err(ElfFault::Entry(header.e_entry(LE)));
    }
    Ok(Contents { bytes, end })
}

fn checked_header(file: &[u8]) -> Result<&FileHeader32<LE>, ElfFault> {
    if !file.starts_with(&elf::ELFMAG) {
        return Err(ElfFault::NotElf);
    }
    match object::FileKind::parse(file) {
        Ok(object::FileKind::Elf32) => {}
        Ok(_) => return Err(ElfFault::NotRv32),
        Err(_) => return Err(ElfFault::Damaged),
    }
    let header = FileHeader32::<LE>::parse(file).map_err(|_| ElfFault::Damaged)?;
    let flags = header.e_flags(LE);
    if !header.is_little_endian() || header.e_machine(LE) != elf::EM_RISCV {
        Err(ElfFault::NotRv32)
    } else if header.section_headers(LE, file).is_err() {
        Err(ElfFault::Damaged)
    } else if header.e_type(LE) != elf::ET_EXEC {
        Err(ElfFault::NotExecutable)
    } else if flags.0 & elf::EF_RISCV_FLOAT_ABI != 0 {
        Err(ElfFault::HardFloat)
    } else if flags.contains(elf::EF_RISCV_RVC) {
        Err(ElfFault::Compressed)
    } else if header.e_entry(LE) != RESET_VECTOR {
        Err(ElfFault::Entry(header.e_entry(LE)))
    } else {
        Ok(header)
    }
}

/// A symbol that names code.
pub(super) struct Function<'a> {
    pub(super) address: u32,
    pub(super) size: u32,
    symbol: &'a str,
}

impl Function<'_> {
    pub(super) fn holds(&self, pc: u32) -> bool {
        pc.wrapping_sub(self.address) < self.size
    }

    pub(super) fn name(&self) -> String {
        format!("{:#}", rustc_demangle::demangle(self.symbol))
    }
}

/// There are none if the symbols were stripped.
pub(super) fn functions(file: &[u8]) -> Vec<Function<'_>> {
    let Ok(file) = object::File::parse(file) else {
        return Vec::new();
    };
    let code = file.symbols().filter(|it| it.kind() == SymbolKind::Text);
    let functions = code.filter_map(|symbol| {
        Some(Function {
            address: symbol.address() as u32,
            size: symbol.size() as u32,
            symbol: symbol.name().ok()?,
        })
    });
    functions.collect()
}
