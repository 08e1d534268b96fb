//! The project's own kinds of number, as JSON's. Reading checks their ranges.

use rankwire_protocol::{Context, Rank, Tag};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::VERSION;
use crate::cosim::Cycles;

pub(super) trait Number: Sized {
    fn plain(&self) -> Option<u64>;
    fn checked(plain: Option<u64>) -> Result<Self, String>;
}

macro_rules! numbers {
    ($($type:ty: $noun:literal, $plain:expr, $checked:expr;)*) => {$(
        impl Number for $type {
            fn plain(&self) -> Option<u64> {
                Some($plain(*self).into())
            }

            fn checked(plain: Option<u64>) -> Result<Self, String> {
                let plain = plain.ok_or(concat!("null is not ", $noun))?;
                let checked = plain.try_into().ok().and_then($checked);
                checked.ok_or_else(|| format!("{plain} is too large for {}", $noun))
            }
        }
    )*};
}

numbers! {
    Rank: "a rank", Rank::get, Rank::new;
    Tag: "a tag", Tag::get, Tag::new;
    Context: "a context", Context::get, Context::new;
    Cycles: "a time", |Cycles(count)| count, |count| Some(Cycles(count));
}

impl<T: Number> Number for Option<T> {
    fn plain(&self) -> Option<u64> {
        self.as_ref()?.plain()
    }

    fn checked(plain: Option<u64>) -> Result<Self, String> {
        plain.map(|_| T::checked(plain)).transpose()
    }
}

pub(super) fn serialize<S: Serializer>(number: &impl Number, to: S) -> Result<S::Ok, S::Error> {
    number.plain().serialize(to)
}

pub(super) fn deserialize<'a, D: Deserializer<'a>, T: Number>(from: D) -> Result<T, D::Error> {
    T::checked(Option::deserialize(from)?).map_err(D::Error::custom)
}

/// [`VERSION`]: reading refuses any other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "u32")]
pub(super) struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        (version == VERSION).then_some(Self).ok_or_else(|| {
            format!("the trace has version {version}, and this release reads version {VERSION}")
        })
    }
}
