//! Compares rust-hdl's own simulation of a block with its Verilog.

use fastrand::Rng;
use num_bigint::BigUint;
use rankwire_hdl::prelude::*;
use rankwire_hdl::verilog::{Design, Port, PortDirection};

use super::{compile, emit, icarus, inputs};

/// The value of each port, in their order, just before a clock edge.
pub(super) type Step = Vec<BigUint>;

/// More passes than any block without a loop needs to settle.
const MAX_PASSES: usize = 1000;

/// Drives every input at random for `steps` cycles, with a reset first and now and then, and
/// checks that Verilator and Icarus give the outputs that rust-hdl does.
///
/// Registers and memories start at zero in all three. [`model`](super::model) tests power-up.
#[track_caller]
pub(crate) fn assert_same<B: Block>(block: B, seed: u64, steps: usize) {
    assert_same_under(block, seed, steps, |_, _| {});
}

/// [`assert_same`], with `constrain` to overwrite the `next` of some inputs in each cycle.
#[track_caller]
pub(crate) fn assert_same_under<B: Block>(
    mut block: B,
    seed: u64,
    steps: usize,
    mut constrain: impl FnMut(&mut B, &mut Rng),
) {
    let design = emit(&block);
    let mut rng = Rng::with_seed(seed);
    let mut stimulus = inputs::Stimulus::default();
    let mut trace = Vec::new();
    for _ in 0..steps {
        stimulus.drive(&mut block, &mut rng);
        constrain(&mut block, &mut rng);
        assert!(simulate(&mut block, MAX_PASSES), "rust-hdl never settles");
        trace.push(sample(&block));
        inputs::raise_clocks(&mut block);
        assert!(simulate(&mut block, MAX_PASSES), "rust-hdl never settles");
    }
    compare("Verilator", &design, &trace, &verilator(&design, &trace));
    compare("Icarus", &design, &trace, &icarus::replay(&design, &trace));
}

/// Whether the port is the clock of a `Domain`.
pub(super) fn is_clock(port: &Port) -> bool {
    port.direction == PortDirection::Input && port.signal.ends_with(".clk")
}

fn sample(block: &dyn Block) -> Step {
    let mut step = Vec::new();
    inputs::for_each_port(block, |port| {
        let text = format!("{:x}", port.verilog());
        let (_, digits) = text.split_once("'h").expect("a width comes first");
        let value = BigUint::parse_bytes(digits.as_bytes(), 16).expect("hexadecimal digits follow");
        if port.descriptor().name == Domain::descriptor().name {
            step.extend([0, 1].map(|bit| BigUint::from(value.bit(bit))));
        } else {
            step.push(value);
        }
    });
    step
}

/// Replays the inputs of `trace`, and returns the ports' values in hexadecimal.
fn verilator(design: &Design, trace: &[Step]) -> Vec<Vec<String>> {
    let mut model = compile(design).instantiate();
    let ports = design.top().ports();
    let replay = |step: &Step| {
        for (port, value) in ports.iter().zip(step) {
            if port.direction == PortDirection::Input {
                model.set_words(&port.name, &value.to_u32_digits());
            }
        }
        model.eval();
        let read = |port: &Port| format!("{:x}", BigUint::new(model.get_words(&port.name)));
        let values = ports.iter().map(read).collect();
        for clock in ports.iter().filter(|port| is_clock(port)) {
            model.set(&clock.name, 1);
        }
        model.eval();
        values
    };
    trace.iter().map(replay).collect()
}

#[track_caller]
fn compare(simulator: &str, design: &Design, trace: &[Step], replayed: &[Vec<String>]) {
    assert_eq!(replayed.len(), trace.len(), "{simulator} stopped early");
    let ports = design.top().ports();
    for (cycle, (step, values)) in trace.iter().zip(replayed).enumerate() {
        assert_eq!((step.len(), values.len()), (ports.len(), ports.len()));
        let all = || ports.iter().zip(step).zip(values);
        if all().any(|((_, rust), verilog)| format!("{rust:x}") != *verilog) {
            let lines = all().map(|((port, rust), verilog)| match format!("{rust:x}") {
                rust if rust == *verilog => format!("\n  {} = {rust}", port.name),
                rust => format!("\n> {} = {rust}, but {verilog} in {simulator}", port.name),
            });
            let (top, lines) = (design.top().name(), lines.collect::<String>());
            panic!("{top} differs from rust-hdl in cycle {cycle}:{lines}");
        }
    }
}
