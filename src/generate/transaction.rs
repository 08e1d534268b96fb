//! Changes to files that are undone unless all of them succeed.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::Error;

/// Undoes its changes when it is dropped, unless it was committed.
#[derive(Default)]
pub(super) struct Transaction {
    done: Vec<Change>,
    /// Holds new files until their turn, and old ones until the commit.
    stage: Option<TempDir>,
}

enum Change {
    Created { folder: PathBuf },
    Moved { from: PathBuf, to: PathBuf },
}

impl Transaction {
    /// Creates `folder`, and those above it, where they are missing.
    pub(super) fn create_folder(&mut self, folder: &Path) -> Result<(), Error> {
        let missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
        let missing: Vec<_> = folder.ancestors().take_while(missing).collect();
        let created = missing.iter().rev().map(|&folder| Change::Created {
            folder: folder.to_owned(),
        });
        self.done.extend(created);
        if folder.is_file() {
            return Err(Error::NotAFolder(folder.to_owned()));
        }
        fs::create_dir_all(folder).map_err(Error::at(folder))
    }

    /// Gives each path within `folder` its text, or deletes it if it has none, in order.
    ///
    /// All texts are on the disk before the first file changes, so a full disk changes none.
    pub(super) fn apply(
        &mut self,
        folder: &Path,
        steps: &[(&str, Option<&[u8]>)],
    ) -> Result<(), Error> {
        let stage = TempDir::with_prefix_in(".rankwire-", folder).map_err(Error::at(folder))?;
        let stage = self.stage.insert(stage).path().to_owned();
        let staged = |step: usize, age: &str| stage.join(format!("{step}.{age}"));
        for (step, &(path, text)) in steps.iter().enumerate() {
            let written = text.map_or(Ok(()), |text| fs::write(staged(step, "new"), text));
            written.map_err(Error::at(&folder.join(path)))?;
        }
        for (step, &(path, text)) in steps.iter().enumerate() {
            let path = folder.join(path);
            if path.exists() {
                let moved = self.rename(&path, &staged(step, "old"));
                moved.map_err(Error::at(&path))?;
            }
            if text.is_some() {
                self.create_folder(path.parent().unwrap_or(folder))?;
                let moved = self.rename(&staged(step, "new"), &path);
                moved.map_err(Error::at(&path))?;
            }
        }
        Ok(())
    }

    fn rename(&mut self, from: &Path, to: &Path) -> std::io::Result<()> {
        fs::rename(from, to)?;
        let (from, to) = (from.to_owned(), to.to_owned());
        self.done.push(Change::Moved { from, to });
        Ok(())
    }

    pub(super) fn commit(mut self) {
        self.done.clear();
    }
}

/// Does what it can: the error that caused the undoing is the one to report.
impl Drop for Transaction {
    fn drop(&mut self) {
        for change in self.done.iter().rev() {
            if let Change::Moved { from, to } = change {
                let _ = fs::rename(to, from);
            }
        }
        self.stage = None;
        for change in self.done.iter().rev() {
            if let Change::Created { folder } = change {
                let _ = fs::remove_dir(folder);
            }
        }
    }
}
