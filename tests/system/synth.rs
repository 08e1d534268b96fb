//! `rankwire synth`, on the least system that has all that a board can connect.

use std::fs;

use rankwire_sim::tools::YOSYS;
use serde_json::Value;

use crate::support::{Project, Ran, checkout};

/// A board for the system of [`tiny`].
pub(crate) const PINS: &str = r#"base = "ulx3s-85f"

[pins]
rank0_kernel_clk = { pin = "C11", mhz = 20 }
rank0_io_switches = { pin = ["R1", "T1"], pull = "down" }
rank0_io_spare = "open"
rank0_io_lamps = ["D2", "D1", "E2"]
rank0_io_line = "B11"
"#;

/// One engine in system.toml, with `more` among its keys, and [`PINS`] in mine.toml.
pub(crate) fn tiny(more: &str) -> Project {
    let (project, read) = (Project::new(), |path| {
        fs::read_to_string(checkout(path)).unwrap()
    });
    project.write("echo.v", read("tests/kernels/echo.v"));
    project.write("system.toml", read("tests/kernels/echo.toml") + more);
    project.write("mine.toml", PINS);
    project
}

const SYNTH: [&str; 6] = [
    "synth",
    "system.toml",
    "--board",
    "mine.toml",
    "-o",
    "my out",
];

fn report(project: &Project) -> Value {
    serde_json::from_str(&project.read("my out/report.json")).unwrap()
}

/// The member of `list` that has this name.
fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    let mut members = list.as_array().unwrap().iter();
    members.find(|member| member["name"] == name).expect(name)
}

/// The number before `word` in the last line of a tool's log that ends with it.
fn counted_by_yosys(log: &str, word: &str) -> u64 {
    let mut counts = log
        .lines()
        .rev()
        .filter_map(|line| line.trim().strip_suffix(word));
    counts
        .find_map(|count| count.trim().parse().ok())
        .unwrap_or(0)
}

#[test]
fn a_system_has_a_bitstream_exactly_while_it_meets_its_timing() {
    let project = tiny("");
    let advice = "openFPGALoader --board ulx3s 'my out/tiny.bit'";
    let table = project.rankwire(&SYNTH).ends(0, &[advice]).stdout;
    assert_eq!(table, project.read("my out/report.txt"));
    let bitstream = fs::read(project.path("my out/tiny.bit")).unwrap();
    // The ECP5's preamble, and the identity of the LFE5U-85F.
    for mark in [[0xFF, 0xFF, 0xBD, 0xB3], [0x41, 0x11, 0x30, 0x43]] {
        assert!(bitstream[..200].windows(4).any(|bytes| bytes == mark));
    }

    let met = report(&project);
    assert_eq!(met["outcome"], "bitstream");
    crate::formats::assert_covers(&met, "synth-report.json");
    let log = project.read("my out/yosys.log");
    let cells = |kind| counted_by_yosys(&log, kind);
    let luts = cells("LUT4") + 2 * cells("CCU2C") + 6 * cells("TRELLIS_DPR16X4");
    assert_eq!(met["total"]["luts"], luts);
    assert_eq!(met["total"]["flip_flops"], cells("TRELLIS_FF"));
    let blocks = &named(&met["tiles"], "rank0")["blocks"];
    assert_eq!(named(blocks, "kernel")["block_rams"], 1);
    assert!(named(blocks, "mpe")["luts"].as_u64() > Some(luts / 3));
    assert!(named(&met["tiles"], "board")["flip_flops"].as_u64() >= Some(3));

    let clock = named(&met["clocks"], "clk");
    let (path, reached) = (&clock["critical_path"], &clock["reached_mhz"]);
    let period = 1000.0 / reached.as_f64().unwrap();
    assert!(
        (path["ns"].as_f64().unwrap() - period).abs() < 0.5,
        "{clock}"
    );
    for end in ["from", "to"].map(|end| path[end].as_str().unwrap()) {
        let end = end.trim_start_matches("a register before ");
        assert!(
            end.starts_with("rank0.") || end.starts_with("network."),
            "{end}"
        );
    }
    let derived = format!("{:.1} MHz for net clk", clock["mhz"].as_f64().unwrap());
    assert!(project.read("my out/nextpnr.log").contains(&derived));
    assert_eq!(met["crossings"].as_array().unwrap().len(), 2);

    let again = project.rankwire(&[&SYNTH[..], &["--json"]].concat());
    assert_eq!(again.stderr.lines().count(), 1, "no tool runs: {again:?}");
    assert_eq!(again.ok(), project.read("my out/report.json"));

    project.write("mine.toml", PINS.replace("mhz = 20", "mhz = 400"));
    let phrases = [
        "timing is missed",
        "rank0_kernel_clk reaches",
        "runs at 400",
    ];
    let missed = project.rankwire(&SYNTH).ends(1, &phrases);
    assert!(missed.stdout.contains("MISSED") && !missed.stderr.contains("Yosys"));
    assert_eq!(report(&project)["outcome"], "missed-timing");
    assert!(!project.path("my out/tiny.bit").exists());

    project.write("mine.toml", PINS.replace("B11", "Z99"));
    project
        .rankwire(&SYNTH)
        .ends(2, &["mine.toml:8", "no I/O pin Z99"]);
}

#[test]
fn an_artix_gets_area_and_a_script_and_a_smaller_one_says_what_overflows() {
    let project = tiny("parameters = { BITS = 16 }\n");
    let board = PINS.replace("ulx3s-85f", "arty-a7-100t");
    project.write("mine.toml", board.replace("pin = \"C11\", ", ""));
    project
        .rankwire(&SYNTH)
        .ends(0, &["never met Vivado", "-source 'my out/vivado.tcl'"]);
    let report = report(&project);
    assert_eq!(report["outcome"], "synthesised");
    let kernel = named(&named(&report["tiles"], "rank0")["blocks"], "kernel");
    assert_eq!(kernel["block_rams"], 128);
    assert!(!project.path("my out/tiny.bit").exists());

    let (script, xdc) = (
        project.read("my out/vivado.tcl"),
        project.read("my out/tiny.xdc"),
    );
    assert!(script.contains("-top tiny_pads -part xc7a100tcsg324-1\n"));
    let read = script
        .lines()
        .filter_map(|line| line.strip_prefix("read_verilog "));
    assert!(read.eq(project.read("my out/files.f").lines()));
    for line in [
        "{PACKAGE_PIN T1 IOSTANDARD LVCMOS33 PULLDOWN true} [get_ports {rank0_io_switches[1]}]",
        "create_clock -name oscillator -period 10.000 [get_ports oscillator]",
        "set_max_delay -datapath_only 16.667 -from [get_clocks -of_objects [get_pins pll/CLKOUT1]]",
    ] {
        assert!(xdc.contains(line), "no {line} in:\n{xdc}");
    }

    let board = project.read("mine.toml");
    project.write("mine.toml", format!("part = \"xc7a35t\"\n{board}"));
    let advice = "128 block RAMs are in the kernel of rank 0: shrink it, as by its `parameters`";
    project
        .rankwire(&SYNTH)
        .ends(1, &["does not fit", "block RAMs of 100", advice]);
}

#[test]
fn a_missing_tool_is_named_before_any_other_runs() {
    let project = Project::new();
    let adder = "[[ranks]]\nkind = \"vector-adder\"\ninputs = [1, 1]\noutputs = [1]\n";
    let system = format!("name = \"a\"\n{adder}[[ranks]]\nkind = \"external\"\n");
    project.write("system.toml", system);
    // The advice is a board's file.
    let refusal = project.rankwire(&["check", "system.toml", "--board", "ulx3s-85f"]);
    let refusal = refusal.ends(2, &["no pins for `rank1_"]).stderr;
    project.write("mine.toml", &refusal[refusal.find("base = ").unwrap()..]);

    let without_tools = || {
        let mut command = project.command(&SYNTH);
        command.env("PATH", project.path("tools/bin"));
        Ran::of(command.env("RANKWIRE_TOOLS", project.path("tools")))
    };
    without_tools().ends(5, &["Yosys", "rankwire setup synth"]);
    fs::create_dir_all(project.path("tools/bin")).unwrap();
    let yosys = YOSYS.find().unwrap().path;
    std::os::unix::fs::symlink(yosys, project.path("tools/bin/yosys")).unwrap();
    without_tools().ends(5, &["nextpnr-ecp5", "rankwire setup synth"]);
    assert!(!project.path("my out").exists());
}
