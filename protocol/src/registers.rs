//! The registers of a processor tile.

pub use crate::codes::Register;
use crate::machine::IO_BASE;

impl Register {
    /// Its address on the soft processor.
    #[inline]
    pub const fn address(self) -> u32 {
        IO_BASE + 4 * self.code()
    }
}
