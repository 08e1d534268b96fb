//! All that a block needs in scope: rust-hdl's language, and the cells that replace its widgets.

pub use rust_hdl::core::prelude::*;
pub use rust_hdl::prelude::dff_setup;

pub use crate::cells::{Domain, LutRam, Ram, Reg};
pub use crate::fields::{Fields, Kinds, Operations, Outcomes};
pub use crate::verilog_module;

/// Names a block's Verilog module and gives the comment above it.
///
/// Write it inside `impl Logic`. rust-hdl tells a back end nothing of a block's type, so the
/// name travels in `Logic::timing`, which has no other use here.
#[macro_export]
macro_rules! verilog_module {
    ($name:expr, $purpose:expr) => {
        fn timing(&self) -> Vec<$crate::prelude::TimingInfo> {
            vec![$crate::prelude::TimingInfo {
                name: $name.into(),
                clock: $purpose.into(),
                inputs: Vec::new(),
                outputs: Vec::new(),
            }]
        }
    };
}
