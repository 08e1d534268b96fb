//! The functions of `mpi.h`.
#![allow(non_snake_case)]

mod constants;
mod point;
