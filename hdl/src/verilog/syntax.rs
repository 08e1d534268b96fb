//! Spells expressions in Verilog, and notes which bits and constants they use.

use std::collections::BTreeMap;
use std::rc::Rc;

use num_bigint::BigUint;

use super::expr::{Expr, Kind};
use super::layout::Layout;
use super::names::{self, Namer};
use super::netlist::{NetId, Netlist};
use super::operator::{Op, Reduction, Relation};

/// Smaller numbers are written in decimal.
const FIRST_HEXADECIMAL: u8 = 128;

pub(super) struct Syntax<'a> {
    pub(super) netlist: &'a Netlist,
    pub(super) namer: Namer,
    /// Empty for a net that is not declared.
    pub(super) names: Vec<String>,
    /// The bits of each net that something reads.
    pub(super) read: Vec<Vec<bool>>,
    /// The name and value of each localparam, by its label.
    pub(super) parameters: BTreeMap<Rc<str>, (String, Expr)>,
    /// The net whose process is being written.
    pub(super) own: NetId,
}

/// `[7:0] `, as in a declaration.
pub(super) fn range(width: usize) -> String {
    match width {
        1 => String::new(),
        _ => format!("[{}:0] ", width - 1),
    }
}

pub(super) fn number(value: &BigUint, width: usize) -> String {
    match width {
        1 => format!("1'b{value}"),
        _ if *value < FIRST_HEXADECIMAL.into() => format!("{width}'d{value}"),
        _ => format!("{width}'h{value:x}"),
    }
}

impl Syntax<'_> {
    /// The declared net that `net` is another name for, or else itself.
    pub(super) fn declared(&self, net: NetId) -> NetId {
        match self.netlist.nets[net].stands_for.as_ref().map(|e| &e.kind) {
            Some(&Kind::Net(other)) => self.declared(other),
            _ => net,
        }
    }

    pub(super) fn select(&self, net: NetId, low: usize, width: usize) -> String {
        let name = &self.names[net];
        match width {
            _ if width == self.netlist.nets[net].width => name.clone(),
            1 => format!("{name}[{low}]"),
            _ => format!("{name}[{}:{low}]", low + width - 1),
        }
    }

    fn read(&mut self, name: &Expr, low: usize, width: usize) -> String {
        let Kind::Net(net) = name.kind else {
            return self.select(self.own, low, width);
        };
        let net = self.declared(net);
        self.read[net][low..low + width].fill(true);
        self.select(net, low, width)
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> Layout {
        let operands = &expr.operands;
        match &expr.kind {
            Kind::Const(value, None) => number(value, expr.width).into(),
            Kind::Const(_, Some(label)) => {
                let declare = || (self.namer.claim(&names::parameter(label)), expr.clone());
                let (name, _) = self.parameters.entry(label.clone()).or_insert_with(declare);
                name.clone().into()
            }
            Kind::Net(_) | Kind::Own => self.read(expr, 0, expr.width).into(),
            Kind::Slice(low) => self.read(&operands[0], *low, expr.width).into(),
            Kind::Index => {
                let open = self.read(&operands[0], 0, operands[0].width) + "[";
                match expr.width {
                    1 => self.expr(&operands[1]).within(&open, "]"),
                    width => (self.operand(&operands[1])).within(&open, &format!(" +: {width}]")),
                }
            }
            Kind::Concat => {
                let parts = operands.iter().map(|part| self.expr(part));
                Layout::list(parts.collect(), ",").within("{", "}")
            }
            Kind::Repeat => (self.expr(&operands[0])).within(&format!("{{{}{{", expr.width), "}}"),
            Kind::Not => self.unary(if expr.width == 1 { "!" } else { "~" }, &operands[0]),
            Kind::Reduce(Reduction::All) => self.unary("&", &operands[0]),
            Kind::Reduce(Reduction::Any) => self.unary("|", &operands[0]),
            Kind::Reduce(Reduction::Parity) => self.unary("^", &operands[0]),
            Kind::Binary(op @ (Op::SignedMul | Op::SignedCompare(_))) => {
                let sides = operands
                    .iter()
                    .map(|e| self.expr(e).within("$signed(", ")"));
                let both = Layout::list(sides.collect(), symbol(*op, expr.width));
                match op {
                    // Else it could be a negative index, or a neighbour could take its signs away.
                    Op::SignedMul => both.within("$unsigned(", ")"),
                    _ => both,
                }
            }
            Kind::Binary(op) => {
                let mut terms = Vec::new();
                self.terms(expr, *op, &mut terms);
                Layout::list(terms, symbol(*op, expr.width))
            }
            Kind::Mux => {
                let (mut choices, mut rest) = (Vec::new(), expr);
                while rest.kind == Kind::Mux {
                    let choice = rest.operands[..2].iter().map(|e| self.operand(e));
                    choices.push(Layout::list(choice.collect(), " ?"));
                    rest = &rest.operands[2];
                }
                choices.push(self.operand(rest));
                Layout::list(choices, " :")
            }
        }
    }

    /// The operands of a chain such as `a | b | c`.
    fn terms(&mut self, expr: &Expr, op: Op, terms: &mut Vec<Layout>) {
        let logical = matches!(op, Op::And | Op::Or);
        for operand in &expr.operands {
            match operand.kind {
                Kind::Binary(inner)
                    if inner == op && (logical || matches!(op, Op::Add | Op::Xor)) =>
                {
                    self.terms(operand, op, terms);
                }
                Kind::Binary(Op::Compare(_)) if logical => terms.push(self.expr(operand)),
                _ => terms.push(self.operand(operand)),
            }
        }
    }

    fn unary(&mut self, symbol: &str, operand: &Expr) -> Layout {
        match operand.kind {
            Kind::Not => self.expr(operand).within("(", ")"),
            _ => self.operand(operand),
        }
        .within(symbol, "")
    }

    /// In brackets, unless it binds tighter than every binary operator.
    fn operand(&mut self, expr: &Expr) -> Layout {
        match expr.kind {
            Kind::Binary(Op::SignedMul) => self.expr(expr),
            Kind::Binary(_) | Kind::Mux | Kind::Reduce(_) => self.expr(expr).within("(", ")"),
            _ => self.expr(expr),
        }
    }
}

fn symbol(op: Op, width: usize) -> &'static str {
    match op {
        Op::Add => " +",
        Op::Sub => " -",
        Op::Mul | Op::SignedMul => " *",
        Op::And if width == 1 => " &&",
        Op::Or if width == 1 => " ||",
        Op::And => " &",
        Op::Or => " |",
        Op::Xor => " ^",
        Op::Shl => " <<",
        Op::Shr => " >>",
        Op::Compare(relation) | Op::SignedCompare(relation) => match relation {
            Relation::Eq => " ==",
            Relation::Ne => " !=",
            Relation::Lt => " <",
            Relation::Le => " <=",
            Relation::Gt => " >",
            Relation::Ge => " >=",
        },
    }
}
