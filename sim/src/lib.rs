//! Co-simulation of rankwire systems under Verilator.
