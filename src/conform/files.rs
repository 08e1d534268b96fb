//! A design as simulators are told of one: files, file lists, include folders and macros.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::Error;
use crate::Size;
use crate::plan::Module;
use crate::prose::quoted;

/// The longest file list, and the most that one design may have.
const MAX_LIST: Size = Size::kib(1024);
const MAX_LISTS: usize = 256;

/// A top module and its sources.
#[derive(Clone, Debug)]
pub(crate) struct Design {
    pub(super) module: Module,
    lists: usize,
}

impl Design {
    /// One without files yet. It opens data files from the working folder, or beside its sources.
    pub(crate) fn new(top: &str) -> Self {
        Self {
            module: Module {
                name: top.into(),
                folder: ".".into(),
                ..Module::default()
            },
            lists: 0,
        }
    }

    /// Adds a source, or all that a list names if the file ends in `.f`.
    pub(crate) fn file(&mut self, path: &Path) -> Result<(), Error> {
        if path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("f"))
        {
            return self.list(path);
        }
        if !self.module.sources.iter().any(|known| known == path) {
            self.module.sources.push(path.into());
        }
        Ok(())
    }

    /// Adds a folder in which to seek included files.
    pub(crate) fn include(&mut self, folder: PathBuf) {
        self.module.includes.push(folder);
    }

    /// Defines a macro, from `NAME` or `NAME=TEXT`.
    pub(crate) fn define(&mut self, definition: &str) {
        let (name, text) = definition.split_once('=').unwrap_or((definition, "1"));
        self.module.defines.insert(name.into(), text.into());
    }

    /// Sets a parameter of the top module to a Verilog literal.
    pub(crate) fn parameter(&mut self, name: &str, value: &str) {
        self.module.parameters.insert(name.into(), value.into());
    }

    /// Adds all that a list names. Its paths start from its own folder, or else the working one.
    pub(crate) fn list(&mut self, path: &Path) -> Result<(), Error> {
        let blame = |cause| Error::List {
            path: path.into(),
            cause,
        };
        let refuse = |why: String| Err(blame(io::Error::other(why)));
        self.lists += 1;
        if self.lists > MAX_LISTS {
            return refuse(format!("lists name each other more than {MAX_LISTS} times"));
        }
        let words = words(path).map_err(blame)?;
        let place = |name: &str| {
            let beside = path.with_file_name("").join(name);
            if beside.exists() || !Path::new(name).exists() {
                beside
            } else {
                name.into()
            }
        };
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let (option, joined) = word.split_at_checked(2).unwrap_or((word, ""));
            if let Some(folders) = word.strip_prefix("+incdir+") {
                folders
                    .split_terminator('+')
                    .for_each(|folder| self.include(place(folder)));
            } else if let Some(macros) = word.strip_prefix("+define+") {
                macros.split_terminator('+').for_each(|it| self.define(it));
            } else if ["-I", "-D"].contains(&option) || ["-f", "-F", "-v"].contains(&word) {
                let Some(value) = Some(joined)
                    .filter(|it| !it.is_empty())
                    .or_else(|| words.next())
                else {
                    return refuse(format!("nothing follows its last `{word}`"));
                };
                match option {
                    "-I" => self.include(place(value)),
                    "-D" => self.define(value),
                    "-v" => self.file(&place(value))?,
                    _ => self.list(&place(value))?,
                }
            } else if word.starts_with(['-', '+']) {
                return refuse(format!(
                    "it has {}, but may have only files, +incdir+, +define+, -I, -D, -v, -f and -F",
                    quoted(word)
                ));
            } else {
                self.file(&place(word))?;
            }
        }
        Ok(())
    }
}

/// A list's words, without its comments.
fn words(path: &Path) -> io::Result<Vec<String>> {
    let limit = u64::from(MAX_LIST.bytes());
    let text = io::read_to_string(File::open(path)?.take(limit + 1))?;
    if text.len() as u64 > limit {
        return Err(io::Error::other(format!("it is longer than {MAX_LIST}")));
    }
    let mut words = Vec::new();
    for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
        let starts_comment = |at: &usize| {
            line[..*at]
                .chars()
                .next_back()
                .is_none_or(char::is_whitespace)
        };
        let end = line
            .match_indices("//")
            .map(|(at, _)| at)
            .find(starts_comment);
        // Verilog's literals, such as 8'hff, are no quotations.
        let line = line[..end.unwrap_or(line.len())]
            .replace('\\', "/")
            .replace('\'', "\\'");
        let open = || io::Error::other(format!("line {number} has an unclosed quotation mark"));
        words.extend(shlex::split(&line).ok_or_else(open)?);
    }
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_file_lists_are_read_or_refused() {
        let list =
            "// a list\n+incdir+a+b\n+define+W=8'hff+X\n-I c -DY=2\n-v d.v\n\"e f.sv\" g.v\n";
        rankwire_mutator::fuzz_file("files.f", &[list], |file| {
            Design::new("top").list(file).is_ok()
        });
    }
}
