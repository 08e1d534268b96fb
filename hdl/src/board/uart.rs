//! Both sides of a UART with eight data bits, no parity and one stop bit.

use crate::prelude::*;

/// Raises `due` once in every bit time.
#[derive(LogicBlock, Default)]
struct BitTimer {
    clock: Signal<In, Domain>,
    /// While this is high it waits, and is next due `first` cycles later.
    idle: Signal<In, Bit>,
    due: Signal<Out, Bit>,
    left: Reg<Bits<21>>,
    first: Parameter<Bits<21>>,
    period: Parameter<Bits<21>>,
    /// Lets synthesis drop the counter's spare bits.
    used: Parameter<Bits<21>>,
}

impl BitTimer {
    fn new(first: usize, period: usize) -> Self {
        Self {
            first: Parameter::of(first - 1),
            period: Parameter::of(period - 1),
            used: Parameter::of(period.next_power_of_two() - 1),
            ..Self::default()
        }
    }
}

impl Logic for BitTimer {
    verilog_module!("bit_timer", "Marks the bit times of a UART.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, left);
        self.due.next = !self.idle.val() && self.left.q.val() == 0;
        if self.idle.val() {
            self.left.d.next = self.first.val();
        } else if self.due.val() {
            self.left.d.next = self.period.val();
        } else {
            self.left.d.next = (self.left.q.val() - 1) & self.used.val();
        }
    }
}

/// Takes a byte whenever the one before has gone, stop bit and all.
#[derive(LogicBlock, Default)]
pub(super) struct Transmitter {
    pub(super) clock: Signal<In, Domain>,
    pub(super) valid: Signal<In, Bit>,
    pub(super) ready: Signal<Out, Bit>,
    pub(super) data: Signal<In, Bits<8>>,
    pub(super) line: Signal<Out, Bit>,
    timer: BitTimer,
    /// Inverted, so that the line rests high from the moment that an FPGA is configured.
    low: Reg<Bit>,
    /// The bits to come, and above them a one that marks their end.
    rest: Reg<Bits<10>>,
}

impl Transmitter {
    pub(super) fn new(bit_cycles: usize) -> Self {
        Self {
            timer: BitTimer::new(bit_cycles, bit_cycles),
            ..Self::default()
        }
    }
}

impl Logic for Transmitter {
    verilog_module!("uart_transmitter", "Sends bytes on a serial line.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, low, rest);
        clock!(self, clock, timer);
        self.ready.next = self.rest.q.val() == 0;
        self.timer.idle.next = self.ready.val();
        self.line.next = !self.low.q.val();
        if self.ready.val() && self.valid.val() {
            self.low.d.next = true;
            self.rest.d.next = bit_cast::<10, 8>(self.data.val()) | 0x300;
        } else if self.timer.due.val() {
            self.low.d.next = !self.rest.q.val().get_bit(0);
            self.rest.d.next = self.rest.q.val() >> 1;
        }
    }
}

/// Gives each data bit as it comes, sampled in its middle.
#[derive(LogicBlock, Default)]
pub(super) struct Receiver {
    pub(super) clock: Signal<In, Domain>,
    /// It need not follow the clock.
    pub(super) line: Signal<In, Bit>,
    pub(super) valid: Signal<Out, Bit>,
    pub(super) data: Signal<Out, Bit>,
    /// A pulse in the stop bit.
    pub(super) byte_ends: Signal<Out, Bit>,
    timer: BitTimer,
    /// Two stages against metastability, and one to find an edge.
    samples: Reg<Bits<3>>,
    /// The bits to come, from the start bit to the stop bit.
    left: Reg<Bits<4>>,
}

impl Receiver {
    pub(super) fn new(bit_cycles: usize) -> Self {
        Self {
            timer: BitTimer::new(bit_cycles / 2, bit_cycles),
            ..Self::default()
        }
    }
}

impl Logic for Receiver {
    verilog_module!("uart_receiver", "Takes bits from a serial line.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, samples, left);
        clock!(self, clock, timer);
        self.samples.d.next = (self.samples.q.val() << 1).replace_bit(0, self.line.val());
        self.data.next = self.samples.q.val().get_bit(1);
        self.timer.idle.next = self.left.q.val() == 0;
        self.valid.next = false;
        self.byte_ends.next = false;
        if self.left.q.val() == 0 {
            if self.samples.q.val().get_bit(2) && !self.data.val() {
                self.left.d.next = 10.into();
            }
        } else if self.timer.due.val() {
            self.left.d.next = self.left.q.val() - 1;
            if self.left.q.val() == 1 {
                self.byte_ends.next = true;
            } else if self.left.q.val() != 10 {
                self.valid.next = true;
            } else if self.data.val() {
                // The edge was a glitch.
                self.left.d.next = 0.into();
            }
        }
    }
}
