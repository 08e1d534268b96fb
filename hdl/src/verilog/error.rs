//! Why a block cannot become Verilog.

use super::NameError;

/// A block that the back end refuses.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("block `{block}` at `{instance}`: {fault}")]
pub struct Error {
    /// The name that `verilog_module!` gave it.
    pub block: String,
    /// The fields that lead to it, from `top`.
    pub instance: String,
    /// What is wrong with it.
    pub fault: Fault,
}

/// What is wrong with a block. Signals are named as in its kernel, without `self.`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// Nothing assigns this signal.
    #[error("nothing drives `{0}`; assign it, or name its block in `dff_setup!` or `clock!`")]
    Undriven(String),
    /// Some path through the kernel leaves bits of this signal unassigned.
    #[error("`{0}` is only partly assigned, which needs a latch; assign all of it a default first")]
    Latch(String),
    /// This local or output is read where it may have no value yet.
    #[error("`{0}` is read before it is assigned; assign it earlier, on every path")]
    ReadBeforeAssigned(String),
    /// Each of these signals feeds the next within a cycle, and the last feeds the first.
    #[error(
        "combinational loop: {}; break it with a `Reg`. \
         Reading a child's input, or a register's `d`, gives its final value",
        .0.join(" -> ")
    )]
    Loop(Vec<String>),
    /// The kernel assigns an input, or a child's output.
    #[error("`{0}` is an input of this kernel and cannot be assigned; copy it to a `Local`")]
    WritesInput(String),
    /// The kernel names something that the back end cannot see.
    #[error(
        "`{0}` is no signal, child's port, loop index or state of a signal's enum; \
         check the index, and hold a Rust value in a `Constant`"
    )]
    UnknownName(String),
    /// A name has two meanings.
    #[error("`{0}` names two things, which `#[hdl_gen]` cannot tell apart; rename one")]
    Ambiguous(String),
    /// A `Vec` is indexed by something that is not known when the Verilog is written.
    #[error(
        "an index in `{0}` is not arithmetic on literals, loop indexes and `len()`; \
         loop over the elements and compare each index with the signal"
    )]
    VariableElement(String),
    /// A constant bit position lies outside its value.
    #[error("bit position {position} lies outside its value, near `{near}`")]
    NoSuchBit {
        /// The position asked for.
        position: String,
        /// The signal last named.
        near: String,
    },
    /// The prefix and the block's name make no module name.
    #[error("its module cannot be named: {0}")]
    ModuleName(NameError),
    /// A part of rust-hdl that this back end leaves out.
    #[error("{0}")]
    Unsupported(String),
}
