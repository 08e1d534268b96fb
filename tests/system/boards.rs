//! Boards' files, and `rankwire check --board`.

use std::fs;

use rankwire::Plan;
use rankwire::board::Board;
use rankwire::description::Fault;
use rankwire::run::Cache;
use rankwire::synth::Design;

use crate::support::{Project, Ran, checkout};
use crate::synth::{PINS, tiny};

fn check(project: &Project, board: &str) -> Ran {
    project.rankwire(&["check", "system.toml", "--board", board])
}

/// The vector-add example, with one of its phrases replaced.
fn example(from: &str, to: &str) -> Project {
    let description = fs::read_to_string(checkout("examples/vector-add/system.toml")).unwrap();
    let project = Project::new();
    project.write("main.rs", "");
    project.write("system.toml", description.replace(from, to));
    project
}

#[test]
fn the_example_suits_every_built_in_board() {
    let project = example("", "");
    for (board, ram) in [("ulx3s-85f", "96 of 208"), ("Arty_A7_100T", "96 of 270")] {
        assert!(check(&project, board).ok().contains(ram));
    }
    check(&project, "ulx3s").ends(2, &["unknown board", "did you mean `ulx3s-85f`"]);
    check(&project, "absent.toml").ends(2, &["no such file", "board file"]);
}

#[test]
fn too_much_ram_is_refused_at_once_with_a_size_that_fits() {
    let project = example("64KiB", "256KiB");
    let phrases = [
        "needs 384 block RAMs",
        "has 208",
        "`memory`",
        "\"64 KiB\" each",
    ];
    check(&project, "ulx3s-85f").ends(1, &phrases);
    let synth = ["synth", "system.toml", "--board", "ulx3s-85f", "-o", "out"];
    project.rankwire(&synth).ends(1, &phrases);

    let project = example("outputs =", "store = \"100KiB\"\noutputs =");
    check(&project, "ulx3s-85f").ends(1, &["`store` takes 256"]);
}

#[test]
fn a_fault_in_a_board_has_its_line_and_advice() {
    use Fault::*;
    #[rustfmt::skip]
    let cases = [
        ("version = 2\nnovelty = 1", NewerVersion, 2, "newer rankwire"),
        ("prat = \"LFE5U-45F\"", UnknownKey, 2, "`part`"),
        ("part = \"LFE5U-84F\"", UnknownValue, 2, "did you mean"),
        ("part = \"xc7a35t\"", MissingKey, 1, "package = \"csg324\""),
        ("speed = 1", OutOfRange, 2, "6 to 8"),
        ("mhz = 25", UnknownKey, 2, "under [clock]"),
        ("rank1_io_a = \"D2\"", UnknownKey, 2, "under [pins]"),
        ("programmer = \"a; b\"", UnknownValue, 2, "--list-boards"),
        ("standard = \"LVCMOS33]\"", UnknownValue, 2, "LVCMOS33"),
        ("[clock]\nmhz = \"25 MHz\"", WrongType, 3, "without quotes"),
        ("[clock]\nmhz = 25000000", OutOfRange, 3, "10 to 400"),
        ("[clock]\nsystem_mhz = nan", OutOfRange, 3, "to 400"),
        ("[reset]\nactive = \"lo\"", UnknownValue, 3, "`low`"),
        ("[leds]\nfailed = \"D2 D1\"", UnknownValue, 3, "\"G2\""),
        ("[leds]\nfailed = \"g2\"", PinTwice, 3, "another pin"),
        ("[pins]\nb = \"D2\"\na = [\"D1\", \"D2\"]", PinTwice, 4, "another pin"),
        ("[pins]\na = []", WrongType, 3, "\"open\""),
        ("[pins]\na = { pull = \"up\" }", MissingKey, 3, "pin = "),
        ("[pins]\na = D2", Syntax, 3, "a board file is TOML"),
    ];
    for (text, fault, line, advice) in cases {
        let error = Board::parse(&format!("base = \"ulx3s-85f\"\n{text}"), "b.toml").unwrap_err();
        assert_eq!(
            (error.fault(), error.line()),
            (fault, Some(line)),
            "{error}"
        );
        assert!(
            error.advice().contains(advice),
            "{error}: {}",
            error.advice()
        );
    }
}

#[test]
fn pins_must_match_the_ports_of_the_system() {
    let project = tiny("");
    let clean = check(&project, "mine.toml").ok();
    assert!(clean.contains("rank0_kernel_clk runs at 20.00 MHz, from its pin"));
    let as_typed = PINS.replace('\n', "\r\n").replace("\"D2\"", "\" d2\"");
    project.write("mine.toml", format!("\u{feff}{as_typed}"));
    assert_eq!(check(&project, "mine.toml").ok(), clean);

    #[rustfmt::skip]
    let cases = [
        ("\"B11\"", "\"L4\"", ["pin L4 is used twice", "UART's `tx` and for `rank0_io_line`"]),
        ("io_lamps", "io_lamp", ["mine.toml:7", "did you mean `rank0_io_lamps`"]),
        (", \"E2\"", "", ["mine.toml:7", "has 3 bits, but is given 2 pins"]),
        ("rank0_io_spare", "# ", ["no pins for `rank0_io_spare`", "under [pins]"]),
        (", mhz = 20", "", ["mine.toml:4", "needs its speed"]),
        ("[pins]", "[uart]\nbaud = 12000000\n[pins]", ["cannot make 12000000 baud", "as to 6250000"]),
        ("[pins]", "[uart]\nbaud = 4000000\n[pins]", ["from 50.000 MHz", "as to 3846154"]),
        ("pin = \"C11\", mhz = 20", "mhz = 1", ["PLL cannot make", "3.125 to 400 MHz"]),
    ];
    for (from, to, phrases) in cases {
        project.write("mine.toml", PINS.replace(from, to));
        check(&project, "mine.toml").ends(2, &phrases);
    }

    project.write(
        "mine.toml",
        PINS.replace("rank0_kernel_clk", "# ") + "[clock]\nsystem_mhz = 60\n",
    );
    let summary = check(&project, "mine.toml").ok();
    assert!(summary.contains("rank0_kernel_clk runs at 24.00 MHz, from the PLL"));
}

#[test]
fn a_board_needs_only_a_part_and_a_clock_and_leaves_no_input_floating() {
    let project = tiny("");
    let pins = PINS.replace("base = \"ulx3s-85f\"", "");
    let least = "part = \"lfe5u-25f\"\npackage = \"CABGA256\"\n[clock]\npin = \"A7\"\nmhz = 12.5";
    let board = Board::parse(&format!("{least}{pins}"), "least.toml").unwrap();
    let plan = Plan::load(project.path("system.toml")).unwrap();
    let design = Design::new(plan, &board, &Cache::open().unwrap(), |_| {}).unwrap();
    design.output().write(&project.path("out")).unwrap();
    let script = "read_verilog -lib +/ecp5/cells_bb.v; hierarchy -check -top tiny_pads; \
                  proc; flatten; check -assert";
    project.yosys("out", script);
}
