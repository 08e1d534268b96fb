//! Headers, descriptors and registers shared by rankwire's hardware, firmware and simulator.
#![no_std]

pub mod machine;
