//! Measures, trims and clears the cache.
//!
//! A process holds a shared lock on the cache from its first use to its end, and only the sole
//! holder deletes anything. It deletes only entries, which it knows by their lock files, so a cache
//! may share its folder with other things.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use super::{Cache, DIGITS, Error, remove};

const USERS: &str = ".rankwire-users";
/// It exists if something has been built since the cache was last within its limit.
const GROWN: &str = ".rankwire-grown";
/// An entry is spared for so long after its last use: `rankwire cc` leaves GCC to read entries
/// without the lock.
const GRACE: Duration = Duration::from_secs(600);

/// This process's lock on each cache that it has used.
static HELD: Mutex<BTreeMap<PathBuf, File>> = Mutex::new(BTreeMap::new());

impl Cache {
    /// The bytes of its entries.
    pub fn size(&self) -> u64 {
        self.entries().map(|entry| size(&entry)).sum()
    }

    /// Deletes every entry. It refuses if a process, even this one, has used the cache and still
    /// runs.
    pub fn clear(&self) -> Result<(), Error> {
        if !self.root.exists() {
            return Ok(());
        }
        let users = self.users().map_err(Error::at(&self.root))?;
        match users.try_lock() {
            Ok(()) => self.entries().try_for_each(|entry| evict(&entry)),
            Err(TryLockError::WouldBlock) => Err(Error::InUse(self.root.clone())),
            Err(TryLockError::Error(cause)) => Err(Error::at(&self.root)(cause)),
        }
    }

    /// Its failures are ignored, so that a cache that cannot be written still serves what it has.
    pub(super) fn note_use(&self, entry: &Path) {
        _ = File::open(entry).and_then(|folder| folder.set_modified(SystemTime::now()));
        let mut held = HELD.lock().unwrap_or_else(PoisonError::into_inner);
        if !held.contains_key(&self.root) {
            held.extend(self.join().map(|users| (self.root.clone(), users)));
        }
    }

    pub(super) fn note_growth(&self) {
        _ = File::create(self.root.join(GROWN));
    }

    fn join(&self) -> io::Result<File> {
        fs::create_dir_all(&self.root)?;
        let users = self.users()?;
        if self.root.join(GROWN).exists() && users.try_lock().is_ok() {
            _ = self.trim();
            users.unlock()?;
        }
        users.lock_shared()?;
        Ok(users)
    }

    fn users(&self) -> io::Result<File> {
        let mut options = File::options();
        (options.read(true).append(true).create(true)).open(self.root.join(USERS))
    }

    /// Evicts the least recently used entries that exceed the limit, and what dead builds left.
    fn trim(&self) -> Result<(), Error> {
        let (mut entries, now) = (Vec::new(), SystemTime::now());
        for entry in self.entries() {
            remove(&entry.with_extension("partial"))?;
            match entry.metadata().and_then(|it| it.modified()) {
                Ok(used) => entries.push((used, size(&entry), entry)),
                Err(_) => evict(&entry)?,
            }
        }
        entries.sort();
        let mut total: u64 = entries.iter().map(|(_, bytes, _)| bytes).sum();
        for (used, bytes, entry) in entries {
            if total > self.limit && used + GRACE < now {
                evict(&entry)?;
                total -= bytes;
            }
        }
        match total > self.limit {
            true => Ok(()),
            false => remove(&self.root.join(GROWN)),
        }
    }

    /// Every entry that has been begun.
    fn entries(&self) -> impl Iterator<Item = PathBuf> {
        let files = WalkDir::new(&self.root).min_depth(2).max_depth(2);
        files.into_iter().flatten().filter_map(|file| {
            let name = file.file_name().to_str()?.strip_suffix(".lock")?;
            let is_digest = name.len() == DIGITS && name.bytes().all(|c| c.is_ascii_hexdigit());
            is_digest.then(|| file.path().with_extension(""))
        })
    }
}

/// The lock file goes last, so that an interrupted eviction is taken up again.
fn evict(entry: &Path) -> Result<(), Error> {
    (["", "partial", "lock"].iter()).try_for_each(|part| remove(&entry.with_extension(part)))
}

fn size(entry: &Path) -> u64 {
    let folders = [entry.to_owned(), entry.with_extension("partial")];
    let files = folders.into_iter().flat_map(WalkDir::new).flatten();
    let files = files.filter(|file| file.file_type().is_file());
    files.flat_map(|it| it.metadata()).map(|it| it.len()).sum()
}
