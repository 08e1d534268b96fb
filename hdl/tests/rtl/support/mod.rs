//! Runs a block's emitted Verilog in Verilator, Icarus and Yosys.
//!
//! If `RANKWIRE_KEEP_VERILOG` names a folder, each design is also written to a folder in it that
//! is named after the top module. Another shape of the same block replaces it.

mod differential;
mod icarus;
mod inputs;
pub(crate) mod streams;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rankwire_hdl::memory::HOST_RAM_CPP;
use rankwire_hdl::prelude::Block;
use rankwire_hdl::verilog::{self, Design};
use rankwire_sim::cache::Cache;
use rankwire_sim::tools::{self, IVERILOG, VERILATOR, YOSYS};
use rankwire_sim::verilated::{Build, Library, Model};

pub(crate) use differential::{assert_same, assert_same_under};

/// Unwraps with the error's message, which keeps a tool's output readable.
#[track_caller]
fn must<T>(result: Result<T, impl std::fmt::Display>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

/// The block's Verilog.
#[track_caller]
pub(crate) fn design(block: impl Block) -> Design {
    emit(&block)
}

#[track_caller]
fn emit(block: &dyn Block) -> Design {
    let design = must(verilog::emit(block));
    if let Some(folder) = std::env::var_os("RANKWIRE_KEEP_VERILOG") {
        must(design.write_to(Path::new(&folder).join(design.top().name())));
    }
    design
}

/// The block compiled by Verilator, for a test that wants many models of it.
#[track_caller]
pub(crate) fn library(block: impl Block) -> Library {
    compile(&design(block))
}

/// As [`library`], for a block that may keep its RAM in the host's memory.
#[track_caller]
pub(crate) fn library_with_ram(block: impl Block) -> Library {
    let build = sources(&design(block)).source("host_ram.cpp", HOST_RAM_CPP);
    must(build.compile(&must(Cache::open())))
}

#[track_caller]
fn compile(design: &Design) -> Library {
    must(sources(design).compile(&must(Cache::open())))
}

fn sources(design: &Design) -> Build {
    let files = design.modules().iter().map(|m| (m.file_name(), m.text()));
    Build::new(design.top().name()).sources(files)
}

/// The block in Verilator, with random registers and memories. It has not been reset.
#[track_caller]
pub(crate) fn model(block: impl Block) -> Model {
    library(block).instantiate_random(1)
}

/// Verilator's lint and Icarus have nothing to say, and Yosys finds no latch or loop.
#[track_caller]
pub(crate) fn assert_clean(block: impl Block) {
    let design = design(block);
    let top = design.top().name();
    let folder = must(tempfile::tempdir());
    let files = must(design.write_to(&folder));

    let mut verilator = must(VERILATOR.find()).command();
    verilator.args(["--lint-only", "-Wall", "--top-module", top]);
    must(tools::run(verilator.args(&files)));

    compile_for_icarus(folder.path(), top, &files);

    let script = format!(
        "hierarchy -check -top {top}; proc; select -assert-none t:$dlatch t:$adlatch t:$sr; \
         flatten; check -assert"
    );
    let mut yosys = must(YOSYS.find()).command();
    must(tools::run(yosys.args(["-q", "-p", &script]).args(&files)));
}

/// Compiles Verilog-2005, allowing no warning, and returns the command that runs it in `folder`.
#[track_caller]
pub(crate) fn compile_for_icarus(folder: &Path, top: &str, files: &[PathBuf]) -> Command {
    let icarus = must(IVERILOG.find());
    let (program, log) = (folder.join("program.vvp"), folder.join("icarus.log"));
    let mut compiler = icarus.command();
    compiler
        .args(["-g2005", "-Wall", "-s", top, "-o"])
        .arg(&program);
    let status = must(
        compiler
            .args(files)
            .stderr(must(fs::File::create(&log)))
            .status(),
    );
    let said = must(fs::read_to_string(log));
    assert!(status.success() && said.is_empty(), "Icarus says:\n{said}");

    let mut run = icarus.sibling("vvp");
    run.current_dir(folder).arg("-n").arg(program);
    run
}
