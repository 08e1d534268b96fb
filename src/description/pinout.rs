//! Puts a system on a board: gives each of its ports pins, and each of its clocks a source.

use rankwire_hdl::board::ControllerConfig;

use super::pins::OPEN;
use super::{Error, Fault, connectors};
use crate::Plan;
use crate::board::{
    Assignment, Board, Clock, LEDS, Level, Pad, Pin, Pinout, Pll, SYSTEM_CLOCK, Uart,
};
use crate::kernel::Kernels;
use crate::kernel::socket::{Direction, PortInfo};
use crate::prose::{counted, listed, suggestion};

/// A port of the system that only the board can connect.
pub(super) struct Extra {
    pub(super) port: PortInfo,
    /// If it is a clock, its speed over the system's.
    pub(super) ratio: Option<f64>,
}

impl Pinout {
    /// Checks that `board` has pins for exactly the ports that the engines of `plan` bring out, that
    /// it has connectors for its links, and that its PLL can make the clocks.
    pub(crate) fn new(plan: &Plan, kernels: &Kernels, board: &Board) -> Result<Self, Error> {
        let mut own = board.clone();
        // One file may serve every device.
        for (rank, _) in plan.world() {
            if plan.ranks().all(|(own, _)| own != rank) {
                (own.ports).retain(|port, _| !port.starts_with(&format!("rank{rank}_")));
            }
        }
        let bound = connectors::plug(plan, &mut own).and_then(|links| {
            let all = extras(plan, kernels).into_iter().chain(links);
            bind(&Vec::from_iter(all), &own)
        });
        bound.map_err(|error| error.in_file(&board.file, &board.text))
    }
}

fn extras(plan: &Plan, kernels: &Kernels) -> Vec<Extra> {
    let mut extras = Vec::new();
    for (rank, engine) in plan.own_engines() {
        let socket = kernels.socket(rank).expect("the kernels are this plan's");
        let mut add = |name: &str, direction, width, ratio| {
            let port = PortInfo {
                name: format!("rank{rank}_{name}"),
                width,
                direction,
            };
            extras.push(Extra { port, ratio });
        };
        let Some(kernel) = &engine.kernel else {
            for signal in socket.signals.iter().filter(|signal| signal.port.is_some()) {
                let direction = match signal.direction {
                    Direction::Input => Direction::Output,
                    _ => Direction::Input,
                };
                add(&signal.name(), direction, signal.width, None);
            }
            continue;
        };
        if let Some(ratio) = kernel.clock {
            let ratio = f64::from(ratio.kernel) / f64::from(ratio.system);
            add("kernel_clk", Direction::Input, 1, Some(ratio));
        }
        for port in &socket.passed {
            add(
                &format!("io_{}", port.name),
                port.direction,
                port.width,
                None,
            );
        }
    }
    extras
}

fn bind(extras: &[Extra], board: &Board) -> Result<Pinout, Error> {
    check_names(extras, board)?;
    let (mut pads, mut ends) = (own_pads(board), Vec::new());
    // The names and speeds of the clocks from the PLL, and of those from pins.
    let mut made = vec![(SYSTEM_CLOCK.to_owned(), board.system_mhz)];
    let mut given = Vec::new();
    let unassigned = Assignment::default();
    for extra @ Extra { port, ratio } in extras {
        let assignment = board.ports.get(&port.name);
        assignment.map(|given| check(extra, given)).transpose()?;
        let assignment = assignment.unwrap_or(&unassigned);
        let name = port.name.clone();
        let mhz = ratio.map(|ratio| assignment.mhz.unwrap_or(ratio * board.system_mhz));
        let end = if !assignment.pins.is_empty() {
            given.extend(mhz.map(|mhz| (name.clone(), mhz, None)));
            pads.push(Pad {
                name: name.clone(),
                direction: port.direction,
                pins: assignment.pins.iter().map(|pin| pin.name.clone()).collect(),
                standard: assignment
                    .standard
                    .as_ref()
                    .unwrap_or(&board.standard)
                    .into(),
                pull: assignment.pull,
            });
            Some(name)
        } else if let Some(mhz) = mhz {
            let equal = made.iter().find(|(_, other)| *other == mhz).cloned();
            made.extend(equal.is_none().then(|| (name.clone(), mhz)));
            Some(equal.map_or(name, |(name, _)| name))
        } else {
            None
        };
        ends.push((port.clone(), end));
    }

    let pll = pll(board, &made)?;
    let made = made.into_iter().zip(pll.outputs()).enumerate();
    let made = made.map(|(output, ((name, _), mhz))| (name, mhz, Some(output)));
    let clocks = made.chain(given);
    let clocks = clocks.map(|(name, mhz, output)| Clock { name, mhz, output });
    let clocks: Vec<_> = clocks.collect();
    Ok(Pinout {
        board: board.clone(),
        bit_cycles: bit_cycles(board, clocks[0].mhz)?,
        clocks,
        pll,
        pads,
        extras: ends,
    })
}

/// Refuses pins for a port that does not exist, and then ports without pins.
fn check_names(extras: &[Extra], board: &Board) -> Result<(), Error> {
    let names: Vec<_> = extras.iter().map(|extra| &*extra.port.name).collect();
    let mut assigned = board.ports.iter();
    if let Some((name, stray)) = assigned.find(|(name, _)| !names.contains(&name.as_str())) {
        let cause = format!("the system has no port `{name}`");
        let error = Fault::UnknownKey.error(cause, suggestion(name, &names));
        return Err(error.at(stray.span.clone()));
    }
    let is_bare =
        |extra: &&Extra| extra.ratio.is_none() && !board.ports.contains_key(&extra.port.name);
    let bare: Vec<_> = extras.iter().filter(is_bare).map(|e| &e.port).collect();
    if bare.is_empty() {
        return Ok(());
    }
    let line = |PortInfo { name, width, .. }: &&PortInfo| {
        format!("\n{name} = \"{OPEN}\"  # or {}", counted(*width, "pin"))
    };
    let lines: String = bare.iter().map(line).collect();
    let advice = match Board::names().any(|name| board.file.as_os_str() == name) {
        false => format!("add under [pins], with pins in place of \"{OPEN}\":{lines}"),
        true => format!(
            "give `--board` a file such as this, with pins in place of \"{OPEN}\":\n\
             base = \"{}\"\n[pins]{lines}",
            board.name
        ),
    };
    let names = listed(bare.iter().map(|port| format!("`{}`", port.name)), "and");
    Err(Fault::MissingKey.error(format!("the board has no pins for {names}"), advice))
}

fn check(Extra { port, ratio }: &Extra, assignment: &Assignment) -> Result<(), Error> {
    let (name, pins) = (&port.name, assignment.pins.len());
    let error = match (ratio, assignment.mhz) {
        (Some(_), None) => Fault::MissingKey.error(
            format!("`{name}` is a clock, and needs its speed"),
            "write { pin = \"D2\", mhz = 24 }, or { mhz = 24 } to have the PLL make it",
        ),
        (None, Some(_)) => Fault::UnknownKey.error(
            format!("`{name}` is not a kernel's clock, and so has no `mhz`"),
            "remove it",
        ),
        _ if pins != 0 && pins != port.width => Fault::OutOfRange.error(
            format!(
                "`{name}` has {}, but is given {}",
                counted(port.width, "bit"),
                counted(pins, "pin")
            ),
            "list a pin for each bit, from bit 0 on",
        ),
        _ => return Ok(()),
    };
    Err(error.at(assignment.span.clone()))
}

/// The pads that every system has. An input that nothing drives rests inactive.
fn own_pads(board: &Board) -> Vec<Pad> {
    let pad = |name: &str, direction, pin: &Pin, pull| Pad {
        name: name.into(),
        direction,
        pins: vec![pin.name.clone()],
        standard: board.standard.clone(),
        pull,
    };
    let mut pads = vec![pad("oscillator", Direction::Input, &board.oscillator, None)];
    if let Some((pin, active)) = &board.reset {
        let resting = match active {
            Level::High => Level::Low,
            Level::Low => Level::High,
        };
        pads.push(pad("reset_button", Direction::Input, pin, Some(resting)));
    }
    if let Some(uart) = &board.uart {
        pads.push(pad(
            "uart_rx",
            Direction::Input,
            &uart.rx,
            Some(Level::High),
        ));
        pads.push(pad("uart_tx", Direction::Output, &uart.tx, None));
    }
    for (pin, led) in board.leds.iter().zip(LEDS) {
        let name = format!("led_{led}");
        pads.extend(
            pin.iter()
                .map(|pin| pad(&name, Direction::Output, pin, None)),
        );
    }
    pads
}

fn pll(board: &Board, clocks: &[(String, f64)]) -> Result<Pll, Error> {
    let (limits, input) = (board.part.family.pll(), board.oscillator_mhz);
    let wanted: Vec<_> = clocks.iter().map(|&(_, mhz)| mhz).collect();
    Pll::choose(&limits, input, &wanted).ok_or_else(|| {
        let clocks = clocks
            .iter()
            .map(|(name, mhz)| format!("{mhz:.3} MHz for `{name}`"));
        let cause = format!(
            "the PLL cannot make {} from {input} MHz",
            listed(clocks, "and")
        );
        let mut advice = format!(
            "it makes up to {} clocks of {} to {} MHz, each at most {}% slower than is asked: \
             change `--mhz` or `system_mhz`",
            limits.outputs,
            limits.output.start(),
            limits.output.end(),
            Pll::SHORTFALL,
        );
        if wanted.len() > 1 {
            advice += ", or give a kernel's clock another speed or a pin under [pins]";
        }
        Fault::OutOfRange.error(cause, advice)
    })
}

/// Without a UART, output is thrown away as fast as can be.
fn bit_cycles(board: &Board, mhz: f64) -> Result<usize, Error> {
    let least = *ControllerConfig::BIT_CYCLES.start();
    let Some(baud) = board.baud() else {
        return Ok(least);
    };
    let exact = mhz * 1e6 / f64::from(baud);
    let cycles = (exact.round() as usize).max(least);
    if 100.0 * (exact / cycles as f64 - 1.0).abs() <= Uart::TOLERANCE {
        return Ok(cycles);
    }
    let cause = format!("the UART cannot make {baud} baud from {mhz:.3} MHz");
    let advice = format!(
        "a bit must last {least} cycles or more, and within {}% of a whole number: change `baud` \
         under [uart], as to {:.0}",
        Uart::TOLERANCE,
        mhz * 1e6 / cycles as f64,
    );
    Err(Fault::OutOfRange.error(cause, advice))
}
