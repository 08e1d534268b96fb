//! The module at one end of a link between devices: a bridge, its pins and its clock crossings.

use rankwire_hdl::bridge::{Bridge, BridgeConfig, Deserialiser, Noise, Serialiser};
use rankwire_hdl::prelude::Block;
use rankwire_hdl::verilog::Module;

use super::instance::{Instance, parts};
use super::tile::{CROSSINGS, Fittings, OuterPort, TileModule};
use crate::Plan;
use crate::kernel::socket::Direction;
use crate::plan::network::{Cable, Carrier};

/// The signals of a beat, as they are packed for a crossing but for the first.
pub(super) const BEAT: [(&str, usize); 3] = [("tvalid", 1), ("tlast", 1), ("tdata", 32)];

/// The blocks of an end, in the order in which [`module`] takes their modules.
pub(super) fn blocks(plan: &Plan, cable: Cable, simulated: bool) -> Vec<Box<dyn Block>> {
    let config = BridgeConfig {
        latency: cable.latency,
        width: cable.width,
        rma: plan.rma_ranks().next().is_some(),
    };
    let mut blocks: Vec<Box<dyn Block>> = vec![
        Box::new(Bridge::new(&config)),
        Box::new(Deserialiser::new(cable.width)),
    ];
    if cable.carrier == Carrier::Pins {
        blocks.push(Box::new(Serialiser::new(cable.width)));
    }
    blocks.extend(simulated.then(|| Box::new(Noise::default()) as _));
    blocks
}

/// In a simulation all clocks are the system's, `tdata` has 32 bits however many are used, and a
/// transceiver is always ready.
pub(super) fn module(
    cable: Cable,
    simulated: bool,
    modules: &[&Module],
    fittings: &mut Fittings,
) -> TileModule {
    let Cable { width, latency, .. } = cable;
    let form = match cable.carrier {
        Carrier::Pins => format!("{width}_pins"),
        Carrier::Stream => "stream".into(),
    };
    let mut end = End {
        module: TileModule {
            name: format!("rankwire_link_end_{form}_{latency}"),
            purpose: format!("One end of a link between devices: {cable}."),
            ..TileModule::default()
        },
        cable,
        simulated,
        far_clock: match (simulated, cable.carrier) {
            (true, _) => "clk",
            (false, Carrier::Pins) => "rx_clk",
            (false, Carrier::Stream) => "stream_clk",
        },
        rests: Vec::new(),
    };
    end.bridge(modules[0]);
    end.receiver(modules[1], modules.last().copied().filter(|_| simulated));
    match cable.carrier {
        Carrier::Pins => end.pins(modules[2]),
        Carrier::Stream => end.stream(),
    }
    end.port("at_rest", Direction::Output, 1);
    let at_rest = format!("&{{{}}}", end.rests.join(", "));
    end.module.assignments.push(("at_rest".into(), at_rest));
    fittings.extend(CROSSINGS.map(|(name, text)| (name.into(), text.into())));
    fittings.insert(format!("{}.v", end.module.name), end.module.to_string());
    end.module
}

struct End {
    module: TileModule,
    cable: Cable,
    simulated: bool,
    /// The clock by which beats arrive.
    far_clock: &'static str,
    rests: Vec<String>,
}

impl End {
    fn port(&mut self, name: &str, direction: Direction, width: usize) -> String {
        self.module.ports.push(OuterPort {
            name: name.into(),
            direction,
            width,
            signal: name.into(),
        });
        name.into()
    }

    /// The three ports of the beats that go one `way`.
    fn beat_ports(&mut self, way: &str, direction: Direction) {
        let used = if self.simulated { 32 } else { self.cable.width };
        for (member, width) in BEAT {
            self.port(&format!("{way}_{member}"), direction, width.min(used));
        }
    }

    fn beat_wires(&mut self, stream: &str) {
        for (member, width) in BEAT {
            self.module.wire(format!("{stream}_{member}"), width);
        }
    }

    fn rest(&mut self, instance: &str) -> String {
        let wire = self.module.wire(format!("{instance}_at_rest"), 1);
        self.rests.push(wire.clone());
        wire
    }

    fn bridge(&mut self, module: &Module) {
        let instance = Instance::new(module, "bridge", |port| match parts(port).0 {
            "sent" | "received" => self.module.wire(&port.name, port.width),
            "at_rest" => self.rest("bridge"),
            _ => {
                self.module.ports.push(port.into());
                port.name.clone()
            }
        });
        self.module.instances.push(instance);
    }

    /// From the pins to the bridge. A word that finds the crossing full is lost, as by noise.
    fn receiver(&mut self, deserialiser: &Module, noise: Option<&Module>) {
        if !self.simulated {
            self.port(self.far_clock, Direction::Input, 1);
        }
        self.beat_ports("rx", Direction::Input);
        if let Some(noise) = noise {
            let instance = Instance::new(noise, "noise", |port| match parts(port) {
                ("clean", _, member) => format!("rx_{member}"),
                ("noisy", ..) => self.module.wire(&port.name, port.width),
                ("width", ..) => format!("{}'d{}", port.width, self.cable.width),
                _ => self.port(&port.name, Direction::Input, port.width),
            });
            self.module.instances.push(instance);
        }
        self.beat_wires("arrived");
        let instance = Instance::new(deserialiser, "deserialiser", |port| match parts(port) {
            ("clock", ..) if port.name == "clk" => self.far_clock.into(),
            ("clock", ..) => "far_rst".into(),
            ("pins", _, member) if self.simulated => format!("noisy_{member}"),
            ("pins", _, member) if port.width > self.cable.width => {
                format!("{{{}'d0, rx_{member}}}", port.width - self.cable.width)
            }
            ("pins", _, member) => format!("rx_{member}"),
            ("words", _, member) => format!("arrived_{member}"),
            _ => self.rest("deserialiser"),
        });
        self.module.instances.push(instance);

        let connections = [
            ("clk", "clk".into()),
            ("rst", "rst".into()),
            ("far_clk", self.far_clock.into()),
            ("clear", self.module.wire("clear", 1)),
            ("far_clear", self.module.wire("far_clear", 1)),
            ("far_rst", self.module.wire("far_rst", 1)),
            ("at_rest", self.rest("reset_crossing")),
        ];
        (self.module.instances).push(Instance::of(
            "reset_crossing",
            "reset_crossing",
            connections,
        ));
        let room = self.module.wire("arrived_tready", 1);
        self.crossing(
            "rx_crossing",
            [("arrived", &room, true), ("received", "1'b1", false)],
        );
        self.module.unused.push(room);
    }

    /// Each side is its stream, its `tready`, and whether it follows the far clock.
    fn crossing(&mut self, name: &str, sides: [(&str, &str, bool); 2]) {
        let mut connections = vec![("at_rest".into(), self.rest(name))];
        for (side, (stream, ready, is_far)) in ["in", "out"].into_iter().zip(sides) {
            let [clock, clear] = [["clk", "clear"], [self.far_clock, "far_clear"]][is_far as usize];
            let ports = [
                ("clk", clock.into()),
                ("clear", clear.into()),
                ("tvalid", format!("{stream}_tvalid")),
                ("tready", ready.into()),
                ("data", format!("{{{stream}_tlast, {stream}_tdata}}")),
            ];
            connections.extend(ports.map(|(port, to)| (format!("{side}_{port}"), to)));
        }
        let mut instance = Instance::of("crossing", name, connections);
        instance.parameters.push(("WIDTH".into(), "33".into()));
        self.module.instances.push(instance);
    }

    /// The clock goes out inverted, so that it rises in the middle of each beat.
    fn pins(&mut self, serialiser: &Module) {
        if !self.simulated {
            let clock = self.port("tx_clk", Direction::Output, 1);
            self.module.assignments.push((clock, "!clk".into()));
        }
        self.beat_ports("tx", Direction::Output);
        let instance = Instance::new(serialiser, "serialiser", |port| match parts(port) {
            ("words", _, member) => format!("sent_{member}"),
            ("pins", _, member) if port.width > self.cable.width && !self.simulated => {
                let spare = self.module.wire("spare", port.width - self.cable.width);
                self.module.unused.push(spare);
                format!("{{spare, tx_{member}}}")
            }
            ("pins", _, member) => format!("tx_{member}"),
            ("at_rest", ..) => self.rest("serialiser"),
            _ => port.name.clone(),
        });
        self.module.instances.push(instance);
    }

    fn stream(&mut self) {
        self.beat_ports("tx", Direction::Output);
        let ready = match self.simulated {
            true => "1'b1".into(),
            false => self.port("tx_tready", Direction::Input, 1),
        };
        self.crossing(
            "tx_crossing",
            [("sent", "sent_tready", false), ("tx", &ready, true)],
        );
    }
}
