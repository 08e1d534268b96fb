//! A clock and its synchronous reset, carried as one signal.

use crate::prelude::*;

/// A clock and its synchronous, active-high reset.
///
/// They travel together so that `dff_setup!` and `clock!` wire both, and no register can miss
/// the reset. In Verilog a port `clock` of this type is the two ports `clk` and `rst`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Domain {
    /// Registers change on its rising edge.
    pub clk: bool,
    /// Sampled on that edge.
    pub rst: bool,
}

impl Domain {
    /// Lets a kernel name `rst`: `#[hdl_gen]` asks for a field's width by this name.
    #[doc(hidden)]
    pub fn get_my_width_rst(&self) -> usize {
        1
    }

    /// The same for its position.
    #[doc(hidden)]
    pub fn get_my_offset_rst(&self) -> usize {
        1
    }

    fn packed(self) -> Bits<2> {
        bits(u64::from(self.rst) << 1 | u64::from(self.clk))
    }
}

impl Synth for Domain {
    const BITS: usize = 2;

    fn descriptor() -> TypeDescriptor {
        TypeDescriptor {
            name: "Domain".into(),
            kind: TypeKind::Bits(Self::BITS),
        }
    }

    fn vcd(self) -> VCDValue {
        self.packed().vcd()
    }

    fn verilog(self) -> VerilogLiteral {
        self.packed().verilog()
    }
}

/// Finds rising clock edges in rust-hdl's simulation.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Edge(bool);

impl Edge {
    pub(crate) fn rose(&mut self, clock: Domain) -> bool {
        !std::mem::replace(&mut self.0, clock.clk) && clock.clk
    }
}
