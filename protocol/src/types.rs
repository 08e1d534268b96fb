//! The numbers that address a message, each within its range by construction.

use core::fmt;

use crate::words::{key, route};

macro_rules! bounded {
    ($(#[$doc:meta])* $name:ident($inner:ty) in $field:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name($inner);

        impl $name {
            /// The largest.
            pub const MAX: Self = Self($field.max() as $inner);

            /// `None` if `value` is above [`Self::MAX`].
            #[inline]
            pub const fn new(value: u32) -> Option<Self> {
                if value <= $field.max() { Some(Self(value as $inner)) } else { None }
            }

            /// From a field's bits; any beyond the field's width are dropped.
            #[inline]
            pub const fn from_bits(bits: u32) -> Self {
                Self((bits & $field.max()) as $inner)
            }

            /// As a number.
            #[inline]
            pub const fn get(self) -> u32 {
                self.0 as u32
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

bounded! {
    /// A processor or an engine, numbered from 0.
    Rank(u16) in route::DESTINATION
}
bounded! {
    /// The number by which a receive picks among a sender's messages.
    Tag(u32) in key::TAG
}
bounded! {
    /// Keeps one communicator's messages from another's. The world's is 0.
    Context(u8) in key::CONTEXT
}

/// What a receive matches on, besides the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key {
    /// The communicator.
    pub context: Context,
    /// The tag.
    pub tag: Tag,
}

impl Key {
    /// Reads a `key` word.
    #[inline]
    pub const fn parse(word: u32) -> Self {
        Self {
            context: Context::from_bits(key::CONTEXT.get(word)),
            tag: Tag::from_bits(key::TAG.get(word)),
        }
    }

    /// Makes a `key` word.
    #[inline]
    pub const fn emit(self) -> u32 {
        key::CONTEXT.put(self.context.get()) | key::TAG.put(self.tag.get())
    }
}
