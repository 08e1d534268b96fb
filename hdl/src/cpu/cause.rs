//! Names the reasons for a trap, and turns one into its value of `mcause`. Combinational.

use crate::prelude::*;
use rankwire_protocol::machine::Cause;

/// [`Cause`] as a signal.
#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
pub(super) enum Exception {
    MisalignedFetch,
    FetchFault,
    Illegal,
    Breakpoint,
    MisalignedLoad,
    LoadFault,
    MisalignedStore,
    StoreFault,
    EnvironmentCall,
    StackOverflow,
    Interrupt,
}

#[derive(LogicBlock)]
pub(super) struct CauseTable {
    pub(super) exception: Signal<In, Exception>,
    pub(super) mcause: Signal<Out, Bits<32>>,
    misaligned_fetch: Constant<Bits<32>>,
    fetch_fault: Constant<Bits<32>>,
    illegal: Constant<Bits<32>>,
    breakpoint: Constant<Bits<32>>,
    misaligned_load: Constant<Bits<32>>,
    load_fault: Constant<Bits<32>>,
    misaligned_store: Constant<Bits<32>>,
    store_fault: Constant<Bits<32>>,
    environment_call: Constant<Bits<32>>,
    stack_overflow: Constant<Bits<32>>,
    interrupt: Constant<Bits<32>>,
}

impl Default for CauseTable {
    fn default() -> Self {
        let value = |cause: Cause| Constant::new(cause.mcause().to_bits());
        Self {
            exception: Signal::default(),
            mcause: Signal::default(),
            misaligned_fetch: value(Cause::MisalignedFetch),
            fetch_fault: value(Cause::FetchFault),
            illegal: value(Cause::IllegalInstruction),
            breakpoint: value(Cause::Breakpoint),
            misaligned_load: value(Cause::MisalignedLoad),
            load_fault: value(Cause::LoadFault),
            misaligned_store: value(Cause::MisalignedStore),
            store_fault: value(Cause::StoreFault),
            environment_call: value(Cause::EnvironmentCall),
            stack_overflow: value(Cause::StackOverflow),
            interrupt: value(Cause::ExternalInterrupt),
        }
    }
}

impl Logic for CauseTable {
    verilog_module!("cause_table", "The value of mcause for each trap.");

    #[hdl_gen]
    fn update(&mut self) {
        match self.exception.val() {
            Exception::MisalignedFetch => self.mcause.next = self.misaligned_fetch.val(),
            Exception::FetchFault => self.mcause.next = self.fetch_fault.val(),
            Exception::Illegal => self.mcause.next = self.illegal.val(),
            Exception::Breakpoint => self.mcause.next = self.breakpoint.val(),
            Exception::MisalignedLoad => self.mcause.next = self.misaligned_load.val(),
            Exception::LoadFault => self.mcause.next = self.load_fault.val(),
            Exception::MisalignedStore => self.mcause.next = self.misaligned_store.val(),
            Exception::StoreFault => self.mcause.next = self.store_fault.val(),
            Exception::EnvironmentCall => self.mcause.next = self.environment_call.val(),
            Exception::StackOverflow => self.mcause.next = self.stack_overflow.val(),
            _ => self.mcause.next = self.interrupt.val(),
        }
    }
}
