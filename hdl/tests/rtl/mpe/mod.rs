//! The MPE: alone against scripted packets, and several together against MPI's rules.

mod malformed;
mod node;
mod receiving;
mod sending;
mod traffic;

use rankwire_hdl::mpe::{Mpe, MpeConfig};
use rankwire_protocol::VERSION;
use rankwire_protocol::codes::Kind;
use rankwire_protocol::words::route;

use self::node::Node;
use crate::support::{assert_clean, assert_same_under};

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

/// Rank 1 of 4, ready for its first message.
fn rested(config: &MpeConfig) -> Node {
    let mut node = Node::new(&node::compile(config), 1, 4, 1);
    node.rest();
    node
}

/// Bytes in which no page repeats another.
fn pattern(bytes: usize) -> Vec<u8> {
    (0..bytes).map(|k| (k % 251 + 1) as u8).collect()
}

#[test]
fn its_verilog_behaves_as_its_rust() {
    assert_same_under(Mpe::new(&ODD), 1, 1500, |mpe, rng| {
        // Without help, no packet would be for this rank and no send for any.
        mpe.rank.next = 0.into();
        mpe.ranks.next = 1.into();
        mpe.client.send_command.peer.next = 0.into();
        mpe.client.receive_command.key.next = 0.into();
        mpe.client.receive_command.peer.next = 0.into();
        for link in [&mut mpe.link_in.request, &mut mpe.link_in.reply] {
            let kind = rng.choice(Kind::ALL).unwrap().code();
            let header =
                route::VERSION.put(VERSION) | route::KIND.put(kind) | route::LANE.put(rng.u32(..3));
            let word = [header, header, 0, 8, 0x21, 1 << 16][rng.usize(..6)];
            link.tdata.next = u64::from(word).into();
        }
    });
}

#[test]
fn every_size_is_clean_verilog() {
    for config in [MpeConfig::default(), TINY, ODD, HUGE] {
        assert_clean(Mpe::new(&config));
    }
}
