//! The `[[connectors]]` of a board, which carry a device's links.

use super::pinout::Extra;
use super::table::Value;
use super::{Error, Fault, pins};
use crate::Plan;
use crate::board::{Assignment, Board, Connector, Level};
use crate::kernel::socket::{Direction, PortInfo};
use crate::plan::network::Carrier;
use crate::prose::counted;

const HEADING: &str = "start each with the line [[connectors]], in double brackets";
const ORDER: &str = "list the pins of the clock, tvalid, tlast, and then tdata from bit 0 on";
/// The signals before `tdata`.
const CONTROLS: [&str; 3] = ["clk", "tvalid", "tlast"];

pub(super) fn read(connectors: Value) -> Result<Vec<Connector>, Error> {
    let connector = |item: Value| {
        let table = item.table(HEADING)?;
        table.allow("a connector", &["tx", "rx"], |_| None)?;
        let way = |key| {
            let example = format!("{key} = [\"B11\", \"A10\", \"A9\", \"B9\"]");
            let list = table.require("a connector", key, &example)?;
            let items = list.list(ORDER)?;
            if items.len() <= CONTROLS.len() {
                let cause = format!("`{key}` has only {}", counted(items.len(), "pin"));
                return Err(list.blame(Fault::OutOfRange.error(cause, ORDER)));
            }
            items.into_iter().map(pins::pin).collect()
        };
        let (tx, rx) = (way("tx")?, way("rx")?);
        Ok(Connector { tx, rx })
    };
    let items = connectors.list(HEADING)?.into_iter();
    items.map(connector).collect()
}

/// Gives the ports of a device's links the pins of the board's connectors, and returns them.
pub(super) fn plug(plan: &Plan, board: &mut Board) -> Result<Vec<Extra>, Error> {
    let (links, device) = (
        plan.outer_links().count(),
        plan.device().unwrap_or_default(),
    );
    if links > board.connectors.len() {
        let has = counted(board.connectors.len(), "connector");
        let cause = format!(
            "`{device}` has {}, and the board {has}",
            counted(links, "link")
        );
        let advice = format!("give a board file [[connectors]] with `tx` and `rx`: {ORDER}");
        return Err(Fault::MissingKey.error(cause, advice));
    }
    let mut extras = Vec::new();
    for (number, ((link, _), connector)) in plan.outer_links().zip(&board.connectors).enumerate() {
        let (name, width) = (&link.name, link.cable.width);
        let most = connector.tx.len().min(connector.rx.len()) - CONTROLS.len();
        if link.cable.carrier == Carrier::Stream {
            let cause = format!("the link {name} is a stream, and a board has no transceiver");
            let advice = "put the output of `generate` beside your own, or use carrier = \"pins\"";
            return Err(Fault::Miswired.error(cause, advice));
        } else if width > most {
            let cause = format!("the link {name} has {width} data pins, and its connector {most}");
            let advice = format!("write width = {} under [network]", 1 << most.ilog2());
            return Err(Fault::OutOfRange.error(cause, advice));
        }
        let ways = [
            ("tx", Direction::Output, &connector.tx),
            ("rx", Direction::Input, &connector.rx),
        ];
        for (way, direction, pins) in ways {
            let (controls, data) = pins.split_at(CONTROLS.len());
            let signals = CONTROLS.into_iter().zip(controls.chunks(1));
            for (signal, pins) in signals.chain([("tdata", &data[..width])]) {
                let is_clock = (way, signal) == ("rx", "clk");
                let name = format!("link{number}_{way}_{signal}");
                let assignment = Assignment {
                    pins: pins.into(),
                    // A cable that is not plugged in stays quiet.
                    pull: (way == "rx").then_some(Level::Low),
                    mhz: is_clock.then_some(board.system_mhz),
                    ..Assignment::default()
                };
                board.ports.insert(name.clone(), assignment);
                let width = pins.len();
                let port = PortInfo {
                    name,
                    width,
                    direction,
                };
                let ratio = is_clock.then_some(1.0);
                extras.push(Extra { port, ratio });
            }
        }
    }
    pins::check_distinct(board)?;
    Ok(extras)
}
