//! Small blocks that supply what a kernel's ports leave out. None delays a word.

use crate::prelude::*;

/// Ends the messages of an output that has no `tlast`, by counting their bytes.
#[derive(LogicBlock, Default)]
pub struct Framer {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// The bytes of each message. It is constant after reset.
    pub length: Signal<In, Bits<32>>,
    /// The output's.
    pub tvalid: Signal<In, Bit>,
    /// The output's.
    pub tready: Signal<In, Bit>,
    /// The bytes of this word that belong to the message.
    pub tkeep: Signal<Out, Bits<4>>,
    /// This word is the message's last.
    pub tlast: Signal<Out, Bit>,
    /// The bytes before this word.
    sent: Reg<Bits<32>>,
    left: Signal<Local, Bits<32>>,
}

impl Logic for Framer {
    verilog_module!("framer", "Ends messages by counting their bytes.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, sent);
        self.left.next = self.length.val() - self.sent.q.val();
        self.tlast.next = self.left.val() <= 4;
        self.tkeep.next = 15.into();
        if self.left.val() < 4 {
            self.tkeep.next = !(bits::<4>(15) << self.left.val().get_bits::<2>(0));
        }
        if self.tvalid.val() && self.tready.val() {
            self.sent.d.next = self.sent.q.val() + 4;
            if self.tlast.val() {
                self.sent.d.next = 0.into();
            }
        }
    }
}

/// Keeps words without bytes from an input that has neither `tkeep` nor `tlast`.
#[derive(LogicBlock, Default)]
pub struct Sieve {
    /// The shell's.
    pub tvalid: Signal<In, Bit>,
    /// The shell's.
    pub tready: Signal<Out, Bit>,
    /// The shell's.
    pub tkeep: Signal<In, Bits<4>>,
    /// For the kernel.
    pub kernel_tvalid: Signal<Out, Bit>,
    /// From the kernel.
    pub kernel_tready: Signal<In, Bit>,
}

impl Logic for Sieve {
    verilog_module!("sieve", "Drops the words that have no bytes.");

    #[hdl_gen]
    fn update(&mut self) {
        self.kernel_tvalid.next = self.tvalid.val() && self.tkeep.val().any();
        self.tready.next =
            self.kernel_tready.val() || (self.tvalid.val() && !self.tkeep.val().any());
    }
}

/// Holds a kernel's `error` from the next cycle until reset.
#[derive(LogicBlock, Default)]
pub struct Alarm {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// The kernel's.
    pub error: Signal<In, Bit>,
    /// It has been high.
    pub failed: Signal<Out, Bit>,
    /// Nothing changes until an input does.
    pub at_rest: Signal<Out, Bit>,
    raised: Reg<Bit>,
}

impl Logic for Alarm {
    verilog_module!("alarm", "Holds a kernel's error until reset.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, raised);
        self.raised.d.next = self.raised.q.val() || self.error.val();
        self.failed.next = self.raised.q.val();
        self.at_rest.next = self.raised.q.val() || !self.error.val();
    }
}
