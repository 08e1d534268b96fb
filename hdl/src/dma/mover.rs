//! The DMA's blocks, wired together.
//!
//! A descriptor reaches the MPE three cycles after the write to `Key`, and a send's first word
//! seven cycles after that. A receive's event can be read four cycles after its last word. Each
//! direction moves a word a cycle.

use super::DmaConfig;
use super::check::Check;
use super::descriptors::Descriptors;
use super::details::Details;
use super::events::Events;
use super::notices::Notices;
use super::planner::Planner;
use super::reader::Reader;
use super::receiver::Receiver;
use super::register_file::RegisterFile;
use super::sender::Sender;
use super::streams::{BurstOut, DescriptorOut, ReportOut};
use super::writer::Writer;
use crate::memory::{ReadClient, WriteClient};
use crate::mpe::ports::{
    EnvelopeIn, Lanes, MpeClient, ReceiveCommandOut, ReceiveDataIn, SendCommandOut, SendDataOut,
    SendStatusIn,
};
use crate::prelude::*;

/// Moves messages between a processor's RAM and its MPE.
#[derive(LogicBlock, Default)]
pub struct Dma {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// How many ranks there are, constant after reset.
    pub ranks: Signal<In, Bits<11>>,
    /// The RAM's bytes, up to [`DmaConfig::memory`], constant after reset.
    pub memory_size: Signal<In, Bits<32>>,

    /// Reads a register.
    pub io_read: Signal<In, Bit>,
    /// Writes one.
    pub io_write: Signal<In, Bit>,
    /// Its index.
    pub io_address: Signal<In, Bits<9>>,
    /// What `io_write` writes.
    pub io_write_data: Signal<In, Bits<32>>,
    /// The register, in the cycle after `io_read`. Otherwise zero.
    pub io_read_data: Signal<Out, Bits<32>>,
    /// An enabled bit of the status was high in the last cycle.
    pub interrupt: Signal<Out, Bit>,
    /// For the status bit of that name.
    pub console_ready: Signal<In, Bit>,

    /// To the RAM, for sends.
    pub source: ReadClient,
    /// To the RAM, for receives.
    pub sink: WriteClient,
    /// To the MPE.
    pub mpe: MpeClient,
    /// Nothing will change until an input does.
    pub at_rest: Signal<Out, Bit>,

    registers: RegisterFile,
    check: Check,
    descriptors: Descriptors,
    sender: Sender,
    planner: Planner,
    reader: Reader,
    receiver: Receiver,
    writer: Writer,
    details: Details,
    notices: Notices,
    events: Events,
    overrun: Reg<Bit>,

    status: Signal<Local, Bits<32>>,
    id: Signal<Local, Bits<16>>,
    lane: Signal<Local, Bits<3>>,
    all_lanes: Parameter<Lanes>,
}

impl Dma {
    /// A DMA of these sizes.
    pub fn new(config: &DmaConfig) -> Self {
        assert!(config.is_valid(), "{config:?} is out of range");
        Self {
            registers: RegisterFile::new(config),
            check: Check::new(config),
            descriptors: Descriptors::new(config),
            sender: Sender::new(config),
            planner: Planner::new(config),
            receiver: Receiver::new(config),
            writer: Writer::new(config),
            details: Details::new(),
            events: Events::new(config),
            all_lanes: Parameter::ones(config.lanes),
            ..Self::default()
        }
    }
}

impl Logic for Dma {
    verilog_module!(
        "mpe_dma",
        "Moves messages between a processor's RAM and its MPE."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, overrun);
        clock!(
            self,
            clock,
            registers,
            check,
            descriptors,
            sender,
            planner,
            reader
        );
        clock!(self, clock, receiver, writer, details, notices, events);

        // Descriptors.
        self.registers.read.next = self.io_read.val();
        self.registers.write.next = self.io_write.val();
        self.registers.index.next = self.io_address.val();
        self.registers.write_data.next = self.io_write_data.val();
        self.io_read_data.next = self.registers.read_data.val();
        self.interrupt.next = self.registers.interrupt.val();
        self.check.ranks.next = self.ranks.val();
        self.check.memory_size.next = self.memory_size.val();
        self.check.floor.next = self.registers.floor.val();
        self.check.prepare.next = self.registers.issue.val();
        self.check.head.next = self.registers.head.val();
        self.check.address.next = self.registers.address.val();
        self.check.size.next = self.registers.size.val();
        self.id.next = self.registers.head.val().get_value_head_id();
        self.lane.next = self.receiver.slot.val().get_bits::<3>(0);
        self.descriptors.push_send.next = self.check.send.val();
        self.descriptors.push_receive.next = self.receiver.admitted.val();
        self.descriptors.head.next = self.registers.head.val();
        self.descriptors.address.next = self.check.short_address.val();
        self.descriptors.size.next = self.check.short_size.val();
        self.descriptors.key.next = self.registers.key.val();
        self.descriptors.lane.next = self.lane.val();
        self.descriptors.fault.next = self.check.fault.val();

        // Sends.
        DescriptorOut::join(&mut self.descriptors.sends, &mut self.sender.descriptor);
        SendCommandOut::link(&mut self.mpe.send_command, &mut self.sender.command);
        SendStatusIn::link(&mut self.mpe.send_status, &mut self.sender.status);
        self.mpe.spill.next = self.sender.spill.val();
        self.planner.start.next = self.sender.start.val();
        self.planner.start_lane.next = self.sender.start_lane.val();
        self.planner.address.next = self.descriptors.sends.address.val();
        self.planner.size.next = self.descriptors.sends.size.val();
        self.planner.in_use.next = self.sender.in_use.val();
        self.planner.drained.next = self.mpe.send_drained.val();
        self.planner.spilled.next = self.sender.spilled.val();
        self.planner.spilled_lane.next = self.sender.spilled_lane.val();
        self.sender.packets_sent.next = self.planner.packets_sent.val();
        BurstOut::join(&mut self.planner.burst, &mut self.reader.burst);
        ReadClient::link(&mut self.source, &mut self.reader.ram);
        SendDataOut::link(&mut self.mpe.send_data, &mut self.reader.data);

        // Receives.
        self.receiver.receive.next = self.check.receive.val();
        self.receiver.take.next = self.check.take.val();
        self.receiver.withdraw.next = self.check.withdraw.val();
        self.receiver.id.next = self.id.val();
        self.receiver.no_descriptors.next = self.descriptors.no_receives.val();
        DescriptorOut::join(
            &mut self.descriptors.receives,
            &mut self.receiver.descriptor,
        );
        ReceiveCommandOut::link(&mut self.mpe.receive_command, &mut self.receiver.command);
        self.details.admitted.next = self.receiver.admitted.val();
        self.details.admitted_slot.next = self.receiver.slot.val();
        self.details.admitted_id.next = self.id.val();
        EnvelopeIn::link(&mut self.mpe.envelope, &mut self.details.envelope);
        self.writer.open.next = self.check.receive.val()
            && self.receiver.admitted.val()
            && !self.check.fault.val().any();
        self.writer.open_lane.next = self.lane.val();
        self.writer.address.next = self.check.short_address.val();
        self.writer.size.next = self.check.short_size.val();
        self.mpe.receive_want.next = self.all_lanes.val();
        ReceiveDataIn::link(&mut self.mpe.receive_data, &mut self.writer.data);
        WriteClient::link(&mut self.sink, &mut self.writer.ram);

        // Events. Notices go first, so that only a full queue drops one.
        self.notices.wake.next = self.mpe.notice_wake.val();
        self.notices.retry.next = self.mpe.notice_retry.val();
        self.notices.subject.next = self.mpe.notice_subject.val();
        self.notices.knock.next = self.mpe.knock.val();
        ReportOut::join(&mut self.notices.report, &mut self.events.reports[0]);
        ReportOut::join(&mut self.writer.report, &mut self.events.reports[1]);
        ReportOut::join(&mut self.details.report, &mut self.events.reports[2]);
        ReportOut::join(&mut self.sender.report, &mut self.events.reports[3]);
        ReportOut::join(&mut self.receiver.report, &mut self.events.reports[4]);
        self.details.slot.next = self.events.slot.val();
        self.events.slot_id.next = self.details.id.val();
        self.events.slot_source.next = self.details.source.val();
        self.events.pop.next = self.registers.pop.val();
        self.receiver.release.next = self.registers.pop.val() && self.events.slotted.val();
        self.receiver.released_slot.next = self.events.slot.val();
        self.registers.event.next = self.events.word.val();
        self.registers.event_bytes.next = self.events.bytes.val();
        self.registers.event_key.next = self.details.key.val();
        self.registers.event_ticket.next = self.details.ticket.val();

        // Status.
        self.overrun.d.next =
            self.overrun.q.val() || self.descriptors.overrun.val() || self.receiver.overrun.val();
        self.status.next = 0.into();
        self.status
            .next
            .set_value_status_event(self.events.waiting.val());
        self.status
            .next
            .set_value_status_attention(self.events.attention.val());
        self.status
            .next
            .set_value_status_unexpected(self.mpe.unexpected.val());
        self.status
            .next
            .set_value_status_crowded(self.mpe.crowded.val());
        self.status.next.set_value_status_settled(
            self.mpe.settled.val()
                && !self.check.send.val()
                && self.descriptors.no_sends.val()
                && !self.sender.report.tvalid.val(),
        );
        self.status
            .next
            .set_value_status_console_ready(self.console_ready.val());
        self.status.next.set_value_status_overrun(
            self.overrun.q.val() || self.descriptors.overrun.val() || self.receiver.overrun.val(),
        );
        self.registers.status.next = self.status.val();

        self.at_rest.next = self.registers.at_rest.val()
            && !(self.check.send.val() || self.check.receive.val())
            && !(self.check.take.val() || self.check.withdraw.val())
            && self.descriptors.at_rest.val()
            && self.sender.at_rest.val()
            && self.planner.at_rest.val()
            && self.reader.at_rest.val()
            && self.receiver.at_rest.val()
            && self.writer.at_rest.val()
            && !self.mpe.envelope.tvalid.val()
            && self.notices.at_rest.val()
            && self.events.at_rest.val();
    }
}
