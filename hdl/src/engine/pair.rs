//! Two shells on a crossbar, each the other's peer, with their kernel ports exported.
//!
//! It is the smallest whole system, on which the latency between engines is measured.

use super::{MessageIn, MessageOut, Shell, ShellConfig};
use crate::mpe::MpeConfig;
use crate::network::Crossbar;
use crate::prelude::*;
use crate::stream::LinkOut;

const RANKS: usize = 2;

/// A message given to one rank's `from_kernel` comes out of the other's `to_kernel`.
#[derive(LogicBlock)]
pub struct ShellPair {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// What each rank's kernel sends.
    pub from_kernel: [MessageIn; RANKS],
    /// What it receives.
    pub to_kernel: [MessageOut; RANKS],
    /// Nothing changes until an input does. After reset, that means that the receives are posted.
    pub at_rest: Signal<Out, Bit>,
    shells: Vec<Shell>,
    crossbar: Crossbar,
    numbers: [Constant<Bits<10>>; RANKS],
    ranks: Constant<Bits<11>>,
}

impl ShellPair {
    /// A pair whose shells have such an MPE.
    pub fn new(mpe: &MpeConfig) -> Self {
        let config = ShellConfig {
            inputs: 1,
            outputs: 1,
            store: None,
            mpe: *mpe,
        };
        Self {
            clock: Signal::default(),
            from_kernel: Default::default(),
            to_kernel: Default::default(),
            at_rest: Signal::default(),
            shells: (0..RANKS).map(|_| Shell::new(&config)).collect(),
            crossbar: Crossbar::new(RANKS),
            numbers: std::array::from_fn(|k| Constant::new(k.to_bits())),
            ranks: Constant::new(RANKS.to_bits()),
        }
    }
}

impl Logic for ShellPair {
    verilog_module!(
        "shell_pair",
        "Two shells on a crossbar, each the other's peer."
    );

    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, crossbar);
        self.at_rest.next = self.crossbar.at_rest.val();
        for k in 0..self.shells.len() {
            self.shells[k].clock.next = self.clock.val();
            self.shells[k].rank.next = self.numbers[k].val();
            self.shells[k].ranks.next = self.ranks.val();
            self.shells[k].input_peers[0].next = self.numbers[k].val() ^ 1;
            self.shells[k].output_peers[0].next = self.numbers[k].val() ^ 1;
            LinkOut::join(&mut self.shells[k].link_out, &mut self.crossbar.inputs[k]);
            LinkOut::join(&mut self.crossbar.outputs[k], &mut self.shells[k].link_in);
            MessageIn::link(&mut self.from_kernel[k], &mut self.shells[k].from_kernel[0]);
            MessageOut::link(&mut self.to_kernel[k], &mut self.shells[k].to_kernel[0]);
            self.at_rest.next = self.at_rest.val() && self.shells[k].at_rest.val();
        }
    }
}
