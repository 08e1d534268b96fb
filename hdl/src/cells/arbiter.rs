//! A round-robin arbiter.
//!
//! `grant` follows `requests` within the cycle. It goes to the first requester after the previous
//! winner, so no other wins twice while one waits. The logic works on whole vectors, which keeps
//! its Verilog and its simulation time small however many requesters there are.

use crate::prelude::*;

/// Chooses one of up to 32 requesters.
#[derive(LogicBlock)]
pub struct Arbiter {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// A bit for each requester that wants a grant.
    pub requests: Signal<In, Bits<32>>,
    /// Only the previous winner can win.
    pub hold: Signal<In, Bit>,
    /// The winner's bit, or none.
    pub grant: Signal<Out, Bits<32>>,
    /// The winner's number, if there is one.
    pub winner: Signal<Out, Bits<5>>,
    previous: Reg<Bits<32>>,
    /// The requesters after the previous winner.
    favoured: Reg<Bits<32>>,
    candidates: Signal<Local, Bits<32>>,
    /// The requesters after the first candidate.
    later: Signal<Local, Bits<32>>,
    /// Lets synthesis drop the unused bits.
    present: Constant<Bits<32>>,
    /// The powers of two below the number of requesters.
    strides: Vec<Constant<Bits<5>>>,
    /// For each bit of `winner`, the requesters whose number has it.
    digits: Vec<Constant<Bits<32>>>,
}

impl Arbiter {
    /// An arbiter for 1 to 32 requesters.
    pub fn new(requesters: usize) -> Self {
        assert!((1..=32).contains(&requesters));
        let those = |test: &dyn Fn(&usize) -> bool| {
            let set = (0..requesters).filter(test).map(|k| 1 << k).sum();
            Constant::new(bits(set))
        };
        let strides = (0..clog2(requesters)).map(|digit| 1_usize << digit);
        Self {
            clock: Signal::default(),
            requests: Signal::default(),
            hold: Signal::default(),
            grant: Signal::default(),
            winner: Signal::default(),
            previous: Reg::default(),
            favoured: Reg::default(),
            candidates: Signal::default(),
            later: Signal::default(),
            present: those(&|_| true),
            digits: strides.clone().map(|s| those(&|k| k & s != 0)).collect(),
            strides: strides.map(|s| Constant::new(s.to_bits())).collect(),
        }
    }
}

impl Logic for Arbiter {
    verilog_module!("arbiter", "A round-robin arbiter.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, previous, favoured);
        self.candidates.next = self.requests.val() & self.present.val();
        if self.hold.val() {
            self.candidates.next = self.candidates.val() & self.previous.q.val();
        } else if (self.candidates.val() & self.favoured.q.val()).any() {
            self.candidates.next = self.candidates.val() & self.favoured.q.val();
        }

        self.later.next = self.candidates.val() << 1;
        for k in 0..self.strides.len() {
            self.later.next = self.later.val() | (self.later.val() << self.strides[k].val());
        }
        self.grant.next = self.candidates.val() & !self.later.val();
        self.winner.next = 0.into();
        for k in 0..self.digits.len() {
            self.winner.next = self
                .winner
                .val()
                .replace_bit(k, (self.grant.val() & self.digits[k].val()).any());
        }

        if self.candidates.val().any() {
            self.previous.d.next = self.grant.val();
            self.favoured.d.next = self.later.val() & self.present.val();
        }
    }
}
