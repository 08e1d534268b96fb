//! Memory for a copy of a message.

use alloc::vec::Vec;
use core::ptr;

use crate::c::fault::{Result, no_memory};

/// It is aligned for any type.
pub(in crate::c) struct Scratch(Vec<Grain>, usize);

#[repr(align(16))]
struct Grain(#[allow(dead_code, reason = "it gives the size")] [u8; 16]);

impl Scratch {
    pub(in crate::c) fn new(bytes: usize) -> Result<Self> {
        let mut grains = Vec::new();
        let reserved = grains.try_reserve_exact(bytes.div_ceil(size_of::<Grain>()));
        reserved.map_err(|_| no_memory(bytes))?;
        Ok(Self(grains, bytes))
    }

    pub(in crate::c) fn start(&self) -> *mut u8 {
        self.0.as_ptr().cast_mut().cast()
    }

    pub(in crate::c) fn bytes(&self) -> *mut [u8] {
        ptr::slice_from_raw_parts_mut(self.start(), self.1)
    }
}
