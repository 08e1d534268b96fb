//! The DMA's blocks, wired together.
//!
//! A descriptor reaches the MPE three cycles after the write to `Key`, and a send's first word
//! seven cycles after that. A receive's event can be read four cycles after its last word. Each
//! direction moves a word a cycle.

use super::DmaConfig;
use super::check::Check;
use super::details::Details;
use super::events::Events;
use super::notices::Notices;
use super::planner::Planner;
use super::queue::Queue;
use super::reader::Reader;
use super::receiver::Receiver;
use super::register_file::RegisterFile;
use super::sender::Sender;
use super::slots::Slots;
use super::streams::{BurstOut, DescriptorOut, FetchOut, NoticeOut, ReportOut};
use super::table::Table;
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
    slots: Slots,
    table: Table,
    /// Of sends, and of receives.
    queues: [Queue; 2],
    sender: Sender,
    planner: Planner,
    reader: Reader,
    receiver: Receiver,
    writer: Writer,
    details: Details,
    notices: Notices,
    events: Events,

    status: Signal<Local, Bits<32>>,
    id: Signal<Local, Bits<16>>,
    all_lanes: Parameter<Lanes>,
}

impl Dma {
    /// A DMA of these sizes.
    pub fn new(config: &DmaConfig) -> Self {
        assert!(config.is_valid(), "{config:?} is out of range");
        Self {
            registers: RegisterFile::new(config),
            check: Check::new(config),
            slots: Slots::new(config),
            table: Table::new(config),
            queues: [Queue::new(config, config.slots()), Queue::new(config, 0)],
            sender: Sender::new(config),
            planner: Planner::new(config),
            reader: Reader::new(),
            receiver: Receiver::new(config),
            writer: Writer::new(config),
            details: Details::new(config),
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
        clock!(
            self, clock, registers, check, slots, table, sender, planner, reader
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
        self.slots.send.next = self.check.send.val();
        self.slots.receive.next = self.check.receive.val();
        self.slots.take.next = self.check.take.val();
        self.table.store.next = self.slots.admitted.val();
        self.table.slot.next = self.slots.slot.val();
        self.table.new_head.next = self.registers.head.val();
        self.table.new_address.next = self.check.short_address.val();
        self.table.new_size.next = self.check.short_size.val();
        self.table.new_empty.next = self.check.empty.val();
        self.table.new_key.next = self.registers.key.val();
        self.details.admitted.next = self.slots.admitted.val();
        self.details.admitted_slot.next = self.slots.slot.val();
        self.details.admitted_id.next = self.id.val();
        for k in 0..2 {
            self.queues[k].clock.next = self.clock.val();
            self.queues[k].slot.next = self.slots.slot.val();
            self.queues[k].fault.next = self.check.fault.val();
            self.queues[k].head.next = self.table.head.val();
            self.queues[k].size.next = self.table.size.val();
            self.queues[k].key.next = self.table.key.val();
        }
        // What holds up payload goes first.
        FetchOut::join(&mut self.writer.fetch, &mut self.table.fetches[0]);
        FetchOut::join(&mut self.planner.fetch, &mut self.table.fetches[1]);
        FetchOut::join(&mut self.queues[1].fetch, &mut self.table.fetches[2]);
        FetchOut::join(&mut self.queues[0].fetch, &mut self.table.fetches[3]);

        // Sends.
        self.queues[0].push.next = self.slots.admitted.val() && self.check.send.val();
        self.queues[0].room.next = self.sender.has_lane.val();
        self.mpe.spill.next = self.queues[0].waiting.val() && !self.sender.has_lane.val();
        self.sender.start.next = self.queues[0].fetched.val();
        self.sender.start_slot.next = self.queues[0].fetch.slot.val();
        DescriptorOut::join(&mut self.queues[0].descriptor, &mut self.sender.descriptor);
        SendCommandOut::link(&mut self.mpe.send_command, &mut self.sender.command);
        SendStatusIn::link(&mut self.mpe.send_status, &mut self.sender.status);
        self.planner.start.next = self.queues[0].fetched.val();
        self.planner.start_slot.next = self.queues[0].fetch.slot.val();
        self.planner.start_lane.next = self.sender.free_lane.val();
        self.planner.address.next = self.table.address.val();
        self.planner.size.next = self.table.size.val();
        self.planner.empty.next = self.table.empty.val();
        self.planner.in_use.next = self.sender.in_use.val();
        self.planner.drained.next = self.mpe.send_drained.val();
        self.planner.spilled.next = self.sender.spilled.val();
        self.planner.spilled_lane.next = self.sender.ended_lane.val();
        self.sender.counted.next = self.planner.counted.val();
        self.sender.packets_sent.next = self.planner.packets_sent.val();
        BurstOut::join(&mut self.planner.burst, &mut self.reader.burst);
        ReadClient::link(&mut self.source, &mut self.reader.ram);
        SendDataOut::link(&mut self.mpe.send_data, &mut self.reader.data);

        // Receives.
        self.queues[1].push.next = self.slots.admitted.val() && !self.check.send.val();
        self.queues[1].room.next = true;
        self.receiver.opened.next = self.slots.opened.val();
        self.receiver.outstanding.next = self.slots.receives.val();
        self.receiver.withdraw.next = self.check.withdraw.val();
        self.receiver.id.next = self.id.val();
        self.receiver.no_descriptors.next = self.queues[1].empty.val();
        DescriptorOut::join(
            &mut self.queues[1].descriptor,
            &mut self.receiver.descriptor,
        );
        ReceiveCommandOut::link(&mut self.mpe.receive_command, &mut self.receiver.command);
        EnvelopeIn::link(&mut self.mpe.envelope, &mut self.details.envelope);
        self.writer.open.next = self.receiver.posted.val();
        self.writer.address.next = self.table.address.val();
        self.writer.size.next = self.table.size.val();
        self.mpe.receive_want.next = self.all_lanes.val();
        ReceiveDataIn::link(&mut self.mpe.receive_data, &mut self.writer.data);
        WriteClient::link(&mut self.sink, &mut self.writer.ram);

        // Events.
        self.notices.wake.next = self.mpe.notice_wake.val();
        self.notices.retry.next = self.mpe.notice_retry.val();
        self.notices.subject.next = self.mpe.notice_subject.val();
        self.notices.knock.next = self.mpe.knock.val();
        NoticeOut::join(&mut self.notices.notice, &mut self.events.notice);
        ReportOut::join(&mut self.writer.report, &mut self.events.reports[0]);
        ReportOut::join(&mut self.details.report, &mut self.events.reports[1]);
        ReportOut::join(&mut self.sender.report, &mut self.events.reports[2]);
        ReportOut::join(&mut self.queues[0].report, &mut self.events.reports[3]);
        ReportOut::join(&mut self.queues[1].report, &mut self.events.reports[4]);
        self.details.slot.next = self.events.slot.val();
        self.events.slot_id.next = self.details.id.val();
        self.events.slot_source.next = self.details.source.val();
        self.events.pop.next = self.registers.pop.val();
        self.slots.release.next = self.registers.pop.val() && self.events.slotted.val();
        self.slots.released_slot.next = self.events.slot.val();
        self.registers.event.next = self.events.word.val();
        self.registers.event_bytes.next = self.events.bytes.val();
        self.registers.event_key.next = self.details.key.val();
        self.registers.event_ticket.next = self.details.ticket.val();

        // Status.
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
                && self.queues[0].empty.val()
                && !self.sender.has_status.val(),
        );
        self.status
            .next
            .set_value_status_console_ready(self.console_ready.val());
        self.status
            .next
            .set_value_status_overrun(self.slots.overrun.val());
        self.registers.status.next = self.status.val();

        self.at_rest.next = self.registers.at_rest.val()
            && !(self.check.send.val() || self.check.receive.val())
            && !(self.check.take.val() || self.check.withdraw.val())
            && self.table.at_rest.val()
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
