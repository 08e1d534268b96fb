//! Trees of `if` and `case`, whatever their assignments are.

use super::expr::Expr;
use super::operator::{Op, Relation};

/// A statement joins one of this many before it, which keeps [`merge`] linear.
const MERGE_WINDOW: usize = 32;

pub(super) type Body<A> = Vec<Statement<A>>;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Statement<A> {
    Assign(A),
    If(Expr, Body<A>, Body<A>),
    /// A selector and its arms. The last is also the default: its labels are a remark, or none.
    Case(Expr, Vec<(Vec<Expr>, Body<A>)>),
}

impl<A> Statement<A> {
    pub(super) fn branches(&self) -> Vec<&Body<A>> {
        match self {
            Self::Assign(_) => Vec::new(),
            Self::If(_, yes, no) => vec![yes, no],
            Self::Case(_, arms) => arms.iter().map(|(_, arm)| arm).collect(),
        }
    }

    fn into_branches(self) -> Vec<Body<A>> {
        match self {
            Self::Assign(_) => Vec::new(),
            Self::If(_, yes, no) => vec![yes, no],
            Self::Case(_, arms) => arms.into_iter().map(|(_, arm)| arm).collect(),
        }
    }

    fn branches_mut(&mut self) -> Vec<&mut Body<A>> {
        match self {
            Self::Assign(_) => Vec::new(),
            Self::If(_, yes, no) => vec![yes, no],
            Self::Case(_, arms) => arms.iter_mut().map(|(_, arm)| arm).collect(),
        }
    }

    /// Whether both take the same branch, always.
    fn branches_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::If(a, ..), Self::If(b, ..)) => a == b,
            (Self::Case(a, mine), Self::Case(b, theirs)) => {
                a == b && (mine.iter().map(|arm| &arm.0)).eq(theirs.iter().map(|arm| &arm.0))
            }
            _ => false,
        }
    }
}

/// Visits each statement, outer ones first.
pub(super) fn walk<A>(body: &[Statement<A>], visit: &mut impl FnMut(&Statement<A>)) {
    for statement in body {
        visit(statement);
        for branch in statement.branches() {
            walk(branch, visit);
        }
    }
}

/// The same tree with each assignment replaced by several others.
pub(super) fn expand<A, B>(body: &[Statement<A>], with: &impl Fn(&A) -> Vec<B>) -> Body<B> {
    let one = |statement: &Statement<A>| match statement {
        Statement::Assign(old) => with(old).into_iter().map(Statement::Assign).collect(),
        Statement::If(test, yes, no) => {
            vec![Statement::If(
                test.clone(),
                expand(yes, with),
                expand(no, with),
            )]
        }
        Statement::Case(selector, arms) => {
            let arms = arms
                .iter()
                .map(|(labels, arm)| (labels.clone(), expand(arm, with)));
            vec![Statement::Case(selector.clone(), arms.collect())]
        }
    };
    body.iter().flat_map(one).collect()
}

/// Adds `more`, sharing conditions and keeping its order. The two must not affect each other.
pub(super) fn merge<A>(body: &mut Body<A>, more: Body<A>) {
    let mut next = body.len().saturating_sub(MERGE_WINDOW);
    let mut unplaced = Vec::new();
    for statement in more {
        let Some(offset) = body[next..]
            .iter()
            .position(|s| s.branches_like(&statement))
        else {
            unplaced.push(statement);
            continue;
        };
        let at = next + offset;
        for (old, new) in body[at]
            .branches_mut()
            .into_iter()
            .zip(statement.into_branches())
        {
            merge(old, new);
        }
        next = at + unplaced.len() + 1;
        body.splice(at..at, unplaced.drain(..));
    }
    body.append(&mut unplaced);
}

/// The same behaviour without empty branches, needless nesting or repeated arms.
pub(super) fn tidy<A: PartialEq>(body: Body<A>) -> Body<A> {
    let one = |statement| match statement {
        Statement::Assign(_) => statement,
        Statement::If(test, yes, no) => conditional(test, tidy(yes), tidy(no)),
        Statement::Case(selector, arms) => choice(selector, arms),
    };
    body.into_iter().map(one).collect()
}

fn conditional<A>(test: Expr, mut yes: Body<A>, no: Body<A>) -> Statement<A> {
    match yes.as_mut_slice() {
        [] if !no.is_empty() => conditional(test.not(), no, yes),
        [Statement::If(inner, body, otherwise)] if no.is_empty() && otherwise.is_empty() => {
            Statement::If(test.binary(Op::And, inner), std::mem::take(body), no)
        }
        _ => Statement::If(test, yes, no),
    }
}

fn choice<A: PartialEq>(selector: Expr, mut arms: Vec<(Vec<Expr>, Body<A>)>) -> Statement<A> {
    // Where every arm has labels any can be the default, and an empty one says least.
    let labelled = arms.iter().all(|(labels, _)| !labels.is_empty());
    let empty = arms.iter().position(|(_, arm)| labelled && arm.is_empty());
    let (mut remark, default) = arms.remove(empty.unwrap_or(arms.len() - 1));
    let default = tidy(default);

    let mut distinct: Vec<(Vec<Expr>, Body<A>)> = Vec::new();
    for (labels, arm) in arms {
        let arm = tidy(arm);
        match distinct.iter_mut().find(|(_, other)| *other == arm) {
            Some((known, _)) => known.extend(labels),
            None if arm == default => remark.clear(),
            None => distinct.push((labels, arm)),
        }
    }
    if let [(labels, arm)] = distinct.as_mut_slice()
        && let [label] = labels.as_slice()
    {
        let test = selector.binary(Op::Compare(Relation::Eq), label);
        return conditional(test, std::mem::take(arm), default);
    }
    distinct.push((remark, default));
    Statement::Case(selector, distinct)
}
