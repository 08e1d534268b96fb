//! Consumes the request channel, and splits each packet into a header and beats of payload.
//!
//! `Data`, `Last` and `Pause` never wait. An `Offer` or a `Resume` waits for the matcher, one or
//! two cycles if that is idle. `tready` is a register, which falls with the header's last word.

use rankwire_protocol::PACKET_BYTES;

use super::wires::{BeatOut, HeaderOut};
use crate::mpe::format::{Oversize, RouteCheck};
use crate::mpe::{PacketBytes, WordBytes};
use crate::prelude::*;
use crate::stream::PacketIn;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Step {
    Route,
    Key,
    Terms,
    Length,
    /// Gives the lanes time to compare a resume's handle.
    Compare,
    Wait,
    Payload,
    /// Drops the rest of a malformed packet.
    Skip,
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Packet {
    Offer,
    Resume,
    Data,
    Last,
    Pause,
}

#[derive(LogicBlock, Default)]
pub(super) struct RequestParser {
    pub(super) clock: Signal<In, Domain>,
    pub(super) rank: Signal<In, Bits<10>>,
    pub(super) ranks: Signal<In, Bits<11>>,
    pub(super) link: PacketIn,
    pub(super) header: HeaderOut,
    /// The matcher answers the waiting header in the next cycle, for which it stays as it is.
    pub(super) taken: Signal<In, Bit>,
    pub(super) beat: BeatOut,
    pub(super) malformed: Signal<Out, Bit>,
    pub(super) busy: Signal<Out, Bit>,

    step: Reg<Step>,
    ready: Reg<Bit>,
    packet: Reg<Packet>,
    route: Reg<Bits<32>>,
    key: Reg<Bits<32>>,
    terms: Reg<Bits<32>>,
    length: Reg<Bits<32>>,
    /// The header is well formed so far.
    sound: Reg<Bit>,
    /// Of a header that waits: words follow it, and it announces some.
    followed: Reg<Bit>,
    announcing: Reg<Bit>,
    /// The cycle after the header is done with, and whether it comes without payload.
    opening: Reg<Bit>,
    bare: Reg<Bit>,
    left: Reg<PacketBytes>,
    valid: Reg<Bit>,
    data: Reg<Bits<32>>,
    bytes: Reg<WordBytes>,
    last: Reg<Bit>,
    /// The packet is of no known kind, or not as long as it says.
    misshapen: Reg<Bit>,
    check: RouteCheck,
    oversize: Oversize,

    word: Signal<Local, Bits<32>>,
    code: Signal<Local, Bits<6>>,
    /// The header is done with in this cycle; words follow it; it announces some.
    complete: Signal<Local, Bit>,
    follows: Signal<Local, Bit>,
    announces: Signal<Local, Bit>,
    /// The header goes on after this word.
    continues: Signal<Local, Bit>,
    carries: Signal<Local, Bit>,
    spent: Signal<Local, Bit>,
    following: Signal<Local, Step>,
    full: Parameter<PacketBytes>,
    kind: Kinds,
}

impl RequestParser {
    pub(super) fn new() -> Self {
        Self {
            check: RouteCheck::new(),
            data: Reg::data(),
            full: Parameter::of(PACKET_BYTES),
            ready: Reg::new(true),
            ..Self::default()
        }
    }
}

impl Logic for RequestParser {
    verilog_module!("mpe_request_parser", "Consumes the request channel.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, step, ready, packet, route, key, terms, length, sound, followed
        );
        dff_setup!(
            self, clock, announcing, opening, bare, left, valid, data, bytes, last
        );
        dff_setup!(self, clock, misshapen);
        self.word.next = self.link.tdata.val();
        self.code.next = self.word.val().get_value_route_kind();
        self.check.rank.next = self.rank.val();
        self.check.ranks.next = self.ranks.val();
        self.check.word.next = self.word.val();
        self.oversize.bytes.next = self.word.val().get_value_length_bytes();
        self.carries.next =
            self.packet.q.val() == Packet::Last || self.terms.q.val().get_value_terms_eager();
        self.spent.next = !(self.left.q.val() >> 2).any() || self.left.q.val() == 4;

        self.following.next = self.step.q.val();
        self.complete.next = false;
        self.continues.next = false;
        self.follows.next = !self.link.tlast.val();
        self.announces.next = false;
        self.misshapen.d.next = false;
        self.valid.d.next = self.opening.q.val() && self.bare.q.val();
        self.bytes.d.next = 0.into();
        self.last.d.next = true;
        if self.step.q.val() == Step::Compare {
            self.following.next = Step::Wait;
        } else if self.step.q.val() == Step::Wait {
            self.complete.next = self.taken.val() || !self.sound.q.val();
            self.follows.next = self.followed.q.val();
            self.announces.next = self.announcing.q.val();
        } else if self.link.tvalid.val() {
            match self.step.q.val() {
                Step::Route => {
                    self.route.d.next = self.word.val();
                    self.sound.d.next = self.check.sound.val();
                    self.left.d.next = self.full.val();
                    self.continues.next = true;
                    if self.code.val() == self.kind.offer.val() {
                        self.packet.d.next = Packet::Offer;
                        self.following.next = Step::Key;
                    } else if self.code.val() == self.kind.resume.val() {
                        self.packet.d.next = Packet::Resume;
                        self.following.next = Step::Terms;
                    } else if self.code.val() == self.kind.last.val() {
                        self.packet.d.next = Packet::Last;
                        self.following.next = Step::Length;
                    } else if self.code.val() == self.kind.data.val() {
                        self.packet.d.next = Packet::Data;
                        self.complete.next = true;
                        self.announces.next = true;
                    } else if self.code.val() == self.kind.pause.val() {
                        self.packet.d.next = Packet::Pause;
                        self.complete.next = true;
                    } else {
                        self.misshapen.d.next = true;
                        self.following.next = Step::Skip;
                    }
                }
                Step::Key => {
                    self.key.d.next = self.word.val();
                    self.continues.next = true;
                    self.following.next = Step::Terms;
                }
                Step::Terms => {
                    self.terms.d.next = self.word.val();
                    self.followed.d.next = self.follows.val();
                    self.announcing.d.next = false;
                    if self.packet.q.val() == Packet::Resume {
                        self.key.d.next = self.word.val();
                        self.following.next = Step::Compare;
                    } else {
                        self.continues.next = true;
                        self.following.next = Step::Length;
                    }
                }
                Step::Length => {
                    self.length.d.next = self.word.val();
                    self.left.d.next = self.oversize.bytes.val().get_bits::<9>(0);
                    self.announces.next =
                        self.carries.val() && self.oversize.bytes.val().get_bits::<9>(0).any();
                    self.followed.d.next = self.follows.val();
                    self.announcing.d.next = self.announces.val();
                    if self.carries.val()
                        && (self.oversize.over.val() || self.word.val().get_value_length_unknown())
                    {
                        self.sound.d.next = false;
                    }
                    self.complete.next = self.packet.q.val() == Packet::Last;
                    self.following.next = Step::Wait;
                }
                Step::Payload => {
                    self.valid.d.next = true;
                    self.data.d.next = self.word.val();
                    self.left.d.next = self.left.q.val() - 4;
                    self.bytes.d.next = 4.into();
                    self.last.d.next = self.link.tlast.val();
                    if self.spent.val() {
                        self.bytes.d.next = self.left.q.val().get_bits::<3>(0);
                        self.last.d.next = self.packet.q.val() != Packet::Data;
                        self.following.next = Step::Skip;
                    }
                    self.misshapen.d.next = self.spent.val() != self.link.tlast.val();
                    if self.link.tlast.val() {
                        self.following.next = Step::Route;
                    }
                }
                _ => {
                    if self.link.tlast.val() {
                        self.following.next = Step::Route;
                    }
                }
            }
        }

        self.opening.d.next = self.complete.val();
        self.bare.d.next = !(self.follows.val() && self.announces.val());
        if self.complete.val() {
            self.misshapen.d.next = self.follows.val() != self.announces.val();
            if !self.follows.val() {
                self.following.next = Step::Route;
            } else if self.announces.val() {
                self.following.next = Step::Payload;
            } else {
                self.following.next = Step::Skip;
            }
        } else if self.continues.val() && self.link.tlast.val() {
            self.misshapen.d.next = true;
            self.following.next = Step::Route;
        }
        self.step.d.next = self.following.val();
        self.ready.d.next =
            self.following.val() != Step::Compare && self.following.val() != Step::Wait;

        self.link.tready.next = self.ready.q.val();
        self.header.source.next = self.route.q.val().get_value_route_source();
        self.header.lane.next = self.route.q.val().get_value_route_lane();
        self.header.key.next = self.key.q.val();
        self.header.terms.next = self.terms.q.val();
        self.header.length.next = self.length.q.val();
        self.header.offer.next = self.packet.q.val() == Packet::Offer;
        self.header.waiting.next = self.step.q.val() == Step::Wait && self.sound.q.val();
        self.header.streams.next = self.opening.q.val()
            && self.sound.q.val()
            && (self.packet.q.val() == Packet::Data || self.packet.q.val() == Packet::Last);
        self.header.pauses.next =
            self.opening.q.val() && self.sound.q.val() && self.packet.q.val() == Packet::Pause;
        self.beat.valid.next = self.valid.q.val();
        self.beat.data.next = self.data.q.val();
        self.beat.bytes.next = self.bytes.q.val();
        self.beat.last.next = self.last.q.val();
        self.malformed.next =
            self.misshapen.q.val() || (self.opening.q.val() && !self.sound.q.val());
        self.busy.next = !self.ready.q.val() || self.opening.q.val() || self.valid.q.val();
    }
}
