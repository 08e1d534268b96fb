//! Replaces the programs on a board through its UART, and follows their run.

mod connection;
mod running;
mod wire;

use std::io;

pub(crate) use connection::Connection;
pub(crate) use running::{Ending, Running};

/// Why a board was not loaded, or its run not followed to the end.
#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub(crate) enum Error {
    /// The serial port cannot be opened.
    #[error("cannot open {port}: {cause}")]
    #[diagnostic(help(
        "give the board's serial port, such as /dev/ttyUSB0; close any terminal on it; and see \
         that you are in its group, which is often `dialout`"
    ))]
    Open {
        /// Its path.
        port: String,
        /// What the system said.
        cause: io::Error,
    },
    /// The port has failed, as when its cable is pulled.
    #[error("the line to the board is lost: {0}")]
    Lost(io::Error),
    /// Nothing answers the first command.
    #[error("the board does not answer at {0} baud")]
    #[diagnostic(help(
        "program it with a bitstream from `rankwire synth`, and give the same `--board` here"
    ))]
    Silent(u32),
    /// The board holds other hardware.
    #[error("the board holds another system, and has been left as it was")]
    #[diagnostic(help(
        "the ranks that are processors, and their `memory`, `dma` and `rma`, must be those of the \
         bitstream: make a new one with `rankwire synth`"
    ))]
    OtherSystem,
    /// The board answered at first, but a later command never arrived whole.
    #[error("the load broke off, and the board's programs may be incomplete")]
    #[diagnostic(help("load again; if the line is noisy, make a bitstream with a lower `baud`"))]
    Interrupted,
    /// The console refused a line.
    #[error("cannot write the ranks' output: {0}")]
    Output(io::Error),
    /// It was the board of one of several devices.
    #[error("the device {name}: {cause}")]
    #[diagnostic(forward(cause))]
    Device {
        /// Which.
        name: String,
        /// What happened to it.
        cause: Box<Self>,
    },
}

impl Error {
    fn on(self, plan: &crate::Plan) -> Self {
        match plan.device() {
            Some(name) => Self::Device {
                name: name.into(),
                cause: self.into(),
            },
            None => self,
        }
    }
}
