//! A simulator's taps on a kernel's streams, in the kernel's clock domain.

use rankwire_hdl::tap::Tap;
use rankwire_protocol::codes::TilePort;

use super::Builder;
use crate::generate::Error;
use crate::generate::taps::tap;
use crate::generate::tile::fit;
use crate::kernel::socket::{Direction, Stream};

impl Builder<'_> {
    pub(super) fn tap(&mut self) -> Result<(), Error> {
        let design = fit(&Tap::default(), self.fittings)?;
        self.port("cycles", Direction::Input, 64, "cycles");
        for stream in self.socket.streams() {
            let (kernel, shell) = (&*stream.to_string(), &*format!("tapped_{stream}"));
            let (place, sides) = match stream {
                Stream::Input(index) => ((TilePort::Input, index), [shell, kernel]),
                Stream::Receive(index) => ((TilePort::Receive, index), [kernel, shell]),
                Stream::Output(index) => ((TilePort::Output, index), [kernel, shell]),
            };
            let members = self.members(Some(stream));
            let wire = |member: &str| {
                let signal = members.iter().find(|signal| signal.member == member);
                signal.map(|signal| signal.name())
            };
            let others = |name: &str| match name {
                "clk" | "rst" => Some(self.domain(name)),
                "cycles" => Some(name.into()),
                // A sieve drops the ends of messages, so their labels would seem to change midway.
                "length" | "tag" | "peer" if self.is_sieved(stream) => None,
                "length" => wire(name).or(wire("capacity").map(|it| format!("{{1'b0, {it}}}"))),
                "peer" => wire("source").or(wire("destination")),
                _ => wire(name),
            };
            let instance = tap(design.top(), kernel, place, sides, others);
            self.rest(&instance.name);
            self.tile.instances.push(instance);
            self.wire(format!("{shell}_tvalid"), 1);
            self.wire(format!("{shell}_tready"), 1);
        }
        Ok(())
    }
}
