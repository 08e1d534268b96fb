//! The networks, between engines that send each other messages of 256 bytes.

use rankwire_protocol::Rank;
use rankwire_sim::cosim::{Ending, Simulation};

use super::Target::{AtLeast, AtMost};
use super::workloads::system;
use super::{Bench, Error, Figure, Step};
use crate::plan::Topology;
use crate::run::{self, Cycles, System, Transcript};
use crate::{Plan, firmware};

const KERNEL: (&str, &str) = ("traffic.sv", include_str!("programs/traffic.sv"));
const RANKS: usize = 16;
const WORDS: f64 = 64.0;
const OUTPUTS: f64 = 4.0;

/// Messages are due until the second time, and throughput is counted from the first.
const WINDOW: [u64; 2] = [2_000, 22_000];
/// By then the slowest network has delivered them all.
const DRAINED: Cycles = Cycles(200_000);

/// The loads that are offered, in hundredths of a payload word a cycle for each rank.
pub(super) const LOADS: [u32; 8] = [5, 10, 15, 20, 30, 40, 50, 60];

/// What the kernels are to send.
#[derive(Clone, Copy)]
enum Load {
    /// Rank 0 alone, now and then, to this rank.
    Lone(u64),
    /// Each rank this many payload words a cycle.
    Uniform(f64),
    /// As many as are taken.
    Saturating,
}

struct Measured {
    /// Payload words a cycle for each rank.
    throughput: f64,
    /// The mean cycles from when a message was due to its last word.
    latency: f64,
}

fn build(topology: Topology, ranks: usize, bench: &mut Bench) -> Result<System, Error> {
    let description = format!(
        "name = 'bench'\nnetwork.topology = '{}'\n[[ranks]]\nkind = 'verilog'\ncount = {ranks}\n\
         module = 'traffic'\nsources = ['{}']\ninputs = {:?}\noutputs = {:?}\n",
        topology.name(),
        KERNEL.0,
        ["any"; 4],
        ["dynamic"; 4],
    );
    let folder = firmware::unpack(bench.cache, &[KERNEL]).map_err(run::Error::from)?;
    let plan = Plan::parse(&description, folder.join("system.toml")).map_err(run::Error::from)?;
    system(plan, &[], bench)
}

fn offer(system: &System, load: Load) -> Result<Measured, Error> {
    let mut simulation = system.start()?;
    let ranks: Vec<Rank> = system.plan().engine_ranks().collect();
    for rank in &ranks {
        let (active, gap, target) = match load {
            Load::Lone(target) => (u64::from(rank.get() == 0), u16::MAX.into(), target),
            Load::Uniform(rate) => (0b1111, (OUTPUTS * WORDS / rate) as u64, 0),
            Load::Saturating => (0b1111, 0, 0),
        };
        let settings = [
            ("active", active),
            ("stop", WINDOW[1]),
            ("gap", gap),
            ("target", target),
        ];
        for (port, value) in settings {
            simulation
                .model()
                .set(&format!("rank{rank}_io_{port}"), value);
        }
    }

    let total = |simulation: &mut Simulation, port: &str| -> f64 {
        let each = ranks.iter().map(|rank| format!("rank{rank}_io_{port}"));
        each.map(|port| simulation.model().get(&port) as f64).sum()
    };
    let mut words = Vec::new();
    let mut ending = None;
    for time in WINDOW.map(Cycles).into_iter().chain([DRAINED]) {
        ending =
            (simulation.advance(time, &mut Transcript::default())).map_err(run::Error::from)?;
        words.push(total(&mut simulation, "words"));
    }
    let sent = simulation
        .traffic()
        .map_err(run::Error::from)?
        .between_ranks()
        .words;
    if ending != Some(Ending::Finished) || sent as f64 != words[2] {
        let cause = format!(
            "{} of {sent} words arrived, and the ending was {ending:?}",
            words[2]
        );
        return Err(Error::Wrong(cause));
    }
    Ok(Measured {
        throughput: (words[1] - words[0]) / ((WINDOW[1] - WINDOW[0]) * ranks.len() as u64) as f64,
        latency: total(&mut simulation, "waited") / (words[2] / WORDS),
    })
}

pub(super) fn mesh(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("a mesh of engines"));
    let mesh = build(Topology::Mesh, RANKS, bench)?;
    // Rank 1 is one hop from rank 0, and rank 15 six.
    let (near, far) = (offer(&mesh, Load::Lone(1))?, offer(&mesh, Load::Lone(15))?);
    let hop = (far.latency - near.latency) / 5.0;
    let throughput = offer(&mesh, Load::Saturating)?.throughput;
    Ok(vec![
        Figure::new("mesh_hop_latency", hop, "cycles").target(AtMost(2.0)),
        Figure::new("mesh_uniform_throughput", throughput, "words/cycle").target(AtLeast(0.45)),
    ])
}

pub(super) fn latency_name(topology: Topology, load: u32) -> String {
    format!("{}_latency_{load}", topology.name())
}

/// Each topology's throughput, and its latency at each load that it bears.
pub(super) fn loads(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("each network under load"));
    let mut figures = Vec::new();
    for topology in Topology::ALL {
        let system = build(topology, RANKS, bench)?;
        let most = offer(&system, Load::Saturating)?.throughput;
        let name = format!("{}_uniform_throughput", topology.name());
        figures
            .extend((topology != Topology::Mesh).then(|| Figure::new(name, most, "words/cycle")));
        for load in LOADS
            .into_iter()
            .filter(|&load| f64::from(load) < 95.0 * most)
        {
            let latency = offer(&system, Load::Uniform(f64::from(load) / 100.0))?.latency;
            figures.push(Figure::new(
                latency_name(topology, load),
                latency.round(),
                "cycles",
            ));
        }
    }
    Ok(figures)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::Cache;

    fn with_bench<T>(measure: impl FnOnce(&mut Bench) -> Result<T, Error>) -> T {
        let (cache, progress) = (&Cache::open().unwrap(), &mut |_| {});
        measure(&mut Bench { cache, progress }).unwrap_or_else(|error| panic!("{error}"))
    }

    #[test]
    fn the_mesh_meets_its_targets() {
        let figures = with_bench(mesh);
        assert_eq!(figures[0].value, 2.0);
        assert!((0.45..1.0).contains(&figures[1].value), "{figures:?}");
    }

    #[test]
    fn saturated_networks_of_awkward_sizes_deliver_every_message() {
        use Topology::*;
        for (topology, ranks) in [(Ring, 2), (Ring, 7), (Mesh, 11), (Torus, 3), (Torus, 23)] {
            let saturate =
                |bench: &mut Bench| offer(&build(topology, ranks, bench)?, Load::Saturating);
            let throughput = with_bench(saturate).throughput;
            assert!(throughput > 0.3, "{topology:?} of {ranks}: {throughput}");
        }
    }
}
