//! The one folder that programs may reach, and the files that they have open in it.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, File, OpenOptions};
use rankwire_protocol::Rank;
use rankwire_protocol::host::{Errno, FIRST_FILE, MAX_FILES, flags};
use rankwire_sim::cosim::Console;

use crate::prose::quoted;
use crate::run::Error;

/// No path leads out of it, by `..` or by a link.
pub(in crate::run) struct Folder {
    handle: Dir,
    /// Its absolute path, as given and without links.
    names: [PathBuf; 2],
}

impl Folder {
    pub(in crate::run) fn open(path: &Path) -> Result<Self, Error> {
        let open = || {
            Ok(Self {
                handle: Dir::open_ambient_dir(path, cap_std::ambient_authority())?,
                names: [std::path::absolute(path)?, path.canonicalize()?],
            })
        };
        open().map_err(|cause| Error::NoFolder {
            path: path.to_owned(),
            cause,
        })
    }
}

pub(super) struct Files {
    folder: Option<Folder>,
    open: BTreeMap<(Rank, u32), File>,
    has_advised: bool,
}

impl Files {
    pub(super) fn new(folder: Option<Folder>) -> Self {
        Self {
            folder,
            open: BTreeMap::new(),
            has_advised: false,
        }
    }

    /// `path` from the folder. The first program to need one that is missing has the user told.
    pub(super) fn place(
        &mut self,
        rank: Rank,
        path: &Path,
        console: &mut dyn Console,
    ) -> Result<PathBuf, Errno> {
        let Some(folder) = &self.folder else {
            if !std::mem::replace(&mut self.has_advised, true) {
                let path = quoted(&path.to_string_lossy());
                console.display(&format!(
                    "warning: rank {rank} cannot reach {path}: give a folder with --files DIR\n"
                ));
            }
            return Err(Errno::Denied);
        };
        let within = (folder.names.iter()).find_map(|name| path.strip_prefix(name).ok());
        Ok(within.map_or(path.to_owned(), |rest| Path::new(".").join(rest)))
    }

    pub(super) fn within<T>(&self, action: impl FnOnce(&Dir) -> io::Result<T>) -> Result<T, Errno> {
        action(&self.folder.as_ref().ok_or(Errno::Denied)?.handle).map_err(errno)
    }

    /// Gives the lowest descriptor that `rank` has free.
    pub(super) fn open(&mut self, rank: Rank, path: &Path, how: u32) -> Result<u32, Errno> {
        let mut descriptors = (FIRST_FILE..).take(MAX_FILES);
        let free = descriptors.find(|&it| !self.open.contains_key(&(rank, it)));
        let descriptor = free.ok_or(Errno::TooManyFiles)?;
        let has = |flag| how & flag != 0;
        let mut options = OpenOptions::new();
        options
            .read(!has(flags::WRITE_ONLY))
            .write(has(flags::WRITE_ONLY | flags::READ_WRITE))
            .append(has(flags::APPEND))
            .truncate(has(flags::TRUNCATE))
            .create(has(flags::CREATE))
            .create_new(has(flags::CREATE) && has(flags::EXCLUSIVE));
        let file = self.within(|folder| folder.open_with(path, &options))?;
        self.open.insert((rank, descriptor), file);
        Ok(descriptor)
    }

    pub(super) fn get(&mut self, rank: Rank, descriptor: u32) -> Result<&mut File, Errno> {
        (self.open.get_mut(&(rank, descriptor))).ok_or(Errno::BadDescriptor)
    }

    pub(super) fn close(&mut self, rank: Rank, descriptor: u32) -> Result<(), Errno> {
        (self.open.remove(&(rank, descriptor)).map(drop)).ok_or(Errno::BadDescriptor)
    }
}

pub(super) fn errno(error: io::Error) -> Errno {
    match error.kind() {
        ErrorKind::NotFound => Errno::NotFound,
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Errno::Denied,
        ErrorKind::AlreadyExists => Errno::Exists,
        ErrorKind::NotADirectory => Errno::NotFolder,
        ErrorKind::IsADirectory => Errno::IsFolder,
        ErrorKind::InvalidInput | ErrorKind::InvalidFilename => Errno::Invalid,
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Errno::NoSpace,
        _ => Errno::Io,
    }
}
