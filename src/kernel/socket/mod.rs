//! The one place where a kernel's ports meet the shell. `docs/engines.md` lists the signals.
//!
//! Each [`Signal`] is a wire of that name in the rank's tile, in the kernel's clock domain, whether
//! or not the kernel has a port for it. An external rank has them as ports of the top level.

mod bind;

pub(crate) use bind::shape;

use std::fmt;

pub(crate) use rankwire_sim::verilated::{Direction, PortInfo};

use crate::plan::{Engine, Reset};

use Direction::{Input, Output};

/// One of a kernel's AXI4-Streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stream {
    /// The messages for this input.
    Input(usize),
    /// The receives that the kernel issues for this input.
    Receive(usize),
    /// The messages of this output.
    Output(usize),
}

/// The stem of its signals' names: `inputs_0`, `receives_0` or `outputs_0`.
impl fmt::Display for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(index) => write!(f, "inputs_{index}"),
            Self::Receive(index) => write!(f, "receives_{index}"),
            Self::Output(index) => write!(f, "outputs_{index}"),
        }
    }
}

/// A signal between a kernel and its shell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Signal {
    /// The stream that it belongs to, if any.
    pub(crate) stream: Option<Stream>,
    /// Its name within that stream: `tdata`, `idle`.
    pub(crate) member: &'static str,
    /// Which way it goes, as the kernel sees it.
    pub(crate) direction: Direction,
    /// Its bits.
    pub(crate) width: usize,
    /// The kernel's port for it, if there is one.
    pub(crate) port: Option<String>,
    /// What it carries where the description fixes that, or the kernel does not drive it.
    pub(crate) constant: Option<u32>,
    need: Need,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Need {
    Required,
    /// If the kernel does not drive it, it has this value.
    Optional(u32),
    /// The description gives its value, whatever the kernel does.
    Fixed(u32),
    /// The tile derives it from the length that the description gives.
    Framed,
    /// The kernel may ignore it.
    Spare,
}

impl Signal {
    /// Whether the description overrides what the kernel drives.
    pub(crate) fn is_overridden(&self) -> bool {
        matches!(self.need, Need::Fixed(_) | Need::Framed)
    }

    /// rankwire's name for it: `inputs_0_tdata`, `idle`.
    pub(crate) fn name(&self) -> String {
        match self.stream {
            Some(stream) => format!("{stream}_{}", self.member),
            None => self.member.into(),
        }
    }
}

/// How one kernel meets its shell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Socket {
    /// Every signal, stream by stream.
    pub(crate) signals: Vec<Signal>,
    /// The kernel's inputs that the description ties to a constant.
    pub(crate) tied: Vec<(PortInfo, u64)>,
    /// Its other ports, which pass to the top level.
    pub(crate) passed: Vec<PortInfo>,
}

/// Every signal of an engine, not yet bound to ports.
fn signals(engine: &Engine, reset: Reset) -> Vec<Signal> {
    use Need::{Fixed, Framed, Optional, Required, Spare};
    let unknown = rankwire_protocol::words::length::UNKNOWN.put(1);
    let mut signals = Vec::new();
    let mut add = |stream, members: &[(&'static str, Direction, usize, Need)]| {
        signals.extend(
            members
                .iter()
                .map(|&(member, direction, width, need)| Signal {
                    stream,
                    member,
                    direction,
                    width,
                    port: None,
                    constant: None,
                    need,
                }),
        );
    };
    add(None, &[("clk", Input, 1, Required)]);
    add(
        None,
        &[("rst", Input, 1, Required)][..usize::from(reset != Reset::None)],
    );
    #[rustfmt::skip]
    add(None, &[
        ("rank", Input, 10, Spare),
        ("ranks", Input, 11, Spare),
        ("idle", Output, 1, Optional(0)),
        ("error", Output, 1, Optional(0)),
    ]);
    for (index, pattern) in engine.inputs.iter().enumerate() {
        #[rustfmt::skip]
        add(Some(Stream::Input(index)), &[
            ("tvalid", Input, 1, Required),
            ("tready", Output, 1, Required),
            ("tdata", Input, 32, Required),
            ("tkeep", Input, 4, Spare),
            ("tlast", Input, 1, Spare),
            ("length", Input, 32, Spare),
            ("tag", Input, 24, Spare),
            ("source", Input, 10, Spare),
            ("truncated", Input, 1, Spare),
        ]);
        if pattern.is_none() {
            #[rustfmt::skip]
            add(Some(Stream::Receive(index)), &[
                ("tvalid", Output, 1, Required),
                ("tready", Input, 1, Required),
                ("source", Output, 10, Required),
                ("tag", Output, 24, Required),
                ("any_source", Output, 1, Optional(0)),
                ("any_tag", Output, 1, Optional(0)),
                ("capacity", Output, 31, Optional(rankwire_protocol::MAX_MESSAGE_BYTES)),
            ]);
        }
    }
    for (index, route) in engine.outputs.iter().enumerate() {
        let length = route.length.map(|length| length.bytes());
        #[rustfmt::skip]
        add(Some(Stream::Output(index)), &[
            ("tvalid", Output, 1, Required),
            ("tready", Input, 1, Required),
            ("tdata", Output, 32, Required),
            ("tkeep", Output, 4, length.map_or(Optional(0xF), |_| Framed)),
            ("tlast", Output, 1, length.map_or(Required, |_| Framed)),
            ("length", Output, 32, length.map_or(Optional(unknown), Fixed)),
            ("tag", Output, 24, route.tag.map_or(Optional(0), |tag| Fixed(tag.get()))),
            ("destination", Output, 10, route.destination.map_or(Required, |to| Fixed(to.get()))),
        ]);
    }
    signals
}

impl Socket {
    /// That of an external rank, whose port for each signal has the signal's name.
    pub(super) fn external(engine: &Engine) -> Self {
        let mut signals = signals(engine, Reset::None);
        for signal in &mut signals {
            match (signal.need, signal.stream, signal.member) {
                (Need::Fixed(value), ..) => signal.constant = Some(value),
                (Need::Framed, ..) | (_, None, "clk" | "rank" | "ranks") => {}
                _ => signal.port = Some(signal.name()),
            }
        }
        let (tied, passed) = Default::default();
        Self {
            signals,
            tied,
            passed,
        }
    }

    /// The streams, in the order of their signals.
    pub(crate) fn streams(&self) -> Vec<Stream> {
        let mut streams: Vec<_> = self
            .signals
            .iter()
            .filter_map(|signal| signal.stream)
            .collect();
        streams.dedup();
        streams
    }

    /// Whether the kernel has a port for this member of a stream, or of none.
    pub(crate) fn has(&self, stream: Option<Stream>, member: &str) -> bool {
        let is_it = |signal: &Signal| (signal.stream, signal.member) == (stream, member);
        self.signals
            .iter()
            .any(|signal| is_it(signal) && signal.port.is_some())
    }
}
