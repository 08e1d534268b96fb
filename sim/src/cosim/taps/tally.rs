//! Counts traffic from the headers that pass each tile's link.

use std::collections::BTreeMap;

use rankwire_protocol::codes::{RmaKind, TilePort};
use rankwire_protocol::packet::{Body, Header};
use rankwire_protocol::words::route;
use rankwire_protocol::{RMA_PACKET_BYTES, Rank};

use super::traffic::{Amount, Flows};

/// A request that counts only if its answer accepts it, as one end of it sees it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Question {
    asker: Rank,
    answerer: Rank,
    at_asker: bool,
    /// Puts and gets number their lanes apart from messages.
    is_rma: bool,
    lane: u32,
}

#[derive(Default)]
pub(super) struct Tally {
    pub(super) sent: Flows,
    pub(super) received: Flows,
    /// The payload at stake in each, and whether it goes to the asker.
    open: BTreeMap<Question, (Amount, bool)>,
}

fn amount(messages: u64, bytes: u32) -> Amount {
    Amount {
        messages,
        bytes: bytes.into(),
        words: bytes.div_ceil(4).into(),
    }
}

impl Tally {
    /// Takes the first words of a packet. One that breaks the format counts for nothing.
    pub(super) fn note(&mut self, port: TilePort, words: [u32; 4]) {
        let [first, _, stop, start] = words;
        let [from, to] =
            [route::SOURCE, route::DESTINATION].map(|it| Rank::from_bits(it.get(first)));
        let leaves = matches!(port, TilePort::RequestOut | TilePort::ReplyOut);
        let rma = RmaKind::from_code(route::KIND.get(first));
        let request = Question {
            asker: from,
            answerer: to,
            at_asker: leaves,
            is_rma: rma.is_some(),
            lane: route::LANE.get(first),
        };
        let answered = Question {
            asker: to,
            answerer: from,
            at_asker: !leaves,
            ..request
        };
        match (rma, Header::parse(&words).map(|(header, _)| header.body)) {
            (Some(kind @ (RmaKind::Put | RmaKind::Get)), _) => {
                let bytes = stop.saturating_sub(start).min(RMA_PACKET_BYTES);
                let stake = (amount(0, bytes), kind == RmaKind::Get);
                self.open.insert(request, stake);
            }
            (_, Ok(offer @ Body::Offer(_))) => {
                let stake = (amount(1, offer.payload_bytes()), false);
                self.open.insert(request, stake);
            }
            (Some(RmaKind::Granted), _) | (_, Ok(Body::Done)) => {
                match self.open.remove(&answered) {
                    Some((amount, true)) => self.add(leaves, from, to, amount),
                    Some((amount, false)) => self.add(!leaves, to, from, amount),
                    None => {}
                }
            }
            (_, Ok(body @ (Body::Data | Body::Last { .. }))) => {
                let messages = u64::from(body != Body::Data);
                self.add(leaves, from, to, amount(messages, body.payload_bytes()));
            }
            _ => {}
        }
    }

    fn add(&mut self, at_source: bool, from: Rank, to: Rank, amount: Amount) {
        let flow = match at_source {
            true => self.sent.entry((from, to)),
            false => self.received.entry((to, from)),
        };
        *flow.or_default() += amount;
    }
}
