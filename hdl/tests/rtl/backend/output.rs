//! The text that comes out: its form, its modules and its size.

use rankwire_hdl::cells::Fifo;
use rankwire_hdl::prelude::*;
use rankwire_hdl::verilog::{self, Design, Module, PortDirection};

use super::structure::Lanes;
use crate::support::{assert_clean, design};

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum State {
    Idle,
    Counting,
}

#[derive(LogicBlock)]
struct Timer {
    clock: Signal<In, Domain>,
    start: Signal<In, Bit>,
    done: Signal<Out, Bit>,
    state: Reg<State>,
    left: Reg<Bits<8>>,
    cycles: Constant<Bits<8>>,
}

impl Timer {
    fn new(cycles: u8) -> Self {
        Self {
            clock: Signal::default(),
            start: Signal::default(),
            done: Signal::default(),
            state: Reg::default(),
            left: Reg::data(),
            cycles: Constant::new(cycles.to_bits()),
        }
    }
}

impl Logic for Timer {
    verilog_module!("timer", "Raises done some cycles after start.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, state, left);
        self.done.next = false;
        match self.state.q.val() {
            State::Idle => {
                if self.start.val() {
                    self.left.d.next = self.cycles.val();
                    self.state.d.next = State::Counting;
                }
            }
            State::Counting => {
                self.left.d.next = self.left.q.val() - 1;
                if self.left.q.val() == 0 {
                    self.done.next = true;
                    self.state.d.next = State::Idle;
                }
            }
        }
    }
}

/// The first block of this language in the manual.
fn manual(language: &str) -> &'static str {
    let page = include_str!("../../../../docs/rtl.md");
    let (_, rest) = page.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0
}

#[test]
fn the_manuals_example_gives_the_manuals_verilog() {
    for paragraph in manual("rust").split("\n\n") {
        assert!(include_str!("output.rs").contains(paragraph), "{paragraph}");
    }
    assert_eq!(design(Timer::new(10)).top().text(), manual("verilog"));
    assert_clean(Timer::new(10));
}

#[test]
fn ports_are_listed_in_the_order_of_the_fields() {
    let design = design(Lanes::new(1));
    let ports = design.top().ports().iter();
    let ports: Vec<_> = ports
        .map(|p| (&*p.name, &*p.signal, p.direction, p.width))
        .collect();
    let (input, output) = (PortDirection::Input, PortDirection::Output);
    assert_eq!(
        ports[..7],
        [
            ("clk", "clock.clk", input, 1),
            ("rst", "clock.rst", input, 1),
            ("modes_0", "modes[0]", input, 2),
            ("modes_1", "modes[1]", input, 2),
            ("from_0_request_tvalid", "from[0].request.tvalid", input, 1),
            ("from_0_request_tready", "from[0].request.tready", output, 1),
            ("from_0_request_tdata", "from[0].request.tdata", input, 32),
        ]
    );
}

#[derive(LogicBlock)]
struct Timers {
    clock: Signal<In, Domain>,
    retry: Timer,
    timers: Vec<Timer>,
}

impl Timers {
    fn new(retry: u8, others: &[u8]) -> Self {
        Self {
            clock: Signal::default(),
            retry: Timer::new(retry),
            timers: others.iter().copied().map(Timer::new).collect(),
        }
    }
}

impl Logic for Timers {
    verilog_module!("clockwork", "Timers of several lengths.");

    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, retry);
        self.retry.start.next = true;
        for k in 0..self.timers.len() {
            self.timers[k].clock.next = self.clock.val();
            self.timers[k].start.next = self.retry.done.val();
        }
    }
}

fn names(design: &Design) -> Vec<&str> {
    design.modules().iter().map(Module::name).collect()
}

#[test]
fn equal_blocks_share_a_module_and_others_are_named_after_their_fields() {
    assert_eq!(
        names(&design(Timers::new(5, &[5, 5]))),
        ["rankwire_timer", "rankwire_clockwork"]
    );
    assert_eq!(
        names(&design(Timers::new(5, &[6, 5, 6, 7]))),
        [
            "rankwire_timer_retry",
            "rankwire_timer_0",
            "rankwire_timer_3",
            "rankwire_clockwork"
        ]
    );
    assert_clean(Timers::new(5, &[6, 5, 6, 7]));
}

#[test]
fn several_tops_share_modules_under_one_prefix() {
    let tops: [&dyn Block; 5] = [
        &Timers::new(1, &[]),
        &Timers::new(2, &[1]),
        &Timers::new(1, &[]),
        &Timer::new(2),
        &Fifo::<8>::new(16),
    ];
    let design = verilog::emit_all("my_", tops).unwrap();
    assert_eq!(
        Vec::from_iter(design.tops().map(Module::name)),
        [
            "my_clockwork",
            "my_clockwork_2",
            "my_clockwork",
            "my_timer",
            "my_fifo_16x8"
        ]
    );
    assert_eq!(
        names(&design),
        [
            "my_timer_retry",
            "my_clockwork",
            "my_timer",
            "my_clockwork_2",
            "my_lut_ram_16x8",
            "my_fifo_16x8"
        ]
    );
}

#[test]
fn the_same_block_gives_the_same_text() {
    assert_eq!(design(Lanes::new(3)), design(Lanes::new(3)));
}

/// A table searched for its first match: each entry depends on all those before it.
#[derive(LogicBlock, Default)]
struct Table {
    clock: Signal<In, Domain>,
    key: Signal<In, Bits<16>>,
    found: Signal<Out, Bit>,
    position: Signal<Out, Bits<16>>,
    sum: Signal<Out, Bits<16>>,
    entries: Vec<Reg<Bits<16>>>,
}

impl Table {
    fn new(entries: usize) -> Self {
        let entries = (0..entries).map(|_| Reg::default()).collect();
        Self {
            entries,
            ..Self::default()
        }
    }
}

impl Logic for Table {
    verilog_module!(
        "search",
        "Finds and bumps the first entry that equals the key."
    );

    #[hdl_gen]
    fn update(&mut self) {
        self.found.next = false;
        self.position.next = 0.into();
        self.sum.next = 0.into();
        for k in 0..self.entries.len() {
            self.entries[k].clock.next = self.clock.val();
            self.entries[k].d.next = self.entries[k].q.val();
            self.sum.next = self.sum.val() + self.entries[k].q.val();
            if !self.found.val() && self.entries[k].q.val() == self.key.val() {
                self.found.next = true;
                self.position.next = k.to_bits();
                self.entries[k].d.next = self.key.val() + 1;
            }
        }
    }
}

#[test]
fn the_text_grows_no_faster_than_the_block() {
    let bytes = |design: Design| {
        design
            .modules()
            .iter()
            .map(|m| m.text().len())
            .sum::<usize>()
    };
    assert!(bytes(design(Table::new(1024))) < 5 * bytes(design(Table::new(256))));
    assert!(bytes(design(Lanes::new(32))) < 5 * bytes(design(Lanes::new(8))));
    assert_eq!(design(Lanes::new(32)).modules().len(), 2);
    assert_clean(Table::new(100));
}
