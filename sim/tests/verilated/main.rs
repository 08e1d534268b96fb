//! The Verilator bindings, and the cache and tool finding beneath them.

mod build;
mod cache;
mod model;
mod tools;
