//! Gathers received words into runs, so that the processor copies many for one look.
//!
//! A run is up to 32 words of one lane, of which only the newest can be partial or last.

use crate::cells::Fifo;
use crate::mpe::ports::ReceiveDataIn;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Run {
    pub(super) clock: Signal<In, Domain>,
    pub(super) data: ReceiveDataIn,
    /// A `port_run` word.
    pub(super) summary: Signal<Out, Bits<32>>,
    pub(super) any: Signal<Out, Bit>,
    pub(super) word: Signal<Out, Bits<32>>,
    pub(super) remove: Signal<In, Bit>,
    words: Fifo<32>,
    /// The newest word's fields of `summary`.
    newest: Reg<Bits<32>>,
    fields: Signal<Local, Bits<32>>,
}

impl Run {
    pub(super) fn new() -> Self {
        Self {
            words: Fifo::new(32),
            ..Self::default()
        }
    }
}

impl Logic for Run {
    verilog_module!("word_run", "Gathers received words into runs of one lane.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, newest);
        clock!(self, clock, words);
        self.data.tready.next = self.words.empty.val()
            || (!self.words.full.val()
                && self.newest.q.val().get_value_port_run_lane() == self.data.tid.val()
                && self.newest.q.val().get_value_port_run_keep().get_bit(3)
                && !self.newest.q.val().get_value_port_run_last());
        self.words.write.next = self.data.tvalid.val() && self.data.tready.val();
        self.words.write_data.next = self.data.tdata.val();
        self.words.read.next = self.remove.val();

        self.fields.next = 0.into();
        self.fields
            .next
            .set_value_port_run_lane(self.data.tid.val());
        self.fields
            .next
            .set_value_port_run_last(self.data.tlast.val());
        self.fields
            .next
            .set_value_port_run_keep(self.data.tkeep.val());
        self.fields
            .next
            .set_value_port_run_outcome(self.data.outcome.val());
        self.fields
            .next
            .set_value_port_run_truncated(self.data.truncated.val());
        if self.data.tvalid.val() && self.data.tready.val() {
            self.newest.d.next = self.fields.val();
        }
        self.summary.next = self.newest.q.val();
        self.summary
            .next
            .set_value_port_run_words(self.words.level.val());
        self.any.next = !self.words.empty.val();
        self.word.next = self.words.read_data.val();
    }
}
