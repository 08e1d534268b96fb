//! The DMA's blocks, wired together.
//!
//! A descriptor reaches the MPE three cycles after the write to `Key`, and a send's first word
//! seven cycles after that. A receive's event can be read four cycles after its last word. Each
//! direction moves a word a cycle.

use super::DmaConfig;
use super::completions::Completions;
use super::details::Details;
use super::events::Events;
use super::intake::Intake;
use super::notices::Notices;
use super::planner::Planner;
use super::queue::Queue;
use super::read_share::ReadShare;
use super::reader::Reader;
use super::receiver::Receiver;
use super::register_file::RegisterFile;
use super::sender::Sender;
use super::slots::Slots;
use super::streams::{
    AdvanceOut, BurstOut, DescriptorOut, EntryOut, FetchOut, NoticeOut, ReportOut, RowOut,
    SettingsOut,
};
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

    /// To the RAM, for sends, descriptors and pieces.
    pub source: ReadClient,
    /// To the RAM, for receives and completions.
    pub sink: WriteClient,
    /// To the MPE.
    pub mpe: MpeClient,
    /// Nothing will change until an input does.
    pub at_rest: Signal<Out, Bit>,

    registers: RegisterFile,
    intake: Intake,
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
    completions: Completions,
    read_share: ReadShare,

    status: Signal<Local, Bits<32>>,
    id: Signal<Local, Bits<16>>,
    /// An event is the processor's to read.
    event: Signal<Local, Bit>,
    all_lanes: Parameter<Lanes>,
}

impl Dma {
    /// A DMA of these sizes.
    pub fn new(config: &DmaConfig) -> Self {
        assert!(config.is_valid(), "{config:?} is out of range");
        Self {
            registers: RegisterFile::new(config),
            intake: Intake::new(config),
            slots: Slots::new(config),
            table: Table::new(config),
            queues: [Queue::new(config, config.slots()), Queue::new(config, 0)],
            sender: Sender::new(config),
            planner: Planner::new(config),
            reader: Reader::new(config),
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
            self, clock, registers, intake, slots, table, sender, planner, reader
        );
        clock!(self, clock, receiver, writer, details, notices, events);
        clock!(self, clock, completions, read_share);

        // Descriptors.
        self.registers.read.next = self.io_read.val();
        self.registers.write.next = self.io_write.val();
        self.registers.index.next = self.io_address.val();
        self.registers.write_data.next = self.io_write_data.val();
        self.io_read_data.next = self.registers.read_data.val();
        self.interrupt.next = self.registers.interrupt.val();
        self.intake.ranks.next = self.ranks.val();
        self.intake.memory_size.next = self.memory_size.val();
        SettingsOut::join(&mut self.registers.settings, &mut self.intake.settings);
        self.registers.ring_next.next = self.intake.ring_next.val();
        self.intake.send_room.next = self.slots.send_room.val();
        self.intake.receive_room.next = self.slots.receive_room.val();
        self.intake.take_room.next = self.slots.take_room.val();
        self.id.next = self.intake.entry.head.val().get_value_head_id();
        self.slots.send.next = self.intake.send.val();
        self.slots.receive.next = self.intake.receive.val();
        self.slots.take.next = self.intake.take.val();
        self.slots.is_quiet.next = self.intake.entry.head.val().get_value_head_quiet();
        self.slots.is_queued.next = self.intake.queued.val();
        self.table.store.next = self.slots.admitted.val();
        self.table.slot.next = self.slots.slot.val();
        self.table.store_piece.next = self.intake.piece.val();
        self.table.piece_slot.next = self.intake.piece_slot.val();
        EntryOut::join(&mut self.intake.entry, &mut self.table.entry);
        self.details.admitted.next = self.slots.admitted.val();
        self.details.admitted_slot.next = self.slots.slot.val();
        self.details.admitted_id.next = self.id.val();
        for k in 0..2 {
            self.queues[k].clock.next = self.clock.val();
            self.queues[k].slot.next = self.slots.slot.val();
            self.queues[k].fault.next = self.intake.fault.val();
            self.queues[k].head.next = self.table.row.head.val();
            self.queues[k].size.next = self.table.row.size.val();
            self.queues[k].key.next = self.table.row.key.val();
        }
        // What holds up payload goes first.
        FetchOut::join(&mut self.writer.fetch, &mut self.table.fetches[0]);
        FetchOut::join(&mut self.planner.fetch, &mut self.table.fetches[1]);
        FetchOut::join(&mut self.intake.fetch, &mut self.table.fetches[2]);
        FetchOut::join(&mut self.queues[1].fetch, &mut self.table.fetches[3]);
        FetchOut::join(&mut self.queues[0].fetch, &mut self.table.fetches[4]);
        RowOut::join(&mut self.table.row, &mut self.writer.row);
        RowOut::join(&mut self.table.row, &mut self.planner.row);
        RowOut::join(&mut self.table.row, &mut self.intake.row);
        AdvanceOut::join(&mut self.planner.advance, &mut self.intake.gather);
        AdvanceOut::join(&mut self.writer.next_piece, &mut self.intake.scatter);

        // The RAM.
        ReadClient::join(&mut self.reader.ram, &mut self.read_share.payload);
        ReadClient::join(&mut self.intake.ram, &mut self.read_share.records);
        ReadClient::link(&mut self.source, &mut self.read_share.ram);
        WriteClient::join(&mut self.writer.ram, &mut self.completions.payload);
        WriteClient::link(&mut self.sink, &mut self.completions.ram);

        // Sends.
        self.queues[0].push.next = self.slots.admitted.val() && self.intake.send.val();
        self.queues[0].room.next = self.sender.has_lane.val();
        self.mpe.spill.next = self.registers.settings.spill.val()
            || (self.queues[0].waiting.val() && !self.sender.has_lane.val());
        self.sender.start.next = self.queues[0].fetched.val();
        self.sender.start_slot.next = self.queues[0].fetch.slot.val();
        DescriptorOut::join(&mut self.queues[0].descriptor, &mut self.sender.descriptor);
        SendCommandOut::link(&mut self.mpe.send_command, &mut self.sender.command);
        SendStatusIn::link(&mut self.mpe.send_status, &mut self.sender.status);
        self.planner.start.next = self.queues[0].fetched.val();
        self.planner.start_slot.next = self.queues[0].fetch.slot.val();
        self.planner.start_lane.next = self.sender.free_lane.val();

        self.planner.in_use.next = self.sender.in_use.val();
        self.planner.drained.next = self.mpe.send_drained.val();
        self.planner.spilled.next = self.sender.spilled.val();
        self.planner.ended.next = self.sender.has_status.val();
        self.planner.ended_lane.next = self.sender.ended_lane.val();
        self.sender.occupied.next = self.planner.occupied.val();
        self.sender.failed.next = self.planner.failed.val();
        self.sender.bus_error.next = self.planner.bus_error.val();
        self.sender.counted.next = self.planner.counted.val();
        self.sender.packets_sent.next = self.planner.packets_sent.val();
        BurstOut::join(&mut self.planner.burst, &mut self.reader.burst);
        self.reader.in_use.next = self.sender.in_use.val();
        self.planner.reader_idle.next = self.reader.idle.val();
        self.planner.unreadable.next = self.reader.unreadable.val();
        SendDataOut::link(&mut self.mpe.send_data, &mut self.reader.data);

        // Receives.
        self.queues[1].push.next = self.slots.admitted.val() && !self.intake.send.val();
        self.queues[1].room.next = true;
        self.receiver.opened.next = self.slots.opened.val();
        self.receiver.outstanding.next = self.slots.receives.val();
        self.receiver.withdraw.next = self.intake.withdraw.val();
        self.receiver.id.next = self.id.val();
        self.receiver.no_descriptors.next = self.queues[1].empty.val();
        DescriptorOut::join(
            &mut self.queues[1].descriptor,
            &mut self.receiver.descriptor,
        );
        ReceiveCommandOut::link(&mut self.mpe.receive_command, &mut self.receiver.command);
        EnvelopeIn::link(&mut self.mpe.envelope, &mut self.details.envelope);
        self.writer.open.next = self.receiver.posted.val();

        self.mpe.receive_want.next = self.all_lanes.val();
        ReceiveDataIn::link(&mut self.mpe.receive_data, &mut self.writer.data);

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
        self.events.quiet.next = self.slots.quiet.val();
        self.events.queued.next = self.slots.queued.val();
        self.events.pop.next = self.registers.pop.val() || self.completions.pop.val();
        self.slots.release.next = self.events.release.val();
        self.slots.released_slot.next = self.events.released_slot.val();
        self.registers.event.next = self.events.word.val();
        self.registers.event_bytes.next = self.events.bytes.val();
        self.registers.event_key.next = self.details.key.val();
        self.registers.event_ticket.next = self.details.ticket.val();

        self.completions.memory_size.next = self.memory_size.val();
        SettingsOut::join(&mut self.registers.settings, &mut self.completions.settings);
        self.completions.queued.next = self.events.is_queued.val();
        self.completions.event.next = self.events.word.val();
        self.completions.bytes.next = self.events.bytes.val();
        self.completions.key.next = self.details.key.val();
        self.completions.read.next = self.registers.pop.val();
        self.registers.completions.next = self.completions.count.val();

        // Status.
        self.event.next = self.events.waiting.val()
            && (!self.events.is_queued.val() || self.completions.declined.val());
        self.status.next = 0.into();
        self.status.next.set_value_status_event(self.event.val());
        self.status.next.set_value_status_attention(
            self.event.val() && (self.events.attention.val() || self.intake.ring_waiting.val()),
        );
        self.status
            .next
            .set_value_status_unexpected(self.mpe.unexpected.val());
        self.status
            .next
            .set_value_status_crowded(self.mpe.crowded.val());
        self.status.next.set_value_status_settled(
            self.mpe.settled.val()
                && (self.intake.ring_empty.val()
                    || self.registers.settings.hold.val()
                    || self.intake.ring_blocked.val()
                    || self.intake.ring_fault.val())
                && !self.intake.send.val()
                && self.queues[0].empty.val()
                && !self.sender.has_status.val()
                && self.event.val() == self.events.waiting.val(),
        );
        self.status
            .next
            .set_value_status_console_ready(self.console_ready.val());
        self.status
            .next
            .set_value_status_overrun(self.slots.overrun.val());
        self.status
            .next
            .set_value_status_ring_empty(self.intake.ring_empty.val());
        self.status
            .next
            .set_value_status_fenced(self.intake.ring_empty.val() && !self.slots.any_quiet.val());
        self.status
            .next
            .set_value_status_ring_blocked(self.intake.ring_blocked.val());
        self.status
            .next
            .set_value_status_ring_fault(self.intake.ring_fault.val());
        self.status
            .next
            .set_value_status_send_room(self.slots.send_room.val() && !self.intake.send.val());
        self.status.next.set_value_status_receive_room(
            self.slots.receive_room.val() && !self.intake.receive.val(),
        );
        self.status
            .next
            .set_value_status_completion(self.completions.unconsumed.val());
        self.registers.status.next = self.status.val();

        self.at_rest.next = self.registers.at_rest.val()
            && self.intake.at_rest.val()
            && self.completions.at_rest.val()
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
