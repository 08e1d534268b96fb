//! The word port's registers, and its interrupt.
//!
//! A command or a word reaches the MPE in the cycle after its write. A read is answered in the next
//! cycle, and `io_read_data` is zero at all other times.

use super::endings::Endings;
use super::notices::Notices;
use super::run::Run;
use crate::fields::Registers;
use crate::mpe::ports::{Lanes, MpeClient, ReceiveDataIn, SendStatusIn};
use crate::prelude::*;

/// Its ports are those of the same names on [`Dma`](crate::dma::Dma).
#[derive(LogicBlock, Default)]
pub(crate) struct WordPort {
    pub(crate) clock: Signal<In, Domain>,
    pub(crate) io_read: Signal<In, Bit>,
    pub(crate) io_write: Signal<In, Bit>,
    pub(crate) io_address: Signal<In, Bits<9>>,
    pub(crate) io_write_data: Signal<In, Bits<32>>,
    pub(crate) io_read_data: Signal<Out, Bits<32>>,
    pub(crate) console_ready: Signal<In, Bit>,
    pub(crate) interrupt: Signal<Out, Bit>,
    pub(crate) mpe: MpeClient,
    pub(crate) at_rest: Signal<Out, Bit>,

    endings: Endings,
    notices: Notices,
    run: Run,
    head: Reg<Bits<32>>,
    size: Reg<Bits<32>>,
    key: Reg<Bits<32>>,
    lane: Reg<Bits<32>>,
    control: Reg<Bits<32>>,
    enabled: Reg<Bits<32>>,
    pending: Reg<Bit>,
    giving: Reg<Bit>,
    word: Reg<Bits<32>>,
    last: Reg<Bit>,
    answer: Reg<Bits<32>>,
    raised: Reg<Bit>,

    operation: Signal<Local, Bits<3>>,
    sending: Signal<Local, Bit>,
    status: Signal<Local, Bits<32>>,
    raising: Signal<Local, Bit>,
    lanes: Parameter<Bits<8>>,
    everything: Parameter<Lanes>,
    register: Registers,
    operations: Operations,
}

impl WordPort {
    /// For an MPE with so many lanes.
    pub(crate) fn new(lanes: usize) -> Self {
        Self {
            endings: Endings::new(lanes),
            run: Run::new(),
            lanes: Parameter::of(lanes),
            everything: Parameter::new(Bits::mask()),
            ..Self::default()
        }
    }
}

impl Logic for WordPort {
    verilog_module!(
        "word_port",
        "Lets a processor move each word to and from its MPE."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, head, size, key, lane, control, enabled, pending, giving, word
        );
        dff_setup!(self, clock, last, answer, raised);
        clock!(self, clock, endings, notices, run);

        self.operation.next = self.head.q.val().get_value_head_operation();
        self.sending.next = self.operation.val() == self.operations.send.val()
            || self.operation.val() == self.operations.resume.val();
        self.mpe.send_command.tvalid.next = self.pending.q.val() && self.sending.val();
        self.mpe.send_command.lane.next = self.lane.q.val().get_value_port_lane_lane();
        self.mpe.send_command.peer.next = self.head.q.val().get_value_head_peer();
        self.mpe.send_command.key.next = self.key.q.val();
        self.mpe.send_command.length.next = self.size.q.val();
        self.mpe.send_command.handle.next = self.head.q.val().get_value_head_id();
        self.mpe.send_command.synchronous.next =
            self.head.q.val().get_value_head_synchronous_or_any_source();
        self.mpe.send_command.managed.next = true;
        self.mpe.send_command.restart.next = self.head.q.val().get_value_head_restart_or_any_tag();
        self.mpe.send_command.resume.next = self.operation.val() == self.operations.resume.val();
        self.mpe.receive_command.tvalid.next = self.pending.q.val() && !self.sending.val();
        self.mpe.receive_command.operation.next = self.operation.val();
        self.mpe.receive_command.lane.next = self.lane.q.val().get_value_port_lane_lane();
        self.mpe.receive_command.peer.next = self.head.q.val().get_value_head_peer();
        self.mpe.receive_command.key.next = self.key.q.val();
        self.mpe.receive_command.any_source.next =
            self.head.q.val().get_value_head_synchronous_or_any_source();
        self.mpe.receive_command.any_tag.next =
            self.head.q.val().get_value_head_restart_or_any_tag();
        self.mpe.receive_command.capacity.next = self.size.q.val().get_value_length_bytes();
        if (self.sending.val() && self.mpe.send_command.tready.val())
            || (!self.sending.val() && self.mpe.receive_command.tready.val())
        {
            self.pending.d.next = false;
        }

        self.mpe.send_data.tvalid.next = self.giving.q.val();
        self.mpe.send_data.tdata.next = self.word.q.val();
        self.mpe.send_data.tkeep.next = self.lane.q.val().get_value_port_lane_keep();
        if !self.last.q.val() {
            self.mpe.send_data.tkeep.next = 15.into();
        }
        self.mpe.send_data.tlast.next = self.last.q.val();
        self.mpe.send_data.tid.next = self.lane.q.val().get_value_port_lane_lane();
        if self.mpe.send_data.tready.val() {
            self.giving.d.next = false;
        }
        self.mpe.spill.next = self.control.q.val().get_value_control_spill();
        self.mpe.receive_want.next = self.everything.val();
        SendStatusIn::link(&mut self.mpe.send_status, &mut self.endings.status);
        ReceiveDataIn::link(&mut self.mpe.receive_data, &mut self.run.data);
        self.endings.drained.next = self.mpe.send_drained.val();
        self.notices.wake.next = self.mpe.notice_wake.val();
        self.notices.retry.next = self.mpe.notice_retry.val();
        self.notices.subject.next = self.mpe.notice_subject.val();
        self.notices.knock.next = self.mpe.knock.val();

        if self.io_write.val() {
            if self.io_address.val() == self.register.head.val() {
                self.head.d.next = self.io_write_data.val();
            } else if self.io_address.val() == self.register.size.val() {
                self.size.d.next = self.io_write_data.val();
            } else if self.io_address.val() == self.register.key.val() {
                self.key.d.next = self.io_write_data.val();
                self.pending.d.next = true;
            } else if self.io_address.val() == self.register.port_lane.val() {
                self.lane.d.next = self.io_write_data.val();
            } else if self.io_address.val() == self.register.control.val() {
                self.control.d.next = self.io_write_data.val();
            } else if self.io_address.val() == self.register.interrupt_enable.val() {
                self.enabled.d.next = self.io_write_data.val();
            } else if self.io_address.val() == self.register.port_word.val()
                || self.io_address.val() == self.register.port_last.val()
            {
                self.word.d.next = self.io_write_data.val();
                self.last.d.next = self.io_address.val() == self.register.port_last.val();
                self.giving.d.next = true;
            }
        }

        self.status.next = 0.into();
        self.status
            .next
            .set_value_status_unexpected(self.mpe.unexpected.val());
        self.status
            .next
            .set_value_status_crowded(self.mpe.crowded.val());
        self.status
            .next
            .set_value_status_settled(self.mpe.settled.val() && !self.pending.q.val());
        self.status
            .next
            .set_value_status_console_ready(self.console_ready.val());
        self.status.next.set_value_port_status_always(true);
        self.status
            .next
            .set_value_port_status_pending(self.pending.q.val());
        self.status
            .next
            .set_value_port_status_sent(self.endings.sent.val().any());
        self.status
            .next
            .set_value_port_status_return(self.endings.any_returned.val());
        self.status
            .next
            .set_value_port_status_notice(self.notices.any.val());
        self.status
            .next
            .set_value_port_status_envelope(self.mpe.envelope.tvalid.val());
        self.status
            .next
            .set_value_port_status_run(self.run.any.val());
        // The MPE's answer does not yet count a word that is on its way.
        if !self.giving.q.val() {
            self.status
                .next
                .set_value_port_status_room(self.mpe.send_room.val());
        }
        self.raising.next = (self.status.val() & self.enabled.q.val()).any();
        self.raised.d.next = self.raising.val();
        self.interrupt.next = self.raised.q.val();

        self.answer.d.next = 0.into();
        self.run.remove.next = false;
        self.endings.clear_sent.next = false;
        self.endings.remove_returned.next = false;
        self.notices.remove.next = false;
        self.mpe.envelope.tready.next = false;
        if self.io_read.val() {
            if self.io_address.val() == self.register.status.val() {
                self.answer.d.next = self.status.val();
            } else if self.io_address.val() == self.register.limits.val() {
                self.answer
                    .d
                    .next
                    .set_value_limits_receives(self.lanes.val());
            } else if self.io_address.val() == self.register.port_run.val() {
                self.answer.d.next = self.run.summary.val();
            } else if self.io_address.val() == self.register.port_word.val() {
                self.answer.d.next = self.run.word.val();
                self.run.remove.next = true;
            } else if self.io_address.val() == self.register.port_sent.val() {
                self.answer.d.next = bit_cast::<32, 8>(self.endings.sent.val());
                self.endings.clear_sent.next = true;
            } else if self.io_address.val() == self.register.port_return.val() {
                self.answer.d.next = self.endings.returned.val();
                self.endings.remove_returned.next = true;
            } else if self.io_address.val() == self.register.port_notice.val() {
                self.answer.d.next = self.notices.notice.val();
                self.notices.remove.next = true;
            } else if self.io_address.val() == self.register.event_bytes.val() {
                self.answer.d.next = self.mpe.envelope.length.val();
            } else if self.io_address.val() == self.register.event_key.val() {
                self.answer.d.next = self.mpe.envelope.key.val();
            } else if self.io_address.val() == self.register.event_ticket.val() {
                self.answer.d.next = self.mpe.envelope.ticket.val();
            } else if self.io_address.val() == self.register.port_envelope.val() {
                self.answer
                    .d
                    .next
                    .set_value_event_peer(self.mpe.envelope.source.val());
                self.answer
                    .d
                    .next
                    .set_value_event_outcome(self.mpe.envelope.outcome.val());
                self.answer
                    .d
                    .next
                    .set_value_event_id(bit_cast::<16, 3>(self.mpe.envelope.lane.val()));
                self.mpe.envelope.tready.next = true;
            }
        }
        self.io_read_data.next = self.answer.q.val();
        // Whatever else changes here does so by a handshake or pulse, which keeps the MPE from rest.
        self.at_rest.next = self.raising.val() == self.raised.q.val();
    }
}
