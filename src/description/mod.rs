//! From a system description to a checked [`Plan`]. `docs/description.md` lists the keys.
//! Boards' files are read here too.
//!
//! ```
//! use rankwire::Plan;
//! use rankwire::description::Fault;
//!
//! let text = "name = 'pair'\n[[ranks]]\nkind = 'external'\ncount = 2";
//! assert_eq!(Plan::parse(text, "system.toml")?.ranks().len(), 2);
//!
//! let error = Plan::parse(&text.replace("count", "cuont"), "system.toml").unwrap_err();
//! assert_eq!((error.fault(), error.line()), (Fault::UnknownKey, Some(4)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod block;
mod board;
mod connectors;
mod devices;
mod engine;
mod error;
mod kernel;
mod limits;
mod names;
mod network;
mod pinout;
mod pins;
mod program;
mod ranks;
mod schema;
mod table;
mod text;
mod wiring;

use std::path::Path;

use devices::Devices;
pub use error::{Error, Fault};
pub(crate) use names::system as system_name;
use network::Network;
pub(crate) use schema::schema;
use table::{Table, Value};

use crate::plan::{self, Kind, MpeConfig, Processor, Tile, Topology};
use crate::{Plan, Size};

/// The newest version of the format.
const VERSION: i128 = 1;

const TOP_KEYS: &[&str] = &["version", "name", "network", "ranks", "links"];

impl Plan {
    /// Reads and checks a description. It builds nothing.
    pub fn load(file: impl AsRef<Path>) -> Result<Self, Error> {
        let file = file.as_ref();
        let text = text::read(file).map_err(|error| error.in_file(file, ""))?;
        Self::parse(&text, file)
    }

    /// Checks `text` as if it were in `file`, which errors name and beside which programs are found.
    pub fn parse(text: &str, file: impl AsRef<Path>) -> Result<Self, Error> {
        let (file, text) = (file.as_ref(), text.trim_start_matches('\u{feff}'));
        let folder = file.parent().unwrap_or(file);
        system(text, folder).map_err(|error| error.in_file(file, text))
    }

    /// A system of `count` equal processors, on a crossbar or above 32 on a mesh. `None` takes the
    /// default. A run gives them registered memory if the program uses that.
    pub fn processors(
        count: usize,
        program: impl AsRef<Path>,
        memory: Option<Size>,
        buffers: Option<usize>,
    ) -> Result<Self, Error> {
        let topology = Topology::suiting(count);
        limits::ranks(count, topology)?;
        let mut mpe = MpeConfig::default();
        if let Some(buffers) = buffers {
            mpe.buffers = limits::number("buffers", buffers as i128, MpeConfig::BUFFERS)?;
        }
        let tile = Tile::Processor(Processor {
            instruments: Default::default(),
            dma: true,
            memory: limits::MEMORY
                .check("memory", memory.unwrap_or(Processor::SIMULATED_MEMORY))?,
            program: program::find(Path::new(""), program.as_ref())?,
            rma: None,
            mpe,
        });
        let network = plan::network::Network::whole(topology, topology.grid(count), count);
        Ok(Self::new("processors".into(), network, vec![tile; count]).open())
    }
}

fn system(text: &str, folder: &Path) -> Result<Plan, Error> {
    let document = text::parse(text)?;
    let (top, owner) = (Table::new(&document, 0..0), "the description");
    // First, since a newer format's keys are not mistakes.
    let check_version = |value| version(owner, value);
    top.get("version").map(check_version).transpose()?;
    top.allow(owner, TOP_KEYS, home)?;
    let written = top.require(owner, "name", "name = \"my_system\"")?;
    let name = name(written)?;
    let network = top.get("network").map(Network::read).transpose()?;
    let network = network.unwrap_or_default();
    let ranks = top.get("ranks").ok_or_else(|| {
        let advice = "add the lines [[ranks]], kind = \"processor\" and program = \"main.rs\"";
        top.blame(Fault::MissingKey.error("the system has no ranks", advice))
    })?;
    let (tiles, devices) = ranks::read(ranks, network.topology, folder)?;
    kernel::check_top(&name, &tiles).map_err(|error| written.blame(error))?;
    let grid = network.grid(tiles.len())?;
    let mut whole = plan::network::Network::whole(network.topology, grid, tiles.len());
    check_device_tops(&name, &devices, &tiles)?;
    devices.spread(&mut whole, top.get("links"), network.cable)?;
    Ok(Plan::new(name, whole, tiles))
}

/// Each device's top module has the system's name and then its own.
fn check_device_tops(name: &str, devices: &Devices, tiles: &[Tile]) -> Result<(), Error> {
    for (device, written) in &devices.names {
        let top = names::system(&format!("{name}_{device}"));
        let checked = top.and_then(|top| kernel::check_top(&top, tiles));
        checked.map_err(|error| written.blame(error))?;
    }
    Ok(())
}

/// Advice for one who put a key under the wrong heading.
fn home(key: &str) -> Option<String> {
    let place = if TOP_KEYS.contains(&key) {
        "to the top of the file, above every [heading]"
    } else if network::KEYS.contains(&key) {
        "under [network]"
    } else if devices::LINK_KEYS.contains(&key) {
        "under a [[links]] heading"
    } else if ranks::keys(&Kind::ALL).contains(&key) {
        "under a [[ranks]] heading"
    } else {
        return None;
    };
    Some(format!("move it {place}"))
}

fn version(owner: &str, value: Value) -> Result<usize, Error> {
    match value.integer()? {
        newer if newer > VERSION => Err(value.blame(Fault::NewerVersion.error(
            format!("{owner} is of format version {newer}"),
            format!(
                "rankwire {} reads up to version {VERSION}: install a newer rankwire",
                env!("CARGO_PKG_VERSION")
            ),
        ))),
        _ => value.number(1..=VERSION as usize),
    }
}

fn name(value: Value) -> Result<String, Error> {
    names::system(value.text()?).map_err(|error| value.blame(error))
}
