//! Tells apart the modules of a block that has several shapes.

use std::collections::{BTreeMap, BTreeSet};

/// What a module would like to be called.
pub(super) struct Wish {
    pub(super) name: String,
    /// Where it was first met: its field, its parent's, and so on out to the top block's name.
    pub(super) place: Vec<String>,
}

/// A name for each module, differing in more than letter case, which some file systems ignore.
///
/// Rivals for a name add the fields that hold them; those still equal are numbered, `tops` first.
pub(super) fn settle(wishes: &[Wish], tops: &[usize]) -> Vec<String> {
    let mut rivals: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (module, wish) in wishes.iter().enumerate() {
        rivals
            .entry(wish.name.to_lowercase())
            .or_default()
            .push(module);
    }
    let mut names: Vec<_> = wishes.iter().map(|wish| wish.name.clone()).collect();
    for group in rivals.values() {
        let levels = group.iter().map(|&module| wishes[module].place.len()).max();
        for level in 0..levels.unwrap_or(0) {
            let word = |module: usize| {
                wishes[module]
                    .place
                    .get(level)
                    .filter(|_| !tops.contains(&module))
            };
            let mut words: BTreeMap<String, BTreeSet<_>> = BTreeMap::new();
            for &module in group {
                words
                    .entry(names[module].clone())
                    .or_default()
                    .insert(word(module));
            }
            for &module in group {
                if let Some(word) = word(module).filter(|_| words[&names[module]].len() > 1) {
                    names[module] = qualified(&names[module], word);
                }
            }
        }
    }

    // A module that has no rival keeps its name, whatever the others have come to want.
    let (alone, rest) = (0..names.len())
        .partition::<Vec<_>, _>(|&module| rivals[&wishes[module].name.to_lowercase()].len() == 1);
    let (mut taken, mut settled) = (BTreeSet::new(), BTreeSet::new());
    for &module in alone.iter().chain(tops).chain(&rest) {
        if settled.insert(module) {
            let (wanted, mut suffix) = (names[module].clone(), 1);
            while !taken.insert(names[module].to_lowercase()) {
                suffix += 1;
                names[module] = format!("{wanted}_{suffix}");
            }
        }
    }
    names
}

/// `name_field`, without saying a word twice: `bank` in `banks_2` is `bank_2`.
fn qualified(name: &str, field: &str) -> String {
    let said = |word: &str| {
        name.split('_')
            .any(|own| own == word || word.strip_suffix('s') == Some(own))
    };
    let is_index = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    let news = field
        .split('_')
        .filter(|word| is_index(word) || !said(word));
    news.fold(name.to_owned(), |name, word| format!("{name}_{word}"))
}
