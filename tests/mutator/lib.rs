//! Damages sample inputs, for the tests of rankwire's parsers. `make fuzz` searches for longer.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use fastrand::Rng;

/// The cases for each of `RANKWIRE_SEEDS`.
const CASES: u64 = 500;

#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "1", "2", "3", "-1", "31", "32", "33", "64", "255", "256", "257", "1023", "1024", "1025",
    "65536", "16777216", "2147483647", "2147483648", "4294967295", "4294967296", "1e999", "0.5",
    "18446744073709551615", "9999999999999999999999999999999999999999", "nan", "null", "0x", "",
];
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\"", "'", "[", "]", "{", "}", "(", ")", "=", ":", ",", ".", "-", "+", "#", "%", "/", "\\", "_",
    "\n", "\r", "\t", " ", "\0", "é", "\u{feff}", "\u{1f600}", "[]", "{}", "..", "true",
];

/// How many seeds a search is to try: `RANKWIRE_SEEDS`, or else one.
pub fn seeds() -> u64 {
    std::env::var("RANKWIRE_SEEDS").map_or(1, |seeds| seeds.parse().expect("a number of seeds"))
}

/// Gives `accepts` damaged copies of `samples`, and fails if it panics. So that the search cannot
/// be idle, it must accept each sample, some of the copies and not all.
#[track_caller]
pub fn fuzz(samples: &[impl AsRef<[u8]>], mut accepts: impl FnMut(&[u8]) -> bool) {
    for (index, sample) in samples.iter().enumerate() {
        assert!(accepts(sample.as_ref()), "sample {index} is refused");
    }
    let (cases, mut accepted) = (CASES * seeds(), 0);
    for seed in 0..cases {
        let mut rng = Rng::with_seed(seed);
        let mut input = samples[rng.usize(..samples.len())].as_ref().to_vec();
        let damage = if input.contains(&0) { overwrite } else { edit };
        (0..rng.usize(1..4)).for_each(|_| damage(&mut input, &mut rng));
        let Ok(verdict) = panic::catch_unwind(AssertUnwindSafe(|| accepts(&input))) else {
            input.truncate(4096);
            panic!("case {seed}:\n{}", String::from_utf8_lossy(&input));
        };
        accepted += u64::from(verdict);
    }
    assert!(
        (1..cases).contains(&accepted),
        "it accepts {accepted} of {cases}"
    );
}

/// [`fuzz`], for a parser of text.
#[track_caller]
pub fn fuzz_text(samples: &[impl AsRef<[u8]>], mut accepts: impl FnMut(&str) -> bool) {
    fuzz(samples, |bytes| accepts(&String::from_utf8_lossy(bytes)));
}

/// [`fuzz`], for a parser that opens a file, which is to have this `name`.
#[track_caller]
pub fn fuzz_file(name: &str, samples: &[impl AsRef<[u8]>], mut accepts: impl FnMut(&Path) -> bool) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let file = folder.path().join(name);
    fuzz(samples, |bytes| {
        std::fs::write(&file, bytes).expect("room for a sample");
        accepts(&file)
    });
}

/// Most edits keep the syntax, so as to reach the checks behind it.
fn edit(text: &mut Vec<u8>, rng: &mut Rng) {
    let mut run_of = |is: fn(&u8) -> bool| {
        let at = rng.usize(..=text.len());
        let at = at + text[at..].iter().position(is).unwrap_or(0);
        let start = text[..at].iter().rposition(|it| !is(it));
        let length = text[at..].iter().take_while(|it| is(it)).count();
        start.map_or(0, |before| before + 1)..at + length
    };
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let [number, word, other] = [u8::is_ascii_digit, is_word, is_word].map(&mut run_of);
    let [line, other_line] = [(); 2].map(|()| run_of(|&byte| byte != b'\n'));
    let at = rng.usize(..=text.len());
    let mut any = |of: &[&str]| Vec::from(of[rng.usize(..of.len())]);
    let (digits, piece) = (any(NUMBERS), any(PIECES));
    let (place, new) = match rng.u8(..12) {
        0..4 => (number, digits),
        4 | 5 => (word, text[other].to_vec()),
        6 => (line, Vec::new()),
        7 => (line.start..line.start, [&text[other_line], b"\n"].concat()),
        8 => (at..text.len(), Vec::new()),
        9 => (at..at, vec![rng.u8(..)]),
        _ => (at..text.len().min(at + rng.usize(..4)), piece),
    };
    text.splice(place, new);
}

/// Binary formats have offsets, which nothing may shift, and their tables at either end.
fn overwrite(bytes: &mut Vec<u8>, rng: &mut Rng) {
    if bytes.len() < 4 || rng.u8(..30) == 0 {
        return bytes.truncate(rng.usize(..=bytes.len()));
    }
    let last = bytes.len() - 4;
    let reach = last.min([64, 256, 2048, 8192, usize::MAX][rng.usize(..5)]);
    let depth = rng.usize(..=reach);
    let at = if rng.bool() { depth } else { last - depth };
    let word = [0, 1, !0, 1 << 31, rng.u32(..64), rng.u32(..)][rng.usize(..6)];
    match rng.bool() {
        true => bytes[at & !3..][..4].copy_from_slice(&word.to_le_bytes()),
        false => bytes[at] ^= 1 << rng.u8(..8),
    }
}
