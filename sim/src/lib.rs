//! Co-simulation of rankwire systems under Verilator.
//!
//! This crate is a part of `rankwire`, which re-exports the types that are meant for its users. All
//! else here may change in any release.

pub mod cache;
pub mod conform;
pub mod cosim;
pub mod monitor;
pub mod tools;
pub mod trace;
pub mod verilated;

/// Removes a file that could not be written in full, unless it is a link, a pipe or a device.
pub fn discard(file: &std::path::Path) {
    if file.symlink_metadata().is_ok_and(|it| it.is_file()) {
        _ = std::fs::remove_file(file);
    }
}

/// An environment variable, unless it is empty.
fn variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}
