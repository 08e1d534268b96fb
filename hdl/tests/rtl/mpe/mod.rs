//! The MPE: alone against scripted packets, and several together against MPI's rules.

mod node;
mod traffic;

use rankwire_hdl::mpe::{Mpe, MpeConfig};

use crate::support::assert_clean;

/// The smallest tables, where every resource is contended.
const TINY: MpeConfig = MpeConfig {
    lanes: 1,
    envelopes: 1,
    buffers: 0,
    eager: 0,
};
/// No size is a power of two.
const ODD: MpeConfig = MpeConfig {
    lanes: 3,
    envelopes: 5,
    buffers: 3,
    eager: 21,
};
const HUGE: MpeConfig = MpeConfig {
    lanes: 8,
    envelopes: 32,
    buffers: 64,
    eager: 256,
};

#[test]
fn every_size_is_clean_verilog() {
    for config in [MpeConfig::default(), TINY, ODD, HUGE] {
        assert_clean(Mpe::new(&config));
    }
}
