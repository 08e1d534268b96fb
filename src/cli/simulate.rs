//! What `run` and `demo` share: the options of a simulation, and showing one.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::Plan;
use crate::run::{
    self, Cache, Console, Cycles, Input, Noise, Observer, Options, Outcome, Stream, System,
    Warning, Waves,
};
use rankwire_protocol::Rank;
use rankwire_sim::cosim;

use super::interruption::Interruption;
use super::job::Job;
use super::output::{self, Progress};
use super::{Failure, Status, planned};

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    /// The folder in which programs in C may open files
    #[arg(long, value_name = "DIR")]
    files: Option<PathBuf>,
    /// Write the outcome, and each rank's state, as JSON
    #[arg(long, value_name = "F.json")]
    report: Option<PathBuf>,
    /// Record every signal in a .fst or .vcd file
    #[arg(long, value_name = "F")]
    wave: Option<PathBuf>,
    /// With --wave: record from this cycle on
    #[arg(long, value_name = "CYCLE", requires = "wave")]
    wave_from: Option<u64>,
    /// With --wave: record up to this cycle
    #[arg(long, value_name = "CYCLE", requires = "wave")]
    wave_to: Option<u64>,
    /// With --wave: record only these ranks' tiles, such as 0,3
    #[arg(long, value_name = "RANKS", requires = "wave", value_delimiter = ',', value_parser = rank)]
    wave_ranks: Vec<Rank>,
    /// Hold every link and kernel port to the protocol's rules
    #[arg(long)]
    check: bool,
    /// Stall links and kernel ports at random, the same way for each SEED
    #[arg(long, value_name = "SEED")]
    jitter: Option<u64>,
    /// Damage or lose this share of the beats between devices, such as 0.001
    #[arg(long, value_name = "SHARE", value_parser = noise)]
    noise: Option<Noise>,
    /// Have a link between devices carry nothing, from the start or from a cycle on
    #[arg(long, value_name = "LINK[@CYCLE]", value_parser = cut)]
    cut: Vec<(String, Cycles)>,
    /// Make every send synchronous, as `buffers = 0` does
    #[arg(long, conflicts_with_all = ["ample", "plan"])]
    strict: bool,
    /// Give the ranks ample buffers, so that a program that hangs for want of one can be traced
    #[arg(long, conflicts_with = "plan")]
    ample: bool,
    #[command(flatten)]
    planned: planned::Choice,
    /// Write each call of each rank, as a line of JSON
    #[arg(long, value_name = "F.jsonl")]
    trace: Option<PathBuf>,
    /// Draw the calls and messages, for Perfetto
    #[arg(long, value_name = "F.json")]
    timeline: Option<PathBuf>,
    /// Draw the system, with each link coloured by its load
    #[arg(long, value_name = "F.svg")]
    svg: Option<PathBuf>,
    /// Count the cycles of each function, and those spent blocked
    #[arg(long)]
    profile: bool,
    /// Simulate the generated top level as one model, as --wave does too: slower, with the same result
    #[arg(long)]
    flat: bool,
    /// Give up after N cycles, with status 4
    #[arg(long, value_name = "N")]
    max_cycles: Option<u64>,
}

pub(super) fn run(
    plan: Plan,
    arguments: Vec<String>,
    common: Arguments,
    mut job: Option<&mut Job>,
) -> Result<Status, Failure> {
    let plan = match (common.strict, common.ample) {
        (true, _) => plan.strict(),
        (_, true) => plan.ample(),
        _ => common.planned.apply(plan)?,
    };
    let (mut options, cache) = (Options::default(), Cache::open()?);
    options.arguments = arguments;
    if let Some(job) = job.take_if(|job| !job.leads()) {
        let system = System::build_spread(job.processes.clone(), plan, options, &cache, |_| {})?;
        // It is for the first process to end the run.
        let _interruption = Interruption::catch()?;
        job.begin();
        system.serve();
        return Ok(Status::Success);
    }

    let report_file = common.report.as_deref();
    let svg_file = common.svg.as_deref();
    (report_file.into_iter().chain(svg_file)).try_for_each(run::check_writable)?;
    let streamed = [&common.trace, &common.timeline, &common.wave];
    let writes_files =
        report_file.or(svg_file).is_some() || streamed.into_iter().any(Option::is_some);
    options.input = Input::Inherited;
    options.files = common.files;
    options.max_cycles = common.max_cycles.map(Cycles);
    options.trace = common.trace;
    options.timeline = common.timeline;
    options.profile = common.profile;
    options.waves = common.wave.map(|path| {
        let mut waves = Waves::new(path);
        waves.cycles =
            Cycles(common.wave_from.unwrap_or(0))..=Cycles(common.wave_to.unwrap_or(u64::MAX));
        waves.ranks = common.wave_ranks;
        waves
    });
    options.flat = common.flat;
    options.check = common.check;
    options.jitter = common.jitter;
    options.noise = common.noise.unwrap_or_default();
    options.cuts = common.cut;
    let system = {
        let progress = Progress::new();
        let step = |step| progress.step(step);
        match &job {
            Some(job) => System::build_spread(job.processes.clone(), plan, options, &cache, step)?,
            None => System::build(plan, options, &cache, step)?,
        }
    };

    let interruption = Interruption::catch()?;
    job.into_iter().for_each(Job::begin);
    let mut terminal = Terminal::new(writes_files, &interruption);
    let result = system.run(&mut terminal);
    let elapsed = terminal.started.elapsed();
    drop(terminal);
    let report = match result {
        Err(run::Error::Simulation(cosim::Error::Output(cause))) if has_had_enough(&cause) => {
            return Ok(Status::Success);
        }
        result => result?,
    };

    let seconds = elapsed.as_secs_f64();
    output::note(format!(
        "simulated for {seconds:.2} s, at {}",
        speed(report.cycles, elapsed)
    ));
    output::note(&report);
    if let Some(path) = report_file {
        let json = serde_json::to_string_pretty(&report).expect("a report is plain JSON");
        run::write_whole(path, json + "\n")?;
    }
    if let Some(path) = svg_file {
        run::write_whole(path, crate::picture(system.plan(), Some(&report)))?;
    }
    Ok(match report.outcome {
        Outcome::Finished => Status::Success,
        Outcome::Failed(_) | Outcome::DeadLink => Status::Failed,
        Outcome::Deadlock => Status::Deadlock,
        Outcome::CycleLimit => Status::CycleLimit,
        Outcome::Interrupted => interruption.resume(),
    })
}

fn rank(text: &str) -> Result<Rank, &'static str> {
    let rank = text.trim().parse().ok().and_then(Rank::new);
    rank.ok_or("give ranks' numbers, with commas between them")
}

fn noise(text: &str) -> Result<Noise, &'static str> {
    let noise = text.trim().parse().ok().and_then(Noise::new);
    noise.ok_or("give a number from 0 to 1")
}

fn cut(text: &str) -> Result<(String, Cycles), &'static str> {
    let (link, time) = text.split_once('@').unwrap_or((text, "0"));
    let time = time
        .trim()
        .parse()
        .or(Err("give a cycle's number after the @"))?;
    Ok((link.trim().into(), Cycles(time)))
}

fn speed(cycles: Cycles, elapsed: Duration) -> String {
    let speed = Cycles((cycles.0 as f64 / elapsed.as_secs_f64()) as u64);
    format!("{speed} cycles a second")
}

/// Whether the reader of standard output has gone, as `head` does.
fn has_had_enough(cause: &io::Error) -> bool {
    cause.kind() == ErrorKind::BrokenPipe
}

/// Shows a run as it happens.
struct Terminal<'a> {
    progress: Progress,
    started: Instant,
    /// How long after the start progress is next shown.
    due: Duration,
    interactive: bool,
    /// The run goes on when nobody reads its output.
    must_end: bool,
    interruption: &'a Interruption,
}

impl<'a> Terminal<'a> {
    fn new(must_end: bool, interruption: &'a Interruption) -> Self {
        let interactive = io::stderr().is_terminal();
        Self {
            progress: Progress::new(),
            started: Instant::now(),
            due: Duration::from_secs(if interactive { 1 } else { 10 }),
            interactive,
            must_end,
            interruption,
        }
    }
}

impl Console for Terminal<'_> {
    fn print(&mut self, _: Rank, stream: Stream, text: &[u8]) -> io::Result<()> {
        let written = self.progress.suspend(|| output::printed(stream, text));
        match written {
            Err(cause) if self.must_end && has_had_enough(&cause) => Ok(()),
            written => written,
        }
    }

    fn display(&mut self, text: &str) {
        _ = self
            .progress
            .suspend(|| io::stderr().write_all(text.as_bytes()));
    }
}

impl Observer for Terminal<'_> {
    fn progress(&mut self, cycles: Cycles) -> ControlFlow<()> {
        let elapsed = self.started.elapsed();
        if elapsed >= self.due {
            let speed = speed(cycles, elapsed);
            self.progress
                .step(format!("simulating: cycle {cycles}, at {speed}"));
            self.due = elapsed + Duration::from_millis(if self.interactive { 200 } else { 10_000 });
        }
        match self.interruption.has_come() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    fn warn(&mut self, warning: &Warning) {
        self.progress
            .suspend(|| output::note(format!("warning: {warning}")));
    }
}
