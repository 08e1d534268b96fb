//! Shows the simulator each instruction that a core retires. It drives nothing. Verilator only.
//!
//! `core_tap.cpp` is the other half, and `rankwire_sim::cosim::Core` its user.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct CoreTap {
    pub(super) clock: Signal<In, Domain>,
    /// That of the tile's RAM.
    pub(super) handle: Signal<In, Bits<64>>,
    pub(super) cycles: Signal<In, Bits<64>>,
    /// These four are the core's.
    pub(super) retired: Signal<In, Bit>,
    pub(super) pc: Signal<In, Bits<32>>,
    pub(super) target: Signal<In, Bits<5>>,
    pub(super) value: Signal<In, Bits<32>>,
}

impl Logic for CoreTap {
    verilog_module!(
        "core_tap",
        "Shows the simulator what a core retires. Not for synthesis."
    );

    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        Verilog::Custom(
            r#"import "DPI-C" function void rankwire_core_retire(
    input longint ram, input longint now, input int address, input int index, input int data);

always @(posedge clk)
    if (retired && !rst) rankwire_core_retire(handle, cycles, pc, {27'd0, target}, value);"#
                .into(),
        )
    }
}
