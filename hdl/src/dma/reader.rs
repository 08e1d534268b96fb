//! Reads bursts from RAM, and aligns them into the payloads of sends.
//!
//! A burst takes a cycle a word, and one more if it is unaligned and does not continue the last.
//! Its first word is offered four cycles after it is, or five then. No word outside the burst
//! is read. A word of payload that several bursts share is put together in the last queue. A read
//! that fails ends its message, and the lane's later bursts give nothing.

use super::DmaConfig;
use super::funnel::Funnel;
use super::open_fifo::OpenFifo;
use super::streams::BurstIn;
use crate::memory::ReadClient;
use crate::mpe::ports::{Lane, Lanes, SendDataOut};
use crate::prelude::*;
use crate::stream::wires;

wires! {
/// What is to become of a read, kept beside it while the RAM answers.
NoteOut "NoteOut" -> NoteIn "NoteIn" {
/// There is a step.
stepped: Bit,
/// The bytes of the word of payload that it sets.
sets: Bits<4>,
/// That word is then whole.
gives: Bit,
/// For the funnel.
carried: Bits<2>,
/// For the MPE.
lane: Lane,
last: Bit,
keep: Bits<4>,
}
}

#[derive(LogicBlock, Default)]
struct Note {
    clock: Signal<In, Domain>,
    load: Signal<In, Bit>,
    /// What it loads is no step.
    void: Signal<In, Bit>,
    given: NoteIn,
    held: NoteOut,
    stepped: Reg<Bit>,
    sets: Reg<Bits<4>>,
    gives: Reg<Bit>,
    carried: Reg<Bits<2>>,
    lane: Reg<Lane>,
    last: Reg<Bit>,
    keep: Reg<Bits<4>>,
}

impl Logic for Note {
    verilog_module!(
        "dma_note",
        "What is to become of a word that is being read."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, stepped, sets, gives, carried, lane, last, keep);
        if self.load.val() {
            self.stepped.d.next = self.given.stepped.val() && !self.void.val();
            self.sets.d.next = self.given.sets.val();
            self.gives.d.next = self.given.gives.val();
            self.carried.d.next = self.given.carried.val();
            self.lane.d.next = self.given.lane.val();
            self.last.d.next = self.given.last.val();
            self.keep.d.next = self.given.keep.val();
        }
        self.held.stepped.next = self.stepped.q.val();
        self.held.sets.next = self.sets.q.val();
        self.held.gives.next = self.gives.q.val();
        self.held.carried.next = self.carried.q.val();
        self.held.lane.next = self.lane.q.val();
        self.held.last.next = self.last.q.val();
        self.held.keep.next = self.keep.q.val();
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Reader {
    pub(super) clock: Signal<In, Domain>,
    pub(super) burst: BurstIn,
    pub(super) ram: ReadClient,
    pub(super) data: SendDataOut,
    /// The lanes in use whose messages it has ended at a bus error.
    pub(super) in_use: Signal<In, Lanes>,
    pub(super) unreadable: Signal<Out, Lanes>,
    /// No step is in flight.
    pub(super) idle: Signal<Out, Bit>,
    pub(super) at_rest: Signal<Out, Bit>,

    /// The burst's next word of payload, once that is `past_first`.
    later_word: Reg<Bits<6>>,
    past_first: Reg<Bit>,
    /// The word in which an unaligned burst starts has been asked for.
    primed: Reg<Bit>,
    asking: Reg<Bit>,
    address: Reg<Bits<26>>,
    following: Reg<Bits<7>>,
    /// Beside the request, and one and two cycles after it.
    notes: [Note; 3],
    earlier: Reg<Bits<32>>,
    funnel: Funnel,
    /// Takes the words in flight when the MPE stalls.
    landed: OpenFifo<8>,
    /// Their bytes, in the same rows.
    bytes: [LutRam<8, 5>; 4],
    failed: Reg<Lanes>,
    crowded: Reg<Bit>,

    quarters: Signal<Local, Bits<2>>,
    word: Signal<Local, Bits<6>>,
    /// The bytes of that word that earlier bursts gave.
    lead: Signal<Local, Bits<2>>,
    short_tail: Signal<Local, Bit>,
    words_after: Signal<Local, Bits<7>>,
    lands: Signal<Local, Bit>,
    fails: Signal<Local, Bit>,
    side: Signal<Local, Bits<8>>,
    unplaced: Signal<Local, Bits<32>>,
    oldest_byte: Signal<Local, Bits<8>>,
    offset: Signal<Local, Bits<2>>,
    tail: Signal<Local, Bits<2>>,
    advance: Signal<Local, Bit>,
    stepping: Signal<Local, Bit>,
    priming: Signal<Local, Bit>,
    ending: Signal<Local, Bit>,
    ends_message: Signal<Local, Bit>,
    needs_read: Signal<Local, Bit>,
    keep: Signal<Local, Bits<4>>,
    /// The terms of the address, each above a bit that makes the carry in.
    first_word: Signal<Local, Bits<27>>,
    words_on: Signal<Local, Bits<27>>,
    sum: Signal<Local, Bits<27>>,
    address_mask: Parameter<Bits<26>>,
}

impl Reader {
    pub(super) fn new(config: &DmaConfig) -> Self {
        const ROWS: usize = 16;
        Self {
            landed: OpenFifo::new(ROWS),
            bytes: std::array::from_fn(|_| LutRam::new(ROWS)),
            address_mask: Parameter::ones(config.address_bits() - 2),
            ..Self::default()
        }
    }
}

impl Logic for Reader {
    verilog_module!("dma_reader", "Reads and aligns the payloads of sends.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, later_word, past_first, primed, asking, address);
        dff_setup!(self, clock, following, earlier, crowded, failed);
        clock!(self, clock, landed);
        self.offset.next = self.burst.base.val().get_bits::<2>(0);
        self.tail.next = self.burst.last_byte.val().get_bits::<2>(0);
        self.advance.next = !self.asking.q.val() || self.ram.read_ready.val();
        // Stepping stops at 5 to 8 words, enough to hide its restart. Four more may be in flight,
        // and up to 12 words this difference does not wrap.
        self.quarters.next =
            self.landed.tail.val().get_bits::<2>(2) - self.landed.head.val().get_bits::<2>(2);
        self.crowded.d.next = self.quarters.val().get_bit(1);
        self.stepping.next = self.burst.tvalid.val() && !self.crowded.q.val();
        self.word.next = self.burst.first_byte.val().get_bits::<6>(2);
        self.lead.next = self.burst.first_byte.val().get_bits::<2>(0);
        if self.past_first.q.val() {
            self.word.next = self.later_word.q.val();
            self.lead.next = 0.into();
        }
        self.priming.next = self.offset.val().any()
            && self.burst.first_byte.val().get_bits::<2>(0) <= !self.offset.val()
            && !self.primed.q.val()
            && !self.burst.continues.val()
            && !self.burst.empty.val();
        self.ending.next = !self.priming.val()
            && (self.burst.empty.val()
                || self.word.val() == self.burst.last_byte.val().get_bits::<6>(2));
        self.ends_message.next = self.ending.val() && self.burst.last.val();
        self.burst.tready.next = self.stepping.val() && self.advance.val() && self.ending.val();

        // An unaligned word of payload ends in the next word of RAM, unless it is short.
        self.short_tail.next = self.offset.val().any() && self.tail.val() <= !self.offset.val();
        self.needs_read.next =
            !(self.burst.empty.val() || (self.ending.val() && self.short_tail.val()));
        self.words_after.next =
            bit_cast::<7, 6>(self.burst.last_byte.val().get_bits::<6>(2) - self.word.val());
        if self.priming.val() && !self.short_tail.val() {
            self.words_after.next = self.words_after.val() + 1;
        } else if self.short_tail.val() && !self.priming.val() {
            self.words_after.next = self.words_after.val() - 1;
        }
        self.first_word.next =
            (bit_cast::<27, 26>(self.burst.base.val().get_bits::<26>(2)) << 1) | 1;
        self.words_on.next = ((bit_cast::<27, 20>(self.burst.packet.val()) << 7)
            | (bit_cast::<27, 6>(self.word.val()) << 1))
            .replace_bit(0, self.offset.val().any() && !self.priming.val());
        self.sum.next = self.first_word.val() + self.words_on.val();
        self.keep.next = 15.into();
        if self.burst.empty.val() {
            self.keep.next = !(bits::<4>(15) << self.lead.val());
        } else if self.ending.val() {
            self.keep.next = bits::<4>(15) >> !self.tail.val();
        }

        if self.advance.val() {
            self.asking.d.next = self.stepping.val() && self.needs_read.val();
        }
        if self.advance.val() && self.stepping.val() {
            self.address.d.next = self.sum.val().get_bits::<26>(1) & self.address_mask.val();
            self.following.d.next = self.words_after.val();
            self.primed.d.next = !self.ending.val();
            self.past_first.d.next = !self.ending.val() && !self.priming.val();
            self.later_word.d.next = self.word.val() + 1;
        }
        self.ram.read_following.next = self.following.q.val();
        self.ram.read_valid.next = self.asking.q.val();
        self.ram.read_address.next = bit_cast::<30, 26>(self.address.q.val());

        self.notes[0].load.next = self.advance.val();
        self.notes[0].void.next = false;
        self.notes[0].given.stepped.next = self.stepping.val();
        self.notes[0].given.sets.next = bits::<4>(15) << self.lead.val();
        self.notes[0].given.gives.next =
            !self.priming.val() && (self.keep.val().get_bit(3) || self.burst.last.val());
        self.notes[0].given.carried.next = !self.offset.val() + 1;
        self.notes[0].given.lane.next = self.burst.lane.val();
        self.notes[0].given.last.next = self.ends_message.val();
        self.notes[0].given.keep.next = self.keep.val();
        self.notes[1].void.next = !self.advance.val();
        self.notes[2].void.next = false;
        for k in 1..3 {
            self.notes[k].load.next = true;
            self.notes[k].given.stepped.next = self.notes[k - 1].held.stepped.val();
            self.notes[k].given.sets.next = self.notes[k - 1].held.sets.val();
            self.notes[k].given.gives.next = self.notes[k - 1].held.gives.val();
            self.notes[k].given.carried.next = self.notes[k - 1].held.carried.val();
            self.notes[k].given.lane.next = self.notes[k - 1].held.lane.val();
            self.notes[k].given.last.next = self.notes[k - 1].held.last.val();
            self.notes[k].given.keep.next = self.notes[k - 1].held.keep.val();
        }
        for k in 0..3 {
            self.notes[k].clock.next = self.clock.val();
        }

        if self.ram.read_data_valid.val() {
            self.earlier.d.next = self.ram.read_data.val();
        }
        self.funnel.earlier.next = self.earlier.q.val();
        self.funnel.later.next = self.ram.read_data.val();
        self.funnel.carried.next = self.notes[2].held.carried.val();
        self.lands.next = self.notes[2].held.stepped.val()
            && !self
                .failed
                .q
                .val()
                .get_bit(self.notes[2].held.lane.val().index());
        self.fails.next =
            self.lands.val() && self.ram.read_data_valid.val() && self.ram.read_error.val();
        self.side.next = bit_cast::<8, 4>(self.notes[2].held.keep.val())
            .replace_bit(4, self.notes[2].held.last.val());
        self.failed.d.next = self.failed.q.val() & self.in_use.val();
        if self.fails.val() {
            self.side.next = bits::<8>(0).replace_bit(4, true);
            self.failed.d.next = (self.failed.q.val()
                | (bits::<8>(1) << self.notes[2].held.lane.val()))
                & self.in_use.val();
        }
        self.unreadable.next = self.failed.q.val();
        self.landed.push.next =
            self.fails.val() || (self.lands.val() && self.notes[2].held.gives.val());
        self.landed.newest.next =
            (bit_cast::<8, 3>(self.notes[2].held.lane.val()) << 5) | self.side.val();
        self.unplaced.next = self.funnel.word.val();
        self.data.tdata.next = 0.into();
        for k in 0..4 {
            self.bytes[k].clock.next = self.clock.val();
            self.bytes[k].write_enable.next =
                self.notes[2].held.stepped.val() && self.notes[2].held.sets.val().get_bit(k);
            self.bytes[k].write_address.next = self.landed.tail.val();
            self.bytes[k].write_data.next = self.unplaced.val().get_bits::<8>(0);
            self.unplaced.next = self.unplaced.val() >> 8;
            self.bytes[k].read_address.next = self.landed.head.val();
            self.oldest_byte.next = self.bytes[k].read_data.val();
            self.data.tdata.next =
                (self.data.tdata.val() >> 8) | (bit_cast::<32, 8>(self.oldest_byte.val()) << 24);
        }

        self.landed.pop.next = self.data.tready.val() && !self.landed.empty.val();
        self.data.tvalid.next = !self.landed.empty.val();

        self.data.tkeep.next = self.landed.oldest.val().get_bits::<4>(0);
        self.data.tlast.next = self.landed.oldest.val().get_bit(4);
        self.data.tid.next = self.landed.oldest.val().get_bits::<3>(5);

        self.idle.next = !self.notes[0].held.stepped.val()
            && !self.notes[1].held.stepped.val()
            && !self.notes[2].held.stepped.val();
        self.at_rest.next = !self.stepping.val()
            && self.crowded.q.val() == self.quarters.val().get_bit(1)
            && self.idle.val()
            && !(self.data.tvalid.val() && self.data.tready.val());
    }
}
