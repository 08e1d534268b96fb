//! Reads the notes that the library's probes leave in an executable.

use addr2line::gimli::{EndianSlice, LittleEndian, Reader, RiscV};
use object::{Object, ObjectSection};
use rankwire_protocol::probe::{Probe, SECTION};
use rankwire_sim::cosim::{OPERANDS, Operand, Watchpoint};

/// There are none without debug information. The first damaged note ends them.
pub(super) fn watchpoints(elf: &[u8]) -> Vec<Watchpoint> {
    let file = object::File::parse(elf).ok();
    let notes = file.and_then(|file| file.section_by_name(SECTION)?.data().ok());
    let mut notes = EndianSlice::new(notes.unwrap_or_default(), LittleEndian);
    // The linker gives address zero to those in code that it has dropped.
    (std::iter::from_fn(|| note(&mut notes)).filter(|it| it.address != 0)).collect()
}

fn note(notes: &mut EndianSlice<'_, LittleEndian>) -> Option<Watchpoint> {
    let address = notes.read_u32().ok()?;
    let (code, after) = (notes.read_u8().ok()?.into(), notes.read_u8().ok()? != 0);
    let text = notes.read_null_terminated_slice().ok()?;
    let mut operands = [Operand::default(); OPERANDS];
    let words = text.to_string().ok()?.split_whitespace();
    for (operand, word) in operands.iter_mut().zip(words) {
        let (offset, register) = match word.trim_end_matches(')').split_once('(') {
            Some((offset, register)) => (Some(offset.parse().ok()?), register),
            None => (None, word),
        };
        let register = RiscV::name_to_register(register)?.0;
        *operand = Operand { register, offset };
    }
    Some(Watchpoint {
        address: address.saturating_sub(if after { 4 } else { 0 }),
        after,
        lists: matches!(Probe::from_code(code)?, Probe::Ring | Probe::Replay),
        code,
        operands,
    })
}
