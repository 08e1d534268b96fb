//! Moves the ends of queued requests from the event queue to the completion queue in RAM.
//!
//! It borrows the RAM's write port between two runs of payload, once those have landed. An entry
//! takes seven cycles. One that cannot be written stays where it is, as an event.

use super::streams::{Record, SettingsIn};
use crate::memory::{WriteClient, WriteServer};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum State {
    Idle,
    /// Until the payload's run ends.
    Waiting,
    /// Until that has landed.
    Clearing,
    Writing,
    Landing,
    /// Until the processor has read the event.
    Declined,
}

#[derive(LogicBlock, Default)]
pub(super) struct Completions {
    pub(super) clock: Signal<In, Domain>,
    pub(super) memory_size: Signal<In, Bits<32>>,
    pub(super) settings: SettingsIn,
    pub(super) payload: WriteServer,
    pub(super) ram: WriteClient,

    /// The oldest event is for the completion queue, and has these words.
    pub(super) queued: Signal<In, Bit>,
    pub(super) event: Signal<In, Bits<32>>,
    pub(super) bytes: Signal<In, Bits<32>>,
    pub(super) key: Signal<In, Bits<32>>,
    /// Removes it.
    pub(super) pop: Signal<Out, Bit>,
    /// It is the processor's after all, until that has `read` it.
    pub(super) declined: Signal<Out, Bit>,
    pub(super) read: Signal<In, Bit>,

    pub(super) count: Signal<Out, Bits<8>>,
    pub(super) unconsumed: Signal<Out, Bit>,
    pub(super) at_rest: Signal<Out, Bit>,

    place: Reg<Bits<32>>,
    written: Reg<Bits<8>>,
    consumed: Reg<Bits<8>>,
    state: Reg<State>,
    entry: Reg<Record>,
    word: Reg<Bits<2>>,
    errored: Reg<Bit>,
    /// All but one are zero, so that they can be or-ed.
    words: [Reg<Bits<32>>; 3],

    /// The bits of a count that tell the entries apart.
    places: Signal<Local, Bits<8>>,
    borrowed: Signal<Local, Bit>,
    next_word: Signal<Local, Bits<2>>,
}

impl Logic for Completions {
    verilog_module!("dma_completions", "Writes the completion queue.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, place, written, consumed, state, entry, word, errored
        );
        self.places.next = !(bits::<8>(255) << self.place.q.val().get_value_queue_order());
        self.pop.next = false;
        self.next_word.next = self.word.q.val();
        match self.state.q.val() {
            State::Idle => {
                self.errored.d.next = false;
                if self.queued.val() {
                    self.entry.d.next = (self.place.q.val().get_value_queue_address()
                        & !bit_cast::<28, 8>(self.places.val()))
                        | bit_cast::<28, 8>(self.written.q.val() & self.places.val());
                    self.state.d.next = State::Waiting;
                }
            }
            State::Waiting => {
                // The RAM is a whole number of KiB.
                if !self.place.q.val().get_value_queue_enabled()
                    || ((self.written.q.val() - self.consumed.q.val()) & !self.places.val()).any()
                    || self.entry.q.val().get_bits::<22>(6)
                        >= self.memory_size.val().get_bits::<22>(10)
                {
                    self.state.d.next = State::Declined;
                } else if self.payload.write_last.val()
                    && (!self.payload.write_valid.val() || self.ram.write_ready.val())
                {
                    self.state.d.next = State::Clearing;
                }
            }
            State::Clearing => {
                if self.ram.write_landed.val() {
                    self.state.d.next = State::Writing;
                }
            }
            State::Writing => {
                if self.ram.write_ready.val() {
                    self.next_word.next = self.word.q.val() + 1;
                    if self.word.q.val().get_bit(1) {
                        self.next_word.next = 0.into();
                        self.state.d.next = State::Landing;
                    }
                }
            }
            State::Landing => {
                if self.ram.write_landed.val() && self.errored.q.val() {
                    self.state.d.next = State::Declined;
                } else if self.ram.write_landed.val() {
                    self.pop.next = true;
                    self.written.d.next = self.written.q.val() + 1;
                    self.state.d.next = State::Idle;
                }
            }
            State::Declined => {
                if self.read.val() {
                    self.state.d.next = State::Idle;
                }
            }
        }
        self.word.d.next = self.next_word.val();
        self.declined.next = self.state.q.val() == State::Declined;
        self.at_rest.next = !self.queued.val() || self.declined.val();

        for k in 0..self.words.len() {
            self.words[k].clock.next = self.clock.val();
            self.words[k].d.next = 0.into();
        }
        if self.next_word.val().get_bit(1) {
            self.words[2].d.next = self.key.val();
        } else if self.next_word.val().get_bit(0) {
            self.words[1].d.next = self.bytes.val();
        } else if self.queued.val() {
            self.words[0].d.next = self.event.val();
        }

        self.borrowed.next =
            self.state.q.val() == State::Writing || self.state.q.val() == State::Landing;
        self.ram.write_valid.next = self.payload.write_valid.val();
        self.ram.write_last.next = self.payload.write_last.val();
        self.payload.write_ready.next = self.ram.write_ready.val();
        if self.borrowed.val() || self.state.q.val() == State::Clearing {
            self.ram.write_valid.next = self.state.q.val() == State::Writing;
            self.ram.write_last.next = !self.ram.write_valid.val() || self.word.q.val().get_bit(1);
            self.payload.write_ready.next = false;
        }
        self.ram.write_address.next = self.payload.write_address.val();
        self.ram.write_data.next = self.payload.write_data.val();
        self.ram.write_strobe.next = self.payload.write_strobe.val();
        self.payload.write_landed.next = self.ram.write_landed.val() || self.borrowed.val();
        self.payload.write_error.next = self.ram.write_error.val() && !self.borrowed.val();
        if self.borrowed.val() {
            self.ram.write_address.next =
                (bit_cast::<30, 24>(self.entry.q.val().get_bits::<24>(0)) << 2)
                    | bit_cast::<30, 2>(self.word.q.val());
            self.ram.write_data.next =
                self.words[0].q.val() | self.words[1].q.val() | self.words[2].q.val();
            self.ram.write_strobe.next = 15.into();
            self.errored.d.next = self.errored.q.val() || self.ram.write_error.val();
        }

        if self.settings.write_consumed.val() {
            self.consumed.d.next = self.settings.written.val().get_bits::<8>(0);
        }
        if self.settings.write_queue.val() {
            self.place.d.next = self.settings.written.val();
            self.written.d.next = 0.into();
            self.consumed.d.next = 0.into();
        }
        self.count.next = self.written.q.val();
        self.unconsumed.next = self.written.q.val() != self.consumed.q.val();
    }
}
