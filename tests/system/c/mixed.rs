//! C beside other kinds of rank, and on other kinds of tile.

use super::{command, program};
use crate::simulate;
use crate::support::{Project, checkout};

#[test]
fn the_example_passes_its_token_round() {
    let example = checkout("examples/ring/system.toml");
    let printed = Project::new().rankwire(&["run", example.to_str().unwrap()]);
    assert!(printed.ok().ends_with("the token is back, at 6\n"));
}

#[test]
fn c_rust_and_an_engine_work_together() {
    let in_c = r#"
        int mine[] = {1, 2, 3}, sum[3] = {0}, total;
        if (rank == 1) MPI_Sendrecv(mine, 3, MPI_INT, 3, 0, sum, 3, MPI_INT, 3, MPI_ANY_TAG, WORLD, 0);
        MPI_Allreduce(&sum[2], &total, 1, MPI_INT, MPI_SUM, MPIX_COMM_PROCESSORS);
        MPI_Barrier(WORLD);
        printf("%d of %d\n", total, size);"#;
    let in_rust = r#"
        let (adder, mut sum) = (world.process_at_rank(3), [0; 3]);
        send_receive_into(&[10, 20, 30], &adder, &mut sum, &adder);
        let total = processors().all_reduce(sum[0], op::Sum);
        world.barrier();
        println!("{total} of {}", world.size());"#;
    let description = "name = 'test'\nranks = [\n\
        { kind = 'processor', count = 2, program = 'main.c' },\n\
        { kind = 'processor', program = 'main.rs' },\n\
        { kind = 'vector-adder', inputs = [1, 2], outputs = [1, 2] },\n]";
    let project = Project::new();
    project
        .write("main.c", program(in_c))
        .write("main.rs", simulate::program(in_rust))
        .write("s.toml", description);
    assert_eq!(command(&project, "run s.toml").ok(), "44 of 4\n".repeat(3));
}

#[test]
fn tiles_without_a_dma_print_what_those_with_one_do() {
    let source = checkout("tests/c/random.c");
    let lines = |dma| {
        let ranks = |count, dma| {
            format!(
                "[[ranks]]\nkind = 'processor'\ncount = {count}\nprogram = {source:?}\n\
                 memory = '1MiB'\ndma = {dma}\n"
            )
        };
        let project = Project::new();
        project.write(
            "s.toml",
            format!("name = 'test'\n{}{}", ranks(3, dma), ranks(1, true)),
        );
        let printed = command(&project, "run s.toml -- 5").ok();
        let mut lines: Vec<_> = printed.lines().map(String::from).collect();
        lines.sort();
        lines
    };
    let expected = lines(true);
    assert!(expected.len() >= 4);
    assert_eq!(lines(false), expected);
}
