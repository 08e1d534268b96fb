//! Holds the payload that has arrived: two pages for each lane, and the buffers.
//!
//! It takes a beat in every cycle, which can be read in the next. Beats that nothing was opened
//! for are dropped. A buffered message is read where it lies.

use super::Buffer;
use super::place::{Place, buffer_words};
use super::pool::Pool;
use super::wires::{BeatIn, SpotIn, WordIn, WordOut};
use crate::mpe::ports::{Lane, Lanes};
use crate::mpe::{LANE_PAGES, MpeConfig, PAGE_WORDS};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Inbox {
    pub(super) clock: Signal<In, Domain>,
    /// The beats from the next cycle on are for `lane`, if it is then `filling`, or with
    /// `open_buffer` for the `spare` buffer.
    pub(super) opening: Signal<In, Bit>,
    pub(super) lane: Signal<In, Lane>,
    pub(super) filling: Signal<In, Bit>,
    pub(super) open_buffer: Signal<In, Bit>,
    pub(super) spare: Signal<Out, Buffer>,
    pub(super) buffer_free: Signal<Out, Bit>,
    pub(super) buffering: Signal<Out, Bit>,
    /// The page that each lane fills next.
    pub(super) pages: Signal<In, Lanes>,
    pub(super) beat: BeatIn,
    pub(super) payload: WordIn,

    /// Reads the word at `spot`, which `word` gives from the next cycle on.
    pub(super) spot: SpotIn,
    pub(super) read: Signal<In, Bit>,
    pub(super) word: WordOut,
    /// That word is its message's last and moves on, so its buffer is free.
    pub(super) finished: Signal<In, Bit>,

    /// A word's data, and above it `tail`, `hollow` and `last`, in a block RAM's spare bits.
    words: Ram<36, 13>,
    writing: Place,
    reading: Place,
    pool: Pool<64, 6>,
    to_buffer: Reg<Bit>,
    target: Reg<Lane>,
    buffer: Reg<Buffer>,
    /// Where `word` was read from.
    from_buffer: Reg<Bit>,
    read_buffer: Reg<Buffer>,
    freeing: Reg<Bit>,
    freed: Reg<Buffer>,
    buffer_mask: Parameter<Buffer>,
    lane_mask: Parameter<Lane>,
}

impl Inbox {
    pub(super) fn new(config: &MpeConfig) -> Self {
        let lane_words = config.lanes * LANE_PAGES * PAGE_WORDS;
        Self {
            words: Ram::new(lane_words + config.buffers * buffer_words(config)),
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
        dff_setup!(self, clock, to_buffer, target, buffer);
        dff_setup!(self, clock, from_buffer, read_buffer, freeing, freed);
        clock!(self, clock, words, pool);
        self.pool.take.next = self.open_buffer.val();
        self.pool.give_back.next = self.freeing.q.val();
        self.pool.given.next = self.freed.q.val();
        self.spare.next = self.pool.spare.val();
        self.buffer_free.next = self.pool.available.val();
        self.buffering.next = self.to_buffer.q.val();

        self.to_buffer.d.next = self.open_buffer.val()
            || (self.to_buffer.q.val() && !(self.beat.valid.val() && self.beat.closes.val()));
        if self.opening.val() {
            self.target.d.next = self.lane.val() & self.lane_mask.val();
            self.buffer.d.next = self.pool.spare.val();
        }
        self.writing.spot.lane.next = self.target.q.val();
        self.writing.spot.position.next = bit_cast::<7, 6>(self.beat.index.val())
            .replace_bit(6, self.pages.val().get_bit(self.target.q.val().index()));
        self.writing.spot.buffered.next = self.to_buffer.q.val();
        self.writing.spot.buffer.next = self.buffer.q.val();
        self.words.write_enable.next =
            self.beat.valid.val() && (self.filling.val() || self.to_buffer.q.val());
        self.words.write_address.next = self.writing.word.val();
        self.words.write_data.next = (bit_cast::<36, 32>(self.payload.data.val())
            | (bit_cast::<36, 2>(self.payload.tail.val()) << 32))
            .replace_bit(34, self.payload.hollow.val())
            .replace_bit(35, self.payload.last.val());

        SpotIn::link(&mut self.spot, &mut self.reading.spot);
        self.words.read_enable.next = self.read.val();
        self.words.read_address.next = self.reading.word.val();
        self.word.data.next = self.words.read_data.val().get_bits::<32>(0);
        self.word.tail.next = self.words.read_data.val().get_bits::<2>(32);
        self.word.hollow.next = self.words.read_data.val().get_bit(34);
        self.word.last.next = self.words.read_data.val().get_bit(35);
        if self.read.val() {
            self.from_buffer.d.next = self.spot.buffered.val();
            self.read_buffer.d.next = self.spot.buffer.val() & self.buffer_mask.val();
        }
        self.freeing.d.next = self.finished.val() && self.from_buffer.q.val();
        self.freed.d.next = self.read_buffer.q.val();
    }
}
