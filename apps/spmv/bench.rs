//! `rankwire-spmv bench`. Each run's result is checked.

use rankwire::bench::{Figure, Target};

use crate::choices::{Choices, Distribute, Layout, Mode, Reorder};
use crate::common::{Error, MEMORY, note, words_moved};
use crate::matrix::Matrix;
use crate::ranks::Ranks;
use crate::{RANKS, THREADS};

const SCALE: u32 = 12;

/// For each mode, choices that `--compare` puts among the best.
const BEST: [Choices; 2] = [
    Choices {
        mode: Mode::Exchange,
        layout: Layout::Block,
        distribute: Distribute::Nonzeros,
        reorder: Reorder::Random,
    },
    Choices {
        mode: Mode::Migrate,
        layout: Layout::Block,
        distribute: Distribute::Nonzeros,
        reorder: Reorder::Metis,
    },
];

pub(crate) fn measure() -> Result<Vec<Figure>, Error> {
    let (matrix, x) = (Matrix::rmat(SCALE), vec![1.0; 1 << SCALE]);
    let ranks = Ranks {
        count: RANKS as usize,
        memory: MEMORY.parse().expect("it is a size"),
        threads: THREADS,
    };
    note("measuring a plain loop on one rank");
    let plain = ranks.multiply_plainly(&matrix, &x)?.span.cycles.0 as f64;
    let (mut figures, mut best) = (vec![Figure::new("plain_cycles", plain, "cycles")], 0.0_f64);
    for choices in BEST {
        let names = choices.names();
        note(format!("measuring {}", names.join(", ")));
        let product = ranks.multiply(&matrix, &x, choices)?;
        let figure = |name, value, unit| Figure::new(format!("{}_{name}", names[0]), value, unit);
        let cycles = product.span.cycles.0 as f64;
        best = best.max(plain / cycles);
        figures.extend([
            figure("speedup", plain / cycles, "ratio"),
            figure("cycles", cycles, "cycles"),
            figure("words", words_moved(&product.span) as f64, "words"),
            figure(
                "migrations",
                product.total(|load| load.migrations) as f64,
                "threads",
            ),
        ]);
    }
    figures.insert(
        0,
        Figure::new("spmv_speedup", best, "ratio").target(Target::AtLeast(5.0)),
    );
    Ok(figures)
}
