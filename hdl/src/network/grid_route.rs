//! The routing decision of a [`Grid`]: to the destination's row, and then along it. Combinational.

// `LogicInterface` derives public methods without documentation.
#![allow(missing_docs)]

use super::PORT_BITS;
use super::grid::{Grid, Heading};
use super::switch::RoutedOut;
use crate::prelude::*;
use crate::stream::PacketIn;

/// A [`Span`](super::Span), as ports. A mesh ignores `lowest` and `highest`.
#[derive(Clone, Debug, Default, LogicInterface)]
pub struct SpanIn {
    pub lowest: Signal<In, Bits<10>>,
    pub first: Signal<In, Bits<10>>,
    pub last: Signal<In, Bits<10>>,
    pub highest: Signal<In, Bits<10>>,
}

#[derive(LogicBlock, Default)]
pub(super) struct GridRoute {
    pub(super) spans: Vec<SpanIn>,
    pub(super) ranks: Signal<In, Bits<11>>,
    pub(super) packets: PacketIn,
    pub(super) routed: RoutedOut,
    destination: Signal<Local, Bits<10>>,
    wraps: Parameter<Bit>,
    /// The outputs, by dimension.
    up: Vec<Parameter<Bits<PORT_BITS>>>,
    down: Vec<Parameter<Bits<PORT_BITS>>>,
    up_round: Vec<Parameter<Bits<PORT_BITS>>>,
    down_round: Vec<Parameter<Bits<PORT_BITS>>>,
}

impl GridRoute {
    pub(super) fn new(grid: Grid) -> Self {
        let dimensions = grid.dimensions();
        let outputs = |down, will_wrap| {
            let heading = |dimension| Heading {
                dimension,
                down,
                will_wrap,
            };
            let ports = (0..dimensions).map(|dimension| heading(dimension).port(dimensions));
            ports.map(Parameter::of).collect()
        };
        Self {
            spans: vec![SpanIn::default(); dimensions],
            wraps: Parameter::new(grid.wraps()),
            up: outputs(false, false),
            down: outputs(true, false),
            up_round: outputs(false, true),
            down_round: outputs(true, true),
            ..Self::default()
        }
    }
}

impl Logic for GridRoute {
    verilog_module!(
        "grid_route",
        "Sends a packet to its destination's row, and then along it."
    );

    #[hdl_gen]
    fn update(&mut self) {
        self.routed.tvalid.next = self.packets.tvalid.val();
        self.routed.tdata.next = self.packets.tdata.val();
        self.routed.tlast.next = self.packets.tlast.val();
        self.packets.tready.next = self.routed.tready.val();

        self.destination.next = self.packets.tdata.val().get_value_route_destination();
        self.routed.discard.next = bit_cast::<11, 10>(self.destination.val()) >= self.ranks.val();
        self.routed.tdest.next = 0.into();
        for k in 0..self.spans.len() {
            if self.wraps.val() && self.destination.val() > self.spans[k].highest.val() {
                self.routed.tdest.next = self.down_round[k].val();
            } else if self.wraps.val() && self.destination.val() < self.spans[k].lowest.val() {
                self.routed.tdest.next = self.up_round[k].val();
            } else if self.destination.val() > self.spans[k].last.val() {
                self.routed.tdest.next = self.up[k].val();
            } else if self.destination.val() < self.spans[k].first.val() {
                self.routed.tdest.next = self.down[k].val();
            }
        }
    }
}
