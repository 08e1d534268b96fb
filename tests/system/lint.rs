//! The part of `make lint` that Cargo cannot do: programs for the soft processor belong to no
//! package, and Rust's library for it may be one that rankwire has built.

use std::fs;
use std::path::{Path, PathBuf};

use rankwire::firmware::sysroot;
use rankwire_sim::cache::Cache;
use rankwire_sim::tools::{self, COCOTB, RUSTC};

use crate::support::{Ran, checkout};

/// The root of every program under `path`.
fn programs(path: PathBuf) -> Vec<PathBuf> {
    if let Ok(entries) = fs::read_dir(&path) {
        return entries
            .flat_map(|entry| programs(entry.unwrap().path()))
            .collect();
    }
    let is_program = path.extension().is_some_and(|extension| extension == "rs")
        && fs::read_to_string(&path)
            .unwrap()
            .contains("\n#![no_main]\n");
    Vec::from_iter(is_program.then_some(path))
}

#[test]
#[ignore = "`make lint` runs it, as it needs Clippy and rustfmt"]
fn the_firmware_and_every_program_are_clean_on_the_soft_processor() {
    let (rustc, output) = (RUSTC.find().unwrap(), tempfile::tempdir().unwrap());
    let sysroot = sysroot::arguments(&rustc, &Cache::open().unwrap(), || {}).unwrap();
    let run = |program, path: &Path, arguments: &[&str]| {
        let mut command = rustc.sibling(program);
        command.arg("--edition=2024").args(arguments).arg(path);
        if program == "clippy-driver" {
            command
                .args(["--target", sysroot::TARGET, "--emit=metadata"])
                .args(&sysroot);
            command.args(["-Dwarnings", "-Dclippy::undocumented_unsafe_blocks", "-L."]);
        }
        tools::run(command.current_dir(&output))
            .map(drop)
            .map_err(|failed| eprintln!("{failed}"))
    };

    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for (name, more) in [
        ("protocol", "--out-dir=."),
        ("firmware", "--out-dir=."),
        ("firmware", "--out-dir=no_dma --cfg=rankwire_no_dma"),
        ("firmware", "--out-dir=c --cfg=feature=\"c\""),
        ("firmware", "--out-dir=platform --cfg=feature=\"platform\""),
    ] {
        let arguments = format!(
            "--crate-type=lib --crate-name=rankwire_{name} --extern=rankwire_protocol {more}"
        );
        let arguments: Vec<_> = arguments.split(' ').collect();
        let library = root.join(name).join("src/lib.rs");
        run("clippy-driver", &library, &arguments).unwrap();
    }
    let programs = ["apps", "examples", "src", "tests"]
        .map(|folder| programs(root.join(folder)))
        .concat();
    assert!(programs.contains(&root.join("examples/vector-add/main.rs")));
    let is_faulty = |program: &&PathBuf| {
        let library = match program.starts_with(root.join("tests/programs/platform")) {
            true => "--extern=rankwire_firmware=platform/librankwire_firmware.rmeta",
            false => "--extern=rankwire_firmware",
        };
        let linted = run("clippy-driver", program, &[library]);
        linted.and(run("rustfmt", program, &["--check"])).is_err()
    };
    let faulty: Vec<_> = programs.iter().filter(is_faulty).collect();
    assert!(faulty.is_empty(), "{faulty:#?}");
}

#[test]
#[ignore = "`make lint` runs it"]
fn the_python_is_clean() {
    for arguments in [&["check"][..], &["format", "--diff"]] {
        let mut ruff = COCOTB.find().unwrap().sibling("ruff");
        Ran::of(ruff.args(arguments).current_dir(checkout(""))).ok();
    }
}
