//! The statements that compute one net.
//!
//! A kernel is cut into one process for each net. One process for several would make unrelated
//! signals seem to depend on each other: a loop to Verilator, and a hang in Icarus.

use super::expr::{Expr, Kind};
use super::netlist::NetId;
use super::statement::{self, Body, Statement};

/// Successive assignments are merged into one expression up to this many nodes.
const MAX_MERGED: usize = 256;
/// A process with more conditions than this reads better as an `always` than as `?:`.
const MAX_TERNARIES: usize = 2;
/// So does one with several conditions and more nodes than this.
const MAX_CHAINED: usize = 12;

/// Each assignment gives all bits a value. No condition reads the process's own value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Process(Body<Expr>);

/// An assignment to the bits of a net from `low` up.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Write {
    pub(super) net: NetId,
    pub(super) low: usize,
    pub(super) value: Expr,
}

/// Whether it assigns every bit on every path, whatever the value was before.
fn is_complete(statement: &Statement<Expr>) -> bool {
    match statement {
        Statement::Assign(value) => !value.reads_own,
        // A complete statement displaces all before it, so only the first can be one.
        _ => (statement.branches().iter()).all(|branch| branch.first().is_some_and(is_complete)),
    }
}

impl From<Expr> for Process {
    fn from(value: Expr) -> Self {
        Self(vec![Statement::Assign(value)])
    }
}

impl Process {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn is_complete(&self) -> bool {
        self.0.first().is_some_and(is_complete)
    }

    /// The value, if the process is one assignment.
    pub(super) fn as_assignment(&self) -> Option<&Expr> {
        match self.0.as_slice() {
            [Statement::Assign(value)] => Some(value),
            _ => None,
        }
    }

    pub(super) fn assign(&mut self, mut value: Expr) {
        if let Some(Statement::Assign(before)) = self.0.last() {
            let merged = value.replace_own(before);
            let limit = MAX_MERGED.min(value.size + before.size + 2);
            if !value.reads_own || (merged.size <= limit && !merged.selects_unnamed) {
                self.0.pop();
                value = merged;
            }
        }
        if value.kind != Kind::Own {
            self.push(Statement::Assign(value));
        }
    }

    fn push(&mut self, statement: Statement<Expr>) {
        if is_complete(&statement) {
            self.0.clear();
        }
        self.0.push(statement);
    }

    pub(super) fn append(&mut self, other: Process) {
        for statement in other.0 {
            match statement {
                Statement::Assign(value) => self.assign(value),
                _ => self.push(statement),
            }
        }
    }

    pub(super) fn push_if(&mut self, test: Expr, yes: Process, no: Process) {
        if yes == no {
            self.append(yes);
        } else {
            self.push(Statement::If(test, yes.0, no.0));
        }
    }

    /// Only the last arm may lack a label; it is also the default.
    pub(super) fn push_case(&mut self, selector: &Expr, labels: &[Expr], mut arms: Vec<Process>) {
        if arms.windows(2).all(|pair| pair[0] == pair[1]) {
            return self.append(arms.pop().unwrap_or_default());
        }
        let label = |k| Vec::from_iter(labels.get(k).cloned());
        let arms = arms
            .into_iter()
            .enumerate()
            .map(|(k, arm)| (label(k), arm.0));
        self.push(Statement::Case(selector.clone(), arms.collect()));
    }

    /// This complete process tidied, and as one assignment if that is short.
    pub(super) fn simplified(self) -> Self {
        let body = statement::tidy(self.0);
        let mut budget = MAX_TERNARIES;
        match ternary(&body, None, &mut budget) {
            Some(value) if budget > 0 || value.size <= MAX_CHAINED => value.into(),
            _ => Self(body),
        }
    }

    pub(super) fn for_each_expr(&self, visit: &mut impl FnMut(&Expr)) {
        statement::walk(&self.0, &mut |statement| {
            let (Statement::Assign(e) | Statement::If(e, ..) | Statement::Case(e, _)) = statement;
            visit(e);
        });
    }

    /// The process as assignments to those bits of `net` that change.
    pub(super) fn writes(&self, net: NetId) -> Body<Write> {
        statement::expand(&self.0, &|value| writes(net, value))
    }

    /// The same as assignments to the register `q`, unless some depend on earlier ones.
    pub(super) fn register_writes(&self, q: NetId) -> Option<Body<Write>> {
        let mut body = self.writes(q);
        let (mut reads_own, mut widths) = (false, Vec::new());
        statement::walk(&body, &mut |statement| {
            if let Statement::Assign(write) = statement {
                reads_own |= write.value.reads_own;
                widths.push(write.value.width);
            }
        });
        // Holding goes without saying, but the lint wants every bit assigned somewhere.
        if let Some(Statement::Assign(first)) = body.first()
            && first.value.kind == Kind::Net(q)
            && widths[1..].contains(&first.value.width)
        {
            body.remove(0);
        }
        (!reads_own).then_some(body)
    }
}

/// What `body` makes of `value`, using at most `budget` conditions.
fn ternary(body: &[Statement<Expr>], mut value: Option<Expr>, budget: &mut usize) -> Option<Expr> {
    for statement in body {
        value = Some(match statement {
            Statement::Assign(new) if !new.reads_own => new.clone(),
            Statement::Assign(new) => Some(new.replace_own(&value.filter(|v| v.size == 1)?))
                .filter(|new| !new.selects_unnamed)?,
            Statement::If(test, yes, no) => {
                *budget = budget.checked_sub(1)?;
                // Only the last branch may fall back on the earlier value, lest it be repeated.
                let yes = ternary(yes, value.clone().filter(|v| v.size == 1), &mut 0)?;
                test.mux(&yes, &ternary(no, value, budget)?)
            }
            Statement::Case(..) => return None,
        });
    }
    value
}

/// One write for each run of bits that `value` does not simply keep.
fn writes(net: NetId, value: &Expr) -> Vec<Write> {
    let mut runs: Vec<Write> = Vec::new();
    let mut low = value.width;
    for part in value.parts() {
        low -= part.width;
        match (part.source(), runs.last_mut()) {
            ((source, from), _) if source.kind == Kind::Own && from == low => {}
            (_, Some(run)) if run.low == low + part.width => {
                (run.low, run.value) = (low, Expr::concat([run.value.clone(), part.clone()]));
            }
            _ => {
                let value = part.clone();
                runs.push(Write { net, low, value });
            }
        }
    }
    if runs.iter().skip(1).any(|run| run.value.reads_own) {
        let value = value.clone();
        return vec![Write { net, low: 0, value }];
    }
    runs
}
