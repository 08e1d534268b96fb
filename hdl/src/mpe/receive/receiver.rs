//! Wires the receiving half together.

use super::envelopes::Envelopes;
use super::inbox::Inbox;
use super::lane::ReceiveLane;
use super::matcher::Matcher;
use super::parser::RequestParser;
use super::reader::Reader;
use super::replier::Replier;
use super::sources::Sources;
use super::teller::Teller;
use super::trimmer::Trimmer;
use super::wires::{
    AnswerOut, BeatOut, HeaderOut, PatternOut, SpotOut, StockOut, TakeOut, VerdictOut, WordOut,
};
use crate::mpe::MpeConfig;
use crate::mpe::ports::{EnvelopeOut, Lane, Lanes, ReceiveCommandIn, ReceiveDataOut};
use crate::prelude::*;
use crate::stream::{PacketIn, PacketOut};

/// The ports that face the client are those of [`MpeServer`](crate::mpe::ports::MpeServer).
#[derive(LogicBlock, Default)]
pub(crate) struct Receiver {
    pub(crate) clock: Signal<In, Domain>,
    pub(crate) rank: Signal<In, Bits<10>>,
    pub(crate) ranks: Signal<In, Bits<11>>,
    pub(crate) requests: PacketIn,
    pub(crate) replies: PacketOut,
    pub(crate) command: ReceiveCommandIn,
    pub(crate) envelope: EnvelopeOut,
    pub(crate) data: ReceiveDataOut,
    pub(crate) want: Signal<In, Lanes>,
    pub(crate) knock: Signal<Out, Bit>,
    pub(crate) unexpected: Signal<Out, Bit>,
    pub(crate) crowded: Signal<Out, Bit>,
    pub(crate) malformed: Signal<Out, Bit>,
    pub(crate) busy: Signal<Out, Bit>,

    parser: RequestParser,
    matcher: Matcher,
    lanes: Vec<ReceiveLane>,
    envelopes: Envelopes,
    sources: Sources,
    teller: Teller,
    replier: Replier,
    inbox: Inbox,
    reader: Reader,
    trimmer: Trimmer,
    /// A stream's packet has opened, so some lane should be filling.
    streamed: Reg<Bit>,

    free: Signal<Local, Lanes>,
    hits: Signal<Local, Lanes>,
    drained: Signal<Local, Lanes>,
    pages: Signal<Local, Lanes>,
    wakes: Signal<Local, Lanes>,
    grants: Signal<Local, Lanes>,
    filling: Signal<Local, Bit>,
    closing: Signal<Local, Bit>,
    numbers: Vec<Parameter<Lane>>,
}

impl Receiver {
    pub(crate) fn new(config: &MpeConfig) -> Self {
        let lanes = config.lanes;
        Self {
            parser: RequestParser::new(),
            matcher: Matcher::new(config),
            lanes: (0..lanes).map(|_| ReceiveLane::default()).collect(),
            envelopes: Envelopes::new(config.envelopes),
            sources: Sources::new(),
            teller: Teller::new(config),
            replier: Replier::new(lanes),
            inbox: Inbox::new(config),
            reader: Reader::new(lanes),
            trimmer: Trimmer::new(lanes),
            numbers: (0..lanes).map(Parameter::of).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Receiver {
    verilog_module!("mpe_receiver", "The MPE's receiving half.");

    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, parser, matcher, envelopes, sources, teller, replier
        );
        clock!(self, clock, inbox, reader, trimmer);
        dff_setup!(self, clock, streamed);
        self.free.next = 0.into();
        self.hits.next = 0.into();
        self.drained.next = 0.into();
        self.pages.next = 0.into();
        self.wakes.next = 0.into();
        self.grants.next = 0.into();
        self.filling.next = false;
        self.closing.next = self.trimmer.data.tvalid.val()
            && self.data.tready.val()
            && self.trimmer.data.tlast.val();
        self.busy.next = self.parser.busy.val()
            || self.matcher.busy.val()
            || self.teller.busy.val()
            || self.reader.busy.val()
            || self.trimmer.busy.val()
            || self.replier.busy.val();
        for k in 0..self.lanes.len() {
            self.lanes[k].clock.next = self.clock.val();
            self.lanes[k].number.next = self.numbers[k].val();
            HeaderOut::join(&mut self.parser.header, &mut self.lanes[k].header);
            PatternOut::join(&mut self.matcher.pattern, &mut self.lanes[k].pattern);
            VerdictOut::join(&mut self.matcher.verdict, &mut self.lanes[k].verdict);
            self.lanes[k].packet_ends.next =
                self.parser.beat.valid.val() && self.parser.beat.closes.val();
            self.lanes[k].message_ends.next =
                self.parser.beat.valid.val() && self.parser.payload.last.val();
            self.lanes[k].ending.next = self.trimmer.ending.val()
                && self.trimmer.ending_lane.val() == self.numbers[k].val();
            SpotOut::join(&mut self.lanes[k].spot, &mut self.reader.spots[k]);
            StockOut::join(&mut self.lanes[k].stock, &mut self.reader.stocks[k]);
            TakeOut::join(&mut self.reader.take, &mut self.lanes[k].take);
            self.lanes[k].untold.next = self.teller.untold.val().get_bit(k);
            self.lanes[k].closed.next =
                self.closing.val() && self.trimmer.data.tid.val() == self.numbers[k].val();
            self.lanes[k].replied.next =
                self.replier.replied.val() && self.replier.lane.val() == self.numbers[k].val();
            self.free.next = self.free.val().replace_bit(k, self.lanes[k].free.val());
            self.hits.next = self.hits.val().replace_bit(k, self.lanes[k].hit.val());
            self.drained.next = self
                .drained
                .val()
                .replace_bit(k, self.lanes[k].drained.val());
            self.pages.next = self.pages.val().replace_bit(k, self.lanes[k].page.val());
            self.wakes.next = self
                .wakes
                .val()
                .replace_bit(k, self.lanes[k].owes_wake.val());
            self.grants.next = self
                .grants
                .val()
                .replace_bit(k, self.lanes[k].owes_grant.val());
            self.filling.next = self.filling.val() || self.lanes[k].stock.filling.val();
        }

        self.parser.rank.next = self.rank.val();
        self.parser.ranks.next = self.ranks.val();
        PacketIn::link(&mut self.requests, &mut self.parser.link);
        self.parser.taken.next = self.matcher.taken.val();
        self.streamed.d.next = self.parser.header.streams.val();
        self.malformed.next =
            self.parser.malformed.val() || (self.streamed.q.val() && !self.filling.val());

        self.matcher.ranks.next = self.ranks.val();
        ReceiveCommandIn::link(&mut self.command, &mut self.matcher.command);
        HeaderOut::join(&mut self.parser.header, &mut self.matcher.header);
        self.matcher.answer_ready.next = self.replier.ready.val();
        self.matcher.free.next = self.free.val();
        self.matcher.hits.next = self.hits.val();
        self.matcher.drained.next = self.drained.val();
        self.matcher.found.next = self.envelopes.found.val();
        self.matcher.more.next = self.envelopes.more.val();
        self.matcher.room.next = self.envelopes.room.val();
        self.matcher.told.next = self.teller.clear.val();
        self.matcher.record_source.next = self.teller.record_source.val();
        self.matcher.record_ticket.next = self.teller.record_ticket.val();
        self.matcher.buffer_free.next = self.inbox.buffer_free.val();
        self.matcher.buffering.next = self.inbox.buffering.val();
        self.matcher.skipped.next = self.sources.skipped.val();
        self.matcher.closed.next = self.sources.closed.val();
        self.matcher.sweeping.next = self.sources.busy.val();
        self.knock.next = self.matcher.knock.val();

        PatternOut::join(&mut self.matcher.pattern, &mut self.envelopes.pattern);
        self.envelopes.source.next = self.teller.record_source.val();
        self.envelopes.key.next = self.teller.record_key.val();
        self.envelopes.seek.next = self.matcher.seek.val();
        self.envelopes.search.next = self.matcher.search.val();
        self.envelopes.rewind.next = self.matcher.rewind.val();
        self.envelopes.anything.next = self.matcher.anything.val();
        self.envelopes.keep.next = self.matcher.keep.val();
        self.envelopes.remove.next = self.matcher.remove.val();
        self.unexpected.next = self.envelopes.occupied.val();
        self.crowded.next = self.envelopes.occupied.val()
            && (!self.envelopes.room.val() || self.sources.refusing.val());

        self.sources.ranks.next = self.ranks.val();
        self.sources.source.next = self.parser.header.source.val();
        self.sources.update.next = self.matcher.offered.val();
        self.sources.skip.next = self.matcher.skip.val();
        self.sources.close.next = self.matcher.close.val();
        self.sources.sweep.next = self.matcher.sweep.val();
        self.sources.retry_ready.next = self.replier.ready.val();

        HeaderOut::join(&mut self.parser.header, &mut self.teller.header);
        VerdictOut::join(&mut self.matcher.verdict, &mut self.teller.verdict);
        self.teller.keep.next = self.matcher.keep.val();
        self.teller.spare.next = self.envelopes.spare.val();
        self.teller.buffered.next = self.matcher.buffer.val();
        self.teller.buffer.next = self.inbox.spare.val();
        self.teller.seek.next = self.matcher.seek.val();
        self.teller.tell.next = self.matcher.tell.val();
        self.teller.slot.next = self.envelopes.following.val();
        self.teller.outcome.next = self.matcher.outcome.val();
        EnvelopeOut::link(&mut self.envelope, &mut self.teller.envelope);

        self.replier.rank.next = self.rank.val();
        HeaderOut::join(&mut self.parser.header, &mut self.replier.header);
        AnswerOut::join(&mut self.matcher.answer, &mut self.replier.answer);
        PatternOut::join(&mut self.matcher.pattern, &mut self.replier.pattern);
        VerdictOut::join(&mut self.matcher.verdict, &mut self.replier.verdict);
        self.replier.retry.next = self.sources.retry.val();
        self.replier.addressee.next = self.sources.address.val();
        self.replier.wakes.next = self.wakes.val();
        self.replier.grants.next = self.grants.val();
        PacketOut::link(&mut self.replies, &mut self.replier.link);

        BeatOut::join(&mut self.parser.beat, &mut self.inbox.beat);
        WordOut::join(&mut self.parser.payload, &mut self.inbox.payload);
        self.inbox.opening.next = self.parser.header.opening.val();
        self.inbox.filling.next = self.filling.val();
        self.inbox.lane.next = self.parser.header.lane.val().get_bits::<3>(0);
        if self.parser.header.offer.val() {
            self.inbox.lane.next = self.matcher.verdict.lane.val();
        }
        self.inbox.open_buffer.next = self.matcher.buffer.val();
        self.inbox.pages.next = self.pages.val();
        SpotOut::join(&mut self.reader.spot, &mut self.inbox.spot);
        self.inbox.read.next = self.trimmer.advance.val();
        self.inbox.finished.next = self.trimmer.finished.val();

        self.reader.want.next = self.want.val();
        self.reader.arrived.next = self.parser.beat.index.val();
        self.reader.advance.next = self.trimmer.advance.val();

        self.trimmer.begins.next = self.matcher.verdict.begins.val();
        self.trimmer.begun.next = self.matcher.verdict.lane.val();
        self.trimmer.capacity.next = self.matcher.capacity.val();
        self.trimmer.taking.next = self.reader.taking.val();
        self.trimmer.lane.next = self.reader.spot.lane.val();
        self.trimmer.index.next = self.reader.spot.position.val().get_bits::<6>(0);
        self.trimmer.void.next = self.reader.void.val();
        self.trimmer.outcome.next = self.reader.outcome.val();
        WordOut::join(&mut self.inbox.word, &mut self.trimmer.word);
        ReceiveDataOut::link(&mut self.data, &mut self.trimmer.data);
    }
}
