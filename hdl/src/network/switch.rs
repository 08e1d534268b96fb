//! A wormhole switch for one channel: any input to any output, its own included.
//!
//! An unhindered word takes two cycles, and each port moves a word a cycle with no gap between
//! packets. Every output signal depends on registers alone.

// `LogicInterface` derives public methods without documentation.
#![allow(missing_docs, unreachable_pub)]

use super::PORT_BITS;
use super::bus::Bus;
use super::input::{Input, MARK_BITS, mark_bits};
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
        /// The output that takes the packet, below the ports rounded up to a power of two.
        tdest: Bits<PORT_BITS>,
        /// Consume the packet, as if `tdest` named no output.
        discard: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Switch {
    pub(super) clock: Signal<In, Domain>,
    pub(super) inputs: Vec<RoutedIn>,
    pub(super) outputs: Vec<PacketOut>,
    /// It holds no word.
    pub(super) at_rest: Signal<Out, Bit>,
    ingress: Vec<Input>,
    egress: Vec<Output>,
    bus: Bus,
    /// Besides making `at_rest` a register, it ends a path that is longer than any through the
    /// multiplexers. Yosys spends LUTs on the longest path, and would make them half as large again.
    resting: Reg<Bit>,
    quiet: Signal<Local, Bit>,
    /// These have a bit for each input.
    lasts: Signal<Local, Bits<32>>,
    taken: Signal<Local, Bits<32>>,
    requests: Vec<Signal<Local, Bits<32>>>,
    /// One binary digit of each input's mark, so that an output compares its number
    /// with all of theirs at once.
    digits: Vec<Signal<Local, Bits<32>>>,
    numbers: Vec<Parameter<Bits<MARK_BITS>>>,
    everyone: Parameter<Bits<32>>,
}

impl Switch {
    pub(super) fn new(ports: usize) -> Self {
        Self {
            inputs: vec![RoutedIn::default(); ports],
            outputs: vec![PacketOut::default(); ports],
            ingress: (0..ports).map(|_| Input::new(ports)).collect(),
            egress: (0..ports).map(|_| Output::new(ports)).collect(),
            bus: Bus::new(ports),
            resting: Reg::new(true),
            requests: vec![Signal::default(); ports],
            digits: vec![Signal::default(); mark_bits(ports)],
            numbers: (0..ports).map(Parameter::of).collect(),
            everyone: Parameter::new(bits((1 << ports) - 1)),
            ..Self::default()
        }
    }
}

impl Logic for Switch {
    verilog_module!("switch", "A wormhole switch for one channel.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, resting);
        self.at_rest.next = self.resting.q.val();
        self.quiet.next = true;
        self.lasts.next = 0.into();
        for k in 0..self.ingress.len() {
            self.ingress[k].clock.next = self.clock.val();
            RoutedIn::link(&mut self.inputs[k], &mut self.ingress[k].packets);
            self.bus.words[k].next = self.ingress[k].word.val();
            self.quiet.next = self.quiet.val() && self.ingress[k].empties.val();
            self.lasts.next = self.lasts.val().replace_bit(k, self.ingress[k].last.val());
        }
        for d in 0..self.digits.len() {
            self.digits[d].next = 0.into();
            for k in 0..self.ingress.len() {
                self.digits[d].next = self.digits[d]
                    .val()
                    .replace_bit(k, self.ingress[k].mark.val().get_bit(d));
            }
        }

        self.taken.next = 0.into();
        for k in 0..self.egress.len() {
            self.requests[k].next = self.everyone.val();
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
            self.quiet.next = self.quiet.val() && self.egress[k].idle.val();
        }
        self.resting.d.next = self.quiet.val();
        for k in 0..self.ingress.len() {
            self.ingress[k].taken.next = self.taken.val().get_bit(k);
        }
    }
}
