//! Random kernels, against a plain interpreter of Rust's rules.
//!
//! They reach the combinations of folding and merging that no written kernel would.

use fastrand::Rng;
use rankwire_hdl::prelude::ast::{
    VerilogBlockOrConditional as Otherwise, VerilogCase, VerilogConditional,
    VerilogExpression as Expr, VerilogMatch, VerilogOp as Op, VerilogOpUnary as Unary,
    VerilogStatement as Statement,
};
use rankwire_hdl::prelude::*;

use crate::support::{assert_clean, assert_same};

const WIDTH: usize = 12;
const INPUTS: usize = 3;
const OUTPUTS: usize = 3;
const REGISTERS: usize = 3;
/// The kernel assigns the first `TARGETS` of these. It never reads a register's `d`.
const NAMES: [&str; TARGETS + REGISTERS + INPUTS] = [
    "y[0]", "y[1]", "y[2]", "r[0]$d", "r[1]$d", "r[2]$d", "r[0]$q", "r[1]$q", "r[2]$q", "x[0]",
    "x[1]", "x[2]",
];
const TARGETS: usize = OUTPUTS + REGISTERS;

type Word = Bits<WIDTH>;
type Operator = fn(u64, u64) -> u64;
type Relation = fn(&i64, &i64) -> bool;
type Values = [u64; NAMES.len()];

/// A part of a kernel: the tree that `#[hdl_gen]` would build, and what Rust would do.
type Value = (Expr, Box<dyn Fn(&Values) -> u64>);
type Action = (Vec<Statement>, Box<dyn Fn(&mut Values)>);

fn mask(width: usize) -> u64 {
    (1 << width) - 1
}

fn shifted(value: u64, amount: u64, shift: fn(u64, u32) -> u64) -> u64 {
    shift(value, amount.min(u64::BITS.into()) as u32)
}

fn signed(value: u64, width: usize) -> i64 {
    (value << (64 - width)).cast_signed() >> (64 - width)
}

fn literal(value: u64) -> Value {
    (Expr::Literal(value.into()), Box::new(move |_| value))
}

fn signal(number: usize) -> Value {
    (
        Expr::Signal(NAMES[number].into()),
        Box::new(move |values| values[number]),
    )
}

fn map((e, a): Value, tree: impl Fn(Box<Expr>) -> Expr, f: impl Fn(u64) -> u64 + 'static) -> Value {
    (tree(e.into()), Box::new(move |values| f(a(values))))
}

fn cast(value: Value, width: usize) -> Value {
    map(value, |e| Expr::Cast(e, width), move |a| a & mask(width))
}

fn as_signed((e, a): Value) -> Value {
    (Expr::Signed(e.into()), a)
}

fn binary((l, a): Value, op: Op, (r, b): Value, f: impl Fn(u64, u64) -> u64 + 'static) -> Value {
    let tree = Expr::Binary(l.into(), op, r.into());
    (tree, Box::new(move |values| f(a(values), b(values))))
}

fn sequence(actions: impl IntoIterator<Item = Action>) -> Action {
    let (trees, runs): (Vec<_>, Vec<_>) = actions.into_iter().unzip();
    (
        trees.concat(),
        Box::new(move |values| runs.iter().for_each(|run| run(values))),
    )
}

fn assign(target: usize, (e, value): Value) -> Action {
    let tree = Statement::Assignment(Expr::Signal(format!("{}$next", NAMES[target])), e);
    (
        vec![tree],
        Box::new(move |values| values[target] = value(values)),
    )
}

struct Generator(Rng);

impl Generator {
    fn number(&mut self, width: usize) -> u64 {
        let choices = [
            0,
            1,
            mask(width),
            1 << self.0.usize(..width),
            self.0.u64(..),
        ];
        choices[self.0.usize(..choices.len())] & mask(width)
    }

    /// A value, or a bare number that takes the width of its neighbour.
    fn neighbour(&mut self, width: usize, depth: usize) -> Value {
        match self.0.u8(..3) {
            0 => literal(self.number(width)),
            _ => self.value(width, depth),
        }
    }

    /// A bit position that Rust accepts in a value of `width`.
    fn position(&mut self, width: usize, depth: usize) -> Value {
        match width.ilog2() as usize {
            bits if bits > 0 && self.0.bool() => self.value(bits, depth),
            _ => literal(self.0.u64(..width as u64)),
        }
    }

    fn value(&mut self, width: usize, depth: usize) -> Value {
        let all = mask(width);
        let Some(depth) = depth.checked_sub(self.0.usize(1..3)) else {
            let source = match self.0.u8(..8) {
                0 => literal(self.number(width)),
                1..4 => signal(self.0.usize(..OUTPUTS)),
                _ => signal(self.0.usize(TARGETS..NAMES.len())),
            };
            return cast(source, width);
        };
        let other = self.0.usize(1..=WIDTH + 4);
        match self.0.u8(..if width == 1 { 16 } else { 10 }) {
            0..3 => {
                let operators: [(_, Operator); 5] = [
                    (Op::Add, u64::wrapping_add),
                    (Op::Sub, u64::wrapping_sub),
                    (Op::BitAnd, |a, b| a & b),
                    (Op::BitOr, |a, b| a | b),
                    (Op::BitXor, |a, b| a ^ b),
                ];
                let (op, f) = operators[self.0.usize(..5)].clone();
                let (a, b) = (self.value(width, depth), self.neighbour(width, depth));
                let (a, b) = if self.0.bool() { (a, b) } else { (b, a) };
                binary(a, op, b, move |a, b| f(a, b) & all)
            }
            3 => {
                let (op, f): (_, fn(_, _) -> _) = match self.0.bool() {
                    true => (Op::Shl, u64::unbounded_shl),
                    false => (Op::Shr, u64::unbounded_shr),
                };
                let (a, b) = (
                    self.value(width, depth),
                    self.neighbour(1 + other % 4, depth),
                );
                binary(a, op, b, move |a, b| shifted(a, b, f) & all)
            }
            4 => map(
                self.value(width, depth),
                |e| Expr::Unary(Unary::Not, e),
                move |a| !a & all,
            ),
            5 => cast(self.value(other, depth), width),
            6 => {
                let ((e, a), (p, at)) = (self.value(other, depth), self.position(other, depth));
                let tree = Expr::Slice(e.into(), width, p.into());
                (tree, Box::new(move |v| a(v) >> at(v) & all))
            }
            7 => {
                let ((e, a), (p, at)) = (self.value(width, depth), self.position(width, depth));
                let (b, bit) = self.value(1, depth);
                let tree = Expr::IndexReplace(e.into(), p.into(), b.into());
                (
                    tree,
                    Box::new(move |v| a(v) & !(1 << at(v)) | bit(v) << at(v)),
                )
            }
            8 => {
                let extended = |e| Expr::Unsigned(Expr::Cast(e, width).into());
                let value = as_signed(self.value(other, depth));
                map(value, extended, move |a| {
                    signed(a, other).cast_unsigned() & all
                })
            }
            9 => cast(self.product(other, depth), width),
            10..14 => self.comparison(other, depth),
            _ => {
                let value = self.value(other, depth);
                let (op, f): (_, fn(u64, u64) -> bool) = match self.0.u8(..3) {
                    0 => (Unary::All, |a, all| a == all),
                    1 => (Unary::Any, |a, _| a != 0),
                    _ => (Unary::Xor, |a, _| a.count_ones() % 2 == 1),
                };
                map(
                    value,
                    |e| Expr::Unary(op.clone(), e),
                    move |a| f(a, mask(other)).into(),
                )
            }
        }
    }

    fn product(&mut self, width: usize, depth: usize) -> Value {
        let (a, b) = (self.value(width, depth), self.value(width, depth));
        if self.0.bool() {
            return binary(a, Op::Mul, b, |a, b| a * b);
        }
        let product = move |a, b| (signed(a, width) * signed(b, width)).cast_unsigned();
        let product = binary(as_signed(a), Op::Mul, as_signed(b), product);
        map(product, Expr::Unsigned, move |a| a & mask(2 * width))
    }

    fn comparison(&mut self, width: usize, depth: usize) -> Value {
        let relations: [(_, Relation); 6] = [
            (Op::Eq, i64::eq),
            (Op::Ne, i64::ne),
            (Op::Lt, i64::lt),
            (Op::Le, i64::le),
            (Op::Gt, i64::gt),
            (Op::Ge, i64::ge),
        ];
        let (op, holds) = relations[self.0.usize(..6)].clone();
        let a = self.value(width, depth);
        let (a, b, width) = match self.0.u8(..3) {
            0 => (as_signed(a), as_signed(self.value(width, depth)), width),
            _ => (a, self.neighbour(width, depth), width + 1),
        };
        binary(a, op, b, move |a, b| {
            holds(&signed(a, width), &signed(b, width)).into()
        })
    }

    fn body(&mut self, depth: usize) -> Action {
        sequence((0..self.0.usize(..4)).map(|_| self.statement(depth)))
    }

    fn statement(&mut self, depth: usize) -> Action {
        let target = self.0.usize(..TARGETS);
        let effort = self.0.usize(..6);
        match self.0.u8(..if depth == 0 { 4 } else { 8 }) {
            0..2 => assign(target, self.neighbour(WIDTH, effort)),
            2..4 => {
                let low = self.0.usize(..WIDTH);
                let width = self.0.usize(1..=WIDTH - low);
                let (replacement, value) = self.value(width, effort);
                let tree = Statement::SliceAssignment {
                    base: Expr::Signal(format!("{}$next", NAMES[target])),
                    width,
                    offset: Expr::Literal(low.into()),
                    replacement,
                };
                let keep = !(mask(width) << low);
                (
                    vec![tree],
                    Box::new(move |v| v[target] = v[target] & keep | value(v) << low),
                )
            }
            4..7 => {
                let (test, holds) = self.value(1, effort);
                let ((then, yes), (otherwise, no)) = (self.body(depth - 1), self.body(depth - 1));
                let otherwise = Otherwise::Block(otherwise);
                let tree = Statement::If(VerilogConditional {
                    test,
                    then,
                    otherwise,
                });
                (
                    vec![tree],
                    Box::new(move |v| if holds(v) == 1 { yes(v) } else { no(v) }),
                )
            }
            _ => self.choice(depth - 1),
        }
    }

    /// Like a `match` on an enum, it may name every value and have no `_`.
    fn choice(&mut self, depth: usize) -> Action {
        let (test, selector) = self.value(2, 2);
        let mut labels = vec![Some(0), Some(1), Some(2), Some(3)];
        self.0.shuffle(&mut labels);
        if self.0.bool() {
            labels.splice(self.0.usize(..4).., [Some(self.0.u64(..6)), None]);
        }
        let (mut cases, mut arms) = (Vec::new(), Vec::new());
        for label in labels {
            let (block, run) = self.body(depth);
            let condition = label.map_or("default".into(), |label| format!("{label:#x}"));
            cases.push(VerilogCase { condition, block });
            arms.push((label, run));
        }
        let run = move |values: &mut Values| {
            let chosen = selector(values);
            let arm = arms
                .iter()
                .find(|(label, _)| label.is_none_or(|label| label == chosen));
            arm.expect("the arms cover every value").1(values);
        };
        (
            vec![Statement::Match(VerilogMatch { test, cases })],
            Box::new(run),
        )
    }
}

#[derive(LogicBlock)]
struct Kernel {
    clock: Signal<In, Domain>,
    x: [Signal<In, Word>; INPUTS],
    y: [Signal<Out, Word>; OUTPUTS],
    state: [Signal<Out, Word>; REGISTERS],
    r: [Reg<Word>; REGISTERS],
    _body: Action,
}

impl Kernel {
    fn new(seed: u64) -> Self {
        let mut generator = Generator(Rng::with_seed(seed));
        let default = |k| {
            assign(
                k,
                signal(if k < OUTPUTS {
                    TARGETS + REGISTERS + k
                } else {
                    k + REGISTERS
                }),
            )
        };
        let random = (0..5).map(|_| generator.statement(2));
        Self {
            clock: Signal::default(),
            x: Default::default(),
            y: Default::default(),
            state: Default::default(),
            r: [Reg::default(), Reg::new(bits(0x5a5)), Reg::data()],
            _body: sequence((0..TARGETS).map(default).chain(random)),
        }
    }
}

impl Logic for Kernel {
    fn update(&mut self) {
        let sources = (self.r.iter().map(|r| r.q.val())).chain(self.x.iter().map(|x| x.val()));
        let mut values = Values::default();
        for (value, source) in values[TARGETS..].iter_mut().zip(sources) {
            *value = source.to_u64();
        }
        self._body.1(&mut values);
        for (y, &value) in self.y.iter_mut().zip(&values) {
            y.next = bits(value);
        }
        for (k, r) in self.r.iter_mut().enumerate() {
            (r.clock.next, r.d.next) = (self.clock.val(), bits(values[OUTPUTS + k]));
            self.state[k].next = r.q.val();
        }
    }

    fn hdl(&self) -> Verilog {
        let copy = |to, from| Statement::Assignment(Expr::Signal(to), Expr::Signal(from));
        let wiring = (0..REGISTERS).flat_map(|k| {
            let clock = copy(format!("r[{k}]$clock$next"), "clock".into());
            [clock, copy(format!("state[{k}]$next"), format!("r[{k}]$q"))]
        });
        Verilog::Combinatorial(wiring.chain(self._body.0.clone()).collect())
    }
}

/// Many kernels on the same inputs, so that one model serves for all.
#[derive(LogicBlock, Default)]
struct Kernels {
    clock: Signal<In, Domain>,
    x: [Signal<In, Word>; INPUTS],
    y: Vec<[Signal<Out, Word>; OUTPUTS + REGISTERS]>,
    kernels: Vec<Kernel>,
}

impl Kernels {
    fn new(seeds: std::ops::Range<u64>) -> Self {
        Self {
            y: seeds.clone().map(|_| Default::default()).collect(),
            kernels: seeds.map(Kernel::new).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Kernels {
    verilog_module!("random", "Random kernels.");

    #[hdl_gen]
    fn update(&mut self) {
        for k in 0..self.kernels.len() {
            self.kernels[k].clock.next = self.clock.val();
            for j in 0..3 {
                self.kernels[k].x[j].next = self.x[j].val();
                self.y[k][j].next = self.kernels[k].y[j].val();
                self.y[k][3 + j].next = self.kernels[k].state[j].val();
            }
        }
    }
}

#[test]
fn random_kernels_are_clean_and_keep_their_behaviour() {
    assert_same(Kernels::new(0..60), 1, 200);
    assert_clean(Kernels::new(0..60));
}
