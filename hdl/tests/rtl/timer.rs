//! The system's timer.

use rankwire_hdl::timer::Timer;

use crate::support::model;

#[test]
fn counts_each_cycle_from_zero_after_every_reset() {
    let mut timer = model(Timer::default());
    for _ in 0..2 {
        timer.reset();
        for cycle in 0..300 {
            assert_eq!(timer.get("cycles"), cycle);
            timer.tick();
        }
    }
}
