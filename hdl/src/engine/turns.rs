//! Makes ports that have the same peer start their messages in turn, the lowest port first.
//!
//! MPI orders the messages between two ranks, so this fixes which port carries which. With peers
//! that are tied to different constants, synthesis leaves nothing of it.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Turns {
    pub(super) clock: Signal<In, Domain>,
    pub(super) peers: Vec<Signal<In, Bits<10>>>,
    /// The port that starts a message in this cycle, if any. Each vector has a bit for each port.
    pub(super) starts: Signal<In, Bits<32>>,
    /// The ports that may start one.
    pub(super) allowed: Signal<Out, Bits<32>>,
    /// The ports that have started an odd number.
    odd: Reg<Bits<32>>,
    /// Lets synthesis drop the unused bits.
    present: Parameter<Bits<32>>,
}

impl Turns {
    pub(super) fn new(ports: usize) -> Self {
        Self {
            peers: vec![Signal::default(); ports],
            present: Parameter::new(bits((1 << ports) - 1)),
            ..Self::default()
        }
    }
}

impl Logic for Turns {
    verilog_module!("turns", "Ports that have the same peer take turns.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, odd);
        self.odd.d.next = (self.odd.q.val() ^ self.starts.val()) & self.present.val();
        self.allowed.next = self.present.val();
        for low in 0..self.peers.len() {
            for high in 0..self.peers.len() {
                if low < high && self.peers[low].val() == self.peers[high].val() {
                    if self.odd.q.val().get_bit(low) == self.odd.q.val().get_bit(high) {
                        self.allowed.next = self.allowed.val().replace_bit(high, false);
                    } else {
                        self.allowed.next = self.allowed.val().replace_bit(low, false);
                    }
                }
            }
        }
    }
}
