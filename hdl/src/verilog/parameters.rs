//! Verilog parameters, by which instances of one module can differ in what a RAM starts with.
//!
//! Literal Verilog declares one in a line `parameter NAME = DEFAULT;`. Each module above it declares
//! the same and passes it down, for as long as all the instances within agree on the default.

use std::collections::BTreeMap;

use super::layout::INDENT;
use super::netlist::Netlist;

/// The default of each parameter, by name.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Parameters(BTreeMap<String, String>);

impl Parameters {
    /// Those that literal Verilog declares.
    pub(super) fn declared(literal: &str) -> Self {
        let declared = literal.lines().filter_map(|line| {
            let line = line.trim().strip_prefix("parameter ")?.strip_suffix(';')?;
            let (name, default) = line.split_once(" = ")?;
            Some((name.to_owned(), default.to_owned()))
        });
        Self(declared.collect())
    }

    /// Those that a module takes over from its instances, if it has their names to spare.
    pub(super) fn inherited(netlist: &Netlist, mut claim: impl FnMut(&str) -> bool) -> Self {
        let offered = || (netlist.instances.iter()).flat_map(|child| &child.block.parameters.0);
        let mut all: BTreeMap<_, _> = offered().map(|(k, v)| (k.clone(), v.clone())).collect();
        all.retain(|name, default| {
            offered().all(|(other, value)| other != name || value == default) && claim(name)
        });
        Self(all)
    }

    /// What stands between a module's name and its ports.
    pub(super) fn header(&self) -> String {
        let declare = |(name, default)| format!("\n{INDENT}parameter {name} = {default}");
        match self.0.iter().map(declare).collect::<Vec<_>>().join(",") {
            none if none.is_empty() => none,
            declarations => format!("#({declarations}\n) "),
        }
    }

    /// What stands before the name of an instance that has the parameters `child`.
    pub(super) fn passed_to(&self, child: &Self) -> String {
        let shared = self.0.keys().filter(|name| child.0.contains_key(*name));
        let passed: Vec<_> = shared.map(|name| format!(".{name}({name})")).collect();
        match passed.join(", ") {
            none if none.is_empty() => none,
            passed => format!("#({passed}) "),
        }
    }
}
