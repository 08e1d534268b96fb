//! The vector adder, the store, and shells that talk across a crossbar.

mod adder;
mod messages;
mod shells;
mod store;
mod system;
