//! The contexts that are spoken for, and the keys of the messages within a collective.

use crate::boot::Call;
use crate::words::key;
use crate::{Context, Field};

/// The world's context, and the only one that engines use.
pub const WORLD: Context = Context::from_bits(0);
/// Carries every communicator's collectives, so that no receive of a program can match them.
pub const COLLECTIVES: Context = Context::from_bits(1);
/// The context of the processors alone.
pub const PROCESSORS: Context = Context::from_bits(2);
/// The context of each rank by itself.
pub const SELF: Context = Context::from_bits(3);
/// The first context of those that a program's own communicators get.
pub const FIRST_DERIVED: Context = Context::from_bits(4);

const COMMUNICATOR: Field = Field {
    name: "COMMUNICATOR",
    offset: 0,
    width: key::CONTEXT.width,
};
const CALL: Field = Field {
    name: "CALL",
    offset: COMMUNICATOR.width,
    width: key::TAG.width - COMMUNICATOR.width,
};

/// The `key` word of the messages of `call`, on the communicator with this context. Ranks that
/// disagree on either wait for each other, and never take the wrong data.
#[inline]
pub const fn encode(call: Call, communicator: Context) -> u32 {
    let tag = CALL.put(call as u32) | COMMUNICATOR.put(communicator.get());
    key::CONTEXT.put(COLLECTIVES.get()) | key::TAG.put(tag)
}

/// The call and the communicator's context, if the `key` word is that of a collective.
pub fn decode(word: u32) -> Option<(Call, Context)> {
    let tag = key::TAG.get(word);
    let call = Call::from_code(CALL.get(tag))?;
    (key::CONTEXT.get(word) == COLLECTIVES.get())
        .then_some((call, Context::from_bits(COMMUNICATOR.get(tag))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_collectives_key_names_a_call_and_a_communicator() {
        assert_eq!(encode(Call::Barrier, PROCESSORS), 0x0100_0902);
        assert_eq!(decode(0x0100_09FF), Some((Call::Barrier, Context::MAX)));
        assert_eq!(decode(0x0000_0902), None);
    }
}
