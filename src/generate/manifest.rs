//! The record, kept in an output folder, of the files that rankwire wrote there.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Component, Path};
use std::{fmt, fs};

use super::Error;

pub(super) const NAME: &str = ".rankwire-manifest";
const HEADING: &str =
    "# rankwire manifest 1: it replaces or deletes only the files that match a line below.";

/// Paths within the folder, each with the digest of what was written to it.
#[derive(Default, PartialEq, Eq)]
pub(super) struct Manifest(BTreeSet<(String, [u8; 32])>);

/// Ignores carriage returns, so that a checkout with other line ends does not count as an edit.
pub(super) fn digest(bytes: &[u8]) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for piece in bytes.split(|&byte| byte == b'\r') {
        hasher.update(piece);
    }
    hasher.finalize()
}

impl Manifest {
    pub(super) fn of(files: &BTreeMap<&str, &[u8]>) -> Self {
        let entry = |(&path, bytes): (&&str, &&[u8])| (path.into(), digest(bytes).into());
        Self(files.iter().map(entry).collect())
    }

    /// Empty if the folder has none.
    pub(super) fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(NAME);
        match fs::read(&path) {
            Ok(bytes) => Self::parse(&String::from_utf8_lossy(&bytes)).ok_or(Error::Manifest(path)),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(cause) => Err(Error::at(&path)(cause)),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let mut lines = text.lines();
        lines.next().filter(|&line| line == HEADING)?;
        let entries = lines.map(|line| {
            let (digest, path) = line.split_once("  ")?;
            let digest = blake3::Hash::from_hex(digest).ok()?;
            let mut parts = Path::new(path).components();
            let inside = parts.all(|part| matches!(part, Component::Normal(_)));
            inside.then(|| (path.to_owned(), digest.into()))
        });
        entries.collect::<Option<_>>().map(Self)
    }

    pub(super) fn joined(&self, mut other: Self) -> Self {
        other.0.extend(self.0.iter().cloned());
        other
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(path, _)| path.as_str())
    }

    pub(super) fn owns(&self, path: &str, digest: blake3::Hash) -> bool {
        self.0.contains(&(path.to_owned(), digest.into()))
    }
}

impl fmt::Display for Manifest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADING}")?;
        let mut entries = self.0.iter();
        entries
            .try_for_each(|(path, digest)| writeln!(f, "{}  {path}", blake3::Hash::from(*digest)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_manifests_name_nothing_outside_their_folder() {
        let sample = include_str!("../../tests/formats/1/manifest");
        rankwire_mutator::fuzz_text(&[sample], |text| {
            let manifest = Manifest::parse(text);
            for path in manifest.iter().flat_map(Manifest::paths) {
                assert!(!path.starts_with('/') && !path.split('/').any(|part| part == ".."));
            }
            manifest.is_some()
        });
    }
}
