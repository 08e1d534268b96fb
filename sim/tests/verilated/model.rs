//! Driving a model: ports, clocks, power-up, halts and C++ functions.

use std::sync::LazyLock;
use std::thread;

use rankwire_sim::cache::Cache;
use rankwire_sim::verilated::{Build, Direction, Halt, Library};

const VERILOG: &str = r#"
module bench(
    input clk, rst,
    input [7:0] step, output reg [11:0] count, output [11:0] next, output full,
    input [99:0] wide, output [99:0] wide_plus_one,
    input [63:0] quad, output [63:0] quad_inverse,
    input [11:4] odd__name, input delete,
    output reg [63:0] never_reset,
    input finish, fatal, oscillate, output ring,
    input load, input [31:0] address, output reg [31:0] loaded
);
    import "DPI-C" function int fetch(input int address);
    assign next = count + {4'd0, step};
    assign full = count >= 100;
    assign wide_plus_one = wide + 1;
    assign quad_inverse = ~quad;
    assign ring = oscillate & ~ring;
    always @(posedge clk) begin
        count <= rst ? 0 : next;
        if (delete) never_reset <= quad;
        if (delete) $display("odd is %0d", odd__name);
        if (load) loaded <= fetch(address);
        if (finish) $finish;
        if (fatal) $fatal(1, "count is %0d", count);
    end
endmodule
"#;

const CPP: &str = r#"
struct Memory { std::vector<uint8_t> bytes; };
extern "C" int fetch(int address) { return rankwire::state<Memory>().bytes.at(address); }
RANKWIRE_FUNCTION(fill) {
    rankwire::state<Memory>().bytes.assign(call.bytes, call.bytes + call.byte_count);
    return call.argument(0) + 1;
}
#include "Vmodel.h"
RANKWIRE_FUNCTION(bare_loop) {
    Vmodel& model = *rankwire::state<Vmodel*>();
    for (uint64_t left = call.argument(0); left; --left) {
        model.clk = 0;
        model.eval();
        model.clk = 1;
        model.eval();
    }
    return model.count;
}
"#;

static BENCH: LazyLock<Library> = LazyLock::new(|| {
    let build = Build::new("bench").sources([("bench.sv", VERILOG), ("memory.cpp", CPP)]);
    build.compile(&Cache::open().unwrap()).unwrap()
});

fn failure<T: std::fmt::Debug>(result: Result<T, Halt>) -> String {
    match result {
        Err(Halt::Failed(message)) => message,
        other => panic!("expected a failure, not {other:?}"),
    }
}

#[test]
fn ports_have_their_verilog_names_widths_and_directions() {
    let port = |name| {
        let port = BENCH.ports().iter().find(|port| port.name == name).unwrap();
        (port.width, port.direction)
    };
    assert_eq!(BENCH.ports().len(), 20);
    assert_eq!(port("count"), (12, Direction::Output));
    assert_eq!(port("wide"), (100, Direction::Input));
    assert_eq!(port("odd__name"), (8, Direction::Input));
    assert_eq!(port("delete"), (1, Direction::Input));
}

#[test]
fn eval_settles_logic_and_only_tick_moves_registers() {
    let mut model = BENCH.instantiate();
    model.set("step", 3);
    model.eval();
    assert_eq!((model.get("count"), model.get("next")), (0, 3));
    model.tick();
    assert_eq!((model.get("count"), model.get("next")), (3, 6));
    model.set("step", 10);
    model.tick();
    model.tick();
    assert_eq!((model.get("count"), model.cycles()), (23, 3));
}

#[test]
fn a_bench_can_drive_the_clock_itself() {
    let mut model = BENCH.instantiate();
    model.set("step", 1);
    for level in [0, 1, 0, 1] {
        model.set("clk", level);
        model.step().unwrap();
    }
    model.tick();
    assert_eq!(model.get("count"), 3);
}

#[test]
fn values_of_every_width_cross_whole_and_excess_bits_are_dropped() {
    let mut model = BENCH.instantiate();
    model.set("quad", 0x8123_4567_89ab_cdef);
    model.set("delete", 2);
    model.set_words("wide", &[u32::MAX, u32::MAX, 7, 0xf5]);
    model.eval();
    assert_eq!(model.get("quad_inverse"), !0x8123_4567_89ab_cdef);
    assert!(!model.is_high("delete"));
    assert_eq!(model.get_words("wide_plus_one"), [0, 0, 8, 5]);
}

#[test]
fn a_field_changes_only_its_own_bits() {
    let mut model = BENCH.instantiate();
    model.set_words("wide", &[u32::MAX; 4]);
    model.set_field("wide", 29, 64, 2);
    model.eval();
    assert_eq!(model.get_words("wide"), [0x5fff_ffff, 0, 0xe000_0000, 15]);
    assert_eq!(model.get_field("wide_plus_one", 29, 64), 3);
}

#[test]
#[should_panic(expected = "no port is called `cuont`")]
fn a_misspelt_port_is_named() {
    BENCH.instantiate().get("cuont");
}

#[test]
#[should_panic(expected = "`count` is an output")]
fn an_output_cannot_be_set() {
    BENCH.instantiate().set("count", 1);
}

#[test]
#[should_panic(expected = "the 100-bit `wide`")]
fn a_wide_port_is_not_silently_cut_to_64_bits() {
    BENCH.instantiate().get("wide");
}

#[test]
fn run_until_stops_at_the_edge_that_raises_the_port_or_at_the_limit() {
    let mut model = BENCH.instantiate();
    model.set("step", 1);
    assert_eq!(
        (model.run_until("full", 40), model.cycles()),
        (Ok(false), 40)
    );
    assert_eq!(
        (model.run_until("full", 999), model.cycles()),
        (Ok(true), 100)
    );
    assert_eq!(
        (model.run_until("full", 999), model.cycles()),
        (Ok(true), 101)
    );
}

#[test]
fn run_until_any_stops_for_whichever_port_rises() {
    let mut model = BENCH.instantiate();
    model.set("step", 1);
    let ports = [model.port("ring"), model.port("full"), model.port("load")];
    model.run_until_any(&ports, 999).unwrap();
    assert_eq!(model.cycles(), 100);
}

#[test]
fn power_up_values_follow_the_seed_and_reset_clears_only_what_it_reaches() {
    let after_reset = |seed| {
        let mut model = BENCH.instantiate_random(seed);
        model.reset();
        assert_eq!(model.get("count"), 0);
        model.get("never_reset")
    };
    assert_eq!(after_reset(0), after_reset(0));
    assert_ne!(after_reset(0), after_reset(1));
    assert_eq!(BENCH.instantiate().get("never_reset"), 0);
}

#[test]
fn models_on_parallel_threads_share_nothing() {
    let models = (1..=8).map(|n| (n, BENCH.instantiate()));
    thread::scope(|scope| {
        for (n, mut model) in models {
            scope.spawn(move || {
                model.call("fill", &[0], &mut [n]).unwrap();
                model.set("load", 1);
                model.set("step", n.into());
                model.run(20_000).unwrap();
                assert_eq!(model.get("loaded"), u64::from(n));
                assert_eq!(model.get("count"), u64::from(n) * 20_000 % 4096);
            });
        }
    });
}

#[test]
fn display_is_captured() {
    let mut model = BENCH.instantiate();
    model.set("odd__name", 200);
    model.set_bit("delete", true);
    model.tick();
    assert_eq!(model.output(), "odd is 200\n");
}

#[test]
fn finish_halts_that_model_for_good() {
    let mut model = BENCH.instantiate();
    model.set("step", 1);
    model.set("finish", 1);
    assert_eq!(model.run(10), Err(Halt::Finished));
    assert_eq!(model.run(10), Err(Halt::Finished));
    assert_eq!((model.get("count"), model.cycles()), (1, 1));
    assert_eq!(model.call("fill", &[6], &mut []), Ok(7));
    assert_eq!(model.try_eval(), Err(Halt::Finished));
    assert_eq!(BENCH.instantiate().run(10), Ok(()));
}

#[test]
fn fatal_is_an_error_with_its_message_and_place() {
    let mut model = BENCH.instantiate();
    model.set("fatal", 1);
    let message = failure(model.run(10));
    assert!(message.contains("count is 0"), "{message}");
    assert!(message.contains("bench.sv:24"), "{message}");
}

#[test]
#[should_panic(expected = "count is 0")]
fn fatal_fails_a_bench_that_only_ticks() {
    let mut model = BENCH.instantiate();
    model.set("fatal", 1);
    model.tick();
}

#[test]
fn logic_that_never_settles_is_an_error() {
    let mut model = BENCH.instantiate();
    model.set("oscillate", 1);
    let message = failure(model.try_eval());
    assert!(message.contains("converge"), "{message}");
}

#[test]
fn an_exception_in_cpp_is_an_error() {
    let mut model = BENCH.instantiate();
    model.set("load", 1);
    assert!(failure(model.run(1)).contains("vector"));
    assert!(failure(BENCH.instantiate().call("fill", &[], &mut [])).contains("too few arguments"));
}

#[test]
fn cpp_can_run_the_same_model_in_a_bare_loop() {
    let mut model = BENCH.instantiate();
    model.set("step", 2);
    assert_eq!(model.call("bare_loop", &[10], &mut []), Ok(20));
    model.tick();
    assert_eq!(model.get("count"), 22);
}
