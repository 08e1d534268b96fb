//! Two queues of descriptors, for sends and for receives, that share one RAM.
//!
//! A descriptor may be pushed in every cycle, and is offered two cycles later at the earliest.
//! Each side gives one every second cycle, from registers, whatever the other does.

use super::DmaConfig;
use super::ring::Ring;
use super::streams::{Address, DescriptorOut, Size};
use crate::mpe::ports::Lane;
use crate::prelude::*;

/// Holds the oldest descriptor of one queue.
#[derive(LogicBlock, Default)]
struct Front {
    clock: Signal<In, Domain>,
    /// Never while one is offered.
    load: Signal<In, Bit>,
    words: Signal<In, Bits<64>>,
    range: Signal<In, Bits<57>>,
    verdict: Signal<In, Bits<8>>,
    oldest: DescriptorOut,

    valid: Reg<Bit>,
    held_words: Reg<Bits<64>>,
    held_range: Reg<Bits<57>>,
    held_verdict: Reg<Bits<8>>,
}

impl Logic for Front {
    verilog_module!("dma_front", "Holds the oldest descriptor of a queue.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, valid, held_words, held_range, held_verdict);
        self.valid.d.next = self.load.val() || (self.valid.q.val() && !self.oldest.tready.val());
        if self.load.val() {
            self.held_words.d.next = self.words.val();
            self.held_range.d.next = self.range.val();
            self.held_verdict.d.next = self.verdict.val();
        }
        self.oldest.tvalid.next = self.valid.q.val();
        self.oldest.head.next = self.held_words.q.val().get_bits::<32>(0);
        self.oldest.key.next = self.held_words.q.val().get_bits::<32>(32);
        self.oldest.address.next = self.held_range.q.val().get_bits::<28>(0);
        self.oldest.size.next = self.held_range.q.val().get_bits::<29>(28);
        self.oldest.lane.next = self.held_verdict.q.val().get_bits::<3>(0);
        self.oldest.fault.next = self.held_verdict.q.val().get_bits::<5>(3);
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Descriptors {
    pub(super) clock: Signal<In, Domain>,
    pub(super) push_send: Signal<In, Bit>,
    /// Never with the other. There is room for every receive lane and a take.
    pub(super) push_receive: Signal<In, Bit>,
    pub(super) head: Signal<In, Bits<32>>,
    pub(super) address: Signal<In, Address>,
    pub(super) size: Signal<In, Size>,
    pub(super) key: Signal<In, Bits<32>>,
    pub(super) lane: Signal<In, Lane>,
    pub(super) fault: Signal<In, Bits<5>>,
    /// The send that is pushed finds no room.
    pub(super) overrun: Signal<Out, Bit>,

    pub(super) sends: DescriptorOut,
    pub(super) receives: DescriptorOut,
    /// That queue holds nothing, and offers nothing.
    pub(super) no_sends: Signal<Out, Bit>,
    pub(super) no_receives: Signal<Out, Bit>,
    /// But for what is pushed or taken.
    pub(super) at_rest: Signal<Out, Bit>,

    send_ring: Ring,
    receive_ring: Ring,
    words: LutRam<64, 5>,
    ranges: LutRam<57, 5>,
    verdicts: LutRam<8, 5>,
    /// Of the sends, and of the receives.
    fronts: [Front; 2],

    store: Signal<Local, Bit>,
    write_row: Signal<Local, Bits<5>>,
    read_row: Signal<Local, Bits<5>>,
    load_send: Signal<Local, Bit>,
    load_receive: Signal<Local, Bit>,
}

impl Descriptors {
    pub(super) fn new(config: &DmaConfig) -> Self {
        let depth = config.queue_depth();
        Self {
            send_ring: Ring::new(0, depth),
            receive_ring: Ring::new(1, depth),
            words: LutRam::new(2 * depth),
            ranges: LutRam::new(2 * depth),
            verdicts: LutRam::new(2 * depth),
            ..Self::default()
        }
    }
}

impl Logic for Descriptors {
    verilog_module!("dma_descriptors", "The queues of sends and of receives.");

    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            send_ring,
            receive_ring,
            words,
            ranges,
            verdicts
        );
        DescriptorOut::link(&mut self.sends, &mut self.fronts[0].oldest);
        DescriptorOut::link(&mut self.receives, &mut self.fronts[1].oldest);

        self.overrun.next = self.push_send.val() && self.send_ring.full.val();
        self.send_ring.push.next = self.push_send.val() && !self.send_ring.full.val();
        self.receive_ring.push.next = self.push_receive.val();
        self.store.next =
            self.push_receive.val() || (self.push_send.val() && !self.send_ring.full.val());
        self.write_row.next = self.receive_ring.tail.val();
        if self.push_send.val() {
            self.write_row.next = self.send_ring.tail.val();
        }
        self.words.write_enable.next = self.store.val();
        self.words.write_address.next = self.write_row.val();
        self.words.write_data.next =
            (bit_cast::<64, 32>(self.key.val()) << 32) | bit_cast::<64, 32>(self.head.val());
        self.ranges.write_enable.next = self.store.val();
        self.ranges.write_address.next = self.write_row.val();
        self.ranges.write_data.next =
            (bit_cast::<57, 29>(self.size.val()) << 28) | bit_cast::<57, 28>(self.address.val());
        self.verdicts.write_enable.next = self.store.val();
        self.verdicts.write_address.next = self.write_row.val();
        self.verdicts.write_data.next =
            (bit_cast::<8, 5>(self.fault.val()) << 3) | bit_cast::<8, 3>(self.lane.val());

        // A front never loads in two cycles running, so the sends wait for one at most.
        self.load_receive.next =
            !self.receive_ring.empty.val() && !self.fronts[1].oldest.tvalid.val();
        self.load_send.next = !self.send_ring.empty.val()
            && !self.fronts[0].oldest.tvalid.val()
            && !self.load_receive.val();
        self.read_row.next = self.send_ring.head.val();
        if self.load_receive.val() {
            self.read_row.next = self.receive_ring.head.val();
        }
        self.words.read_address.next = self.read_row.val();
        self.ranges.read_address.next = self.read_row.val();
        self.verdicts.read_address.next = self.read_row.val();
        self.send_ring.pop.next = self.load_send.val();
        self.receive_ring.pop.next = self.load_receive.val();
        self.fronts[0].load.next = self.load_send.val();
        self.fronts[1].load.next = self.load_receive.val();
        for k in 0..2 {
            self.fronts[k].clock.next = self.clock.val();
            self.fronts[k].words.next = self.words.read_data.val();
            self.fronts[k].range.next = self.ranges.read_data.val();
            self.fronts[k].verdict.next = self.verdicts.read_data.val();
        }

        self.no_sends.next = self.send_ring.empty.val() && !self.fronts[0].oldest.tvalid.val();
        self.no_receives.next =
            self.receive_ring.empty.val() && !self.fronts[1].oldest.tvalid.val();
        self.at_rest.next = !self.load_send.val() && !self.load_receive.val();
    }
}
