//! The rules of puts and gets, at the initiator and at the target.

use std::collections::BTreeMap;

use rankwire_protocol::Rank;
use rankwire_protocol::codes::RmaKind;

use super::packet::Access;
use super::{Coverage, Fault, LANES, breach, require};

#[derive(Debug, Default)]
pub(super) struct Accesses {
    /// The target that each of this rank's lanes awaits.
    awaited: [Option<Rank>; LANES],
    /// Other ranks' requests, by source and lane.
    owed: BTreeMap<(Rank, u8), Access>,
}

impl Accesses {
    /// The rank takes this header.
    pub(super) fn hears(&mut self, access: Access) {
        if access.is_request() {
            self.owed.insert((access.source, access.lane), access);
        } else {
            self.awaited[usize::from(access.lane)].take_if(|target| *target == access.source);
        }
    }

    /// The rank sends this header. Gives the bytes that must follow, where the rules say.
    pub(super) fn sends(
        &mut self,
        access: Access,
        seen: &mut Coverage,
    ) -> Result<Option<u32>, Fault> {
        if access.is_request() {
            let earlier = self.awaited[usize::from(access.lane)].replace(access.destination);
            require!(
                seen,
                RmaLane,
                earlier.is_none(),
                "its lane awaits an answer"
            );
            return Ok(if access.kind == RmaKind::Put {
                access.bytes()
            } else {
                Some(0)
            });
        }
        let Some(request) = self.owed.remove(&(access.destination, access.lane)) else {
            breach!(RmaAnswer, "that lane awaits no answer");
        };
        let (granted, put) = (
            access.kind == RmaKind::Granted,
            request.kind == RmaKind::Put,
        );
        require!(
            seen,
            RmaAnswer,
            !granted || request.bytes().is_some(),
            "the request's start is above its stop"
        );
        require!(
            seen,
            RmaAnswer,
            put || access.kind != RmaKind::Broken,
            "the request was a get"
        );
        Ok(if granted && !put {
            request.bytes()
        } else {
            Some(0)
        })
    }

    pub(super) fn rests(&self) -> Result<(), Fault> {
        if let Some((rank, lane)) = self.owed.keys().next() {
            breach!(
                RmaAnswer,
                "the put or get of rank {rank}'s lane {lane} is never answered"
            );
        }
        Ok(())
    }
}
