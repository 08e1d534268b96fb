//! The Verilator bindings, and the cache and tool finding beneath them.

mod model;
