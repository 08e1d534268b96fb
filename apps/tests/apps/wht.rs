//! `rankwire-wht`, against the definition of the transform.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::Desk;

fn desk() -> Desk {
    Desk::new(env!("CARGO_BIN_EXE_rankwire-wht"))
}

/// Writes a random signal to s.txt, and returns its product with the Hadamard matrix.
fn signal(desk: &Desk, points: usize) -> Vec<i64> {
    let mut rng = Rng::with_seed(points as u64);
    let signal: Vec<_> = (0..points).map(|_| rng.i64(-99_999..99_999)).collect();
    desk.write(
        "s.txt",
        String::from_iter(signal.iter().map(|it| format!("{it}\n"))),
    );
    let sign = |row: usize, column: usize| 1 - 2 * i64::from((row & column).count_ones() % 2);
    let point = |row| {
        (0..points)
            .map(|column| sign(row, column) * signal[column])
            .sum()
    };
    (0..points).map(point).collect()
}

#[test]
fn both_dataflows_are_right_at_every_size_and_move_no_more_than_the_paper_says() {
    let desk = desk();
    for (points, ranks) in [
        (1, 1),
        (2, 2),
        (4, 2),
        (16, 8),
        (32, 8),
        (64, 8),
        (512, 1),
        (1024, 8),
    ] {
        let expected = signal(&desk, points);
        for dataflow in ["multi-swap", "pease"] {
            let (result, report) =
                desk.result::<i64>(&format!("s.txt -n {ranks} --dataflow {dataflow}"));
            assert_eq!(result, expected, "{points} on {ranks}, {dataflow}");
            let used = report["plan"]["ranks"].as_u64().unwrap();
            let (points, words) = (points as u64, report["words_moved"].as_u64().unwrap());
            let once = points - points / used;
            match dataflow {
                "pease" => assert_eq!(words, u64::from(points.ilog2()) * once),
                _ => {
                    let most = points / 2 * u64::from(used.ilog2()) + once;
                    assert!(words == most || (words < most && points < used * used));
                }
            }
        }
    }
}

#[test]
fn engines_give_the_same_and_their_words_count_too() {
    let findings = rankwire_hdl::lint::check("kernel.rs", include_str!("../../wht/kernel.rs"));
    assert!(findings.is_empty() && rankwire_hdl::verilog::emit(&crate::kernel::kernel()).is_ok());
    let desk = desk();
    for (points, dataflow, words) in [
        (16, "multi-swap", 166),
        (256, "pease", 5888),
        (2048, "multi-swap", 13_056),
    ] {
        let expected = signal(&desk, points);
        let (result, report) =
            desk.result::<i64>(&format!("s.txt --engines --dataflow {dataflow}"));
        assert_eq!((result, &report["words_moved"]), (expected, &json!(words)));
    }
}

#[test]
fn a_search_saves_a_plan_that_takes_the_same_cycles_again() {
    let desk = desk();
    for (points, ranks) in [(32, 1), (1024, 2)] {
        let expected = signal(&desk, points);
        let (result, found) = desk.result::<i64>("s.txt -n 2 --search");
        assert_eq!((result, &found["plan"]["ranks"]), (expected, &json!(ranks)));
        assert_eq!(found["plan"], desk.json("wht-plan.json"));
        assert_eq!(desk.result::<i64>("s.txt --plan wht-plan.json").1, found);
    }
    desk.refuses(
        "s.txt --plan wht-plan.json -n 1",
        "-n goes against the plan",
    );
}

#[test]
fn a_plan_of_version_1_may_have_any_tree_and_a_faulty_one_is_refused() {
    let desk = desk();
    let expected = signal(&desk, 512);
    let plan = json!({
        "version": 1, "points": 512, "ranks": 1, "dataflow": "multi-swap", "tree": [[1, 5], [[2], 1]], "engines": false
    });
    desk.write("p.json", plan.to_string());
    assert_eq!(desk.result::<i64>("s.txt --plan p.json").0, expected);
    for (key, value, phrase) in [
        ("version", json!(2), "version 2"),
        ("points", json!(256), "for 256 points"),
        ("ranks", json!(3), "power of two"),
        ("tree", json!([4, 4]), "9 in all"),
        ("tree", json!([9]), "1 to 5 bits"),
        ("dataflow", Value::Null, "not a plan"),
    ] {
        let mut faulty = plan.clone();
        faulty[key] = value;
        desk.write("p.json", faulty.to_string());
        desk.refuses("s.txt --plan p.json", phrase);
    }
}

#[test]
fn a_signal_is_read_as_people_save_one() {
    let desk = desk();
    for text in [
        "\u{feff}1,2\r\n\r\n3,\t+4,,\r\n,,",
        "1\r2\r3\r4",
        "1.000e+00 \"2\", 3 4.0",
    ] {
        desk.write("s.txt", text);
        assert_eq!(
            desk.result::<i64>("s.txt -n 1").0,
            [10, -2, -4, 0],
            "{text:?}"
        );
    }
    desk.write("s.txt", "-1073741824 -1073741824");
    assert_eq!(desk.result::<i64>("s.txt -n 1").0, [i32::MIN.into(), 0]);
}

#[test]
fn a_faulty_signal_is_refused_with_its_cause() {
    let desk = desk();
    for (text, phrase) in [
        ("", "0 numbers"),
        ("1 2 3", "not a power of two"),
        ("1\n2.5", "s.txt:2: `2.5` is not an integer"),
        ("1 nan", "not an integer"),
        ("1;2", "has a `;`"),
        ("1,,2", "missing"),
        ("1\x002\x00", "UTF-8"),
        ("1 2147483648", "does not fit 32 bits"),
        ("1073741824 1073741824", "would overflow"),
    ] {
        desk.write("s.txt", text);
        desk.refuses("s.txt", phrase);
    }
    desk.write("s.txt", "0 ".repeat(1 << 16));
    desk.refuses("s.txt -n 1 --memory 1MiB", "too large for the ranks");
    desk.refuses("s.txt -n 3", "power of two");
    desk.refuses("s.txt --report absent/r.json", "absent/r.json");
    desk.refuses("absent.txt", "absent.txt");
}

#[test]
fn the_benchmark_meets_its_targets() {
    let [table, _] = desk().run("bench", 0);
    assert_eq!(
        (
            table.matches(" met").count(),
            table.matches("MISSED").count()
        ),
        (2, 0),
        "{table}"
    );
}
