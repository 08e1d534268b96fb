//! Lets the processor, the ring and the chains share one check and one way into the table.
//!
//! What is issued takes two cycles: one to check and one to store. The processor never waits, so
//! any write of its own in either cycle makes a fetched record try again. A descriptor of the ring
//! takes ten cycles in all.

use super::DmaConfig;
use super::chains::Chains;
use super::check::Check;
use super::descriptor_ring::DescriptorRing;
use super::fetcher::Fetcher;
use super::streams::{AdvanceIn, EntryOut, FetchOut, RowIn, SettingsIn, Size, Slot};
use crate::memory::ReadClient;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Intake {
    pub(super) clock: Signal<In, Domain>,
    pub(super) ranks: Signal<In, Bits<11>>,
    pub(super) memory_size: Signal<In, Bits<32>>,
    pub(super) settings: SettingsIn,
    pub(super) ram: ReadClient,

    /// A descriptor is issued: one of these four is high for a cycle.
    pub(super) send: Signal<Out, Bit>,
    pub(super) receive: Signal<Out, Bit>,
    pub(super) take: Signal<Out, Bit>,
    pub(super) withdraw: Signal<Out, Bit>,
    /// An `Outcome`, or zero if there is nothing wrong with it.
    pub(super) fault: Signal<Out, Bits<5>>,
    pub(super) queued: Signal<Out, Bit>,
    /// That descriptor, or the `piece` of the request in `piece_slot`.
    pub(super) entry: EntryOut,
    pub(super) piece: Signal<Out, Bit>,
    pub(super) piece_slot: Signal<Out, Slot>,

    pub(super) send_room: Signal<In, Bit>,
    pub(super) receive_room: Signal<In, Bit>,
    pub(super) take_room: Signal<In, Bit>,
    pub(super) ring_next: Signal<Out, Bits<32>>,
    pub(super) ring_empty: Signal<Out, Bit>,
    /// For room of any kind.
    pub(super) ring_waiting: Signal<Out, Bit>,
    pub(super) ring_blocked: Signal<Out, Bit>,
    pub(super) ring_fault: Signal<Out, Bit>,

    pub(super) gather: AdvanceIn,
    pub(super) scatter: AdvanceIn,
    pub(super) fetch: FetchOut,
    pub(super) row: RowIn,
    /// But for what the processor writes.
    pub(super) at_rest: Signal<Out, Bit>,

    fetcher: Fetcher,
    ring: DescriptorRing,
    chains: Chains,
    check: Check,
    /// In the last cycle, the processor's descriptor was checked, or the fetched record.
    checked_written: Reg<Bit>,
    checked_fetched: Reg<Bit>,
    /// Where in its message the piece that is checked or stored starts. Zero for a descriptor.
    start: Reg<Size>,

    processors_turn: Signal<Local, Bit>,
    checks_fetched: Signal<Local, Bit>,
    stores_fetched: Signal<Local, Bit>,
    issues: Signal<Local, Bit>,
    head: Signal<Local, Bits<32>>,
    address: Signal<Local, Bits<32>>,
    size: Signal<Local, Bits<32>>,
    size_mask: Parameter<Size>,
}

impl Intake {
    pub(super) fn new(config: &DmaConfig) -> Self {
        Self {
            chains: Chains::new(config),
            check: Check::new(config),
            size_mask: Parameter::ones(config.address_bits() + 1),
            ..Self::default()
        }
    }
}

impl Logic for Intake {
    verilog_module!("dma_intake", "Takes in descriptors and pieces.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, checked_written, checked_fetched, start);
        clock!(self, clock, fetcher, ring, chains, check);

        // Fetch. A piece goes first, since payload waits for it.
        ReadClient::link(&mut self.ram, &mut self.fetcher.ram);
        self.fetcher.memory_size.next = self.memory_size.val();
        self.fetcher.start.next = self.chains.wants.val() || self.ring.wants.val();
        self.fetcher.wants_piece.next = self.chains.wants.val();
        self.fetcher.wanted.next = self.ring.position.val();
        if self.chains.wants.val() {
            self.fetcher.wanted.next = self.chains.wanted.val();
        }
        self.fetcher.anchor.next = self.chains.anchor.val();
        self.chains.started.next = self.fetcher.idle.val();
        self.ring.started.next =
            self.fetcher.idle.val() && self.ring.wants.val() && !self.chains.wants.val();

        // Check.
        self.processors_turn.next = self.settings.write.val() || self.checked_written.q.val();
        self.checks_fetched.next = !self.processors_turn.val()
            && !self.checked_fetched.q.val()
            && (self.ring.offer.val()
                || (self.fetcher.holding.val() && self.fetcher.is_piece.val()));
        self.checked_written.d.next = self.settings.issue.val();
        self.checked_fetched.d.next = self.checks_fetched.val();
        self.start.d.next = 0.into();
        if self.fetcher.is_piece.val() && !self.settings.issue.val() {
            self.start.d.next = self.chains.position.val();
        }
        self.head.next = self.fetcher.head.val();
        self.address.next = self.fetcher.address.val();
        self.size.next = self.fetcher.size.val();
        self.entry.key.next = self.fetcher.key.val();
        if self.processors_turn.val() {
            self.head.next = self.settings.head.val();
            self.address.next = self.settings.address.val();
            self.size.next = self.settings.size.val();
            self.entry.key.next = self.settings.key.val();
        }
        self.check.ranks.next = self.ranks.val();
        self.check.memory_size.next = self.memory_size.val();
        self.check.floor.next = self.settings.floor.val();
        self.check.prepare.next = self.settings.issue.val() || self.checks_fetched.val();
        self.check.piece.next = !self.processors_turn.val() && self.fetcher.is_piece.val();
        self.check.piece_is_written.next = self.chains.for_receive.val();
        self.check.head.next = self.head.val();
        self.check.address.next = self.address.val();
        self.check.size.next = self.size.val();

        // Store.
        self.stores_fetched.next = self.checked_fetched.q.val() && !self.settings.write.val();
        self.piece.next = self.stores_fetched.val() && self.fetcher.is_piece.val();
        self.piece_slot.next = self.chains.slot.val();
        self.issues.next = self.checked_written.q.val() || self.stores_fetched.val();
        self.send.next = self.issues.val() && self.check.send.val();
        self.receive.next = self.issues.val() && self.check.receive.val();
        self.take.next = self.issues.val() && self.check.take.val();
        self.withdraw.next = self.issues.val() && self.check.withdraw.val();
        self.fault.next = self.check.fault.val();
        self.queued.next = self.size.val().get_value_size_queued();
        self.entry.head.next = self.head.val();
        self.entry.size.next = self.check.short_size.val();
        self.entry.base.next = (bit_cast::<29, 28>(self.check.short_address.val())
            - self.start.q.val())
            & self.size_mask.val();
        self.entry.limit.next =
            (self.check.short_size.val() + self.start.q.val()) & self.size_mask.val();
        self.entry.unopened.next = self.check.opens_chain.val();
        self.entry.more.next =
            self.check.opens_chain.val() || (self.piece.val() && self.chains.more.val());
        self.entry.bus_error.next = self.piece.val() && self.fetcher.bus_error.val();
        self.entry.broken.next = self.piece.val()
            && (self.fetcher.failed.val()
                || self.check.bad_range.val()
                || self.chains.broken.val());
        self.fetcher.release.next = self.stores_fetched.val() || self.ring.dropped.val();

        self.ring.write_next.next = self.settings.write_ring_next.val();
        self.ring.write_stop.next = self.settings.write_ring_stop.val();
        self.ring.written.next = self.settings.written.val().get_bits::<28>(4);
        self.ring.hold.next = self.settings.hold.val();
        self.ring.send_room.next = self.send_room.val();
        self.ring.receive_room.next = self.receive_room.val();
        self.ring.take_room.next = self.take_room.val();
        self.ring.fetched.next = self.fetcher.holding.val() && !self.fetcher.is_piece.val();
        self.ring.failed.next = self.fetcher.failed.val();
        self.ring.head.next = self.fetcher.head.val();
        self.ring.address.next = self.fetcher.address.val();
        self.ring.issued.next = self.stores_fetched.val() && !self.fetcher.is_piece.val();
        self.ring_next.next = bit_cast::<32, 28>(self.ring.position.val()) << 4;
        self.ring_empty.next = self.ring.empty.val();
        self.ring_waiting.next = self.ring.waiting.val();
        self.ring_blocked.next = self.ring.blocked.val();
        self.ring_fault.next = self.ring.fault.val();

        AdvanceIn::link(&mut self.gather, &mut self.chains.gather);
        AdvanceIn::link(&mut self.scatter, &mut self.chains.scatter);
        FetchOut::link(&mut self.fetch, &mut self.chains.fetch);
        RowIn::link(&mut self.row, &mut self.chains.row);
        self.chains.record.next = self.fetcher.record.val();
        self.chains.flags.next = self.fetcher.head.val();
        self.chains.size.next = self.fetcher.size.val();
        self.chains.link.next = self.fetcher.key.val();
        self.chains.new_limit.next = self.entry.limit.val();
        self.chains.stored.next = self.piece.val();

        self.at_rest.next = self.fetcher.idle.val()
            && !self.ring.wants.val()
            && self.chains.at_rest.val()
            && !self.checked_written.q.val();
    }
}
