//! One block alone, with the sheet that says how to use it.

use askama::Template;
use rankwire_hdl::axi::MpeAxi;
use rankwire_hdl::cpu::Core;
use rankwire_hdl::dma::Dma;
use rankwire_hdl::engine::VectorAdder;
use rankwire_hdl::mpe::Mpe;
use rankwire_hdl::network::Router;
use rankwire_hdl::prelude;
use rankwire_hdl::verilog::{self, DEFAULT_PREFIX, Module, Port};

use super::instance::{Instance, direction, parts, wire};
use super::legend::{self, Legend};
use super::{Error, Output, Verilog, fusesoc};
use crate::Size;
use crate::plan::{Block, BlockPlan};

#[derive(Template)]
#[template(path = "block.md", escape = "none")]
struct Sheet<'a> {
    top: &'a str,
    manual: &'a str,
    parameters: String,
    ports: String,
    wires: Vec<String>,
    instance: Instance,
}

/// One block's Verilog, and its sheet: its parameters, its ports and an instantiation to paste.
///
/// The sheet is also among the files, named after the top module.
pub fn block(plan: &BlockPlan) -> Result<(Output, String), Error> {
    let (hardware, legend) = hardware(plan.block);
    let design = verilog::emit_all(&plan.prefix, [hardware.as_ref()])?;
    let sheet = sheet(plan.block, design.top(), &legend);
    let mut output = Output::of(Verilog::of(&design));
    fusesoc::add_core(&mut output);
    let name = format!("{}.md", design.top().name());
    output.files.insert(name, sheet.clone());
    Ok((output, sheet))
}

/// The Verilog of any block, and nothing more.
pub(crate) fn alone(block: &dyn prelude::Block) -> Result<Output, Error> {
    Ok(Output::of(Verilog::of(&verilog::emit(block)?)))
}

fn hardware(block: Block) -> (Box<dyn prelude::Block>, Legend) {
    match block {
        Block::Mpe(config) => (Box::new(Mpe::new(&config)), legend::MPE),
        Block::MpeDma(config) => (Box::new(Dma::new(&config)), legend::MPE_DMA),
        Block::MpeAxi(config) => (Box::new(MpeAxi::new(&config)), legend::MPE_AXI),
        Block::Router { ports } => (Box::new(Router::new(ports)), legend::ROUTER),
        Block::Core => (Box::new(Core::default()), legend::CORE),
        Block::VectorAdder { outputs } => (Box::new(VectorAdder::new(outputs)), legend::ADDER),
    }
}

fn sheet(mut block: Block, top: &Module, legend: &Legend) -> String {
    // With a chosen prefix, so that two shapes of a block can be pasted into one module.
    let name = top
        .name()
        .strip_prefix(DEFAULT_PREFIX)
        .unwrap_or(top.name());
    let mut wires = Vec::new();
    let instance = Instance::new(top, format!("{name}_inst"), |port| match parts(port) {
        ("clock", ..) => port.name.clone(),
        _ => {
            let own = format!("{name}_{}", port.name);
            wires.push(wire(port, &own));
            own
        }
    });
    let parameters = block.parameters().into_iter().map(|parameter| {
        let shown = |number: usize| match parameter.is_size {
            true => Size::new(number as u32).to_string(),
            false => number.to_string(),
        };
        let (least, most) = (*parameter.range.start(), *parameter.range.end());
        [
            format!("`{}`", parameter.key),
            shown(*parameter.value),
            format!("{} to {}", shown(least), shown(most)),
            parameter.meaning.into(),
        ]
    });
    let mut above = "";
    let row = |port: &Port| {
        let meaning = legend.meaning(&port.name);
        let repeated = std::mem::replace(&mut above, meaning) == meaning;
        [
            format!("`{}`", port.name),
            direction(port).into(),
            port.width.to_string(),
            if repeated { "" } else { meaning }.into(),
        ]
    };
    let ports = top.ports().iter().map(row);
    let sheet = Sheet {
        top: top.name(),
        manual: legend.manual,
        parameters: table(["key", "value", "range", "meaning"], parameters.collect()),
        ports: table(["port", "direction", "bits", "meaning"], ports.collect()),
        wires,
        instance,
    };
    sheet.to_string()
}

/// Markdown whose columns also line up in a terminal. Empty if there are no rows.
fn table(heading: [&str; 4], mut rows: Vec<[String; 4]>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    rows.splice(..0, [heading, ["---"; 4]].map(|row| row.map(String::from)));
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let [u, v, w] = [0, 1, 2].map(width);
    let line = |[a, b, c, d]: &[String; 4]| format!("| {a:u$} | {b:v$} | {c:w$} | {d} |");
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_legend_gives_every_port_a_meaning() {
        for block in Block::defaults() {
            let (hardware, legend) = hardware(block);
            for Port { name, .. } in verilog::emit(hardware.as_ref()).unwrap().top().ports() {
                assert_ne!(legend.meaning(name), "", "`{name}` of {}", block.name());
            }
        }
    }
}
