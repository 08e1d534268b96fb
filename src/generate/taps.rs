//! The wrapper in which a tile is simulated: the same ports, and a tap on each channel of its link.

use rankwire_hdl::tap::Tap;
use rankwire_hdl::verilog::Module;
use rankwire_protocol::codes::TilePort;

use super::Error;
use super::instance::{Instance, path_parts};
use super::tile::{Fittings, OuterPort, TileModule, fit};

/// An instance of the tap in `stream`, whose handshake is `{source}_tvalid` on one side and
/// `{sink}_tvalid` on the other. `others` gives the clock, the time and the stream's fields; one
/// that it leaves out is zero. Its rest is on `{stream}_tap_at_rest`.
pub(super) fn tap(
    module: &Module,
    stream: &str,
    (sort, index): (TilePort, usize),
    [source, sink]: [&str; 2],
    others: impl Fn(&str) -> Option<String>,
) -> Instance {
    Instance::new(module, format!("{stream}_tap"), |port| {
        let constant = |value: usize| format!("{}'d{value}", port.width);
        match (&*port.name, port.name.split_once('_')) {
            ("rank", _) => "rank".into(),
            ("port", _) => constant(sort.code() as usize),
            ("index", _) => constant(index),
            ("at_rest", _) => format!("{stream}_tap_at_rest"),
            (_, Some(("source", member))) => format!("{source}_{member}"),
            (_, Some(("sink", member))) => format!("{sink}_{member}"),
            (name, _) => others(name).unwrap_or_else(|| constant(0)),
        }
    })
}

/// Adds the wrapper of the module `tile`, and returns its name.
pub(super) fn wrap(
    tile: &str,
    ports: Vec<OuterPort>,
    files: &mut Fittings,
) -> Result<String, Error> {
    let design = fit(&Tap::default(), files)?;
    let time = ports
        .iter()
        .find(|port| path_parts(&port.signal).0 == "cycles");
    let time = &time.expect("a simulated tile is told the time").name;
    let mut wrapper = TileModule {
        name: format!("rankwire_tapped_{}", tile.trim_start_matches("rankwire_")),
        purpose: format!("{tile} with taps on its link, for the simulator."),
        ..TileModule::default()
    };

    let mut connections = Vec::new();
    for OuterPort { name, width, .. } in &ports {
        let is_handshake = name.ends_with("_tvalid") || name.ends_with("_tready");
        let wire = match name == "at_rest" || (name.starts_with("link_") && is_handshake) {
            true => wrapper.wire(format!("tile_{name}"), *width),
            false => name.clone(),
        };
        connections.push((name.clone(), wire));
    }
    wrapper.instances.push(Instance {
        module: tile.into(),
        name: "tile".into(),
        parameters: Vec::new(),
        connections,
    });

    let mut resting = vec!["tile_at_rest".to_owned()];
    let streams = [
        "link_in_request",
        "link_in_reply",
        "link_out_request",
        "link_out_reply",
    ];
    for (sort, outer) in TilePort::LINKS.into_iter().zip(streams) {
        let inner = &*format!("tile_{outer}");
        let sides = if outer.starts_with("link_in") {
            [outer, inner]
        } else {
            [inner, outer]
        };
        let others = |name: &str| match name {
            "clk" | "rst" => Some(name.into()),
            "cycles" => Some(time.clone()),
            "tdata" | "tlast" => Some(format!("{outer}_{name}")),
            _ => None,
        };
        wrapper
            .instances
            .push(tap(design.top(), outer, (sort, 0), sides, others));
        resting.push(wrapper.wire(format!("{outer}_tap_at_rest"), 1));
    }
    let at_rest = format!("&{{{}}}", resting.join(", "));
    wrapper.assignments.push(("at_rest".into(), at_rest));
    wrapper.ports = ports;
    files.insert(format!("{}.v", wrapper.name), wrapper.to_string());
    Ok(wrapper.name)
}
