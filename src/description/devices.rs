//! The `device` of each group of ranks, and the `[[links]]` between devices.

use rankwire_hdl::bridge::BridgeConfig;
use rankwire_hdl::network::{Cluster, Grid, MAX_PORTS, Routing};
use toml::de::DeValue;

use super::table::{Table, Value};
use super::{Error, Fault, home, limits};
use crate::plan::network::{Cable, Carrier, End, Network, Shape};
use crate::prose::{counted, listed, quoted, suggestion};

pub(super) const LINK_KEYS: &[&str] = &["between", "carrier", "latency", "width"];
const MAX_DEVICES: usize = 64;
pub(super) const MAX_LINKS: usize = 256;
const HEADING: &str = "start each link with the line [[links]], in double brackets";
const BETWEEN: &str = "between = [\"left\", \"right\"]";

/// The devices that a description names, in the order of their first ranks.
pub(super) struct Devices<'a> {
    /// Each with the place where it is first named.
    pub(super) names: Vec<(String, Value<'a>)>,
    of_rank: Vec<usize>,
}

/// A link that is to join two crossbars.
struct Wish {
    devices: [usize; 2],
    cable: Cable,
}

impl<'a> Devices<'a> {
    /// `tables` has each rank's.
    pub(super) fn read(tables: &[Table<'a>]) -> Result<Self, Error> {
        let (mut names, mut of_rank) = (Vec::<(String, Value)>::new(), Vec::new());
        if tables.iter().any(|table| table.get("device").is_some()) {
            for table in tables {
                let owner = "in a system with devices, each [[ranks]]";
                let value = table.require(owner, "device", "device = \"left\"")?;
                let name = name(value)?;
                let known = names.iter().position(|(known, _)| *known == name);
                of_rank.push(known.unwrap_or(names.len()));
                names.extend(known.is_none().then_some((name, value)));
                if names.len() > MAX_DEVICES {
                    let cause = format!("the system would have more than {MAX_DEVICES} devices");
                    return Err(
                        value.blame(Fault::OutOfRange.error(cause, "put more ranks on each"))
                    );
                }
            }
        }
        Ok(Self { names, of_rank })
    }

    pub(super) fn are_several(&self) -> bool {
        self.names.len() > 1
    }

    /// Puts the routers of `network` on these devices, and links those. `cable` is the default.
    pub(super) fn spread(
        &self,
        network: &mut Network,
        links: Option<Value>,
        cable: Cable,
    ) -> Result<(), Error> {
        let refuse = |cause: &str, advice| match links {
            Some(links) => Err(links.blame(Fault::Miswired.error(cause, advice))),
            None => Ok(()),
        };
        if !self.are_several() {
            let advice = "give the ranks different devices, as by device = \"left\"";
            return refuse("there is only one device, and so nothing to link", advice);
        }
        network.devices = self.names.iter().map(|(name, _)| name.clone()).collect();
        match network.grid() {
            Some(grid) => {
                let cause = "in a ring, a mesh or a torus, the links follow from the ranks' places";
                refuse(
                    cause,
                    "remove [[links]], and put their keys under [network]",
                )?;
                self.cut(grid, network, cable);
            }
            None => self.join(network, links, cable)?,
        }
        if network.links.len() <= MAX_LINKS {
            return Ok(());
        }
        let cause = format!("the devices would need {} links", network.links.len());
        let advice = format!("the most is {MAX_LINKS}: put neighbouring ranks on one device");
        Err(self.names[0]
            .1
            .blame(Fault::OutOfRange.error(cause, advice)))
    }

    /// Makes a link of each pair of a grid's that leads to another device, if packets take it.
    fn cut(&self, grid: Grid, network: &mut Network, cable: Cable) {
        let ranks = self.of_rank.len();
        let places = 0..grid.routers();
        network.placement = (places.clone().map(|at| self.of_rank[at.min(ranks - 1)])).collect();
        let is_used = |end: &End| (0..ranks).any(|to| grid.output(end.router, to) == end.output);
        let upwards = places.flat_map(|at| (1..grid.ports(at)).step_by(2).map(move |up| (at, up)));
        for (place, up) in upwards {
            let Some(((next, _), down)) = grid.onward(place, up).zip(Grid::opposite(up)) else {
                continue;
            };
            let ends = [(place, up, down), (next, down, up)].map(|(router, output, input)| End {
                router,
                output,
                input,
            });
            if network.placement[place] != network.placement[next] && ends.iter().any(is_used) {
                network.link(ends, cable);
            }
        }
    }

    /// Gives each device a crossbar. Without `links`, the first is linked to each other.
    fn join(&self, network: &mut Network, links: Option<Value>, cable: Cable) -> Result<(), Error> {
        let star = (1..self.names.len()).map(|device| Wish {
            devices: [0, device],
            cable,
        });
        let wishes = links.map_or(Ok(star.collect()), |links| self.wishes(links, cable))?;
        let pairs: Vec<_> = wishes.iter().map(|wish| wish.devices).collect();
        let cluster = Cluster::new(&self.of_rank, &pairs).map_err(|device| {
            let ((name, value), first) = (&self.names[device], &self.names[0].0);
            let cause = format!("no links lead from the device `{first}` to `{name}`");
            let advice = format!("add [[links]] with between = [\"{first}\", \"{name}\"]");
            value.blame(Fault::Miswired.error(cause, advice))
        })?;
        for (device, (name, value)) in self.names.iter().enumerate() {
            let ranks = self.of_rank.iter().filter(|&&it| it == device).count();
            let (ranks, links) = (counted(ranks, "rank"), cluster.ports(device) - ranks);
            if cluster.ports(device) > MAX_PORTS {
                let cause = format!("`{name}` has {ranks} and {}", counted(links, "link"));
                let advice = format!(
                    "its crossbar joins {MAX_PORTS} in all: move ranks, list other [[links]], \
                     or write topology = \"mesh\" under [network]"
                );
                return Err(value.blame(Fault::OutOfRange.error(cause, advice)));
            }
        }

        network.placement = (0..self.names.len()).collect();
        for Wish { devices, cable } in wishes {
            let ends = [devices, [devices[1], devices[0]]].map(|[router, other]| {
                let leads_there = |&port: &usize| {
                    (cluster.onward(router, port)).is_some_and(|(next, _)| next == other)
                };
                let port = (0..cluster.ports(router)).find(leads_there);
                let port = port.expect("each link has a port");
                End {
                    router,
                    output: port,
                    input: port,
                }
            });
            network.link(ends, cable);
        }
        network.shape = Shape::Crossbars(cluster);
        Ok(())
    }

    fn wishes(&self, links: Value, default: Cable) -> Result<Vec<Wish>, Error> {
        let mut wishes = Vec::<Wish>::new();
        for item in links.list(HEADING)? {
            let table = item.table(HEADING)?;
            table.allow("a link", LINK_KEYS, home)?;
            let between = table.require("a link", "between", BETWEEN)?;
            let refuse = |cause, advice| Err(between.blame(Fault::Miswired.error(cause, advice)));
            let [one, other] = between.list(&format!("write {BETWEEN}"))?[..] else {
                return refuse("a link joins two devices", "name both, and no more");
            };
            let mut devices = [self.find(one)?, self.find(other)?];
            devices.sort_unstable();
            if devices[0] == devices[1] {
                return refuse("a link cannot join a device to itself", "name another");
            } else if wishes.iter().any(|earlier| earlier.devices == devices) {
                let advice = "remove one, as a link carries packets both ways";
                return refuse("these devices are linked twice", advice);
            }
            let cable = cable(&table, default)?;
            wishes.push(Wish { devices, cable });
        }
        Ok(wishes)
    }

    fn find(&self, value: Value) -> Result<usize, Error> {
        let name = name(value)?;
        let known: Vec<_> = self.names.iter().map(|(name, _)| &**name).collect();
        known.iter().position(|it| *it == name).ok_or_else(|| {
            let cause = format!("no rank is on a device {}", quoted(&name));
            value.blame(Fault::UnknownValue.error(cause, suggestion(&name, &known)))
        })
    }
}

/// In lower case, as it names a folder, and some file systems ignore case.
fn name(value: Value) -> Result<String, Error> {
    let name = match value.raw() {
        DeValue::Integer(_) => value.integer()?.to_string(),
        _ => value.text()?.trim().to_ascii_lowercase(),
    };
    if !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Ok(name);
    }
    let cause = format!("{} cannot name a device", quoted(&name));
    Err(value.blame(Fault::BadName.error(cause, "use ASCII letters, digits and `_`")))
}

/// What `table` says of a cable, and otherwise `default`.
pub(super) fn cable(table: &Table, default: Cable) -> Result<Cable, Error> {
    let carrier = table.get("carrier");
    let carrier = carrier.map(|value| value.choice(&Carrier::ALL, Carrier::name));
    let carrier = carrier.transpose()?.unwrap_or(default.carrier);
    let (widths, mut width) = match carrier {
        Carrier::Pins => (&BridgeConfig::WIDTHS[..], default.width),
        Carrier::Stream => (&[32][..], 32),
    };
    if let Some(value) = table.get("width") {
        let given = value.integer()?;
        let known = widths.iter().find(|&&width| width as i128 == given);
        let allowed = format!("{} for {}", listed(widths, "or"), quoted(carrier.name()));
        let refusal = || value.blame(limits::out_of_range("width", &given.to_string(), allowed));
        width = *known.ok_or_else(refusal)?;
    }
    Ok(Cable {
        carrier,
        latency: table.number_or("latency", BridgeConfig::LATENCY, default.latency)?,
        width,
    })
}
