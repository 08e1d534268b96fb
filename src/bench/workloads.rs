//! The figures that firmware measures. Each program checks its data, and prints readings of the
//! system's one clock as lines of a name and a number.

use rankwire_protocol::Rank;

use super::Target::{AtLeast, AtMost};
use super::{Bench, Error, Figure, Step};
use crate::Plan;
use crate::run::{Cycles, Embedded, Options, Outcome, Report, System, Transcript};

/// The 32-bit words of every message and vector: 64 KiB.
const WORDS: f64 = 16_384.0;
/// No workload that works comes near this.
const LIMIT: Cycles = Cycles(50_000_000);

/// A program, and the system that it runs on.
pub(super) struct Workload {
    subject: &'static str,
    program: &'static str,
    processors: usize,
    /// More keys of theirs.
    keys: &'static str,
    /// The keys of an adder, the last rank, whose inputs are ranks 1 and 2.
    adder: Option<&'static str>,
    arguments: &'static [&'static str],
}

const DMA: Workload = Workload {
    subject: "the DMA",
    program: include_str!("programs/dma.rs"),
    processors: 2,
    keys: "",
    adder: None,
    arguments: &[],
};

const PUT: Workload = Workload {
    subject: "put and get",
    program: include_str!("programs/put.rs"),
    keys: "rma = true",
    ..DMA
};

const CHAIN: Workload = Workload {
    subject: "a chain",
    program: include_str!("programs/chain.rs"),
    ..DMA
};

const OVERLAP: Workload = Workload {
    subject: "a loop beside the DMA",
    program: include_str!("programs/overlap.rs"),
    ..DMA
};

const COMPUTE: Workload = Workload {
    subject: "the processor",
    program: include_str!("programs/compute.rs"),
    ..DMA
};

const ONE_OUTPUT: Workload = Workload {
    subject: "the adder with one output",
    program: include_str!("programs/vector_add.rs"),
    processors: 3,
    keys: "",
    adder: Some("outputs = [1]"),
    arguments: &["1"],
};

/// The hardware of the vector-add example.
pub(super) const TWO_OUTPUTS: Workload = Workload {
    subject: "the adder with two outputs",
    adder: Some("outputs = [1, 2]"),
    arguments: &["1", "2"],
    ..ONE_OUTPUT
};

pub(super) const CHATTER: Workload = Workload {
    program: include_str!("programs/chatter.rs"),
    ..TWO_OUTPUTS
};

pub(super) const EXCHANGE: Workload = Workload {
    program: include_str!("programs/exchange.rs"),
    ..DMA
};

const STORE: Workload = Workload {
    subject: "the adder with a store",
    adder: Some("outputs = [1, 2]\nstore = \"64KiB\""),
    ..TWO_OUTPUTS
};

impl Workload {
    pub(super) fn build(&self, bench: &mut Bench) -> Result<System, Error> {
        system(self.plan(bench)?, self.arguments, bench)
    }

    pub(super) fn build_with(
        &self,
        bench: &mut Bench,
        adjust: impl FnOnce(&mut Options),
    ) -> Result<System, Error> {
        let mut options = options(self.arguments);
        adjust(&mut options);
        build(self.plan(bench)?, options, bench)
    }

    fn plan(&self, bench: &Bench) -> Result<Plan, Error> {
        let mut description = format!(
            "name = \"bench\"\n[[ranks]]\nkind = \"processor\"\ncount = {}\n\
             program = \"main.rs\"\nmemory = \"256KiB\"\n{}\n",
            self.processors, self.keys
        );
        if let Some(keys) = self.adder {
            description +=
                &format!("[[ranks]]\nkind = \"vector-adder\"\ninputs = [1, 2]\n{keys}\n");
        }
        let embedded = Embedded {
            description: &description,
            files: &[("main.rs", self.program)],
        };
        Ok(embedded.plan(bench.cache)?)
    }

    fn run(&self, bench: &mut Bench) -> Result<Readings, Error> {
        (bench.progress)(Step::Measuring(self.subject));
        Readings::of(&self.build(bench)?)
    }
}

pub(super) fn system(plan: Plan, arguments: &[&str], bench: &mut Bench) -> Result<System, Error> {
    build(plan, options(arguments), bench)
}

pub(super) fn options(arguments: &[&str]) -> Options {
    Options {
        arguments: arguments.iter().map(|&argument| argument.into()).collect(),
        max_cycles: Some(LIMIT),
        ..Options::default()
    }
}

pub(super) fn build(plan: Plan, options: Options, bench: &mut Bench) -> Result<System, Error> {
    let progress = |step| (bench.progress)(Step::Building(step));
    Ok(System::build(plan, options, bench.cache, progress)?)
}

/// What a workload printed, having found its data right.
pub(super) struct Readings {
    pub(super) text: String,
    pub(super) deliveries: Vec<(Rank, Cycles)>,
    pub(super) report: Report,
}

impl Readings {
    pub(super) fn of(system: &System) -> Result<Self, Error> {
        let mut transcript = Transcript::default();
        let report = system.run(&mut transcript)?;
        if report.outcome != Outcome::Finished {
            let said = String::from_utf8_lossy(&transcript.stderr);
            return Err(Error::Wrong(format!("\n{said}{report}")));
        }
        let text = String::from_utf8_lossy(&transcript.stdout).into_owned();
        Ok(Self {
            text,
            deliveries: transcript.deliveries,
            report,
        })
    }

    /// From the earliest reading called `NAME_start`, on any rank, to the latest `NAME_end`.
    pub(super) fn span(&self, name: &str) -> Result<f64, Error> {
        let readings = |edge| {
            let label = format!("{name}_{edge} ");
            let lines = self.text.lines();
            lines.filter_map(move |line| line.strip_prefix(&label)?.parse::<u64>().ok())
        };
        match (readings("start").min(), readings("end").max()) {
            (Some(start), Some(end)) if start < end => Ok((end - start) as f64),
            _ => Err(Error::Wrong(format!("it gave no start and end for {name}"))),
        }
    }

    /// The figure `name`, for 64 KiB that moved within `span`.
    fn efficiency(&self, name: &'static str, span: &str) -> Result<Figure, Error> {
        Ok(Figure::new(name, WORDS / self.span(span)?, "words/cycle"))
    }
}

pub(super) fn dma(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    let readings = DMA.run(bench)?;
    let efficiency = |name, span| readings.efficiency(name, span);
    Ok(vec![
        efficiency("dma_efficiency", "one_way")?.target(AtLeast(0.97)),
        efficiency("dma_duplex_efficiency", "exchange")?.target(AtLeast(0.90)),
    ])
}

pub(super) fn put(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    let readings = PUT.run(bench)?;
    let put = readings.efficiency("put_efficiency", "put")?;
    let get = readings.efficiency("get_efficiency", "get")?;
    Ok(vec![put.target(AtLeast(0.97)), get])
}

pub(super) fn chain(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    let figure = CHAIN.run(bench)?.efficiency("chain_efficiency", "chain")?;
    Ok(vec![figure.target(AtLeast(0.90))])
}

pub(super) fn overlap(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    let readings = OVERLAP.run(bench)?;
    let share = readings.span("alone")? / readings.span("beside")?;
    Ok(vec![
        Figure::new("overlap", share, "ratio").target(AtLeast(0.85)),
        readings.efficiency("overlap_dma_efficiency", "send")?,
    ])
}

pub(super) fn vector_add(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    let mut peak = 0;
    let mut ratio = |name, workload: Workload| {
        let readings = workload.run(bench)?;
        let rams = readings.report.ranks.iter().filter_map(|rank| rank.ram);
        peak = rams.map(|ram| ram.peak.bytes()).fold(peak, u32::max);
        let ratio = readings.span("add")? / (2.0 * WORDS);
        Ok::<_, Error>(Figure::new(name, ratio, "cycles/word"))
    };
    Ok(vec![
        ratio("vector_add_ratio", ONE_OUTPUT)?.target(AtMost(1.10)),
        ratio("vector_add_two_outputs_ratio", TWO_OUTPUTS)?,
        ratio("vector_add_store_ratio", STORE)?,
        Figure::new("rank_peak_ram", peak.into(), "bytes"),
    ])
}

pub(super) fn cpi(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    const UNIT: &str = "cycles/instruction";
    const KERNELS: [&str; 5] = [
        "cpi_matrix_multiply",
        "cpi_quicksort",
        "cpi_sort_unstable",
        "cpi_crc_table",
        "cpi_crc_bitwise",
    ];
    let readings = COMPUTE.run(bench)?;
    let mut figures = Vec::new();
    for name in KERNELS {
        let span = |counter| readings.span(&format!("{name}_{counter}"));
        figures.push(Figure::new(
            name,
            span("cycles")? / span("instructions")?,
            UNIT,
        ));
    }
    let worst = figures
        .iter()
        .map(|figure| figure.value)
        .fold(0.0, f64::max);
    figures.push(Figure::new("core_cpi", worst, UNIT).target(AtMost(1.5)));
    Ok(figures)
}
