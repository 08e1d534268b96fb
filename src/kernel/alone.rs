//! A module as the top level of a model, without a shell.

use rankwire_protocol::Rank;
use rankwire_sim::cache::Cache;
use rankwire_sim::verilated::{Build, Model, PortInfo};

use super::{Code, Error, Fault, Kernels, Sources};
use crate::plan::Module;

/// A module whose files have been read.
pub(crate) struct Alone {
    pub(crate) build: Build,
    pub(crate) ports: Vec<PortInfo>,
    sources: Sources,
    rank: Rank,
}

impl Alone {
    /// One that no description names.
    pub(crate) fn of_module(module: Module, cache: &Cache) -> Result<Self, Fault> {
        let code = Code {
            rank: Rank::default(),
            module,
            emitted: Vec::new(),
        };
        Self::of(&code, cache).map_err(|error| error.fault)
    }

    /// The kernel of `rank`, if that has one.
    pub(crate) fn of_kernel(
        kernels: &Kernels,
        rank: Rank,
        cache: &Cache,
    ) -> Result<Option<Self>, Error> {
        let index = kernels.ranks.get(&rank).and_then(|(index, _)| *index);
        index
            .map(|index| Self::of(&kernels.modules[index], cache))
            .transpose()
    }

    fn of(code: &Code, cache: &Cache) -> Result<Self, Error> {
        let (ports, (build, sources)) = (super::inspect(code, cache)?, code.model()?);
        Ok(Self {
            build,
            ports,
            sources,
            rank: code.rank,
        })
    }

    /// Lets a new model of it find the files that it opens.
    pub(crate) fn furnish(&self, model: &mut Model) {
        for (name, path) in self.sources.data_of(self.rank) {
            model.redirect(&name, &path);
        }
    }
}
