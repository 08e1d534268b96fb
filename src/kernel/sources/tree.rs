//! Where each of the user's files lies in the tree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::found::Found;

/// The folder of the tree.
const TREE: &str = "kernels";

/// Gives each of the user's files its place.
pub(super) struct Tree {
    root: PathBuf,
    /// The plain word for the last part of each path that a tool is told of, or that leads to one.
    words: BTreeMap<PathBuf, String>,
}

impl Tree {
    pub(super) fn of(found: &[Found]) -> Self {
        let told = found
            .iter()
            .flat_map(|kernel| kernel.list.iter().chain(&kernel.includes));
        let files = found.iter().flat_map(|kernel| kernel.texts.keys());
        let mut root = told
            .clone()
            .next()
            .and_then(|file| file.parent())
            .unwrap_or("".as_ref());
        for path in told.clone().chain(files) {
            root = root
                .ancestors()
                .find(|root| path.starts_with(root))
                .unwrap_or(root);
        }
        let mut words = BTreeMap::new();
        for path in told
            .flat_map(|path| path.ancestors())
            .collect::<BTreeSet<_>>()
        {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_odd = |c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c);
            let mut word = name.replace(is_odd, "_");
            if word != name {
                // Two names must not become one.
                word.insert_str(
                    0,
                    &format!("{:.4}_", blake3::hash(name.as_bytes()).to_hex()),
                );
            }
            words.insert(path.to_owned(), word);
        }
        Self {
            root: root.to_owned(),
            words,
        }
    }

    pub(super) fn place(&self, path: &Path) -> String {
        let (mut place, mut walked) = (TREE.to_owned(), self.root.clone());
        for part in path.strip_prefix(&self.root).unwrap_or(path) {
            walked.push(part);
            place.push('/');
            place.push_str(
                self.words
                    .get(&walked)
                    .map_or(&part.to_string_lossy(), |word| word),
            );
        }
        place
    }
}
