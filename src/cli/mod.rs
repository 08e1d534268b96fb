//! The command line: one file a command, each with its `Arguments` and a `run`.

mod bench;
mod buffers;
mod cache;
mod cc;
mod check;
mod completions;
mod conform;
mod demo;
mod devices;
mod doctor;
mod failure;
mod generate;
mod interruption;
mod job;
mod load;
mod new;
mod output;
mod planned;
mod run;
mod setup;
mod simulate;
mod synth;
#[cfg(feature = "mpi")]
mod world;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use failure::{Failure, Status};

const EPILOGUE: &str = "\
Examples:
  rankwire setup                        install Verilator and the other tools
  rankwire demo                         run the built-in vector-add system
  rankwire new first --engine verilog   make a project with a kernel of your own
  rankwire run -n 4 main.c              run a program on four processors
  rankwire check system.toml            validate and summarise a system
  rankwire generate system.toml -o out  write its Verilog and memory images
  rankwire synth system.toml --board ulx3s-85f -o out
                                        make a bitstream

Exit status:
  0 success, 1 a rank, a check or a tool failed, 2 bad input, 3 deadlock,
  4 cycle limit, 5 a missing tool";

/// Makes an FPGA a small MPI machine: generates the Verilog and co-simulates it with real firmware.
#[derive(Parser)]
#[command(name = "rankwire", version, after_help = EPILOGUE)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the built-in vector-add system
    #[command(after_help = "Examples:\n  rankwire demo\n  rankwire demo --check --svg load.svg")]
    Demo(simulate::Arguments),
    /// Make a project that runs as it is
    New(new::Arguments),
    /// Validate and summarise a system description
    Check(check::Arguments),
    /// Write the Verilog of a system or of one block
    Generate(generate::Arguments),
    /// Build a system and co-simulate it with its firmware
    Run(run::Arguments),
    /// Compile and link C for the soft processor, as mpicc does
    Cc(cc::Arguments),
    /// Take a system to a bitstream for a board, and report its area and clock
    Synth(synth::Arguments),
    /// Replace the programs on a board through its UART, and show their output
    Load(load::Arguments),
    /// Test an MPE, or your kernels' ports, against the protocol's rules
    Conform(conform::Arguments),
    /// Plan a program's buffers from its trace, so that it cannot deadlock for want of one
    Buffers(buffers::Arguments),
    /// Measure the hardware and the simulator
    Bench(bench::Arguments),
    /// Install the outside tools, without root where that can be done
    Setup(setup::Arguments),
    /// List the outside tools that were found, and how to get the rest
    #[command(after_help = "Examples:\n  rankwire doctor || rankwire setup")]
    Doctor,
    /// Show the size of the build cache, or clear it
    Cache(cache::Arguments),
    /// Print the JSON schema of system.toml, for editors
    #[command(after_help = "Examples:\n  rankwire schema > system.schema.json")]
    Schema,
    /// Print a shell's completions of this command
    Completions(completions::Arguments),
}

/// The `rankwire` command.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Demo(arguments) => job::run(|job| demo::run(arguments, job)),
        Command::New(arguments) => new::run(arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Generate(arguments) => generate::run(arguments),
        Command::Run(arguments) => job::run(|job| run::run(arguments, job)),
        Command::Cc(arguments) => cc::run(arguments),
        Command::Synth(arguments) => synth::run(arguments),
        Command::Load(arguments) => load::run(arguments),
        Command::Conform(arguments) => conform::run(arguments),
        Command::Buffers(arguments) => buffers::run(arguments),
        Command::Bench(arguments) => bench::run(arguments),
        Command::Setup(arguments) => setup::run(arguments),
        Command::Doctor => doctor::run(),
        Command::Cache(arguments) => cache::run(arguments),
        Command::Schema => output::result(crate::description::schema()).map(|()| Status::Success),
        Command::Completions(arguments) => completions::run(arguments),
    };
    ExitCode::from(outcome.unwrap_or_else(Failure::report) as u8)
}
