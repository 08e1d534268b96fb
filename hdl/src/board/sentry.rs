//! Tells the host when a link to another device falls dead, and when it comes alive.

use super::BulletinOut;
use crate::fields::Topics;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Sentry {
    pub(super) clock: Signal<In, Domain>,
    /// Begins a new run.
    pub(super) clear: Signal<In, Bit>,
    /// The link's number on this device.
    pub(super) link: Signal<In, Bits<8>>,
    pub(super) dead: Signal<In, Bit>,
    pub(super) news: BulletinOut,
    /// What the host believes, once it has taken what is offered.
    believed: Reg<Bit>,
    offering: Reg<Bit>,
    topic: Topics,
}

impl Logic for Sentry {
    verilog_module!("sentry", "Reports a dead link.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, believed, offering);
        self.news.tvalid.next = self.offering.q.val();
        self.news.tdata.next = 0.into();
        self.news
            .tdata
            .next
            .set_value_bulletin_value(self.link.val());
        self.news
            .tdata
            .next
            .set_value_bulletin_topic(self.topic.link_alive.val());
        if self.believed.q.val() {
            self.news
                .tdata
                .next
                .set_value_bulletin_topic(self.topic.link_dead.val());
        }
        if self.clear.val() {
            self.believed.d.next = false;
            self.offering.d.next = false;
        } else if self.offering.q.val() {
            self.offering.d.next = !self.news.tready.val();
        } else {
            self.believed.d.next = self.dead.val();
            self.offering.d.next = self.believed.q.val() != self.dead.val();
        }
    }
}
