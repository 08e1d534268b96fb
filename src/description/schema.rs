//! The JSON schema of a description, made from the lists of keys and the limits that the parser uses.
//!
//! It knows each choice in its usual spelling, and nothing of files or of how ranks are wired.

use std::ops::RangeInclusive;

use rankwire_hdl::bridge::BridgeConfig;
use rankwire_hdl::engine::MAX_KERNEL_PORTS;
use rankwire_protocol::{MAX_RANKS, Tag};
use serde_json::{Map, Value, json};

use super::engine::{ANY, DYNAMIC};
use super::limits::{self, Sizes};
use super::{TOP_KEYS, VERSION, devices, network, ranks};
use crate::plan::network::Carrier;
use crate::plan::{InstrumentsConfig, Kind, MpeConfig, Reset, RmaConfig, Topology};

const RANKS: usize = MAX_RANKS as usize;
const IDENTIFIER: &str = "^[A-Za-z_][A-Za-z0-9_]*$";

/// As a file's text.
pub(crate) fn schema() -> String {
    let mut schema = table(TOP_KEYS, &["name", "ranks"]);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "A rankwire system".into();
    format!("{schema:#}\n")
}

#[rustfmt::skip]
fn property(key: &str) -> Value {
    let (text, truth) = (json!({ "type": "string" }), json!({ "type": "boolean" }));
    let device = json!({ "type": ["string", "integer"] });
    let paths = json!({ "type": "array", "items": text });
    let literal = json!({ "type": ["string", "number", "boolean"] });
    let named = |values| json!({ "type": "object", "additionalProperties": values });
    let identifier = json!({ "type": "string", "pattern": IDENTIFIER });
    let (mut schema, meaning) = match key {
        "version" => (number(1..=VERSION as usize), "The format's version."),
        "name" => (identifier, "The top module's name."),
        "network" => (table(network::KEYS, &[]), "How the ranks are joined."),
        "ranks" => (list(group(), 1..=RANKS), "Groups of equal ranks, numbered from 0 in file order."),
        "links" => (list(table(devices::LINK_KEYS, &["between"]), 0..=devices::MAX_LINKS), "The links between devices' crossbars."),

        "topology" => (choice(&Topology::ALL.map(Topology::name)), "The network's shape. A crossbar joins up to 32."),
        "size" => (list(number(1..=RANKS), 2..=2), "The columns and rows of a mesh or a torus."),
        "between" => (list(device, 2..=2), "The two devices."),
        "carrier" => (choice(&Carrier::ALL.map(Carrier::name)), "What a link between devices runs on."),
        "latency" => (number(BridgeConfig::LATENCY), "A link's delay, in cycles."),
        "width" => (json!({ "enum": BridgeConfig::WIDTHS }), "A link's data pins each way."),

        "kind" => (choice(&Kind::ALL.map(Kind::name)), "What sort of tile each of these ranks is."),
        "count" => (number(1..=RANKS), "How many equal ranks."),
        "device" => (device, "The FPGA that holds them."),
        "lanes" => (number(MpeConfig::LANES), "Sends in progress, and also receives."),
        "envelopes" => (number(MpeConfig::ENVELOPES), "Unexpected messages that the MPE remembers."),
        "buffers" => (number(MpeConfig::BUFFERS), "Unexpected messages whose payload the MPE keeps."),
        "eager" => (size(&limits::EAGER), "The longest message that the MPE buffers."),

        "program" => (text, "A .c or .rs file, a Cargo package's folder or an executable."),
        "memory" => (size(&limits::MEMORY), "The processor's RAM."),
        "dma" => (truth, "Without a DMA, the processor moves each word itself."),
        "rma" => (truth, "Adds the hardware for put and get."),
        "regions" => (number(RmaConfig::REGIONS), "With rma: regions registered at once."),
        "tee" => (number(InstrumentsConfig::TEE), "The headers recorded of each channel of the link."),
        "watchdog" => (number(InstrumentsConfig::WATCHDOG), "The cycles after which a stalled channel is flagged."),

        "inputs" => (ports(&[ANY, DYNAMIC], ANY, None), "The rank that each input receives from."),
        "outputs" => (ports(&[DYNAMIC], DYNAMIC, Some(&limits::LENGTH)), "The rank that each output sends to."),
        "store" => (size(&limits::STORE), "Holds whole messages of up to this size."),
        "ports" => (named(text), "The kernel's own names for signals or streams."),
        "tie" => (named(json!({ "type": "integer", "minimum": 0 })), "Constants for the kernel's other inputs."),
        "reset" => (choice(&Reset::ALL.map(Reset::name)), "The kernel's reset."),
        "clock" => (text, "The kernel's cycles to the system's, such as \"3:2\"."),
        "package" => (text, "The folder of the kernel's Cargo package."),
        "module" => (text, "The kernel's module."),
        "sources" => (paths, "The module's files, in the order to read them."),
        "simulation" => (paths, "More files, for run alone."),
        "synthesis" => (paths, "More files, for generate and synth alone."),
        "includes" => (paths, "Folders for `include."),
        "data" => (paths, "Files that the kernel opens by a computed name."),
        "defines" => (named(literal), "Macros."),
        "parameters" => (named(literal), "The module's parameters."),
        _ => unreachable!("the schema lacks the key `{key}`"),
    };
    schema["description"] = meaning.into();
    schema
}

/// A `[[ranks]]` table, whose keys depend on its kind.
fn group() -> Value {
    let rule = |kind: Kind| {
        let required: &[&str] = match kind {
            Kind::Processor => &["program"],
            Kind::VectorAdder => &["inputs", "outputs"],
            Kind::Verilog => &["module", "sources"],
            Kind::RustHdl => &["package"],
            Kind::External => &[],
        };
        json!({
            "if": { "properties": { "kind": { "const": kind.name() } }, "required": ["kind"] },
            "then": { "propertyNames": { "enum": ranks::keys(&[kind]) }, "required": required },
        })
    };
    let mut schema = table(&ranks::keys(&Kind::ALL), &["kind"]);
    schema["allOf"] = Kind::ALL.map(rule).into();
    schema
}

/// An engine's inputs or outputs. `peers` may stand for a rank, and `open` for a tag.
fn ports(peers: &[&str], open: &str, length: Option<&Sizes>) -> Value {
    let rank = json!({ "anyOf": [number(0..=RANKS - 1), choice(peers)] });
    let tag = json!({ "anyOf": [number(0..=Tag::MAX.get() as usize), choice(&[open])] });
    let mut whole = table(&[], &["rank"]);
    whole["properties"] = json!({ "rank": rank, "tag": tag });
    if let Some(length) = length {
        whole["properties"]["length"] = size(length);
    }
    list(json!({ "anyOf": [rank, whole] }), 0..=MAX_KERNEL_PORTS)
}

fn table(keys: &[&str], required: &[&str]) -> Value {
    let properties: Map<_, _> = keys.iter().map(|&it| (it.into(), property(it))).collect();
    json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    })
}

fn list(items: Value, count: RangeInclusive<usize>) -> Value {
    json!({ "type": "array", "items": items, "minItems": count.start(), "maxItems": count.end() })
}

fn number(range: RangeInclusive<usize>) -> Value {
    json!({ "type": "integer", "minimum": range.start(), "maximum": range.end() })
}

fn choice(names: &[&str]) -> Value {
    json!({ "enum": names })
}

fn size(sizes: &Sizes) -> Value {
    json!({
        "type": ["integer", "string"],
        "minimum": sizes.range.start(),
        "maximum": sizes.range.end(),
        "multipleOf": sizes.grain,
        "pattern": "^ *[0-9][0-9A-Fa-fXx_]* *[A-Za-z]* *$",
    })
}
