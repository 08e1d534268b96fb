//! Makes and checks the words that both halves of the MPE meet. All act within the cycle.

use rankwire_protocol::{PACKET_BYTES, VERSION};

use crate::prelude::*;

/// Assembles a `route` word.
#[derive(LogicBlock, Default)]
pub(super) struct RouteWord {
    pub(super) destination: Signal<In, Bits<10>>,
    pub(super) source: Signal<In, Bits<10>>,
    pub(super) lane: Signal<In, Bits<4>>,
    pub(super) kind: Signal<In, Bits<6>>,
    pub(super) word: Signal<Out, Bits<32>>,
    version: Parameter<Bits<2>>,
}

impl RouteWord {
    pub(super) fn new() -> Self {
        Self {
            version: Parameter::of(VERSION),
            ..Self::default()
        }
    }
}

impl Logic for RouteWord {
    verilog_module!("route_word", "Assembles a packet's first word.");

    #[hdl_gen]
    fn update(&mut self) {
        self.word.next = 0.into();
        self.word
            .next
            .set_value_route_destination(self.destination.val());
        self.word.next.set_value_route_source(self.source.val());
        self.word.next.set_value_route_lane(self.lane.val());
        self.word.next.set_value_route_kind(self.kind.val());
        self.word.next.set_value_route_version(self.version.val());
    }
}

/// Says whether a rank exists.
#[derive(LogicBlock, Default)]
pub(super) struct RankCheck {
    pub(super) rank: Signal<In, Bits<10>>,
    pub(super) ranks: Signal<In, Bits<11>>,
    pub(super) exists: Signal<Out, Bit>,
    /// Its sign is the carry chain alone, to which Yosys may add a test of equality for `<`.
    difference: Signal<Local, Bits<11>>,
}

impl Logic for RankCheck {
    verilog_module!("rank_check", "Does a rank exist?");

    #[hdl_gen]
    fn update(&mut self) {
        self.difference.next = bit_cast::<11, 10>(self.rank.val()) - self.ranks.val();
        self.exists.next = self.difference.val().get_bit(10);
    }
}

/// Says whether a `route` word is of this version, for this rank, and from one that exists.
#[derive(LogicBlock, Default)]
pub(super) struct RouteCheck {
    pub(super) rank: Signal<In, Bits<10>>,
    pub(super) ranks: Signal<In, Bits<11>>,
    pub(super) word: Signal<In, Bits<32>>,
    pub(super) sound: Signal<Out, Bit>,
    source: RankCheck,
    version: Parameter<Bits<2>>,
}

impl RouteCheck {
    pub(super) fn new() -> Self {
        Self {
            version: Parameter::of(VERSION),
            ..Self::default()
        }
    }
}

impl Logic for RouteCheck {
    verilog_module!("route_check", "Checks a packet's version and ranks.");

    #[hdl_gen]
    fn update(&mut self) {
        self.source.rank.next = self.word.val().get_value_route_source();
        self.source.ranks.next = self.ranks.val();
        self.sound.next = self.word.val().get_value_route_version() == self.version.val()
            && self.word.val().get_value_route_destination() == self.rank.val()
            && self.source.exists.val();
    }
}

/// Says whether a number of bytes is more than a packet holds, without a carry chain.
#[derive(LogicBlock, Default)]
pub(super) struct Oversize {
    pub(super) bytes: Signal<In, Bits<31>>,
    pub(super) over: Signal<Out, Bit>,
}

const _: () = assert!(PACKET_BYTES == 1 << 8);

impl Logic for Oversize {
    verilog_module!("oversize", "Is a length more than a packet holds?");

    #[hdl_gen]
    fn update(&mut self) {
        self.over.next = self.bytes.val().get_bits::<22>(9).any()
            || (self.bytes.val().get_bit(8) && self.bytes.val().get_bits::<8>(0).any());
    }
}
