//! Remembers one input's latest receive. Each change shows in the cycle after its cause.

use super::ReceiveStatus;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Ledger {
    pub(super) clock: Signal<In, Domain>,
    pub(super) vacant: Signal<In, Bit>,
    /// The MPE takes the receive that the next four describe.
    pub(super) post: Signal<In, Bit>,
    pub(super) wanted_source: Signal<In, Bits<10>>,
    pub(super) wanted_tag: Signal<In, Bits<24>>,
    pub(super) wants_any_source: Signal<In, Bit>,
    pub(super) wants_any_tag: Signal<In, Bit>,
    /// The next two are its message's.
    pub(super) matched: Signal<In, Bit>,
    pub(super) sender: Signal<In, Bits<10>>,
    pub(super) key: Signal<In, Bits<32>>,
    /// The MPE ends it as truncated.
    pub(super) cut: Signal<In, Bit>,
    pub(super) status: ReceiveStatus,
    source: Reg<Bits<10>>,
    tag: Reg<Bits<24>>,
    any_source: Reg<Bit>,
    any_tag: Reg<Bit>,
    truncated: Reg<Bit>,
}

impl Logic for Ledger {
    verilog_module!("ledger", "Remembers one input's latest receive.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, source, tag, any_source, any_tag, truncated);
        if self.post.val() {
            self.source.d.next = self.wanted_source.val();
            self.tag.d.next = self.wanted_tag.val();
            self.any_source.d.next = self.wants_any_source.val();
            self.any_tag.d.next = self.wants_any_tag.val();
            self.truncated.d.next = false;
        }
        if self.matched.val() {
            self.source.d.next = self.sender.val();
            self.tag.d.next = self.key.val().get_value_key_tag();
            self.any_source.d.next = false;
            self.any_tag.d.next = false;
        }
        if self.cut.val() {
            self.truncated.d.next = true;
        }
        self.status.posted.next = !self.vacant.val();
        self.status.source.next = self.source.q.val();
        self.status.tag.next = self.tag.q.val();
        self.status.any_source.next = self.any_source.q.val();
        self.status.any_tag.next = self.any_tag.q.val();
        self.status.truncated.next = self.truncated.q.val();
    }
}
