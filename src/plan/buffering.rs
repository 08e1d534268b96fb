//! A system with other buffers than its description gives.

use std::sync::Arc;

use rankwire_protocol::script::{Cue, Entry};
use rankwire_protocol::{MAX_BUFFERS, PACKET_BYTES, Rank};

use super::{Kind, Plan};
use crate::buffers;

/// What the firmware does about buffers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Buffering {
    Described,
    Ample,
    Planned(Arc<buffers::Plan>),
}

/// Why a plan of buffers does not suit a system.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Misfit(String);

impl Plan {
    /// The same system without buffers, so that every send is synchronous.
    #[must_use]
    pub fn strict(mut self) -> Self {
        (self.tiles.iter_mut()).for_each(|tile| tile.mpe_mut().buffers = 0);
        self
    }

    /// The same system with all the buffers that the hardware can have. Its processors also keep a
    /// copy of each blocking send, and so never wait in one.
    #[must_use]
    pub fn ample(mut self) -> Self {
        for tile in &mut self.tiles {
            let mpe = tile.mpe_mut();
            (mpe.buffers, mpe.eager) = (MAX_BUFFERS as usize, PACKET_BYTES as usize);
        }
        self.buffering = Buffering::Ample;
        self
    }

    /// The same system with the buffers of `plan`, and with firmware that follows that. An engine
    /// keeps its own if the plan gives it none.
    pub fn with_buffers(mut self, plan: buffers::Plan) -> Result<Self, Misfit> {
        let (planned, ranks) = (plan.buffers.len(), self.tiles.len());
        if planned > ranks {
            return Err(Misfit(format!(
                "the plan is for {planned} ranks, and the system has {ranks}"
            )));
        }
        for (rank, (tile, &buffers)) in self.tiles.iter_mut().zip(&plan.buffers).enumerate() {
            let eager = plan
                .eager
                .get(rank)
                .copied()
                .unwrap_or(tile.mpe().eager as u32);
            if buffers > MAX_BUFFERS || eager > PACKET_BYTES {
                return Err(Misfit(format!(
                    "the plan gives rank {rank} {buffers} buffers of {eager} bytes, and the hardware \
                     has at most {MAX_BUFFERS} of {PACKET_BYTES}"
                )));
            } else if buffers > 0 || tile.kind() == Kind::Processor {
                (tile.mpe_mut().buffers, tile.mpe_mut().eager) = (buffers as usize, eager as usize);
            }
        }
        self.buffering = Buffering::Planned(plan.into());
        Ok(self)
    }

    /// Why its plan of buffers, if it has one, may not prevent a deadlock.
    pub fn caveats(&self) -> Vec<String> {
        let Buffering::Planned(plan) = &self.buffering else {
            return Vec::new();
        };
        let has_barriers = plan.barriers.iter().any(|barriers| !barriers.is_empty());
        let engine = self.engine_ranks().next().filter(|_| has_barriers);
        let engine =
            engine.map(|rank| format!("rank {rank} is an engine, and can join no barrier"));
        let mut processors = self
            .world()
            .filter(|(_, tile)| tile.kind() == Kind::Processor);
        let absent = processors.find(|(rank, _)| rank.get() as usize >= plan.buffers.len());
        let absent = absent.map(|(rank, _)| {
            format!("the plan lacks rank {rank}, which so may neither send nor receive")
        });
        plan.caveats
            .iter()
            .cloned()
            .chain(engine)
            .chain(absent)
            .collect()
    }

    pub(crate) fn is_scripted(&self) -> bool {
        self.buffering != Buffering::Described
    }

    pub(crate) fn script(&self, rank: Rank) -> Vec<Entry> {
        match &self.buffering {
            Buffering::Described => Vec::new(),
            Buffering::Ample => vec![Cue::Ample.entry(0, 0)],
            Buffering::Planned(plan) => plan.script(rank.get() as usize),
        }
    }
}
