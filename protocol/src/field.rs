//! A run of bits in a 32-bit word.

/// A run of bits in a 32-bit word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name in the table.
    pub name: &'static str,
    /// Its lowest bit.
    pub offset: u32,
    /// How many bits it has.
    pub width: u32,
}

impl Field {
    /// The largest value that it holds.
    #[inline]
    pub const fn max(self) -> u32 {
        u32::MAX >> (32 - self.width)
    }

    /// Its value in `word`.
    #[inline]
    pub const fn get(self, word: u32) -> u32 {
        word >> self.offset & self.max()
    }

    /// Whether any of its bits is set in `word`.
    #[inline]
    pub const fn is_set(self, word: u32) -> bool {
        word & self.put(u32::MAX) != 0
    }

    /// A word with the low bits of `value` in this field, and zero elsewhere.
    #[inline]
    pub const fn put(self, value: u32) -> u32 {
        (value & self.max()) << self.offset
    }

    /// A word with this one-bit field set or clear, and zero elsewhere.
    #[inline]
    pub const fn flag(self, set: bool) -> u32 {
        self.put(set as u32)
    }
}

/// The fields of one kind of word. Bits outside them are sent as zero, and ignored on receipt.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The word's name in the table.
    pub name: &'static str,
    /// Its fields, lowest first.
    pub fields: &'static [Field],
}
