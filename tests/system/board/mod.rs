//! The board's top level in Verilator, seen only through its UART and LEDs.

mod linked;
mod loading;
mod netlist;
mod terminal;

use std::collections::VecDeque;
use std::fs;

use rankwire::Plan;
use rankwire::board::Board;
use rankwire::run::Cache;
use rankwire::synth::Design;
use rankwire_sim::verilated::{Build, Mode, Model, Port};

use crate::support::{Project, checkout};

/// The fastest UART that the ULX3S's clock allows, and its cycles in a bit.
const BOARD: &str = "base = 'ulx3s-85f'\n[uart]\nbaud = 6_250_000";
const BIT: u64 = 8;

const RUNNING: u64 = 1;
const FINISHED: u64 = 2;
const FAILED: u64 = 4;

const PROCESSORS: &str = "name = 'pair'
[[ranks]]
kind = 'processor'
count = 2
program = 'board.rs'
";

/// A folder with this description, and the sources that it may name.
fn project(description: &str) -> Project {
    let project = Project::new();
    for (folder, name) in [("programs", "board.rs"), ("kernels", "grudge.v")] {
        let source = checkout(&format!("tests/{folder}/{name}"));
        project.write(name, fs::read(source).unwrap());
    }
    project.write("system.toml", description);
    project
}

fn design(plan: Plan) -> Design {
    let board = Board::parse(BOARD, "fast.toml").unwrap();
    Design::new(plan, &board, &Cache::open().unwrap(), |_| {}).unwrap()
}

/// The module `NAME_board`, with the other end of its serial line.
struct Bench {
    model: Model,
    rx: Port,
    tx: Port,
    /// The levels that are yet to go to the board, one for each cycle.
    levels: VecDeque<bool>,
    /// The cycles since a start bit began, and the bits since.
    receiving: Option<(u64, u8)>,
    received: Vec<u8>,
}

impl Bench {
    /// The project's system, from random power-up values.
    fn of(project: &Project) -> Self {
        Self::of_plan(project, Plan::load(project.path("system.toml")).unwrap())
    }

    fn of_plan(project: &Project, plan: Plan) -> Self {
        let (top, design) = (format!("{}_board", plan.name()), design(plan));
        let folder = project.path(&top);
        design.output().write(&folder).unwrap();
        let files = design.output().files();
        let (images, others): (Vec<_>, Vec<_>) = files.partition(|it| it.0.ends_with(".hex"));
        let is_source = |(path, _): &(&str, _)| path.ends_with(".v") && !path.ends_with("_pads.v");
        let build = Build::new(top).sources(others.into_iter().filter(is_source));
        let build = build.argument("-Wall").argument("-Werror-UNUSEDSIGNAL");
        let library = build.mode(Mode::Fast).compile(&Cache::open().unwrap());
        let mut model = library.unwrap().instantiate_random(1);
        for (path, _) in images {
            model.redirect(path, &folder.join(path));
        }
        Self::new(model)
    }

    fn new(mut model: Model) -> Self {
        let [rx, tx] = ["uart_rx", "uart_tx"].map(|name| model.port(name));
        model.set_bit(rx, true);
        model.reset();
        Self {
            model,
            rx,
            tx,
            levels: VecDeque::new(),
            receiving: None,
            received: Vec::new(),
        }
    }

    /// The reset button, which cuts short any byte that the board is sending.
    fn reset(&mut self) {
        self.model.reset();
        self.receiving = None;
        self.received.clear();
    }

    /// Queues a byte for the board. Its bits are `percent` of their proper length.
    fn send(&mut self, byte: u8, percent: u64) {
        let bits = 1 << 9 | u32::from(byte) << 1;
        let bit = |cycle: u64| cycle * 100 / (percent * BIT);
        let places = (0..).map(bit).take_while(|&place| place < 10);
        self.levels
            .extend(places.map(|place| bits >> place & 1 == 1));
    }

    fn step(&mut self) {
        let level = self.levels.pop_front().unwrap_or(true);
        self.model.set_bit(self.rx, level);
        self.model.tick();
        let high = self.model.is_high(self.tx);
        self.receiving = match self.receiving {
            None => (!high).then_some((1, 0)),
            Some((time, byte)) if time % BIT != BIT / 2 => Some((time + 1, byte)),
            Some((time, byte)) if time < 9 * BIT => {
                Some((time + 1, byte >> 1 | u8::from(high) << 7))
            }
            Some((_, byte)) => {
                assert!(high, "a stop bit is low");
                self.received.push(byte);
                None
            }
        };
    }

    fn leds(&self) -> u64 {
        self.model.get("leds")
    }

    /// Runs until the first LED goes out and the line falls silent. Returns the cycles until the
    /// former, and all that was received.
    fn run(&mut self, limit: u64) -> (u64, String) {
        let cycles = (1..limit).find(|_| {
            self.step();
            self.leds() != RUNNING
        });
        let mut silence = 0;
        while silence < 20 * BIT {
            self.step();
            silence = self.receiving.map_or(silence + 1, |_| 0);
        }
        let text = String::from_utf8(std::mem::take(&mut self.received)).unwrap();
        (cycles.expect(&text), text)
    }
}
