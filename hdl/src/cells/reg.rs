//! The register.

use super::domain::Edge;
use crate::prelude::*;

/// A register: `q` takes `d` on each rising edge, or its reset value while reset is high.
///
/// `dff_setup!` wires its clock and makes it hold its value by default. The back end writes it
/// into its parent's module.
#[derive(LogicBlock)]
pub struct Reg<T: Synth> {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// The next value.
    pub d: Signal<In, T>,
    /// The present value.
    pub q: Signal<Out, T>,
    /// Empty in a register without reset.
    reset_to: Vec<Constant<T>>,
    _edge: Edge,
}

impl<T: Synth> Reg<T> {
    /// A register that resets to `value`.
    pub fn new(value: T) -> Self {
        Self {
            reset_to: vec![Constant::new(value)],
            ..Self::data()
        }
    }

    /// A register without reset, for data that is read only under a valid flag which has one.
    pub fn data() -> Self {
        Self {
            clock: Signal::default(),
            d: Signal::default(),
            q: Signal::default(),
            reset_to: Vec::new(),
            _edge: Edge::default(),
        }
    }
}

/// Resets to zero, false or an enum's first state.
impl<T: Synth> Default for Reg<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: Synth> Logic for Reg<T> {
    verilog_module!(crate::verilog::REGISTER, "A register.");

    fn update(&mut self) {
        if self._edge.rose(self.clock.val()) {
            self.q.next = match self.reset_to.first() {
                Some(value) if self.clock.val().rst => value.val(),
                _ => self.d.val(),
            };
        }
    }

    fn connect(&mut self) {
        self.q.connect();
    }
}
