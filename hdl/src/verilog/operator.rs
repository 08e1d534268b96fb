//! Operators, with the folding that unrolled loops and Verilator's lint call for.

use std::collections::BTreeSet;

use num_bigint::{BigInt, BigUint};

use super::expr::{Expr, Kind, ones, wrap};

/// All but comparisons give the width of their left operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Op {
    Add,
    Sub,
    Mul,
    /// The same bits as `Mul`, but synthesis can see that its operands are sign-extended.
    SignedMul,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Compare(Relation),
    SignedCompare(Relation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Relation {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reduction {
    All,
    Any,
    Parity,
}

impl Relation {
    pub(super) fn holds<T: Ord>(self, a: &T, b: &T) -> bool {
        match self {
            Self::Eq => a == b,
            Self::Ne => a != b,
            Self::Lt => a < b,
            Self::Le => a <= b,
            Self::Gt => a > b,
            Self::Ge => a >= b,
        }
    }

    fn opposite(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
        }
    }
}

impl Expr {
    pub(super) fn not(&self) -> Self {
        match self.kind {
            Kind::Const(ref value, _) => Self::constant(ones(self.width) ^ value, self.width),
            Kind::Not => self.operands[0].clone(),
            Kind::Binary(Op::Compare(relation)) => {
                self.operands[0].binary(Op::Compare(relation.opposite()), &self.operands[1])
            }
            _ => Self::new(Kind::Not, self.width, vec![self.clone()]),
        }
    }

    pub(super) fn reduce(&self, reduction: Reduction) -> Self {
        match (self.value(), reduction) {
            (Some(_), Reduction::All) => Self::bit(self.is_ones()),
            (Some(_), Reduction::Any) => Self::bit(!self.is_zero()),
            (Some(value), Reduction::Parity) => Self::bit(value.count_ones() % 2 == 1),
            (None, _) if self.width == 1 => self.clone(),
            (None, _) => Self::new(Kind::Reduce(reduction), 1, vec![self.clone()]),
        }
    }

    /// `self ? yes : no`.
    pub(super) fn mux(&self, yes: &Expr, no: &Expr) -> Self {
        match yes.width {
            _ if self.is_ones() || yes == no => yes.clone(),
            _ if self.is_zero() => no.clone(),
            1 if yes.is_ones() => self.binary(Op::Or, no),
            1 if yes.is_zero() => self.not().binary(Op::And, no),
            1 if no.is_ones() => self.not().binary(Op::Or, yes),
            1 if no.is_zero() => self.binary(Op::And, yes),
            width => Self::new(
                Kind::Mux,
                width,
                vec![self.clone(), yes.clone(), no.clone()],
            ),
        }
    }

    pub(super) fn binary(&self, op: Op, other: &Expr) -> Self {
        let (folded, width) = match op {
            Op::Shl | Op::Shr => (self.fold_shift(op, other), self.width),
            Op::Compare(relation) => (self.fold_comparison(relation, other), 1),
            Op::SignedCompare(relation) => {
                let values = self.signed_value().zip(other.signed_value());
                (values.map(|(a, b)| Self::bit(relation.holds(&a, &b))), 1)
            }
            _ => (self.fold_arithmetic(op, other), self.width),
        };
        folded.unwrap_or_else(|| {
            Self::new(Kind::Binary(op), width, vec![self.clone(), other.clone()])
        })
    }

    fn signed_value(&self) -> Option<BigInt> {
        let value = self.value()?;
        let negative = self.width > 0 && value.bit(self.width as u64 - 1);
        Some(BigInt::from(value.clone()) - (BigInt::from(negative) << self.width))
    }

    fn fold_shift(&self, op: Op, amount: &Expr) -> Option<Self> {
        if self.is_zero() {
            return Some(self.clone());
        }
        let amount = usize::try_from(amount.value()?).map_or(self.width, |n| n.min(self.width));
        Some(match op {
            Op::Shl => Self::concat([self.slice(0, self.width - amount), Self::zero(amount)]),
            _ => self.slice(amount, self.width),
        })
    }

    /// Decides a comparison that the ranges of its operands settle.
    fn fold_comparison(&self, relation: Relation, other: &Expr) -> Option<Self> {
        let range = |e: &Expr| (e.value().cloned().unwrap_or(BigUint::ZERO), e.largest());
        let ((a_least, a_most), (b_least, b_most)) = (range(self), range(other));
        let extremes = (
            relation.holds(&a_least, &b_most),
            relation.holds(&a_most, &b_least),
        );
        let settled = match relation {
            Relation::Eq | Relation::Ne => {
                a_most < b_least || b_most < a_least || (a_least == a_most && b_least == b_most)
            }
            _ => extremes.0 == extremes.1,
        };
        match (relation, &other.kind) {
            _ if settled => Some(Self::bit(extremes.0)),
            _ if self == other => Some(Self::bit(relation.holds(&0, &0))),
            (Relation::Eq | Relation::Ne, Kind::Const(_, None)) if self.width == 1 => {
                let same = other.is_ones() == (relation == Relation::Eq);
                Some(if same { self.clone() } else { self.not() })
            }
            _ => None,
        }
    }

    fn fold_arithmetic(&self, op: Op, other: &Expr) -> Option<Self> {
        if let (Some(a), Some(b)) = (self.value(), other.value()) {
            let value = integer_op(op, &a.clone().into(), &b.clone().into());
            return Some(Self::constant(wrap(&value, self.width), self.width));
        }
        let (variable, fixed) = match self.value() {
            Some(_) if op != Op::Sub => (other, self),
            _ => (self, other),
        };
        match op {
            Op::Sub | Op::Xor if self == other => Some(Self::zero(self.width)),
            Op::And | Op::Or if self == other => Some(self.clone()),
            Op::Add | Op::Sub | Op::Or | Op::Xor if fixed.is_zero() => Some(variable.clone()),
            Op::And | Op::Mul | Op::SignedMul if fixed.is_zero() => Some(fixed.clone()),
            Op::And if fixed.is_ones() => Some(variable.clone()),
            Op::Or if fixed.is_ones() => Some(fixed.clone()),
            Op::Mul if fixed.value()?.count_ones() == 1 => {
                let power = Self::constant(fixed.value()?.bits() - 1, 64);
                Some(variable.binary(Op::Shl, &power))
            }
            Op::Or | Op::Add | Op::Xor => self.interleave(other),
            _ => None,
        }
    }

    /// The concatenation of two values, each of which is zero wherever the other may not be.
    fn interleave(&self, other: &Expr) -> Option<Self> {
        if (self.largest() & other.largest()).bits() > 0 {
            return None;
        }
        let mut cuts = BTreeSet::from([0]);
        for side in [self, other] {
            let mut top = side.width;
            for part in side.parts() {
                cuts.insert(top);
                top -= part.width;
            }
        }
        let cuts = Vec::from_iter(cuts);
        Some(Self::concat(cuts.windows(2).rev().map(|cut| {
            let [a, b] = [self, other].map(|side| side.slice(cut[0], cut[1] - cut[0]));
            a.binary(Op::Or, &b)
        })))
    }
}

/// An operation on unbounded integers. A comparison gives 0 or 1.
pub(super) fn integer_op(op: Op, a: &BigInt, b: &BigInt) -> BigInt {
    // Rust's own integers cannot be shifted further.
    let amount = || u8::try_from(b).unwrap_or(u8::MAX);
    match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul | Op::SignedMul => a * b,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a << amount(),
        Op::Shr => a >> amount(),
        Op::Compare(relation) | Op::SignedCompare(relation) => relation.holds(a, b).into(),
    }
}
