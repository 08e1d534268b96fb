//! Gives a kernel's expressions the widths and signs that they have in Rust.
//!
//! rust-hdl's tree has no types. They follow from the signals, and a number takes its neighbour's.

use num_bigint::{BigInt, Sign};
use rust_hdl::core::ast::{VerilogExpression as Ast, VerilogOp, VerilogOpUnary};
use rust_hdl::core::bits::LITERAL_BITS;

use super::Fault;
use super::expr::{Expr, wrap};
use super::hierarchy::literal;
use super::kernel::Kernel;
use super::operator::{Op, Reduction, Relation, integer_op};
use super::scope::Meaning;

pub(super) enum Value {
    /// A literal or a loop index, which has no width yet.
    Number(BigInt),
    /// With whether it is signed.
    Bits(Expr, bool),
}

impl From<Expr> for Value {
    fn from(expr: Expr) -> Self {
        Self::Bits(expr, false)
    }
}

impl Value {
    pub(super) fn sized(&self, width: usize) -> Expr {
        match self {
            Self::Number(number) => Expr::constant(wrap(number, width), width),
            Self::Bits(expr, signed) => expr.resize(width, *signed),
        }
    }

    /// The bits that it needs. A negative number takes any width.
    pub(super) fn width(&self) -> usize {
        match self {
            Self::Number(number) if number.sign() == Sign::Minus => 1,
            Self::Number(number) => number.bits().max(1) as usize,
            Self::Bits(expr, _) => expr.width,
        }
    }

    /// Its bits where no neighbour gives a width.
    fn alone(&self) -> Expr {
        match self {
            Self::Number(_) => self.sized(self.width().max(LITERAL_BITS)),
            Self::Bits(expr, _) => expr.clone(),
        }
    }

    fn is_signed(&self) -> bool {
        matches!(self, Self::Bits(_, true))
    }
}

impl Kernel<'_> {
    pub(super) fn value(&mut self, ast: &Ast) -> Result<Value, Fault> {
        Ok(match ast {
            Ast::Signal(spelling) => self.named(spelling)?,
            Ast::Literal(number) => match literal(number) {
                (value, 1) => Expr::constant(value, 1).into(),
                (value, _) => Value::Number(value.into()),
            },
            Ast::Paren(inner) => self.value(inner)?,
            Ast::Cast(inner, width) => {
                let inner = self.value(inner)?;
                Value::Bits(inner.sized(*width), inner.is_signed())
            }
            Ast::Signed(inner) | Ast::Unsigned(inner) => match self.value(inner)? {
                Value::Bits(expr, _) => Value::Bits(expr, matches!(ast, Ast::Signed(_))),
                number => number,
            },
            Ast::Unary(op, inner) => unary(op, self.value(inner)?),
            Ast::Binary(left, op, right) => match (self.value(left)?, op) {
                // As in `k > 0 && self.q[k - 1]...`, the right side may not exist.
                (Value::Bits(no, _), VerilogOp::LogicalAnd) if no.is_zero() => no.into(),
                (Value::Bits(yes, _), VerilogOp::LogicalOr) if yes.is_ones() => yes.into(),
                (left, _) => binary(&left, operator(op), &self.value(right)?),
            },
            Ast::Index(whole, position) => {
                let whole = self.value(whole)?.alone();
                whole
                    .index(&self.position(position, whole.width)?, 1)
                    .into()
            }
            Ast::Slice(whole, width, position) => {
                let whole = self.value(whole)?;
                let position = self.position(position, whole.alone().width + 1)?;
                Value::Bits(whole.alone().index(&position, *width), whole.is_signed())
            }
            Ast::IndexReplace(whole, position, bit) => {
                let whole = self.value(whole)?.alone();
                let position = self.position(position, whole.width)?;
                replace_bit(&whole, &position, &self.value(bit)?.sized(1)).into()
            }
        })
    }

    fn named(&mut self, spelling: &str) -> Result<Value, Fault> {
        let (path, meaning) = self.scope.resolve(spelling)?;
        Ok(match meaning {
            Meaning::LoopIndex(index) => Value::Number(index.into()),
            Meaning::Constant { value, signed } => Value::Bits(value, signed),
            Meaning::Signal { nets, signed } => {
                self.near = path;
                let parts = nets.into_iter().rev().map(|net| self.read(net));
                Value::Bits(Expr::concat(parts.collect::<Result<Vec<_>, _>>()?), signed)
            }
        })
    }

    /// A bit position. A constant one must lie below `limit`, as Rust asserts.
    fn position(&mut self, ast: &Ast, limit: usize) -> Result<Expr, Fault> {
        let position = self.value(ast)?.alone();
        match position.value() {
            Some(fixed) if *fixed >= limit.into() => Err(Fault::NoSuchBit {
                position: fixed.to_string(),
                near: self.near.clone(),
            }),
            _ => Ok(position),
        }
    }

    /// Where a field of `bits` lies in a signal of `width`.
    pub(super) fn fixed_position(
        &mut self,
        ast: &Ast,
        bits: usize,
        width: usize,
    ) -> Result<usize, Fault> {
        let position = self.position(ast, (width + 1).saturating_sub(bits))?;
        fixed(&position).ok_or_else(|| {
            Fault::Unsupported("a field must lie at a fixed place; use `replace_bit`".into())
        })
    }

    /// The value that a `match` arm stands for.
    pub(super) fn pattern(&self, spelling: &str) -> Result<Value, Fault> {
        match syn::parse_str(spelling) {
            Ok(syn::Lit::Bool(truth)) => Ok(Expr::bit(truth.value).into()),
            Ok(syn::Lit::Int(number)) => (number.base10_parse().map(Value::Number))
                .map_err(|_| Fault::UnknownName(spelling.into())),
            _ => Ok(self.scope.state(&spelling.replace('$', "."))?.into()),
        }
    }
}

fn fixed(position: &Expr) -> Option<usize> {
    position.value()?.try_into().ok()
}

fn replace_bit(whole: &Expr, position: &Expr, bit: &Expr) -> Expr {
    if let Some(position) = fixed(position) {
        return whole.splice(position, bit);
    }
    let placed = |bit: &Expr| bit.slice(0, whole.width).binary(Op::Shl, position);
    let cleared = if bit.is_ones() {
        whole.clone()
    } else {
        whole.binary(Op::And, &placed(&Expr::bit(true)).not())
    };
    cleared.binary(Op::Or, &placed(bit))
}

fn unary(op: &VerilogOpUnary, value: Value) -> Value {
    match (op, value) {
        // Beside `Bits` of any width, a number is a `u64`.
        (VerilogOpUnary::Not, Value::Number(number)) => {
            Value::Number(wrap(&!number, LITERAL_BITS).into())
        }
        (VerilogOpUnary::Not, Value::Bits(expr, signed)) => Value::Bits(expr.not(), signed),
        (VerilogOpUnary::Neg, value) => binary(&Value::Number(BigInt::ZERO), Op::Sub, &value),
        (VerilogOpUnary::All, value) => value.alone().reduce(Reduction::All).into(),
        (VerilogOpUnary::Any, value) => value.alone().reduce(Reduction::Any).into(),
        (VerilogOpUnary::Xor, value) => value.alone().reduce(Reduction::Parity).into(),
    }
}

fn operator(op: &VerilogOp) -> Op {
    match op {
        VerilogOp::Add => Op::Add,
        VerilogOp::Sub => Op::Sub,
        VerilogOp::Mul => Op::Mul,
        VerilogOp::LogicalAnd | VerilogOp::BitAnd => Op::And,
        VerilogOp::LogicalOr | VerilogOp::BitOr => Op::Or,
        VerilogOp::BitXor => Op::Xor,
        VerilogOp::Shl => Op::Shl,
        VerilogOp::Shr => Op::Shr,
        VerilogOp::Eq => Op::Compare(Relation::Eq),
        VerilogOp::Ne => Op::Compare(Relation::Ne),
        VerilogOp::Lt => Op::Compare(Relation::Lt),
        VerilogOp::Le => Op::Compare(Relation::Le),
        VerilogOp::Gt => Op::Compare(Relation::Gt),
        VerilogOp::Ge => Op::Compare(Relation::Ge),
    }
}

fn binary(left: &Value, op: Op, right: &Value) -> Value {
    if let (Value::Number(a), Value::Number(b)) = (left, right) {
        return match op {
            Op::Compare(relation) => Expr::bit(relation.holds(a, b)).into(),
            _ => Value::Number(integer_op(op, a, b)),
        };
    }
    let signed = left.is_signed() || right.is_signed();
    let wider = left.width().max(right.width());
    let at = |op, width| left.sized(width).binary(op, &right.sized(width));
    match op {
        Op::Shl | Op::Shr => Value::Bits(left.alone().binary(op, &right.alone()), left.is_signed()),
        Op::Mul => {
            let op = if signed { Op::SignedMul } else { Op::Mul };
            Value::Bits(at(op, left.width() + right.width()), signed)
        }
        Op::Compare(Relation::Eq | Relation::Ne) => at(op, wider).into(),
        Op::Compare(relation) if signed => at(Op::SignedCompare(relation), wider).into(),
        Op::Compare(_) => at(op, wider).into(),
        _ => Value::Bits(at(op, wider), signed),
    }
}
