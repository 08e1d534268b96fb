//! From a file to text, and from text to TOML.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use toml::de::DeTable;

use super::{Error, Fault};
use crate::Size;

/// The longest file.
const MAX_LENGTH: Size = Size::kib(256);

/// What a file is meant to be, in the words of messages.
pub(super) struct Subject {
    pub(super) name: &'static str,
    /// A name that such a file might have.
    pub(super) example: &'static str,
    /// Advice for a line that is not TOML.
    pub(super) syntax: &'static str,
}

const DESCRIPTION: Subject = Subject {
    name: "system description",
    example: "system.toml",
    syntax: "a description is TOML: each line is `key = value`, [network] or [[ranks]], \
             and text, sizes and paths go in straight quotes",
};

fn refuse(cause: &str, advice: &str) -> Result<String, Error> {
    Err(Fault::Unreadable.error(cause, advice))
}

pub(super) fn read(file: &Path) -> Result<String, Error> {
    let within = file.join("system.toml");
    if within.is_file() {
        let advice = format!("did you mean {}?", within.display());
        return refuse("this is a folder", &advice);
    }
    if crate::firmware::Program::is_at(file) {
        let advice = "`rankwire run -n N PROGRAM` runs a program without one";
        return refuse("this is a program, not a system description", advice);
    }
    let extension = file.extension().unwrap_or_default();
    if ["v", "sv"]
        .iter()
        .any(|it| extension.eq_ignore_ascii_case(it))
    {
        let advice = "give the description that lists it under `sources`";
        return refuse("this is Verilog, not a system description", advice);
    }
    read_as(file, &DESCRIPTION)
}

pub(super) fn read_as(file: &Path, subject: &Subject) -> Result<String, Error> {
    let Subject { name, example, .. } = subject;
    let limit = u64::from(MAX_LENGTH.bytes());
    let advice = &format!("give the path of a {name}, such as {example}");
    match File::open(file).and_then(|file| io::read_to_string(file.take(limit + 1))) {
        Ok(text) if text.len() as u64 <= limit => Ok(text),
        Ok(_) => refuse(&format!("a {name} is at most {MAX_LENGTH} long"), advice),
        Err(cause) => match cause.kind() {
            ErrorKind::NotFound => refuse("no such file", advice),
            ErrorKind::IsADirectory => refuse("this is a folder", advice),
            ErrorKind::InvalidData => refuse(
                "this is not UTF-8 text",
                &format!("if it is a {name}, save it as UTF-8"),
            ),
            _ => refuse(&format!("cannot be read: {cause}"), advice),
        },
    }
}

pub(super) fn parse(text: &str) -> Result<DeTable<'_>, Error> {
    parse_as(text, &DESCRIPTION)
}

pub(super) fn parse_as<'a>(text: &'a str, subject: &Subject) -> Result<DeTable<'a>, Error> {
    let document = DeTable::parse(text).map_err(|error| {
        let span = error.span().unwrap_or_default();
        let (before, after) = text.split_at(text.floor_char_boundary(span.start));
        let line = before.rsplit('\n').take(1).chain(after.lines().take(1));
        let advice = advice(&line.collect::<String>(), subject);
        Fault::Syntax.error(error.message(), advice).at(span)
    })?;
    Ok(document.into_inner())
}

/// What is likeliest to mend a line that is not TOML.
fn advice(line: &str, subject: &Subject) -> String {
    match line.chars().find(|&c| c.is_whitespace() && !c.is_ascii()) {
        Some(space) => format!(
            "this line holds U+{:04X}, which only looks like a space: type a plain one",
            u32::from(space)
        ),
        None if line.contains('\\') => {
            "write paths with `/`: in TOML, `\\` starts an escape".into()
        }
        None => subject.syntax.into(),
    }
}
