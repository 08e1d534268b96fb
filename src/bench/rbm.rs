//! The twelve messages of `examples/rbm`, in each form, with a DMA and without.

use super::Target::AtMost;
use super::workloads::{Readings, system};
use super::{Bench, Error, Figure, Step};
use crate::run::{self, Cycles};
use crate::{Plan, firmware};

const DESCRIPTION: &str = include_str!("../../examples/rbm/system.toml");
const FILES: [(&str, &str); 3] = [
    ("main.rs", include_str!("../../examples/rbm/main.rs")),
    (
        "rbm_checker.v",
        include_str!("../../examples/rbm/rbm_checker.v"),
    ),
    ("rbm_idle.v", include_str!("../../examples/rbm/rbm_idle.v")),
];
/// Each form sends the twelve twice, and times the second round.
const MESSAGES: usize = 2 * 12;

/// A way to send the messages.
struct Form {
    /// As the program prints it.
    name: &'static str,
    /// The figures: the processor's cycles, those until delivery, and the speed-up of each.
    figures: [&'static str; 4],
    targets: [Option<f64>; 2],
    /// The speed-up that Ly, Saldaña and Chow (FPT 2009) give for this step.
    paper: Option<f64>,
}

macro_rules! form {
    ($name:literal, $targets:expr, $paper:expr) => {
        Form {
            name: $name,
            figures: [
                concat!("rbm_", $name),
                concat!("rbm_", $name, "_delivery"),
                concat!("rbm_", $name, "_speedup"),
                concat!("rbm_", $name, "_delivery_speedup"),
            ],
            targets: $targets,
            paper: $paper,
        }
    };
}

/// In the program's order.
const FORMS: [Form; 7] = [
    form!("blocking", [None, None], None),
    form!("requests", [None, None], Some(2.33)),
    form!("handlers", [None, None], None),
    form!("fire_and_forget", [Some(360.0), None], Some(3.94)),
    form!("copied", [None, None], None),
    form!("coalesced", [Some(200.0), None], Some(5.32)),
    form!("replayed", [None, Some(200.0)], None),
];

pub(super) fn measure(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("twelve messages without a DMA"));
    let program = "program = \"main.rs\"";
    let without_dma = DESCRIPTION.replace(program, &format!("{program}\ndma = false"));
    let forms = costs(bench, &without_dma)?;
    let baseline = [0, 1].map(|kind| forms.iter().map(|it| it[kind]).fold(f64::MAX, f64::min));
    let mut figures = vec![
        Figure::new("rbm_baseline", baseline[0], "cycles"),
        Figure::new("rbm_baseline_delivery", baseline[1], "cycles"),
    ];

    (bench.progress)(Step::Measuring("twelve messages with a DMA"));
    for (form, cost) in FORMS.iter().zip(costs(bench, DESCRIPTION)?) {
        let cycles = [0, 1].map(|kind| Figure {
            target: form.targets[kind].map(AtMost),
            ..Figure::new(form.figures[kind], cost[kind], "cycles")
        });
        let speedups = [0, 1].map(|kind| Figure {
            published: form.paper,
            ..Figure::new(form.figures[2 + kind], baseline[kind] / cost[kind], "ratio")
        });
        figures.extend(cycles.into_iter().chain(speedups));
    }
    Ok(figures)
}

/// For each form, the processor's cycles and those until the last word was delivered.
fn costs(bench: &mut Bench, description: &str) -> Result<Vec<[f64; 2]>, Error> {
    let plan = || -> Result<Plan, run::Error> {
        let folder = firmware::unpack(bench.cache, &FILES)?;
        Ok(Plan::parse(description, folder.join("system.toml"))?)
    };
    let readings = Readings::of(&system(plan()?, &[], bench)?)?;
    if readings.deliveries.len() != FORMS.len() * MESSAGES {
        return Err(Error::Wrong("the engines did not get every message".into()));
    }
    let cost = |form: &Form, deliveries: &[(_, Cycles)]| {
        let mut lines = readings.text.lines();
        let line = lines.find_map(|line| line.strip_prefix(form.name)?.strip_prefix(": "))?;
        let (cycles, start) = line.split_once(" cycles, from cycle ")?;
        let start: u64 = start.parse().ok()?;
        let (_, last) = deliveries.last()?;
        Some([cycles.parse().ok()?, last.0.checked_sub(start)? as f64])
    };
    let missing = |form: &Form| Error::Wrong(format!("it gave no times for {}", form.name));
    (FORMS.iter().zip(readings.deliveries.chunks(MESSAGES)))
        .map(|(form, deliveries)| cost(form, deliveries).ok_or_else(|| missing(form)))
        .collect()
}
