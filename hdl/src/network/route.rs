//! The routing decision of a crossbar: port k is rank k. Combinational.

use super::PORT_BITS;
use super::switch::RoutedOut;
use crate::prelude::*;
use crate::stream::PacketIn;

#[derive(LogicBlock, Default)]
pub(super) struct Route {
    pub(super) packets: PacketIn,
    pub(super) routed: RoutedOut,
    destination: Signal<Local, Bits<10>>,
    /// The bits that are clear in the number of every port.
    high: Parameter<Bits<10>>,
}

impl Route {
    pub(super) fn new(ports: usize) -> Self {
        Self {
            high: Parameter::new(!bits::<10>(ports.next_power_of_two() as u64 - 1)),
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
    }
}
