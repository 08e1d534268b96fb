//! Sends each packet as a frame, and keeps it until it is acknowledged: go-back-N.
//!
//! A frame begins as soon as its packet does, and follows the one before without a gap.

use super::{ADDRESS_BITS, BeatIn, BridgeConfig, COUNT_BITS};
use crate::cells::Fifo;
use crate::prelude::*;
use crate::stream::PacketOut;

/// The most packets that are not acknowledged: half of what `SEQUENCE` can tell apart.
const WINDOW: usize = 32;

#[derive(LogicBlock, Default)]
pub(super) struct Replay {
    pub(super) clock: Signal<In, Domain>,
    pub(super) admitted: BeatIn,
    pub(super) is_reply: Signal<In, Bit>,
    /// The words that it holds.
    pub(super) kept: Signal<Out, Bits<COUNT_BITS>>,
    /// The packet that the other end expects next.
    pub(super) expected: Signal<In, Bits<6>>,
    /// Packets may be sent.
    pub(super) joined: Signal<In, Bit>,
    /// A pulse: go back to the oldest packet, after this frame.
    pub(super) go_back: Signal<In, Bit>,
    /// The rest of a header, and whether that is worth a frame of its own.
    pub(super) status: Signal<In, Bits<32>>,
    pub(super) urgent: Signal<In, Bit>,
    /// It leaves in this cycle.
    pub(super) told: Signal<Out, Bit>,
    pub(super) frames: PacketOut,
    /// Some packet has been sent, and is not acknowledged.
    pub(super) awaiting: Signal<Out, Bit>,
    /// A pulse: one has been.
    pub(super) released: Signal<Out, Bit>,

    /// Each with its `tlast` and its channel.
    words: Ram<34, ADDRESS_BITS>,
    /// Where each packet that has been sent ends.
    ends: Fifo<COUNT_BITS>,
    written: Reg<Bits<COUNT_BITS>>,
    read: Reg<Bits<COUNT_BITS>>,
    freed: Reg<Bits<COUNT_BITS>>,
    /// The RAM shows the word before `read`.
    loaded: Reg<Bit>,
    /// The numbers of the packet at `freed`, of the one to go next, and of the first never sent.
    oldest: Reg<Bits<6>>,
    current: Reg<Bits<6>>,
    fresh: Reg<Bits<6>>,
    within: Reg<Bit>,
    going_back: Reg<Bit>,
    has_packet: Signal<Local, Bit>,
    takes: Signal<Local, Bit>,
}

impl Replay {
    pub(super) fn new(config: &BridgeConfig) -> Self {
        Self {
            words: Ram::new(config.queue_words()),
            ends: Fifo::new(WINDOW),
            ..Self::default()
        }
    }
}

impl Logic for Replay {
    verilog_module!("replay", "Sends packets until they are acknowledged.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, written, read, freed, loaded);
        dff_setup!(self, clock, oldest, current, fresh, within, going_back);
        clock!(self, clock, words, ends);
        self.words.write_enable.next = self.admitted.tvalid.val();
        self.words.write_address.next = bit_cast::<ADDRESS_BITS, COUNT_BITS>(self.written.q.val());
        self.words.write_data.next = bit_cast::<34, 32>(self.admitted.tdata.val())
            .replace_bit(32, self.admitted.tlast.val())
            .replace_bit(33, self.is_reply.val());
        if self.admitted.tvalid.val() {
            self.written.d.next = self.written.q.val() + 1;
        }
        self.kept.next = self.written.q.val() - self.freed.q.val();

        self.has_packet.next = self.loaded.q.val()
            && self.joined.val()
            && (self.current.q.val() != self.fresh.q.val() || !self.ends.full.val());
        self.frames.tvalid.next =
            (self.has_packet.val() || self.urgent.val()) && !self.going_back.q.val();
        self.frames.tlast.next = !self.has_packet.val();
        self.frames.tdata.next = self.status.val();
        if self.has_packet.val() {
            self.frames
                .tdata
                .next
                .set_value_frame_sequence(self.current.q.val());
            self.frames
                .tdata
                .next
                .set_value_frame_channel(self.words.read_data.val().get_bit(33));
        }
        if self.within.q.val() {
            self.frames.tvalid.next = self.loaded.q.val();
            self.frames.tlast.next = self.words.read_data.val().get_bit(32);
            self.frames.tdata.next = self.words.read_data.val().get_bits::<32>(0);
        }
        self.told.next =
            self.frames.tvalid.val() && self.frames.tready.val() && !self.within.q.val();
        self.takes.next = self.loaded.q.val() && self.frames.tready.val() && self.within.q.val();
        if self.frames.tvalid.val() && self.frames.tready.val() {
            self.within.d.next = !self.frames.tlast.val();
        }
        self.ends.write.next = false;
        self.ends.write_data.next = self.read.q.val();
        if self.takes.val() && self.frames.tlast.val() {
            self.current.d.next = self.current.q.val() + 1;
            if self.current.q.val() == self.fresh.q.val() {
                self.ends.write.next = true;
                self.fresh.d.next = self.fresh.q.val() + 1;
            }
        }

        self.words.read_address.next = bit_cast::<ADDRESS_BITS, COUNT_BITS>(self.read.q.val());
        self.words.read_enable.next = false;
        if self.takes.val() || !self.loaded.q.val() {
            self.loaded.d.next = false;
            if self.read.q.val() != self.written.q.val() {
                self.words.read_enable.next = true;
                self.read.d.next = self.read.q.val() + 1;
                self.loaded.d.next = true;
            }
        }

        // A packet that is being sent again must not be overwritten, acknowledged or not.
        self.released.next = self.oldest.q.val() != self.expected.val()
            && self.oldest.q.val() != self.current.q.val();
        self.ends.read.next = self.released.val();
        self.awaiting.next = !self.ends.empty.val();
        if self.released.val() {
            self.oldest.d.next = self.oldest.q.val() + 1;
            self.freed.d.next = self.ends.read_data.val();
        } else if self.going_back.q.val() && !self.within.q.val() {
            self.going_back.d.next = false;
            self.current.d.next = self.oldest.q.val();
            self.read.d.next = self.freed.q.val();
            self.loaded.d.next = false;
        }
        if self.go_back.val() {
            self.going_back.d.next = true;
        }
    }
}
