//! The vector adder as a rank: the kernel in a shell.

use rankwire_protocol::codes::TilePort;

use crate::engine::{MessageOut, MessageTap, Shell, ShellConfig, VectorAdder};
use crate::mpe::MpeConfig;
use crate::mpe::ports::Lanes;
use crate::prelude::*;
use crate::stream::{LinkIn, LinkOut};

/// The shape of an [`AdderTile`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AdderConfig {
    /// How many ranks get the sum: 1 to [`MAX_KERNEL_PORTS`](crate::engine::MAX_KERNEL_PORTS).
    pub outputs: usize,
    /// The bytes of each vector and each sum that it holds whole, if it does not stream them.
    pub store: Option<usize>,
    /// The MPE. It gets more lanes if the adder's ports need them.
    pub mpe: MpeConfig,
}

/// A rank that receives two vectors and sends their sum, round after round.
#[derive(LogicBlock)]
pub struct AdderTile {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// This rank.
    pub rank: Signal<In, Bits<10>>,
    /// How many ranks there are.
    pub ranks: Signal<In, Bits<11>>,
    /// If it is [tapped](Self::tapped): the time since reset.
    pub cycles: Vec<Signal<In, Bits<64>>>,
    /// The ranks that send the vectors.
    pub input_peers: [Signal<In, Bits<10>>; 2],
    /// The ranks that get the sum.
    pub output_peers: Vec<Signal<In, Bits<10>>>,
    /// From the network.
    pub link_in: LinkIn,
    /// To the network.
    pub link_out: LinkOut,
    /// The inputs that have no word to add.
    pub waiting_to_receive: Signal<Out, Lanes>,
    /// The outputs that need their peer before they can go on.
    pub waiting_to_send: Signal<Out, Lanes>,
    /// It holds part of a round.
    pub busy: Signal<Out, Bit>,
    /// Nothing changes until an input does.
    pub at_rest: Signal<Out, Bit>,
    /// A pulse for each packet that breaks the wire format.
    pub malformed: Signal<Out, Bit>,
    shell: Shell,
    adder: VectorAdder,
    /// Each has a tap for every port, or none.
    input_taps: Vec<MessageTap>,
    output_taps: Vec<MessageTap>,
}

impl AdderTile {
    /// A tile of the given shape.
    pub fn new(config: &AdderConfig) -> Self {
        let AdderConfig {
            outputs,
            store,
            mpe,
        } = *config;
        Self {
            clock: Signal::default(),
            rank: Signal::default(),
            ranks: Signal::default(),
            input_peers: Default::default(),
            output_peers: vec![Signal::default(); outputs],
            link_in: LinkIn::default(),
            link_out: LinkOut::default(),
            waiting_to_receive: Signal::default(),
            waiting_to_send: Signal::default(),
            busy: Signal::default(),
            at_rest: Signal::default(),
            malformed: Signal::default(),
            shell: Shell::new(&ShellConfig {
                inputs: 2,
                outputs,
                store,
                mpe,
            }),
            adder: VectorAdder::new(outputs),
            cycles: Vec::new(),
            input_taps: Vec::new(),
            output_taps: Vec::new(),
        }
    }

    /// The same for a simulator, with a [`Tap`](crate::tap::Tap) on each of the kernel's ports.
    pub fn tapped(config: &AdderConfig) -> Self {
        let taps = |port, count| (0..count).map(|k| MessageTap::new(port, k)).collect();
        Self {
            cycles: vec![Signal::default()],
            input_taps: taps(TilePort::Input, 2),
            output_taps: taps(TilePort::Output, config.outputs),
            ..Self::new(config)
        }
    }
}

impl Logic for AdderTile {
    verilog_module!("adder_tile", "A rank that adds two vectors.");

    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, shell, adder);
        self.shell.rank.next = self.rank.val();
        self.shell.ranks.next = self.ranks.val();
        LinkIn::link(&mut self.link_in, &mut self.shell.link_in);
        LinkOut::link(&mut self.link_out, &mut self.shell.link_out);
        self.waiting_to_receive.next = self.shell.waiting_to_receive.val();
        self.waiting_to_send.next = self.shell.waiting_to_send.val();
        self.malformed.next = self.shell.malformed.val();
        self.at_rest.next = self.shell.at_rest.val() && self.adder.idle.val();
        self.busy.next = self.shell.busy.val();
        for k in 0..self.input_peers.len() {
            self.shell.input_peers[k].next = self.input_peers[k].val();
        }
        for k in self.input_taps.len()..self.input_peers.len() {
            MessageOut::join(&mut self.shell.to_kernel[k], &mut self.adder.inputs[k]);
        }
        for k in 0..self.input_taps.len() {
            self.input_taps[k].clock.next = self.clock.val();
            self.input_taps[k].rank.next = self.rank.val();
            self.input_taps[k].cycles.next = self.cycles[0].val();
            self.input_taps[k].peer.next = self.input_peers[k].val();
            MessageOut::join(
                &mut self.shell.to_kernel[k],
                &mut self.input_taps[k].arriving,
            );
            MessageOut::join(&mut self.input_taps[k].leaving, &mut self.adder.inputs[k]);
            self.at_rest.next = self.at_rest.val() && self.input_taps[k].at_rest.val();
        }
        for k in 0..self.output_peers.len() {
            self.shell.output_peers[k].next = self.output_peers[k].val();
            self.busy.next = self.busy.val() || self.adder.outputs[k].tvalid.val();
        }
        for k in self.output_taps.len()..self.output_peers.len() {
            MessageOut::join(&mut self.adder.outputs[k], &mut self.shell.from_kernel[k]);
        }
        for k in 0..self.output_taps.len() {
            self.output_taps[k].clock.next = self.clock.val();
            self.output_taps[k].rank.next = self.rank.val();
            self.output_taps[k].cycles.next = self.cycles[0].val();
            self.output_taps[k].peer.next = self.output_peers[k].val();
            MessageOut::join(
                &mut self.adder.outputs[k],
                &mut self.output_taps[k].arriving,
            );
            MessageOut::join(
                &mut self.output_taps[k].leaving,
                &mut self.shell.from_kernel[k],
            );
            self.at_rest.next = self.at_rest.val() && self.output_taps[k].at_rest.val();
        }
    }
}
