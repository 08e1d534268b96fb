//! One block's area and clock on the ECP5, by the method of `docs/performance.md`.

use askama::Template;
use rankwire_sim::cache::Cache;

use super::netlist::Direction;
use super::nextpnr::Nextpnr;
use super::yosys::NETLIST;
use super::{Error, Step, Synthesised, area};
use crate::board::Area;
use crate::generate::Output;

#[derive(Template)]
#[template(path = "../flows/registered.v", escape = "none")]
struct Registered<'a> {
    top: &'a str,
    ports: Vec<Port<'a>>,
}

struct Port<'a> {
    name: &'a str,
    is_input: bool,
    width: usize,
}

/// The area of the block alone, and its MHz between registers. `None` if no path is timed.
pub(crate) fn measure(
    block: &Output,
    cache: &Cache,
    progress: &mut dyn FnMut(Step),
) -> Result<(Area, Option<f64>), Error> {
    let (nextpnr, top) = (Nextpnr::find()?, block.top());
    let mut files: Vec<_> = block
        .files()
        .filter(|(path, _)| path.ends_with(".v"))
        .collect();
    let alone = synthesise(&files, top, cache, progress)?.read()?;

    let ports = alone.ports.iter().filter(|(name, _)| *name != "clk");
    let ports = ports.map(|(name, port)| Port {
        name,
        is_input: port.direction == Some(Direction::Input),
        width: port.bits.len(),
    });
    let ports = ports.collect();
    let wrapper = Registered { top, ports }.to_string();
    files.push(("registered.v", &wrapper));
    let registered = synthesise(&files, "registered", cache, progress)?;
    let timing = nextpnr
        .out_of_context(&registered, cache, progress)?
        .timing()?;
    Ok((area::total(&alone), timing.mhz()))
}

fn synthesise(
    files: &[(&str, &str)],
    top: &str,
    cache: &Cache,
    progress: &mut dyn FnMut(Step),
) -> Result<Synthesised, Error> {
    let paths = files
        .iter()
        .map(|&(path, _)| path)
        .collect::<Vec<_>>()
        .join(" ");
    let script = format!("read_verilog {paths}\nsynth_ecp5 -top {top} -json {NETLIST}\n");
    Synthesised::new(files, &script, top, cache, progress)
}
