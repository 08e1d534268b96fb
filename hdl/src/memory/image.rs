//! Splits a program among the banks, as files for `$readmemh`.

use super::BANKS;

/// A program is longer than the RAM that should hold it.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the program is {} bytes too large for {ram} bytes of RAM: raise `memory`", .program - .ram)]
pub struct ImageTooLarge {
    /// The program's bytes.
    pub program: usize,
    /// The RAM's bytes.
    pub ram: usize,
}

/// What follows an image's name in the name of one bank's file.
pub(super) fn file_suffix(bank: usize) -> String {
    format!("_bank{bank}.hex")
}

/// The name and text of each file that the image `name` consists of, for a RAM of `bytes` that
/// starts with `program`. Zeros fill the rest, so that no word is unknown.
pub fn bank_images(
    name: &str,
    program: &[u8],
    bytes: usize,
) -> Result<Vec<(String, String)>, ImageTooLarge> {
    if program.len() > bytes {
        return Err(ImageTooLarge {
            program: program.len(),
            ram: bytes,
        });
    }
    let mut contents = program.to_vec();
    contents.resize(bytes, 0);
    let (words, _) = contents.as_chunks();
    let file = |bank| {
        let words = words.iter().skip(bank).step_by(BANKS);
        let lines = words.map(|&word| format!("{:08x}\n", u32::from_le_bytes(word)));
        (format!("{name}{}", file_suffix(bank)), lines.collect())
    };
    Ok((0..BANKS).map(file).collect())
}
