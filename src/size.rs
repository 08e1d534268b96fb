//! A number of bytes, as people write it.

use std::fmt;
use std::str::FromStr;

/// Each unit's spellings, the one that is shown first, and its bytes as a power of two.
const UNITS: [(&[&str], u32); 4] = [
    (&["GiB", "Gi", "G", "GB"], 30),
    (&["MiB", "Mi", "M", "MB"], 20),
    (&["KiB", "Ki", "K", "KB"], 10),
    (&["bytes", "byte", "B", ""], 0),
];

/// A number of bytes.
///
/// Its units are binary however they are spelled, as they are for RAM chips.
///
/// ```
/// use rankwire::Size;
///
/// for text in ["64KiB", "64 kib", "64K", "64KB", "65536", "0x1_0000"] {
///     assert_eq!(text.parse(), Ok(Size::kib(64)));
/// }
/// assert_eq!(Size::kib(64).to_string(), "64 KiB");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Size(u32);

impl Size {
    /// This many bytes.
    pub const fn new(bytes: u32) -> Self {
        Self(bytes)
    }

    /// This many times 1,024 bytes.
    pub const fn kib(kib: u16) -> Self {
        Self((kib as u32) << 10)
    }

    /// As a number of bytes.
    pub const fn bytes(self) -> u32 {
        self.0
    }
}

/// Why a text is not a [`Size`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SizeError {
    /// It is not a whole number followed by a unit.
    #[error("a size is a whole number and a unit (B, KiB or MiB), such as 64KiB")]
    Malformed,
    /// It is 4 GiB or more.
    #[error("no size can be 4 GiB or more")]
    TooLarge,
}

impl FromStr for Size {
    type Err = SizeError;

    fn from_str(text: &str) -> Result<Self, SizeError> {
        let text = text.trim().to_ascii_lowercase().replace('_', "");
        let (text, radix) = text
            .strip_prefix("0x")
            .map_or((&*text, 10), |hex| (hex, 16));
        let end = text.find(|c: char| !c.is_digit(radix));
        let (digits, unit) = text.split_at(end.unwrap_or(text.len()));
        let is_unit = |spelling: &&str| spelling.eq_ignore_ascii_case(unit.trim());
        let (_, shift) = (UNITS.iter())
            .find(|(spellings, _)| !digits.is_empty() && spellings.iter().any(is_unit))
            .ok_or(SizeError::Malformed)?;
        let number = u32::from_str_radix(digits, radix).ok();
        let bytes = number.and_then(|number| number.checked_mul(1 << shift));
        bytes.map(Self).ok_or(SizeError::TooLarge)
    }
}

/// In the largest unit that holds it exactly.
impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let exact = |&(_, shift): &(_, u32)| self.0 >= 2 && self.0.is_multiple_of(1 << shift);
        match UNITS.into_iter().find(exact) {
            Some((spellings, shift)) => f.pad(&format!("{} {}", self.0 >> shift, spellings[0])),
            None => f.pad(["0 bytes", "1 byte"][self.0 as usize]),
        }
    }
}
