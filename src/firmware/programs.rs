//! The programs of a whole system.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;
use std::sync::Arc;

use rankwire_protocol::Rank;
use rankwire_sim::cache::Cache;

use super::{Boot, Error, ImageError, Program, Step};
use crate::Plan;

/// Why a system has no firmware.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// A program does not build.
    #[error(transparent)]
    Build(#[from] Error),
    /// A program does not suit its rank.
    #[error("rank {rank} cannot run {program}: {cause}")]
    Image {
        /// The first rank that it does not suit.
        rank: Rank,
        /// The program's file or folder.
        program: PathBuf,
        /// Why not.
        cause: ImageError,
    },
}

/// Each processor's program, and its image.
#[derive(Debug)]
pub struct Programs(BTreeMap<Rank, (Arc<Program>, Vec<u8>)>);

impl Programs {
    /// Builds each of the plan's programs once. All of them get the same `arguments`.
    pub fn build(
        plan: &Plan,
        arguments: &[String],
        cache: &Cache,
        mut progress: impl FnMut(Step),
    ) -> Result<Self, LoadError> {
        let engines: Vec<_> = plan.engine_ranks().collect();
        let equipped = plan.processor_ranks().filter(|(_, it)| it.rma.is_some());
        let rma: Vec<_> = equipped.map(|(rank, _)| rank).collect();
        let (mut built, mut ranks) = (BTreeMap::new(), BTreeMap::new());
        for (rank, processor) in plan.processor_ranks() {
            let path = &processor.program;
            let program = match built.entry((path, processor.dma)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let program = Program::build_for(path, processor.dma, cache, &mut progress)?;
                    new.insert(Arc::new(program))
                }
            };
            let image = program.image(&Boot {
                memory: processor.memory.bytes(),
                engines: &engines,
                rma: &rma,
                arguments,
            });
            let image = image.map_err(|cause| LoadError::Image {
                rank,
                program: path.clone(),
                cause,
            })?;
            ranks.insert(rank, (Arc::clone(program), image));
        }
        Ok(Self(ranks))
    }

    /// The program of a rank that is a processor.
    pub fn program(&self, rank: Rank) -> Option<&Program> {
        self.0.get(&rank).map(|(program, _)| &**program)
    }

    /// What its RAM starts with, from address 0.
    pub fn image(&self, rank: Rank) -> Option<&[u8]> {
        self.0.get(&rank).map(|(_, image)| &**image)
    }
}
