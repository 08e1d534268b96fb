//! Turns bulletins into bytes on the serial line, in one of two forms.
//!
//! For a terminal it sends the text alone, with a carriage return before each line feed, and ends a
//! line that another rank or the end of the run interrupts. For an attached host it sends whole
//! bulletins, but for text that goes on from the last.
//!
//! The loader's answers come first. The other sources take turns, a line each.

use super::BulletinIn;
use super::uart::Transmitter;
use crate::fields::Topics;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Reporter {
    pub(super) clock: Signal<In, Domain>,
    pub(super) attached: Signal<In, Bit>,
    pub(super) answer: BulletinIn,
    pub(super) sources: Vec<BulletinIn>,
    pub(super) line: Signal<Out, Bit>,

    transmitter: Transmitter,
    turn: Reg<Bits<10>>,
    /// The bulletin in hand, and the topic and rank of the one before.
    holding: Reg<Bit>,
    held: Reg<Bits<32>>,
    last_topic: Reg<Bits<4>>,
    last_rank: Reg<Bits<10>>,
    /// A terminal's line has been begun.
    open: Reg<Bit>,
    /// The bytes that are yet to go, the lowest first, and a bit for each.
    bytes: Reg<Bits<32>>,
    pending: Reg<Bits<4>>,

    ready: Signal<Local, Bit>,
    offered: Signal<Local, Bit>,
    offer: Signal<Local, Bits<32>>,
    about: Signal<Local, Bits<4>>,
    value: Signal<Local, Bits<8>>,
    is_text: Signal<Local, Bit>,
    same_rank: Signal<Local, Bit>,
    numbers: Vec<Constant<Bits<10>>>,
    last_turn: Parameter<Bits<10>>,
    /// Lets synthesis drop the spare bits of `turn`.
    used: Parameter<Bits<10>>,
    topic: Topics,
}

impl Reporter {
    pub(super) fn new(sources: usize, bit_cycles: usize) -> Self {
        Self {
            sources: vec![BulletinIn::default(); sources],
            transmitter: Transmitter::new(bit_cycles),
            numbers: (0..sources).map(|k| Constant::new(k.to_bits())).collect(),
            last_turn: Parameter::of(sources - 1),
            used: Parameter::of(sources.next_power_of_two() - 1),
            ..Self::default()
        }
    }
}

impl Logic for Reporter {
    verilog_module!(
        "reporter",
        "Shares a serial line among the ranks and the loader."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, turn, holding, held, last_topic, last_rank, open, bytes, pending
        );
        clock!(self, clock, transmitter);
        self.line.next = self.transmitter.line.val();
        self.transmitter.valid.next = self.pending.q.val().get_bit(0);
        self.transmitter.data.next = self.bytes.q.val().get_bits::<8>(0);

        self.answer.tready.next = !self.holding.q.val();
        self.ready.next = !self.holding.q.val() && !self.answer.tvalid.val();
        self.offered.next = false;
        self.offer.next = 0.into();
        for k in 0..self.sources.len() {
            self.sources[k].tready.next = false;
            if self.turn.q.val() == self.numbers[k].val() {
                self.sources[k].tready.next = self.ready.val();
                self.offered.next = self.sources[k].tvalid.val();
                self.offer.next = self.sources[k].tdata.val();
            }
        }

        self.about.next = self.held.q.val().get_value_bulletin_topic();
        self.value.next = self.held.q.val().get_value_bulletin_value();
        self.is_text.next =
            self.about.val() == self.topic.out.val() || self.about.val() == self.topic.error.val();
        self.same_rank.next = self.held.q.val().get_value_bulletin_rank() == self.last_rank.q.val();

        if self.ready.val() {
            self.holding.d.next = self.offered.val();
            self.held.d.next = self.offer.val();
        } else if !self.holding.q.val() {
            self.holding.d.next = true;
            self.held.d.next = self.answer.tdata.val();
        }
        if self.ready.val()
            && (!self.offered.val() || self.offer.val().get_value_bulletin_value() == 10)
        {
            self.turn.d.next = (self.turn.q.val() + 1) & self.used.val();
            if self.turn.q.val() == self.last_turn.val() {
                self.turn.d.next = 0.into();
            }
        }

        if self.pending.q.val() != 0 {
            if self.transmitter.ready.val() {
                self.bytes.d.next = self.bytes.q.val() >> 8;
                self.pending.d.next = self.pending.q.val() >> 1;
            }
        } else if self.holding.q.val() {
            self.holding.d.next = false;
            self.last_topic.d.next = self.about.val();
            self.last_rank.d.next = self.held.q.val().get_value_bulletin_rank();
            self.bytes.d.next = bit_cast::<32, 8>(self.value.val());
            self.pending.d.next = 1.into();
            self.open.d.next = true;
            if self.attached.val() {
                if !(self.is_text.val() && self.same_rank.val())
                    || self.about.val() != self.last_topic.q.val()
                    || self.value.val() == 0xFF
                {
                    self.bytes.d.next = self.held.q.val() | 0xFF;
                    self.pending.d.next = 15.into();
                }
            } else if self.open.q.val() && !(self.is_text.val() && self.same_rank.val()) {
                // The bulletin waits until the line before it has been ended.
                self.holding.d.next = true;
                self.bytes.d.next = 0x0A0D.into();
                self.pending.d.next = 3.into();
                self.open.d.next = false;
            } else if !self.is_text.val() {
                self.pending.d.next = 0.into();
                self.open.d.next = false;
            } else if self.value.val() == 10 {
                self.bytes.d.next = 0x0A0D.into();
                self.pending.d.next = 3.into();
                self.open.d.next = false;
            }
        }
    }
}
