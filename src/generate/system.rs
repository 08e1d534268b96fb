//! A system for synthesis: its Verilog, and what its RAMs start with.

use std::collections::BTreeMap;

use rankwire_hdl::memory::bank_images;
use rankwire_sim::cache::Cache;

use super::top::{self, Form};
use super::{Error, IMAGES, Output};
use crate::firmware::{Programs, Step};
use crate::{Plan, Size};

/// The most block RAM for one rank. Its image is text of more than twice the size.
pub(super) const MAX_BLOCK_RAM: Size = Size::kib(16 << 10);

/// Builds a plan's programs, and gives all that synthesis needs.
///
/// Ranks with one program and one size of RAM share an image, which is named after the first.
pub fn system(plan: &Plan, cache: &Cache, progress: impl FnMut(Step)) -> Result<Output, Error> {
    let mut processors = plan.processor_ranks();
    if let Some((rank, large)) = processors.find(|(_, p)| p.memory > MAX_BLOCK_RAM) {
        let memory = large.memory;
        return Err(Error::TooMuchRam { rank, memory });
    }

    let programs = Programs::build(plan, &[], cache, progress)?;
    let mut shared = BTreeMap::new();
    let mut names = BTreeMap::new();
    let mut images = Vec::new();
    for (rank, processor) in plan.processor_ranks() {
        let image = programs.image(rank).expect("a processor has an image");
        let memory = processor.memory.bytes() as usize;
        let first = *shared.entry((image, memory)).or_insert(rank);
        let name = format!("rank{first}");
        if rank == first {
            let files = bank_images(&format!("{IMAGES}{name}"), image, memory);
            images.extend(files.expect("an image fits the RAM that it was made for"));
        }
        names.insert(rank, name);
    }

    let mut output = Output::of(top::verilog(plan, plan.name(), Form::Synthesis(&names))?);
    output.files.extend(images);
    Ok(output)
}
