//! Shares one channel of the link between the MPE and this block.
//!
//! Packets that arrive go by their kind, one cycle later. Packets that leave take turns, with no
//! delay. Neither way has a gap between packets, and no output to the link depends on an input
//! from it within the cycle.

use rankwire_protocol::codes::RmaKind;

use crate::cells::Fifo;
use crate::prelude::*;
use crate::stream::{PacketIn, PacketOut};

#[derive(LogicBlock, Default)]
pub(super) struct Tap {
    pub(super) clock: Signal<In, Domain>,
    pub(super) link_in: PacketIn,
    pub(super) to_mpe: PacketOut,
    pub(super) to_rma: PacketOut,
    pub(super) from_mpe: PacketIn,
    pub(super) from_rma: PacketIn,
    pub(super) link_out: PacketOut,
    pub(super) at_rest: Signal<Out, Bit>,

    /// From the top: for this block, `tlast`, `tdata`.
    arrived: Fifo<34>,
    /// The next word to arrive is not its packet's first.
    arriving: Reg<Bit>,
    for_rma: Reg<Bit>,
    /// A packet has been offered to the link, and has not ended.
    leaving: Reg<Bit>,
    by_rma: Reg<Bit>,

    kind: Signal<Local, Bits<6>>,
    rma_goes: Signal<Local, Bit>,
    lowest: Parameter<Bits<6>>,
    highest: Parameter<Bits<6>>,
}

impl Tap {
    /// The kinds from `lowest` to `highest` are this block's.
    pub(super) fn new(lowest: RmaKind, highest: RmaKind) -> Self {
        Self {
            // With two words, the cycle in which a put is judged would stall its sender too.
            arrived: Fifo::new(4),
            lowest: Parameter::of(lowest.code()),
            highest: Parameter::of(highest.code()),
            ..Self::default()
        }
    }
}

impl Logic for Tap {
    verilog_module!(
        "rma_tap",
        "Shares a channel between messages and puts and gets."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, arriving, for_rma, leaving, by_rma);
        clock!(self, clock, arrived);
        self.link_in.tready.next = !self.arrived.full.val();
        self.kind.next = self.link_in.tdata.val().get_value_route_kind();
        if !self.arriving.q.val() {
            self.for_rma.d.next =
                self.kind.val() >= self.lowest.val() && self.kind.val() <= self.highest.val();
        }
        if self.link_in.tvalid.val() && self.link_in.tready.val() {
            self.arriving.d.next = !self.link_in.tlast.val();
        }
        self.arrived.write.next = self.link_in.tvalid.val();
        self.arrived.write_data.next = bit_cast::<34, 32>(self.link_in.tdata.val())
            .replace_bit(32, self.link_in.tlast.val())
            .replace_bit(33, self.for_rma.d.val());

        self.to_rma.tvalid.next =
            !self.arrived.empty.val() && self.arrived.read_data.val().get_bit(33);
        self.to_mpe.tvalid.next = !self.arrived.empty.val() && !self.to_rma.tvalid.val();
        self.to_rma.tdata.next = self.arrived.read_data.val().get_bits::<32>(0);
        self.to_rma.tlast.next = self.arrived.read_data.val().get_bit(32);
        self.to_mpe.tdata.next = self.to_rma.tdata.val();
        self.to_mpe.tlast.next = self.to_rma.tlast.val();
        self.arrived.read.next = (self.to_rma.tvalid.val() && self.to_rma.tready.val())
            || (self.to_mpe.tvalid.val() && self.to_mpe.tready.val());
        self.at_rest.next = self.arrived.empty.val();

        self.rma_goes.next = self.by_rma.q.val();
        if !self.leaving.q.val() {
            self.rma_goes.next =
                self.from_rma.tvalid.val() && !(self.from_mpe.tvalid.val() && self.by_rma.q.val());
        }
        if self.rma_goes.val() {
            self.link_out.tvalid.next = self.from_rma.tvalid.val();
            self.link_out.tdata.next = self.from_rma.tdata.val();
            self.link_out.tlast.next = self.from_rma.tlast.val();
        } else {
            self.link_out.tvalid.next = self.from_mpe.tvalid.val();
            self.link_out.tdata.next = self.from_mpe.tdata.val();
            self.link_out.tlast.next = self.from_mpe.tlast.val();
        }
        self.from_rma.tready.next = self.link_out.tready.val() && self.rma_goes.val();
        self.from_mpe.tready.next = self.link_out.tready.val() && !self.rma_goes.val();
        if self.link_out.tvalid.val() {
            self.by_rma.d.next = self.rma_goes.val();
            self.leaving.d.next = !(self.link_out.tready.val() && self.link_out.tlast.val());
        }
    }
}
