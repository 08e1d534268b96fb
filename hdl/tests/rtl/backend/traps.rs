//! The kernels for which rust-hdl's own Verilog is wrong, illegal or hangs a simulator.

use rankwire_hdl::prelude::*;

use crate::support::{assert_clean, assert_same, model};

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Light {
    Red,
    Amber,
    Green,
}

/// Assigns a default and overrides it, so that two of them wake each other.
#[derive(LogicBlock, Default)]
struct Waker {
    first: Signal<In, Bit>,
    second: Signal<In, Bits<2>>,
    early: Signal<Out, Bits<2>>,
    late: Signal<Out, Bit>,
}

impl Logic for Waker {
    verilog_module!("waker", "Two unrelated outputs from one kernel.");

    #[hdl_gen]
    fn update(&mut self) {
        self.early.next = 0.into();
        self.late.next = false;
        if self.first.val() {
            self.early.next = 2.into();
        }
        match self.second.val().index() {
            1 => self.late.next = true,
            2 => self.late.next = self.first.val(),
            _ => {}
        }
    }
}

#[derive(LogicBlock, Default)]
struct Traps {
    clock: Signal<In, Domain>,
    x: Signal<In, Bits<8>>,
    y: Signal<In, Bits<8>>,
    n: Signal<In, Bits<3>>,
    s: Signal<In, Signed<16>>,
    wide: Signal<In, Bits<96>>,

    masked_is_zero: Signal<Out, Bit>,
    next_is_zero: Signal<Out, Bit>,
    inverse_is_zero: Signal<Out, Bit>,
    mean: Signal<Out, Bits<8>>,
    widened: [Signal<Out, Bits<16>>; 3],
    extended: Signal<Out, Signed<16>>,
    narrowed: Signal<Out, Signed<4>>,
    square: Signal<Out, Signed<32>>,
    at_product: Signal<Out, Bit>,
    never: Signal<Out, Bit>,
    negative: Signal<Out, Bit>,
    matched: Signal<Out, Bits<2>>,
    bit_of_sum: Signal<Out, Bit>,
    picked: Signal<Out, Bits<8>>,
    past_the_top: Signal<Out, Bits<4>>,
    replaced: Signal<Out, Bits<8>>,
    shifted: Signal<Out, Bits<8>>,
    aligned: Signal<Out, Bits<96>>,
    long: Signal<Out, Bits<40>>,
    reductions: [Signal<Out, Bit>; 3],
    before: Signal<Out, Bits<8>>,
    after: Signal<Out, Bits<8>>,
    fixed: Signal<Out, Bits<8>>,
    woken: Signal<Out, Bit>,
    showing: Signal<Out, Light>,
    in_reset: Signal<Out, Bit>,

    /// Keywords of Verilog and C++, and a name that the back end wants for itself.
    begin: Signal<Local, Bits<8>>,
    register: Signal<Local, Bits<8>>,
    delete: Signal<Out, Bits<8>>,
    unused: Signal<Out, Bits<8>>,
    light: Reg<Light>,
    wakers: [Waker; 2],
}

impl Logic for Traps {
    verilog_module!(
        "traps",
        "verilator lint_off WIDTH\nA purpose is only a comment. */ `define"
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, light);
        self.masked_is_zero.next = self.x.val() & self.y.val() == 0;
        self.next_is_zero.next = (self.x.val() + 1) == 0;
        self.inverse_is_zero.next = !self.x.val() == 0;
        self.mean.next = (self.x.val() + self.y.val()) >> 1;
        self.widened[0].next = bit_cast::<16, 8>(self.x.val() + self.y.val());
        self.widened[1].next = bit_cast::<16, 8>(!self.x.val());
        self.widened[2].next = bit_cast::<16, 8>(self.x.val() << 4);

        self.extended.next = bit_cast_signed::<16, 8>(signed_cast(self.x.val()));
        self.narrowed.next = bit_cast_signed::<4, 16>(-self.s.val());
        self.square.next = self.s.val() * self.extended.val();
        self.at_product.next = self
            .x
            .val()
            .get_bit(bit_cast::<3, 32>(unsigned_cast(self.s.val() * self.extended.val())).index());
        self.never.next = self.x.val() - self.x.val() > self.y.val();
        self.negative.next = self.s.val() < (-3).into();

        match self.x.val().index() {
            0x13 => self.matched.next = 1.into(),
            0b1 => self.matched.next = 2.into(),
            1_000 => self.matched.next = 3.into(),
            _ => self.matched.next = 0.into(),
        }

        self.bit_of_sum.next = (self.x.val() + 1).get_bit(3);
        self.picked.next = self.wide.val().get_bits::<8>(8 * self.n.val().index());
        self.past_the_top.next = self.x.val().get_bits::<4>(self.n.val().index());
        self.replaced.next = self
            .x
            .val()
            .replace_bit(self.n.val().index(), self.y.val().get_bit(0));
        self.shifted.next = self.x.val() << self.y.val() >> self.n.val();
        self.aligned.next = self.wide.val() & !3;
        self.long.next = 0x12_8000_0000_u64.into();
        self.reductions[0].next = (!self.x.val()).any();
        self.reductions[1].next = (self.x.val() | self.y.val()).all();
        self.reductions[2].next = (self.x.val() - self.y.val()).xor();

        self.begin.next = self.x.val() + 1;
        self.before.next = self.begin.val();
        self.begin.next = self.begin.val() ^ self.y.val();
        self.after.next = self.begin.val();
        self.register.next = self.begin.val() + 3;
        self.delete.next = self.register.val();
        self.unused.next = self.delete.val();

        self.fixed.next = 0.into();
        for k in 0..4_usize {
            if k != 2 {
                self.fixed.next = self.fixed.val() + k.to_bits();
            }
        }

        self.wakers[0].first.next = self.x.val().get_bit(0);
        self.wakers[1].first.next = self.x.val().get_bit(1);
        self.wakers[0].second.next = self.wakers[1].early.val();
        self.wakers[1].second.next = self.wakers[0].early.val();
        self.woken.next = self.wakers[0].late.val() ^ self.wakers[1].late.val();

        match self.light.q.val() {
            Light::Red => self.light.d.next = Light::Green,
            Light::Green => self.light.d.next = Light::Amber,
            Light::Amber => self.light.d.next = Light::Red,
        }
        self.showing.next = self.light.q.val();
        self.in_reset.next = self.clock.val().rst;
    }
}

#[test]
fn every_trap_gives_clean_verilog() {
    assert_clean(Traps::default());
}

#[test]
fn every_trap_does_in_verilog_what_it_does_in_rust() {
    assert_same(Traps::default(), 1, 3000);
}

#[test]
fn arithmetic_wraps_at_the_width_of_its_operands() {
    let mut model = model(Traps::default());
    model.set("x", 0xff);
    model.set("y", 0x03);
    model.eval();
    let expected = [
        ("masked_is_zero", 0),
        ("next_is_zero", 1),
        ("inverse_is_zero", 1),
        ("mean", 0x01),
        ("widened_0", 0x02),
        ("widened_1", 0x00),
        ("widened_2", 0xf0),
        ("extended", 0xffff),
        ("before_", 0),
        ("after", 3),
        ("fixed", 4),
    ];
    assert_eq!(expected.map(|(port, _)| (port, model.get(port))), expected);

    model.set("x", 0x80);
    model.eval();
    assert_eq!(model.get("extended"), 0xff80);
}

/// Its Verilog counts by two.
#[derive(LogicBlock, Default)]
struct Liar {
    x: Signal<In, Bits<8>>,
    y: Signal<Out, Bits<8>>,
}

impl Logic for Liar {
    fn update(&mut self) {
        self.y.next = self.x.val() + 1;
    }

    fn hdl(&self) -> Verilog {
        Verilog::Custom("assign y = x + 9'd2;".into())
    }
}

#[test]
#[should_panic(expected = "differs from rust-hdl in cycle 0")]
fn the_differential_driver_sees_a_difference() {
    assert_same(Liar::default(), 1, 10);
}

#[test]
#[should_panic(expected = "%Warning-WIDTH")]
fn the_lint_check_sees_a_warning() {
    assert_clean(Liar::default());
}
