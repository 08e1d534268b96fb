//! The DMA's registers, and its interrupt.
//!
//! A write shows in the next cycle. A read is answered in the next cycle, and `read_data` is zero
//! at all other times, so that the answers of several blocks can be or-ed together.

use rankwire_protocol::words::limits;

use super::DmaConfig;
use super::streams::SettingsOut;
use crate::fields::Registers;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct RegisterFile {
    pub(super) clock: Signal<In, Domain>,
    pub(super) read: Signal<In, Bit>,
    pub(super) write: Signal<In, Bit>,
    pub(super) index: Signal<In, Bits<9>>,
    pub(super) write_data: Signal<In, Bits<32>>,
    pub(super) read_data: Signal<Out, Bits<32>>,
    pub(super) interrupt: Signal<Out, Bit>,

    pub(super) settings: SettingsOut,
    pub(super) ring_next: Signal<In, Bits<32>>,
    pub(super) completions: Signal<In, Bits<8>>,

    pub(super) status: Signal<In, Bits<32>>,
    /// The oldest event, if `status` says that one waits.
    pub(super) event: Signal<In, Bits<32>>,
    pub(super) event_bytes: Signal<In, Bits<32>>,
    pub(super) event_key: Signal<In, Bits<32>>,
    pub(super) event_ticket: Signal<In, Bits<32>>,
    pub(super) pop: Signal<Out, Bit>,
    pub(super) at_rest: Signal<Out, Bit>,

    written_head: Reg<Bits<32>>,
    written_address: Reg<Bits<32>>,
    written_size: Reg<Bits<32>>,
    written_key: Reg<Bits<32>>,
    written_floor: Reg<Bits<32>>,
    control: Reg<Bits<32>>,
    enabled: Reg<Bits<32>>,
    raised: Reg<Bit>,
    popped_bytes: Reg<Bits<32>>,
    popped_key: Reg<Bits<32>>,
    popped_ticket: Reg<Bits<32>>,
    /// All but one are zero. A flip-flop clears itself for free, so or-ing these costs half as
    /// much logic as choosing.
    answers: [Reg<Bits<32>>; 6],

    raises: Signal<Local, Bit>,
    limits: Parameter<Bits<32>>,
    register: Registers,
}

impl RegisterFile {
    pub(super) fn new(config: &DmaConfig) -> Self {
        let limits =
            limits::SENDS.put(config.slots() as u32) | limits::RECEIVES.put(config.lanes as u32);
        Self {
            limits: Parameter::of(limits as usize),
            ..Self::default()
        }
    }
}

impl Logic for RegisterFile {
    verilog_module!(
        "dma_register_file",
        "The DMA's registers, and its interrupt."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            written_head,
            written_address,
            written_size,
            written_key
        );
        dff_setup!(self, clock, written_floor, control, enabled, raised);
        dff_setup!(self, clock, popped_bytes, popped_key, popped_ticket);
        self.settings.write.next = self.write.val();
        self.settings.written.next = self.write_data.val();
        self.settings.issue.next = self.write.val() && self.index.val() == self.register.key.val();
        self.settings.write_ring_next.next =
            self.write.val() && self.index.val() == self.register.ring_next.val();
        self.settings.write_ring_stop.next =
            self.write.val() && self.index.val() == self.register.ring_stop.val();
        self.settings.write_queue.next =
            self.write.val() && self.index.val() == self.register.completion_queue.val();
        self.settings.write_consumed.next =
            self.write.val() && self.index.val() == self.register.completions.val();
        if self.settings.issue.val() {
            self.written_key.d.next = self.write_data.val();
        }
        if self.write.val() {
            if self.index.val() == self.register.head.val() {
                self.written_head.d.next = self.write_data.val();
            }
            if self.index.val() == self.register.address.val() {
                self.written_address.d.next = self.write_data.val();
            }
            if self.index.val() == self.register.size.val() {
                self.written_size.d.next = self.write_data.val();
            }
            if self.index.val() == self.register.write_floor.val() {
                self.written_floor.d.next = self.write_data.val();
            }
            if self.index.val() == self.register.control.val() {
                self.control.d.next = self.write_data.val();
            }
            if self.index.val() == self.register.interrupt_enable.val() {
                self.enabled.d.next = self.write_data.val();
            }
        }
        self.settings.head.next = self.written_head.q.val();
        self.settings.address.next = self.written_address.q.val();
        self.settings.size.next = self.written_size.q.val();
        self.settings.key.next = self.written_key.q.val();
        self.settings.floor.next = self.written_floor.q.val();
        self.settings.hold.next = self.control.q.val().get_value_control_hold();
        self.settings.spill.next = self.control.q.val().get_value_control_spill();

        for k in 0..self.answers.len() {
            self.answers[k].clock.next = self.clock.val();
            self.answers[k].d.next = 0.into();
        }
        self.pop.next = self.read.val()
            && self.index.val() == self.register.event.val()
            && self.status.val().get_value_status_event();
        if self.pop.val() {
            self.answers[0].d.next = self.event.val();
            self.popped_bytes.d.next = self.event_bytes.val();
            self.popped_key.d.next = self.event_key.val();
            self.popped_ticket.d.next = self.event_ticket.val();
        }
        if self.read.val() && self.index.val() == self.register.event_bytes.val() {
            self.answers[1].d.next = self.popped_bytes.q.val();
        }
        if self.read.val() && self.index.val() == self.register.event_key.val() {
            self.answers[2].d.next = self.popped_key.q.val();
        }
        if self.read.val() && self.index.val() == self.register.event_ticket.val() {
            self.answers[3].d.next = self.popped_ticket.q.val();
        }
        if self.read.val() && self.index.val() == self.register.status.val() {
            self.answers[4].d.next = self.status.val();
        } else if self.read.val() && self.index.val() == self.register.limits.val() {
            self.answers[4].d.next = self.limits.val();
        } else if self.read.val() && self.index.val() == self.register.completions.val() {
            self.answers[4].d.next = bit_cast::<32, 8>(self.completions.val());
        }
        if self.read.val() && self.index.val() == self.register.ring_next.val() {
            self.answers[5].d.next = self.ring_next.val();
        }
        self.read_data.next = 0.into();
        for k in 0..self.answers.len() {
            self.read_data.next = self.read_data.val() | self.answers[k].q.val();
        }

        self.raises.next = (self.status.val() & self.enabled.q.val()).any();
        self.raised.d.next = self.raises.val();
        self.interrupt.next = self.raised.q.val();
        self.at_rest.next =
            !self.read.val() && !self.write.val() && self.raised.q.val() == self.raises.val();
    }
}
