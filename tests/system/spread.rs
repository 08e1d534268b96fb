//! `mpiexec -n K rankwire run`, on MPICH. `make test` builds with the feature `mpi`.

use std::process::Command;

use rankwire_sim::tools::MPICH;

use crate::support::{Project, Ran};

/// `rankwire run` in so many processes.
fn mpiexec(project: &Project, processes: usize, arguments: &[&str]) -> Command {
    let mut command = MPICH.find().unwrap().sibling("mpiexec.mpich");
    command.args([
        "-n",
        &processes.to_string(),
        env!("CARGO_BIN_EXE_rankwire"),
        "run",
    ]);
    command.args(arguments).current_dir(project.path(""));
    command
}

#[cfg(not(feature = "mpi"))]
#[test]
fn without_the_feature_it_says_so_and_runs_nothing_twice() {
    let ran = Ran::of(&mut mpiexec(&Project::new(), 2, &["s.toml"]));
    ran.ends(5, &["--features mpi"]);
}

#[cfg(feature = "mpi")]
mod with_the_feature {
    use std::fs;
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    use super::*;
    use crate::devices::row;
    use crate::scale::ALL_TO_ALL;
    use crate::simulate::{processors, program};
    use crate::support::checkout;

    /// The status, both outputs but for progress, the report and the trace are those of one process.
    #[track_caller]
    fn assert_as_alone(project: &Project, processes: usize, arguments: &[&str], status: i32) {
        let files = ["--report", "r.json", "--trace", "t.jsonl", "--profile"];
        let arguments = [&files, arguments].concat();
        let all = |ran: Ran| {
            let ran = ran.ends(status, &[]);
            let (before, after) = ran.stderr.rsplit_once(" cycles a second\n").unwrap();
            let said = before.lines().filter(|line| line.starts_with('>'));
            let said = said
                .chain(after.lines())
                .map(String::from)
                .collect::<Vec<_>>();
            (
                ran.stdout,
                said,
                project.read("r.json"),
                project.read("t.jsonl"),
            )
        };
        let alone = all(project.rankwire(&[&["run"], &arguments[..]].concat()));
        assert_eq!(
            all(Ran::of(&mut mpiexec(project, processes, &arguments))),
            alone
        );
    }

    #[test]
    fn every_ending_is_that_of_one_process_on_a_mesh_and_over_cables() {
        let body = format!(
            r#"for line in 0..3 {{ println!("{{rank}} {{line}}"); eprintln!(">{{rank}}"); }}
            {ALL_TO_ALL}
            match args().next() {{
                Some("stick") => world.process_at_rank((rank + 1) % 5).synchronous_send(&rank),
                Some("panic") if rank == 2 => panic!("at {{}}", cycles()),
                Some(_) => loop {{ println!("{{rank}} at {{}}", cycles()); }},
                None => {{}}
            }}"#
        );
        let project = Project::new();
        project.write("main.rs", program(&body));
        project.write("mesh.toml", processors(5, "[network]\ntopology = 'mesh'"));
        project.write("row.toml", row());
        for system in ["mesh.toml", "row.toml"] {
            assert_as_alone(&project, 2, &[system, "--", "stick"], 3);
            assert_as_alone(&project, 2, &[system, "--", "panic"], 1);
        }
        assert_as_alone(&project, 3, &["mesh.toml", "--max-cycles", "9999"], 4);
        let upset = ["row.toml", "--check", "--jitter", "4", "--noise", "0.002"];
        assert_as_alone(&project, 3, &upset, 0);
    }

    #[test]
    fn kernels_and_programs_in_c_run_as_in_one_process() {
        for example in ["sampler", "ring"] {
            let system = checkout(&format!("examples/{example}/system.toml"));
            assert_as_alone(
                &Project::new(),
                2,
                &[system.to_str().unwrap(), "--check"],
                0,
            );
        }
    }

    #[test]
    fn a_mistake_is_reported_once() {
        let project = Project::new();
        project.write("main.rs", program(""));
        for (arguments, phrase) in [
            (&["absent.toml"][..], "absent.toml"),
            (&["-n", "2", "main.rs", "--flat"], "cannot be spread"),
        ] {
            let ran = Ran::of(&mut mpiexec(&project, 2, arguments)).ends(2, &[]);
            assert_eq!(ran.stderr.matches(phrase).count(), 1, "{ran:?}");
        }
    }

    #[test]
    fn a_process_that_dies_ends_the_run_with_an_error() {
        let project = Project::new();
        project.write(
            "main.rs",
            program(r#"println!("begun"); loop { cycles(); }"#),
        );
        let mut command = mpiexec(&project, 2, &["-n", "2", "main.rs"]);
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert_eq!(lines.next().unwrap().unwrap(), "begun");

        let folder = project.path("").canonicalize().unwrap();
        let is_second = |process: &fs::DirEntry| {
            let environment = fs::read(process.path().join("environ")).unwrap_or_default();
            fs::read_link(process.path().join("cwd")).is_ok_and(|it| it == folder)
                && environment
                    .split(|&byte| byte == 0)
                    .any(|it| it == b"PMI_RANK=1")
        };
        let second = fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .find(is_second)
            .unwrap();
        let kill = format!("kill -KILL {}", second.file_name().display());
        Ran::of(Command::new("sh").args(["-c", &kill])).ok();
        lines.for_each(drop);
        assert!(!child.wait().unwrap().success());
    }
}
