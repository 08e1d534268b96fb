//! From a system description to a checked [`Plan`]. `docs/description.md` lists the keys.

mod error;
mod limits;
mod program;
mod ranks;
mod table;
mod wiring;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use error::{Error, Fault};
use table::{Table, Value};
use toml::de::DeTable;

use crate::plan::{Kind, MpeConfig, Processor, Tile, Topology};
use crate::{Plan, Size};

/// The newest version of the format.
const VERSION: i128 = 1;
/// The longest description.
const MAX_LENGTH: Size = Size::kib(256);

const TOP_KEYS: &[&str] = &["version", "name", "network", "ranks"];
const NETWORK_KEYS: &[&str] = &["topology"];

impl Plan {
    /// Reads and checks a description. It builds nothing.
    pub fn load(file: impl AsRef<Path>) -> Result<Self, Error> {
        let file = file.as_ref();
        let text = read(file).map_err(|error| error.in_file(file, ""))?;
        Self::parse(&text, file)
    }

    /// Checks `text` as if it were in `file`, which errors name and beside which programs are found.
    pub fn parse(text: &str, file: impl AsRef<Path>) -> Result<Self, Error> {
        let (file, text) = (file.as_ref(), text.trim_start_matches('\u{feff}'));
        let folder = file.parent().unwrap_or(file);
        system(text, folder).map_err(|error| error.in_file(file, text))
    }

    /// A system of `count` equal processors. `None` takes a description's default.
    pub fn processors(
        count: usize,
        program: impl AsRef<Path>,
        memory: Option<Size>,
        buffers: Option<usize>,
    ) -> Result<Self, Error> {
        let topology = Topology::default();
        limits::ranks(count, topology)?;
        let mut mpe = MpeConfig::default();
        if let Some(buffers) = buffers {
            mpe.buffers = limits::number("buffers", buffers as i128, MpeConfig::BUFFERS)?;
        }
        let tile = Tile::Processor(Processor {
            memory: limits::MEMORY.check("memory", memory.unwrap_or(Processor::DEFAULT_MEMORY))?,
            program: program::find(Path::new(""), program.as_ref())?,
            mpe,
        });
        Ok(Self::new("processors".into(), topology, vec![tile; count]))
    }
}

fn read(file: &Path) -> Result<String, Error> {
    let limit = u64::from(MAX_LENGTH.bytes());
    let text = File::open(file).and_then(|file| io::read_to_string(file.take(limit + 1)));
    let advice = "give the path of a system description, such as system.toml";
    let (cause, advice) = match text {
        Ok(text) if text.len() as u64 <= limit => return Ok(text),
        Ok(_) => (
            format!("a description is at most {MAX_LENGTH} long"),
            advice,
        ),
        Err(cause) => match cause.kind() {
            io::ErrorKind::NotFound => ("no such file".into(), advice),
            io::ErrorKind::IsADirectory => ("this is a folder".into(), advice),
            io::ErrorKind::InvalidData => (
                "this is not UTF-8 text".into(),
                "if it is a system description, save it as UTF-8",
            ),
            _ => (format!("cannot be read: {cause}"), advice),
        },
    };
    Err(Fault::Unreadable.error(cause, advice))
}

fn system(text: &str, folder: &Path) -> Result<Plan, Error> {
    let document = DeTable::parse(text).map_err(|error| {
        let advice = "a description is TOML: each line is `key = value`, [network] or [[ranks]], \
                      and text, sizes and paths go in straight quotes";
        let span = error.span().unwrap_or_default();
        Fault::Syntax.error(error.message(), advice).at(span)
    })?;
    let (top, owner) = (Table::new(document.get_ref(), 0..0), "the description");
    // First, since a newer format's keys are not mistakes.
    top.get("version").map(version).transpose()?;
    top.allow(owner, TOP_KEYS, home)?;
    let name = name(top.require(owner, "name", "name = \"my_system\"")?)?;
    let topology = top.get("network").map(network).transpose()?;
    let topology = topology.unwrap_or_default();
    let ranks = top.get("ranks").ok_or_else(|| {
        let advice = "add the lines [[ranks]], kind = \"processor\" and program = \"main.rs\"";
        top.blame(Fault::MissingKey.error("the system has no ranks", advice))
    })?;
    let tiles = ranks::read(ranks, topology, folder)?;
    Ok(Plan::new(name, topology, tiles))
}

/// Advice for one who put a key under the wrong heading.
fn home(key: &str) -> Option<String> {
    let place = if TOP_KEYS.contains(&key) {
        "to the top of the file, above every [heading]"
    } else if NETWORK_KEYS.contains(&key) {
        "under [network]"
    } else if ranks::keys(&Kind::ALL).contains(&key) {
        "under a [[ranks]] heading"
    } else {
        return None;
    };
    Some(format!("move it {place}"))
}

fn version(value: Value) -> Result<usize, Error> {
    match value.integer()? {
        newer if newer > VERSION => Err(value.blame(Fault::NewerVersion.error(
            format!("the description is of format version {newer}"),
            format!(
                "rankwire {} reads up to version {VERSION}: install a newer rankwire",
                env!("CARGO_PKG_VERSION")
            ),
        ))),
        _ => value.number(1..=VERSION as usize),
    }
}

fn name(value: Value) -> Result<String, Error> {
    Ok(value.text()?.to_owned())
}

fn network(value: Value) -> Result<Topology, Error> {
    let table = value.table("write the line [network], then topology = \"crossbar\"")?;
    let topology = table.get("topology");
    let topology = topology.map(|value| value.choice(&Topology::ALL, Topology::name));
    let topology = topology.transpose()?.unwrap_or_default();
    table.allow("[network]", NETWORK_KEYS, home)?;
    Ok(topology)
}
