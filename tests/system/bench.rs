//! `rankwire bench`. Figures in cycles are held to their targets and to their recorded values; those
//! of the host are not.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::Deserialize;

use crate::support::Project;
use crate::surface::assert_recorded;

/// Parts of the names of figures that depend on the host.
const OF_THE_HOST: [&str; 5] = ["cosim_", "host_", "_cost_", "_growth", "_rerun"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Figure {
    name: String,
    value: f64,
    unit: String,
}

#[track_caller]
fn figures(project: &Project, arguments: &[&str]) -> BTreeMap<String, f64> {
    let json = project.rankwire(&[&["bench", "--json"], arguments].concat());
    let figures: Vec<Figure> = serde_json::from_str(&json.ok()).unwrap();
    assert!(figures.iter().all(|figure| !figure.unit.is_empty()));
    let is_exact = |it: &&Figure| !OF_THE_HOST.iter().any(|part| it.name.contains(part));
    let exact = figures.iter().filter(is_exact);
    let lines = exact.map(|it| format!("{} {:.4} {}", it.name, it.value, it.unit));
    assert_recorded(&format!("bench-{}.txt", arguments[0]), lines);
    figures.into_iter().map(|it| (it.name, it.value)).collect()
}

#[track_caller]
fn assert_within<'a>(
    values: &BTreeMap<String, f64>,
    ranges: impl IntoIterator<Item = (&'a str, RangeInclusive<f64>)>,
) {
    for (name, range) in ranges {
        assert!(range.contains(&values[name]), "{name} in {values:#?}");
    }
}

#[test]
fn the_core_figures_lie_between_their_targets_and_what_the_wire_allows() {
    let values = figures(&Project::new(), &["core"]);
    assert_within(
        &values,
        [
            ("engine_latency", 3.0..=16.0),
            ("dma_efficiency", 0.97..=1.0),
            ("dma_duplex_efficiency", 0.90..=1.0),
            ("vector_add_ratio", 1.0..=1.10),
            ("core_cpi", 1.0..=1.5),
        ],
    );
    assert!(values["vector_add_two_outputs_ratio"] < values["vector_add_store_ratio"]);
    assert!(values.contains_key("cosim_speed_ratio"));
    assert!(values.contains_key("check_cost_ratio") && values.contains_key("check_memory_growth"));
    assert!(values.contains_key("trace_cost_ratio"));
}

#[test]
fn the_issue_figures_lie_between_their_targets_and_what_the_wire_allows() {
    let values = figures(&Project::new(), &["issue"]);
    assert_within(
        &values,
        [
            ("rbm_fire_and_forget", 12.0..=360.0),
            ("rbm_coalesced", 12.0..=200.0),
            ("rbm_replayed_delivery", 28.0..=200.0),
            ("chain_efficiency", 0.90..=1.0),
            ("overlap", 0.85..=1.0),
            ("overlap_dma_efficiency", 0.97..=1.0),
            ("put_efficiency", 0.97..=1.0),
            ("get_efficiency", 0.97..=1.0),
        ],
    );
}

#[test]
fn the_mpi_figures_meet_their_targets_and_each_algorithm_wins_on_its_side() {
    let project = Project::new();
    let values = figures(&project, &["mpi", "--plot", "p.svg"]);
    assert_within(
        &values,
        [
            ("mpi_latency", 15.0..=160.0),
            ("mpi_efficiency", 0.96..=1.0),
            ("mpi_barrier_16", 60.0..=700.0),
            ("mpi_allreduce_16", 60.0..=1000.0),
            ("mpi_ring_bytes", 1024.0..=40_960.0),
        ],
    );
    let is_long_faster = |it| values[&format!("{it}_long")] < values[&format!("{it}_short")];
    for sides in [
        ["broadcast_1024", "broadcast_4096"],
        ["all_gather_256", "all_gather_1024"],
        ["all_reduce_64", "all_reduce_256"],
    ] {
        assert_eq!(sides.map(is_long_faster), [false, true], "{sides:?}");
    }
    assert_eq!(project.read("p.svg").matches("<circle").count(), 16);
}

#[test]
fn an_unknown_group_is_bad_input_that_lists_the_known() {
    Project::new()
        .rankwire(&["bench", "cores"])
        .ends(2, &["possible values: core"]);
}
