//! The `.core` files of `generate`, as FuseSoC reads them.

use rankwire_sim::tools::FUSESOC;

use crate::support::{Project, Ran, checkout};

/// Runs a target of a core in the project, with the tool's files in `work`.
fn fusesoc(project: &Project, target: &str, core: &str) -> String {
    let mut command = FUSESOC.find().unwrap().command();
    command.args([
        "--cores-root",
        ".",
        "run",
        "--work-root",
        "work",
        "--target",
        target,
        core,
    ]);
    command.env("XDG_CACHE_HOME", project.path("cache"));
    Ran::of(command.current_dir(project.path(""))).ok()
}

#[test]
fn a_block_passes_its_own_lint_target() {
    let project = Project::new();
    let arguments = [
        "generate", "--block", "router", "--prefix", "acme", "-o", "out",
    ];
    project.rankwire(&arguments).ok();
    assert!(fusesoc(&project, "lint", "acme_router").contains("verilator"));
}

#[test]
fn a_core_that_depends_on_a_system_gets_its_includes_and_its_images() {
    let project = Project::new();
    let program = checkout("examples/vector-add/main.rs");
    let system = format!(
        "name = \"inner\"\n[[ranks]]\nkind = \"processor\"\nprogram = {program:?}\n\
         [[ranks]]\nkind = \"verilog\"\nmodule = \"says\"\nsources = [\"hdl/says.sv\"]\n\
         includes = [\"words\"]\n"
    );
    project.write("system.toml", system);
    project.write("words/word.vh", "`define WORD \"included\"\n");
    project.write(
        "hdl/says.sv",
        "`include \"word.vh\"\n\
         module says (input logic clk, rst); initial $display(`WORD); endmodule\n",
    );
    project
        .rankwire(&["generate", "system.toml", "-o", "out"])
        .ok();
    project.write(
        "bench.v",
        "module bench; reg clk = 0, rst = 1; always #1 clk = !clk;\n\
         inner dut (.clk(clk), .rst(rst), .rank0_console_tready(1'b1));\n\
         initial begin #4 rst = 0; #60 $display(\"pc %0d\", dut.rank0_pc > 0); $finish; end\n\
         endmodule\n",
    );
    project.write(
        "bench.core",
        "CAPI=2:\nname: ::bench:0\nfilesets:\n  all:\n    \
         files: [bench.v: {file_type: verilogSource}]\n    depend: [inner]\ntargets:\n  sim:\n    \
         filesets: [all]\n    toplevel: bench\n    flow: sim\n    \
         flow_options: {tool: icarus, iverilog_options: [-g2012]}\n",
    );
    let printed = fusesoc(&project, "sim", "bench");
    assert!(
        printed.contains("included\n") && printed.contains("pc 1\n"),
        "{printed}"
    );
    assert!(!printed.contains("Unable to open"), "{printed}");
}
