//! The crates that `cargo package` makes give a command that needs no checkout.

use std::fs;
use std::process::Command;

use rankwire_sim::tools::CARGO;

use crate::support::{Project, Ran, checkout};

const LIBRARIES: [&str; 5] = ["protocol", "hdl", "firmware", "sim", "buffers"];
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Its cache starts empty, and all its paths have spaces and quotes.
#[test]
#[ignore = "`make test` runs it last and alone, as it builds in the tests' own target folder"]
fn the_packaged_crates_install_a_command_that_works_without_them() {
    let project = Project::new();
    let (sources, home) = (project.path("sources"), project.path("it's \"$HOME\""));
    let target = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("..");
    let cargo = |line: &str| {
        let mut cargo = CARGO.find().unwrap().command();
        cargo.args(line.split(' ')).arg("--target-dir").arg(&target);
        cargo
    };
    let line = "package --workspace --exclude rankwire-mutator --no-verify --allow-dirty --locked";
    Ran::of(cargo(line).current_dir(checkout(""))).ok();

    fs::create_dir(&sources).unwrap();
    let unpack = |name: &str| {
        let file = target.join(format!("package/{name}-{VERSION}.crate"));
        Ran::of(
            Command::new("tar")
                .arg("xf")
                .arg(file)
                .current_dir(&sources),
        )
        .ok();
        format!("{name}-{VERSION}")
    };
    let mut install = cargo("install --debug --offline");
    install.current_dir(&sources).arg("--root").arg(&home);
    for part in ["hdl", "sim", "buffers"] {
        install.arg(format!(
            "--config=profile.dev.package.rankwire-{part}.opt-level=0"
        ));
    }
    for name in LIBRARIES.map(|part| format!("rankwire-{part}")) {
        let patch = format!("patch.crates-io.{name}.path='{}'", unpack(&name));
        install.args(["--config", &patch]);
    }
    Ran::of(install.args(["--path", &unpack("rankwire")])).ok();
    fs::remove_dir_all(sources).unwrap();

    let rankwire = |line: &str| {
        let mut command = Command::new(home.join("bin/rankwire"));
        command.current_dir(&home).args(line.split(' '));
        Ran::of(command.env("RANKWIRE_CACHE", home.join("cache")))
    };
    rankwire("setup").ends(0, &["all tools are present"]);
    fs::copy(checkout("examples/ring/main.c"), home.join("it's.c")).unwrap();
    rankwire("new first --engine verilog").ok();
    std::thread::scope(|scope| {
        for (line, printed) in [
            ("demo", "all 2048 sums are correct"),
            ("run first/system.toml", "doubled is [2, 4, 6, 8]"),
            ("run -n 4 it's.c", "the token is back, at 6"),
        ] {
            scope.spawn(move || {
                let output = rankwire(line).ok();
                assert!(output.contains(printed), "{output}");
            });
        }
    });
}
