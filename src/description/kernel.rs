//! The keys that say where a kernel is, and how its ports are to be read.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use rankwire_hdl::verilog::DEFAULT_PREFIX;
use toml::de::DeValue;

use super::program::advice_on_absent;
use super::table::{Table, Value};
use super::{Error, Fault, names};
use crate::plan::{Kernel, Kind, Module, Ratio, Reset, Source, Tile};
use crate::prose::quoted;

pub(super) const KEYS: &[&str] = &["ports", "tie", "reset", "clock"];
pub(super) const MODULE_KEYS: &[&str] = &[
    "module",
    "sources",
    "simulation",
    "synthesis",
    "includes",
    "data",
    "defines",
    "parameters",
];

/// Neither clock may be more than this many times as fast as the other.
const WIDEST_RATIO: u32 = 64;

/// Paths start from `folder`.
pub(super) fn read(table: &Table, kind: Kind, folder: &Path) -> Result<Kernel, Error> {
    let source = match kind {
        Kind::Verilog => Source::Verilog(module(table, folder)?.into()),
        _ => {
            let package = table.require("a rust-hdl kernel", "package", "package = \"kernel\"")?;
            let is_package = |path: &Path| path.join("Cargo.toml").is_file();
            Source::Package(path(
                package,
                folder,
                "a Cargo package's folder",
                is_package,
            )?)
        }
    };
    let reset = table
        .get("reset")
        .map(|value| value.choice(&Reset::ALL, Reset::name));
    Ok(Kernel {
        source,
        ports: named(table, "ports", "{ clk = \"ap_clk\" }", |value| {
            Ok(value.text()?.into())
        })?,
        ties: named(table, "tie", "{ ap_start = 1 }", |value| {
            Ok(value.number(0..=usize::MAX)? as u64)
        })?,
        reset: reset.transpose()?.unwrap_or_default(),
        clock: table.get("clock").map(ratio).transpose()?,
    })
}

fn module(table: &Table, folder: &Path) -> Result<Module, Error> {
    let owner = "a Verilog kernel";
    let written = table.require(owner, "module", "module = \"my_kernel\"")?;
    let name =
        names::identifier("module", written.text()?).map_err(|error| written.blame(error))?;
    let sources = table.require(owner, "sources", "sources = [\"my_kernel.v\"]")?;
    let files = |key| {
        each(table, key, |item| {
            path(item, folder, "a file", Path::is_file)
        })
    };
    let module = Module {
        name,
        folder: folder.to_owned(),
        sources: files("sources")?,
        simulation: files("simulation")?,
        synthesis: files("synthesis")?,
        includes: each(table, "includes", |item| {
            path(item, folder, "a folder", Path::is_dir)
        })?,
        data: each(table, "data", |item| data(item, folder))?,
        defines: named(table, "defines", "{ FAST = 1 }", define)?,
        parameters: named(table, "parameters", "{ TAPS = 8 }", parameter)?,
    };
    if module.sources.is_empty() && module.simulation.is_empty() {
        let advice = "name the file that holds the module";
        return Err(sources.blame(Fault::NoSource.error("`sources` is empty", advice)));
    }
    if module.name == format!("{DEFAULT_PREFIX}system") {
        let cause = format!(
            "the module `{}` has the simulated top level's name",
            module.name
        );
        return Err(written.blame(Fault::BadName.error(cause, "rename it")));
    }
    Ok(module)
}

/// Refuses two different modules of one name, which no Verilog tool can hold at once.
pub(super) fn check_modules(tiles: &[Tile], tables: &[&Table]) -> Result<(), Error> {
    let mut known = BTreeMap::new();
    for (rank, (tile, table)) in tiles.iter().zip(tables).enumerate() {
        if let Some(module) = module_of(tile) {
            let (first, defines) = *known.entry(&module.name).or_insert((rank, &module.defines));
            if *defines != module.defines {
                let name = &module.name;
                let cause =
                    format!("ranks {first} and {rank} have `{name}` with different `defines`");
                let advice = "a module is read once: tell its instances apart by `parameters`";
                return Err(table.blame(Fault::Miswired.error(cause, advice)));
            }
        }
    }
    Ok(())
}

/// Refuses a top module that is called as a kernel is.
pub(super) fn check_top(name: &str, tiles: &[Tile]) -> Result<(), Error> {
    if tiles
        .iter()
        .filter_map(module_of)
        .any(|module| module.name == name)
    {
        let cause = format!("the name `{name}` is that of a kernel's module too");
        return Err(Fault::BadName.error(cause, format!("choose another, such as `{name}_system`")));
    }
    Ok(())
}

fn module_of(tile: &Tile) -> Option<&Module> {
    let Tile::Engine(engine) = tile else {
        return None;
    };
    match &engine.kernel.as_ref()?.source {
        Source::Verilog(module) => Some(module),
        Source::Package(_) => None,
    }
}

/// The items of a list, which is empty if it is absent.
fn each<T>(
    table: &Table,
    key: &'static str,
    item: impl Fn(Value) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    let list = table
        .get(key)
        .map(|list| list.list("write paths in brackets: [\"a\", \"b\"]"));
    list.transpose()?.into_iter().flatten().map(item).collect()
}

/// The entries of a table whose keys are identifiers.
fn named<T>(
    table: &Table,
    key: &'static str,
    example: &str,
    read: impl Fn(Value) -> Result<T, Error>,
) -> Result<BTreeMap<String, T>, Error> {
    let Some(value) = table.get(key) else {
        return Ok(BTreeMap::new());
    };
    let entries = value.table(&format!("write it as in: {key} = {example}"))?;
    let entry = |(name, value): (&str, Value)| {
        let name = names::identifier("name", name).map_err(|error| value.blame(error))?;
        Ok((name, read(value)?))
    };
    entries.entries(key).map(entry).collect()
}

/// The path that `value` names. `is` says whether it is `what` it should be.
fn path(value: Value, folder: &Path, what: &str, is: fn(&Path) -> bool) -> Result<PathBuf, Error> {
    let written = value.text()?;
    let path = folder.join(written);
    let path = if path.as_os_str().is_empty() {
        ".".into()
    } else {
        path
    };
    let (fault, advice) = match path.exists() {
        true if is(&path) => return Ok(path),
        true => (format!("is not {what}"), format!("name {what}")),
        false => (
            "does not exist".into(),
            advice_on_absent(&path, written.as_ref(), is),
        ),
    };
    Err(value.blame(Fault::NoSource.error(format!("{} {fault}", quoted(written)), advice)))
}

fn data(value: Value, folder: &Path) -> Result<String, Error> {
    path(value, folder, "a file", Path::is_file)?;
    let name = value.text()?;
    let is_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if !Path::new(name).components().all(is_down) {
        let cause = format!("{} is outside the description's folder", quoted(name));
        return Err(value.blame(Fault::NoSource.error(cause, "move it inside")));
    }
    Ok(name.into())
}

/// A macro's text is Verilog by its nature, but must not reach past its own line.
fn define(value: Value) -> Result<String, Error> {
    let DeValue::String(text) = value.raw() else {
        return parameter(value);
    };
    if text.contains(char::is_control) || text.trim_end().ends_with('\\') || text.contains("/*") {
        let advice = "keep it to one line, without a comment or a final `\\`";
        let cause = format!("{} cannot be a macro's text", quoted(text));
        return Err(value.blame(Fault::WrongType.error(cause, advice)));
    }
    Ok(text.to_string())
}

/// As a Verilog literal.
fn parameter(value: Value) -> Result<String, Error> {
    let wrong = || value.wrong_type("a number, true, false or text", "give one plain value");
    Ok(match value.raw() {
        DeValue::Boolean(truth) => u8::from(*truth).to_string(),
        DeValue::Integer(_) => match value.integer()? {
            // A number without a size has 32 bits and a sign.
            small if i32::try_from(small).is_ok() => small.to_string(),
            word if u32::try_from(word).is_ok() => format!("32'd{word}"),
            large if u64::try_from(large).is_ok() => format!("64'd{large}"),
            low if i64::try_from(low).is_ok() => format!("64'sh{:x}", low as i64),
            _ => {
                return Err(value.blame(Fault::OutOfRange.error(
                    "this number has more than 64 bits",
                    "give it through `defines`, as a Verilog literal in quotes",
                )));
            }
        },
        DeValue::Float(real) => match real.as_str().parse::<f64>() {
            Ok(real) if real.is_finite() => format!("{real:?}"),
            _ => return Err(wrong()),
        },
        DeValue::String(text) => {
            let escaped = text.bytes().map(|byte| match byte {
                b' '..=b'~' if !b"\"\\`".contains(&byte) => char::from(byte).to_string(),
                _ => format!("\\{byte:03o}"),
            });
            format!("\"{}\"", escaped.collect::<String>())
        }
        _ => return Err(wrong()),
    })
}

fn ratio(value: Value) -> Result<Ratio, Error> {
    let advice = "give the kernel's cycles and the system's in the same time, such as \"3:2\"";
    let text = value
        .raw()
        .as_str()
        .ok_or_else(|| value.wrong_type("a ratio", advice))?;
    let count = |part: &str| part.trim().parse::<u16>().ok().filter(|&count| count > 0);
    let counts = text
        .split_once([':', '/'])
        .and_then(|(a, b)| count(a).zip(count(b)));
    let error = match counts.map(|(kernel, system)| (u32::from(kernel), u32::from(system))) {
        Some((kernel, system)) if kernel.max(system) <= WIDEST_RATIO * kernel.min(system) => {
            return Ok(Ratio { kernel, system });
        }
        Some(_) => Fault::OutOfRange.error(
            format!("`clock` is {}, which is out of range", quoted(text)),
            format!("give a ratio from 1:{WIDEST_RATIO} to {WIDEST_RATIO}:1"),
        ),
        None => Fault::WrongType.error(
            format!("`clock` is {}, which is no ratio", quoted(text)),
            advice,
        ),
    };
    Err(value.blame(error))
}
