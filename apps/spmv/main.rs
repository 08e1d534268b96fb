//! `rankwire-spmv`: a sparse matrix times a vector, after Rolinger and Krieger's study of the Emu.

mod bench;
mod choices;
#[path = "../common/mod.rs"]
mod common;
mod market;
mod matrix;
mod order;
mod plot;
mod ranks;
mod shares;
#[path = "firmware/terms.rs"]
mod terms;

use std::path::PathBuf;
use std::process::ExitCode;

use choices::{Mode, Wishes};
use clap::{ArgGroup, Parser, value_parser};
use common::{Command, Common, Error, MAX_RANKS, note, numbers, words_moved};
use matrix::{Matrix, RMAT_ROW};
use ranks::{Product, Ranks};
use serde_json::{Value, json};

const RANKS: u32 = 8;
const THREADS: u32 = 64;

const EXAMPLES: &str = "\
Examples:
  rankwire-spmv matrix.mtx --x x.txt -n 4 --mode exchange
  rankwire-spmv --rmat 10 --plot threads.svg
  rankwire-spmv --rmat 10 --compare --mode migrate";

/// Multiplies a sparse matrix by a vector, in double precision, on simulated processors.
#[derive(Parser)]
#[command(name = "rankwire-spmv", version, after_help = EXAMPLES, disable_help_subcommand = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(group = ArgGroup::new("source").required(true))]
struct Arguments {
    /// A Matrix Market file
    #[arg(value_name = "MATRIX.mtx", group = "source")]
    matrix: Option<PathBuf>,
    /// In its place, an R-MAT graph of 2^SCALE vertices
    #[arg(long, value_name = "SCALE", group = "source", value_parser = value_parser!(u32).range(1..=22))]
    rmat: Option<u32>,
    /// A number for each column, apart by white space or commas [default: all ones]
    #[arg(long, value_name = "VECTOR")]
    x: Option<PathBuf>,
    /// The processors
    #[arg(short = 'n', value_name = "RANKS", default_value_t = RANKS,
          value_parser = value_parser!(u32).range(1..=i64::from(MAX_RANKS)))]
    ranks: u32,
    #[command(flatten)]
    wishes: Wishes,
    /// The threads that each rank starts
    #[arg(long, value_name = "N", default_value_t = THREADS, value_parser = value_parser!(u32).range(1..=4096))]
    threads: u32,
    /// In place of the result, print a table of every choice that is not given
    #[arg(long)]
    compare: bool,
    /// Draw each rank's threads over time
    #[arg(long, value_name = "F.svg", conflicts_with = "compare")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
    #[command(subcommand)]
    command: Option<Command>,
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
    if arguments.plot.is_some() && arguments.wishes.mode == Some(Mode::Exchange) {
        return Err(Error::BadInput(
            "--plot shows threads, and only --mode migrate has any".into(),
        ));
    }
    common::check_writable(arguments.plot.iter().chain(&arguments.common.report))?;
    let ranks = Ranks {
        count: arguments.ranks as usize,
        memory: arguments.common.memory,
        threads: arguments.threads,
    };
    let (matrix, x) = operands(arguments, ranks)?;
    let (rows, columns, entries) = (matrix.rows(), matrix.columns, matrix.entries());
    note(format!(
        "{rows} by {columns}, with {entries} entries; ranks: {}",
        ranks.count
    ));
    let save =
        |report| (arguments.common.report.iter()).try_for_each(|file| common::write(file, &report));

    if arguments.compare {
        let products = compare(arguments.wishes, ranks, &matrix, &x)?;
        let quickest = products.iter().min_by_key(|product| product.span.cycles);
        let mut best = report(quickest.expect("some choice is left"));
        best["compared"] = products.iter().map(report).collect();
        return save(best);
    }
    let product = ranks.multiply(&matrix, &x, arguments.wishes.all()[0])?;
    summarise(&product);
    save(report(&product))?;
    (arguments.plot.iter()).try_for_each(|file| common::write(file, plot::threads(&product)))?;
    common::print(product.y.iter().map(|number| format!("{number:?}")))
}

fn operands(arguments: &Arguments, ranks: Ranks) -> Result<(Matrix, Vec<f64>), Error> {
    let matrix = match (&arguments.matrix, arguments.rmat) {
        (Some(file), _) => market::read(file, |size| ranks.admit(size))?,
        (None, scale) => {
            let scale = scale.expect("one of the two is required");
            ranks.admit([1 << scale, 1 << scale, RMAT_ROW << scale])?;
            Matrix::rmat(scale)
        }
    };
    let columns = matrix.columns;
    let Some(file) = &arguments.x else {
        return Ok((matrix, vec![1.0; columns]));
    };
    match numbers::vector(file, |word| word.parse().or(Err("is not a number")))? {
        x if x.len() == columns => Ok((matrix, x)),
        x => {
            let cause = format!(
                "it has {} numbers, and the matrix {columns} columns",
                x.len()
            );
            Err(Error::at(file, None, cause))
        }
    }
}

/// Prints each line as soon as it is measured.
fn compare(
    wishes: Wishes,
    ranks: Ranks,
    matrix: &Matrix,
    x: &[f64],
) -> Result<Vec<Product>, Error> {
    common::print([
        "mode      layout  distribute  reorder      cycles  words moved  migrations  remote writes  imbalance",
    ])?;
    let measure = |choices| {
        let product = ranks.multiply(matrix, x, choices)?;
        let [mode, layout, distribute, reorder] = product.choices.names();
        common::print([format!(
            "{mode:8}  {layout:6}  {distribute:10}  {reorder:7}  {:10}  {:11}  {:10}  {:13}  {:9.2}",
            product.span.cycles.0,
            words_moved(&product.span),
            product.total(|load| load.migrations),
            product.total(|load| load.remote_writes),
            product.imbalance(),
        )])?;
        Ok(product)
    };
    wishes.all().into_iter().map(measure).collect()
}

fn report(product: &Product) -> Value {
    let more = json!({
        "choices": product.choices,
        "migrations": product.total(|load| load.migrations),
        "remote_writes": product.total(|load| load.remote_writes),
        "ranks": product.loads,
    });
    common::report(&product.span, more)
}

fn summarise(product: &Product) {
    note("rank      rows   entries  multiplications  migrations  remote writes");
    for (rank, load) in product.loads.iter().enumerate() {
        note(format!(
            "{rank:4}  {:8}  {:8}  {:15}  {:10}  {:13}",
            load.rows, load.entries, load.multiplications, load.migrations, load.remote_writes
        ));
    }
    note(format!(
        "{}: {} cycles, {} words moved, {} migrations, {} remote writes",
        product.choices.names().join(", "),
        product.span.cycles,
        words_moved(&product.span),
        product.total(|load| load.migrations),
        product.total(|load| load.remote_writes),
    ));
}
