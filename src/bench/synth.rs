//! Area and clock on the ECP5: each block alone, and the vector-add example on its board.

use rankwire_hdl::rma::{Rma, RmaConfig};

use super::Target::{AtLeast, AtMost};
use super::{Bench, Error, Figure, Step};
use crate::board::{Area, Board};
use crate::generate::{self, Output};
use crate::plan::BlockPlan;
use crate::synth::{self, Design};

const BOARD: &str = "ulx3s-85f";
const SYSTEM_MHZ: f64 = 60.0;

/// What is measured, and the names of its figures: LUTs, block RAMs and the clock.
struct Subject(&'static str, [&'static str; 3]);

macro_rules! subject {
    ($name:literal) => {
        Subject(
            $name,
            [
                concat!($name, "_lut4"),
                concat!($name, "_block_rams"),
                concat!($name, "_mhz"),
            ],
        )
    };
}

/// Each block, with its most LUTs, its most block RAMs and its least MHz.
const BLOCKS: [(Subject, [f64; 3]); 5] = [
    (subject!("core"), [2900.0, 2.0, 76.0]),
    (subject!("router"), [1850.0, 0.0, 100.0]),
    (subject!("mpe_dma"), [2100.0, 0.0, 80.0]),
    (subject!("mpe"), [2000.0, 4.0, 90.0]),
    (subject!("vector_adder"), [300.0, 0.0, 120.0]),
];

impl Subject {
    fn figures(&self, area: Area, mhz: Option<f64>) -> Result<[Figure; 3], Error> {
        let Self(name, [luts, block_rams, clock]) = *self;
        let mhz = mhz.ok_or_else(|| Error::Wrong(format!("{name} has no timed path")))?;
        Ok([
            Figure::new(luts, area.luts as f64, "LUT4"),
            Figure::new(block_rams, area.block_rams as f64, "block RAMs"),
            Figure::new(clock, mhz, "MHz"),
        ])
    }

    fn alone(&self, block: &Output, bench: &mut Bench) -> Result<[Figure; 3], Error> {
        (bench.progress)(Step::Measuring(self.0));
        let (area, mhz) = synth::block::measure(block, bench.cache, &mut |_| {})?;
        self.figures(area, mhz)
    }
}

pub(super) fn blocks(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    let mut figures = Vec::new();
    for (subject, [luts, block_rams, mhz]) in BLOCKS {
        let plan = BlockPlan::new(subject.0, &[""; 0], None).map_err(synth::Error::from)?;
        let (block, _) = generate::block(&plan).map_err(synth::Error::from)?;
        let targets = [AtMost(luts), AtMost(block_rams), AtLeast(mhz)];
        let measured = subject.alone(&block, bench)?.into_iter().zip(targets);
        figures.extend(measured.map(|(figure, target)| figure.target(target)));
    }
    Ok(figures)
}

/// What `rma = true` adds to a tile.
pub(super) fn rma(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    let block = generate::alone(&Rma::new(&RmaConfig::default())).map_err(synth::Error::from)?;
    Ok(subject!("rma").alone(&block, bench)?.into())
}

pub(super) fn system(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    let Bench { cache, progress } = bench;
    progress(Step::Measuring("the example on its board"));
    let progress = &mut |step| progress(Step::Synthesising(step));
    let board = Board::find(BOARD).map_err(synth::Error::from)?;
    let design = Design::new(crate::run::demo(cache)?, &board, cache, &mut *progress)?;
    let report = design.measure(cache, progress)?;
    let mhz = report.clocks.first().map(|clock| clock.reached_mhz);
    let [luts, block_rams, mhz] = subject!("system").figures(report.total, mhz)?;
    Ok(vec![mhz.target(AtLeast(SYSTEM_MHZ)), luts, block_rams])
}
