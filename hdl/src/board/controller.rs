//! Joins the loader, the ranks' consoles and the judge to one UART and three LEDs.

use std::ops::RangeInclusive;

use rankwire_protocol::Rank;

use super::judge::Judge;
use super::line_queue::LineQueue;
use super::loader::Loader;
use super::reporter::Reporter;
use super::sentry::Sentry;
use super::{BulletinOut, RankState};
use crate::prelude::*;
use crate::tile::ConsoleIn;

/// The system that a [`Controller`] serves, and the speed of its UART.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ControllerConfig {
    /// The ranks on its device.
    pub ranks: Vec<Rank>,
    /// Those that are processors.
    pub processors: Vec<Rank>,
    /// How many links lead to other devices.
    pub links: usize,
    /// For so many cycles after the last has exited, a kernel can still fail the run. Below 2^20.
    pub grace: usize,
    /// The clock's cycles in one bit time.
    pub bit_cycles: usize,
    /// What a host must name to halt the system.
    pub fingerprint: u32,
}

impl ControllerConfig {
    /// What `bit_cycles` may be.
    pub const BIT_CYCLES: RangeInclusive<usize> = 8..=1 << 21;
}

/// A system's console, loader and LEDs.
#[derive(LogicBlock, Default)]
pub struct Controller {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// From the host. It need not follow the clock.
    pub uart_rx: Signal<In, Bit>,
    /// To the host.
    pub uart_tx: Signal<Out, Bit>,
    /// From bit 0: running, finished, failed. All are dark while the system is in reset, and the last
    /// is also lit while a link is dead.
    pub leds: Signal<Out, Bits<3>>,
    /// The system is to be held in reset.
    pub halted: Signal<Out, Bit>,
    /// Nothing outside the ranks will ever disturb them.
    pub quiet: Signal<In, Bit>,
    /// One for each rank.
    pub ranks: Vec<RankState>,
    /// One for each link to another device.
    pub dead: Vec<Signal<In, Bit>>,
    /// One for each processor.
    pub consoles: Vec<ConsoleIn>,
    /// For each processor's [`LoadIn`](crate::memory::LoadIn).
    pub load_write: Vec<Signal<Out, Bit>>,
    /// For all of them.
    pub load_address: Signal<Out, Bits<30>>,
    /// For all of them.
    pub load_data: Signal<Out, Bits<32>>,

    loader: Loader,
    queues: Vec<LineQueue>,
    sentries: Vec<Sentry>,
    judge: Judge,
    reporter: Reporter,
    writes: Vec<Reg<Bit>>,
    drained: Signal<Local, Bit>,
    first: Signal<Local, Bits<10>>,
    span: Signal<Local, Bits<10>>,
    processors: Vec<Constant<Bits<10>>>,
    links: Vec<Constant<Bits<8>>>,
}

impl Controller {
    /// Panics if `bit_cycles` or `grace` is outside its range.
    pub fn new(config: &ControllerConfig) -> Self {
        assert!(ControllerConfig::BIT_CYCLES.contains(&config.bit_cycles));
        let each = || config.processors.iter().map(|rank| rank.get());
        Self {
            ranks: vec![RankState::default(); config.ranks.len()],
            dead: vec![Signal::default(); config.links],
            sentries: (0..config.links).map(|_| Sentry::default()).collect(),
            links: (0..config.links)
                .map(|k| Constant::new(k.to_bits()))
                .collect(),
            consoles: each().map(|_| ConsoleIn::default()).collect(),
            load_write: each().map(|_| Signal::default()).collect(),
            loader: Loader::new(config.bit_cycles, config.fingerprint),
            queues: each().map(|_| LineQueue::default()).collect(),
            judge: Judge::new(config),
            reporter: Reporter::new(
                1 + config.processors.len() + config.links,
                config.bit_cycles,
            ),
            writes: each().map(|_| Reg::default()).collect(),
            processors: each().map(|rank| Constant::new(rank.to_bits())).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Controller {
    verilog_module!("board_controller", "A system's console, loader and LEDs.");

    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, loader, judge, reporter);
        self.loader.line.next = self.uart_rx.val();
        self.uart_tx.next = self.reporter.line.val();
        self.halted.next = self.loader.halted.val();
        self.reporter.attached.next = self.loader.attached.val();
        BulletinOut::join(&mut self.loader.answer, &mut self.reporter.answer);
        BulletinOut::join(&mut self.judge.ending, &mut self.reporter.sources[0]);

        self.load_address.next = self.loader.address.val();
        self.load_data.next = self.loader.data.val();
        self.first.next = self.loader.command.val().get_value_load_command_first();
        self.span.next = self.loader.command.val().get_value_load_command_more();
        self.drained.next = true;
        for k in 0..self.queues.len() {
            self.writes[k].clock.next = self.clock.val();
            self.writes[k].d.next = self.loader.write.val()
                && self.processors[k].val() - self.first.val() <= self.span.val();
            self.load_write[k].next = self.writes[k].q.val() && !self.clock.val().rst;

            self.queues[k].clock.next = self.clock.val();
            self.queues[k].clear.next = self.halted.val();
            self.queues[k].close.next = self.judge.over.val();
            self.queues[k].rank.next = self.processors[k].val();
            ConsoleIn::link(&mut self.consoles[k], &mut self.queues[k].console);
            BulletinOut::join(&mut self.queues[k].text, &mut self.reporter.sources[k + 1]);
            self.drained.next = self.drained.val() && self.queues[k].empty.val();
        }

        self.judge.clear.next = self.halted.val();
        self.judge.quiet.next = self.quiet.val();
        self.judge.drained.next = self.drained.val();
        for k in 0..self.ranks.len() {
            RankState::link(&mut self.ranks[k], &mut self.judge.ranks[k]);
        }
        if self.halted.val() || self.clock.val().rst {
            self.leds.next = 0.into();
        } else if !self.judge.over.val() {
            self.leds.next = 1.into();
        } else if self.judge.finished.val() {
            self.leds.next = 2.into();
        } else {
            self.leds.next = 4.into();
        }

        for k in 0..self.sentries.len() {
            self.sentries[k].clock.next = self.clock.val();
            self.sentries[k].clear.next = self.halted.val();
            self.sentries[k].link.next = self.links[k].val();
            self.sentries[k].dead.next = self.dead[k].val();
            BulletinOut::join(
                &mut self.sentries[k].news,
                &mut self.reporter.sources[k + 1 + self.queues.len()],
            );
            if self.dead[k].val() && self.leds.val() != 0 {
                self.leds.next = self.leds.val() | 4;
            }
        }
    }
}
