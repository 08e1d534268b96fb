//! What a C program has besides MPI: arguments, memory, time, input, files and endings.

use std::fs::File;
use std::os::unix::fs::symlink;

use super::{command, program, run};
use crate::support::{Project, Ran};

#[test]
fn arguments_follow_the_programs_name() {
    let body = r#"if (rank == 1) for (char **at = argv; *at; at++) printf("%d %s\n", argc, *at);"#;
    assert_eq!(run(&program(body), "-- -n é").ok(), "3 main\n3 -n\n3 é\n");
}

#[test]
fn the_default_ram_holds_a_stack_and_a_heap_of_many_megabytes() {
    let body = r#"
        volatile char stack[8 << 20], *heap = malloc(7 << 20);
        stack[0] = heap[(7 << 20) - 1] = 5;
        printf("%d %d\n", stack[0], malloc(2 << 20) == NULL);"#;
    assert_eq!(run(&program(body), "").ok(), "5 1\n5 1\n");
}

#[test]
fn a_stack_that_outgrows_the_ram_is_reported() {
    let source = program("volatile char stack[20 << 20]; stack[0] = 1;");
    run(&source, "").ends(1, &["stack"]);
}

#[test]
fn every_clock_agrees_on_a_sleep_of_an_hour() {
    let body = r#"
        struct timeval now;
        if (rank == 0) sleep(3600), usleep(250000);
        MPI_Barrier(WORLD);
        gettimeofday(&now, NULL);
        printf("%.2f %d %d.%02d\n", MPI_Wtime(), (int)time(NULL), (int)now.tv_sec, (int)now.tv_usec / 10000);"#;
    let headers = "#include <sys/time.h>\n#include <time.h>\n#include <unistd.h>\n";
    let printed = run(&(headers.to_owned() + &program(body)), "").ok();
    assert_eq!(printed, "3600.25 3600 3600.25\n".repeat(2));
}

#[test]
fn only_rank_0_reads_standard_input() {
    let body = r#"
        int sum = 0;
        for (int number; scanf("%d", &number) == 1;) sum += number;
        if (rank == 1) MPI_Barrier(WORLD);
        printf("%d: %d\n", rank, sum);
        if (rank == 0) MPI_Barrier(WORLD);"#;
    let project = Project::new();
    project.write("main.c", program(body));
    project.write("input", "1 20\r\n\r\n300");
    let mut run = project.command(&["run", "-n", "2", "main.c"]);
    run.stdin(File::open(project.path("input")).unwrap());
    assert_eq!(Ran::of(&mut run).ok(), "0: 321\n1: 0\n");
}

#[test]
fn files_are_read_and_written_even_if_never_closed() {
    let body = r#"
        char name[32], line[32];
        FILE *input = fopen("in/data.txt", "r");
        fseek(input, 4 * rank, SEEK_SET);
        fgets(line, sizeof line, input);
        sprintf(name, "out%d.txt", rank);
        fprintf(fopen(name, "a"), "got %s", line);"#;
    let project = Project::new();
    project.write("main.c", program(body));
    project.write("data/in/data.txt", "one\ntwo\n");
    project.write("data/out1.txt", "kept\n");
    command(&project, "run -n 2 main.c --files data").ok();
    let written = ["data/out0.txt", "data/out1.txt"].map(|name| project.read(name));
    assert_eq!(written, ["got one\n", "kept\ngot two\n"]);
}

#[test]
fn no_path_leads_out_of_the_folder_and_none_opens_without_one() {
    let body = r#"
        if (rank == 0) for (int k = 1; k < argc; k++) putchar(fopen(argv[k], "r+") ? 'y' : 'n');
        if (rank == 0) puts(remove("../secret") && rename("own", "../moved") ? "" : " changed");"#;
    let project = Project::new();
    project.write("main.c", program(body));
    project.write("secret", "").write("data/own", "");
    symlink("../secret", project.path("data/link")).unwrap();
    let secret = project.path("secret");
    let paths = ["own", "../secret", "link", secret.to_str().unwrap()];
    let run = |options: &[&str]| {
        project.rankwire(&[&["run", "-n", "2", "main.c"], options, &["--"], &paths].concat())
    };
    assert_eq!(run(&["--files", "data"]).ok(), "ynnn\n");
    assert_eq!(run(&[]).ends(0, &["--files"]).stdout, "nnnn\n");
    run(&["--files", "absent"]).ends(2, &["absent"]);
}

#[test]
fn each_ending_gives_its_status_and_line() {
    for (ending, phrases) in [
        ("exit(3)", ["status 3", "main.c:11"]),
        ("assert(size == 1)", ["size == 1", "main.c:11"]),
        ("MPI_Abort(WORLD, 7)", ["code 7", "main.c:11"]),
        ("*(volatile int *)0 = 1", ["rank 1", "main.c:11"]),
    ] {
        let source = program(&format!("if (rank == 1) {ending};"));
        let ran = run(&format!("#include <assert.h>\n{source}"), "").ends(1, &phrases);
        assert!(!ran.stderr.contains("newlib"), "{}", ran.stderr);
    }
}
