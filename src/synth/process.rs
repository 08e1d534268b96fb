//! Runs one tool of the flow, and reads what it leaves.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, LineWriter, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use rankwire_sim::cache;
use rankwire_sim::tools::{Failed, tether};
use serde::de::DeserializeOwned;

use super::{Error, Step};

/// The file that keeps all that a tool printed.
pub(super) const LOG: &str = "log";
/// So many of its last lines explain a failure that it does not call an error.
const TAIL: usize = 12;

/// The stages of a tool's work, in order, each after a phrase with which its log announces it.
pub(super) struct Stages {
    pub(super) tool: &'static str,
    pub(super) first: &'static str,
    pub(super) later: &'static [(&'static str, &'static str)],
}

/// Runs `command` in `folder`, with relative paths only: YoWASP's tools have their own `/tmp`.
pub(super) fn run(
    mut command: Command,
    folder: &Path,
    stages: &Stages,
    progress: &mut dyn FnMut(Step),
) -> Result<(), Failed> {
    let program = command.get_program().into();
    tether(&mut command)
        .current_dir(folder)
        .stdin(Stdio::null());
    progress(Step::Running(stages.tool, stages.first));
    let (mut later, mut errors, mut tail) = (stages.later, Vec::new(), VecDeque::new());
    let ended = follow(command, &folder.join(LOG), |line| {
        if let Some(index) = later.iter().position(|(phrase, _)| line.contains(phrase)) {
            progress(Step::Running(stages.tool, later[index].1));
            later = &later[index + 1..];
        }
        errors.extend((line.contains("ERROR:") && errors.len() < TAIL).then(|| line.to_owned()));
        tail.push_back(line.to_owned());
        tail.drain(..tail.len().saturating_sub(TAIL));
    });
    let message = match ended {
        Ok(status) if status.success() => return Ok(()),
        Ok(_) if !errors.is_empty() => errors.join("\n"),
        Ok(status) => format!("{}\n{status}", Vec::from(tail).join("\n")),
        Err(cause) => cause.to_string(),
    };
    Err(Failed { program, message })
}

fn follow(mut command: Command, log: &Path, mut read: impl FnMut(&str)) -> io::Result<ExitStatus> {
    let mut log = LineWriter::new(File::create(log)?);
    let (reader, writer) = io::pipe()?;
    let mut child = command.stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // Its copies of the pipe would keep that open for ever.
    drop(command);
    let copied = BufReader::new(reader).split(b'\n').try_for_each(|line| {
        let line = String::from_utf8_lossy(&line?).into_owned();
        read(&line);
        writeln!(log, "{line}")
    });
    let status = child.wait();
    copied.and(log.flush()).and(status)
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    Ok(fs::read(path).map_err(cache::Error::at(path))?)
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    serde_json::from_slice(&read(path)?).map_err(|cause| Error::Unreadable {
        path: path.to_owned(),
        cause: cause.to_string(),
    })
}

/// Gives a tool its inputs in a folder of their own within `entry`, and keeps only its log and its
/// `products`.
pub(super) fn in_scratch<'a>(
    entry: &Path,
    inputs: impl IntoIterator<Item = (&'a str, &'a [u8])>,
    products: &[&str],
    run: impl FnOnce(&Path) -> Result<(), Error>,
) -> Result<(), Error> {
    let scratch = entry.join("scratch");
    for (path, contents) in inputs {
        let path = scratch.join(path);
        let parent = fs::create_dir_all(path.parent().unwrap_or(&scratch));
        (parent.and_then(|()| fs::write(&path, contents))).map_err(cache::Error::at(&path))?;
    }
    run(&scratch)?;
    for name in products.iter().chain(&[LOG]) {
        let made = scratch.join(name);
        fs::rename(&made, entry.join(name)).map_err(cache::Error::at(&made))?;
    }
    Ok(fs::remove_dir_all(&scratch).map_err(cache::Error::at(&scratch))?)
}
