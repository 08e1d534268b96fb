//! Two boards with a bad cable between them, each a model of its own with its own clock.

use std::io::{Read, Write};
use std::thread;

use fastrand::Rng;
use rankwire::Plan;
use rankwire_sim::verilated::Port;
use serialport::SerialPort;

use super::loading::{BAUD, pseudo_terminal, sorted};
use super::{Bench, FAILED, FINISHED, RUNNING, project};
use crate::simulate::program;
use crate::support::{Project, Ran};

/// The adder only makes the second board's rank differ from its number.
const LINKED: &str = "name = 'linked'
network.width = 4
ranks = [
    { device = 'left', kind = 'processor', program = 'board.rs' },
    { device = 'left', kind = 'vector-adder', inputs = [0, 2], outputs = [0] },
    { device = 'right', kind = 'processor', program = 'board.rs' },
]";

struct Pair {
    boards: [Bench; 2],
    /// On each board, what it sends of each signal and what it receives.
    wires: [[[Port; 2]; 3]; 2],
    rx_clocks: [Port; 2],
    rng: Rng,
    /// When each clock next rises, and its period, which wanders.
    clocks: [(u64, u64); 2],
    /// One beat in so many goes wrong.
    luck: u32,
    is_cut: bool,
}

impl Pair {
    fn of(project: &Project, seed: u64) -> Self {
        let devices = Plan::load(project.path("system.toml")).unwrap().devices();
        let boards = [0, 1].map(|device| Bench::of_plan(project, devices[device].clone()));
        let port = |side: usize, name: String| boards[side].model.port(&format!("link0_{name}"));
        let wire = |side, member| ["tx", "rx"].map(|way| port(side, format!("{way}_{member}")));
        Self {
            wires: [0, 1].map(|side| ["tvalid", "tlast", "tdata"].map(|it| wire(side, it))),
            rx_clocks: [0, 1].map(|side| port(side, "rx_clk".into())),
            boards,
            rng: Rng::with_seed(seed),
            clocks: [(0, 1000), (300, 1100)],
            luck: 3000,
            is_cut: false,
        }
    }

    /// A cycle of the board whose turn it is.
    fn step(&mut self) {
        let side = usize::from(self.clocks[1].0 < self.clocks[0].0);
        let (time, period) = &mut self.clocks[side];
        *period = (*period + self.rng.u64(..3) - 1).clamp(800, 1250);
        *time += *period;
        self.boards[side].step();

        let [near, far] = self.boards.get_disjoint_mut([side, 1 - side]).unwrap();
        for ([from, _], [_, to]) in self.wires[side].into_iter().zip(self.wires[1 - side]) {
            let flip = u64::from(self.rng.u32(..self.luck) == 0) << self.rng.usize(..to.width());
            far.model.set(to, near.model.get(from) ^ flip);
        }
        if !self.is_cut && self.rng.u32(..self.luck) > 0 {
            for level in [0, 1] {
                far.model.set(self.rx_clocks[1 - side], level);
                far.model.eval();
            }
        }
    }

    fn leds(&self) -> [u64; 2] {
        self.boards.each_ref().map(Bench::leds)
    }

    fn load(&mut self, project: &Project) -> Ran {
        let mut lines = [(); 2].map(|()| pseudo_terminal());
        let port = |name, side: usize| format!("--port={name}={}", lines[side].1.name().unwrap());
        let ports = [port("right", 1), port("left", 0)];
        let mut command = project.command(&["load", "system.toml", "--baud", BAUD]);
        let loading = thread::spawn(move || Ran::of(command.args(ports)));
        while !loading.is_finished() {
            (0..2000).for_each(|_| self.step());
            for (board, (line, _)) in self.boards.iter_mut().zip(&mut lines) {
                let mut bytes = vec![0; line.bytes_to_read().unwrap() as usize];
                line.read_exact(&mut bytes).unwrap();
                bytes.into_iter().for_each(|byte| board.send(byte, 100));
                _ = line.write_all(&std::mem::take(&mut board.received));
            }
        }
        loading.join().unwrap()
    }
}

#[test]
fn every_message_arrives_under_errors_and_drift_whichever_board_starts_late() {
    let project = project(LINKED);
    for late in 0..2 {
        let mut pair = Pair::of(&project, late as u64);
        pair.boards[late].model.set("rst", 1);
        (0..20_000).for_each(|_| pair.step());
        pair.boards[late].model.set("rst", 0);
        let ended = (0..3_000_000).any(|_| {
            pair.step();
            pair.leds() == [FINISHED; 2]
        });
        (0..5000).for_each(|_| pair.step());
        let said = pair
            .boards
            .map(|board| String::from_utf8(board.received).unwrap());
        assert_eq!(said, ["rank 0 has all\r\n", "rank 2 has all\r\n"]);
        assert!(ended);
    }
}

#[test]
fn both_boards_are_loaded_together_and_a_dead_link_is_named() {
    let project = project(LINKED);
    // A short program, as each byte takes 80 cycles to load.
    let body = "world.process_at_rank(2 - rank).send(&1);\n\
                world.any_process().receive::<i32>();\n\
                if rank == 0 { println!(\"left\") } else { println!(\"right\") }";
    project.write("board.rs", program(body));
    let mut pair = Pair::of(&project, 2);
    assert_eq!(sorted(&pair.load(&project).ok()), ["left", "right"]);

    pair.is_cut = true;
    pair.load(&project)
        .ends(1, &["the link left-right is dead"]);
    assert!(pair.leds().contains(&(RUNNING | FAILED)));

    let alone = project.rankwire(&["load", "system.toml", "--port", "/dev/null"]);
    alone.ends(2, &["--port left=PATH --port right=PATH"]);
}
