//! The pins in a board's file.

use std::collections::BTreeMap;

use toml::de::DeValue;

use super::table::Value;
use super::{Error, Fault, names};
use crate::board::{Assignment, Board, LEDS, Level, Pin};
use crate::prose::quoted;

pub(super) const LEVELS: [Level; 2] = [Level::High, Level::Low];

/// Stands for the pins of a port that gets none.
pub(super) const OPEN: &str = "open";

const KEYS: &[&str] = &["pin", "standard", "pull", "mhz"];

pub(super) fn level_name(level: Level) -> &'static str {
    match level {
        Level::High => "high",
        Level::Low => "low",
    }
}

/// Text that can stand in a constraint or a command as it is: letters, digits and any of `others`.
pub(super) fn word(value: Value, what: &str, others: &str, advice: &str) -> Result<String, Error> {
    let word = value.text()?.trim();
    let is_plain = |c: char| c.is_ascii_alphanumeric() || others.contains(c);
    if word.starts_with(|c: char| c.is_ascii_alphanumeric()) && word.chars().all(is_plain) {
        return Ok(word.into());
    }
    let cause = format!("{} is not {what}", quoted(word));
    Err(value.blame(Fault::UnknownValue.error(cause, advice)))
}

pub(super) fn pin(value: Value) -> Result<Pin, Error> {
    let advice = "give the package's name for it, such as \"G2\"; several go in a list";
    let name = word(value, "a pin", "", advice)?.to_ascii_uppercase();
    let number = name.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    if number.parse::<u8>().is_err() || name.len() - number.len() > 2 {
        let cause = format!("{} is not a pin", quoted(value.text()?));
        return Err(value.blame(Fault::UnknownValue.error(cause, advice)));
    }
    let span = Some(value.span());
    Ok(Pin { name, span })
}

pub(super) fn standard(value: Value) -> Result<String, Error> {
    let word = word(
        value,
        "an I/O standard",
        "_",
        "give one such as \"LVCMOS33\"",
    )?;
    Ok(word.to_ascii_uppercase())
}

/// The table `[pins]`.
pub(super) fn assignments(value: Value) -> Result<BTreeMap<String, Assignment>, Error> {
    let table = value.table("write the line [pins], then lines such as rank1_io_led = \"D2\"")?;
    let entry = |(port, value): (&str, Value)| {
        let port = names::identifier("port", port).map_err(|error| value.blame(error))?;
        let assignment = assignment(&port, value)?;
        Ok((port, assignment))
    };
    table.entries("pins").map(entry).collect()
}

fn assignment(port: &str, value: Value) -> Result<Assignment, Error> {
    let mut assignment = Assignment {
        span: value.span(),
        ..Assignment::default()
    };
    if !matches!(value.raw(), DeValue::Table(_)) {
        assignment.pins = pins(value)?;
        return Ok(assignment);
    }
    let (table, owner) = (value.table("")?, format!("`{port}`"));
    table.allow(&owner, KEYS, |_| None)?;
    let mhz = table.get("mhz").map(|mhz| mhz.real(0.001..=400.0));
    assignment.mhz = mhz.transpose()?;
    if assignment.mhz.is_none() || table.get("pin").is_some() {
        assignment.pins = pins(table.require(&owner, "pin", "pin = \"D2\"")?)?;
    }
    assignment.standard = table.get("standard").map(standard).transpose()?;
    let way = |level| if level == Level::High { "up" } else { "down" };
    let pull = table.get("pull").map(|pull| pull.choice(&LEVELS, way));
    assignment.pull = pull.transpose()?;
    Ok(assignment)
}

fn pins(value: Value) -> Result<Vec<Pin>, Error> {
    match value.raw() {
        DeValue::String(text) if text.trim().eq_ignore_ascii_case(OPEN) => Ok(Vec::new()),
        DeValue::String(_) => Ok(vec![pin(value)?]),
        DeValue::Array(items) if !items.is_empty() => {
            value.list("")?.into_iter().map(pin).collect()
        }
        _ => Err(value.wrong_type(
            "a pin or a list of some",
            &format!("write \"D2\", [\"D2\", \"D1\"] from bit 0 on, or \"{OPEN}\" for none"),
        )),
    }
}

/// Each pin that a board names, with what it is for, in the order of its file.
fn uses(board: &Board) -> Vec<(&Pin, String)> {
    let mut uses = vec![(&board.oscillator, "the clock".to_owned())];
    uses.extend((board.reset.iter()).map(|(pin, _)| (pin, "the reset".into())));
    if let Some(uart) = &board.uart {
        uses.push((&uart.tx, "the UART's `tx`".into()));
        uses.push((&uart.rx, "the UART's `rx`".into()));
    }
    for (pin, led) in board.leds.iter().zip(LEDS) {
        uses.extend(pin.iter().map(|pin| (pin, format!("the LED `{led}`"))));
    }
    for (port, Assignment { pins, .. }) in &board.ports {
        uses.extend(pins.iter().enumerate().map(|(bit, pin)| match pins.len() {
            1 => (pin, format!("`{port}`")),
            _ => (pin, format!("`{port}[{bit}]`")),
        }));
    }
    uses.sort_by_key(|(pin, _)| pin.span.as_ref().map(|span| span.start));
    uses
}

impl Board {
    /// The error for one of its pins that the package lacks.
    pub(crate) fn refuse_pin(&self, name: &str) -> Error {
        let Self { part, package, .. } = self;
        let mut error = Fault::UnknownValue.error(
            format!("the {} in {package} has no I/O pin {name}", part.name),
            "check the pin and `package` against the board's schematic",
        );
        let mut pins = uses(self).into_iter().filter(|(pin, _)| pin.name == name);
        if let Some(span) = pins.find_map(|(pin, _)| pin.span.clone()) {
            error = error.at(span);
        }
        error.in_file(&self.file, &self.text)
    }
}

/// Refuses the later of two uses of one pin.
pub(super) fn check_distinct(board: &Board) -> Result<(), Error> {
    let mut taken = BTreeMap::new();
    for (Pin { name, span }, second) in &uses(board) {
        if let Some(first) = taken.insert(name.clone(), second.clone()) {
            let cause = format!("pin {name} is used twice: for {first} and for {second}");
            let error = Fault::PinTwice.error(cause, "give one of them another pin");
            return Err(error.at(span.clone().unwrap_or_default()));
        }
    }
    Ok(())
}
