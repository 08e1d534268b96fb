//! Tests of the blocks, on the Verilog that they emit.

mod backend;
mod board;
mod bridge;
mod cells;
mod cpu;
mod dma;
mod engine;
mod mpe;
mod network;
mod rma;
mod support;
mod timer;
