//! The module `NAME_board`: a system behind a UART and LEDs, the same for every FPGA.

use askama::Template;

use super::Verilog;
use super::instance::{Declaration, Instance, declaration, vector};
use crate::board::{Pinout, Uart};
use crate::kernel::socket::Direction;

#[derive(Template)]
#[template(path = "board.v", escape = "none")]
struct BoardModule<'a> {
    name: &'a str,
    hertz: u64,
    baud: usize,
    /// The engines' ports that pass through.
    extras: Vec<Declaration>,
    wires: Vec<String>,
    /// Reports find the tiles by this instance's name, `system`.
    system: Instance,
    /// Each is high once a processor has ended.
    exits: Vec<String>,
    /// Each is high once a rank has failed.
    failures: Vec<String>,
    unused: Vec<String>,
}

/// The name of the board's module for the system `name`.
pub(crate) fn module_name(name: &str) -> String {
    format!("{name}_board")
}

/// Puts the board's module around the top module of `verilog`.
pub(super) fn wrap(verilog: &mut Verilog, pinout: &Pinout) {
    let name = module_name(&verilog.top);
    let uart = pinout.board.uart.as_ref();
    let extras = pinout.extras.iter().map(|(port, _)| port);
    let mut module = BoardModule {
        name: &name,
        hertz: (pinout.mhz() * 1e6).round() as u64,
        baud: uart.map_or(Uart::DEFAULT_BAUD, |uart| uart.baud),
        extras: (extras.map(|port| declaration(port.direction, port.width, &port.name))).collect(),
        wires: Vec::new(),
        system: Instance {
            module: verilog.top.clone(),
            name: "system".into(),
            parameters: vec![("IMAGES".into(), "IMAGES".into())],
            connections: Vec::new(),
        },
        exits: Vec::new(),
        failures: Vec::new(),
        unused: Vec::new(),
    };
    for port in &verilog.ports {
        let value = module.connection(port);
        module.system.connections.push((port.name.clone(), value));
    }
    verilog
        .files
        .push((format!("{name}.v"), module.to_string()));
    verilog.top = name;
}

impl BoardModule<'_> {
    fn connection(&mut self, port: &Declaration) -> String {
        let name = port.name.clone();
        if ["clk", "rst"].contains(&&*name) || self.extras.contains(port) {
            return name;
        }
        let (rank, member) = name.split_once('_').unwrap_or_default();
        if port.direction == Direction::Input {
            return format!("{}'d{}", port.width, u8::from(member == "console_tready"));
        }
        self.wires.push(vector(port.width, &name));
        match member {
            "exited" => self.exits.push(name.clone()),
            "exit_status" => self
                .failures
                .push(format!("{rank}_exited && {name} != 8'd0")),
            "failed" | "bad_rank" => self.failures.push(name.clone()),
            _ => self.unused.push(name.clone()),
        }
        name
    }
}
