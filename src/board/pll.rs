//! Chooses a PLL's dividers. Speeds are in MHz.
//!
//! ```text
//! input / input_divider = detector;  detector * multiplier = oscillator;  oscillator / divider = output
//! ```

use std::ops::RangeInclusive;

/// What every output's divider can be.
const DIVIDERS: RangeInclusive<usize> = 1..=128;
/// Smaller shares of a speed are rounding.
const GRAIN: f64 = 1e-9;

/// What a family's PLL can do.
pub(crate) struct PllLimits {
    pub(crate) input: RangeInclusive<f64>,
    pub(crate) detector: RangeInclusive<f64>,
    pub(crate) oscillator: RangeInclusive<f64>,
    pub(crate) output: RangeInclusive<f64>,
    pub(crate) input_dividers: RangeInclusive<usize>,
    pub(crate) multipliers: RangeInclusive<usize>,
    /// The most clocks that it makes.
    pub(crate) outputs: usize,
}

/// Settings that are within a family's limits.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pll {
    pub(crate) input_divider: usize,
    pub(crate) multiplier: usize,
    pub(crate) oscillator: f64,
    /// One for each output.
    pub(crate) dividers: Vec<usize>,
}

impl Pll {
    /// An output may be this many percent slower than is wanted, and is never faster.
    pub(crate) const SHORTFALL: f64 = 5.0;

    /// The settings that come nearest to the first of `wanted`, and then to the others. Of equals,
    /// it takes those with the fastest detector and then the most central oscillator, for jitter.
    pub(crate) fn choose(limits: &PllLimits, input: f64, wanted: &[f64]) -> Option<Self> {
        let middle = limits.oscillator.start().midpoint(*limits.oscillator.end());
        let pairs = (limits.input_dividers.clone())
            .flat_map(|divider| limits.multipliers.clone().map(move |m| (divider, m)));
        let candidates = pairs.filter_map(|(input_divider, multiplier)| {
            let detector = input / input_divider as f64;
            let oscillator = detector * multiplier as f64;
            let divider = |mhz: &f64| (oscillator / mhz * (1.0 - GRAIN)).ceil() as usize;
            let pll = Self {
                input_divider,
                multiplier,
                oscillator,
                dividers: wanted.iter().map(divider).collect(),
            };
            let is_possible = limits.detector.contains(&detector)
                && limits.oscillator.contains(&oscillator)
                && pll.dividers.len() <= limits.outputs
                && pll.dividers.iter().all(|d| DIVIDERS.contains(d))
                && pll.outputs().all(|mhz| limits.output.contains(&mhz))
                && (pll.shortfalls(wanted)).all(|share| share * 100.0 <= Self::SHORTFALL);
            is_possible.then_some(pll)
        });
        candidates.min_by_key(|pll| {
            let mut shortfalls = pll.shortfalls(wanted).map(|share| (share / GRAIN) as u64);
            let offset = (pll.oscillator - middle).abs() as u64;
            let first = shortfalls.next();
            (first, shortfalls.sum::<u64>(), pll.input_divider, offset)
        })
    }

    pub(crate) fn outputs(&self) -> impl Iterator<Item = f64> {
        (self.dividers.iter()).map(|&divider| self.oscillator / divider as f64)
    }

    fn shortfalls(&self, wanted: &[f64]) -> impl Iterator<Item = f64> {
        let pairs = self.outputs().zip(wanted);
        pairs.map(|(made, wanted)| 1.0 - made / wanted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Family;

    fn settings(family: Family, input: f64, wanted: &[f64]) -> Option<(usize, usize, Vec<usize>)> {
        let pll = Pll::choose(&family.pll(), input, wanted)?;
        Some((pll.input_divider, pll.multiplier, pll.dividers))
    }

    #[test]
    fn speeds_that_can_be_made_exactly_are() {
        let ecp5 = settings(Family::Ecp5, 25.0, &[60.0, 24.0]);
        assert_eq!(ecp5, Some((1, 24, vec![10, 25])));
        let artix = settings(Family::Artix7, 100.0, &[60.0]);
        assert_eq!(artix, Some((1, 12, vec![20])));
    }

    #[test]
    fn every_speed_is_made_within_the_limits_and_never_faster() {
        for (family, input) in [(Family::Ecp5, 25.0), (Family::Artix7, 100.0)] {
            let limits = family.pll();
            for wanted in (7..=400).step_by(7).map(f64::from) {
                let (divider, multiplier, dividers) = settings(family, input, &[wanted]).unwrap();
                let detector = input / divider as f64;
                let oscillator = detector * multiplier as f64;
                assert!(limits.detector.contains(&detector), "{wanted}");
                assert!(limits.oscillator.contains(&oscillator), "{wanted}");
                let made = oscillator / dividers[0] as f64;
                assert!((0.95 * wanted..=wanted + 1e-6).contains(&made), "{wanted}");
            }
        }
    }

    #[test]
    fn what_is_past_the_limits_is_not_made() {
        for wanted in [
            &[2.0][..],
            &[500.0],
            &[0.0],
            &[f64::NAN],
            &[10., 20., 30., 40.],
        ] {
            assert_eq!(settings(Family::Ecp5, 25.0, wanted), None, "{wanted:?}");
        }
    }
}
