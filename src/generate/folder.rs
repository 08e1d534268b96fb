//! Brings a folder up to date, wholly or not at all, and harms no file that is the user's.
//!
//! A file is rankwire's only while it has the digest that the [`Manifest`] gives it.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::manifest::{self, Manifest};
use super::transaction::Transaction;
use super::{Error, FILE_LIST, Output};

/// How a file of a folder differs from what [`Output::write`] would leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Difference {
    /// It does not exist yet.
    Missing,
    /// rankwire wrote it, and would now write something else.
    Outdated,
    /// rankwire wrote it, and needs it no more.
    Stale,
    /// rankwire wrote it, and the user has changed it since.
    Edited,
    /// rankwire did not write it, but needs its name.
    Foreign,
    /// A new project needs its name.
    Existing,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Missing => "is missing",
            Self::Outdated => "is out of date",
            Self::Stale => "is no longer needed",
            Self::Edited => "has been edited since rankwire wrote it",
            Self::Existing => "exists",
            Self::Foreign => "was not written by rankwire",
        })
    }
}

/// The files that differ, by their paths within the folder.
pub type Differences = BTreeMap<String, Difference>;

impl Output {
    /// Compares with `folder`, and changes nothing. The folder is current if nothing differs.
    pub fn compare(&self, folder: &Path) -> Result<Differences, Error> {
        self.differences(folder, &Manifest::read(folder)?)
    }

    /// Makes `folder` current, and returns how it differed. On an error it is left as it was.
    pub fn write(&self, folder: &Path) -> Result<Differences, Error> {
        let mut transaction = Transaction::default();
        transaction.create_folder(folder)?;
        // Two commands with one folder take turns, where the file system can make them.
        let _lock = File::open(folder).inspect(|folder| drop(folder.lock()));
        self.update(folder, transaction)
    }

    fn update(&self, folder: &Path, mut transaction: Transaction) -> Result<Differences, Error> {
        let old = Manifest::read(folder)?;
        let differences = self.differences(folder, &old)?;
        let mut obstacles = differences.clone();
        obstacles.retain(|_, how| matches!(how, Difference::Edited | Difference::Foreign));
        if !obstacles.is_empty() {
            let folder = folder.to_owned();
            return Err(Error::InTheWay { folder, obstacles });
        }
        let contents = self.contents();
        let new = Manifest::of(&contents);
        if differences.is_empty() && new == old {
            return Ok(differences);
        }

        // If the process is killed between these steps, the folder has no list of files, so it is
        // not taken for whole, and its manifest owns both the old files and the new.
        let (both, new) = (new.joined(old).to_string(), new.to_string());
        let wanted = |path: &str| contents.get(path).copied();
        let changed = differences.keys().filter(|path| *path != FILE_LIST);
        let mut steps = vec![(manifest::NAME, Some(both.as_bytes())), (FILE_LIST, None)];
        steps.extend(changed.map(|path| (path.as_str(), wanted(path))));
        steps.extend([
            (manifest::NAME, Some(new.as_bytes())),
            (FILE_LIST, wanted(FILE_LIST)),
        ]);
        transaction.apply(folder, &steps)?;
        transaction.commit();
        Ok(differences)
    }

    fn differences(&self, folder: &Path, manifest: &Manifest) -> Result<Differences, Error> {
        let mut differences = Differences::new();
        let contents = self.contents();
        for (&path, bytes) in &contents {
            let difference = match Occupant::of(&folder.join(path))? {
                Occupant::Nothing => Difference::Missing,
                Occupant::File(digest) if digest == manifest::digest(bytes) => continue,
                Occupant::File(digest) if manifest.owns(path, digest) => Difference::Outdated,
                _ if manifest.paths().any(|written| written == path) => Difference::Edited,
                _ => Difference::Foreign,
            };
            differences.insert(path.to_owned(), difference);
        }
        for path in manifest.paths() {
            if !contents.contains_key(path)
                && let Occupant::File(digest) = Occupant::of(&folder.join(path))?
                && manifest.owns(path, digest)
            {
                differences.insert(path.to_owned(), Difference::Stale);
            }
        }
        Ok(differences)
    }
}

/// What has a path.
enum Occupant {
    Nothing,
    File(blake3::Hash),
    /// A folder, a link or a device, none of which rankwire writes.
    Other,
}

impl Occupant {
    fn of(path: &Path) -> Result<Self, Error> {
        let occupant = match fs::symlink_metadata(path) {
            Ok(found) if found.is_file() => {
                fs::read(path).map(|b| Self::File(manifest::digest(&b)))
            }
            Ok(_) => Ok(Self::Other),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Self::Nothing),
            Err(cause) => Err(cause),
        };
        occupant.map_err(Error::at(path))
    }
}

impl Error {
    /// For `map_err`: blames an I/O error on `path`, or on the file that is where its folder belongs.
    pub(super) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| match path.ancestors().find(|p| p.exists() && !p.is_dir()) {
            Some(file) if cause.kind() == ErrorKind::NotADirectory => Self::NotAFolder(file.into()),
            _ => Self::Io {
                path: PathBuf::from(path),
                cause,
            },
        }
    }
}
