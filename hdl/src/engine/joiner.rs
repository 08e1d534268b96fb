//! Makes a word with fewer than four bytes its message's last.
//!
//! When the MPE truncates, it gives the bytes that fit at once, and the last word only when the
//! sender has done. This holds such bytes back until then, and delays no other word.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Joiner {
    pub(super) clock: Signal<In, Domain>,
    /// The next three are a word from the MPE.
    pub(super) arrives: Signal<In, Bit>,
    pub(super) tdata: Signal<In, Bits<32>>,
    pub(super) tkeep: Signal<In, Bits<4>>,
    pub(super) tlast: Signal<In, Bit>,
    /// The next two, with `tlast`, are a word for the kernel.
    pub(super) write: Signal<Out, Bit>,
    pub(super) joined_tdata: Signal<Out, Bits<32>>,
    pub(super) joined_tkeep: Signal<Out, Bits<4>>,
    bytes: Reg<Bits<32>>,
    /// Zero unless it holds some.
    keep: Reg<Bits<4>>,
}

impl Logic for Joiner {
    verilog_module!("joiner", "Makes a partial word its message's last.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, bytes, keep);
        self.write.next = self.arrives.val() && (self.tlast.val() || self.tkeep.val().all());
        self.joined_tdata.next = self.tdata.val();
        self.joined_tkeep.next = self.tkeep.val();
        if self.keep.q.val().any() {
            self.joined_tdata.next = self.bytes.q.val();
            self.joined_tkeep.next = self.keep.q.val();
        }
        if self.write.val() {
            self.keep.d.next = 0.into();
        } else if self.arrives.val() {
            self.bytes.d.next = self.joined_tdata.val();
            self.keep.d.next = self.joined_tkeep.val();
        }
    }
}
