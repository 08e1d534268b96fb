//! Holds the payload that has arrived: two pages for each lane, and the buffers.
//!
//! It takes a beat in every cycle, which can be read in the next. Beats that nothing was opened
//! for are dropped. A buffered message is read where it lies.

use super::Buffer;
use super::place::{Place, buffer_words};
use super::pool::Pool;
use super::wires::{ArrivalOut, BeatIn, SpotIn};
use crate::mpe::ports::{Lane, Lanes};
use crate::mpe::{Index, LANE_PAGES, MpeConfig, PAGE_WORDS, WordBytes};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Inbox {
    pub(super) clock: Signal<In, Domain>,
    /// The beats from the next cycle on are for `lane`, or for the `spare` buffer.
    pub(super) open_lane: Signal<In, Bit>,
    pub(super) lane: Signal<In, Lane>,
    pub(super) open_buffer: Signal<In, Bit>,
    pub(super) spare: Signal<Out, Buffer>,
    pub(super) buffer_free: Signal<Out, Bit>,
    pub(super) buffering: Signal<Out, Bit>,
    /// The page that each lane fills next.
    pub(super) pages: Signal<In, Lanes>,
    pub(super) beat: BeatIn,
    pub(super) arrival: ArrivalOut,

    /// Reads the word at `spot`, which `word` gives from the next cycle on.
    pub(super) spot: SpotIn,
    pub(super) read: Signal<In, Bit>,
    pub(super) word: Signal<Out, Bits<32>>,
    /// Where the message at `spot` ends, if it has.
    pub(super) last_index: Signal<Out, Index>,
    pub(super) last_bytes: Signal<Out, WordBytes>,
    /// The message at `spot` has been read, so its buffer is free.
    pub(super) finished: Signal<In, Bit>,

    words: Ram<32, 13>,
    /// The index of a message's last word, above the bytes in it.
    ends: LutRam<9, 7>,
    writing: Place,
    reading: Place,
    pool: Pool<64, 6>,
    to_lane: Reg<Bit>,
    to_buffer: Reg<Bit>,
    target: Reg<Lane>,
    buffer: Reg<Buffer>,
    index: Reg<Index>,
    freeing: Reg<Bit>,
    freed: Reg<Buffer>,
    storing: Signal<Local, Bit>,
    buffer_mask: Parameter<Buffer>,
    lane_mask: Parameter<Lane>,
}

impl Inbox {
    pub(super) fn new(config: &MpeConfig) -> Self {
        let lane_words = config.lanes * LANE_PAGES * PAGE_WORDS;
        Self {
            words: Ram::new(lane_words + config.buffers * buffer_words(config)),
            ends: LutRam::new(config.lanes + config.buffers),
            writing: Place::new(config),
            reading: Place::new(config),
            pool: Pool::new(config.buffers),
            buffer_mask: Parameter::of(config.buffers.next_power_of_two() - 1),
            lane_mask: Parameter::of(config.lanes.next_power_of_two() - 1),
            ..Self::default()
        }
    }
}

impl Logic for Inbox {
    verilog_module!("mpe_inbox", "Holds the payload that has arrived.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, to_lane, to_buffer, target, buffer, index, freeing, freed
        );
        clock!(self, clock, words, ends, pool);
        self.pool.take.next = self.open_buffer.val();
        self.pool.give_back.next = self.freeing.q.val();
        self.pool.given.next = self.freed.q.val();
        self.freeing.d.next = self.finished.val() && self.spot.buffered.val();
        self.freed.d.next = self.spot.buffer.val() & self.buffer_mask.val();
        self.spare.next = self.pool.spare.val();
        self.buffer_free.next = self.pool.available.val();
        self.buffering.next = self.to_buffer.q.val();

        self.writing.spot.lane.next = self.target.q.val();
        self.writing.spot.page.next = self.pages.val().get_bit(self.target.q.val().index());
        self.writing.spot.buffered.next = self.to_buffer.q.val();
        self.writing.spot.buffer.next = self.buffer.q.val();
        self.writing.spot.index.next = self.index.q.val();
        self.storing.next =
            self.beat.valid.val() && (self.to_lane.q.val() || self.to_buffer.q.val());
        self.words.write_enable.next = self.storing.val();
        self.words.write_address.next = self.writing.word.val();
        self.words.write_data.next = self.beat.data.val();
        self.ends.write_enable.next = self.storing.val();
        self.ends.write_address.next = self.writing.record.val();
        self.ends.write_data.next =
            (bit_cast::<9, 6>(self.index.q.val()) << 3) | bit_cast::<9, 3>(self.beat.bytes.val());

        self.arrival.active.next = self.to_lane.q.val();
        self.arrival.lane.next = self.target.q.val();
        self.arrival.index.next = self.index.q.val();
        self.arrival.ends.next =
            self.to_lane.q.val() && self.beat.valid.val() && self.beat.last.val();
        self.arrival.fills.next = self.to_lane.q.val()
            && self.beat.valid.val()
            && !self.beat.last.val()
            && self.index.q.val().all();
        if self.storing.val() {
            self.index.d.next = self.index.q.val() + 1;
            if self.beat.last.val() || self.index.q.val().all() {
                self.index.d.next = 0.into();
                self.to_lane.d.next = false;
                self.to_buffer.d.next = false;
            }
        }
        if self.open_lane.val() {
            self.to_lane.d.next = true;
            self.target.d.next = self.lane.val() & self.lane_mask.val();
        }
        if self.open_buffer.val() {
            self.to_buffer.d.next = true;
            self.buffer.d.next = self.pool.spare.val();
        }

        SpotIn::link(&mut self.spot, &mut self.reading.spot);
        self.words.read_enable.next = self.read.val();
        self.words.read_address.next = self.reading.word.val();
        self.word.next = self.words.read_data.val();
        self.ends.read_address.next = self.reading.record.val();
        self.last_index.next = self.ends.read_data.val().get_bits::<6>(3);
        self.last_bytes.next = self.ends.read_data.val().get_bits::<3>(0);
    }
}
