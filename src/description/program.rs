//! Checks that a path names a program, without building it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Error, Fault};
use crate::firmware::{Form, Program};
use crate::prose::{nearest, quoted};

/// Returns the path of the program that `written` names, starting from `folder`.
pub(super) fn find(folder: &Path, written: &Path) -> Result<PathBuf, Error> {
    let (path, forms) = (folder.join(written), &format!("name {}", Form::ALL));
    let refuse = |what: &str, advice: &str| {
        let name = quoted(&written.to_string_lossy());
        Err(Fault::NoProgram.error(format!("the program {name} {what}"), advice))
    };
    match fs::metadata(&path) {
        _ if written.as_os_str().is_empty() => refuse("has no name", forms),
        Ok(_) if Program::is_at(&path) => Ok(path),
        Ok(found) if found.is_dir() => refuse("is a folder without a Cargo.toml", forms),
        Ok(_) => refuse("is not of a sort that rankwire builds", forms),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => refuse(
            "does not exist",
            &advice_on_absent(&path, written, Program::is_at),
        ),
        Err(cause) => refuse(&format!("cannot be read: {cause}"), forms),
    }
}

/// `suits` says which of its neighbours could have been meant.
pub(super) fn advice_on_absent(path: &Path, written: &Path, suits: fn(&Path) -> bool) -> String {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let neighbours = path.parent().and_then(|folder| folder.read_dir().ok());
    let mut programs: Vec<_> = (neighbours.into_iter().flatten().flatten())
        .filter(|entry| suits(&entry.path()))
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    programs.sort();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match nearest(&name, programs) {
        Some(name) => {
            let meant = written.with_file_name(name);
            format!("did you mean {}?", quoted(&meant.to_string_lossy()))
        }
        None => format!("create {}, or correct the path", path.display()),
    }
}
