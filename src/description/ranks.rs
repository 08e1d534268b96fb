//! The `[[ranks]]` tables.

use std::path::Path;

use rankwire_hdl::engine::MAX_KERNEL_PORTS;
use rankwire_protocol::{MAX_RANKS, Rank};

use super::devices::Devices;
use super::table::{Table, Value};
use super::{Error, Fault, engine, kernel, limits, program, wiring};
use crate::Size;
use crate::firmware::Form;
use crate::plan::{
    InstrumentsConfig, Kind, MpeConfig, Processor, RmaConfig, Tile, Topology, VectorAdder,
};

const MPE_KEYS: &[&str] = &["lanes", "envelopes", "buffers", "eager"];
const HEADING: &str = "start each group of ranks with the line [[ranks]], in double brackets";

/// The keys of a `[[ranks]]` table whose kind is one of `kinds`.
pub(super) fn keys(kinds: &[Kind]) -> Vec<&'static str> {
    let own = kinds.iter().flat_map(|kind| match kind {
        Kind::Processor => vec![
            &[
                "program", "memory", "dma", "rma", "regions", "tee", "watchdog",
            ][..],
        ],
        Kind::VectorAdder | Kind::External => vec![engine::KEYS],
        Kind::Verilog => vec![engine::KEYS, kernel::KEYS, kernel::MODULE_KEYS],
        Kind::RustHdl => vec![engine::KEYS, kernel::KEYS, &["package"]],
    });
    let keys = ["kind", "count", "device"]
        .iter()
        .chain(own.flatten())
        .chain(MPE_KEYS);
    keys.copied().collect()
}

/// One `[[ranks]]` table.
struct Group<'a> {
    table: Table<'a>,
    kind: Kind,
    count: usize,
}

/// Every rank's tile, and their devices. Programs are found from `folder`.
pub(super) fn read<'a>(
    ranks: Value<'a>,
    topology: Topology,
    folder: &Path,
) -> Result<(Vec<Tile>, Devices<'a>), Error> {
    let mut groups = Vec::new();
    let mut total = 0;
    for item in ranks.list(HEADING)? {
        let group = Group::read(item.table(HEADING)?)?;
        total += group.count;
        let culprit = group.table.get("count").unwrap_or(item);
        // A device's crossbar is checked once its links are known.
        let checked = match group.table.get("device") {
            Some(_) if total <= MAX_RANKS as usize => Ok(()),
            Some(_) => limits::ranks(total, Topology::Mesh),
            None => limits::ranks(total, topology),
        };
        checked.map_err(|error| culprit.blame(error))?;
        groups.push(group);
    }

    let mut tiles = Vec::new();
    let mut tables = Vec::new();
    for Group { table, kind, count } in &groups {
        let tile = match kind {
            Kind::Processor => Tile::Processor(processor(table, folder)?),
            Kind::VectorAdder => Tile::VectorAdder(adder(table, total)?),
            _ => Tile::Engine(engine::read(table, *kind, total, folder)?.into()),
        };
        tiles.extend(std::iter::repeat_n(tile, *count));
        tables.extend(std::iter::repeat_n(table, *count));
    }
    wiring::check(&tiles, &tables)?;
    kernel::check_modules(&tiles, &tables)?;
    let devices = Devices::read(&Vec::from_iter(tables.into_iter().cloned()))?;
    if !devices.are_several() {
        limits::ranks(total, topology).map_err(|error| ranks.blame(error))?;
    }
    Ok((tiles, devices))
}

impl<'a> Group<'a> {
    fn read(table: Table<'a>) -> Result<Self, Error> {
        if table.get("kind").is_none() {
            table.allow("[[ranks]]", &keys(&Kind::ALL), super::home)?;
        }
        let kind = table.require("[[ranks]]", "kind", "kind = \"processor\"")?;
        let kind = kind.choice(&Kind::ALL, Kind::name)?;
        let home = |key: &str| match (Kind::ALL.iter()).find(|&&k| keys(&[k]).contains(&key)) {
            Some(other) => Some(format!("remove it: it is for kind \"{}\"", other.name())),
            None => super::home(key),
        };
        let owner = match kind {
            Kind::Processor | Kind::VectorAdder => format!("a {}", kind.name()),
            _ => format!("a rank of kind \"{}\"", kind.name()),
        };
        table.allow(&owner, &keys(&[kind]), home)?;
        let count = table.number_or("count", 1..=MAX_RANKS as usize, 1)?;
        Ok(Self { table, kind, count })
    }
}

fn processor(table: &Table, folder: &Path) -> Result<Processor, Error> {
    let written = table.require("a processor", "program", "program = \"main.rs\"")?;
    let program = program::find(folder, Path::new(written.text()?));
    let dma = table.get("dma").map_or(Ok(true), Value::boolean)?;
    let number = |key, range| table.get(key).map(|it| it.number(range)).transpose();
    let default_memory = match program.as_deref().map(Form::of) {
        Ok(Some(Form::C)) => Processor::DEFAULT_C_MEMORY,
        _ => Processor::DEFAULT_MEMORY,
    };
    Ok(Processor {
        memory: size(table, "memory", &limits::MEMORY)?.unwrap_or(default_memory),
        dma,
        mpe: mpe(table, MpeConfig::default())?,
        rma: rma(table, dma)?,
        instruments: InstrumentsConfig {
            tee: number("tee", InstrumentsConfig::TEE)?,
            watchdog: number("watchdog", InstrumentsConfig::WATCHDOG)?,
        },
        program: program.map_err(|error| written.blame(error))?,
    })
}

fn rma(table: &Table, dma: bool) -> Result<Option<RmaConfig>, Error> {
    if let Some(rma) = table.get("rma")
        && rma.boolean()?
    {
        if !dma {
            let cause = "registered memory needs a processor with a DMA";
            let advice = "remove either rma = true or dma = false";
            return Err(rma.blame(Fault::OutOfRange.error(cause, advice)));
        }
        let default = RmaConfig::default().regions;
        let regions = table.number_or("regions", RmaConfig::REGIONS, default)?;
        return Ok(Some(RmaConfig { regions }));
    }
    table.get("regions").map_or(Ok(None), |regions| {
        let cause = "`regions` is for a processor with registered memory";
        Err(regions.blame(Fault::MissingKey.error(cause, "add rma = true, or remove the line")))
    })
}

fn adder(table: &Table, ranks: usize) -> Result<VectorAdder, Error> {
    let inputs = table.require("a vector-adder", "inputs", "inputs = [0, 1]")?;
    let inputs = <[Rank; 2]>::try_from(peers(inputs, ranks)?).map_err(|given| {
        let cause = format!("an adder has two inputs, not {}", given.len());
        let advice = "name the two ranks whose vectors it adds; chain adders to add more";
        inputs.blame(Fault::Miswired.error(cause, advice))
    })?;
    let list = table.require("a vector-adder", "outputs", "outputs = [0]")?;
    let outputs = peers(list, ranks)?;
    if !(1..=MAX_KERNEL_PORTS).contains(&outputs.len()) {
        let cause = format!("an adder cannot have {} outputs", outputs.len());
        let advice = format!("name from 1 to {MAX_KERNEL_PORTS} ranks to receive the sum");
        return Err(list.blame(Fault::OutOfRange.error(cause, advice)));
    }
    Ok(VectorAdder {
        store: size(table, "store", &limits::STORE)?,
        mpe: engine_mpe(table, inputs.len().max(outputs.len()))?,
        inputs,
        outputs,
    })
}

/// The MPE of an engine that has this many `ports` in one direction, each of which needs a lane.
pub(super) fn engine_mpe(table: &Table, ports: usize) -> Result<MpeConfig, Error> {
    let mut default = MpeConfig::default();
    default.lanes = default.lanes.max(ports);
    let mpe = mpe(table, default)?;
    match table.get("lanes") {
        Some(lanes) if mpe.lanes < ports => Err(lanes.blame(Fault::OutOfRange.error(
            format!(
                "`lanes` is {}, but each input and each output needs one",
                mpe.lanes
            ),
            format!("give at least {ports}, or remove the line"),
        ))),
        _ => Ok(mpe),
    }
}

/// One of the ranks of a system that has `ranks`.
pub(super) fn peer(item: Value, ranks: usize) -> Result<Rank, Error> {
    match item.integer()? {
        number if (0..ranks as i128).contains(&number) => Ok(Rank::from_bits(number as u32)),
        number => Err(item.blame(Fault::NoSuchRank.error(
            format!("rank {number} does not exist"),
            format!("ranks are numbered in file order, from 0 to {}", ranks - 1),
        ))),
    }
}

fn peers(list: Value, ranks: usize) -> Result<Vec<Rank>, Error> {
    let items = list.list("write ranks in brackets, such as [0, 1]")?;
    items.into_iter().map(|item| peer(item, ranks)).collect()
}

pub(super) fn size(
    table: &Table,
    key: &'static str,
    limit: &limits::Sizes,
) -> Result<Option<Size>, Error> {
    table.get(key).map(|value| value.size(limit)).transpose()
}

fn mpe(table: &Table, default: MpeConfig) -> Result<MpeConfig, Error> {
    let eager = size(table, "eager", &limits::EAGER)?;
    Ok(MpeConfig {
        lanes: table.number_or("lanes", MpeConfig::LANES, default.lanes)?,
        envelopes: table.number_or("envelopes", MpeConfig::ENVELOPES, default.envelopes)?,
        buffers: table.number_or("buffers", MpeConfig::BUFFERS, default.buffers)?,
        eager: eager.map_or(default.eager, |size| size.bytes() as usize),
    })
}
