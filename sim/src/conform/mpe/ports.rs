//! The ports of `rankwire generate --block mpe`.

use crate::conform::streams::Ports;
use crate::monitor::Rule;
use crate::verilated::{Direction, Model, PortInfo};

/// A stream's stem, its direction, and its signals beside the handshake with their widths.
pub(super) struct Stream<const N: usize>(
    pub(super) &'static str,
    Direction,
    [(&'static str, usize); N],
);

use Direction::{Input, Output};

const PACKETS: [(&str, usize); 2] = [("tdata", 32), ("tlast", 1)];
pub(super) const REQUESTS_IN: Stream<2> = Stream("link_in_request", Input, PACKETS);
pub(super) const REPLIES_IN: Stream<2> = Stream("link_in_reply", Input, PACKETS);
pub(super) const REQUESTS_OUT: Stream<2> = Stream("link_out_request", Output, PACKETS);
pub(super) const REPLIES_OUT: Stream<2> = Stream("link_out_reply", Output, PACKETS);
#[rustfmt::skip]
pub(super) const SEND_COMMAND: Stream<9> = Stream("client_send_command", Input, [
    ("lane", 3), ("peer", 10), ("key", 32), ("length", 32), ("handle", 16),
    ("synchronous", 1), ("managed", 1), ("restart", 1), ("resume", 1),
]);
#[rustfmt::skip]
pub(super) const SEND_DATA: Stream<4> = Stream("client_send_data", Input, [
    ("tdata", 32), ("tkeep", 4), ("tlast", 1), ("tid", 3),
]);
#[rustfmt::skip]
pub(super) const SEND_STATUS: Stream<2> = Stream("client_send_status", Output, [
    ("lane", 3), ("outcome", 5),
]);
#[rustfmt::skip]
pub(super) const RECEIVE_COMMAND: Stream<7> = Stream("client_receive_command", Input, [
    ("operation", 3), ("lane", 3), ("peer", 10), ("key", 32),
    ("any_source", 1), ("any_tag", 1), ("capacity", 31),
]);
#[rustfmt::skip]
pub(super) const ENVELOPE: Stream<6> = Stream("client_envelope", Output, [
    ("outcome", 5), ("lane", 3), ("source", 10), ("key", 32), ("length", 32), ("ticket", 32),
]);
#[rustfmt::skip]
pub(super) const RECEIVE_DATA: Stream<6> = Stream("client_receive_data", Output, [
    ("tdata", 32), ("tkeep", 4), ("tlast", 1), ("tid", 3), ("outcome", 5), ("truncated", 1),
]);

#[rustfmt::skip]
const INPUTS: [(&str, usize); 6] = [
    ("clk", 1), ("rst", 1), ("rank", 10), ("ranks", 11),
    ("client_spill", 1), ("client_receive_want", 8),
];
/// In the order of [`Flags`].
#[rustfmt::skip]
pub(super) const OUTPUTS: [(&str, usize); 11] = [
    ("client_send_room", 8), ("client_send_drained", 8), ("client_settled", 1),
    ("client_notice_wake", 1), ("client_notice_retry", 1), ("client_notice_subject", 16),
    ("client_knock", 1), ("client_unexpected", 1), ("client_crowded", 1),
    ("at_rest", 1), ("malformed", 1),
];

/// The outputs that belong to no stream.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Flags {
    pub(super) room: u32,
    pub(super) drained: u32,
    pub(super) settled: bool,
    /// The subjects of notices.
    pub(super) wake: Option<u32>,
    pub(super) retry: Option<u32>,
    pub(super) knock: bool,
    pub(super) unexpected: bool,
    pub(super) crowded: bool,
    pub(super) at_rest: bool,
    pub(super) malformed: bool,
}

impl Flags {
    pub(super) fn of(values: [u32; OUTPUTS.len()]) -> Self {
        let [room, drained, _, _, _, subject, ..] = values;
        let [
            _,
            _,
            settled,
            wake,
            retry,
            _,
            knock,
            unexpected,
            crowded,
            at_rest,
            malformed,
        ] = values.map(|it| it != 0);
        let (wake, retry) = (wake.then_some(subject), retry.then_some(subject));
        Self {
            room,
            drained,
            settled,
            wake,
            retry,
            knock,
            unexpected,
            crowded,
            at_rest,
            malformed,
        }
    }
}

impl<const N: usize> Stream<N> {
    pub(super) fn of(&self, model: &Model) -> Ports<N> {
        let port = |member| model.port(&format!("{}_{member}", self.0));
        Ports {
            valid: port("tvalid"),
            ready: port("tready"),
            signals: self.2.map(|(member, _)| Some(port(member))),
        }
    }

    fn list(&self) -> Vec<PortInfo> {
        let Self(stem, along, signals) = self;
        let against = if *along == Input { Output } else { Input };
        let handshake = [("tvalid", 1, *along), ("tready", 1, against)];
        let all = handshake
            .into_iter()
            .chain(signals.map(|(member, width)| (member, width, *along)));
        all.map(|(member, width, direction)| PortInfo {
            name: format!("{stem}_{member}"),
            width,
            direction,
        })
        .collect()
    }
}

/// Every port that an MPE must have.
pub fn ports() -> Vec<PortInfo> {
    let plain = |list: &[(&str, usize)], direction| {
        let port = |&(name, width): &(&str, usize)| PortInfo {
            name: name.into(),
            width,
            direction,
        };
        list.iter().map(port).collect()
    };
    [
        plain(&INPUTS, Input),
        [REQUESTS_IN, REPLIES_IN, REQUESTS_OUT, REPLIES_OUT]
            .map(|it| it.list())
            .concat(),
        SEND_COMMAND.list(),
        SEND_DATA.list(),
        SEND_STATUS.list(),
        RECEIVE_COMMAND.list(),
        ENVELOPE.list(),
        RECEIVE_DATA.list(),
        plain(&OUTPUTS, Output),
    ]
    .concat()
}

/// The name of the port that a rule concerns.
pub(super) fn concerning(rule: Rule) -> &'static str {
    match rule {
        Rule::TakesRequests => REQUESTS_IN.0,
        Rule::TakesReplies => REPLIES_IN.0,
        Rule::OfferOrder | Rule::Resuming | Rule::Restarting => REQUESTS_OUT.0,
        Rule::OneAnswer | Rule::Retrying | Rule::ResumeAnswer | Rule::Granting => REPLIES_OUT.0,
        Rule::SendLanes => SEND_DATA.0,
        Rule::SendStatus | Rule::Managed => SEND_STATUS.0,
        Rule::Matching => ENVELOPE.0,
        Rule::Envelopes | Rule::Spilling => RECEIVE_COMMAND.0,
        Rule::Delivery => RECEIVE_DATA.0,
        Rule::Rest => "at_rest",
        _ => "the flags",
    }
}
