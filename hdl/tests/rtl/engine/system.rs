//! One model for all the tests of shells: two clients and two adders, with peers set at run time.

use std::sync::LazyLock;

use rankwire_hdl::engine::{MessageIn, MessageOut, Shell, ShellConfig};
use rankwire_hdl::mpe::MpeConfig;
use rankwire_hdl::mpe::ports::Lanes;
use rankwire_hdl::network::Crossbar;
use rankwire_hdl::prelude::*;
use rankwire_hdl::stream::LinkOut;
use rankwire_hdl::tile::{AdderConfig, AdderTile};
use rankwire_sim::verilated::Library;

use super::messages::{FIELDS, Message};
use crate::support::library;
use crate::support::streams::{Bench, Stream};

/// Ranks 0 and 1 are the clients: shells whose kernels the bench plays.
const CLIENTS: usize = 2;
pub(super) const ADDER: usize = 2;
pub(super) const STORING_ADDER: usize = 3;
const RANKS: usize = 4;
/// A rank that does not exist.
pub(super) const NOBODY: usize = RANKS;
pub(super) const STORE_BYTES: usize = 4096;

/// Every rank has two inputs and two outputs. Port p of rank r is element 2 r + p.
#[derive(LogicBlock)]
struct Engines {
    clock: Signal<In, Domain>,
    input_peers: [Signal<In, Bits<10>>; 2 * RANKS],
    output_peers: [Signal<In, Bits<10>>; 2 * RANKS],
    from_kernel: [MessageIn; 2 * CLIENTS],
    to_kernel: [MessageOut; 2 * CLIENTS],
    waiting_to_receive: [Signal<Out, Lanes>; RANKS],
    waiting_to_send: [Signal<Out, Lanes>; RANKS],
    busy: [Signal<Out, Bit>; RANKS],
    at_rest: Signal<Out, Bit>,
    clients: Vec<Shell>,
    adders: Vec<AdderTile>,
    crossbar: Crossbar,
    numbers: [Parameter<Bits<10>>; RANKS],
    ranks: Parameter<Bits<11>>,
}

impl Engines {
    fn new() -> Self {
        let (outputs, mpe) = (2, MpeConfig::default());
        let client = ShellConfig {
            inputs: 2,
            outputs,
            store: None,
            mpe,
        };
        let adder = |store| {
            AdderTile::new(&AdderConfig {
                outputs,
                store,
                mpe,
            })
        };
        Self {
            clock: Signal::default(),
            input_peers: Default::default(),
            output_peers: Default::default(),
            from_kernel: Default::default(),
            to_kernel: Default::default(),
            waiting_to_receive: Default::default(),
            waiting_to_send: Default::default(),
            busy: Default::default(),
            at_rest: Signal::default(),
            clients: (0..CLIENTS).map(|_| Shell::new(&client)).collect(),
            adders: [None, Some(STORE_BYTES)].into_iter().map(adder).collect(),
            crossbar: Crossbar::new(RANKS),
            numbers: std::array::from_fn(Parameter::of),
            ranks: Parameter::of(RANKS),
        }
    }
}

impl Logic for Engines {
    verilog_module!("engines", "Two shells and two adders on a crossbar.");

    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, crossbar);
        self.at_rest.next = self.crossbar.at_rest.val();
        for k in 0..self.clients.len() {
            self.clients[k].clock.next = self.clock.val();
            self.clients[k].rank.next = self.numbers[k].val();
            self.clients[k].ranks.next = self.ranks.val();
            LinkOut::join(&mut self.clients[k].link_out, &mut self.crossbar.inputs[k]);
            LinkOut::join(&mut self.crossbar.outputs[k], &mut self.clients[k].link_in);
            for p in 0..2 {
                self.clients[k].input_peers[p].next = self.input_peers[2 * k + p].val();
                self.clients[k].output_peers[p].next = self.output_peers[2 * k + p].val();
                MessageIn::link(
                    &mut self.from_kernel[2 * k + p],
                    &mut self.clients[k].from_kernel[p],
                );
                MessageOut::link(
                    &mut self.to_kernel[2 * k + p],
                    &mut self.clients[k].to_kernel[p],
                );
            }
            self.waiting_to_receive[k].next = self.clients[k].waiting_to_receive.val();
            self.waiting_to_send[k].next = self.clients[k].waiting_to_send.val();
            self.busy[k].next = self.clients[k].busy.val();
            self.at_rest.next = self.at_rest.val() && self.clients[k].at_rest.val();
        }
        for k in 0..self.adders.len() {
            self.adders[k].clock.next = self.clock.val();
            self.adders[k].rank.next = self.numbers[k + 2].val();
            self.adders[k].ranks.next = self.ranks.val();
            LinkOut::join(
                &mut self.adders[k].link_out,
                &mut self.crossbar.inputs[k + 2],
            );
            LinkOut::join(
                &mut self.crossbar.outputs[k + 2],
                &mut self.adders[k].link_in,
            );
            for p in 0..2 {
                self.adders[k].input_peers[p].next = self.input_peers[2 * k + p + 4].val();
                self.adders[k].output_peers[p].next = self.output_peers[2 * k + p + 4].val();
            }
            self.waiting_to_receive[k + 2].next = self.adders[k].waiting_to_receive.val();
            self.waiting_to_send[k + 2].next = self.adders[k].waiting_to_send.val();
            self.busy[k + 2].next = self.adders[k].busy.val();
            self.at_rest.next = self.at_rest.val() && self.adders[k].at_rest.val();
        }
    }
}

static ENGINES: LazyLock<Library> = LazyLock::new(|| library(Engines::new()));

pub(super) struct System {
    pub(super) bench: Bench,
}

impl System {
    /// The first ranks have these peers on their inputs and outputs, and the rest have none.
    pub(super) fn new<const N: usize>(
        seed: u64,
        inputs: [[usize; 2]; N],
        outputs: [[usize; 2]; N],
    ) -> Self {
        let mut model = ENGINES.instantiate_random(seed);
        for (name, peers) in [("input_peers", inputs), ("output_peers", outputs)] {
            for k in 0..2 * RANKS {
                let peer = peers.as_flattened().get(k).unwrap_or(&NOBODY);
                model.set(&format!("{name}_{k}"), *peer as u64);
            }
        }
        let mut bench = Bench::new(model, "at_rest", seed);
        for k in 0..2 * CLIENTS {
            bench.source(&format!("from_kernel_{k}"), FIELDS);
            bench.sink(&format!("to_kernel_{k}"), FIELDS);
        }
        Self { bench }
    }

    /// One adder has these peers, and it is the peer of all the clients' ports.
    pub(super) fn around(adder: usize, seed: u64, inputs: [usize; 2], outputs: [usize; 2]) -> Self {
        let peers = |adders: [usize; 2]| {
            // A client that is named once uses its first port alone.
            let client = |rank| [adder, if adders == [rank; 2] { adder } else { NOBODY }];
            [client(0), client(1), [NOBODY; 2], [NOBODY; 2]]
        };
        let (mut receive_from, mut send_to) = (peers(outputs), peers(inputs));
        (receive_from[adder], send_to[adder]) = (inputs, outputs);
        Self::new(seed, receive_from, send_to)
    }

    pub(super) fn source(&mut self, client: usize, port: usize) -> &mut Stream {
        &mut self.bench.sources[2 * client + port]
    }

    pub(super) fn sink(&mut self, client: usize, port: usize) -> &mut Stream {
        &mut self.bench.sinks[2 * client + port]
    }

    /// Queues a random message on a client's output.
    pub(super) fn send(&mut self, client: usize, port: usize, bytes: usize) -> Message {
        self.send_as(client, port, bytes, true)
    }

    pub(super) fn send_as(
        &mut self,
        client: usize,
        port: usize,
        bytes: usize,
        declared: bool,
    ) -> Message {
        let message = Message {
            declared,
            ..Message::random(&mut self.bench.rng, bytes)
        };
        message.give(self.source(client, port));
        message
    }

    #[track_caller]
    pub(super) fn received(&mut self, client: usize, port: usize) -> Vec<Message> {
        Message::take_all(self.sink(client, port))
    }

    pub(super) fn port(&self, name: &str, rank: usize) -> u64 {
        self.bench.model.get(&format!("{name}_{rank}"))
    }

    /// Runs to rest, by when no rank may be part way through a message.
    #[track_caller]
    pub(super) fn finish(&mut self) {
        self.bench.drain();
        for rank in 0..RANKS {
            assert_eq!(self.port("busy", rank), 0, "rank {rank} is busy");
        }
    }
}
