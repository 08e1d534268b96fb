//! A model that is put together from parts, each of which is compiled once.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::thread;

use super::compiler::{Compiler, Tools, write};
use super::ffi::{Setup, Shim};
use super::part::Part;
use super::{Build, Direction, Error, Library, PortInfo, Progress};
use crate::cache::{self, Cache};

const SOURCE: &str = concat!(
    include_str!("cpp/team.cpp"),
    include_str!("cpp/assembly.cpp")
);
const LIBRARY: &str = "assembly.so";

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

/// What a member's port is connected to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Connection {
    /// A value that never changes.
    Constant(u64),
    /// All other ports that have this name for their net.
    Net(String),
}

/// An instance of a part.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its name in what the model prints.
    pub name: String,
    /// The top module of its part.
    pub part: String,
    /// Nothing in it changes while its output `at_rest` is high and its inputs are steady, the time
    /// apart. So it is not evaluated then. It may be evaluated on any thread, beside others: it prints
    /// nothing and never halts, and the DPI functions that it calls allow for that.
    pub may_sleep: bool,
    /// By port.
    pub connections: Vec<(String, Connection)>,
}

/// Stands for a module that only instantiates and wires, and gives the same values cycle by cycle.
///
/// Building it takes no longer for more members, and a cycle costs only those that are awake. It
/// cannot record waves. In return, no combinational path may enter or leave a member by a net that
/// another member is on, except for `clk`, `rst` and the time, `cycles`. Such nets have one bit or 32.
///
/// The model has the ports `clk` and `rst`, the AND of the members' `at_rest`, and the nets of `ports`
/// that any member is on.
#[derive(Clone, Debug, Default)]
pub struct Assembly {
    /// One for each module that has instances.
    pub parts: Vec<Build>,
    /// The instances.
    pub members: Vec<Member>,
    /// The nets that the host reads or drives.
    pub ports: Vec<String>,
    /// C++ for the parts' DPI imports, and for [`Model::call`](super::Model::call).
    pub cpp: String,
}

/// A member's port.
#[derive(Clone, Copy)]
struct Pin<'a> {
    member: usize,
    index: usize,
    info: &'a PortInfo,
}

impl Pin<'_> {
    fn call(self, function: &'static str, more: &[usize]) -> Setup {
        let arguments = [self.member, self.index]
            .into_iter()
            .chain(more.iter().copied());
        Setup {
            function,
            arguments: arguments.map(|it| it as u64).collect(),
            bytes: Vec::new(),
        }
    }

    fn playing(self, role: Role) -> Setup {
        self.call("assembly_role", &[role as usize, self.info.bytes()])
    }

    fn is_input(self) -> bool {
        self.info.direction != Direction::Output
    }
}

impl Assembly {
    /// Loads the model from the cache, building first whichever parts are not there.
    ///
    /// # Panics
    ///
    /// If a member names a part or a port that does not exist, or a net breaks the rules.
    pub fn compile(
        &self,
        cache: &Cache,
        mut progress: impl FnMut(Progress),
    ) -> Result<Library, Error> {
        let tools = Tools::find()?;
        let parts = Part::compile_all(&self.parts, &tools, cache, &mut progress)?;
        let names = parts
            .iter()
            .map(|part| part.folder.as_os_str().as_encoded_bytes());
        let key = tools
            .key("assembly")
            .with(SOURCE)
            .with(&self.cpp)
            .with_all(names);
        let entry = cache.entry(&key, |entry| {
            progress(Progress::Linking);
            let compiler = Compiler::new(&tools, cache)?;
            write(&entry.join("parts.cpp"), &Part::table(&parts))?;
            let mut objects = vec![
                compiler.runtime()?,
                compiler.shared_object(&[SOURCE, &self.cpp].concat())?,
                compiler.unit(entry, "table", &["parts.cpp".into()], "-O0")?,
            ];
            for part in &parts {
                objects.extend(part.objects().map_err(cache::Error::at(&part.folder))?);
            }
            compiler.link(&objects, None, &entry.join(LIBRARY))
        })?;
        let (ports, setup) = self.wiring(&parts);
        Ok(Library {
            shim: Arc::new(Shim::load(&entry.join(LIBRARY), ports, setup)?),
            waves: None,
        })
    }

    /// The model's ports, and the calls that put it together.
    fn wiring(&self, parts: &[Part]) -> (Vec<PortInfo>, Vec<Setup>) {
        let by_top: HashMap<_, _> = (self.parts.iter().map(Build::top)).zip(0..).collect();
        let mut setup = vec![Setup {
            function: "assembly_threads",
            arguments: vec![thread::available_parallelism().map_or(1, |it| it.get() as u64)],
            bytes: Vec::new(),
        }];
        let mut nets = BTreeMap::<&str, Vec<Pin>>::new();
        for (number, member) in self.members.iter().enumerate() {
            let part: usize = by_top[&*member.part];
            setup.push(Setup {
                function: "assembly_member",
                arguments: vec![part as u64, member.may_sleep.into()],
                bytes: format!("{}\0", member.name).into(),
            });
            for (port, connection) in &member.connections {
                let (index, info) = parts[part].port(port);
                let pin = Pin {
                    member: number,
                    index,
                    info,
                };
                setup.extend((port == "at_rest").then(|| pin.playing(Role::Rest)));
                match connection {
                    Connection::Net(net) => nets.entry(net).or_default().push(pin),
                    Connection::Constant(value) => setup.push(Setup {
                        bytes: value.to_le_bytes()[..info.bytes()].into(),
                        ..pin.call("assembly_constant", &[])
                    }),
                }
            }
        }
        for (net, pins) in &nets {
            join(net, pins, &mut setup);
        }

        let own = |(name, direction): (&str, _)| PortInfo {
            name: name.into(),
            width: 1,
            direction,
        };
        let mut ports = Vec::from(OWN_PORTS.map(own));
        let is_own = |name: &str| OWN_PORTS.iter().any(|(own, _)| *own == name);
        for name in self.ports.iter().filter(|name| !is_own(name)) {
            let pins = nets.get(&**name).into_iter().flatten();
            // Its driver, unless that is the host.
            let Some(&pin) = pins.min_by_key(|pin| pin.is_input()) else {
                continue;
            };
            setup.push(pin.call("assembly_expose", &[]));
            match pin.is_input() {
                true => setup.push(pin.playing(Role::HostInput)),
                false => setup.extend((pin.info.width == 1).then(|| pin.playing(Role::Flag))),
            }
            let name = name.clone();
            ports.push(PortInfo { name, ..*pin.info });
        }
        (ports, setup)
    }
}

fn join(net: &str, pins: &[Pin], setup: &mut Vec<Setup>) {
    let role = |pin: &Pin| match net {
        "clk" => Some(Role::Clock),
        "rst" => Some(Role::Reset),
        TIME if pin.is_input() => Some(Role::ReadsTime),
        TIME => Some(Role::Time),
        _ => (pins.len() > 1 && net.ends_with("_tvalid")).then_some(Role::Offer),
    };
    setup.extend(pins.iter().filter_map(|pin| Some(pin.playing(role(pin)?))));
    if ["clk", "rst", TIME].contains(&net) || pins.len() == 1 {
        return;
    }
    let from = pins.iter().find(|pin| !pin.is_input());
    let from = from.unwrap_or_else(|| panic!("no member drives `{net}`"));
    for to in pins.iter().filter(|pin| pin.is_input()) {
        let width = from.info.width;
        assert!(
            [1, 32].contains(&width) && to.info.width == width,
            "`{net}` has a wrong width"
        );
        setup.push(from.call("assembly_wire", &[to.member, to.index, from.info.bytes()]));
    }
}
