//! Interfaces, `Vec`s, enums and the protocol's fields.

use rankwire_hdl::fields::{Fields, Kinds};
use rankwire_hdl::prelude::*;
use rankwire_hdl::stream::{LinkIn, LinkOut};

use crate::support::{assert_clean, assert_same, design};

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
#[expect(dead_code, reason = "only the random stimulus makes them")]
pub(super) enum Mode {
    Pass,
    Mark,
    DropAll,
}

/// Changes the first word of each request.
#[derive(LogicBlock, Default)]
pub(super) struct Stage {
    clock: Signal<In, Domain>,
    mode: Signal<In, Mode>,
    from: LinkIn,
    to: LinkOut,
    doing: Reg<Mode>,
    kind: Kinds,
}

impl Logic for Stage {
    verilog_module!("stage", "Marks or drops requests.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, doing);
        self.to.reply.tvalid.next = self.from.reply.tvalid.val();
        self.to.reply.tdata.next = self.from.reply.tdata.val();
        self.to.reply.tlast.next = self.from.reply.tlast.val();
        self.from.reply.tready.next = self.to.reply.tready.val();

        self.to.request.tvalid.next = self.from.request.tvalid.val();
        self.to.request.tdata.next = self.from.request.tdata.val();
        self.to.request.tlast.next = self.from.request.tlast.val();
        self.from.request.tready.next = self.to.request.tready.val();
        match self.doing.q.val() {
            Mode::Pass => {}
            Mode::Mark => {
                if self.from.request.tdata.val().get_value_route_kind() != self.kind.offer.val() {
                    self.to
                        .request
                        .tdata
                        .next
                        .set_value_route_kind(self.kind.offer.val());
                }
            }
            Mode::DropAll => {
                self.to.request.tvalid.next = false;
                self.from.request.tready.next = true;
            }
        }
        if self.from.request.tlast.val() && self.from.request.tready.val() {
            self.doing.d.next = self.mode.val();
        }
    }
}

/// Two stages on each of several links.
#[derive(LogicBlock, Default)]
pub(super) struct Lanes {
    clock: Signal<In, Domain>,
    modes: [Signal<In, Mode>; 2],
    from: Vec<LinkIn>,
    to: Vec<LinkOut>,
    busy: Signal<Out, Bits<32>>,
    first: Vec<Stage>,
    second: Vec<Stage>,
}

impl Lanes {
    pub(super) fn new(lanes: usize) -> Self {
        let stages = || (0..lanes).map(|_| Stage::default()).collect();
        Self {
            from: vec![LinkIn::default(); lanes],
            to: vec![LinkOut::default(); lanes],
            first: stages(),
            second: stages(),
            ..Self::default()
        }
    }
}

impl Logic for Lanes {
    verilog_module!("lanes", "Two stages on each link.");

    #[hdl_gen]
    fn update(&mut self) {
        self.busy.next = 0.into();
        for k in 0..self.from.len() {
            self.first[k].clock.next = self.clock.val();
            self.second[k].clock.next = self.clock.val();
            self.first[k].mode.next = self.modes[0].val();
            self.second[k].mode.next = self.modes[1].val();
            LinkIn::link(&mut self.from[k], &mut self.first[k].from);
            LinkOut::join(&mut self.first[k].to, &mut self.second[k].from);
            LinkOut::link(&mut self.to[k], &mut self.second[k].to);
            self.busy.next = self
                .busy
                .val()
                .replace_bit(k, self.first[k].to.request.tvalid.val());
        }
    }
}

#[test]
fn vecs_of_blocks_and_nested_interfaces_keep_their_behaviour() {
    assert_clean(Lanes::new(2));
    assert_same(Lanes::new(2), 1, 1000);
}

#[test]
fn an_empty_vec_leaves_nothing_behind() {
    assert_clean(Lanes::new(0));
    let design = design(Lanes::new(0));
    let ports: Vec<_> = design.top().ports().iter().map(|port| &port.name).collect();
    assert_eq!(ports, ["clk", "rst", "modes_0", "modes_1", "busy"]);
    assert_eq!(design.modules().len(), 1);
}
