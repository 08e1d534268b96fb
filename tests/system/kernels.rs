//! Users' kernels before any run: their description, their ports and their files.

use crate::support::Project;

const PORTS: &str = "input clk, input rst, input inputs_0_tvalid, output inputs_0_tready, \
                     input [31:0] inputs_0_tdata";

/// A system whose rank 1 is the module `k` with `ports`, and has `keys`.
fn project(ports: &str, keys: &str) -> Project {
    let project = Project::new();
    let description = format!(
        "name = 'top'\n[[ranks]]\nkind = 'external'\n\
         [[ranks]]\nkind = 'verilog'\nmodule = 'k'\nsources = ['k.v']\n{keys}\n"
    );
    project.write("k.v", format!("module k({ports});\nendmodule\n"));
    project.write("system.toml", description);
    project
}

#[track_caller]
fn assert_refused(project: &Project, phrases: &[&str]) {
    project.rankwire(&["check", "system.toml"]).ends(2, phrases);
}

#[test]
fn check_summarises_an_engine_and_says_what_passes_to_the_top_level() {
    let keys = "inputs = [{ rank = 'ANY', tag = 7 }]\nstore = '1KiB'\nclock = '3:2'";
    let project = project(&format!("{PORTS}, inout [3:0] bus, input adc"), keys);
    let summary = project.rankwire(&["check", "system.toml"]).ok();
    for phrase in [
        "module k; receives from any rank with tag 7; stores up to 1 KiB; own clock at 3:2",
        "rank 1 passes to the top level: adc and bus",
        "rank 1 has no `idle`",
    ] {
        assert!(summary.contains(phrase), "{summary}");
    }
}

#[test]
fn a_missing_or_misshapen_port_is_named() {
    #[rustfmt::skip]
    let cases = [
        ("[31:0]", "[15:0]", "`inputs_0_tdata` is an input of 16 bits, but as `inputs_0_tdata` it must be an input of 32"),
        ("output inputs", "input inputs", "`inputs_0_tready` is an input of 1 bit"),
        (", output inputs_0_tready", "", "there is no port `inputs_0_tready`, an output of 1 bit"),
        ("clk", "ap_clk", "give ports.clk = \"ap_clk\""),
        ("input rst, ", "", "reset = \"none\""),
        ("input rst", "input rst, input inputs_0_tlats", "did you mean `inputs_0_tlast`?"),
        ("input rst", "input rst, output outputs_0_tvalid", "add to `outputs`"),
        ("input rst", "input rst, input [7:0] taps [2]", "`taps` is an unpacked array"),
        ("input rst", "input rst, input \\a+b ", "`a+b` is no plain identifier"),
        ("input rst", "input rst;", "k.v:1:"),
    ];
    for (from, to, phrase) in cases {
        let project = project(&PORTS.replace(from, to), "inputs = [0]");
        assert_refused(&project, &["rank 1", phrase]);
    }
}

#[test]
fn a_description_that_does_not_fit_its_kernel_is_refused_with_the_cause() {
    #[rustfmt::skip]
    let cases = [
        ("inputs = [2]", "rank 2 does not exist"),
        ("inputs = ['all']", "unknown inputs `all`"),
        ("inputs = [{ rank = 0, tag = 16777216 }]", "`tag` is 16777216"),
        ("inputs = [{ rank = 'dynamic', tag = 1 }]", "no tag of its own"),
        ("inputs = [{ rank = 0, length = 4 }]", "unknown key `length` in an input"),
        ("inputs = [0, 0, 0, 0, 0, 0, 0, 0, 0]", "cannot have 9 inputs"),
        ("inputs = ['dynamic']", "there is no port `receives_0_tvalid`"),
        ("outputs = [0]", "give that output a `length`"),
        ("outputs = ['dynamic']", "there is no port `outputs_0_destination`"),
        ("ports = { idel = 'done' }", "did you mean `idle`?"),
        ("ports = { idle = 'done' }", "there is no port `done`"),
        ("tie = { clk = 1 }", "`clk`, which is no spare input"),
        ("tie = { start = 2 }", "`start`, which has only 1 bit"),
        ("reset = 'low'", "did you mean `active-low`?"),
        ("clock = 1.5", "such as \"3:2\""),
        ("clock = '0:1'", "is no ratio"),
        ("clock = '65:1'", "out of range"),
        ("simulation = ['kk.v']", "did you mean `k.v`?"),
        ("includes = ['k.v']", "is not a folder"),
        ("parameters = { WIDTH = 1 }", "WIDTH"),
        ("parameters = { 'A(1), .B' = 1 }", "is no identifier"),
        ("defines = { A = \"1\\nmodule m;\" }", "cannot be a macro's text"),
        ("[[ranks]]\nkind = 'verilog'\nmodule = 'k'\nsources = ['k.v']\ndefines.A = 1", "different `defines`"),
    ];
    for (keys, phrase) in cases {
        assert_refused(&project(&format!("{PORTS}, input start"), keys), &[phrase]);
    }

    let project = project(PORTS, "inputs = [0]");
    let description = project.read("system.toml");
    for (from, to, phrase) in [
        ("'top'", "'k'", "such as `k_system`"),
        ("= 'k'", "= 'j'", "'j'"),
    ] {
        project.write("system.toml", description.replace(from, to));
        assert_refused(&project, &[phrase]);
    }
    project
        .write("system.toml", description)
        .write("k.v", "`include \"gone.vh\"\n");
    assert_refused(&project, &["gone.vh"]);
}

#[test]
fn a_port_that_only_has_the_name_of_a_signal_can_be_passed_on() {
    let project = project(
        &format!("{PORTS}, output [7:0] error"),
        "inputs = [0]\nports.error = ''",
    );
    let summary = project.rankwire(&["check", "system.toml"]).ok();
    assert!(summary.contains("to the top level: error"), "{summary}");
}

#[test]
fn a_change_to_an_included_file_is_noticed() {
    let ports = PORTS.replace("[31:0]", "\n`include \"width.vh\"\n");
    let project = project(&ports, "inputs = [0]");
    project.write("width.vh", "[31:0]");
    project.rankwire(&["check", "system.toml"]).ok();
    project.write("width.vh", "[30:0]");
    assert_refused(&project, &["an input of 31 bits"]);
}

#[test]
fn the_output_stands_without_the_users_files_and_keeps_their_text_as_text() {
    let note = "a \"quote\", a \\ and `X\n); é";
    let project = project(PORTS, "");
    let description = project.read("system.toml").replace(
        "sources = ['k.v']",
        &format!(
            "sources = ['my rtl/k $HOME.v']\nsimulation = ['model.v']\nsynthesis = ['cell.v']\n\
             includes = ['-head ers']\ndefines = {{ BASE = \"8'h10\" }}\nreset = 'none'\n\
             clock = '1:1'\nparameters = {{ NOTE = {note:?}, WIDE = 4294967296 }}\ncount = 2"
        ),
    );
    let kernel = "\u{feff}module k #(parameter NOTE = \"\", parameter WIDE = 0) (input clk);\r\n\
                  `include \"more words.vh\"\r\n\
                  reg [7:0] rom [0:0];\r\n\
                  part part();\r\n\
                  initial begin\r\n\
                  $readmemh(\"./rom.hex\", rom);\r\n\
                  $display(\"%0s %0d %h\", NOTE, WIDE, rom[0] + `BASE + MORE);\r\n\
                  end\r\nendmodule\r\n";
    project
        .write("system.toml", description)
        .write("my rtl/k $HOME.v", kernel)
        .write("my rtl/rom.hex", "02\n")
        .write("-head ers/more words.vh", "localparam [7:0] MORE = 1;\n")
        .write(
            "model.v",
            "module part; initial $display(\"model\"); endmodule\n",
        )
        .write("cell.v", "module part; endmodule\n");
    project
        .rankwire(&["generate", "system.toml", "-o", "out"])
        .ok();

    let elsewhere = Project::new();
    let files = project.tree("out");
    for (path, text) in &files {
        assert!(
            !text.contains("my project"),
            "{path} has a path of this machine"
        );
        elsewhere.write(&format!("out/{path}"), text);
    }
    drop(project);
    assert_eq!(
        files.keys().filter(|path| path.contains("tile_k")).count(),
        1
    );
    let bench = "module bench; top top(); endmodule\n";
    elsewhere.write("out/bench.v", bench);
    let icarus = rankwire_sim::tools::IVERILOG.find().unwrap();
    let run = |mut command: std::process::Command, arguments: &str| {
        let command = command.current_dir(elsewhere.path("out"));
        crate::support::Ran::of(command.args(arguments.split(' '))).ok()
    };
    run(icarus.command(), "-s bench -f files.f bench.v");
    let printed = run(icarus.sibling("vvp"), "a.out");
    assert_eq!(printed, format!("{note} 4294967296 13\n").repeat(2));
}
