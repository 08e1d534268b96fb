//! A checked board, and a system's place on it. Only [`description`](crate::description) makes
//! them; `docs/boards.md` lists the keys.

mod part;
mod pll;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;

pub use part::{Area, Family, Part, Resource};
pub(crate) use pll::{Pll, PllLimits};

use crate::kernel::socket::{Direction, PortInfo};
use crate::prose::counted;

/// The name and the file of each board that needs no file of the user's.
pub(crate) const BUILT_IN: [(&str, &str); 2] = [
    (
        "ulx3s-85f",
        include_str!("../../constraints/ulx3s-85f.toml"),
    ),
    (
        "arty-a7-100t",
        include_str!("../../constraints/arty-a7-100t.toml"),
    ),
];

/// What the LEDs show, in the order of the bits of `leds`.
pub(crate) const LEDS: [&str; 3] = ["running", "finished", "failed"];

/// The speed of a UART whose board names none.
pub const DEFAULT_BAUD: u32 = 115_200;

/// The name of the system's clock, in the Verilog and in reports.
pub(crate) const SYSTEM_CLOCK: &str = "clk";

/// An FPGA, its oscillator and what is wired to its pins. No pin has two uses.
#[derive(Clone, Debug)]
pub struct Board {
    pub(crate) name: String,
    pub(crate) part: Part,
    pub(crate) package: &'static str,
    pub(crate) speed: usize,
    /// The I/O standard of the pins that name none.
    pub(crate) standard: String,
    /// openFPGALoader's name for the board.
    pub(crate) programmer: Option<String>,
    pub(crate) oscillator: Pin,
    pub(crate) oscillator_mhz: f64,
    /// What the PLL is asked for.
    pub(crate) system_mhz: f64,
    pub(crate) reset: Option<(Pin, Level)>,
    pub(crate) uart: Option<Uart>,
    /// In the order of [`LEDS`].
    pub(crate) leds: [Option<Pin>; 3],
    pub(crate) lit: Level,
    /// What it gives to engines' ports, by their names.
    pub(crate) ports: BTreeMap<String, Assignment>,
    /// For a device's links, in their order.
    pub(crate) connectors: Vec<Connector>,
    /// Its file, for errors that only a system brings out.
    pub(crate) file: PathBuf,
    pub(crate) text: String,
}

impl Board {
    /// The names of the boards that are built in.
    pub fn names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.into_iter().map(|(name, _)| name)
    }

    /// Its name, which is its file's.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its FPGA.
    pub fn part(&self) -> Part {
        self.part
    }

    /// The speed of its UART, if it has one.
    pub fn baud(&self) -> Option<u32> {
        self.uart.as_ref().map(|uart| uart.baud as u32)
    }

    /// The cycles in a second of the system's clock.
    pub fn hertz(&self) -> u32 {
        (self.system_mhz * 1e6).round() as u32
    }

    /// The same board with the system's clock at another speed.
    #[must_use]
    pub fn at_mhz(self, system_mhz: f64) -> Self {
        Self { system_mhz, ..self }
    }
}

/// A pin of the package.
#[derive(Clone, Debug)]
pub(crate) struct Pin {
    /// In capitals and digits.
    pub(crate) name: String,
    /// Where the board's file names it. `None` if its `base` does.
    pub(crate) span: Option<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    High,
    Low,
}

#[derive(Clone, Debug)]
pub(crate) struct Uart {
    pub(crate) tx: Pin,
    pub(crate) rx: Pin,
    pub(crate) baud: usize,
}

impl Uart {
    pub(crate) const BAUD: RangeInclusive<usize> = 300..=12_000_000;
    /// How far, in percent, the speed may be from what is asked. The host's may be as far off.
    pub(crate) const TOLERANCE: f64 = 2.0;
}

/// The pins of a link to another device. Each way has its clock, `tvalid`, `tlast`, and then `tdata`
/// from bit 0 on.
#[derive(Clone, Debug)]
pub(crate) struct Connector {
    pub(crate) tx: Vec<Pin>,
    pub(crate) rx: Vec<Pin>,
}

/// What a board gives to one port of an engine.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assignment {
    /// From bit 0 on. None if the port is left open, or is a clock from the PLL.
    pub(crate) pins: Vec<Pin>,
    pub(crate) standard: Option<String>,
    pub(crate) pull: Option<Level>,
    /// The speed of a clock.
    pub(crate) mhz: Option<f64>,
    pub(crate) span: Range<usize>,
}

/// A system on a board: every port has its pins, and every clock its source.
#[derive(Clone, Debug)]
pub struct Pinout {
    pub(crate) board: Board,
    pub(crate) pll: Pll,
    /// The system's cycles in one of the UART's bits.
    pub(crate) bit_cycles: usize,
    /// The ports of the chip.
    pub(crate) pads: Vec<Pad>,
    /// The PLL's in the order of its outputs, the system's first, and then those from pins.
    pub(crate) clocks: Vec<Clock>,
    /// The engines' and links' ports that leave the system, their clocks among them, each with the pad or the
    /// clock that it meets. `None` leaves it open.
    pub(crate) extras: Vec<(PortInfo, Option<String>)>,
}

impl Pinout {
    /// The board.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The speed of the system's clock, as the PLL makes it.
    pub fn mhz(&self) -> f64 {
        self.clocks[0].mhz
    }
}

/// What `rankwire check --board` adds to a plan's summary.
impl fmt::Display for Pinout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pins = counted(self.pads.iter().map(|pad| pad.pins.len()).sum(), "pin");
        writeln!(
            f,
            "on {} ({}): {pins}",
            self.board.name, self.board.part.name
        )?;
        for Clock { name, mhz, output } in &self.clocks {
            let source = output.map_or("its pin", |_| "the PLL");
            writeln!(f, "  {name} runs at {mhz:.2} MHz, from {source}")?;
        }
        Ok(())
    }
}

/// A port of the chip.
#[derive(Clone, Debug)]
pub(crate) struct Pad {
    pub(crate) name: String,
    pub(crate) direction: Direction,
    /// From bit 0 on.
    pub(crate) pins: Vec<String>,
    pub(crate) standard: String,
    pub(crate) pull: Option<Level>,
}

impl Pad {
    /// Each bit's name in a constraint, with its pin.
    pub(crate) fn bits(&self) -> Vec<(String, &str)> {
        let name = |bit| match self.pins.len() {
            1 => self.name.clone(),
            _ => format!("{}[{bit}]", self.name),
        };
        let pins = self.pins.iter().enumerate();
        pins.map(|(bit, pin)| (name(bit), &**pin)).collect()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Clock {
    /// Its wire or its pad.
    pub(crate) name: String,
    pub(crate) mhz: f64,
    /// The PLL's output that makes it, unless it comes from a pin.
    pub(crate) output: Option<usize>,
}

impl Clock {
    /// In nanoseconds.
    pub(crate) fn period(&self) -> f64 {
        1000.0 / self.mhz
    }
}
