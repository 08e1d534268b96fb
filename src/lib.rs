//! rankwire makes an FPGA a small MPI machine.

pub mod firmware;
