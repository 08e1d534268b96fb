//! The limits of sizes and counts, which descriptions and options share.

use std::ops::RangeInclusive;

use rankwire_hdl::engine::MAX_STORE_BYTES;
use rankwire_hdl::mpe::MpeConfig;
use rankwire_protocol::machine::{MAX_MEMORY_SIZE, MEMORY_GRAIN};

use super::{Error, Fault};
use crate::Size;
use crate::plan::Topology;

/// The sizes that a key takes: the multiples of `grain` in `range`, in bytes.
pub(super) struct Sizes {
    pub(super) range: RangeInclusive<u32>,
    pub(super) grain: u32,
}

pub(super) const MEMORY: Sizes = Sizes {
    range: MEMORY_GRAIN..=MAX_MEMORY_SIZE,
    grain: MEMORY_GRAIN,
};

pub(super) const EAGER: Sizes = Sizes::any(MpeConfig::EAGER);
pub(super) const STORE: Sizes = Sizes::any(1..=MAX_STORE_BYTES);
pub(super) const LENGTH: Sizes = Sizes::any(0..=rankwire_protocol::MAX_MESSAGE_BYTES as usize);

impl Sizes {
    pub(super) const fn any(range: RangeInclusive<usize>) -> Self {
        let range = *range.start() as u32..=*range.end() as u32;
        Self { range, grain: 1 }
    }

    pub(super) fn check(&self, key: &str, size: Size) -> Result<Size, Error> {
        if !self.range.contains(&size.bytes()) {
            Err(self.refuse(key, &size.to_string()))
        } else if !size.bytes().is_multiple_of(self.grain) {
            let grain = Size::new(self.grain);
            let next = Size::new(size.bytes().next_multiple_of(self.grain));
            Err(Fault::OutOfRange.error(
                format!("`{key}` is {size}, which is no multiple of {grain}"),
                format!("round it up to \"{next}\""),
            ))
        } else {
            Ok(size)
        }
    }

    pub(super) fn refuse(&self, key: &str, size: &str) -> Error {
        let [least, most] = [*self.range.start(), *self.range.end()].map(Size::new);
        out_of_range(key, size, format!("a size from {least} to {most}"))
    }
}

pub(super) fn number(
    key: &str,
    number: i128,
    range: RangeInclusive<usize>,
) -> Result<usize, Error> {
    let fitting = usize::try_from(number).ok();
    fitting.filter(|n| range.contains(n)).ok_or_else(|| {
        let allowed = format!("a number from {} to {}", range.start(), range.end());
        out_of_range(key, &number.to_string(), allowed)
    })
}

pub(super) fn out_of_range(key: &str, value: &str, allowed: String) -> Error {
    let cause = format!("`{key}` is {value}, which is out of range");
    Fault::OutOfRange.error(cause, format!("give {allowed}"))
}

/// Checks that `topology` can join this many ranks.
pub(super) fn ranks(count: usize, topology: Topology) -> Result<(), Error> {
    let (name, most) = (topology.name(), topology.max_ranks());
    if (1..=most).contains(&count) {
        return Ok(());
    }
    let cause = format!("the system would have {count} ranks");
    let mut advice = format!("a {name} joins from 1 to {most}");
    if count > most && topology == Topology::Crossbar {
        advice += "; for more, write topology = \"mesh\" under [network]";
    }
    Err(Fault::OutOfRange.error(cause, advice))
}
