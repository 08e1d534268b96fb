//! Registered memory, with real firmware on the emitted Verilog. The program checks its own data.

use rankwire::Plan;
use rankwire::description::Fault;
use rankwire::run::{Cycles, Options, Outcome};

use crate::simulate::{Run, processors};
use crate::support::Project;

fn run(case: &str, max_cycles: Option<Cycles>) -> Run {
    let plain = "[[ranks]]\nkind = \"processor\"\nprogram = \"main.rs\"\nmemory = \"256KiB\"";
    let keys = format!("memory = \"256KiB\"\nrma = true\nregions = 2\n{plain}");
    let mut options = Options::default();
    (options.arguments, options.max_cycles) = (vec![case.into()], max_cycles);
    options.check = true;
    let source = include_str!("../programs/rma.rs");
    Run::with(&processors(3, &keys), source, options)
}

#[test]
fn a_wrong_key_right_or_range_is_a_typed_error_that_changes_nothing() {
    run("errors", None).ok();
}

#[test]
fn a_rank_without_the_hardware_is_an_error_at_either_end() {
    let said = run("no_hardware", None).ok();
    assert!(said.contains("rank 3 has no hardware") && said.contains("`rma = true`"));
}

#[test]
fn an_owner_may_have_exited_or_disabled_its_interrupts() {
    run("owners", None).ok();
}

#[test]
fn all_ranks_put_to_and_get_from_all_at_once_among_messages() {
    run("crowd", None).ok();
}

#[test]
fn a_rank_that_waits_for_a_put_serves_its_messages() {
    run("serving", None).ok();
}

#[test]
fn a_region_that_is_withdrawn_in_mid_put_changes_no_more() {
    run("withdrawal", None).ok();
}

#[test]
fn the_report_says_whose_answer_a_rank_waits_for() {
    let run = run("endless", Some(Cycles(60_000))).ends(Outcome::CycleLimit);
    let report = run.report.to_string();
    assert!(report.contains("in get for rank 1 to answer"), "{report}");
}

#[test]
fn the_hardware_is_off_unless_the_description_asks_for_it() {
    let project = Project::new();
    project.write("main.rs", "");
    let regions = |keys| {
        let plan = Plan::parse(&processors(1, keys), project.path("system.toml"));
        let plan = plan.map_err(|error| error.fault())?;
        let (_, processor) = plan.processor_ranks().next().unwrap();
        Ok(processor.rma.map(|rma| rma.regions))
    };
    assert_eq!(regions(""), Ok(None));
    assert_eq!(regions("rma = false"), Ok(None));
    assert_eq!(regions("rma = true"), Ok(Some(16)));
    assert_eq!(regions("rma = true\nregions = 32"), Ok(Some(32)));
    assert_eq!(regions("rma = true\nregions = 33"), Err(Fault::OutOfRange));
    assert_eq!(regions("rma = true\nregions = 0"), Err(Fault::OutOfRange));
    assert_eq!(regions("rma = true\ndma = false"), Err(Fault::OutOfRange));
    assert_eq!(regions("regions = 4"), Err(Fault::MissingKey));
    assert_eq!(regions("rma = \"yes\""), Err(Fault::WrongType));
}
