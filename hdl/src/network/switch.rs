//! A wormhole switch for one channel: any input to any output, its own included.
//!
//! An unhindered word takes two cycles, and each port moves a word a cycle with no gap between
//! packets. Every output signal depends on registers alone.

// `LogicInterface` derives public methods without documentation.
#![allow(missing_docs, unreachable_pub)]

use super::PORT_BITS;
use super::bus::Bus;
use super::input::Input;
use super::output::Output;
use crate::prelude::*;
use crate::stream::{PacketOut, stream};

stream! {
    /// Packets, each with the decision where it goes. That is read with its first word.
    RoutedOut "RoutedOut" -> RoutedIn "RoutedIn" {
        /// The word.
        tdata: Bits<32>,
        /// It is its packet's last.
        tlast: Bit,
        /// The output that takes the packet.
        tdest: Bits<PORT_BITS>,
        /// None does: consume it.
        discard: Bit,
    }
}

#[derive(LogicBlock)]
pub(super) struct Switch {
    pub(super) clock: Signal<In, Domain>,
    pub(super) inputs: Vec<RoutedIn>,
    pub(super) outputs: Vec<PacketOut>,
    /// It holds no word.
    pub(super) at_rest: Signal<Out, Bit>,
    ingress: Vec<Input>,
    egress: Vec<Output>,
    bus: Bus,
    /// These have a bit for each input.
    valids: Signal<Local, Bits<32>>,
    lasts: Signal<Local, Bits<32>>,
    taken: Signal<Local, Bits<32>>,
    requests: Vec<Signal<Local, Bits<32>>>,
    /// One binary digit of the output that each input wants, so that an output compares its number
    /// with all of theirs at once.
    digits: Vec<Signal<Local, Bits<32>>>,
    numbers: Vec<Constant<Bits<PORT_BITS>>>,
}

impl Switch {
    pub(super) fn new(ports: usize) -> Self {
        Self {
            clock: Signal::default(),
            inputs: vec![RoutedIn::default(); ports],
            outputs: vec![PacketOut::default(); ports],
            at_rest: Signal::default(),
            ingress: (0..ports).map(|_| Input::default()).collect(),
            egress: (0..ports).map(|_| Output::new(ports)).collect(),
            bus: Bus::new(ports),
            valids: Signal::default(),
            lasts: Signal::default(),
            taken: Signal::default(),
            requests: vec![Signal::default(); ports],
            digits: vec![Signal::default(); clog2(ports)],
            numbers: (0..ports).map(|k| Constant::new(k.to_bits())).collect(),
        }
    }
}

impl Logic for Switch {
    verilog_module!("switch", "A wormhole switch for one channel.");

    #[hdl_gen]
    fn update(&mut self) {
        self.valids.next = 0.into();
        self.lasts.next = 0.into();
        for k in 0..self.ingress.len() {
            self.ingress[k].clock.next = self.clock.val();
            RoutedIn::link(&mut self.inputs[k], &mut self.ingress[k].packets);
            self.bus.words[k].next = self.ingress[k].word.val();
            self.valids.next = self
                .valids
                .val()
                .replace_bit(k, self.ingress[k].valid.val());
            self.lasts.next = self.lasts.val().replace_bit(k, self.ingress[k].last.val());
        }
        for d in 0..self.digits.len() {
            self.digits[d].next = 0.into();
            for k in 0..self.ingress.len() {
                self.digits[d].next = self.digits[d]
                    .val()
                    .replace_bit(k, self.ingress[k].port.val().get_bit(d));
            }
        }

        self.taken.next = 0.into();
        self.at_rest.next = !self.valids.val().any();
        for k in 0..self.egress.len() {
            self.requests[k].next = self.valids.val();
            for d in 0..self.digits.len() {
                if self.numbers[k].val().get_bit(d) {
                    self.requests[k].next = self.requests[k].val() & self.digits[d].val();
                } else {
                    self.requests[k].next = self.requests[k].val() & !self.digits[d].val();
                }
            }
            self.egress[k].clock.next = self.clock.val();
            self.egress[k].requests.next = self.requests[k].val();
            self.egress[k].words.next = self.bus.all.val();
            self.egress[k].lasts.next = self.lasts.val();
            PacketOut::link(&mut self.outputs[k], &mut self.egress[k].packets);
            self.taken.next = self.taken.val() | self.egress[k].taken.val();
            self.at_rest.next = self.at_rest.val() && !self.egress[k].packets.tvalid.val();
        }
        for k in 0..self.ingress.len() {
            self.ingress[k].taken.next = self.taken.val().get_bit(k);
        }
    }
}
