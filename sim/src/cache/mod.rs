//! A cache of build products, addressed by the content of whatever they were built from.
//!
//! An entry is a folder. It appears whole or not at all, is built once however many threads and
//! processes want it, and is rebuilt if a file in it was changed or lost. `upkeep` holds the cache
//! to its limit.

mod upkeep;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::variable;

/// The file in each entry that holds the digest of the others.
const SEAL: &str = ".seal";
/// The hexadecimal digits of an entry's name.
const DIGITS: usize = 32;
/// In bytes, unless `RANKWIRE_CACHE_LIMIT` gives another.
const DEFAULT_LIMIT: u64 = 4 << 30;

/// Why the cache cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nowhere to put the cache.
    #[error("this user has no cache folder; set RANKWIRE_CACHE to a folder for build products")]
    NoFolder,
    /// `RANKWIRE_CACHE_LIMIT` has this value.
    #[error("RANKWIRE_CACHE_LIMIT is {0:?}, which is no size; write one such as 10GiB")]
    Limit(String),
    /// It cannot be cleared now.
    #[error("the build cache {0} is in use; try again when no other rankwire is running")]
    InUse(PathBuf),
    /// A file or folder of the cache could not be read or written.
    #[error("cannot use {path} in the build cache: {cause}; RANKWIRE_CACHE chooses another folder")]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl Error {
    /// For `map_err`: blames an I/O error on `path`.
    #[doc(hidden)]
    pub fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        move |cause| Self::Io { path, cause }
    }
}

/// Names an entry. Add everything that its content depends on, tool versions included.
#[derive(Clone, Debug)]
pub struct Key {
    kind: &'static str,
    hasher: blake3::Hasher,
}

impl Key {
    /// Starts a key. `kind` names the subfolder that holds entries of this sort.
    pub fn new(kind: &'static str) -> Self {
        let hasher = blake3::Hasher::new();
        Self { kind, hasher }
    }

    /// Adds one input. Order and boundaries count: `"ab", "c"` differs from `"a", "bc"`.
    #[must_use]
    pub fn with(mut self, input: impl AsRef<[u8]>) -> Self {
        self.hasher.update(blake3::hash(input.as_ref()).as_bytes());
        self
    }

    /// Adds a list as one input.
    #[must_use]
    pub fn with_all(self, inputs: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let list = inputs.into_iter().fold(Self::new(self.kind), Self::with);
        self.with(list.hasher.finalize().as_bytes())
    }
}

/// A folder of build products, which any number of processes may share.
#[derive(Clone, Debug)]
pub struct Cache {
    root: PathBuf,
    limit: u64,
}

impl Cache {
    /// The cache in `RANKWIRE_CACHE`, or else in the user's cache folder.
    pub fn open() -> Result<Self, Error> {
        match variable("RANKWIRE_CACHE") {
            Some(root) => Self::at(root),
            None => Self::at(dirs::cache_dir().ok_or(Error::NoFolder)?.join("rankwire")),
        }
    }

    /// The cache in `root`, which is made when first needed.
    pub fn at(root: impl AsRef<Path>) -> Result<Self, Error> {
        let root = root.as_ref();
        let root = std::path::absolute(root).map_err(Error::at(root))?;
        let limit = variable("RANKWIRE_CACHE_LIMIT").map_or(Ok(DEFAULT_LIMIT), |text| {
            let (text, binary) = (
                text.to_string_lossy(),
                parse_size::Config::new().with_binary(),
            );
            (binary.parse_size(text.trim())).map_err(|_| Error::Limit(text.to_string()))
        })?;
        Ok(Self { root, limit })
    }

    /// The bytes to which it is trimmed: `RANKWIRE_CACHE_LIMIT`, or else 4 GiB.
    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// The cache's folder, as an absolute path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Returns the folder of the entry named by `key`, calling `build` first if it is missing or
    /// damaged. Nothing may be written there afterwards.
    ///
    /// `build` fills an empty folder that is then renamed, so its products must not depend on
    /// their own path. It may ask for other entries. A failure is not cached.
    #[doc(hidden)]
    pub fn entry<E: From<Error>>(
        &self,
        key: &Key,
        build: impl FnOnce(&Path) -> Result<(), E>,
    ) -> Result<PathBuf, E> {
        let entry = self.place(key);
        if is_intact(&entry) {
            return Ok(entry);
        }
        let _lock = self.lock(&entry)?;
        if is_intact(&entry) {
            return Ok(entry);
        }

        // The lock makes a fixed name safe, and so an interrupted build's files get cleared away.
        let partial = entry.with_extension("partial");
        remove(&partial)?;
        fs::create_dir(&partial).map_err(Error::at(&partial))?;
        let seal = || {
            let digest = digest(&partial);
            let sealed = digest.and_then(|it| fs::write(partial.join(SEAL), it.as_bytes()));
            Ok(sealed.map_err(Error::at(&partial))?)
        };
        if let Err(error) = build(&partial).and_then(|()| seal()) {
            remove(&partial)?;
            return Err(error);
        }
        remove(&entry)?;
        fs::rename(&partial, &entry).map_err(Error::at(&entry))?;
        Ok(entry)
    }

    /// A folder for a tool that keeps its own products current, as Cargo does. It is the caller's
    /// alone until the file is dropped.
    #[doc(hidden)]
    pub fn workshop(&self, key: &Key) -> Result<(PathBuf, File), Error> {
        let folder = self.place(key);
        let lock = self.lock(&folder)?;
        fs::create_dir_all(&folder).map_err(Error::at(&folder))?;
        Ok((folder, lock))
    }

    /// Where an entry belongs. It will not be evicted while this process lives.
    fn place(&self, key: &Key) -> PathBuf {
        let name = &key.hasher.finalize().to_hex()[..DIGITS];
        let entry = self.root.join(key.kind).join(name);
        self.note_use(&entry);
        entry
    }

    /// Waits for the right to write `entry`, which lasts until the file is dropped or the process
    /// dies.
    fn lock(&self, entry: &Path) -> Result<File, Error> {
        let (shelf, path) = (
            entry.parent().unwrap_or(entry),
            entry.with_extension("lock"),
        );
        fs::create_dir_all(shelf).map_err(Error::at(shelf))?;
        self.note_growth();
        let lock = File::create(&path).and_then(|file| file.lock().map(|()| file));
        lock.map_err(Error::at(&path))
    }
}

fn remove(folder: &Path) -> Result<(), Error> {
    let removed = if folder.is_dir() {
        fs::remove_dir_all(folder)
    } else {
        fs::remove_file(folder)
    };
    match removed {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::at(folder)(cause)),
        _ => Ok(()),
    }
}

fn is_intact(entry: &Path) -> bool {
    fs::read(entry.join(SEAL))
        .is_ok_and(|seal| digest(entry).is_ok_and(|digest| digest == seal[..]))
}

/// Hashes the names and contents of everything under `path`, but for the seal.
fn digest(path: &Path) -> io::Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    if path.is_dir() {
        let mut names = fs::read_dir(path)?
            .map(|child| Ok(child?.file_name()))
            .collect::<io::Result<Vec<_>>>()?;
        names.sort();
        for name in names.iter().filter(|name| *name != SEAL) {
            hasher.update(name.as_encoded_bytes());
            hasher.update(digest(&path.join(name))?.as_bytes());
        }
    } else {
        hasher.update_reader(File::open(path)?)?;
    }
    Ok(hasher.finalize())
}
