//! Benches that judge an MPE or a kernel as a black box, by the rules of `docs/protocol.md`.
//!
//! A case depends on its name and seed alone, so any one can be run again with waves.

pub mod kernel;
pub mod mpe;
mod streams;
mod time;

use fastrand::Rng;

use crate::monitor::{Breach, Coverage};
use crate::verilated::Halt;

/// Why a case failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// It broke a rule.
    #[error(transparent)]
    Breach(#[from] Box<Breach>),
    /// It stopped getting anywhere, and this is what it owes.
    #[error("it hangs: {0}")]
    Hang(Box<Breach>),
    /// The model stopped itself.
    #[error(transparent)]
    Halt(#[from] Halt),
}

/// What a case showed.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// How long it ran.
    pub cycles: u64,
    /// The rules that it put to the test.
    pub coverage: Coverage,
    /// Its first failure.
    pub failure: Option<Failure>,
    /// Why it showed less than it might have.
    pub remark: Option<String>,
}

/// The random numbers of one case.
fn rng_of(name: &str, seed: u64) -> Rng {
    let digest = blake3::hash(format!("{name} {seed}").as_bytes());
    Rng::with_seed(u64::from_le_bytes(std::array::from_fn(|k| {
        digest.as_bytes()[k]
    })))
}

fn one_in(rng: &mut Rng, count: u32) -> bool {
    rng.u32(..count) == 0
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn random_bytes(rng: &mut Rng, count: usize) -> Vec<u8> {
    (0..count).map(|_| rng.u8(..)).collect()
}

/// Up to four bytes as a word and its `tkeep`. The bytes that do not count are `junk`'s.
fn word_of(bytes: &[u8], junk: u32) -> (u32, u8) {
    let (mut word, count) = (junk.to_le_bytes(), bytes.len().min(4));
    word[..count].copy_from_slice(&bytes[..count]);
    (u32::from_le_bytes(word), (1 << count) - 1)
}
