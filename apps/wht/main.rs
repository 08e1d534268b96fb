//! `rankwire-wht`: a distributed Walsh-Hadamard transform, after Chen, Johnson and Franchetti.

mod bench;
#[path = "../common/mod.rs"]
mod common;
mod plan;
mod ranks;
mod schedule;
mod search;
mod signal;
#[path = "firmware/step.rs"]
mod step;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use common::{Command, Common, Error, MAX_RANKS, note};
use plan::{Dataflow, Plan};
use rankwire::run::Span;
use serde_json::json;
use signal::Signal;

const RANKS: u32 = 8;
const PLAN: &str = "wht-plan.json";

const EXAMPLES: &str = "\
Examples:
  rankwire-wht signal.txt -n 4 --report report.json
  rankwire-wht signal.txt --search --plan best.json    find the quickest plan, and save it
  rankwire-wht signal.txt --plan best.json             use it again";

/// Computes the unnormalised Walsh-Hadamard transform, in natural order, on simulated processors.
#[derive(Parser)]
#[command(name = "rankwire-wht", version, after_help = EXAMPLES, disable_help_subcommand = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
struct Arguments {
    /// A power of two of 32-bit integers, apart by white space or commas
    #[arg(required = true)]
    signal: Option<PathBuf>,
    /// The processors, a power of two; with --search or --plan, the most [default: 8]
    #[arg(short = 'n', value_name = "RANKS", value_parser = ranks)]
    ranks: Option<u32>,
    /// How the points move between ranks [default: multi-swap]
    #[arg(long, ignore_case = true)]
    dataflow: Option<Dataflow>,
    /// Give each processor an engine for its local transforms
    #[arg(long)]
    engines: bool,
    /// Find the quickest tree, dataflow and number of ranks, and save that plan
    #[arg(long)]
    search: bool,
    /// The plan to use; with --search, where to save it [default: wht-plan.json]
    #[arg(long, value_name = "F.json")]
    plan: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
    #[command(subcommand)]
    command: Option<Command>,
}

fn ranks(text: &str) -> Result<u32, String> {
    let ranks = text
        .parse()
        .ok()
        .filter(|ranks: &u32| ranks.is_power_of_two() && *ranks <= MAX_RANKS);
    ranks.ok_or_else(|| format!("give a power of two, up to {MAX_RANKS}"))
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    common::conclude(match arguments.command {
        Some(Command::Bench { json }) => {
            bench::measure().and_then(|all| common::print_figures(&all, json))
        }
        None => run(&arguments),
    })
}

fn run(arguments: &Arguments) -> Result<(), Error> {
    let signal = Signal::load(arguments.signal.as_ref().expect("it is required"))?;
    common::check_writable(&arguments.common.report)?;
    let plan = choose(arguments, &signal)?;
    let (transform, span) = ranks::transform(&plan, &signal, arguments.common.memory)?;
    let formulas = [Dataflow::MultiSwap, Dataflow::Pease].map(|dataflow| plan.volume(dataflow));
    summarise(&plan, &span, formulas);
    if let Some(file) = &arguments.common.report {
        let formulas = json!({ "multi-swap": formulas[0], "pease": formulas[1] });
        common::write(
            file,
            common::report(&span, json!({ "plan": plan, "formulas": formulas })),
        )?;
    }
    common::print(transform)
}

fn choose(arguments: &Arguments, signal: &Signal) -> Result<Plan, Error> {
    let (points, ranks) = (signal.points.len(), arguments.ranks.unwrap_or(RANKS));
    let plain = Plan::new(
        points,
        ranks,
        arguments.dataflow.unwrap_or_default(),
        arguments.engines,
    );
    if arguments.search {
        let file = arguments.plan.clone().unwrap_or(PLAN.into());
        common::check_writable([&file])?;
        let dataflows = arguments.dataflow.as_ref();
        let dataflows = dataflows.map_or(Dataflow::value_variants(), std::slice::from_ref);
        let (best, _) = search::search(signal, &plain, dataflows, arguments.common.memory)?;
        common::write(&file, json!(best))?;
        note(format!("the plan is saved in {}", file.display()));
        return Ok(best);
    }
    let Some(file) = &arguments.plan else {
        if plain.ranks < ranks {
            note("fewer ranks are used, as each needs two points");
        }
        return Ok(plain);
    };
    let plan = Plan::load(file, points)?;
    let conflicts = [
        ("-n", arguments.ranks.is_some_and(|most| most < plan.ranks)),
        (
            "--dataflow",
            arguments.dataflow.is_some_and(|it| it != plan.dataflow),
        ),
        ("--engines", arguments.engines && !plan.engines),
    ];
    match conflicts.into_iter().find(|&(_, conflicts)| conflicts) {
        Some((option, _)) => Err(Error::at(
            file,
            None,
            format!("{option} goes against the plan: {plan}"),
        )),
        None => Ok(plan),
    }
}

fn summarise(plan: &Plan, span: &Span, [multi_swap, pease]: [u64; 2]) {
    let (points, words) = (plan.points, common::words_moved(span));
    note(format!("{points} points on {plan}: {} cycles", span.cycles));
    let flows = span.traffic.flows();
    let engines = flows.filter(|(from, to, _)| from.get().max(to.get()) >= plan.ranks);
    match engines.map(|(.., amount)| amount.words).sum::<u64>() {
        0 => note(format!("words moved: {words}")),
        local => note(format!(
            "words moved: {words}, of which {local} to and from the engines"
        )),
    }
    note(format!(
        "  multi-swap's N/2 log2(P) + N (1 - 1/P) is {multi_swap}"
    ));
    note(format!("  Pease's N log2(N) (1 - 1/P) is {pease}"));
}
