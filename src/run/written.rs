//! Files that the user asks for, none of which is left half written.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::Error;

/// Fails now if `path` could not be written after a long build or run. It leaves no trace.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    let open = |new| File::options().append(true).create_new(new).open(path);
    let checked = match fs::metadata(path) {
        // Opening a pipe would wait for its reader, and closing it would send that reader away.
        Ok(found) if !found.is_file() && !found.is_dir() => Ok(()),
        Ok(_) => open(false).map(drop),
        Err(_) if path.is_symlink() => Ok(()),
        Err(_) => open(true).and_then(|_| fs::remove_file(path)),
    };
    checked.map_err(unwritable(path))
}

/// Writes a file, which keeps its old contents if that fails. What cannot be replaced, such as a pipe,
/// a link or a mounted file, is written in place.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("report.json");
/// rankwire::run::write_whole(&path, "{}")?;
/// assert_eq!(std::fs::read(path)?, b"{}");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_whole(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    check_writable(path)?;
    let contents = contents.as_ref();
    let replaced = match path.symlink_metadata() {
        Ok(old) if !old.is_file() => return fs::write(path, contents).map_err(unwritable(path)),
        old => replace(path, contents, old.ok().map(|old| old.permissions())),
    };
    let written = replaced.or_else(|cause| match cause.kind() {
        ErrorKind::PermissionDenied | ErrorKind::ResourceBusy => fs::write(path, contents),
        _ => Err(cause),
    });
    written.map_err(unwritable(path))
}

/// For `map_err`, where a file grows as a run goes on: removes what there is of it.
pub(super) fn abandon(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| {
        rankwire_sim::discard(path);
        unwritable(path)(cause)
    }
}

pub(super) fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Unwritable {
        path: path.to_owned(),
        cause,
    }
}

/// Writes a draft beside `path`, and renames it.
fn replace(path: &Path, contents: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    let builder = builder.permissions(Permissions::from_mode(0o666));
    let draft = builder.tempfile_in(path.parent().unwrap_or(path));
    // Its own message would name the draft.
    let mut draft = draft.map_err(|cause| cause.kind())?;
    let file = draft.as_file_mut();
    permissions.map(|it| file.set_permissions(it)).transpose()?;
    file.write_all(contents)?;
    Ok(draft.persist(path).map(drop)?)
}
