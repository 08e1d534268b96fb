//! Reads the users' text files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::Error;

const MAX_BYTES: u64 = 1 << 30;
/// No more of a word is quoted.
const QUOTED: usize = 40;

/// A file's text. Bytes that are not UTF-8 do no harm in a comment, and make no number.
pub(crate) fn text(file: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read = File::open(file).and_then(|it| it.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::at(file, None, cause))? as u64 > MAX_BYTES {
        return Err(Error::at(file, None, "it is longer than 1 GiB"));
    } else if bytes.contains(&0) {
        return Err(Error::at(
            file,
            None,
            "it is not plain text: unpack it, or save it as UTF-8",
        ));
    }
    Ok(String::from_utf8_lossy(&bytes)
        .trim_start_matches('\u{feff}')
        .into())
}

/// Each line with its number, however lines end.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

pub(crate) fn quoted(word: &str) -> String {
    format!(
        "`{}`",
        String::from_iter(word.chars().take(QUOTED)).escape_debug()
    )
}

/// The numbers of a file, apart by white space or commas. `parse` says why a word is none.
pub(crate) fn vector<T>(
    file: &Path,
    parse: impl Fn(&str) -> Result<T, &'static str>,
) -> Result<Vec<T>, Error> {
    let mut numbers = Vec::new();
    for (number, line) in lines(&text(file)?) {
        let fault = |cause| Error::at(file, Some(number), cause);
        // A spreadsheet fills up its rows with commas.
        let line = line.trim_end_matches(|c: char| c == ',' || c.is_whitespace());
        for field in line.split_terminator(',') {
            if field.trim().is_empty() {
                return Err(fault("a number is missing before a comma".into()));
            }
            for word in field.split_whitespace() {
                let parsed =
                    parse(word.trim_matches('"')).map_err(|why| match word.contains(';') {
                        true => format!("{} has a `;`: use commas or white space", quoted(word)),
                        false => format!("{} {why}", quoted(word)),
                    });
                numbers.push(parsed.map_err(fault)?);
            }
        }
    }
    Ok(numbers)
}
