//! A system on a board, for one family of FPGAs: its top level, its constraints and its scripts.

use askama::Template;
use rankwire_sim::cache::Cache;

use super::instance::{Declaration, Instance, declaration};
use super::{Error, Output, Verilog, board, system};
use crate::Plan;
use crate::board::{Board, Clock, Family, LEDS, Level, Pinout, Pll};
use crate::kernel::Kernels;
use crate::kernel::socket::Direction;
use crate::run::Step;

const SYNTHESIS_SCRIPT: &str = "synthesis.ys";
/// The outputs of an ECP5's PLL that are not its feedback.
const ECP5_OUTPUTS: [&str; 3] = ["CLKOS", "CLKOS2", "CLKOS3"];

#[derive(Template)]
#[template(path = "pads.v", escape = "none")]
struct Pads<'a> {
    name: &'a str,
    ports: Vec<Declaration>,
    pinout: &'a Pinout,
    board: &'a Board,
    pll: &'a Pll,
    /// What the reset button adds to the causes of a reset.
    pressed: &'static str,
    instance: Instance,
    /// Each LED's pad, with its value.
    leds: Vec<(String, String)>,
}

#[derive(Template)]
#[template(path = "../constraints/ecp5.lpf", escape = "none")]
struct Lpf<'a> {
    pinout: &'a Pinout,
}

#[derive(Template)]
#[template(path = "../constraints/artix7.xdc", escape = "none")]
struct Xdc<'a> {
    pinout: &'a Pinout,
}

#[derive(Template)]
#[template(path = "../flows/vivado.tcl", escape = "none")]
struct Vivado<'a> {
    name: &'a str,
    output: &'a Output,
    board: &'a Board,
}

/// Yosys's script, which writes `netlist.json`.
#[derive(Template)]
#[template(path = "../flows/synthesis.ys", escape = "none")]
pub(crate) struct Synthesis<'a> {
    pub(crate) output: &'a Output,
    pub(crate) family: Family,
    pub(crate) top: &'a str,
}

/// Builds a plan's programs, and gives all that the tools need to put it on a board.
///
/// The top module is `NAME_pads`. It holds `NAME_board`, which holds the system.
pub(crate) fn chip(
    plan: &Plan,
    kernels: &Kernels,
    pinout: &Pinout,
    cache: &Cache,
    progress: impl FnMut(Step),
) -> Result<Output, Error> {
    let (name, board) = (plan.name(), &pinout.board);
    let (inner, outer) = (board::module_name(name), format!("{name}_pads"));
    let mut modules = plan.ranks().filter_map(|(rank, _)| kernels.module(rank));
    if let Some(module) = modules.find(|module| module.name == inner || module.name == outer) {
        return Err(Error::ModuleClash(module.name.clone()));
    }
    let mut output = system::assemble(plan, kernels, Some(pinout), cache, progress, |verilog| {
        wrap(verilog, &outer, pinout);
    })?;

    let synthesis = Synthesis {
        output: &output,
        family: board.part.family,
        top: &outer,
    };
    let mut files = vec![(SYNTHESIS_SCRIPT.into(), synthesis.to_string())];
    match board.part.family {
        Family::Ecp5 => files.push((format!("{name}.lpf"), lpf(pinout))),
        Family::Artix7 => {
            let output = &output;
            files.push((format!("{name}.xdc"), Xdc { pinout }.to_string()));
            files.push((
                "vivado.tcl".into(),
                Vivado {
                    name,
                    output,
                    board,
                }
                .to_string(),
            ));
        }
    }
    for (path, text) in files {
        output.add_product(&path, text.into())?;
    }
    Ok(output)
}

/// The constraints for nextpnr.
pub(crate) fn lpf(pinout: &Pinout) -> String {
    Lpf { pinout }.to_string()
}

/// Puts the pads around the board's module.
fn wrap(verilog: &mut Verilog, name: &str, pinout: &Pinout) {
    let (board, pads) = (&pinout.board, pinout.pads.iter());
    let uart = |pad, otherwise| board.uart.as_ref().map_or(otherwise, |_| pad);
    let own = [
        ("clk", "clk"),
        ("rst", "resetting[2]"),
        ("uart_rx", uart("uart_rx", "1'b1")),
        ("uart_tx", uart("uart_tx", "")),
        ("leds", "leds"),
    ];
    let own = own.map(|(port, value)| (port.into(), value.into()));
    let extras = pinout.extras.iter().map(|(port, end)| {
        let open = (port.direction == Direction::Input).then(|| format!("{}'d0", port.width));
        (port.name.clone(), end.clone().or(open).unwrap_or_default())
    });
    let inverse = if board.lit == Level::Low { "!" } else { "" };
    let leds = (0..LEDS.len()).filter(|&bit| board.leds[bit].is_some());
    let leds = leds.map(|bit| {
        (
            format!("led_{}", LEDS[bit]),
            format!("{inverse}leds[{bit}]"),
        )
    });
    let module = Pads {
        name,
        ports: (pads.map(|pad| declaration(pad.direction, pad.pins.len(), &pad.name))).collect(),
        pinout,
        board,
        pll: &pinout.pll,
        pressed: match board.reset {
            Some((_, Level::High)) => " || reset_button",
            Some((_, Level::Low)) => " || !reset_button",
            None => "",
        },
        instance: Instance {
            module: verilog.top.clone(),
            name: "board".into(),
            parameters: Vec::new(),
            connections: own.into_iter().chain(extras).collect(),
        },
        leds: leds.collect(),
    };
    verilog
        .files
        .push((format!("{name}.v"), module.to_string()));
    verilog.top = name.into();
}

/// How XDC names a clock.
fn xdc_clock(clock: &Clock) -> String {
    match clock.output {
        Some(output) => format!("[get_clocks -of_objects [get_pins pll/CLKOUT{output}]]"),
        None => format!("[get_clocks {}]", clock.name),
    }
}
