//! Drives the inputs of any block in rust-hdl's simulation.
//!
//! rust-hdl's only walk over a block's signals is read-only and hides their types. So this module
//! notes where each input lies, and writes there as the type that its descriptor names.

use fastrand::Rng;
use rankwire_hdl::prelude::*;

/// Inputs keep their habits for this many cycles, so that queues both fill and drain.
const PHASE: usize = 64;
/// One cycle in this many is a reset.
const RESET_ODDS: usize = 300;

/// Visits the ports of the outermost block, in their order.
pub(super) fn for_each_port(block: &dyn Block, visit: impl FnMut(&dyn Atom)) {
    struct Ports<F>(usize, F);

    impl<F: FnMut(&dyn Atom)> Probe for Ports<F> {
        fn visit_start_scope(&mut self, _: &str, _: &dyn Block) {
            self.0 += 1;
        }

        fn visit_atom(&mut self, _: &str, atom: &dyn Atom) {
            if self.0 == 1 && atom.kind().is_parameter() && atom.bits() > 0 {
                self.1(atom);
            }
        }

        fn visit_end_scope(&mut self, _: &str, _: &dyn Block) {
            self.0 -= 1;
        }
    }

    block.accept("top", &mut Ports(0, visit));
}

/// An input of a block that is borrowed exclusively for `'a`.
struct Input<'a> {
    address: usize,
    size: usize,
    descriptor: TypeDescriptor,
    block: std::marker::PhantomData<&'a mut ()>,
}

fn inputs(block: &mut dyn Block) -> Vec<Input<'_>> {
    let mut inputs = Vec::new();
    for_each_port(block, |port| {
        if port.kind() == AtomKind::InputParameter {
            inputs.push(Input {
                address: std::ptr::from_ref(port).expose_provenance(),
                size: size_of_val(port),
                descriptor: port.descriptor(),
                block: std::marker::PhantomData,
            });
        }
    });
    inputs
}

/// Stands for any enum of three or more states, each of which is a byte that counts from zero.
#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
#[expect(dead_code, reason = "only its layout is used")]
enum AnyState {
    A,
    B,
    C,
}

impl Input<'_> {
    fn next<T: Synth>(&self) -> *mut T {
        assert_eq!(self.size, size_of::<Signal<In, T>>());
        let offset = std::mem::offset_of!(Signal<In, T>, next);
        std::ptr::with_exposed_provenance_mut(self.address + offset)
    }

    fn update<T: Synth>(&self, change: impl FnOnce(T) -> T) {
        let next = self.next::<T>();
        // SAFETY: the descriptor names `T`, and nothing else can reach the block during `'a`.
        unsafe { next.write(change(next.read())) }
    }

    fn set_state(&self, state: u8, states: usize) {
        let next: *mut u8 = match states {
            2 => self.next::<Bit>().cast(),
            _ => self.next::<AnyState>().cast(),
        };
        // SAFETY: as in `update`; the enum is laid out as its stand-in, and has such a state.
        unsafe { next.write(state) }
    }

    fn set_bits<const N: usize>(&self, signed: bool, bits: &[bool]) {
        let set = |value: Bits<N>, (k, &bit)| value.replace_bit(k, bit);
        let value = bits.iter().enumerate().fold(Bits::default(), set);
        match signed {
            true => self.update(|_| signed_cast(value)),
            false => self.update(|_| value),
        }
    }

    fn set_word(&self, signed: bool, bits: &[bool]) {
        macro_rules! by_width {
            ($($width:literal)*) => {
                match bits.len() {
                    $($width => self.set_bits::<$width>(signed, bits),)*
                    width => panic!("add {width} to the widths in {}", file!()),
                }
            };
        }
        by_width!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30
            31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 56 64 72 96 128 256 512 1024)
    }

    fn is_domain(&self) -> bool {
        self.descriptor.name == Domain::descriptor().name
    }
}

/// Random inputs that favour the values at which logic goes wrong.
#[derive(Default)]
pub(super) struct Stimulus {
    cycle: usize,
    /// For each input, how often a bit is high or a word changes.
    odds: Vec<f32>,
}

impl Stimulus {
    /// Sets the inputs for the next cycle, with the clocks low.
    pub(super) fn drive(&mut self, block: &mut dyn Block, rng: &mut Rng) {
        let inputs = inputs(block);
        if self.cycle.is_multiple_of(PHASE) {
            let odds = |_| [0.05, 0.5, 0.5, 0.95, 1.0][rng.usize(..5)];
            self.odds = (0..inputs.len()).map(odds).collect();
        }
        let rst = self.cycle == 0 || rng.usize(..RESET_ODDS) == 0;
        self.cycle += 1;
        for (input, &odds) in inputs.iter().zip(&self.odds) {
            let happens = rng.f32() < odds;
            match input.descriptor.kind {
                _ if input.is_domain() => input.update(|_| Domain { clk: false, rst }),
                _ if input.descriptor.name == Bit::descriptor().name => input.update(|_| happens),
                _ if !happens => {}
                TypeKind::Bits(width) if input.descriptor.name.starts_with("Bits::") => {
                    input.set_word(false, &word(rng, width));
                }
                TypeKind::Signed(width) => input.set_word(true, &word(rng, width)),
                TypeKind::Enum(ref states) => {
                    let count = u8::try_from(states.len()).expect("a state fits a byte");
                    input.set_state(rng.u8(..count), states.len());
                }
                _ => panic!("cannot drive an input of type {}", input.descriptor.name),
            }
        }
    }
}

pub(super) fn raise_clocks(block: &mut dyn Block) {
    for input in inputs(block).iter().filter(|input| input.is_domain()) {
        input.update(|clock| Domain { clk: true, ..clock });
    }
}

/// Random bits, the lowest first.
fn word(rng: &mut Rng, width: usize) -> Vec<bool> {
    let (style, position) = (rng.u8(..10), rng.usize(..width));
    let bit = |k| match style {
        0 => false,
        1 => true,
        2 => k == position,
        3 => k != position,
        4 | 5 => k < 3 && rng.bool(),
        _ => rng.bool(),
    };
    (0..width).map(bit).collect()
}
