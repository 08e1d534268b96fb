//! Unsigned expressions of exact width, and the ways to rearrange their bits.
//!
//! An operator's operands are as wide as each other, and a value as wide as what it is assigned
//! to. So Verilog's rules of context never widen anything. The constructors fold constants.

use std::rc::Rc;

use num_bigint::{BigInt, BigUint};
use rust_hdl::core::bits::clog2;

use super::netlist::NetId;
use super::operator::{Op, Reduction};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Expr(Rc<Node>);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Node {
    pub(super) width: usize,
    /// The nodes in this tree.
    pub(super) size: usize,
    pub(super) reads_own: bool,
    /// Somewhere it selects bits of something that has no name, which Verilog cannot say.
    pub(super) selects_unnamed: bool,
    pub(super) kind: Kind,
    pub(super) operands: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// With the Rust name of the `Constant` or state that it came from.
    Const(BigUint, Option<Rc<str>>),
    Net(NetId),
    /// What the process that holds this expression has assigned so far.
    Own,
    /// Bits of the operand, from this one up.
    Slice(usize),
    /// Bits of the first operand, from the position in the second up. Always within range.
    Index,
    /// The highest part first.
    Concat,
    /// One bit, copied to the whole width.
    Repeat,
    Not,
    Reduce(Reduction),
    Binary(Op),
    /// A condition, the value if it holds, and the value if not.
    Mux,
}

impl std::ops::Deref for Expr {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

pub(super) fn ones(width: usize) -> BigUint {
    (BigUint::from(1_u8) << width) - 1_u8
}

/// The low bits of `value` in two's complement.
pub(super) fn wrap(value: &BigInt, width: usize) -> BigUint {
    (value & BigInt::from(ones(width))).into_parts().1
}

impl Expr {
    pub(super) fn new(kind: Kind, width: usize, operands: Vec<Expr>) -> Self {
        let selects = matches!(kind, Kind::Slice(_) | Kind::Index);
        Self(Rc::new(Node {
            width,
            size: 1 + operands.iter().map(|e| e.size).sum::<usize>(),
            reads_own: kind == Kind::Own || operands.iter().any(|e| e.reads_own),
            selects_unnamed: (selects && !operands[0].is_name())
                || operands.iter().any(|e| e.selects_unnamed),
            kind,
            operands,
        }))
    }

    pub(super) fn constant(value: impl Into<BigUint>, width: usize) -> Self {
        let mut value = value.into();
        if value.bits() > width as u64 {
            value &= ones(width);
        }
        Self::new(Kind::Const(value, None), width, Vec::new())
    }

    pub(super) fn labelled(value: BigUint, width: usize, label: &str) -> Self {
        Self::new(Kind::Const(value, Some(label.into())), width, Vec::new())
    }

    pub(super) fn zero(width: usize) -> Self {
        Self::constant(0_u8, width)
    }

    pub(super) fn bit(value: bool) -> Self {
        Self::constant(value, 1)
    }

    pub(super) fn net(net: NetId, width: usize) -> Self {
        Self::new(Kind::Net(net), width, Vec::new())
    }

    pub(super) fn own(width: usize) -> Self {
        Self::new(Kind::Own, width, Vec::new())
    }

    pub(super) fn value(&self) -> Option<&BigUint> {
        match &self.kind {
            Kind::Const(value, _) => Some(value),
            _ => None,
        }
    }

    pub(super) fn is_zero(&self) -> bool {
        self.value().is_some_and(|value| value.bits() == 0)
    }

    pub(super) fn is_ones(&self) -> bool {
        (self.value()).is_some_and(|value| value.count_ones() == self.width as u64)
    }

    pub(super) fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Net(_) | Kind::Own)
    }

    /// A bound that the value never exceeds.
    pub(super) fn largest(&self) -> BigUint {
        match self.kind {
            Kind::Const(ref value, _) => value.clone(),
            Kind::Concat => (self.operands.iter()).fold(BigUint::ZERO, |high, part| {
                high << part.width | part.largest()
            }),
            _ => ones(self.width),
        }
    }

    /// The parts of a concatenation, or else the whole.
    pub(super) fn parts(&self) -> &[Expr] {
        match self.kind {
            Kind::Concat => &self.operands,
            _ => std::slice::from_ref(self),
        }
    }

    /// What this selects from, and the lowest bit that it takes.
    pub(super) fn source(&self) -> (&Expr, usize) {
        match self.kind {
            Kind::Slice(low) => (&self.operands[0], low),
            _ => (self, 0),
        }
    }

    pub(super) fn concat(parts: impl IntoIterator<Item = Expr>) -> Self {
        let mut merged: Vec<Expr> = Vec::new();
        for whole in parts {
            for part in whole.parts().iter().filter(|part| part.width > 0) {
                match merged.last().and_then(|high| high.adjoin(part)) {
                    Some(both) => *merged.last_mut().expect("it was just read") = both,
                    None => merged.push(part.clone()),
                }
            }
        }
        match merged.len() {
            0 => Self::zero(0),
            1 => merged.remove(0),
            _ => Self::new(Kind::Concat, merged.iter().map(|e| e.width).sum(), merged),
        }
    }

    /// `{self, low}` as one part, if it can be.
    fn adjoin(&self, low: &Expr) -> Option<Self> {
        let width = self.width + low.width;
        if let (Some(a), Some(b)) = (self.value(), low.value()) {
            return Some(Self::constant(a << low.width | b, width));
        }
        let ((a, a_from), (b, b_from)) = (self.source(), low.source());
        if a_from == b_from + low.width && a == b {
            return Some(a.slice(b_from, width));
        }
        let bit = self.repeated()?;
        (Some(bit) == low.repeated()).then(|| bit.repeat(width))
    }

    fn repeated(&self) -> Option<&Expr> {
        match self.kind {
            Kind::Repeat => Some(&self.operands[0]),
            _ => (self.width == 1).then_some(self),
        }
    }

    fn repeat(&self, width: usize) -> Self {
        match self.value() {
            Some(bit) => Self::constant(ones(width) * bit, width),
            None if width == 1 => self.clone(),
            None => Self::new(Kind::Repeat, width, vec![self.clone()]),
        }
    }

    /// `width` bits from `low` up, with zeros past the top.
    pub(super) fn slice(&self, low: usize, width: usize) -> Self {
        let present = self.width.saturating_sub(low).min(width);
        if present == 0 {
            return Self::zero(width);
        } else if present < width {
            return Self::concat([Self::zero(width - present), self.slice(low, present)]);
        } else if width == self.width {
            return self.clone();
        }
        let operand = |k: usize| self.operands[k].slice(low, width);
        match self.kind {
            Kind::Const(ref value, _) => Self::constant(value >> low, width),
            Kind::Slice(from) => self.operands[0].slice(from + low, width),
            Kind::Repeat => self.operands[0].repeat(width),
            Kind::Not => operand(0).not(),
            Kind::Concat => {
                let mut top = self.width;
                Self::concat(self.operands.iter().filter_map(|part| {
                    let (from, to) = (low.max(top - part.width), top.min(low + width));
                    top -= part.width;
                    (from < to).then(|| part.slice(from - top, to - from))
                }))
            }
            Kind::Binary(op @ (Op::And | Op::Or | Op::Xor)) => operand(0).binary(op, &operand(1)),
            Kind::Binary(op @ (Op::Add | Op::Sub | Op::Mul | Op::SignedMul)) if low == 0 => {
                operand(0).binary(op, &operand(1))
            }
            Kind::Binary(Op::Shl) if low == 0 => operand(0).binary(Op::Shl, &self.operands[1]),
            _ => Self::new(Kind::Slice(low), width, vec![self.clone()]),
        }
    }

    /// `width` bits from a variable position up, with zeros past the top.
    pub(super) fn index(&self, position: &Expr, width: usize) -> Self {
        let folds = self.is_zero() || position.value().is_some();
        if !folds && position.largest() + width <= self.width.into() {
            let position = position.slice(0, clog2(self.width));
            Self::new(Kind::Index, width, vec![self.clone(), position])
        } else {
            self.binary(Op::Shr, position).slice(0, width)
        }
    }

    pub(super) fn resize(&self, width: usize, signed: bool) -> Self {
        if signed && (1..width).contains(&self.width) {
            let sign = self.slice(self.width - 1, 1);
            Self::concat([sign.repeat(width - self.width), self.clone()])
        } else {
            self.slice(0, width)
        }
    }

    /// This value with `part` in place of the bits from `low` up.
    pub(super) fn splice(&self, low: usize, part: &Expr) -> Self {
        let top = low + part.width;
        let above = self.slice(top, self.width - top);
        Self::concat([above, part.clone(), self.slice(0, low)])
    }

    /// The same operation on other operands, folded anew.
    pub(super) fn with_operands(&self, operands: Vec<Expr>) -> Self {
        match self.kind {
            Kind::Const(..) | Kind::Net(_) | Kind::Own => self.clone(),
            Kind::Slice(low) => operands[0].slice(low, self.width),
            Kind::Index => operands[0].index(&operands[1], self.width),
            Kind::Concat => Self::concat(operands),
            Kind::Repeat => operands[0].repeat(self.width),
            Kind::Not => operands[0].not(),
            Kind::Reduce(reduction) => operands[0].reduce(reduction),
            Kind::Binary(op) => operands[0].binary(op, &operands[1]),
            Kind::Mux => operands[0].mux(&operands[1], &operands[2]),
        }
    }

    pub(super) fn replace_own(&self, value: &Expr) -> Self {
        match self.kind {
            Kind::Own => value.clone(),
            _ if !self.reads_own => self.clone(),
            _ => self.with_operands(self.operands.iter().map(|e| e.replace_own(value)).collect()),
        }
    }

    pub(super) fn for_each_net(&self, visit: &mut impl FnMut(NetId)) {
        if let Kind::Net(net) = self.kind {
            visit(net);
        }
        for operand in &self.operands {
            operand.for_each_net(visit);
        }
    }
}
