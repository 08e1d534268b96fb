//! `generate --block`.

use rankwire::plan::BlockPlan;

use crate::support::{Project, Ran};

fn generate(project: &Project, folder: &str, arguments: &str) -> Ran {
    let start = ["generate", "-o", folder, "--block"].into_iter();
    project.rankwire(&start.chain(arguments.split(' ')).collect::<Vec<_>>())
}

/// A bench that holds the instantiation from each sheet.
fn pasted(sheets: &[String]) -> String {
    let code = |sheet: &String| {
        sheet
            .split("```")
            .nth(1)
            .unwrap()
            .replacen("verilog", "", 1)
    };
    let code: String = sheets.iter().map(code).collect();
    format!("module bench(input wire clk, input wire rst);{code}endmodule")
}

#[test]
fn every_block_is_clean_and_its_instantiation_compiles() {
    let names: Vec<_> = BlockPlan::names().collect();
    assert_eq!(
        names,
        [
            "mpe",
            "mpe_dma",
            "mpe_axi",
            "router",
            "core",
            "vector_adder"
        ]
    );
    for name in names {
        let (project, top) = (Project::new(), format!("rankwire_{name}"));
        let sheet = generate(&project, "out", name).ok();
        assert_eq!(project.read(&format!("out/{top}.md")), sheet);
        project.assert_lint_free("out", &top);

        let verilog = project.read(&format!("out/rtl/{top}.v"));
        let is_port = |line: &&str| line.starts_with("    input") || line.starts_with("    output");
        let rows = sheet.matches("| input ").count() + sheet.matches("| output ").count();
        assert_eq!(rows, verilog.lines().filter(is_port).count());
        project.icarus("out", &pasted(&[sheet]));
    }
}

#[test]
fn settings_shape_the_block() {
    let project = Project::new();
    let sheet = generate(&project, "out", "router").ok();
    assert!(sheet.contains("inputs_4_") && !sheet.contains("inputs_5_"));
    let sheet = generate(&project, "out", "Router --set ports=7 --set ports=2").ok();
    assert!(sheet.contains("inputs_1_") && !sheet.contains("inputs_2_"));
    assert!(sheet.contains("| `ports` | 2     | 1 to 32 |"), "{sheet}");
}

#[test]
fn prefixes_let_two_shapes_of_a_block_share_a_design() {
    let project = Project::new();
    let sheets = [
        generate(&project, "a", "router --set ports=2 --prefix small").ok(),
        generate(&project, "b", "router --set ports=3 --prefix large_").ok(),
    ];
    assert!(sheets[0].contains("\nsmall_router ") && sheets[1].contains("\nlarge_router "));
    let list = |folder: &str| {
        let list = project.read(&format!("{folder}/files.f"));
        list.replace("rtl/", &format!("{folder}/rtl/"))
    };
    project.write("files.f", list("a") + &list("b"));
    project.icarus(".", &pasted(&sheets));
}

#[test]
fn a_prefix_is_never_taken_for_a_directive() {
    let project = Project::new();
    generate(&project, "out", "vector_adder --prefix verilator").ok();
    project.assert_lint_free("out", "verilator_vector_adder");
}

#[test]
#[rustfmt::skip]
fn bad_names_keys_and_values_get_advice_and_no_output() {
    let project = Project::new();
    for (arguments, cause, advice) in [
        ("rooter", "unknown block `rooter`", "did you mean `router`?"),
        ("uart", "unknown block `uart`", "`core` or `vector_adder`"),
        ("mpe --set lane=2", "unknown key `lane`", "did you mean `lanes`?"),
        ("core --set lanes=2", "unknown key `lanes`", "nothing to set"),
        ("mpe --set lanes", "has no value", "KEY=VALUE"),
        ("mpe --set lanes=many", "takes a whole number", "digits"),
        ("mpe --set lanes=0", "`lanes` is 0", "from 1 to 8"),
        ("mpe --set eager=1KiB", "`eager` is 1 KiB", "to 256 bytes"),
        ("router --set ports=99999999999", "out of range", "from 1 to 32"),
        ("core --prefix ../x", "is no identifier", "`x`"),
        ("core --prefix=", "is no identifier", "`my_design`"),
    ] {
        generate(&project, "out", arguments).ends(2, &[cause, advice]);
        assert!(!project.path("out").exists());
    }
}
