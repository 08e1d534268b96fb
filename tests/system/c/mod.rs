//! Programs in C, from the compiler to the emitted Verilog.

mod compiler;
mod library;
mod mixed;
mod mpich;
mod reports;

use crate::support::{Project, Ran};

/// A whole program, whose `main` has `rank` and `size` at hand. `body` starts on line 10.
fn program(body: &str) -> String {
    format!(
        "#include <mpi.h>\n#include <stdio.h>\n#include <stdlib.h>\n#define WORLD MPI_COMM_WORLD\n\
         int main(int argc, char **argv) {{\nint rank, size;\nMPI_Init(&argc, &argv);\n\
         MPI_Comm_rank(WORLD, &rank);\nMPI_Comm_size(WORLD, &size);\n{body}\nMPI_Finalize();\n}}\n"
    )
}

/// Runs the words of `line` as the command's arguments.
fn command(project: &Project, line: &str) -> Ran {
    project.rankwire(&line.split_whitespace().collect::<Vec<_>>())
}

/// Runs `source` on two processors, with more `options`.
fn run(source: &str, options: &str) -> Ran {
    let project = Project::new();
    project.write("main.c", source);
    command(&project, &format!("run -n 2 main.c {options}"))
}
