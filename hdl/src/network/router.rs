//! A router: an independent switch for each channel of its links.
//!
//! An unhindered word takes two cycles, and each port moves a word a cycle on each channel, with no
//! gap between packets. Packets from one input to one output keep their order, and inputs that
//! compete take turns. No combinational path leads from an input signal to an output signal.

use super::MAX_PORTS;
use super::route::{Route, StretchIn};
use super::switch::{RoutedOut, Switch};
use crate::prelude::*;
use crate::stream::{LinkIn, LinkOut, PacketIn, PacketOut};

/// Delivers each packet at the port that has its destination's number, or drops it if none has.
#[derive(LogicBlock)]
pub struct Router {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// If it has a table, that gives each rank's port instead. It must have rank 0's.
    pub table: Vec<StretchIn>,
    /// The link from each port's rank.
    pub inputs: Vec<LinkIn>,
    /// The link to it.
    pub outputs: Vec<LinkOut>,
    /// It holds no word.
    pub at_rest: Signal<Out, Bit>,
    request_routes: Vec<Route>,
    reply_routes: Vec<Route>,
    requests: Switch,
    replies: Switch,
}

/// The network of a small system: one router, with a port for each rank.
pub type Crossbar = Router;

impl Router {
    /// A router of 1 to [`MAX_PORTS`] ports.
    pub fn new(ports: usize) -> Self {
        Self::with_table(ports, 0)
    }

    /// The same, with a table of so many stretches of ranks.
    pub fn with_table(ports: usize, stretches: usize) -> Self {
        assert!((1..=MAX_PORTS).contains(&ports));
        let routes = || (0..ports).map(|_| Route::new(ports, stretches)).collect();
        Self {
            clock: Signal::default(),
            table: vec![StretchIn::default(); stretches],
            inputs: vec![LinkIn::default(); ports],
            outputs: vec![LinkOut::default(); ports],
            at_rest: Signal::default(),
            request_routes: routes(),
            reply_routes: routes(),
            requests: Switch::new(ports),
            replies: Switch::new(ports),
        }
    }
}

impl Logic for Router {
    verilog_module!("router", "Delivers each packet at its destination's port.");

    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, requests, replies);
        self.at_rest.next = self.requests.at_rest.val() && self.replies.at_rest.val();
        for k in 0..self.inputs.len() {
            PacketIn::link(
                &mut self.inputs[k].request,
                &mut self.request_routes[k].packets,
            );
            RoutedOut::join(
                &mut self.request_routes[k].routed,
                &mut self.requests.inputs[k],
            );
            PacketOut::link(&mut self.outputs[k].request, &mut self.requests.outputs[k]);

            PacketIn::link(&mut self.inputs[k].reply, &mut self.reply_routes[k].packets);
            RoutedOut::join(
                &mut self.reply_routes[k].routed,
                &mut self.replies.inputs[k],
            );
            PacketOut::link(&mut self.outputs[k].reply, &mut self.replies.outputs[k]);

            for s in 0..self.table.len() {
                StretchIn::link(&mut self.table[s], &mut self.request_routes[k].table[s]);
                StretchIn::link(&mut self.table[s], &mut self.reply_routes[k].table[s]);
            }
        }
    }
}
