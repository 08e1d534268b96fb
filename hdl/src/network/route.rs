//! The routing decision of a crossbar: port k is rank k, unless it has a table. Combinational.

// `LogicInterface` derives public methods without documentation.
#![allow(missing_docs)]

use super::PORT_BITS;
use super::switch::RoutedOut;
use crate::prelude::*;
use crate::stream::PacketIn;

/// The ranks from `first` to `last`, which are reached by one `port`.
#[derive(Clone, Debug, Default, LogicInterface)]
pub struct StretchIn {
    pub first: Signal<In, Bits<10>>,
    pub last: Signal<In, Bits<10>>,
    pub port: Signal<In, Bits<PORT_BITS>>,
}

#[derive(LogicBlock, Default)]
pub(super) struct Route {
    pub(super) table: Vec<StretchIn>,
    pub(super) packets: PacketIn,
    pub(super) routed: RoutedOut,
    destination: Signal<Local, Bits<10>>,
    /// The bits that are clear in the number of every port. With a table, all.
    high: Parameter<Bits<10>>,
}

impl Route {
    pub(super) fn new(ports: usize, stretches: usize) -> Self {
        let numbered = if stretches == 0 { ports } else { 1 };
        Self {
            table: vec![StretchIn::default(); stretches],
            high: Parameter::new(!bits::<10>(numbered.next_power_of_two() as u64 - 1)),
            ..Self::default()
        }
    }
}

impl Logic for Route {
    verilog_module!(
        "route",
        "Sends a packet to the port that has its destination's number."
    );

    #[hdl_gen]
    fn update(&mut self) {
        self.routed.tvalid.next = self.packets.tvalid.val();
        self.routed.tdata.next = self.packets.tdata.val();
        self.routed.tlast.next = self.packets.tlast.val();
        self.packets.tready.next = self.routed.tready.val();

        self.destination.next = self.packets.tdata.val().get_value_route_destination();
        self.routed.tdest.next = self.destination.val().get_bits::<PORT_BITS>(0);
        self.routed.discard.next = (self.destination.val() & self.high.val()).any();
        for k in 0..self.table.len() {
            if self.destination.val() >= self.table[k].first.val()
                && self.destination.val() <= self.table[k].last.val()
            {
                self.routed.tdest.next = self.table[k].port.val();
                self.routed.discard.next = false;
            }
        }
    }
}
