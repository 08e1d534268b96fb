//! The programs of `tests/c` print the same under MPICH and under rankwire.

use rankwire_sim::tools::MPICH;

use super::command;
use crate::support::{Project, Ran, checkout};

/// A program that both have compiled.
struct Both(Project);

impl Both {
    #[track_caller]
    fn compile(name: &str) -> Self {
        let (project, source) = (Project::new(), checkout(&format!("tests/c/{name}.c")));
        let extensions = checkout("firmware/c/include/mpi_extensions.h");
        let mut theirs = MPICH.find().unwrap().sibling("mpicc.mpich");
        if name == "extensions" {
            theirs.arg("-include").arg(extensions);
        }
        theirs.arg(&source).args(["-lm", "-o"]);
        Ran::of(theirs.arg(project.path("theirs"))).ok();
        let mut ours = project.command(&["cc", "-Wall", "-Werror", "-o", "ours"]);
        Ran::of(ours.arg(source).arg("-lm")).ok();
        Self(project)
    }

    /// Each rank prints the same lines, in the same order, with each of these `options`.
    #[track_caller]
    fn agree(&self, ranks: usize, options: &[&str], argument: &str) {
        let Self(project) = self;
        let mut mpiexec = MPICH.find().unwrap().sibling("mpiexec.mpich");
        // In files of their own, the ranks' lines cannot run into each other. It truncates none.
        let stem = format!("out-{ranks}-{argument}-");
        mpiexec.args(["-n", &ranks.to_string(), "-outfile-pattern"]);
        mpiexec.arg(format!("{stem}%r"));
        Ran::of(
            mpiexec
                .args(["./theirs", argument])
                .current_dir(project.path("")),
        )
        .ok();
        for options in options {
            let line = format!("run -n {ranks} ours --check {options} -- {argument}");
            let ours = command(project, &line).ok();
            for rank in 0..ranks {
                let prefix = format!("{rank} ");
                let ours: Vec<_> = ours.lines().filter(|it| it.starts_with(&prefix)).collect();
                let theirs = project.read(&format!("{stem}{rank}"));
                assert!(!ours.is_empty(), "rank {rank} of `{line}` printed nothing");
                assert_eq!(ours, theirs.lines().collect::<Vec<_>>(), "{line}");
            }
        }
    }
}

const DEFAULT: &[&str] = &[""];
const NO_BUFFERS: &[&str] = &["--buffers 0"];
const ANY_BUFFERS: &[&str] = &["", "--buffers 0", "--buffers 1"];

macro_rules! programs {
    ($($test:ident: $name:literal on $($ranks:literal with $options:ident),+;)*) => {$(
        #[test]
        fn $test() {
            let both = Both::compile($name);
            $(both.agree($ranks, $options, "");)+
        }
    )*};
}

programs! {
    every_mode_of_send_and_every_probe: "point" on 4 with ANY_BUFFERS, 1 with DEFAULT;
    every_wait_and_test: "requests" on 4 with ANY_BUFFERS, 1 with DEFAULT;
    reversed_requests_and_floods: "crowds" on 4 with ANY_BUFFERS;
    collectives_that_move_data: "collectives" on 4 with NO_BUFFERS, 3 with DEFAULT, 1 with DEFAULT;
    reductions: "reductions" on 4 with NO_BUFFERS, 3 with DEFAULT, 1 with DEFAULT;
    datatypes: "datatypes" on 4 with ANY_BUFFERS;
    communicators_and_groups: "communicators" on 4 with NO_BUFFERS, 3 with DEFAULT;
    windows: "windows" on 4 with DEFAULT;
    fire_and_forget_and_coalescing: "extensions" on 4 with ANY_BUFFERS;
    the_c_library: "library" on 1 with DEFAULT;
}

/// `RANKWIRE_SEEDS` asks for a longer search.
#[test]
fn random_programs() {
    let both = Both::compile("random");
    for seed in 0..rankwire_mutator::seeds() {
        both.agree(4, ANY_BUFFERS, &(2 * seed).to_string());
        both.agree(3, DEFAULT, &(2 * seed + 1).to_string());
    }
}
