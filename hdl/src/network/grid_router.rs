//! The router of a ring, a mesh or a torus. Its place comes in by ports, so a grid has one module.
//!
//! It has the latency, the order and the fairness of a [`Router`](super::Router), and no
//! combinational path from an input signal to an output signal.

use super::Routing;
use super::grid::Grid;
use super::grid_route::{GridRoute, SpanIn};
use super::siding::Siding;
use super::switch::{RoutedOut, Switch};
use crate::prelude::*;
use crate::stream::{LinkIn, LinkOut, PacketIn, PacketOut};

/// Passes each packet on towards its destination, or drops it if there is no such rank.
#[derive(LogicBlock)]
pub struct GridRouter {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// Its [place](Grid::span) in each dimension.
    pub spans: Vec<SpanIn>,
    /// How many ranks there are.
    pub ranks: Signal<In, Bits<11>>,
    /// The links from its rank and from its [neighbours](Routing::onward).
    pub inputs: Vec<LinkIn>,
    /// The links to them.
    pub outputs: Vec<LinkOut>,
    /// It holds no word.
    pub at_rest: Signal<Out, Bit>,
    /// For the requests of each neighbour. Replies are short.
    sidings: Vec<Siding>,
    request_routes: Vec<GridRoute>,
    reply_routes: Vec<GridRoute>,
    requests: Switch,
    replies: Switch,
}

impl GridRouter {
    /// The router at every place of `grid`.
    pub fn new(grid: Grid) -> Self {
        let ports = grid.ports(0);
        let routes = || (0..ports).map(|_| GridRoute::new(grid)).collect();
        Self {
            clock: Signal::default(),
            spans: vec![SpanIn::default(); grid.dimensions()],
            ranks: Signal::default(),
            inputs: vec![LinkIn::default(); ports],
            outputs: vec![LinkOut::default(); ports],
            at_rest: Signal::default(),
            sidings: (1..ports).map(|_| Siding::default()).collect(),
            request_routes: routes(),
            reply_routes: routes(),
            requests: Switch::new(ports),
            replies: Switch::new(ports),
        }
    }
}

impl Logic for GridRouter {
    verilog_module!(
        "grid_router",
        "Passes each packet on towards its destination."
    );

    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, requests, replies);
        self.at_rest.next = self.requests.at_rest.val() && self.replies.at_rest.val();
        PacketIn::link(
            &mut self.inputs[0].request,
            &mut self.request_routes[0].packets,
        );
        for k in 0..self.sidings.len() {
            self.sidings[k].clock.next = self.clock.val();
            PacketIn::link(
                &mut self.inputs[k + 1].request,
                &mut self.sidings[k].incoming,
            );
            PacketOut::join(
                &mut self.sidings[k].outgoing,
                &mut self.request_routes[k + 1].packets,
            );
            self.at_rest.next = self.at_rest.val() && self.sidings[k].empty.val();
        }
        for k in 0..self.inputs.len() {
            self.request_routes[k].ranks.next = self.ranks.val();
            RoutedOut::join(
                &mut self.request_routes[k].routed,
                &mut self.requests.inputs[k],
            );
            PacketOut::link(&mut self.outputs[k].request, &mut self.requests.outputs[k]);

            self.reply_routes[k].ranks.next = self.ranks.val();
            PacketIn::link(&mut self.inputs[k].reply, &mut self.reply_routes[k].packets);
            RoutedOut::join(
                &mut self.reply_routes[k].routed,
                &mut self.replies.inputs[k],
            );
            PacketOut::link(&mut self.outputs[k].reply, &mut self.replies.outputs[k]);

            for d in 0..self.spans.len() {
                SpanIn::link(&mut self.spans[d], &mut self.request_routes[k].spans[d]);
                SpanIn::link(&mut self.spans[d], &mut self.reply_routes[k].spans[d]);
            }
        }
    }
}
