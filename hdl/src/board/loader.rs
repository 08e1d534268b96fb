//! Carries out the host's frames, and answers each one whose header is sound.
//!
//! A block goes into RAM as it arrives, and is checked afterwards. That is safe, as its header has
//! been checked before, and the system stays in reset until the host has seen every block accepted.

use rankwire_protocol::serial::{BLOCK_BYTES, CRC_POLYNOMIAL, CRC_RESIDUE, MAGIC};

use super::BulletinOut;
use super::uart::Receiver;
use crate::fields::{LoadActions, Topics};
use crate::prelude::*;

const _: () = assert!(BLOCK_BYTES == 4 << 8, "`place` counts a block's words");

/// The word that is arriving.
#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Part {
    Magic,
    Command,
    Argument,
    HeaderCheck,
    Payload,
    PayloadCheck,
}

#[derive(LogicBlock, Default)]
pub(super) struct Loader {
    pub(super) clock: Signal<In, Domain>,
    pub(super) line: Signal<In, Bit>,
    /// A later answer replaces one that has not been taken.
    pub(super) answer: BulletinOut,
    /// A host has spoken since reset.
    pub(super) attached: Signal<Out, Bit>,
    /// The system is to be held in reset.
    pub(super) halted: Signal<Out, Bit>,
    /// A pulse. The next three hold for two more cycles.
    pub(super) write: Signal<Out, Bit>,
    /// The `load_command`, which names the ranks.
    pub(super) command: Signal<Out, Bits<32>>,
    pub(super) address: Signal<Out, Bits<30>>,
    pub(super) data: Signal<Out, Bits<32>>,

    receiver: Receiver,
    part: Reg<Part>,
    /// The last 32 bits to arrive.
    word: Reg<Bits<32>>,
    crc: Reg<Bits<32>>,
    bytes: Reg<Bits<2>>,
    /// Of the word that was last written, within its block.
    place: Reg<Bits<8>>,
    order: Reg<Bits<32>>,
    block: Reg<Bits<18>>,
    /// The argument is this system's fingerprint.
    ours: Reg<Bit>,
    spoken: Reg<Bit>,
    holding: Reg<Bit>,
    writing: Reg<Bit>,
    answering: Reg<Bit>,
    verdict: Reg<Bits<4>>,
    sequence: Reg<Bits<8>>,

    word_ends: Signal<Local, Bit>,
    sound: Signal<Local, Bit>,
    asked: Signal<Local, Bits<4>>,
    magic: Parameter<Bits<32>>,
    polynomial: Parameter<Bits<32>>,
    residue: Parameter<Bits<32>>,
    fingerprint: Parameter<Bits<32>>,
    action: LoadActions,
    topic: Topics,
}

impl Loader {
    pub(super) fn new(bit_cycles: usize, fingerprint: u32) -> Self {
        Self {
            receiver: Receiver::new(bit_cycles),
            magic: Parameter::of(MAGIC),
            polynomial: Parameter::of(CRC_POLYNOMIAL),
            residue: Parameter::of(CRC_RESIDUE),
            fingerprint: Parameter::of(fingerprint),
            ..Self::default()
        }
    }
}

impl Logic for Loader {
    verilog_module!(
        "loader",
        "Replaces the processors' programs from a serial line."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, part, word, crc, bytes, place, order, block, ours
        );
        dff_setup!(
            self, clock, spoken, holding, writing, answering, verdict, sequence
        );
        clock!(self, clock, receiver);
        self.receiver.line.next = self.line.val();
        if self.receiver.valid.val() {
            self.word.d.next = (self.word.q.val() >> 1).replace_bit(31, self.receiver.data.val());
            self.crc.d.next = self.crc.q.val() >> 1;
            if self.crc.q.val().get_bit(0) != self.receiver.data.val() {
                self.crc.d.next = (self.crc.q.val() >> 1) ^ self.polynomial.val();
            }
        }
        if self.receiver.byte_ends.val() {
            self.bytes.d.next = self.bytes.q.val() + 1;
        }
        self.word_ends.next = self.receiver.byte_ends.val() && self.bytes.q.val() == 3;
        self.sound.next = self.crc.q.val() == self.residue.val();
        self.asked.next = self.order.q.val().get_value_load_command_action();
        self.writing.d.next = false;
        if self.answer.tready.val() {
            self.answering.d.next = false;
        }

        if self.part.q.val() == Part::Magic {
            self.bytes.d.next = 0.into();
            self.crc.d.next = 0xFFFF_FFFF_u64.into();
            if self.receiver.byte_ends.val() && self.word.q.val() == self.magic.val() {
                self.part.d.next = Part::Command;
            }
        } else if self.word_ends.val() {
            self.part.d.next = Part::Magic;
            match self.part.q.val() {
                Part::Command => {
                    self.order.d.next = self.word.q.val();
                    self.part.d.next = Part::Argument;
                }
                Part::Argument => {
                    self.block.d.next = self.word.q.val().get_bits::<18>(0);
                    self.ours.d.next = self.word.q.val() == self.fingerprint.val();
                    self.part.d.next = Part::HeaderCheck;
                }
                Part::HeaderCheck => {
                    self.crc.d.next = 0xFFFF_FFFF_u64.into();
                    self.place.d.next = 0xFF.into();
                    if self.sound.val() {
                        self.spoken.d.next = true;
                        self.answering.d.next = true;
                        self.verdict.d.next = self.topic.accepted.val();
                        self.sequence.d.next = self.order.q.val().get_value_load_command_sequence();
                        if self.asked.val() == self.action.halt.val() && self.ours.q.val() {
                            self.holding.d.next = true;
                        } else if self.asked.val() == self.action.start.val() {
                            self.holding.d.next = false;
                        } else if self.asked.val() == self.action.write.val()
                            && self.holding.q.val()
                        {
                            self.answering.d.next = false;
                            self.part.d.next = Part::Payload;
                        } else {
                            self.verdict.d.next = self.topic.refused.val();
                        }
                    }
                }
                Part::Payload => {
                    self.writing.d.next = true;
                    self.place.d.next = self.place.q.val() + 1;
                    self.part.d.next = Part::Payload;
                    if self.place.q.val() == 0xFE {
                        self.part.d.next = Part::PayloadCheck;
                    }
                }
                _ => {
                    self.answering.d.next = true;
                    if !self.sound.val() {
                        self.verdict.d.next = self.topic.damaged.val();
                    }
                }
            }
        }

        self.answer.tvalid.next = self.answering.q.val();
        self.answer.tdata.next = 0.into();
        self.answer
            .tdata
            .next
            .set_value_bulletin_topic(self.verdict.q.val());
        self.answer
            .tdata
            .next
            .set_value_bulletin_value(self.sequence.q.val());
        self.attached.next = self.spoken.q.val();
        self.halted.next = self.holding.q.val();
        self.write.next = self.writing.q.val();
        self.command.next = self.order.q.val();
        self.address.next =
            (bit_cast::<30, 18>(self.block.q.val()) << 8) | bit_cast::<30, 8>(self.place.q.val());
        self.data.next = self.word.q.val();
    }
}
