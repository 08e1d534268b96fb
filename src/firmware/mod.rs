//! Builds programs for the soft processor.

pub mod sysroot;
