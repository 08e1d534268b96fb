//! The inputs and outputs of a rank that is the user's engine.

use std::path::Path;

use rankwire_hdl::engine::MAX_KERNEL_PORTS;
use rankwire_protocol::{Rank, Tag};
use toml::de::DeValue;

use super::ranks::{engine_mpe, peer, size};
use super::table::{Table, Value};
use super::{Error, Fault, kernel, limits};
use crate::plan::{Engine, Kind, MpeConfig, Pattern, Route};

pub(super) const KEYS: &[&str] = &["inputs", "outputs", "store"];

/// Stands for a rank or a tag that the kernel gives with each message.
pub(super) const DYNAMIC: &str = "dynamic";
pub(super) const ANY: &str = "any";

/// `ranks` is how many the system has.
pub(super) fn read(
    table: &Table,
    kind: Kind,
    ranks: usize,
    folder: &Path,
) -> Result<Engine, Error> {
    let mut engine = Engine::external(MpeConfig::default());
    if kind != Kind::External || table.get("inputs").or(table.get("outputs")).is_some() {
        engine.inputs = ports(table, "inputs", |item| input(item, ranks))?;
        engine.outputs = ports(table, "outputs", |item| output(item, ranks))?;
    }
    engine.store = size(table, "store", &limits::STORE)?;
    engine.mpe = engine_mpe(table, engine.inputs.len().max(engine.outputs.len()))?;
    if kind != Kind::External {
        engine.kernel = Some(kernel::read(table, kind, folder)?);
    }
    Ok(engine)
}

fn ports<T>(
    table: &Table,
    key: &'static str,
    port: impl Fn(Value) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    let Some(list) = table.get(key) else {
        return Ok(Vec::new());
    };
    let items = list.list("write them in brackets, such as [0, { rank = 1, tag = 7 }]")?;
    if items.len() > MAX_KERNEL_PORTS {
        let cause = format!("an engine cannot have {} {key}", items.len());
        let advice =
            format!("give at most {MAX_KERNEL_PORTS}; one that is \"{DYNAMIC}\" serves any rank");
        return Err(list.blame(Fault::OutOfRange.error(cause, advice)));
    }
    items.into_iter().map(port).collect()
}

/// An item's rank, and the table of its other `keys` if it is written as one.
fn parts<'a>(
    item: Value<'a>,
    owner: &str,
    keys: &[&str],
) -> Result<(Value<'a>, Option<Table<'a>>), Error> {
    let Ok(table) = item.table("") else {
        return Ok((item, None));
    };
    table.allow(owner, keys, |_| None)?;
    Ok((
        table.require(owner, "rank", "{ rank = 0, tag = 7 }")?,
        Some(table),
    ))
}

fn input(item: Value, ranks: usize) -> Result<Option<Pattern>, Error> {
    let (rank, table) = parts(item, "an input", &["rank", "tag"])?;
    let given = table.and_then(|table| table.get("tag"));
    match (word(rank, &[ANY, DYNAMIC])?, given) {
        (Some(DYNAMIC), None) => Ok(None),
        (Some(DYNAMIC), Some(tag)) => Err(tag.blame(Fault::Miswired.error(
            "a dynamic input has no tag of its own",
            "remove it: the kernel gives one with each receive",
        ))),
        (any, _) => Ok(Some(Pattern {
            source: unless(any, rank, ranks)?,
            tag: tag(given, ANY)?,
        })),
    }
}

fn output(item: Value, ranks: usize) -> Result<Route, Error> {
    let (rank, table) = parts(item, "an output", &["rank", "tag", "length"])?;
    let get = |key| table.as_ref().and_then(|table| table.get(key));
    Ok(Route {
        destination: unless(word(rank, &[DYNAMIC])?, rank, ranks)?,
        tag: tag(get("tag"), DYNAMIC)?,
        length: (get("length").map(|length| length.size(&limits::LENGTH))).transpose()?,
    })
}

/// Which of `words` a value is, unless it is no text.
fn word(value: Value, words: &[&'static str]) -> Result<Option<&'static str>, Error> {
    let is_text = matches!(value.raw(), DeValue::String(text) if text.parse::<i64>().is_err());
    is_text
        .then(|| value.choice(words, |word| word))
        .transpose()
}

/// The rank that `value` names, unless it was a word.
fn unless(word: Option<&str>, value: Value, ranks: usize) -> Result<Option<Rank>, Error> {
    word.is_none().then(|| peer(value, ranks)).transpose()
}

/// `None` if it is absent, or the word `open`.
fn tag(value: Option<Value>, open: &'static str) -> Result<Option<Tag>, Error> {
    match value {
        Some(value) if word(value, &[open])?.is_none() => {
            let number = value.number(0..=Tag::MAX.get() as usize)?;
            Ok(Tag::new(number as u32))
        }
        _ => Ok(None),
    }
}
