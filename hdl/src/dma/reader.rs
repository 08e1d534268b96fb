//! Reads bursts from RAM, and aligns them into the payloads of sends.
//!
//! A burst takes a cycle a word, and one more if it is unaligned and does not continue the last.
//! Its first word is offered four cycles after it is, or five then. No word outside the message
//! is read.

use super::funnel::Funnel;
use super::ring::Ring;
use super::streams::BurstIn;
use crate::memory::ReadClient;
use crate::mpe::ports::SendDataOut;
use crate::prelude::*;

/// What is to become of a read, kept beside it while the RAM answers.
#[derive(LogicBlock, Default)]
struct Note {
    clock: Signal<In, Domain>,
    load: Signal<In, Bit>,
    /// The step gives a word of payload.
    gives: Signal<In, Bit>,
    carried: Signal<In, Bits<2>>,
    /// From the top: `tid`, `tlast`, `tkeep`.
    side: Signal<In, Bits<8>>,
    held_gives: Signal<Out, Bit>,
    held_carried: Signal<Out, Bits<2>>,
    held_side: Signal<Out, Bits<8>>,
    flag: Reg<Bit>,
    shift: Reg<Bits<2>>,
    rest: Reg<Bits<8>>,
}

impl Logic for Note {
    verilog_module!(
        "dma_note",
        "What is to become of a word that is being read."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, flag, shift, rest);
        if self.load.val() {
            self.flag.d.next = self.gives.val();
            self.shift.d.next = self.carried.val();
            self.rest.d.next = self.side.val();
        }
        self.held_gives.next = self.flag.q.val();
        self.held_carried.next = self.shift.q.val();
        self.held_side.next = self.rest.q.val();
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Reader {
    pub(super) clock: Signal<In, Domain>,
    pub(super) burst: BurstIn,
    pub(super) ram: ReadClient,
    pub(super) data: SendDataOut,
    pub(super) at_rest: Signal<Out, Bit>,

    /// The next word of the burst's payload.
    word: Reg<Bits<6>>,
    /// The word in which an unaligned burst starts has been asked for.
    primed: Reg<Bit>,
    asking: Reg<Bit>,
    address: Reg<Bits<26>>,
    /// Beside the request, and one and two cycles after it.
    notes: [Note; 3],
    earlier: Reg<Bits<32>>,
    funnel: Funnel,
    /// Takes the words in flight when the MPE stalls.
    landed: Ring<40>,
    crowded: Reg<Bit>,

    quarters: Signal<Local, Bits<2>>,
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
}

impl Reader {
    pub(super) fn new() -> Self {
        Self {
            landed: Ring::new(16),
            ..Self::default()
        }
    }
}

impl Logic for Reader {
    verilog_module!("dma_reader", "Reads and aligns the payloads of sends.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, word, primed, asking, address, earlier, crowded);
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
        self.priming.next = self.offset.val().any()
            && !self.primed.q.val()
            && !self.burst.continues.val()
            && !self.burst.empty.val();
        self.ending.next = !self.priming.val()
            && (self.burst.empty.val()
                || self.word.q.val() == self.burst.last_byte.val().get_bits::<6>(2));
        self.ends_message.next = self.ending.val() && self.burst.last.val();
        self.burst.tready.next = self.stepping.val() && self.advance.val() && self.ending.val();

        // An unaligned word of payload ends in the next word of RAM, unless it is short.
        self.needs_read.next = !(self.burst.empty.val()
            || (self.ending.val()
                && self.offset.val().any()
                && self.tail.val() <= !self.offset.val()));
        self.first_word.next =
            (bit_cast::<27, 26>(self.burst.base.val().get_bits::<26>(2)) << 1) | 1;
        self.words_on.next = ((bit_cast::<27, 20>(self.burst.packet.val()) << 7)
            | (bit_cast::<27, 6>(self.word.q.val()) << 1))
            .replace_bit(0, self.offset.val().any() && !self.priming.val());
        self.sum.next = self.first_word.val() + self.words_on.val();
        self.keep.next = 15.into();
        if self.burst.empty.val() {
            self.keep.next = 0.into();
        } else if self.ending.val() {
            self.keep.next = bits::<4>(15) >> !self.tail.val();
        }

        if self.advance.val() {
            self.asking.d.next = self.stepping.val() && self.needs_read.val();
        }
        if self.advance.val() && self.stepping.val() {
            self.address.d.next = self.sum.val().get_bits::<26>(1);
            self.primed.d.next = !self.ending.val();
            if self.ending.val() {
                self.word.d.next = 0.into();
            } else if !self.priming.val() {
                self.word.d.next = self.word.q.val() + 1;
            }
        }
        self.ram.read_following.next = 0.into();
        self.ram.read_valid.next = self.asking.q.val();
        self.ram.read_address.next = bit_cast::<30, 26>(self.address.q.val());

        self.notes[0].load.next = self.advance.val();
        self.notes[0].gives.next = self.stepping.val() && !self.priming.val();
        self.notes[0].carried.next = !self.offset.val() + 1;
        self.notes[0].side.next = ((bit_cast::<8, 3>(self.burst.lane.val()) << 5)
            | bit_cast::<8, 4>(self.keep.val()))
        .replace_bit(4, self.ends_message.val());
        self.notes[1].gives.next = self.notes[0].held_gives.val() && self.advance.val();
        self.notes[2].gives.next = self.notes[1].held_gives.val();
        for k in 1..3 {
            self.notes[k].load.next = true;
            self.notes[k].carried.next = self.notes[k - 1].held_carried.val();
            self.notes[k].side.next = self.notes[k - 1].held_side.val();
        }
        for k in 0..3 {
            self.notes[k].clock.next = self.clock.val();
        }

        if self.ram.read_data_valid.val() {
            self.earlier.d.next = self.ram.read_data.val();
        }
        self.funnel.earlier.next = self.earlier.q.val();
        self.funnel.later.next = self.ram.read_data.val();
        self.funnel.carried.next = self.notes[2].held_carried.val();
        self.landed.push.next = self.notes[2].held_gives.val();
        self.landed.newest.next = (bit_cast::<40, 8>(self.notes[2].held_side.val()) << 32)
            | bit_cast::<40, 32>(self.funnel.word.val());

        self.landed.pop.next = self.data.tready.val() && !self.landed.empty.val();
        self.data.tvalid.next = !self.landed.empty.val();
        self.data.tdata.next = self.landed.oldest.val().get_bits::<32>(0);
        self.data.tkeep.next = self.landed.oldest.val().get_bits::<4>(32);
        self.data.tlast.next = self.landed.oldest.val().get_bit(36);
        self.data.tid.next = self.landed.oldest.val().get_bits::<3>(37);

        self.at_rest.next = !self.stepping.val()
            && self.crowded.q.val() == self.quarters.val().get_bit(1)
            && !self.asking.q.val()
            && !self.notes[0].held_gives.val()
            && !self.notes[1].held_gives.val()
            && !self.notes[2].held_gives.val()
            && !(self.data.tvalid.val() && self.data.tready.val());
    }
}
