//! The objects that handles name.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::mem;
use core::ops::Deref;

use super::fault::{Fault, Result};

/// A static of the C face, which the interrupt never reaches.
pub(super) struct Global<T>(pub(super) T);

// SAFETY: one thread at a time calls MPI, and no interrupt handler does.
unsafe impl<T> Sync for Global<T> {}

impl<T> Deref for Global<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

enum Slot<T> {
    Used(T),
    /// With the index of the next that is free.
    Free(Option<usize>),
}

/// Gives its objects the handles from `FIRST` up. Any other is an error of the class `CLASS`.
pub(super) struct Table<T, const FIRST: i32, const CLASS: i32> {
    slots: RefCell<Vec<Slot<T>>>,
    free: Cell<Option<usize>>,
}

impl<T, const FIRST: i32, const CLASS: i32> Table<T, FIRST, CLASS> {
    pub(super) const fn new() -> Global<Self> {
        Global(Self {
            slots: RefCell::new(Vec::new()),
            free: Cell::new(None),
        })
    }

    pub(super) fn insert(&self, object: T) -> i32 {
        let mut slots = self.slots.borrow_mut();
        let index = self.free.take().unwrap_or_else(|| {
            slots.push(Slot::Free(None));
            slots.len() - 1
        });
        if let Slot::Free(next) = mem::replace(&mut slots[index], Slot::Used(object)) {
            self.free.set(next);
        }
        FIRST + index as i32
    }

    /// `look` must not use the table.
    #[inline]
    pub(super) fn with<R>(&self, handle: i32, look: impl FnOnce(&mut T) -> R) -> Result<R> {
        let index = handle.wrapping_sub(FIRST) as usize;
        if let Some(Slot::Used(object)) = self.slots.borrow_mut().get_mut(index) {
            return Ok(look(object));
        }
        Err(Fault::unknown(CLASS, handle))
    }

    #[inline]
    pub(super) fn get(&self, handle: i32) -> Result<T>
    where
        T: Clone,
    {
        self.with(handle, |object| object.clone())
    }

    /// Leaks every object, so that no handle names one.
    pub(super) fn forget_all(&self) {
        self.free.set(None);
        mem::forget(self.slots.take());
    }

    /// Takes out the object that a variable names, and makes the variable null.
    pub(super) fn remove(&self, variable: &Cell<i32>) -> Result<T> {
        self.with(variable.get(), |_| ())?;
        let index = (variable.replace(0) - FIRST) as usize;
        let free = Slot::Free(self.free.replace(Some(index)));
        match mem::replace(&mut self.slots.borrow_mut()[index], free) {
            Slot::Used(object) => Ok(object),
            Slot::Free(_) => unreachable!("it was just found"),
        }
    }
}
