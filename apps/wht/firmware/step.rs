//! What the host has every rank do to its block. Both compile this file.
//!
//! The top bits of a point's index are its rank, and the rest its offset in that rank's block.

/// The most bits of an index.
pub(crate) const MAX_BITS: usize = 24;
/// The most bits of a leaf. More points would not fit the processor's registers.
pub(crate) const MAX_LEAF: u8 = 5;

/// For each bit of a point's new index, the bit of its old one that goes there.
pub(crate) type Sources = [u8; MAX_BITS];
pub(crate) type Encoded = [u8; 4 + MAX_BITS];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    /// Transforms along `bits` offset bits from `low` on, in the first 2^`extent` points.
    Leaf { low: u8, bits: u8, extent: u8 },
    /// Has the rank's engine do that, in all points.
    Engine { low: u8, bits: u8 },
    /// Exchanges `bits` rank bits from `low` on with the top offset bits, a pair at a time.
    Swap { low: u8, bits: u8 },
    /// Moves every point. `collective` needs all rank bits to come from offset bits and to go to some.
    Permute { sources: Sources, collective: bool },
    /// Ends a measurement, and begins the next.
    Lap,
}

impl Step {
    #[cfg(not(target_os = "none"))]
    pub(crate) fn encode(self) -> Encoded {
        let mut bytes = Encoded::default();
        let (head, tail) = bytes.split_at_mut(4);
        head.copy_from_slice(&match self {
            Self::Leaf { low, bits, extent } => [0, low, bits, extent],
            Self::Engine { low, bits } => [1, low, bits, 0],
            Self::Swap { low, bits } => [2, low, bits, 0],
            Self::Permute {
                sources,
                collective,
            } => {
                tail.copy_from_slice(&sources);
                [3, collective.into(), 0, 0]
            }
            Self::Lap => [4, 0, 0, 0],
        });
        bytes
    }

    #[cfg(target_os = "none")]
    pub(crate) fn decode([code, low, bits, extent, sources @ ..]: Encoded) -> Self {
        match code {
            0 => Self::Leaf { low, bits, extent },
            1 => Self::Engine { low, bits },
            2 => Self::Swap { low, bits },
            3 => Self::Permute {
                sources,
                collective: low != 0,
            },
            _ => Self::Lap,
        }
    }
}
