//! Errors, deadlocks and traces name the calls of a C program.

use serde_json::{Value, json};

use super::{command, program, run};
use crate::support::Project;

#[test]
fn a_bad_argument_ends_the_run_with_its_class_rank_and_line() {
    for (call, class) in [
        (
            "MPI_Send(&size, 1, MPI_INT, 2, 0, WORLD)",
            "MPI_Send: MPI_ERR_RANK",
        ),
        ("MPI_Send(&size, 1, MPI_INT, 0, -5, WORLD)", "MPI_ERR_TAG"),
        (
            "MPI_Recv(&size, -1, MPI_INT, 0, 0, WORLD, 0)",
            "MPI_ERR_COUNT",
        ),
        ("MPI_Bcast(&size, 1, MPI_INT, 9, WORLD)", "MPI_ERR_ROOT"),
        ("MPI_Barrier(MPI_INT)", "MPI_ERR_COMM"),
    ] {
        let source = program(&format!("if (rank == 1) {call};"));
        run(&source, "").ends(1, &["rank 1", class, "main.c:10"]);
    }
}

#[test]
fn a_deadlock_names_each_ranks_line() {
    let body = "if (rank == 0) MPI_Recv(&size, 1, MPI_INT, 1, 5, WORLD, MPI_STATUS_IGNORE);\n\
                else MPI_Barrier(WORLD);";
    run(&program(body), "").ends(3, &["main.c:10", "tag 5", "main.c:11", "barrier"]);
}

#[test]
fn a_trace_names_each_calls_line() {
    let body = "MPI_Request request;\n\
                if (rank == 0) MPI_Ssend(&size, 1, MPI_INT, 1, 5, WORLD);\n\
                else MPI_Irecv(&size, 1, MPI_INT, 0, 5, WORLD, &request),\n\
                MPI_Wait(&request, MPI_STATUS_IGNORE);\n\
                MPI_Bcast(&size, 1, MPI_INT, 0, WORLD);";
    let project = Project::new();
    project.write("main.c", program(body));
    command(&project, "run -n 2 main.c --trace t").ok();
    let trace = project.read("t");
    let lines = trace
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    let mut calls: Vec<_> = lines
        .map(|it: Value| json!([it["rank"], it["op"], it["mode"], it["file"], it["line"]]))
        .collect();
    calls.sort_by_key(|it| it[0].as_u64());
    let expected = json!([
        [0, "send", "synchronous", "main.c", 11],
        [0, "bcast", null, "main.c", 14],
        [1, "irecv", null, "main.c", 12],
        [1, "wait", null, "main.c", 13],
        [1, "bcast", null, "main.c", 14],
    ]);
    assert_eq!(json!(calls), expected, "{trace}");
}

/// MPICH 4.0 departs from the standard in these, so they cannot be compared with it.
#[test]
fn corners_are_as_the_standard_says() {
    let body = r#"
        unsigned mine = rank ? 0x80000000u : 1, most;
        MPI_Allreduce(&mine, &most, 1, MPI_UNSIGNED, MPI_MAX, WORLD);

        MPI_Request request;
        MPI_Status status;
        MPI_Irecv(&mine, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD, &request);
        MPI_Wait(&request, &status);

        MPI_Group world;
        int nobody = MPI_PROC_NULL, translated;
        MPI_Comm_group(WORLD, &world);
        MPI_Group_translate_ranks(world, 1, &nobody, MPI_GROUP_EMPTY, &translated);

        int one = 1, seven = 7, row[2] = {0};
        MPI_Allgatherv(&seven, 1, MPI_INT, row, &one, &one, MPI_INT, MPI_COMM_SELF);
        printf("%x %d %d %d %d\n", most, status.MPI_SOURCE == nobody, status.MPI_TAG == MPI_ANY_TAG,
               translated == nobody, row[1]);"#;
    assert_eq!(run(&program(body), "").ok(), "80000000 1 1 1 7\n".repeat(2));
}
