//! Keeps what one processor prints in a block RAM, and offers it a whole line at a time.
//!
//! It takes a byte in every cycle while it has room. Once it offers a line's first byte, it offers
//! each next one without a gap. A line that fills it is offered as far as it goes.

use super::BulletinOut;
use crate::fields::Topics;
use crate::prelude::*;
use crate::tile::ConsoleIn;

#[derive(LogicBlock, Default)]
pub(super) struct LineQueue {
    pub(super) clock: Signal<In, Domain>,
    /// Forgets everything.
    pub(super) clear: Signal<In, Bit>,
    /// Takes no more, and offers all that it has.
    pub(super) close: Signal<In, Bit>,
    pub(super) rank: Signal<In, Bits<10>>,
    pub(super) console: ConsoleIn,
    pub(super) text: BulletinOut,
    pub(super) empty: Signal<Out, Bit>,

    /// Each byte, and above it whether it is for standard error.
    bytes: Ram<9, 11>,
    /// These three have a bit more than an address, which tells full from empty.
    head: Reg<Bits<12>>,
    line_end: Reg<Bits<12>>,
    tail: Reg<Bits<12>>,
    offering: Reg<Bit>,

    full: Signal<Local, Bit>,
    has_line: Signal<Local, Bit>,
    push: Signal<Local, Bit>,
    advance: Signal<Local, Bit>,
    topic: Topics,
}

impl Logic for LineQueue {
    verilog_module!("line_queue", "Gathers a processor's output into lines.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, head, line_end, tail, offering);
        clock!(self, clock, bytes);
        self.full.next = (self.head.q.val() ^ self.tail.q.val()) == 0x800;
        self.has_line.next = self.head.q.val() != self.line_end.q.val();
        self.empty.next = self.head.q.val() == self.tail.q.val() && !self.offering.q.val();

        self.console.tready.next = !self.full.val() && !self.close.val();
        self.push.next = self.console.tvalid.val() && self.console.tready.val();
        self.bytes.write_enable.next = self.push.val();
        self.bytes.write_address.next = self.tail.q.val().get_bits::<11>(0);
        self.bytes.write_data.next =
            bit_cast::<9, 8>(self.console.tdata.val()).replace_bit(8, self.console.tuser.val());
        if self.push.val() {
            self.tail.d.next = self.tail.q.val() + 1;
            if self.console.tdata.val() == 10 {
                self.line_end.d.next = self.tail.q.val() + 1;
            }
        } else if self.close.val() || (self.full.val() && !self.has_line.val()) {
            self.line_end.d.next = self.tail.q.val();
        }

        self.advance.next = !self.offering.q.val() || self.text.tready.val();
        self.bytes.read_enable.next = self.advance.val() && self.has_line.val();
        self.bytes.read_address.next = self.head.q.val().get_bits::<11>(0);
        if self.advance.val() {
            self.offering.d.next = self.has_line.val();
            if self.has_line.val() {
                self.head.d.next = self.head.q.val() + 1;
            }
        }
        self.text.tvalid.next = self.offering.q.val();
        self.text.tdata.next = 0.into();
        self.text
            .tdata
            .next
            .set_value_bulletin_rank(self.rank.val());
        self.text
            .tdata
            .next
            .set_value_bulletin_value(self.bytes.read_data.val().get_bits::<8>(0));
        if self.bytes.read_data.val().get_bit(8) {
            self.text
                .tdata
                .next
                .set_value_bulletin_topic(self.topic.error.val());
        } else {
            self.text
                .tdata
                .next
                .set_value_bulletin_topic(self.topic.out.val());
        }

        if self.clear.val() {
            self.head.d.next = 0.into();
            self.line_end.d.next = 0.into();
            self.tail.d.next = 0.into();
            self.offering.d.next = false;
        }
    }
}
