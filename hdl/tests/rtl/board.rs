//! The board's controller alone. `tests/system/board` has it with a system and a host.

use rankwire_hdl::board::{Controller, ControllerConfig};
use rankwire_protocol::Rank;

use crate::support::{assert_clean, assert_same, model};

fn controller(ranks: u32, processors: &[u32], bit_cycles: usize) -> Controller {
    Controller::new(&ControllerConfig {
        ranks: (0..ranks).map(Rank::from_bits).collect(),
        links: processors.len(),
        processors: processors.iter().copied().map(Rank::from_bits).collect(),
        grace: 0,
        bit_cycles,
        fingerprint: 0,
    })
}

#[test]
fn it_is_clean_at_its_limits_and_does_in_verilog_what_it_does_in_rust() {
    assert_clean(controller(1, &[], *ControllerConfig::BIT_CYCLES.end()));
    assert_clean(controller(4, &[0, 1, 3], 434));
    assert_same(controller(2, &[1], 8), 1, 300);
}

#[test]
fn the_first_sign_of_failure_stands_and_engines_alone_never_finish() {
    let mut model = model(controller(1, &[], 8));
    let signs =
        ["exit_status", "failed", "bad_rank", "malformed"].map(|it| format!("ranks_0_{it}"));
    for port in signs
        .iter()
        .map(String::as_str)
        .chain(["quiet", "ranks_0_at_rest"])
    {
        model.set(port, 0);
    }
    model.set("uart_rx", 1);
    model.set("ranks_0_exited", 1);
    for sign in &signs {
        model.reset();
        for (level, cycles, leds) in [(0, 20, 1), (1, 1, 4), (0, 20, 4)] {
            model.set(&**sign, level);
            model.run(cycles).unwrap();
            assert_eq!(model.get("leds"), leds, "{sign}");
        }
    }
}
