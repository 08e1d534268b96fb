//! `rankwire-spmv`, against a dense product.

use fastrand::Rng;

use crate::Desk;

fn desk() -> Desk {
    Desk::new(env!("CARGO_BIN_EXE_rankwire-spmv"))
}

/// Writes m.mtx and x.txt, and returns their product. Its numbers are quarters, so no sum rounds.
fn operands(desk: &Desk, [rows, columns, count]: [usize; 3]) -> Vec<f64> {
    let mut rng = Rng::with_seed(count as u64);
    let mut text =
        format!("%%MatrixMarket matrix coordinate real general\n{rows} {columns} {count}\n");
    let mut dense = vec![vec![0.0; columns]; rows];
    for _ in 0..count {
        // The first column is a hot spot.
        let (row, column) = (rng.usize(..rows), rng.usize(..columns) * rng.usize(..2));
        let value = f64::from(rng.i8(..)) / 4.0;
        text += &format!("{} {} {value}\n", row + 1, column + 1);
        dense[row][column] += value;
    }
    let x: Vec<_> = (0..columns).map(|_| f64::from(rng.i8(..)) / 4.0).collect();
    desk.write("m.mtx", text);
    desk.write(
        "x.txt",
        String::from_iter(x.iter().map(|it| format!("{it},"))),
    );
    (dense
        .iter()
        .map(|row| row.iter().zip(&x).map(|(a, x)| a * x).sum()))
    .collect()
}

#[test]
fn every_choice_gives_the_product_of_a_square_matrix_and_of_others() {
    let desk = desk();
    let shapes = [[40, 40, 120], [25, 50, 90], [50, 2, 60], [2, 30, 20]];
    for (number, reorder) in ["none", "random", "bfs", "metis"].into_iter().enumerate() {
        for (turn, mode) in (0..4).zip(["migrate", "exchange"].into_iter().cycle()) {
            let (layout, distribute) = (
                ["block", "cyclic"][turn / 2],
                ["rows", "nonzeros"][(number + turn / 2) % 2],
            );
            let shape = shapes[(number + 1) * turn % 4];
            let expected = operands(&desk, shape);
            let choices = format!(
                "--mode {mode} --layout {layout} --distribute {distribute} --reorder {reorder}"
            );
            let (y, report) = desk.result::<f64>(&format!("m.mtx --x x.txt -n 3 {choices}"));
            assert_eq!(y, expected, "{shape:?} {choices}");
            let loads = report["ranks"].as_array().unwrap().iter();
            let made: u64 = loads
                .map(|load| load["multiplications"].as_u64().unwrap())
                .sum();
            assert_eq!(made, shape[2] as u64);
        }
    }
}

#[test]
fn the_counts_are_those_of_the_matrix() {
    let desk = desk();
    // Rank 0 has the first row, which needs rank 2's element twice.
    desk.write(
        "m.mtx",
        "%%MatrixMarket matrix coordinate pattern general\n3 3 4\n1 3\n1 3\n1 1\n2 2",
    );
    let counts = |options: &str| {
        let (y, report) = desk.result::<f64>(&format!("m.mtx -n 3 {options}"));
        assert_eq!(y, [3.0, 1.0, 0.0]);
        ["migrations", "remote_writes", "words_moved"].map(|key| report[key].as_u64().unwrap())
    };
    assert_eq!(counts("--mode exchange"), [0, 0, 2]);
    let [migrations, writes, words] = counts("--mode migrate");
    assert_eq!([migrations, writes], [4, 0]);
    assert!(words >= 4 * 8);
    // By entries, the two rows go to ranks 1 and 2: three elements of x and two of y travel.
    assert_eq!(counts("--mode exchange --distribute nonzeros"), [0, 2, 10]);
}

#[test]
fn threads_that_crowd_one_rank_all_get_through_and_are_drawn() {
    let desk = desk();
    let expected = operands(&desk, [900, 1, 1200]);
    for threads in [1, 300] {
        let arguments = format!("m.mtx --x x.txt -n 3 --threads {threads} --plot p.svg");
        assert_eq!(desk.result::<f64>(&arguments).0, expected);
    }
    assert!(desk.read("p.svg").contains("rank 2"));
    desk.refuses("m.mtx --mode exchange --plot p.svg", "only --mode migrate");
}

#[test]
fn a_comparison_has_a_line_for_each_choice_that_is_open() {
    let desk = desk();
    let arguments = "--rmat 4 -n 3 --compare --mode exchange --reorder metis --report r.json";
    assert_eq!(desk.run(arguments, 0)[0].matches("\nexchange").count(), 4);
    assert_eq!(desk.json("r.json")["compared"].as_array().unwrap().len(), 4);
}

#[test]
fn every_form_of_matrix_market_is_read() {
    let desk = desk();
    desk.write("x.txt", "1 10 100");
    for (text, y) in [
        (
            "array real general\n2 3\n1\n2\n3\n4\n5\n6",
            &[531.0, 642.0][..],
        ),
        (
            "array integer symmetric\n3 3\n1\n2\n3\n4\n5\n6",
            &[321.0, 542.0, 653.0],
        ),
        (
            "array real skew-symmetric\n3 3\n1\n2\n3",
            &[-210.0, -299.0, 32.0],
        ),
        (
            "coordinate pattern symmetric\n3 3 2\n2 1 7\n3 3",
            &[10.0, 1.0, 100.0],
        ),
        (
            "coordinate real skew-symmetric\n3 3 1\n3 1 inf",
            &[f64::NEG_INFINITY, 0.0, f64::INFINITY],
        ),
        (
            "  COORDINATE\tReal  General \r\n\r\n% c\r\n 1  3 2\r\n\r\n1 2 .5D1\r\n1 2 +1\r\n\r\n",
            &[60.0],
        ),
        ("coordinate real general\n2 3 0", &[0.0, 0.0]),
        ("coordinate real general\n0 3 0", &[]),
    ] {
        desk.write("m.mtx", format!("\u{feff}%%matrixmarket Matrix {text}"));
        assert_eq!(
            desk.result::<f64>("m.mtx --x x.txt -n 3 --reorder metis").0,
            y,
            "{text:?}"
        );
    }
}

#[test]
fn a_faulty_matrix_is_refused_with_its_cause() {
    let desk = desk();
    for (text, phrase) in [
        ("coordinate complex hermitian\n1 1 1\n1 1 1 0", "is complex"),
        ("coordinate real general", "too short: it has no size"),
        (
            "coordinate real general\n2 2 3\n1 1 1",
            "too short: it has 1 of 3",
        ),
        ("array real general\n2 2\n1", "1 of 4"),
        (
            "coordinate real general\n2 2 1\n1 1",
            "m.mtx:3: an entry must be",
        ),
        (
            "coordinate real general\n2 2 1\n3 1 1",
            "row 3 is out of range",
        ),
        (
            "coordinate real general\n2 2 1\n1 0 1",
            "column 0 is out of range",
        ),
        (
            "coordinate real general\n2 2 1\n1 1 1,5",
            "`1,5` is not a number",
        ),
        (
            "coordinate real general\n2 2 1\n1 1 1\n2 2 1",
            "more entries",
        ),
        ("coordinate real symmetric\n2 3 0", "cannot be symmetric"),
        ("coordinate real general\n99999999999 2 0", "too large"),
        (
            "coordinate real general\n16000000 2 0",
            "too large for the ranks",
        ),
        ("sparse real general\n1 1 0", "`sparse` is not"),
    ] {
        desk.write("m.mtx", format!("%%MatrixMarket matrix {text}"));
        desk.refuses("m.mtx", phrase);
    }
    desk.write("m.mtx", "2 2 0");
    desk.refuses("m.mtx", "does not begin as a Matrix Market file");
    desk.write("x.txt", "1 2 3");
    desk.refuses("--rmat 2 --x x.txt", "3 numbers, and the matrix 4 columns");
    desk.refuses("--rmat 20", "too large for the ranks");
    desk.refuses("--rmat 12 -n 2 --memory 850KiB", "too large for the ranks");
}
