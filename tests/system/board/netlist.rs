//! The example as Yosys has mapped it to the ECP5's cells.

use std::fs;

use rankwire::Plan;
use rankwire::run::{Cache, Options, System, Transcript};
use rankwire::synth::Layer;
use rankwire_sim::tools::YOSYS;
use rankwire_sim::verilated::{Build, Library};

use super::{Bench, FINISHED, design};
use crate::support::checkout;

/// Yosys's models start every flip-flop and distributed RAM as the FPGA does. Each of these adds
/// `noise`, which nothing assigns: it is zero or random, as the model is instantiated.
const POWER_UP: [(&str, &str); 2] = [
    (
        "initial Q = srval;",
        "reg noise; initial Q = srval ^ noise;",
    ),
    (
        "mem[i] <= INITVAL[4*i +: 4];",
        "begin : start reg [63:0] noise; mem[i] = INITVAL[4*i +: 4] ^ noise[4*i +: 4]; end",
    ),
];

fn netlist(plan: Plan, cache: &Cache) -> Library {
    let synthesised = design(plan)
        .synthesise(Layer::Board, cache, |_| {})
        .unwrap();
    let netlist = fs::read_to_string(synthesised.verilog(cache, |_| {}).unwrap()).unwrap();
    let yosys = YOSYS.find().unwrap().path.canonicalize().unwrap();
    let models = |name| {
        let path = yosys.with_file_name("../share/yosys/lattice").join(name);
        fs::read_to_string(path).unwrap()
    };
    let logic = POWER_UP
        .iter()
        .fold(models("common_sim.vh"), |text, (old, new)| {
            assert!(text.contains(old), "Yosys's models no longer say: {old}");
            text.replace(old, new)
        });
    let build = Build::new(synthesised.top())
        .argument("-DNO_INCLUDES")
        .argument("-Wno-lint")
        .source("logic.v", logic + &models("ccu2c_sim.vh"))
        .source("blocks.v", include_str!("../../netlist/ecp5_blocks.v"))
        .source("netlist.v", netlist);
    build
        .compile(cache)
        .unwrap_or_else(|error| panic!("{error}"))
}

#[test]
#[ignore = "`make netlist` runs it"]
fn the_example_s_netlist_prints_and_takes_what_its_co_simulation_does() {
    let plan = Plan::load(checkout("examples/vector-add/system.toml")).unwrap();
    let (cache, mut transcript) = (Cache::open().unwrap(), Transcript::default());
    let system = System::build(plan.clone(), Options::default(), &cache, |_| {}).unwrap();
    let cycles = system.run(&mut transcript).unwrap().cycles.0;
    let printed = String::from_utf8(transcript.stdout).unwrap();
    assert!(printed.contains("sums are correct"));

    let library = netlist(plan, &cache);
    let leds_before_reset = |seed| {
        let mut model = library.instantiate_random(seed);
        model.set("rst", 0);
        model.eval();
        model.get("leds")
    };
    assert!((2..20).any(|seed| leds_before_reset(seed) != leds_before_reset(1)));

    for model in [library.instantiate(), library.instantiate_random(1)] {
        let mut bench = Bench::new(model);
        // The LEDs follow the last exit by a cycle.
        let expected = (cycles + 1, printed.replace('\n', "\r\n"));
        assert_eq!(bench.run(2 * cycles), expected);
        assert_eq!(bench.leds(), FINISHED);
    }
}
