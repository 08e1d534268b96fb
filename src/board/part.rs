//! The FPGAs that a board may have, and what each holds.

use std::iter::Sum;
use std::ops::{Add, RangeInclusive};

use super::PllLimits;

/// FPGAs that share their cells, their tools and their constraints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    /// Lattice's ECP5, which open tools take to a bitstream.
    Ecp5,
    /// AMD's Artix-7, which needs Vivado for that.
    Artix7,
}

impl Family {
    pub(crate) fn packages(self) -> &'static [&'static str] {
        match self {
            Self::Ecp5 => &[
                "CABGA256",
                "CABGA381",
                "CABGA554",
                "CABGA756",
                "CSFBGA285",
                "TQFP144",
            ],
            Self::Artix7 => &[
                "cpg236", "csg324", "csg325", "ftg256", "fgg484", "fgg676", "sbg484", "fbg484",
                "fbg676", "ffg1156",
            ],
        }
    }

    pub(crate) fn speeds(self) -> RangeInclusive<usize> {
        match self {
            Self::Ecp5 => 6..=8,
            Self::Artix7 => 1..=3,
        }
    }

    /// Those of its slowest grade.
    pub(crate) fn pll(self) -> PllLimits {
        match self {
            // EHXPLLL. Its first output is the feedback, and so runs at the detector's speed.
            Self::Ecp5 => PllLimits {
                input: 10.0..=400.0,
                detector: 10.0..=400.0,
                oscillator: 400.0..=800.0,
                output: 3.125..=400.0,
                input_dividers: 1..=128,
                multipliers: 1..=128,
                outputs: 3,
            },
            // PLLE2_BASE, with outputs that a BUFG can carry.
            Self::Artix7 => PllLimits {
                input: 19.0..=800.0,
                detector: 19.0..=450.0,
                oscillator: 800.0..=1600.0,
                output: 6.25..=450.0,
                input_dividers: 1..=56,
                multipliers: 2..=64,
                outputs: 6,
            },
        }
    }
}

/// An FPGA.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// Its maker's name for it.
    pub name: &'static str,
    /// Its family.
    pub family: Family,
    /// All that it holds.
    pub capacity: Area,
}

impl Part {
    #[rustfmt::skip]
    pub(crate) const ALL: [Self; 9] = [
        Self::new("LFE5U-12F", Family::Ecp5, [12_144, 12_144, 32, 28]),
        Self::new("LFE5U-25F", Family::Ecp5, [24_288, 24_288, 56, 28]),
        Self::new("LFE5U-45F", Family::Ecp5, [43_848, 43_848, 108, 72]),
        Self::new("LFE5U-85F", Family::Ecp5, [83_640, 83_640, 208, 156]),
        Self::new("xc7a35t", Family::Artix7, [20_800, 41_600, 100, 90]),
        Self::new("xc7a50t", Family::Artix7, [32_600, 65_200, 150, 120]),
        Self::new("xc7a75t", Family::Artix7, [47_200, 94_400, 210, 180]),
        Self::new("xc7a100t", Family::Artix7, [63_400, 126_800, 270, 240]),
        Self::new("xc7a200t", Family::Artix7, [134_600, 269_200, 730, 740]),
    ];

    const fn new(name: &'static str, family: Family, capacity: [usize; 4]) -> Self {
        let capacity = Area::new(capacity);
        Self {
            name,
            family,
            capacity,
        }
    }
}

/// An amount of each [`Resource`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Area {
    /// Look-up tables, those in carry chains and distributed RAM included.
    pub luts: usize,
    /// Flip-flops.
    pub flip_flops: usize,
    /// Block RAMs of 18 Kibit.
    pub block_rams: usize,
    /// Multipliers.
    pub dsps: usize,
}

impl Area {
    /// From amounts in the order of [`Resource::ALL`].
    pub(crate) const fn new([luts, flip_flops, block_rams, dsps]: [usize; 4]) -> Self {
        Self {
            luts,
            flip_flops,
            block_rams,
            dsps,
        }
    }

    /// The amount of one resource.
    pub fn of(self, resource: Resource) -> usize {
        match resource {
            Resource::Luts => self.luts,
            Resource::FlipFlops => self.flip_flops,
            Resource::BlockRams => self.block_rams,
            Resource::Dsps => self.dsps,
        }
    }
}

impl Add for Area {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(Resource::ALL.map(|resource| self.of(resource) + other.of(resource)))
    }
}

impl Sum for Area {
    fn sum<I: Iterator<Item = Self>>(areas: I) -> Self {
        areas.fold(Self::default(), Self::add)
    }
}

/// Something that an FPGA has only so much of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resource {
    /// [`Area::luts`].
    Luts,
    /// [`Area::flip_flops`].
    FlipFlops,
    /// [`Area::block_rams`].
    BlockRams,
    /// [`Area::dsps`].
    Dsps,
}

impl Resource {
    /// Each of them.
    pub(crate) const ALL: [Self; 4] = [Self::Luts, Self::FlipFlops, Self::BlockRams, Self::Dsps];

    /// What messages call it, in the plural.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Luts => "LUTs",
            Self::FlipFlops => "flip-flops",
            Self::BlockRams => "block RAMs",
            Self::Dsps => "DSPs",
        }
    }
}
