//! The statements that compute one net.
//!
//! A kernel is cut into one process for each net. One process for several would make unrelated
//! signals seem to depend on each other: a loop to Verilator, and a hang in Icarus.

use super::expr::Expr;
use super::operator::{Op, Relation};

/// Successive assignments are merged into one expression up to this many nodes.
const MAX_MERGED: usize = 256;
/// A process with more conditions than this reads better as an `always` than as `?:`.
const MAX_TERNARIES: usize = 2;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Process(Vec<Statement>);

/// No condition reads the process's own value.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Statement {
    Assign(Expr),
    If(Expr, Process, Process),
    /// A selector, arms with their labels, and the default.
    Case(Expr, Vec<(Vec<Expr>, Process)>, Process),
}

impl Statement {
    /// Whether it assigns every bit on every path, whatever the value was before.
    fn is_complete(&self) -> bool {
        match self {
            Self::Assign(value) => !value.reads_own,
            Self::If(_, yes, no) => yes.is_complete() && no.is_complete(),
            Self::Case(_, arms, default) => {
                default.is_complete() && arms.iter().all(|(_, arm)| arm.is_complete())
            }
        }
    }
}

impl From<Expr> for Process {
    fn from(value: Expr) -> Self {
        Self(vec![Statement::Assign(value)])
    }
}

impl Process {
    pub(super) fn statements(&self) -> &[Statement] {
        &self.0
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A complete statement displaces all before it, so only the first can be one.
    pub(super) fn is_complete(&self) -> bool {
        self.0.first().is_some_and(Statement::is_complete)
    }

    /// The value, if the process is one assignment.
    pub(super) fn as_assignment(&self) -> Option<&Expr> {
        match self.statements() {
            [Statement::Assign(value)] => Some(value),
            _ => None,
        }
    }

    pub(super) fn push(&mut self, mut statement: Statement) {
        if let Statement::Assign(value) = &statement {
            if *value == Expr::own(value.width) {
                return;
            }
            if let Some(Statement::Assign(before)) = self.0.last() {
                let merged = value.replace_own(before);
                let limit = MAX_MERGED.min(value.size + before.size + 2);
                if !value.reads_own || (merged.size <= limit && !merged.selects_unnamed) {
                    self.0.pop();
                    statement = Statement::Assign(merged);
                }
            }
        }
        if statement.is_complete() {
            self.0.clear();
        }
        self.0.push(statement);
    }

    pub(super) fn append(&mut self, other: Process) {
        for statement in other.0 {
            self.push(statement);
        }
    }

    pub(super) fn push_if(&mut self, test: Expr, yes: Process, no: Process) {
        match yes.statements() {
            _ if yes == no || test.is_ones() => self.append(yes),
            _ if test.is_zero() => self.append(no),
            [] => self.push_if(test.not(), no, yes),
            [Statement::If(inner, body, otherwise)] if no.is_empty() && otherwise.is_empty() => {
                self.push(Statement::If(test.binary(Op::And, inner), body.clone(), no));
            }
            _ => self.push(Statement::If(test, yes, no)),
        }
    }

    pub(super) fn push_case(
        &mut self,
        selector: &Expr,
        arms: impl Iterator<Item = (Expr, Process)>,
        default: Process,
    ) {
        let mut distinct: Vec<(Vec<Expr>, Process)> = Vec::new();
        for (label, arm) in arms.filter(|(_, arm)| *arm != default) {
            match distinct.iter_mut().find(|(_, other)| *other == arm) {
                Some((labels, _)) => labels.push(label),
                None => distinct.push((vec![label], arm)),
            }
        }
        match distinct.as_slice() {
            [] => self.append(default),
            [(labels, arm)] if labels.len() == 1 => {
                let test = selector.binary(Op::Compare(Relation::Eq), &labels[0]);
                self.push_if(test, arm.clone(), default);
            }
            _ => self.push(Statement::Case(selector.clone(), distinct, default)),
        }
    }

    /// This complete process as one assignment, if that is short.
    pub(super) fn simplified(self) -> Self {
        let mut budget = MAX_TERNARIES;
        self.ternary(None, &mut budget).map_or(self, Self::from)
    }

    fn ternary(&self, mut value: Option<Expr>, budget: &mut usize) -> Option<Expr> {
        for statement in &self.0 {
            value = Some(match statement {
                Statement::Assign(new) if !new.reads_own => new.clone(),
                Statement::Assign(new) => Some(new.replace_own(&value.filter(|v| v.size == 1)?))
                    .filter(|new| !new.selects_unnamed)?,
                Statement::If(test, yes, no) => {
                    *budget = budget.checked_sub(1)?;
                    // Only the last branch may fall back on the earlier value, lest it be repeated.
                    let yes = yes.ternary(value.clone().filter(|v| v.size == 1), &mut 0)?;
                    test.mux(&yes, &no.ternary(value, budget)?)
                }
                Statement::Case(..) => return None,
            });
        }
        value
    }

    pub(super) fn for_each_expr(&self, visit: &mut impl FnMut(&Expr)) {
        for statement in &self.0 {
            match statement {
                Statement::Assign(value) => visit(value),
                Statement::If(test, yes, no) => {
                    visit(test);
                    yes.for_each_expr(visit);
                    no.for_each_expr(visit);
                }
                Statement::Case(selector, arms, default) => {
                    visit(selector);
                    arms.iter().for_each(|(_, arm)| arm.for_each_expr(visit));
                    default.for_each_expr(visit);
                }
            }
        }
    }
}
