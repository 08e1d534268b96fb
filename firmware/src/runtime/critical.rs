//! State that the program shares with its interrupt handler.

use crate::tile::processor;

/// A static that is reached only while interrupts are disabled.
pub(crate) struct Shared<T>(T);

// SAFETY: there is one processor, and `with` keeps the interrupt handler out.
unsafe impl<T> Sync for Shared<T> {}

impl<T> Shared<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self(value)
    }

    /// Runs `section` with interrupts disabled. Sections may nest.
    #[inline(always)]
    pub(crate) fn with<R>(&self, section: impl FnOnce(&T) -> R) -> R {
        let before = processor::disable_interrupts();
        let result = section(&self.0);
        // SAFETY: `before` comes from the call above, and a panic never returns.
        unsafe { processor::restore_interrupts(before) };
        result
    }
}
