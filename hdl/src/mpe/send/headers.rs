//! Keeps each send's command as the four words of an `Offer`'s header.
//!
//! It writes one word in each of the four cycles after a command, which keeps just ahead of the
//! packetiser. So it takes a command every four cycles, as often as an offer can leave.

use crate::mpe::format::RouteWord;
use crate::mpe::ports::Lane;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Headers {
    pub(super) clock: Signal<In, Domain>,
    pub(super) rank: Signal<In, Bits<10>>,
    /// Takes a command, which it may only while `ready`.
    pub(super) write: Signal<In, Bit>,
    pub(super) ready: Signal<Out, Bit>,
    pub(super) lane: Signal<In, Lane>,
    pub(super) peer: Signal<In, Bits<10>>,
    pub(super) key: Signal<In, Bits<32>>,
    pub(super) handle: Signal<In, Bits<16>>,
    pub(super) synchronous: Signal<In, Bit>,
    pub(super) length: Signal<In, Bits<32>>,
    /// Word `part` of a lane's header, within the cycle. The fields that no command gives are zero.
    pub(super) read_lane: Signal<In, Lane>,
    pub(super) part: Signal<In, Bits<2>>,
    pub(super) word: Signal<Out, Bits<32>>,

    words: LutRam<32, 5>,
    /// A bit for the word that is being written, if any.
    step: Reg<Bits<4>>,
    target: Reg<Lane>,
    held_key: Reg<Bits<32>>,
    held_terms: Reg<Bits<32>>,
    held_length: Reg<Bits<32>>,
    /// Each is zero except in its own step, so that an OR chooses among them.
    route_word: Reg<Bits<32>>,
    key_word: Reg<Bits<32>>,
    terms_word: Reg<Bits<32>>,
    length_word: Reg<Bits<32>>,
    route: RouteWord,
    terms: Signal<Local, Bits<32>>,
}

impl Headers {
    pub(super) fn new(lanes: usize) -> Self {
        Self {
            words: LutRam::new(4 * lanes),
            route_word: Reg::data(),
            key_word: Reg::data(),
            terms_word: Reg::data(),
            length_word: Reg::data(),
            route: RouteWord::new(),
            ..Self::default()
        }
    }
}

impl Logic for Headers {
    verilog_module!("mpe_headers", "Keeps the headers of sends.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, step, target, held_key, held_terms, held_length);
        dff_setup!(self, clock, route_word, key_word, terms_word, length_word);
        clock!(self, clock, words);
        self.route.destination.next = self.peer.val();
        self.route.source.next = self.rank.val();
        self.route.lane.next = 0.into();
        self.route.kind.next = 0.into();
        self.terms.next = 0.into();
        self.terms.next.set_value_terms_handle(self.handle.val());
        self.terms
            .next
            .set_value_terms_synchronous(self.synchronous.val());

        self.step.d.next = (self.step.q.val() << 1).replace_bit(0, self.write.val());
        self.ready.next = !self.step.q.val().get_bits::<3>(0).any();
        self.route_word.d.next = 0.into();
        self.key_word.d.next = 0.into();
        self.terms_word.d.next = 0.into();
        self.length_word.d.next = 0.into();
        if self.write.val() {
            self.target.d.next = self.lane.val();
            self.held_key.d.next = self.key.val();
            self.held_terms.d.next = self.terms.val();
            self.held_length.d.next = self.length.val();
            self.route_word.d.next = self.route.word.val();
        }
        if self.step.q.val().get_bit(0) {
            self.key_word.d.next = self.held_key.q.val();
        }
        if self.step.q.val().get_bit(1) {
            self.terms_word.d.next = self.held_terms.q.val();
        }
        if self.step.q.val().get_bit(2) {
            self.length_word.d.next = self.held_length.q.val();
        }

        self.words.write_enable.next = self.step.q.val().any();
        self.words.write_address.next = (bit_cast::<5, 3>(self.target.q.val()) << 2)
            .replace_bit(0, (self.step.q.val() & 0b1010).any())
            .replace_bit(1, (self.step.q.val() & 0b1100).any());
        self.words.write_data.next = self.route_word.q.val()
            | self.key_word.q.val()
            | self.terms_word.q.val()
            | self.length_word.q.val();
        self.words.read_address.next =
            (bit_cast::<5, 3>(self.read_lane.val()) << 2) | bit_cast::<5, 2>(self.part.val());
        self.word.next = self.words.read_data.val();
    }
}
