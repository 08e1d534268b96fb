//! What every network of several routers says of itself.

use std::collections::BTreeSet;
use std::hash::RandomState;

use petgraph::algo::is_cyclic_directed;
use petgraph::graphmap::DiGraphMap;

/// Routers, the links between them, and the one way that a packet takes to each rank.
pub trait Routing {
    /// How many routers there are.
    fn routers(&self) -> usize;

    /// How many ranks there may be.
    fn destinations(&self) -> usize;

    /// How many ports a router has.
    fn ports(&self, router: usize) -> usize;

    /// The router at which a rank is, and its port there.
    fn home(&self, rank: usize) -> (usize, usize);

    /// The output by which a packet for `destination` leaves `router`.
    fn output(&self, router: usize, destination: usize) -> usize;

    /// The router to which an output leads, if any, and the input at which it arrives.
    fn onward(&self, router: usize, output: usize) -> Option<(usize, usize)>;

    /// Whether no packets can ever wait for each other in a circle: the channel dependency graph of
    /// Dally and Seitz has no cycle.
    fn is_deadlock_free(&self) -> bool {
        // For each output of each router, a bit for every output of the next that it may wait for.
        let outputs = |router| vec![0_u32; self.ports(router)];
        let mut awaited: Vec<_> = (0..self.routers()).map(outputs).collect();
        for destination in 0..self.destinations() {
            let outputs = (0..self.routers()).map(|router| self.output(router, destination));
            let outputs: Vec<_> = outputs.collect();
            for (router, &output) in outputs.iter().enumerate() {
                if let Some((next, _)) = self.onward(router, output) {
                    awaited[router][output] |= 1 << outputs[next];
                }
            }
        }
        let mut edges = BTreeSet::new();
        for (router, links) in awaited.iter().enumerate() {
            for (output, bits) in links.iter().enumerate() {
                let next = self.onward(router, output).map(|(next, _)| next);
                let further = (0..u32::BITS as usize).filter(|further| bits >> further & 1 == 1);
                edges.extend(further.map(|further| ((Some(router), output), (next, further))));
            }
        }
        !is_cyclic_directed(&DiGraphMap::<_, (), RandomState>::from_edges(edges))
    }
}
