//! The latency between two kernels, with this code in place of both.

use rankwire_hdl::engine::ShellPair;
use rankwire_hdl::mpe::MpeConfig;
use rankwire_hdl::verilog;
use rankwire_sim::verilated::{Build, Library, Model};

use super::{Bench, Error, Figure, Step, Target};
use crate::{generate, run};

/// The figure is the worst of so many messages, one at a time, so that no lucky first state sets it.
const MESSAGES: u64 = 16;
/// Cycles after which a step has failed.
const TIMEOUT: u64 = 10_000;

pub(super) fn measure(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("the latency between engines"));
    let mut model = build(bench)?.instantiate();
    model.reset();
    let mut worst = 0;
    for message in 0..MESSAGES {
        let (from, to) = (message % 2, 1 - message % 2);
        let latency = latency(&mut model, from, to, 0xC0DE_0000 + message);
        let lost = || Error::Wrong("a word did not pass from one engine to the other".into());
        worst = worst.max(latency.ok_or_else(lost)?);
    }
    let figure = Figure::new("engine_latency", worst as f64, "cycles");
    Ok(vec![figure.target(Target::AtMost(16.0))])
}

fn build(bench: &mut Bench) -> Result<Library, run::Error> {
    let design = verilog::emit(&ShellPair::new(&MpeConfig::default()));
    let design = design.map_err(generate::Error::from)?;
    let modules = design.modules().iter();
    let progress = |step| (bench.progress)(Step::Building(run::Step::Model(step)));
    Ok(Build::new(design.top().name())
        .sources(modules.map(|module| (module.file_name(), module.text())))
        .compile_with_progress(bench.cache, progress)?)
}

/// The clock edges between one kernel first offering `word` and the other first seeing it.
fn latency(model: &mut Model, from: u64, to: u64, word: u64) -> Option<u64> {
    let sent = |signal| format!("from_kernel_{from}_{signal}");
    let received = |signal| format!("to_kernel_{to}_{signal}");
    // At rest, every receive is posted.
    model.set(&received("tready"), 1);
    model
        .run_until("at_rest", TIMEOUT)
        .ok()
        .filter(|&rests| rests)?;

    let offer = [
        ("tvalid", 1),
        ("tdata", word),
        ("tkeep", 0xF),
        ("tlast", 1),
        ("length", 4),
    ];
    for (signal, value) in offer {
        model.set(&sent(signal), value);
    }
    let latency = (0..TIMEOUT).find(|_| {
        model.eval();
        let seen = model.is_high(&received("tvalid"));
        if !seen {
            let taken = model.is_high(&sent("tready"));
            model.tick();
            if taken {
                model.set(&sent("tvalid"), 0);
            }
        }
        seen
    });
    latency.filter(|_| model.get(&received("tdata")) == word)
}
