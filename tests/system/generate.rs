//! `generate SYSTEM`, and the Verilog for simulation.

use crate::support::{Project, checkout};

const EXAMPLE: &str = "examples/vector-add/system.toml";

fn processors(program: &str, more: &str) -> String {
    format!("[[ranks]]\nkind = 'processor'\nprogram = '{program}'\n{more}\n")
}

fn adder(inputs: &str, outputs: &str) -> String {
    format!("[[ranks]]\nkind = 'vector-adder'\ninputs = {inputs}\noutputs = {outputs}\n")
}

/// A program that prints `word` and its rank.
fn printer(word: &str) -> String {
    let header = "#![no_std]\n#![no_main]\nuse rankwire_firmware::prelude::*;\nentry!(main);\n";
    format!("{header}fn main() {{ println!(\"{word} {{}}\", world().rank()); }}")
}

/// A bench that prints what the first ranks of `top` do, a line at a time, and then when the last
/// of them exited. It stops on an unknown value, or after `limit` cycles.
fn bench(top: &str, processors: usize, limit: u64) -> String {
    let each = |text: &str| -> String {
        let for_rank = |rank: usize| text.replace('K', &rank.to_string());
        (0..processors).map(for_rank).collect()
    };
    let lines = each("reg [2047:0] lineK = 0;\n");
    let ready = each(", .rankK_console_tready(1'b1)");
    let exited = each(" & top.rankK_exited");
    let print = each(
        "if (top.rankK_console_tvalid) begin
            lineK = {lineK[2039:0], top.rankK_console_tdata};
            if (lineK[7:0] == 10) begin $write(\"%0s\", lineK); lineK = 0; end
        end\n",
    );
    format!(
        "module bench;
        reg clk = 0, rst = 1;
        {lines}
        {top} top(.clk(clk), .rst(rst){ready});
        wire exited = 1'b1{exited};
        always #1 clk = !clk;
        always @(posedge clk) if (rst) rst <= 0; else begin
            {print}
            if (exited !== 1'b0 || ^top.at_rest === 1'bx || top.cycles > {limit}) begin
                $display(\"exited %b after %0d\", exited, top.cycles);
                $finish;
            end
        end
        endmodule"
    )
}

#[test]
fn tiles_that_differ_only_in_program_or_peers_are_one_module() {
    let project = Project::new();
    let ranks = [
        processors("a.rs", "count = 2"),
        processors("b `\"*.rs", ""),
        adder("[0, 1]", "[2]"),
        adder("[2, 1]", "[0]"),
    ];
    project.write("system.toml", format!("name = 'mixed'\n{}", ranks.concat()));
    project
        .write("a.rs", printer("one"))
        .write("b `\"*.rs", printer("other"));
    project
        .rankwire(&["generate", "system.toml", "-o", "out"])
        .ok();

    let tiles: Vec<_> = project.tree("out/rtl").into_keys().collect();
    let tiles: Vec<_> = tiles
        .iter()
        .filter(|name| name.contains("r_tile"))
        .collect();
    assert_eq!(
        tiles,
        ["rankwire_adder_tile.v", "rankwire_processor_tile.v"]
    );
    let printed = project.icarus("out", &bench("mixed", 3, 10_000));
    let mut lines: Vec<_> = printed.lines().collect();
    assert!(lines.pop().unwrap().starts_with("exited 1"), "{printed}");
    lines.sort_unstable();
    assert_eq!(lines, ["one 0", "one 1", "other 2"]);
}

fn example() -> Project {
    let (project, system) = (Project::new(), checkout(EXAMPLE));
    project
        .rankwire(&["generate", system.to_str().unwrap(), "-o", "out"])
        .ok();
    project
}

#[test]
fn the_example_passes_lint_and_gives_yosys_no_latch() {
    let project = example();
    project.assert_lint_free("out", "vector_add");
    project.yosys(
        "out",
        "hierarchy -check -top vector_add; proc; \
         select -assert-none t:$dlatch t:$adlatch t:$sr; check -assert; \
         select -assert-count 4 *bank*/t:$meminit*",
    );
}

#[test]
fn the_output_depends_on_no_folder() {
    let (first, second) = (example(), Project::new());
    for name in ["system.toml", "main.rs"] {
        let original = checkout(EXAMPLE).with_file_name(name);
        second.write(name, std::fs::read(original).unwrap());
    }
    second
        .rankwire(&["generate", "system.toml", "-o", "a/b c"])
        .ok();
    assert!(first.tree("out") == second.tree("a/b c"));
}

#[test]
fn a_changed_program_changes_only_its_image() {
    let project = Project::new();
    project.write(
        "system.toml",
        format!("name = 'x'\n{}", processors("a.rs", "")),
    );
    let generate = ["generate", "system.toml", "-o", "out"];
    project
        .write("a.rs", printer("one"))
        .rankwire(&generate)
        .ok();
    project.write("a.rs", printer("other"));
    let checked = project.rankwire(&[&generate[..], &["--check"]].concat());
    let report = checked.ends(1, &[]).stdout;
    assert!(report.contains("images/rank0_bank0.hex is out of date"));
    assert!(!report.contains("rtl/"), "{report}");
}

#[test]
fn a_program_that_cannot_be_loaded_leaves_no_output() {
    let project = Project::new();
    project.write("a.rs", printer("one")).write("bad.rs", "fn");
    for (ranks, cause) in [
        (processors("a.rs", "memory = '1KiB'"), "bytes too large"),
        (processors("a.rs", "memory = '17MiB'"), "to 16 MiB or less"),
        (processors("bad.rs", ""), "does not compile"),
    ] {
        project.write("system.toml", format!("name = 'x'\n{ranks}"));
        let ran = project.rankwire(&["generate", "system.toml", "-o", "out"]);
        ran.ends(2, &[cause]);
        assert!(!project.path("out").exists());
    }
}

#[test]
fn the_example_does_in_block_ram_what_it_does_in_co_simulation() {
    let (project, system) = (example(), checkout(EXAMPLE));
    let run = ["run", system.to_str().unwrap(), "--report", "report.json"];
    let printed = project.rankwire(&run).ok();
    assert!(printed.contains("sums are correct"), "{printed}");
    let report: serde_json::Value = serde_json::from_str(&project.read("report.json")).unwrap();
    let cycles = report["cycles"].as_u64().unwrap();
    assert_eq!(
        project.icarus("out", &bench("vector_add", 3, cycles)),
        format!("{printed}exited 1 after {cycles}\n")
    );
}
