//! `rankwire-wht bench`. Each run's data is checked.

use rankwire::bench::{Figure, Target};
use rankwire::run::Span;

use crate::common::{Error, MEMORY, words_moved};
use crate::plan::{Dataflow, Plan};
use crate::ranks::{Ranks, transform};
use crate::schedule;
use crate::search::search;
use crate::signal::Signal;
use crate::step::{Sources, Step};

const POINTS: usize = 16_384;
const RANKS: u32 = 8;

fn figures(name: &str, span: &Span, published: Option<u64>) -> [Figure; 2] {
    let mut words = Figure::new(format!("{name}_words"), words_moved(span) as f64, "words");
    words.published = published.map(|words| words as f64);
    let cycles = Figure::new(format!("{name}_cycles"), span.cycles.0 as f64, "cycles");
    [cycles, words]
}

pub(crate) fn measure() -> Result<Vec<Figure>, Error> {
    let memory = MEMORY.parse().expect("it is a size");
    let mut rng = fastrand::Rng::with_seed(1);
    let signal = Signal::new((0..POINTS).map(|_| rng.i32(-30_000..30_000)).collect());
    let signal = signal.map_err(Error::Failed)?;
    let plan = |ranks, dataflow, engines| Plan::new(POINTS, ranks, dataflow, engines);
    let best = |ranks| {
        let (widest, both) = (
            plan(ranks, Dataflow::MultiSwap, false),
            [Dataflow::MultiSwap, Dataflow::Pease],
        );
        search(&signal, &widest, &both, memory)
    };
    let ((_, alone), (spread, together)) = (best(1)?, best(RANKS)?);
    let (_, engines) = transform(&plan(RANKS, Dataflow::MultiSwap, true), &signal, memory)?;
    let (_, pease) = transform(&plan(RANKS, Dataflow::Pease, false), &signal, memory)?;

    let speedup = |name, slow: &Span, fast: &Span, least| {
        let ratio = slow.cycles.0 as f64 / fast.cycles.0 as f64;
        Figure::new(name, ratio, "ratio").target(Target::AtLeast(least))
    };
    let mut all = vec![
        speedup("wht_speedup", &alone, &together, 6.0),
        speedup("wht_engine_speedup", &together, &engines, 3.0),
        Figure::new("one_processor_cycles", alone.cycles.0 as f64, "cycles"),
    ];
    all.extend(figures(
        "multi_swap",
        &together,
        Some(spread.volume(Dataflow::MultiSwap)),
    ));
    all.extend(figures(
        "pease",
        &pease,
        Some(spread.volume(Dataflow::Pease)),
    ));
    all.extend(figures("engines", &engines, None));

    let (ranks, swap) = (
        Ranks::build(&spread, memory)?,
        schedule::multi_swap(&spread),
    );
    let permute = |sources, collective| {
        (
            Step::Permute {
                sources,
                collective,
            },
            sources,
        )
    };
    let bits = spread.rank_bits();
    for (name, (step, sources)) in [
        ("stride", permute(schedule::stride(&spread), false)),
        ("swap_in_pairs", (Step::Swap { low: 0, bits }, swap)),
        ("swap_latin_square", permute(swap, false)),
        ("swap_collective", permute(swap, true)),
    ] {
        let (moved, spans) = ranks.run(&[step], &Vec::from_iter(0..POINTS as i32))?;
        if (0..)
            .zip(moved)
            .any(|(new, old)| new != destination(old, &sources))
        {
            return Err(Error::Failed(format!(
                "{name} has put a point in the wrong place"
            )));
        }
        all.extend(figures(name, &spans[0], None));
    }
    Ok(all)
}

fn destination(index: i32, sources: &Sources) -> i32 {
    let bits = sources.iter().enumerate();
    bits.map(|(bit, source)| (index >> source & 1) << bit).sum()
}
