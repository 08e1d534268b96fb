//! The signal, and what its transform must be.

use std::path::Path;

use crate::common::{Error, numbers};
use crate::step::MAX_BITS;

/// A power of two of points, whose transform fits 32 bits.
pub(crate) struct Signal {
    pub(crate) points: Vec<i32>,
    pub(crate) transform: Vec<i32>,
}

/// It may be written with a point or an exponent, as NumPy does.
fn integer(word: &str) -> Result<i32, &'static str> {
    let number: f64 = word.parse().or(Err("is not a number"))?;
    if number.fract() != 0.0 {
        return Err("is not an integer");
    }
    i32::try_from(number as i64).or(Err("does not fit 32 bits"))
}

impl Signal {
    pub(crate) fn load(file: &Path) -> Result<Self, Error> {
        Self::new(numbers::vector(file, integer)?).map_err(|cause| Error::at(file, None, cause))
    }

    /// Only the results must fit: the ranks' sums wrap on the way, and come right again.
    pub(crate) fn new(points: Vec<i32>) -> Result<Self, String> {
        let length = points.len();
        if !length.is_power_of_two() {
            return Err(format!(
                "it has {length} numbers, which is not a power of two"
            ));
        } else if length > 1 << MAX_BITS {
            return Err(format!("it is too large: the most is 2^{MAX_BITS} numbers"));
        }
        let mut exact: Vec<i64> = points.iter().map(|&point| point.into()).collect();
        for distance in (0..length.ilog2()).map(|bit| 1 << bit) {
            for run in exact.chunks_mut(2 * distance) {
                let (low, high) = run.split_at_mut(distance);
                (low.iter_mut().zip(high)).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
            }
        }
        let narrow = |(index, value): (usize, i64)| {
            let cause =
                || format!("the transform would overflow 32 bits: point {index} is {value}");
            i32::try_from(value).map_err(|_| cause())
        };
        let transform = exact
            .into_iter()
            .enumerate()
            .map(narrow)
            .collect::<Result<_, _>>()?;
        Ok(Self { points, transform })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_signals_are_read_or_refused() {
        let samples = ["1\n-2\n3.0\n4e2\n", "1, 2,\"3\",4,\r\n5 6\t7 8"];
        rankwire_mutator::fuzz_file("signal", &samples, |file| Signal::load(file).is_ok());
    }
}
