//! The block `mpe_axi`, against cocotbext-axi in Icarus. The cases are in `tests/axi`.

use std::env;

use rankwire_protocol::codes::{Operation, Outcome, Register};
use rankwire_protocol::words::LAYOUTS;
use rankwire_sim::tools::{COCOTB, IVERILOG};
use serde_json::{Value, json};

use crate::support::{Project, Ran, checkout};

fn generated() -> Project {
    let project = Project::new();
    let arguments = ["generate", "--block", "mpe_axi", "-o", "out"];
    project.rankwire(&arguments).ok();
    project
}

/// The protocol's codes and fields, for `tests/axi/tables.py`.
fn tables() -> Value {
    macro_rules! codes {
        ($table:ident) => {
            Value::from_iter(($table::ALL.iter()).map(|it| (format!("{it:?}"), it.code())))
        };
    }
    let layouts = LAYOUTS.iter().map(|layout| {
        let fields = (layout.fields.iter())
            .map(|it| (it.name, json!({ "offset": it.offset, "width": it.width })));
        (layout.name, Value::from_iter(fields))
    });
    json!({
        "registers": codes!(Register),
        "operations": codes!(Operation),
        "outcomes": codes!(Outcome),
        "layouts": Value::from_iter(layouts),
    })
}

#[test]
fn it_works_between_independent_models_of_its_buses() {
    let project = generated();
    project.write("out/protocol.json", tables().to_string());
    let [cocotb, icarus] = [&COCOTB, &IVERILOG].map(|tool| tool.find().unwrap());
    // cocotb looks for Icarus on the path.
    let path = env::var_os("PATH").unwrap_or_default();
    let first = icarus.path.parent().map(Into::into);
    let path = env::join_paths(first.into_iter().chain(env::split_paths(&path))).unwrap();

    let mut python = cocotb.sibling("python");
    python.arg(checkout("tests/axi/test_mpe_axi.py"));
    python.env("PATH", path).env("PYTHONDONTWRITEBYTECODE", "1");
    print!("{}", Ran::of(python.current_dir(project.path("out"))).ok());
}

#[test]
fn no_output_depends_on_an_input_within_the_cycle() {
    let script = "hierarchy -top rankwire_mpe_axi; proc; flatten; \
                  select -assert-none i:* %co*:-$dff o:* %i";
    generated().yosys("out", script);
}
