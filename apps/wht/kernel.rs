//! A streaming Walsh-Hadamard transform, as a pipeline of butterflies with delay feedback.
//!
//! It answers each message of 32-bit integers with one as long. Bit `k` of the tag asks for the
//! butterflies between points 2^k apart, and the length must be a multiple of twice that.

use rankwire_hdl::engine::{MessageIn, MessageOut};
use rankwire_hdl::prelude::*;

/// The bits of an index along which it can transform.
const STAGES: usize = 14;

/// The block that rankwire makes a rank.
pub fn kernel() -> Transform {
    Transform {
        stages: (0..STAGES).map(Stage::new).collect(),
        ..Transform::default()
    }
}

/// Takes and gives a word in each cycle, and takes no new message until its answer has left.
#[derive(LogicBlock, Default)]
pub struct Transform {
    clock: Signal<In, Domain>,
    inputs: [MessageIn; 1],
    inputs_0_source: Signal<In, Bits<10>>,
    outputs: [MessageOut; 1],
    outputs_0_destination: Signal<Out, Bits<10>>,
    idle: Signal<Out, Bit>,
    stages: Vec<Stage>,
    /// It has a message's envelope, and that message has more words to come.
    busy: Reg<Bit>,
    open: Reg<Bit>,
    client: Reg<Bits<10>>,
    tag: Reg<Bits<24>>,
    length: Reg<Bits<32>>,
    /// The bytes of the answer that have yet to leave.
    left: Reg<Bits<32>>,
    /// These pass from stage to stage.
    valid: Signal<Local, Bit>,
    word: Signal<Local, Bits<32>>,
    still: Signal<Local, Bit>,
}

impl Logic for Transform {
    verilog_module!("transform", "A streaming Walsh-Hadamard transform.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, busy, open, client, tag, length, left);
        self.inputs[0].tready.next = self.open.q.val() && self.stages[0].takes.val();
        self.valid.next = self.open.q.val() && self.inputs[0].tvalid.val();
        self.word.next = self.inputs[0].tdata.val();
        self.still.next = self.busy.q.val() || !self.inputs[0].tvalid.val();
        for k in 0..self.stages.len() {
            self.stages[k].clock.next = self.clock.val();
            self.stages[k].enabled.next = self.tag.q.val().get_bit(k);
            self.stages[k].offered.next = self.valid.val();
            self.stages[k].incoming.next = self.word.val();
            self.stages[k].taken.next = self.outputs[0].tready.val();
            self.valid.next = self.stages[k].offers.val();
            self.word.next = self.stages[k].outgoing.val();
            self.still.next = self.still.val() && self.stages[k].still.val();
        }
        for k in 1..self.stages.len() {
            self.stages[k - 1].taken.next = self.stages[k].takes.val();
        }
        self.idle.next = self.still.val();

        self.outputs[0].tvalid.next = self.valid.val();
        self.outputs[0].tdata.next = self.word.val();
        self.outputs[0].tkeep.next = 15.into();
        self.outputs[0].tlast.next = self.left.q.val() == 4;
        self.outputs[0].length.next = self.length.q.val();
        self.outputs[0].tag.next = self.tag.q.val();
        self.outputs_0_destination.next = self.client.q.val();
        if self.valid.val() && self.outputs[0].tready.val() {
            self.left.d.next = self.left.q.val() - 4;
            self.busy.d.next = !self.outputs[0].tlast.val();
        }
        if self.inputs[0].tvalid.val() && !self.busy.q.val() {
            self.busy.d.next = true;
            self.open.d.next = true;
            self.client.d.next = self.inputs_0_source.val();
            self.tag.d.next = self.inputs[0].tag.val();
            self.length.d.next = self.inputs[0].length.val();
            self.left.d.next = self.inputs[0].length.val();
        } else if self.inputs[0].tvalid.val() && self.inputs[0].tready.val() {
            self.open.d.next = !self.inputs[0].tlast.val();
        }
    }
}

/// The butterflies between points `distance` apart, with a register at its output.
///
/// The first half of each run of points goes into a queue. Each of the second half meets its partner
/// from there: the sum leaves, and the difference takes the partner's place, to leave while the next
/// run begins.
#[derive(LogicBlock, Default)]
struct Stage {
    clock: Signal<In, Domain>,
    /// Otherwise points pass unchanged.
    enabled: Signal<In, Bit>,
    offered: Signal<In, Bit>,
    incoming: Signal<In, Bits<32>>,
    takes: Signal<Out, Bit>,
    offers: Signal<Out, Bit>,
    outgoing: Signal<Out, Bits<32>>,
    taken: Signal<In, Bit>,
    /// Nothing moves in this cycle.
    still: Signal<Out, Bit>,

    queue: Ram<32, STAGES>,
    /// The place in its run of the next point to come, and that of the oldest in the queue.
    count: Reg<Bits<STAGES>>,
    head: Reg<Bits<STAGES>>,
    /// The queue begins with differences.
    draining: Reg<Bit>,
    /// The oldest word was written in the last cycle, too late for the RAM to give it.
    is_fresh: Reg<Bit>,
    fresh: Reg<Bits<32>>,
    valid: Reg<Bit>,
    word: Reg<Bits<32>>,
    oldest: Signal<Local, Bits<32>>,
    has_room: Signal<Local, Bit>,
    enters: Signal<Local, Bit>,
    pairs: Signal<Local, Bit>,
    distance: Parameter<Bits<STAGES>>,
    /// One less.
    mask: Parameter<Bits<STAGES>>,
}

impl Stage {
    fn new(bit: usize) -> Self {
        Self {
            queue: Ram::new(1 << bit),
            distance: Parameter::of(1_usize << bit),
            mask: Parameter::of((1_usize << bit) - 1),
            ..Self::default()
        }
    }
}

impl Logic for Stage {
    verilog_module!("stage", "The butterflies of one bit.", |stage| stage
        .distance
        .val()
        .index()
        .to_string());

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, count, head, draining, is_fresh, fresh, valid, word
        );
        clock!(self, clock, queue);
        self.offers.next = self.valid.q.val();
        self.outgoing.next = self.word.q.val();
        self.oldest.next = self.queue.read_data.val();
        if self.is_fresh.q.val() {
            self.oldest.next = self.fresh.q.val();
        }

        // A point enters only while a difference can leave, so it never finds the queue full.
        self.has_room.next = self.taken.val() || !self.valid.q.val();
        self.takes.next = self.has_room.val();
        self.enters.next = self.offered.val() && self.has_room.val();
        self.pairs.next = (self.count.q.val() & self.distance.val()).any();
        self.still.next = !self.has_room.val()
            || !(self.offered.val() || self.valid.q.val() || self.draining.q.val());
        self.queue.write_enable.next = self.enters.val() && self.enabled.val();
        self.queue.write_address.next = self.count.q.val() & self.mask.val();
        self.queue.write_data.next = self.incoming.val();
        if self.queue.write_enable.val() {
            self.count.d.next = (self.count.q.val() + 1) & (self.distance.val() | self.mask.val());
        }
        if self.has_room.val() {
            self.valid.d.next = self.offered.val() && !self.enabled.val();
            self.word.d.next = self.incoming.val();
            if self.draining.q.val() || (self.offered.val() && self.pairs.val()) {
                self.valid.d.next = true;
                self.word.d.next = self.oldest.val();
                self.head.d.next = (self.head.q.val() + 1) & self.mask.val();
                if self.head.q.val() == self.mask.val() {
                    self.draining.d.next = !self.draining.q.val();
                }
                if !self.draining.q.val() {
                    self.word.d.next = self.oldest.val() + self.incoming.val();
                    self.queue.write_data.next = self.oldest.val() - self.incoming.val();
                }
            }
        }

        self.queue.read_enable.next = true;
        self.queue.read_address.next = self.head.d.val();
        self.is_fresh.d.next =
            self.queue.write_enable.val() && self.queue.write_address.val() == self.head.d.val();
        self.fresh.d.next = self.queue.write_data.val();
    }
}
