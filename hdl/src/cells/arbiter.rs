//! A round-robin arbiter whose winner keeps its place until it finishes.
//!
//! `grant` follows `requests` within the cycle. It goes to the first requester after the previous
//! winner, so no other has two turns while one waits. One subtraction finds it: the borrow runs
//! from that place to the first request. That is small on a carry chain, and quick to simulate.

use crate::prelude::*;

/// Chooses one of up to 32 requesters. Each vector has a bit for each.
#[derive(LogicBlock, Default)]
pub struct Arbiter {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// Those that want a grant.
    pub requests: Signal<In, Bits<32>>,
    /// The winner, or none.
    pub grant: Signal<Out, Bits<32>>,
    /// There is a winner.
    pub granted: Signal<Out, Bit>,
    /// The winner is served in this cycle, and has begun its turn.
    pub serve: Signal<In, Bit>,
    /// With `serve`: that ends the turn. Until then no other can win.
    pub finish: Signal<In, Bit>,
    previous: Reg<Bits<32>>,
    allowed: Reg<Bits<32>>,
    candidates: Signal<Local, Bits<64>>,
    /// The candidates twice over from the second on, less `previous`. That clears the winner in one
    /// copy, and no other candidate.
    difference: Signal<Local, Bits<64>>,
    all: Parameter<Bits<32>>,
    /// Where the second copy of the candidates starts in `difference`, and the bit above it.
    second_lap: Parameter<Bits<6>>,
    top: Parameter<Bits<6>>,
}

impl Arbiter {
    /// An arbiter for 1 to 32 requesters. After reset, the lowest comes first.
    pub fn new(requesters: usize) -> Self {
        assert!((1..=32).contains(&requesters));
        let all = bits((1 << requesters) - 1);
        Self {
            previous: Reg::new(bits(1 << (requesters - 1))),
            allowed: Reg::new(all),
            all: Parameter::new(all),
            second_lap: Parameter::of(requesters - 1),
            top: Parameter::of(2 * requesters - 1),
            ..Self::default()
        }
    }
}

impl Logic for Arbiter {
    verilog_module!("round_robin", "A round-robin arbiter.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, previous, allowed);
        self.candidates.next =
            bit_cast::<64, 32>(self.requests.val() & self.allowed.q.val() & self.all.val());
        self.difference.next = ((self.candidates.val() >> 1)
            | (self.candidates.val() << self.second_lap.val()))
            - bit_cast::<64, 32>(self.previous.q.val());

        // Without a candidate the borrow runs out at the top.
        self.granted.next = !self.difference.val().get_bit(self.top.val().index());
        self.grant.next = bit_cast::<32, 64>(
            self.candidates.val()
                & !(((self.difference.val() << 1) | 1)
                    & (self.difference.val() >> self.second_lap.val())),
        );
        if self.serve.val() && self.granted.val() {
            self.previous.d.next = self.grant.val();
        }
        // One enable for `allowed`, with the choice inside it: two `if`s in a row would do the same
        // by a longer path, and the router's clock has little to spare.
        if self.serve.val() && (self.granted.val() || self.finish.val()) {
            self.allowed.d.next = self.grant.val();
            if self.finish.val() {
                self.allowed.d.next = self.all.val();
            }
        }
    }
}
