//! Pieces of the sentences in messages.

use std::fmt::Display;

use rankwire_protocol::Rank;

/// No more of a user's text is quoted, or compared with the known spellings.
const QUOTED_CHARACTERS: usize = 80;
/// How many runs of neighbouring ranks are named.
const RUNS: usize = 6;

/// `1 rank`, `2 ranks`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a, b and c`, if `conjunction` is "and".
pub(crate) fn listed(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// `rank 3`, `ranks 0 to 5 and 9`. They are in rising order.
pub(crate) fn ranks_named(ranks: &[Rank]) -> String {
    let mut runs = ranks.chunk_by(|a, b| a.get() + 1 == b.get());
    let named = runs.by_ref().take(RUNS).flat_map(|run| match run {
        [first, _, .., last] => vec![format!("{first} to {last}")],
        short => short.iter().map(Rank::to_string).collect(),
    });
    let mut named: Vec<_> = named.collect();
    let more = runs.flatten().count();
    named.extend((more > 0).then(|| format!("{more} more")));
    let noun = if ranks.len() == 1 { "rank" } else { "ranks" };
    format!("{noun} {}", listed(named, "and"))
}

/// A user's text in backquotes, cut short if it is long, and with what is invisible spelled out.
pub(crate) fn quoted(text: &str) -> String {
    let visible = |c: char| match c {
        '\\' | '"' | '\'' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    let mut characters = text.chars();
    let shown = characters.by_ref().take(QUOTED_CHARACTERS);
    let shown: String = shown.map(visible).collect();
    format!("`{shown}{}`", characters.next().map_or("", |_| "..."))
}

/// The one of `known` that `word` is most likely a slip for, if any is close.
pub(crate) fn nearest<S: AsRef<str>>(word: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    let word: String = word
        .to_lowercase()
        .chars()
        .take(QUOTED_CHARACTERS)
        .collect();
    let scored = known.into_iter().filter_map(|candidate| {
        let spelling = candidate.as_ref().to_lowercase();
        let distance = strsim::osa_distance(&word, &spelling);
        let overlaps = word.len() >= 3 && (spelling.contains(&word) || word.contains(&spelling));
        (overlaps || distance <= spelling.len().div_ceil(3)).then_some((distance, candidate))
    });
    let best = scored.min_by_key(|(distance, _)| *distance);
    best.map(|(_, candidate)| candidate)
}

/// Advice for one who wrote `word` in place of one of `known`.
pub(crate) fn suggestion(word: &str, known: &[&str]) -> String {
    match (nearest(word, known), known) {
        (Some(spelling), _) => format!("did you mean `{spelling}`?"),
        (None, []) => "remove it: there is nothing to set".into(),
        (None, [only]) => format!("this release has only `{only}`"),
        (None, _) => format!(
            "use {}",
            listed(known.iter().map(|word| quoted(word)), "or")
        ),
    }
}
