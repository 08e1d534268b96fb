//! State that the program shares with its interrupt handler.

use core::cell::Cell;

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

/// The way into a part of the library that a program may never use. Only that part sets it, so
/// without that part nothing refers to its code.
pub(crate) struct Hook<T>(Cell<Option<T>>);

// SAFETY: there is one processor, and a hook is read and set only with interrupts disabled.
unsafe impl<T> Sync for Hook<T> {}

impl<T: Copy> Hook<T> {
    pub(crate) const fn new() -> Self {
        Self(Cell::new(None))
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> Option<T> {
        self.0.get()
    }

    #[inline(always)]
    pub(crate) fn set(&self, value: Option<T>) {
        match cfg!(feature = "c") {
            // The library for C is optimised with all its functions. Seeing a hook's only value, the
            // compiler would call that directly, and the linker could never leave it out.
            // SAFETY: it is the cell's own place, to which there is no reference.
            true => unsafe { self.0.as_ptr().write_volatile(value) },
            false => self.0.set(value),
        }
    }
}
