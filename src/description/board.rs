//! From a board's file to a checked [`Board`]. `docs/boards.md` lists the keys.

use std::path::Path;

use super::pins::{self, LEVELS, level_name, pin, standard};
use super::table::{Table, Value, choose};
use super::text::{self, Subject};
use super::{Error, Fault, connectors, version};
use crate::board::{BUILT_IN, Board, LEDS, Level, Part, Pin, Uart};
use crate::prose::{quoted, suggestion};

const SUBJECT: Subject = Subject {
    name: "board file",
    example: "my-board.toml",
    syntax: "a board file is TOML: each line is `key = value` or a [heading], \
             and text and pins go in straight quotes",
};

const TOP_KEYS: &[&str] = &[
    "version",
    "base",
    "part",
    "package",
    "speed",
    "standard",
    "programmer",
    "clock",
    "reset",
    "uart",
    "leds",
    "pins",
    "connectors",
];
const SECTIONS: [(&str, &[&str]); 4] = [
    ("clock", &["pin", "mhz", "system_mhz"]),
    ("reset", &["pin", "active"]),
    ("uart", &["tx", "rx", "baud"]),
    ("leds", &["running", "finished", "failed", "active"]),
];

const DEFAULT_STANDARD: &str = "LVCMOS33";
const DEFAULT_SYSTEM_MHZ: f64 = 50.0;

impl Board {
    /// The board that is built in under this name, or else the one in the file at this path.
    pub fn find(name: impl AsRef<Path>) -> Result<Self, Error> {
        let file = name.as_ref();
        let name = file.to_string_lossy();
        if let Ok(board) = built_in(&name) {
            return Ok(board);
        }
        if file.extension().is_none() && file.components().count() == 1 && !file.exists() {
            let known = suggestion(&name, &Self::names().collect::<Vec<_>>());
            let advice = format!("{known}\nA board of your own is a file, such as my-board.toml");
            return Err(
                Fault::UnknownValue.error(format!("unknown board {}", quoted(&name)), advice)
            );
        }
        let text = text::read_as(file, &SUBJECT).map_err(|error| error.in_file(file, ""))?;
        Self::parse(&text, file)
    }

    /// Checks `text` as if it were in `file`, which errors name and the board is named after.
    pub fn parse(text: &str, file: impl AsRef<Path>) -> Result<Self, Error> {
        let (file, text) = (file.as_ref(), text.trim_start_matches('\u{feff}'));
        board(text, file).map_err(|error| error.in_file(file, text))
    }
}

fn built_in(name: &str) -> Result<Board, Error> {
    let (name, text) = choose("board", name, &BUILT_IN, |(name, _)| name)?;
    Board::parse(text, name)
}

fn board(text: &str, file: &Path) -> Result<Board, Error> {
    let document = text::parse_as(text, &SUBJECT)?;
    let top = Table::new(&document, 0..0);
    let check_version = |value| version("the board file", value);
    top.get("version").map(check_version).transpose()?;
    top.allow("the board", TOP_KEYS, home)?;
    let base = top.get("base").map(base).transpose()?;
    let base = base.as_ref();
    let top = Keys::of(top, "the board");

    let part = top.need(
        "part",
        base.map(|base| base.part),
        "\"LFE5U-85F\"",
        |value| value.choice(&Part::ALL, |part| part.name),
    )?;
    let family = part.family;
    let (packages, speeds) = (family.packages(), family.speeds());
    // Another family has other packages and other speeds.
    let kin = base.filter(|base| base.part.family == family);
    let example = format!("\"{}\"", packages[1]);
    let package = top.need("package", kin.map(|base| base.package), &example, |value| {
        value.choice(packages, |package| package)
    })?;
    let speed = kin.map_or(*speeds.start(), |base| base.speed);

    let clock = top.section("clock")?;
    let oscillator = base.map(|base| base.oscillator.clone());
    let leds = top.section("leds")?;
    let led = |index: usize| {
        let inherited = base.and_then(|base| base.leds[index].clone());
        Ok::<_, Error>(leds.get(LEDS[index], pin)?.or(inherited))
    };
    let board = Board {
        name: file
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into(),
        part,
        package,
        speed: top.get("speed", |v| v.number(speeds))?.unwrap_or(speed),
        standard: (top.get("standard", standard)?)
            .unwrap_or_else(|| base.map_or(DEFAULT_STANDARD, |base| &base.standard).into()),
        programmer: (top.get("programmer", programmer)?)
            .or_else(|| base.and_then(|base| base.programmer.clone())),
        oscillator: clock.need("pin", oscillator, "\"G2\"", pin)?,
        oscillator_mhz: clock.need("mhz", kin.map(|base| base.oscillator_mhz), "25", |value| {
            value.real(family.pll().input)
        })?,
        system_mhz: (clock.get("system_mhz", |value| value.real(family.pll().output))?)
            .unwrap_or(base.map_or(DEFAULT_SYSTEM_MHZ, |base| base.system_mhz)),
        reset: reset(&top.section("reset")?, base.and_then(|b| b.reset.clone()))?,
        uart: uart(&top.section("uart")?, base.and_then(|b| b.uart.clone()))?,
        leds: [led(0)?, led(1)?, led(2)?],
        lit: (leds.get("active", level)?).unwrap_or(base.map_or(Level::High, |base| base.lit)),
        ports: top.get("pins", pins::assignments)?.unwrap_or_default(),
        connectors: (top.get("connectors", connectors::read)?)
            .unwrap_or_else(|| base.map(|base| base.connectors.clone()).unwrap_or_default()),
        file: file.to_owned(),
        text: text.to_owned(),
    };
    pins::check_distinct(&board)?;
    Ok(board)
}

/// A table that may be absent, as a `base` can supply all of it.
struct Keys<'a> {
    table: Option<Table<'a>>,
    owner: String,
}

impl<'a> Keys<'a> {
    fn of(table: Table<'a>, owner: &str) -> Self {
        let (table, owner) = (Some(table), owner.into());
        Self { table, owner }
    }

    fn section(&self, key: &'static str) -> Result<Self, Error> {
        let owner = format!("[{key}]");
        let table = self.get(key, |value| {
            let table = value.table(&format!("write the line {owner}, and its keys below it"))?;
            let known = SECTIONS.iter().find(|(section, _)| *section == key);
            table.allow(&owner, known.map_or(&[], |(_, keys)| keys), home)?;
            Ok(table)
        })?;
        Ok(Self { table, owner })
    }

    fn get<T>(
        &self,
        key: &'static str,
        read: impl FnOnce(Value<'a>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        let value = self.table.as_ref().and_then(|table| table.get(key));
        value.map(read).transpose()
    }

    /// `example` is a value that the key might have.
    fn need<T>(
        &self,
        key: &'static str,
        inherited: Option<T>,
        example: &str,
        read: impl FnOnce(Value<'a>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.get(key, read)?.or(inherited).ok_or_else(|| {
            let Self { table, owner } = self;
            let cause = format!("{owner} needs `{key}`");
            let error =
                |what| Fault::MissingKey.error(cause, format!("add {what} {key} = {example}"));
            match table {
                Some(table) => table.blame(error("a line such as:".into())),
                None => error(format!("the line {owner}, and below it one such as:")),
            }
        })
    }
}

/// Advice for one who put a key under the wrong heading.
fn home(key: &str) -> Option<String> {
    if TOP_KEYS.contains(&key) {
        return Some("move it to the top of the file, above every [heading]".into());
    }
    let section = match SECTIONS.iter().find(|(_, keys)| keys.contains(&key)) {
        Some((section, _)) => section,
        None if super::TOP_KEYS.contains(&key) => {
            let advice = "that is a key of a system description; a board is named after its file";
            return Some(advice.into());
        }
        None if key.starts_with("rank") => "pins",
        None => return None,
    };
    Some(format!("move it under [{section}]"))
}

fn base(value: Value) -> Result<Board, Error> {
    let mut base = built_in(value.text()?).map_err(|error| value.blame(error))?;
    let uart = base.uart.iter_mut().flat_map(|u| [&mut u.tx, &mut u.rx]);
    let reset = base.reset.iter_mut().map(|(pin, _)| pin);
    let others = base.leds.iter_mut().flatten().chain([&mut base.oscillator]);
    let connectors = base.connectors.iter_mut();
    let connectors = connectors.flat_map(|it| it.tx.iter_mut().chain(&mut it.rx));
    for pin in uart.chain(reset).chain(others).chain(connectors) {
        pin.span = None;
    }
    Ok(base)
}

fn reset(keys: &Keys, base: Option<(Pin, Level)>) -> Result<Option<(Pin, Level)>, Error> {
    if keys.table.is_none() {
        return Ok(base);
    }
    let (button, active) = base.unzip();
    Ok(Some((
        keys.need("pin", button, "\"D6\"", pin)?,
        keys.need("active", active, "\"low\"", level)?,
    )))
}

fn uart(keys: &Keys, base: Option<Uart>) -> Result<Option<Uart>, Error> {
    if keys.table.is_none() {
        return Ok(base);
    }
    let baud = base
        .as_ref()
        .map_or(crate::board::DEFAULT_BAUD as usize, |base| base.baud);
    let (tx, rx) = base.map(|base| (base.tx, base.rx)).unzip();
    Ok(Some(Uart {
        tx: keys.need("tx", tx, "\"L4\"", pin)?,
        rx: keys.need("rx", rx, "\"M1\"", pin)?,
        baud: keys.get("baud", |v| v.number(Uart::BAUD))?.unwrap_or(baud),
    }))
}

fn level(value: Value) -> Result<Level, Error> {
    value.choice(&LEVELS, level_name)
}

fn programmer(value: Value) -> Result<String, Error> {
    let advice = "give a name from `openFPGALoader --list-boards`, such as \"ulx3s\"";
    pins::word(value, "a board's name", "_-", advice)
}
