//! MPI library and runtime for rankwire's soft processor.
#![no_std]
