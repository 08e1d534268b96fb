//! A constant that has a default.

use crate::prelude::*;

/// A `Constant` that is zero by default, so that a block which holds one can derive `Default`
/// and name in its constructor only the fields that vary.
#[derive(Clone, Copy, Debug)]
pub struct Parameter<T: Synth>(Constant<T>);

impl<T: Synth> Parameter<T> {
    /// One that is always `value`.
    pub fn new(value: T) -> Self {
        Self(Constant::new(value))
    }

    /// Its value.
    pub fn val(&self) -> T {
        self.0.val()
    }
}

impl<const N: usize> Parameter<Bits<N>> {
    /// One that is always `value`, which must fit.
    pub fn of(value: impl ToBits) -> Self {
        Self::new(value.to_bits())
    }

    /// A mask of the lowest `count` bits.
    pub fn ones(count: usize) -> Self {
        Self::of(usize::MAX >> (usize::BITS as usize - count))
    }
}

impl<T: Synth> Default for Parameter<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: Synth> Logic for Parameter<T> {
    fn update(&mut self) {}
}

impl<T: Synth> Block for Parameter<T> {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        self.0.accept(name, probe);
    }
}
