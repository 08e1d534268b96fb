//! The programs of a whole system.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;
use std::sync::Arc;

use rankwire_protocol::Rank;
use rankwire_sim::cache::Cache;

use super::{Boot, Error, ImageError, Program, Site, Step, Variant};
use crate::Plan;

/// Why a system has no firmware.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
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
pub(crate) struct Programs(BTreeMap<Rank, (Arc<Program>, Arc<[u8]>)>);

impl Programs {
    /// Builds each of the plan's programs once. All of them get the same `arguments`.
    pub(crate) fn build(
        plan: &Plan,
        arguments: &[String],
        site: Site,
        cache: &Cache,
        progress: impl FnMut(Step),
    ) -> Result<Self, LoadError> {
        Self::load(plan, compile(plan, cache, progress)?, arguments, site)
    }

    /// The same for a simulation, whose `plan` may be one that gets the hardware its programs use.
    pub(crate) fn build_and_equip(
        plan: &mut Plan,
        arguments: &[String],
        cache: &Cache,
        progress: impl FnMut(Step),
    ) -> Result<Self, LoadError> {
        let programs = compile(plan, cache, progress)?;
        plan.equip(|| programs.first().is_some_and(|it| it.uses_rma()));
        Self::load(plan, programs, arguments, Site::Simulation)
    }

    fn load(
        plan: &Plan,
        programs: Vec<Arc<Program>>,
        arguments: &[String],
        site: Site,
    ) -> Result<Self, LoadError> {
        let engines: Vec<_> = plan.engine_ranks().collect();
        let rma: Vec<_> = plan.rma_ranks().collect();
        let mut images = BTreeMap::<_, Arc<[u8]>>::new();
        let mut ranks = BTreeMap::new();
        for ((rank, processor), program) in plan.processor_ranks().zip(programs) {
            let (memory, script) = (processor.memory.bytes(), plan.script(rank));
            let image = match images.entry((Arc::as_ptr(&program), memory, script.clone())) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let image = program.image(&Boot {
                        memory,
                        engines: &engines,
                        rma: &rma,
                        site,
                        arguments,
                        script: &script,
                    });
                    let image = image.map_err(|cause| LoadError::Image {
                        rank,
                        program: processor.program.clone(),
                        cause,
                    })?;
                    new.insert(image.into())
                }
            };
            ranks.insert(rank, (program, Arc::clone(image)));
        }
        Ok(Self(ranks))
    }

    pub(crate) fn shared(&self, rank: Rank) -> Option<Arc<Program>> {
        self.0.get(&rank).map(|(program, _)| Arc::clone(program))
    }

    /// The program of a rank that is a processor.
    pub(crate) fn program(&self, rank: Rank) -> Option<&Program> {
        self.0.get(&rank).map(|(program, _)| &**program)
    }

    /// What its RAM starts with, from address 0.
    pub(crate) fn image(&self, rank: Rank) -> Option<&[u8]> {
        self.0.get(&rank).map(|(_, image)| &**image)
    }
}

/// The program of each processor, in order.
fn compile(
    plan: &Plan,
    cache: &Cache,
    mut progress: impl FnMut(Step),
) -> Result<Vec<Arc<Program>>, Error> {
    let (mut built, mut programs) = (BTreeMap::new(), Vec::new());
    for (_, processor) in plan.processor_ranks() {
        let variant = Variant {
            no_dma: !processor.dma,
            planned: plan.is_scripted(),
        };
        let path = &processor.program;
        programs.push(Arc::clone(match built.entry((path, variant)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Arc::new(Program::build_for(
                path,
                variant,
                cache,
                &mut progress,
            )?)),
        }));
    }
    Ok(programs)
}
