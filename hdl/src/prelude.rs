//! All that a block needs in scope: rust-hdl's language, and the cells that replace its widgets.

#[doc(no_inline)]
pub use rust_hdl::core::prelude::*;
#[doc(no_inline)]
pub use rust_hdl::prelude::dff_setup;

pub use crate::cells::{Domain, LutRam, Parameter, Ram, Reg};
#[doc(hidden)]
pub use crate::fields::{Fields, Kinds, Operations, Outcomes};
pub use crate::verilog_module;

/// Names a block's Verilog module and gives the comment above it.
///
/// Write it inside `impl Logic`. A third argument, such as `|ram| format!("{}x8", ram.depth)`,
/// adds the block's shape to the name.
///
/// rust-hdl tells a back end nothing of a block's type, so the name travels in `Logic::timing`,
/// which has no other use here.
#[macro_export]
macro_rules! verilog_module {
    ($name:expr, $purpose:expr $(, $shape:expr)? $(,)?) => {
        fn timing(&self) -> Vec<$crate::prelude::TimingInfo> {
            let name = String::from($name);
            $(
                let shape: fn(&Self) -> String = $shape;
                let name = format!("{name}_{}", shape(self));
            )?
            vec![$crate::prelude::TimingInfo {
                name,
                clock: $purpose.into(),
                inputs: Vec::new(),
                outputs: Vec::new(),
            }]
        }
    };
}

/// Sign-extends or truncates `value` to `TO` bits.
///
/// It replaces rust-hdl's `signed_bit_cast`, whose width never reaches a back end and which
/// overflows the stack on the most negative value. `#[hdl_gen]` keeps the width of any function
/// whose name starts with `bit_cast`.
pub fn bit_cast_signed<const TO: usize, const FROM: usize>(value: Signed<FROM>) -> Signed<TO> {
    let low = bit_cast::<TO, FROM>(value.inner());
    let sign = !bit_cast::<TO, FROM>(Bits::mask());
    signed_cast(if value.sign_bit() { sign | low } else { low })
}
