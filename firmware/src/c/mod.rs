//! The functions of `mpi.h`. They check their arguments, and call the rest of this library.
//!
//! Only C can call them, and only C can make a [`Pointer`](pointer::Pointer) or an
//! [`Address`](pointer::Address). So MPI's rules for the caller are what makes those two sound.
#![allow(non_snake_case)]

#[macro_use]
mod fault;

mod attribute;
mod collective;
mod comm;
mod constants;
mod datatype;
mod environment;
mod errhandler;
mod group;
mod info;
#[cfg(all(target_os = "none", not(feature = "platform")))]
mod libc;
mod memory;
mod point;
mod pointer;
mod table;
mod topology;
mod window;
