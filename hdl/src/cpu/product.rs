//! A signed multiplication small enough for one DSP block. Combinational.

use crate::prelude::*;
use ast::{VerilogExpression as Expression, VerilogOp, VerilogStatement};

/// Multiplies two's-complement numbers. Kernels can write only a 16 by 16 product, so this block
/// builds its one statement by hand.
#[derive(LogicBlock, Default)]
pub(super) struct Product {
    pub(super) a: Signal<In, Bits<17>>,
    pub(super) b: Signal<In, Bits<17>>,
    pub(super) product: Signal<Out, Bits<34>>,
}

impl Logic for Product {
    verilog_module!("product", "A signed 17 by 17 multiplication.");

    fn update(&mut self) {
        let value = |factor: Bits<17>| (factor.to_u64() << 47).cast_signed() >> 47;
        let product = value(self.a.val()) * value(self.b.val());
        self.product.next = bit_cast(product.cast_unsigned().to_bits::<64>());
    }

    fn connect(&mut self) {
        self.product.connect();
    }

    fn hdl(&self) -> Verilog {
        let factor = |name: &str| {
            Box::new(Expression::Signed(Box::new(Expression::Signal(
                name.into(),
            ))))
        };
        let product = Expression::Binary(factor("a"), VerilogOp::Mul, factor("b"));
        Verilog::Combinatorial(vec![VerilogStatement::Assignment(
            Expression::Signal("product$next".into()),
            Expression::Unsigned(Box::new(product)),
        )])
    }
}
