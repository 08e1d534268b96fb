//! Reads Matrix Market files, as SciPy does.
//!
//! The readers of `sprs` and `nalgebra-sparse` refuse files that people have: the first any array,
//! and the second a blank line before the size, or a second space in the banner.

use std::path::Path;

use crate::common::Error;
use crate::common::numbers::{lines, quoted, text};
use crate::matrix::Matrix;

/// The most rows, and columns.
const MAX_SIDE: usize = 1 << 24;
const MAX_ENTRIES: usize = 1 << 26;
const BANNER: &str = "%%MatrixMarket matrix coordinate real general";

struct Banner {
    is_array: bool,
    is_pattern: bool,
    /// What an entry is multiplied by in its mirror image, if it has one.
    mirror: Option<f64>,
}

impl Banner {
    fn parse(line: &str) -> Result<Self, String> {
        let line = line.to_ascii_lowercase();
        let words: Vec<_> = line
            .trim_start_matches(['%', ' ', '\t'])
            .split_whitespace()
            .collect();
        let ["matrixmarket", "matrix", format, field, symmetry] = words[..] else {
            return Err(format!(
                "it does not begin as a Matrix Market file, with a line like `{BANNER}`"
            ));
        };
        let unknown = |word, known| Err(format!("{} is not {known}", quoted(word)));
        let is_array = match format {
            "array" => true,
            "coordinate" => false,
            _ => return unknown(format, "`coordinate` or `array`"),
        };
        let is_pattern = match field {
            "complex" => {
                return Err("the matrix is complex, and the ranks multiply only real ones".into());
            }
            "pattern" if is_array => return Err("an array cannot be a pattern".into()),
            "pattern" => true,
            "real" | "double" | "integer" | "unsigned-integer" => false,
            _ => return unknown(field, "`real`, `integer` or `pattern`"),
        };
        let mirror = match symmetry {
            "general" => None,
            "symmetric" | "hermitian" => Some(1.0),
            "skew-symmetric" => Some(-1.0),
            _ => return unknown(symmetry, "`general`, `symmetric` or `skew-symmetric`"),
        };
        Ok(Self {
            is_array,
            is_pattern,
            mirror,
        })
    }

    /// The rows, the columns, and the lines that follow.
    fn size(&self, line: &str) -> Result<[usize; 3], String> {
        let numbers: Result<Vec<u128>, _> = line.split_whitespace().map(str::parse).collect();
        let (rows, columns, count) = match (numbers.as_deref(), self.is_array) {
            (Ok(&[rows, columns]), true) => (rows, columns, rows.saturating_mul(columns)),
            (Ok(&[rows, columns, count]), false) => (rows, columns, count),
            (_, true) => return Err("the size must be two numbers: rows and columns".into()),
            _ => return Err("the size must be three numbers: rows, columns and entries".into()),
        };
        if rows.max(columns) > MAX_SIDE as u128 || count > MAX_ENTRIES as u128 {
            return Err(format!(
                "the matrix is too large: the most is {MAX_SIDE} rows and columns, and {MAX_ENTRIES} entries"
            ));
        } else if self.mirror.is_some() && rows != columns {
            return Err(format!(
                "a matrix of {rows} by {columns} cannot be symmetric"
            ));
        }
        let [rows, columns, count] = [rows, columns, count].map(|number| number as usize);
        Ok([
            rows,
            columns,
            match self.mirror {
                Some(1.0) if self.is_array => (count + rows) / 2,
                Some(_) if self.is_array => (count - rows) / 2,
                _ => count,
            },
        ])
    }

    /// The first row that an array has in a column.
    fn top(&self, column: usize) -> usize {
        self.mirror
            .map_or(0, |sign| column + usize::from(sign < 0.0))
    }
}

/// Fortran writes `D` for the exponent's `E`.
fn value(word: &str) -> Result<f64, String> {
    let parsed = word
        .parse()
        .or_else(|_| word.replace(['d', 'D'], "e").parse());
    parsed.map_err(|_| format!("{} is not a number", quoted(word)))
}

fn index(word: &str, what: &str, count: usize) -> Result<usize, String> {
    match word.parse::<i128>() {
        Ok(index) if (1..=count as i128).contains(&index) => Ok(index as usize - 1),
        Ok(index) => Err(format!(
            "{what} {index} is out of range: they run from 1 to {count}"
        )),
        Err(_) => Err(format!("{} is not the number of a {what}", quoted(word))),
    }
}

/// `admit` gets the rows, the columns and the entries that are declared, before any is read.
pub(crate) fn read(
    file: &Path,
    admit: impl Fn([usize; 3]) -> Result<(), Error>,
) -> Result<Matrix, Error> {
    let text = text(file)?;
    let at = |line| move |cause: String| Error::at(file, Some(line), cause);
    let mut lines = lines(&text).filter(|(_, line)| !line.trim().is_empty());
    let (number, first) = lines.next().unwrap_or((1, ""));
    let banner = Banner::parse(first).map_err(at(number))?;
    let mut lines = lines.filter(|(_, line)| !line.trim_start().starts_with('%'));
    let short = |what: String| Error::at(file, None, format!("the file is too short: {what}"));
    let (number, line) = lines.next().ok_or_else(|| short("it has no size".into()))?;
    let size @ [rows, columns, count] = banner.size(line).map_err(at(number))?;
    admit(size)?;

    let mut cells =
        (0..columns).flat_map(|column| (banner.top(column)..rows).map(move |row| (row, column)));
    let mut entry = |line: &str| {
        let words: Vec<_> = line.split_whitespace().collect();
        let place = |row, column| {
            Ok::<_, String>((index(row, "row", rows)?, index(column, "column", columns)?))
        };
        match (&words[..], banner.is_array, banner.is_pattern) {
            (&[word], true, _) => {
                Ok((cells.next().expect("there are `count` cells"), value(word)?))
            }
            // Some files that say `pattern` have values, which SciPy ignores.
            (&[row, column] | &[row, column, _], false, true) => Ok((place(row, column)?, 1.0)),
            (&[row, column, word], false, false) => Ok((place(row, column)?, value(word)?)),
            (_, true, _) => Err("an entry must be one number".to_owned()),
            (_, _, true) => Err("an entry must be a row and a column".to_owned()),
            _ => Err("an entry must be a row, a column and a value".to_owned()),
        }
    };
    let mut entries = Vec::new();
    for done in 0..count {
        let (number, line) = lines
            .next()
            .ok_or_else(|| short(format!("it has {done} of {count} entries")))?;
        let ((row, column), value) = entry(line).map_err(at(number))?;
        entries.push((row as u32, column as u32, value));
        let mirror = banner.mirror.filter(|_| row != column);
        entries.extend(mirror.map(|sign| (column as u32, row as u32, sign * value)));
    }
    match lines.next() {
        Some((number, _)) => Err(at(number)(format!(
            "there are more entries than the {count} of its size"
        ))),
        None => Ok(Matrix::new(rows, columns, entries)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_matrices_are_read_or_refused() {
        let samples = [
            "%%MatrixMarket matrix coordinate real general\n% a note\n3 4 3\n1 1 2.5\n3 4 -1e3\n2 2 7\n",
            "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 3\n",
            "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n2\n3\n",
        ];
        let admit = |size: [usize; 3]| match size.iter().all(|&it| it <= 1 << 16) {
            true => Ok(()),
            false => Err(Error::BadInput("too large".into())),
        };
        rankwire_mutator::fuzz_file("a.mtx", &samples, |file| read(file, admit).is_ok());
    }
}
