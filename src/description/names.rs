//! The user's words that become names in Verilog, and of files.

use rankwire_hdl::verilog::{DEFAULT_PREFIX, NameError, check_identifier, is_keyword};

use super::{Error, Fault};
use crate::prose::quoted;

/// Leaves room for suffixes within the 255 bytes of a file's name.
const MAX_LENGTH: usize = 100;

/// What the top level calls its own signals and instances, besides those of each rank.
const TOP_LEVEL_NAMES: &[&str] = &[
    "clk",
    "rst",
    "at_rest",
    "cycles",
    "timer",
    "network",
    "network_at_rest",
    "unused",
    "IMAGES",
    "RANKS",
];

/// Checks the name of a top module.
pub(crate) fn system(name: &str) -> Result<String, Error> {
    checked("name", name, system_objection)
}

/// Checks the name of a kernel's module, port, parameter or macro.
pub(super) fn identifier(what: &str, name: &str) -> Result<String, Error> {
    checked(what, name, objection)
}

/// Checks what is to stand before the names of a block's modules, and ends it with `_`.
pub(super) fn prefix(chosen: Option<&str>) -> Result<String, Error> {
    let objection = |prefix: &str| objection(prefix).filter(|_| !is_keyword(prefix));
    let prefix = checked("prefix", chosen.unwrap_or(DEFAULT_PREFIX), objection)?;
    Ok(format!("{}_", prefix.strip_suffix('_').unwrap_or(&prefix)))
}

fn checked(what: &str, name: &str, objection: fn(&str) -> Option<String>) -> Result<String, Error> {
    let Some(why) = objection(name) else {
        return Ok(name.to_owned());
    };
    let words = name.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let mended = words.join("_");
    let proposal = [mended.clone(), format!("my_{mended}")]
        .into_iter()
        .find(|proposal| name.is_ascii() && !words.is_empty() && objection(proposal).is_none())
        .unwrap_or_else(|| "my_design".into());
    let cause = format!("the {what} {} {why}", quoted(name));
    Err(Fault::BadName.error(cause, format!("choose another, such as `{proposal}`")))
}

/// Why Verilog cannot have `name`, if it cannot.
fn objection(name: &str) -> Option<String> {
    match check_identifier(name) {
        _ if name.len() > MAX_LENGTH => Some(format!("is longer than {MAX_LENGTH} characters")),
        Ok(()) => None,
        Err(NameError::Keyword(_)) => Some("is a Verilog keyword".into()),
        Err(_) => Some("is no identifier (ASCII letters, digits and `_`, no digit first)".into()),
    }
}

fn system_objection(name: &str) -> Option<String> {
    // Some file systems ignore letter case.
    if name.to_lowercase().starts_with(DEFAULT_PREFIX) {
        Some(format!(
            "can collide with a generated module: they all start with `{DEFAULT_PREFIX}`"
        ))
    } else if TOP_LEVEL_NAMES.contains(&name) || belongs_to_a_rank(name) {
        // Verilator refuses a top module that has the name of one of its ports.
        Some("is that of a signal or an instance in the top module".into())
    } else {
        objection(name)
    }
}

/// Whether `name` is like `rank3`, `rank3_pc`, `to_rank3_reply_tdata`, `router3` or `link3_dead`.
fn belongs_to_a_rank(name: &str) -> bool {
    let number = |rest: &str| {
        rest.split('_')
            .next()
            .is_some_and(|n| n.parse::<u16>().is_ok())
    };
    let stems = ["rank", "to_rank", "from_rank", "router", "link"];
    (stems.iter()).any(|stem| name.strip_prefix(stem).is_some_and(number))
}
