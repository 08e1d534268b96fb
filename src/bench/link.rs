//! A link between devices, from RAM to RAM.

use super::Target::AtLeast;
use super::workloads::{Readings, system};
use super::{Bench, Error, Figure, Step};
use crate::run::Embedded;

/// What `programs/link.rs` sends each time.
const WORDS: f64 = 65_536.0;

/// The payload for each word time with four messages under way, and with one.
fn efficiencies(width: u32, bench: &mut Bench) -> Result<[f64; 2], Error> {
    let rank = |device| {
        format!(
            "{{ device = '{device}', kind = 'processor', program = 'main.rs', memory = '1MiB' }}"
        )
    };
    let (a, b) = (rank('a'), rank('b'));
    let embedded = Embedded {
        description: &format!("name = 'bench'\nnetwork.width = {width}\nranks = [{a}, {b}]"),
        files: &[("main.rs", include_str!("programs/link.rs"))],
    };
    let readings = Readings::of(&system(embedded.plan(bench.cache)?, &[], bench)?)?;
    let cycles = WORDS * f64::from(32 / width);
    Ok([
        cycles / readings.span("four")?,
        cycles / readings.span("one")?,
    ])
}

pub(super) fn measure(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("a link between devices"));
    let ([four, one], [_, narrow]) = (efficiencies(32, bench)?, efficiencies(4, bench)?);
    let figure = |name, value| Figure::new(name, value, "words/word time");
    Ok(vec![
        figure("link_efficiency", four).target(AtLeast(0.93)),
        figure("link_efficiency_one_message", one),
        figure("link_efficiency_one_message_4_pins", narrow),
    ])
}
