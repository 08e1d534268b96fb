//! The routing decision of a crossbar: port k is rank k. Combinational.

use super::PORT_BITS;
use super::switch::RoutedOut;
use crate::prelude::*;
use crate::stream::PacketIn;

#[derive(LogicBlock)]
pub(super) struct Route {
    pub(super) packets: PacketIn,
    pub(super) routed: RoutedOut,
    destination: Signal<Local, Bits<10>>,
    /// Has a bit for each port.
    ports: Constant<Bits<32>>,
    /// Lets synthesis drop the unused bits of a port's number.
    mask: Constant<Bits<PORT_BITS>>,
}

impl Route {
    pub(super) fn new(ports: usize) -> Self {
        Self {
            packets: PacketIn::default(),
            routed: RoutedOut::default(),
            destination: Signal::default(),
            ports: Constant::new(bits((1 << ports) - 1)),
            mask: Constant::new((ports.next_power_of_two() - 1).to_bits()),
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
        self.routed.tdest.next = self.destination.val().get_bits::<PORT_BITS>(0) & self.mask.val();
        self.routed.discard.next = !((self.ports.val() >> self.destination.val()) & 1).any();
    }
}
