//! Keeps a summary short, however many ranks and frames there are.

use std::fmt;
use std::mem::discriminant;

use super::{RankReport, State};
use crate::firmware::Frame;
use crate::prose::counted;

/// Up to this many ranks each get a line, and no more groups do.
pub(super) const LINES: usize = 16;

/// The ranks that stand at the same place in the same call, by rank. Where they are too many to
/// show, the faulty come first, and then the rare. In a small system each stands alone.
pub(super) fn groups(ranks: &[RankReport]) -> Vec<Vec<&RankReport>> {
    let mut groups: Vec<Vec<&RankReport>> = Vec::new();
    for report in ranks {
        let is_like = |group: &&mut Vec<&RankReport>| are_alike(group[0], report);
        match groups.iter_mut().find(is_like) {
            Some(group) if ranks.len() > LINES => group.push(report),
            _ => groups.push(vec![report]),
        }
    }
    if groups.len() > LINES {
        let is_faulty = |it: &RankReport| {
            matches!(
                it.state,
                State::Exited(1..)
                    | State::Panicked
                    | State::Trapped(..)
                    | State::Faulted(_)
                    | State::Malformed
            )
        };
        groups.sort_by_key(|group| (!is_faulty(group[0]), group.len()));
    }
    groups
}

fn are_alike(a: &RankReport, b: &RankReport) -> bool {
    let same_state = match (&a.state, &b.state) {
        (State::Blocked(a), State::Blocked(b)) => (a.call, a.direction) == (b.call, b.direction),
        (State::Exited(a), State::Exited(b)) => a == b,
        (a, b) => discriminant(a) == discriminant(b),
    };
    let places = |it| shown(it).map(|frame: &Frame| (&frame.file, frame.line, &frame.function));
    a.kind == b.kind && same_state && places(&a.backtrace[..]).eq(places(&b.backtrace[..]))
}

/// The user's frames, or all if the user has none.
fn shown(backtrace: &[Frame]) -> impl Iterator<Item = &Frame> {
    let has_own = backtrace.iter().any(|frame| !frame.library);
    (backtrace.iter()).filter(move |frame| !(has_own && frame.library))
}

/// An indented line for each frame that is shown.
pub(super) fn write_backtrace(f: &mut fmt::Formatter<'_>, backtrace: &[Frame]) -> fmt::Result {
    let mut shown = shown(backtrace).peekable();
    for frame in backtrace {
        if shown.next_if(|&next| std::ptr::eq(next, frame)).is_some() {
            writeln!(f, "    {frame}")?;
        }
        if frame.omitted > 0 {
            writeln!(f, "    ... {}", counted(frame.omitted, "more call"))?;
        }
    }
    Ok(())
}
