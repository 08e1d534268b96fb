//! `rankwire cc`, and the header.

use std::collections::BTreeSet;
use std::process::Command;

use super::{command, program, run};
use crate::support::{Project, Ran, checkout};

#[test]
fn a_makefile_for_mpicc_builds_a_program_of_several_files() {
    let project = Project::new();
    let makefile = "CFLAGS = -O3 -march=native -Iheaders -DSIDE=9 -pthread\n\
                    root: main.o root.o\n\t$(CC) -o $@ $^ -lm -lpthread\n";
    let main = program(r#"if (rank) printf("%.1f\n", root(SIDE * size * size));"#);
    project
        .write("Makefile", makefile)
        .write("headers/root.h", "double root(double);\n")
        .write(
            "root.c",
            "#include <math.h>\ndouble root(double x) { return sqrt(x); }\n",
        )
        .write("main.c", format!("#include <root.h>\n{main}"));
    let compiler = format!("CC='{}' cc", env!("CARGO_BIN_EXE_rankwire"));
    Ran::of(
        Command::new("make")
            .arg(compiler)
            .current_dir(project.path("")),
    )
    .ok();
    assert_eq!(command(&project, "run -n 2 root").ok(), "6.0\n");
}

#[test]
fn a_changed_header_is_compiled_again() {
    let project = Project::new();
    let main = program(r#"if (rank) printf("%d\n", VALUE);"#);
    project.write("main.c", format!("#include \"value.h\"\n{main}"));
    for value in [1, 2] {
        project.write("value.h", format!("#define VALUE {value}\n"));
        assert_eq!(
            command(&project, "run -n 2 main.c").ok(),
            format!("{value}\n")
        );
    }
}

#[test]
fn a_file_saved_on_windows_runs() {
    let source = program(r#"if (rank) puts("ran");"#).replace('\n', "\r\n");
    let project = Project::new();
    project.write("MAIN.C", format!("\u{FEFF}{source}"));
    assert_eq!(command(&project, "run -n 2 MAIN.C").ok(), "ran\n");
}

#[test]
fn what_is_not_supported_fails_to_build_with_its_name() {
    for (call, name) in [
        ("MPI_Comm_get_parent(&size);", "MPI_Comm_get_parent"),
        ("MPI_File file;", "MPI_File"),
        ("int fork(void); fork();", "fork"),
    ] {
        run(&program(call), "").ends(2, &[name, "main.c"]);
    }
}

fn functions_in(text: &str) -> BTreeSet<&str> {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    let is_function = |word: &&str| word.starts_with("MPI_") && word.contains(char::is_lowercase);
    words.filter(is_function).collect()
}

#[test]
fn every_declared_function_links_and_is_in_the_manual() {
    let read = |path| std::fs::read_to_string(checkout(path)).unwrap();
    let (header, manual) = (
        read("firmware/c/include/rankwire/calls.h"),
        read("docs/mpi.md"),
    );
    let mut declared = functions_in(&header);
    declared.retain(|name| header.contains(&format!("{name}(")));
    assert!(declared.len() > 150);

    let list = Vec::from_iter(declared.iter().copied()).join(", ");
    let body = format!("static void *volatile all[] = {{{list}}}; size = !all[rank];");
    let project = Project::new();
    project.write("main.c", program(&body));
    command(&project, "cc main.c").ok();

    let is_listed = |name: &str| manual.contains(&format!("`{}`", &name["MPI_".len()..]));
    declared.retain(|name| !is_listed(name));
    assert_eq!(declared, BTreeSet::new());
}
