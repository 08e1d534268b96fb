//! Writes the rest of a packet to a span of RAM, at any alignment and a word a cycle.
//!
//! It takes a span once all earlier bytes are in RAM. It then consumes words up to `tlast`, and
//! writes nothing outside the span however many come. So an empty span drops a packet.

use super::streams::SpanIn;
use crate::dma::funnel::Funnel;
use crate::memory::WriteClient;
use crate::prelude::*;
use crate::stream::PacketIn;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum State {
    Idle,
    Payload,
    /// Writes the bytes that the last word carried over.
    Tail,
}

#[derive(LogicBlock, Default)]
pub(super) struct Unpacker {
    pub(super) clock: Signal<In, Domain>,
    pub(super) span: SpanIn,
    /// With the span: the packet has ended already.
    pub(super) ended: Signal<In, Bit>,
    pub(super) payload: PacketIn,
    pub(super) ram: WriteClient,
    /// While `span.tready`: the last packet did not fill its span.
    pub(super) short: Signal<Out, Bit>,

    state: Reg<State>,
    /// Of the word in `word`, or of the next if there is none.
    address: Reg<Bits<26>>,
    /// The bytes from the start of the next word to the end of the span.
    left: Reg<Bits<11>>,
    carried: Reg<Bits<2>>,
    /// The bytes of the next word that do not lie before the span.
    begun: Reg<Bits<4>>,
    earlier: Reg<Bits<32>>,
    word: Reg<Bits<32>>,
    strobe: Reg<Bits<4>>,
    valid: Reg<Bit>,
    lacking: Reg<Bit>,
    funnel: Funnel,

    free: Signal<Local, Bit>,
    /// The bytes of the next word that do not lie after the span.
    within: Signal<Local, Bits<4>>,
    rest: Signal<Local, Bits<11>>,
}

impl Logic for Unpacker {
    verilog_module!("rma_unpacker", "Writes a payload to a span of RAM.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, state, address, left, carried, begun);
        dff_setup!(self, clock, earlier, word, strobe, valid, lacking);
        self.ram.write_valid.next = self.valid.q.val();
        self.ram.write_address.next = bit_cast::<30, 26>(self.address.q.val());
        self.ram.write_data.next = self.word.q.val();
        self.ram.write_strobe.next = self.strobe.q.val();
        self.ram.write_last.next = true;
        if self.valid.q.val() && self.ram.write_ready.val() {
            self.valid.d.next = false;
            self.address.d.next = self.address.q.val() + 1;
        }
        self.short.next = self.lacking.q.val();
        self.funnel.earlier.next = self.earlier.q.val();
        self.funnel.later.next = self.payload.tdata.val();
        self.funnel.carried.next = self.carried.q.val();

        self.within.next = 15.into();
        self.rest.next = self.left.q.val() - 4;
        if !self.left.q.val().get_bits::<9>(2).any() {
            self.within.next = !(bits::<4>(15) << self.left.q.val().get_bits::<2>(0));
            self.rest.next = 0.into();
        }

        self.free.next = !self.valid.q.val() || self.ram.write_ready.val();
        self.payload.tready.next = self.state.q.val() == State::Payload && self.free.val();
        if (self.payload.tready.val() && self.payload.tvalid.val())
            || (self.state.q.val() == State::Tail && self.free.val())
        {
            self.word.d.next = self.funnel.word.val();
            self.strobe.d.next = self.within.val() & self.begun.q.val();
            self.valid.d.next = (self.within.val() & self.begun.q.val()).any();
            self.earlier.d.next = self.payload.tdata.val();
            self.begun.d.next = 15.into();
            self.left.d.next = self.rest.val();
            if self.state.q.val() == State::Tail {
                self.state.d.next = State::Idle;
            } else if self.payload.tlast.val() {
                self.state.d.next = State::Idle;
                if self.rest.val() > bit_cast::<11, 2>(self.carried.q.val()) {
                    self.lacking.d.next = true;
                } else if self.rest.val().any() {
                    self.state.d.next = State::Tail;
                }
            }
        }

        self.span.tready.next = self.state.q.val() == State::Idle && !self.valid.q.val();
        if self.span.tvalid.val() && self.span.tready.val() {
            self.address.d.next = self.span.address.val().get_bits::<26>(2);
            self.carried.d.next = self.span.address.val().get_bits::<2>(0);
            self.begun.d.next = bits::<4>(15) << self.span.address.val().get_bits::<2>(0);
            self.left.d.next =
                self.span.bytes.val() + bit_cast::<11, 2>(self.span.address.val().get_bits::<2>(0));
            self.lacking.d.next = self.ended.val() && self.span.bytes.val().any();
            if !self.ended.val() {
                self.state.d.next = State::Payload;
            }
        }
    }
}
