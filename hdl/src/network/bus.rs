//! Lays words side by side, so that each output takes them as one signal. Only wiring.
//!
//! Handing each word to each output would make the Verilog grow with the square of the ports.

use super::MAX_PORTS;
use crate::prelude::*;
use ast::{VerilogExpression as Expression, VerilogStatement};

/// The width of a bus.
pub(super) const BUS_BITS: usize = 32 * MAX_PORTS;

/// Kernels cannot concatenate, so this block builds its statements by hand.
#[derive(LogicBlock, Default)]
pub(super) struct Bus {
    pub(super) words: Vec<Signal<In, Bits<32>>>,
    /// Word k starts at bit 32 k, and zeros follow the last.
    pub(super) all: Signal<Out, Bits<BUS_BITS>>,
}

impl Bus {
    pub(super) fn new(words: usize) -> Self {
        Self {
            words: vec![Signal::default(); words],
            ..Self::default()
        }
    }
}

impl Logic for Bus {
    verilog_module!("bus", "Words side by side.");

    fn update(&mut self) {
        self.all.next = Bits::default();
        for (k, word) in self.words.iter().enumerate() {
            self.all.next.set_bits(32 * k, word.val());
        }
    }

    fn connect(&mut self) {
        self.all.connect();
    }

    fn hdl(&self) -> Verilog {
        let all = || Expression::Signal("all$next".into());
        let clear = VerilogStatement::Assignment(all(), Expression::Literal(0.into()));
        let place = |k: usize| VerilogStatement::SliceAssignment {
            base: all(),
            width: 32,
            offset: Expression::Literal((32 * k).into()),
            replacement: Expression::Signal(format!("words[{k}]")),
        };
        let places = (0..self.words.len()).map(place);
        Verilog::Combinatorial(std::iter::once(clear).chain(places).collect())
    }
}
