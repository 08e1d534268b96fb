//! `rankwire conform`.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::Plan;
use crate::conform::{self, Design, GivenSizes, Options};
use crate::kernel::Fault;
use crate::plan::MpeConfig;
use crate::run::{self, Cache};
use clap::ArgGroup;
use clap::builder::RangedU64ValueParser;
use rankwire_sim::conform::mpe::MAX_TABLE;

use super::{Failure, Status, output};

const EXAMPLES: &str = "\
Examples:
  rankwire conform --top rankwire_mpe out/files.f --junit results.xml
  rankwire conform --top my_mpe -I include -D FAST mpe.sv --case random-3 --wave random-3.fst
  rankwire conform --engine system.toml";

#[derive(clap::Args)]
#[command(
    override_usage = "rankwire conform [OPTIONS] --top MODULE FILES...\n       \
                            rankwire conform [OPTIONS] --engine SYSTEM"
)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("subject").required(true))]
pub(super) struct Arguments {
    /// Test this module, an MPE with the ports of `generate --block mpe`
    #[arg(long, value_name = "MODULE", group = "subject")]
    top: Option<String>,
    /// Test the ports of each of your kernels in this description
    #[arg(long, value_name = "SYSTEM", group = "subject", conflicts_with = "Mpe")]
    engine: Option<PathBuf>,
    /// Choose other random cases
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// Run so many of each random case
    #[arg(long, value_name = "N", default_value_t = Options::default().rounds, value_parser = within(1..=Options::MAX_ROUNDS))]
    rounds: usize,
    /// Run only this case
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    /// Record that case in a .fst or .vcd file
    #[arg(long, value_name = "FILE", requires = "case")]
    wave: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    mpe: Mpe,
}

#[derive(clap::Args)]
#[command(next_help_heading = "With --top")]
struct Mpe {
    /// Verilog or SystemVerilog files, and file lists that end in .f
    files: Vec<PathBuf>,
    /// A file list of any name
    #[arg(short = 'f', short_alias = 'F', value_name = "LIST")]
    lists: Vec<PathBuf>,
    /// Seek included files here
    #[arg(short = 'I', value_name = "DIR")]
    includes: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=TEXT]")]
    defines: Vec<String>,
    /// Set a parameter of the module
    #[arg(short = 'G', value_name = "NAME=VALUE", value_parser = setting)]
    parameters: Vec<(String, String)>,
    /// The lanes that it must have; otherwise the bench finds out, as for the next three
    #[arg(long, value_name = "N", value_parser = within(MpeConfig::LANES))]
    lanes: Option<usize>,
    /// The unexpected messages that it must remember
    #[arg(long, value_name = "N", value_parser = within(1..=MAX_TABLE))]
    envelopes: Option<usize>,
    /// Those whose payload it must keep
    #[arg(long, value_name = "N", value_parser = within(0..=MAX_TABLE))]
    buffers: Option<usize>,
    /// The longest message that it must buffer
    #[arg(long, value_name = "BYTES", value_parser = within(MpeConfig::EAGER))]
    eager: Option<usize>,
}

fn within(range: RangeInclusive<usize>) -> RangedU64ValueParser<usize> {
    (*range.start() as u64..=*range.end() as u64).into()
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

pub(super) fn run(arguments: Arguments) -> Result<Status, Failure> {
    arguments
        .junit
        .as_deref()
        .map(run::check_writable)
        .transpose()?;
    let mut options = Options::default();
    (options.seed, options.rounds) = (arguments.seed, arguments.rounds);
    (options.case, options.waves) = (arguments.case.clone(), arguments.wave.clone());
    let progress = output::Progress::new();
    let step = |step| progress.step(step);
    let report = match &arguments.engine {
        Some(system) => conform::kernels(&Plan::load(system)?, &options, &Cache::open()?, step)?,
        None => {
            let Mpe {
                lanes,
                envelopes,
                buffers,
                eager,
                ..
            } = arguments.mpe;
            let design = arguments
                .mpe
                .design(arguments.top.as_deref().unwrap_or_default())?;
            conform::mpe(
                design,
                GivenSizes {
                    lanes,
                    envelopes,
                    buffers,
                    eager,
                },
                &options,
                &Cache::open()?,
                step,
            )?
        }
    };
    drop(progress);
    output::result(report.text(&replay))?;
    if let Some(path) = arguments.junit {
        run::write_whole(&path, report.junit(&replay))?;
    }
    Ok(if report.passed() {
        Status::Success
    } else {
        Status::Failed
    })
}

impl Mpe {
    fn design(&self, top: &str) -> Result<Design, conform::Error> {
        let mut design = Design::new(top);
        self.includes
            .iter()
            .for_each(|folder| design.include(folder.clone()));
        self.lists.iter().try_for_each(|list| design.list(list))?;
        self.files.iter().try_for_each(|file| design.file(file))?;
        self.defines
            .iter()
            .for_each(|definition| design.define(definition));
        self.parameters
            .iter()
            .for_each(|(name, value)| design.parameter(name, value));
        Ok(design)
    }
}

/// This very command, but for one case and with waves.
fn replay(case: &str) -> String {
    const REPLACED: [&str; 4] = ["--case", "--wave", "--junit", "--rounds"];
    let mut words = [
        "rankwire",
        "conform",
        "--case",
        case,
        "--wave",
        &format!("{case}.fst"),
    ]
    .map(String::from)
    .to_vec();
    let mut given = std::env::args_os()
        .skip(2)
        .map(|word| word.to_string_lossy().into_owned());
    while let Some(word) = given.next() {
        if REPLACED.contains(&word.as_str()) {
            given.next();
        } else if !REPLACED.contains(&word.split('=').next().unwrap_or_default()) {
            words.push(word);
        }
    }
    shlex::try_join(words.iter().map(String::as_str)).expect("an argument has no zero byte")
}

impl From<conform::Error> for Failure {
    fn from(error: conform::Error) -> Self {
        match error {
            conform::Error::Run(error) => error.into(),
            conform::Error::Module(_, Fault::Missing(error)) => error.into(),
            conform::Error::Module(_, Fault::Cache(error)) => error.into(),
            _ => Self::new(Status::BadInput, error),
        }
    }
}
