//! Keeps a lane's bid while the packetiser serves it, and is zero otherwise.
//!
//! So the packetiser finds the winning bid with an OR, a cycle after the choice, and the lane is
//! free to move on.

use super::wires::{BidIn, BidOut};
use crate::mpe::{PartialBytes, Position};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Docket {
    pub(super) clock: Signal<In, Domain>,
    /// The packetiser chooses, and it chooses this lane.
    pub(super) choosing: Signal<In, Bit>,
    pub(super) wins: Signal<In, Bit>,
    pub(super) bid: BidIn,
    pub(super) kept: BidOut,
    wanted: Reg<Bit>,
    offers: Reg<Bit>,
    streams: Reg<Bit>,
    flows: Reg<Bit>,
    restart: Reg<Bit>,
    remote: Reg<Bits<4>>,
    page: Reg<Bit>,
    has_page: Reg<Bit>,
    ended: Reg<Bit>,
    position: Reg<Position>,
    partial: Reg<PartialBytes>,
}

impl Logic for Docket {
    verilog_module!("mpe_docket", "Keeps a lane's bid while it is served.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, wanted, offers, streams, flows, restart, remote);
        dff_setup!(self, clock, page, has_page, ended, position, partial);
        if self.choosing.val() {
            self.wanted.d.next = self.bid.wanted.val();
            self.offers.d.next = self.bid.offers.val();
            self.streams.d.next = self.bid.streams.val();
            self.flows.d.next = self.bid.flows.val();
            self.restart.d.next = self.bid.restart.val();
            self.remote.d.next = self.bid.remote.val();
            self.page.d.next = self.bid.page.val();
            self.has_page.d.next = self.bid.has_page.val();
            self.ended.d.next = self.bid.ended.val();
            self.position.d.next = self.bid.position.val();
            self.partial.d.next = self.bid.partial.val();
        }
        if self.choosing.val() && !self.wins.val() {
            self.wanted.d.next = false;
            self.offers.d.next = false;
            self.streams.d.next = false;
            self.flows.d.next = false;
            self.restart.d.next = false;
            self.remote.d.next = 0.into();
            self.page.d.next = false;
            self.has_page.d.next = false;
            self.ended.d.next = false;
            self.position.d.next = 0.into();
            self.partial.d.next = 0.into();
        }
        self.kept.wanted.next = self.wanted.q.val();
        self.kept.offers.next = self.offers.q.val();
        self.kept.streams.next = self.streams.q.val();
        self.kept.flows.next = self.flows.q.val();
        self.kept.restart.next = self.restart.q.val();
        self.kept.remote.next = self.remote.q.val();
        self.kept.page.next = self.page.q.val();
        self.kept.has_page.next = self.has_page.q.val();
        self.kept.ended.next = self.ended.q.val();
        self.kept.position.next = self.position.q.val();
        self.kept.partial.next = self.partial.q.val();
    }
}
