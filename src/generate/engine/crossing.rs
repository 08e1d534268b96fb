//! The crossings to a kernel that has a clock of its own.

use super::Builder;
use crate::generate::instance::Instance;
use crate::generate::tile::CROSSINGS;
use crate::kernel::socket::{Direction, Stream};

impl Builder<'_> {
    /// Puts a queue in each stream, and brings the reset across.
    pub(super) fn cross(&mut self) {
        let streams = self.socket.streams();
        let needed = &CROSSINGS[usize::from(streams.is_empty())..];
        self.fittings.extend(
            needed
                .iter()
                .map(|&(name, text)| (name.into(), text.into())),
        );
        let connections = [
            ("clk", "clk".into()),
            ("rst", "rst".into()),
            ("far_clk", self.port("kernel_clk", Direction::Input, 1, "")),
            ("clear", self.wire("clear", 1)),
            ("far_clear", self.wire("kernel_clear", 1)),
            ("far_rst", self.wire("kernel_rst", 1)),
            ("at_rest", self.rest("reset_crossing")),
        ];
        if streams.is_empty() {
            self.tile
                .unused
                .extend(["clear".into(), "kernel_clear".into()]);
        }
        let instance = Instance::of("reset_crossing", "reset_crossing", connections);
        self.tile.instances.push(instance);
        streams
            .into_iter()
            .for_each(|stream| self.cross_stream(stream));
    }

    fn cross_stream(&mut self, stream: Stream) {
        let mut members = self.members(Some(stream));
        for signal in &members {
            self.wire(self.near(stream, signal.member), signal.width);
        }
        members.retain(|signal| !["tvalid", "tready"].contains(&signal.member));
        let (shell, kernel) = (("", "shell_"), ("kernel_", ""));
        let sides = match stream {
            Stream::Input(_) => [("in", shell), ("out", kernel)],
            _ => [("in", kernel), ("out", shell)],
        };
        let name = format!("{stream}_crossing");
        let mut connections = Vec::new();
        for (side, (domain, wires)) in sides {
            let data: Vec<_> = members
                .iter()
                .map(|signal| format!("{wires}{}", signal.name()))
                .collect();
            let handshake = |member| match wires {
                "" => self.far(stream, member),
                _ => self.near(stream, member),
            };
            let side = |(port, wire)| (format!("{side}_{port}"), wire);
            connections.extend(
                [
                    ("clk", format!("{domain}clk")),
                    ("clear", format!("{domain}clear")),
                    ("tvalid", handshake("tvalid")),
                    ("tready", handshake("tready")),
                    ("data", format!("{{{}}}", data.join(", "))),
                ]
                .map(side),
            );
        }
        connections.push(("at_rest".into(), self.rest(&name)));
        let width: usize = members.iter().map(|signal| signal.width).sum();
        let mut instance = Instance::of("crossing", &name, connections);
        instance.parameters = vec![("WIDTH".into(), width.to_string())];
        self.tile.instances.push(instance);
    }
}
