//! The calls that put an assembly together in `cpp/assembly.cpp`: all of it, or one process's share.

use std::collections::{BTreeMap, HashMap};

use super::ffi::Setup;
use super::part::Part;
use super::spread::Route;
use super::{Assembly, Build, Connection, Direction, PortInfo};

/// The ports that every assembly has first.
const OWN_PORTS: [(&str, Direction); 3] = [
    ("clk", Direction::Input),
    ("rst", Direction::Input),
    ("at_rest", Direction::Output),
];
/// The net of the time, whose changes wake nobody.
const TIME: &str = "cycles";

/// What a port is to the scheduler, as `cpp/assembly.cpp` numbers that.
#[derive(Clone, Copy)]
enum Role {
    Clock,
    Reset,
    ReadsTime,
    Rest,
    Time,
    Offer,
    HostInput,
    Flag,
}

/// A member's port.
#[derive(Clone, Copy)]
struct Pin<'a> {
    member: usize,
    index: usize,
    info: &'a PortInfo,
}

impl Pin<'_> {
    fn is_input(self) -> bool {
        self.info.direction != Direction::Output
    }
}

/// From an output to an input, so many cycles later.
struct Wire<'a> {
    from: Pin<'a>,
    to: Pin<'a>,
    delay: u64,
}

pub(super) struct Wiring<'a> {
    assembly: &'a Assembly,
    /// Each member's part, and its share.
    members: Vec<(usize, Option<usize>)>,
    constants: Vec<(Pin<'a>, u64)>,
    roles: Vec<(Pin<'a>, Role)>,
    /// Those within a share, and those between two.
    wires: Vec<Wire<'a>>,
    crossings: Vec<Wire<'a>>,
    /// The model's ports after its own: each net's driver, unless that is the host.
    exposed: Vec<(&'a str, Pin<'a>)>,
}

impl<'a> Wiring<'a> {
    /// Unless it is `spread`, all members are in share 0.
    pub(super) fn new(assembly: &'a Assembly, parts: &'a [Part], spread: bool) -> Self {
        let by_top: HashMap<_, _> = (assembly.parts.iter().map(Build::top)).zip(0..).collect();
        let mut wiring = Self {
            assembly,
            members: Vec::new(),
            constants: Vec::new(),
            roles: Vec::new(),
            wires: Vec::new(),
            crossings: Vec::new(),
            exposed: Vec::new(),
        };
        let mut nets = BTreeMap::<&str, Vec<Pin>>::new();
        for (number, member) in assembly.members.iter().enumerate() {
            let part: usize = by_top[&*member.part];
            wiring.members.push((part, member.share.filter(|_| spread)));
            for (port, connection) in &member.connections {
                let (index, info) = parts[part].port(port);
                let member = number;
                let pin = Pin {
                    member,
                    index,
                    info,
                };
                (wiring.roles).extend((port == "at_rest").then_some((pin, Role::Rest)));
                match connection {
                    Connection::Net(net) => nets.entry(net).or_default().push(pin),
                    Connection::Constant(value) => wiring.constants.push((pin, *value)),
                }
            }
        }
        nets.keys().for_each(|net| wiring.join(net, &nets));

        let is_own = |name: &str| OWN_PORTS.iter().any(|(own, _)| *own == name);
        for name in assembly.ports.iter().filter(|name| !is_own(name)) {
            let pins = nets.get(&**name).into_iter().flatten();
            if let Some(&pin) = pins.min_by_key(|pin| pin.is_input()) {
                wiring.exposed.push((name, pin));
                let flag = (pin.info.width == 1).then_some(Role::Flag);
                let role = pin.is_input().then_some(Role::HostInput).or(flag);
                wiring.roles.extend(role.map(|role| (pin, role)));
            }
        }
        wiring
    }

    fn join(&mut self, net: &str, nets: &BTreeMap<&str, Vec<Pin<'a>>>) {
        let pins = &nets[net];
        let role = |pin: &Pin| match net {
            "clk" => Some(Role::Clock),
            "rst" => Some(Role::Reset),
            TIME if pin.is_input() => Some(Role::ReadsTime),
            TIME => Some(Role::Time),
            _ => (pins.len() > 1 && net.ends_with("_tvalid")).then_some(Role::Offer),
        };
        (self.roles).extend(pins.iter().filter_map(|pin| Some((*pin, role(pin)?))));
        if ["clk", "rst", TIME].contains(&net) || pins.len() == 1 {
            return;
        }
        let driver = |net: &str| {
            let found = nets[net].iter().find(|pin| !pin.is_input());
            *found.unwrap_or_else(|| panic!("no member drives `{net}`"))
        };
        for &to in pins.iter().filter(|pin| pin.is_input()) {
            let (mut from, mut delay) = (driver(net), 0);
            let fits = [1, 32].contains(&to.info.width) && to.info.width == from.info.width;
            assert!(fits, "`{net}` has a wrong width");
            if self.share(from) == self.share(to) {
                self.wires.push(Wire { from, to, delay });
                continue;
            }
            if let Some(known) = self.assembly.delays.iter().find(|delay| delay.net == net) {
                (from, delay) = (driver(&known.origin), known.cycles);
            }
            self.crossings.push(Wire { from, to, delay });
        }
    }

    fn share(&self, pin: Pin) -> Option<usize> {
        self.members[pin.member].1
    }

    /// The model's, which are the same in every share.
    pub(super) fn ports(&self) -> Vec<PortInfo> {
        let own = OWN_PORTS.map(|(name, direction)| (name, 1, direction));
        let exposed = self.exposed.iter();
        let exposed = exposed.map(|(name, pin)| (*name, pin.info.width, pin.info.direction));
        let port = |(name, width, direction): (&str, _, _)| PortInfo {
            name: name.into(),
            width,
            direction,
        };
        own.into_iter().chain(exposed).map(port).collect()
    }

    /// For each port, the share in which it is real. One that all have counts as the first's.
    pub(super) fn owners(&self) -> Vec<usize> {
        let exposed = self
            .exposed
            .iter()
            .map(|&(_, pin)| self.share(pin).unwrap_or(0));
        OWN_PORTS.map(|_| 0).into_iter().chain(exposed).collect()
    }

    /// For each crossing, by its number.
    pub(super) fn routes(&self) -> Vec<Route> {
        let route = |wire: &Wire| Route {
            reader: self.share(wire.to).expect("no shared member reads a net"),
            delay: wire.delay,
        };
        self.crossings.iter().map(route).collect()
    }

    /// `None` gives a model that has the ports and no member.
    pub(super) fn setup(&self, share: Option<usize>, threads: usize) -> Vec<Setup> {
        let mut calls = Calls::default();
        calls.add("assembly_threads", &[threads], &[]);
        let mut present = 0..;
        for (member, &(part, own)) in self.assembly.members.iter().zip(&self.members) {
            let is_present = share.is_some() && own.is_none_or(|own| Some(own) == share);
            calls
                .numbers
                .push(is_present.then(|| present.next()).flatten());
            if is_present {
                let name = format!("{}\0", member.name);
                calls.add(
                    "assembly_member",
                    &[part, member.may_sleep.into()],
                    name.as_bytes(),
                );
            }
        }
        for &(pin, value) in &self.constants {
            calls.at(
                pin,
                "assembly_constant",
                &[],
                &value.to_le_bytes()[..pin.info.bytes()],
            );
        }
        for &(pin, role) in &self.roles {
            calls.at(
                pin,
                "assembly_role",
                &[role as usize, pin.info.bytes()],
                &[],
            );
        }
        for &Wire { from, to, .. } in &self.wires {
            if let Some(reader) = calls.numbers[to.member] {
                calls.at(
                    from,
                    "assembly_wire",
                    &[reader, to.index, to.info.bytes()],
                    &[],
                );
            }
        }
        for (number, &Wire { from, to, .. }) in self.crossings.iter().enumerate() {
            calls.at(from, "assembly_export", &[to.info.bytes(), number], &[]);
            calls.at(to, "assembly_import", &[to.info.bytes(), number], &[]);
        }
        for &(_, pin) in &self.exposed {
            match calls.numbers[pin.member] {
                Some(_) => calls.at(pin, "assembly_expose", &[], &[]),
                None => calls.add("assembly_placeholder", &[pin.info.bytes()], &[]),
            }
        }
        calls.setup
    }
}

#[derive(Default)]
struct Calls {
    setup: Vec<Setup>,
    /// What C++ numbers each member, if it is in this share.
    numbers: Vec<Option<usize>>,
}

impl Calls {
    fn add(&mut self, function: &'static str, arguments: &[usize], bytes: &[u8]) {
        self.setup.push(Setup {
            function,
            arguments: arguments.iter().map(|&it| it as u64).collect(),
            bytes: bytes.into(),
        });
    }

    /// A call about a pin, unless that is another share's.
    fn at(&mut self, pin: Pin, function: &'static str, more: &[usize], bytes: &[u8]) {
        if let Some(member) = self.numbers[pin.member] {
            self.add(function, &[&[member, pin.index], more].concat(), bytes);
        }
    }
}
