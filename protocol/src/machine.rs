//! What firmware sees of the soft processor: its address map, its own CSRs and its trap causes.

use core::fmt;

/// Where the processor starts.
pub const RESET_VECTOR: u32 = 0;
/// The largest RAM, in bytes. RAM starts at address 0.
pub const MAX_MEMORY_SIZE: u32 = 256 << 20;
/// A RAM's size is a multiple of this many bytes.
pub const MEMORY_GRAIN: u32 = 1024;
/// The first of the tile's registers. They fill the top 2 KiB, which `x0` reaches as a base.
pub const IO_BASE: u32 = 0xFFFF_F800;

/// `mstacklimit`: while it is not zero, an instruction that writes `sp` with a value below it, or
/// a negative one, raises [`Cause::StackOverflow`].
pub const CSR_STACK_LIMIT: u16 = 0x7C0;
/// `mcodelimit`: a store below it raises [`Cause::StoreFault`]. While it is not zero, a load below
/// [`NULL_GUARD`] raises [`Cause::LoadFault`].
pub const CSR_CODE_LIMIT: u16 = 0x7C1;
/// Both limits are rounded down to a multiple of this many bytes.
pub const LIMIT_GRAIN: u32 = 64;
/// Addresses below this are taken for null pointers.
pub const NULL_GUARD: u32 = 64;

/// Why the processor trapped. The discriminant is the value of `mcause`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Cause {
    /// A jump or taken branch to `mtval`, which is no multiple of four.
    MisalignedFetch = 0,
    /// A fetch from `mtval`, outside the RAM.
    FetchFault = 1,
    /// An instruction that the processor does not have, or a CSR access that it refuses.
    IllegalInstruction = 2,
    /// `ebreak`.
    Breakpoint = 3,
    /// A load from `mtval`, which is no multiple of its size.
    MisalignedLoad = 4,
    /// A load from `mtval`: a null pointer, outside the RAM, or part of a register.
    LoadFault = 5,
    /// A store to `mtval`, which is no multiple of its size.
    MisalignedStore = 6,
    /// A store to `mtval`: below `mcodelimit`, outside the RAM, or to part of a register.
    StoreFault = 7,
    /// `ecall`.
    EnvironmentCall = 11,
    /// `sp` was set to `mtval`, below `mstacklimit`.
    StackOverflow = 24,
    /// The tile's interrupt line.
    ExternalInterrupt = 0x8000_000B,
}

impl Cause {
    const ALL: [Self; 11] = [
        Self::MisalignedFetch,
        Self::FetchFault,
        Self::IllegalInstruction,
        Self::Breakpoint,
        Self::MisalignedLoad,
        Self::LoadFault,
        Self::MisalignedStore,
        Self::StoreFault,
        Self::EnvironmentCall,
        Self::StackOverflow,
        Self::ExternalInterrupt,
    ];

    /// The cause that a value of `mcause` stands for, if the processor can raise it.
    pub fn from_mcause(mcause: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|cause| cause.mcause() == mcause)
    }

    /// The value of `mcause`.
    pub const fn mcause(self) -> u32 {
        self as u32
    }

    /// Whether `mtval` holds an address. Otherwise it is zero.
    pub const fn has_address(self) -> bool {
        !matches!(
            self,
            Self::IllegalInstruction
                | Self::Breakpoint
                | Self::EnvironmentCall
                | Self::ExternalInterrupt
        )
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MisalignedFetch => "jump to a misaligned address",
            Self::FetchFault => "jump outside RAM",
            Self::IllegalInstruction => "illegal instruction",
            Self::Breakpoint => "breakpoint",
            Self::MisalignedLoad => "misaligned load",
            Self::LoadFault => "stray load",
            Self::MisalignedStore => "misaligned store",
            Self::StoreFault => "stray store",
            Self::EnvironmentCall => "environment call",
            Self::StackOverflow => "stack overflow",
            Self::ExternalInterrupt => "interrupt",
        })
    }
}
