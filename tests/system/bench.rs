//! `rankwire bench`. Figures in cycles are held to their targets; those of the host are not.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::support::Project;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Figure {
    name: String,
    value: f64,
    unit: String,
}

#[test]
fn the_core_figures_lie_between_their_targets_and_what_the_wire_allows() {
    let json = Project::new().rankwire(&["bench", "core", "--json"]).ok();
    let figures: Vec<Figure> = serde_json::from_str(&json).unwrap();
    assert!(figures.iter().all(|figure| !figure.unit.is_empty()));
    let values: BTreeMap<_, _> = figures.iter().map(|f| (&*f.name, f.value)).collect();
    for (name, range) in [
        ("engine_latency", 3.0..=16.0),
        ("dma_efficiency", 0.97..=1.0),
        ("dma_duplex_efficiency", 0.90..=1.0),
        ("vector_add_ratio", 1.0..=1.10),
        ("core_cpi", 1.0..=1.5),
    ] {
        assert!(range.contains(&values[name]), "{name} in {json}");
    }
    assert!(values["vector_add_two_outputs_ratio"] < values["vector_add_store_ratio"]);
    assert!(values.contains_key("cosim_speed_ratio"));
    assert!(values.contains_key("check_cost_ratio") && values.contains_key("check_memory_growth"));
    assert!(values.contains_key("trace_cost_ratio"));
}

#[test]
fn the_issue_figures_lie_between_their_targets_and_what_the_wire_allows() {
    let json = Project::new().rankwire(&["bench", "issue", "--json"]).ok();
    let figures: Vec<Figure> = serde_json::from_str(&json).unwrap();
    let values: BTreeMap<_, _> = figures.iter().map(|f| (&*f.name, f.value)).collect();
    for (name, range) in [
        ("rbm_fire_and_forget", 12.0..=360.0),
        ("rbm_coalesced", 12.0..=200.0),
        ("rbm_replayed_delivery", 28.0..=200.0),
        ("chain_efficiency", 0.90..=1.0),
        ("overlap", 0.85..=1.0),
        ("overlap_dma_efficiency", 0.97..=1.0),
        ("put_efficiency", 0.97..=1.0),
        ("get_efficiency", 0.97..=1.0),
    ] {
        assert!(range.contains(&values[name]), "{name} in {json}");
    }
}

#[test]
fn an_unknown_group_is_bad_input_that_lists_the_known() {
    Project::new()
        .rankwire(&["bench", "cores"])
        .ends(2, &["possible values: core"]);
}
