//! The properties, and the search that holds a scenario to them.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Mutex;

use stateright::{Checker, Expectation, HasDiscoveries, Model, Property};

use super::oracle::Fault;
use super::scenario::Scenario;
use super::world::{Step, World};

pub(super) const NO_OVERTAKING: &str = "no message overtakes another";
pub(super) const POSTED_ORDER: &str = "receives match in the order posted";
pub(super) const INTACT: &str = "nothing is lost, doubled or misdelivered";
pub(super) const ROOM: &str = "payload always finds room";
pub(super) const SYNCHRONOUS: &str = "a synchronous send waits for its match";
pub(super) const DRAINS: &str = "the network drains";
pub(super) const NO_DEADLOCK: &str = "only what MPI lets wait is left waiting";
pub(super) const NO_LEAK: &str = "nothing is left over";
pub(super) const NO_LIVELOCK: &str = "every run ends";

/// A property that does not hold, and the steps that show it.
#[derive(Debug)]
pub(super) struct Counterexample {
    pub(super) property: &'static str,
    pub(super) steps: Vec<Step>,
}

/// A step between two states, which are known by their hashes.
type Edge = (u64, Step, u64);

pub(super) struct Search {
    scenario: Scenario,
    /// Stateright does not look for cycles, so the graph is kept for [`find_cycle`].
    edges: Mutex<Vec<Edge>>,
}

impl Model for Search {
    type State = World;
    type Action = Step;

    fn init_states(&self) -> Vec<World> {
        vec![World::new(&self.scenario)]
    }

    fn actions(&self, world: &World, steps: &mut Vec<Step>) {
        if world.shared.oracle.fault.is_none() {
            world.steps(&self.scenario, |step| steps.push(step));
        }
    }

    fn next_state(&self, world: &World, step: Step) -> Option<World> {
        let mut next = world.clone();
        next.apply(&self.scenario, step);
        // The oracle only moves forward, so a step that changes it lies on no cycle.
        if next.shared.oracle == world.shared.oracle {
            let hash = |world| BuildHasherDefault::<DefaultHasher>::new().hash_one(world);
            let edge = (hash(world), step, hash(&next));
            self.edges.lock().unwrap().push(edge);
        }
        Some(next)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        fn free_of(world: &World, fault: Fault) -> bool {
            world.shared.oracle.fault != Some(fault)
        }
        let mut properties = vec![
            Property::always(NO_OVERTAKING, |_, world| free_of(world, Fault::Overtaken)),
            Property::always(POSTED_ORDER, |_, world| free_of(world, Fault::OutOfTurn)),
            Property::always(INTACT, |_, world| free_of(world, Fault::Corrupt)),
            Property::always(ROOM, |_, world| free_of(world, Fault::Overflow)),
            Property::always(SYNCHRONOUS, |_, world| free_of(world, Fault::Premature)),
            Property::always(DRAINS, Self::drains),
            Property::always(NO_DEADLOCK, Self::is_live),
            Property::always(NO_LEAK, Self::is_tidy),
        ];
        let paths = self.scenario.paths.iter();
        properties.extend(paths.map(|path| Property::sometimes(path.name, path.reached)));
        properties
    }
}

impl Search {
    /// Some packet can be consumed with no client's help. A request makes at most one reply and a
    /// reply makes nothing, so this empties the network.
    fn drains(&self, world: &World) -> bool {
        world.shared.network.packets.is_empty() || self.can(world, Step::drains)
    }

    /// Clients may stop for ever at any point. What then stays undone is their own doing.
    fn is_live(&self, world: &World) -> bool {
        let oracle = &world.shared.oracle;
        !self.is_at_rest(world)
            || !oracle.owes_a_match(&self.scenario)
                && (oracle.unfinished())
                    .all(|(message, receive)| world.is_stalled(message, receive))
    }

    fn is_tidy(&self, world: &World) -> bool {
        if !world.shared.oracle.is_finished() || !self.is_at_rest(world) {
            return true;
        }
        let fresh = World::new(&self.scenario);
        world.senders == fresh.senders && world.receivers == fresh.receivers
    }

    fn is_at_rest(&self, world: &World) -> bool {
        !self.can(world, |step| !step.is_optional(&self.scenario))
    }

    fn can(&self, world: &World, wanted: impl Fn(Step) -> bool) -> bool {
        let mut found = false;
        world.steps(&self.scenario, |step| found |= wanted(step));
        found
    }
}

/// The steps of some cycle, if the graph has one.
fn find_cycle(mut edges: Vec<Edge>) -> Option<Vec<Step>> {
    // Trims the edges that lead to a dead end, until each one left leads to another.
    loop {
        let starts: HashSet<u64> = edges.iter().map(|&(from, ..)| from).collect();
        let before = edges.len();
        edges.retain(|(.., to)| starts.contains(to));
        if edges.len() == before {
            break;
        }
    }
    let onward: HashMap<_, _> =
        (edges.iter().map(|&(from, step, to)| (from, (step, to)))).collect();
    let (mut state, mut seen, mut steps) = (edges.first()?.0, HashMap::new(), Vec::new());
    while !seen.contains_key(&state) {
        seen.insert(state, steps.len());
        let (step, next) = onward[&state];
        steps.push(step);
        state = next;
    }
    Some(steps.split_off(seen[&state]))
}

/// Explores every run, and counts the states. A path that no run reaches has no steps.
pub(super) fn explore(scenario: &Scenario) -> Result<usize, Counterexample> {
    let search = Search {
        scenario: scenario.clone(),
        edges: Mutex::default(),
    };
    let checker = search.checker().finish_when(HasDiscoveries::AnyFailures);
    let checker = checker.spawn_bfs().join();
    let mut found = checker.discoveries();
    for property in checker.model().properties() {
        let steps = match (property.expectation, found.remove(property.name)) {
            (Expectation::Always, Some(path)) => path.into_actions(),
            (Expectation::Sometimes, None) => Vec::new(),
            _ => continue,
        };
        let property = property.name;
        return Err(Counterexample { property, steps });
    }
    let edges = std::mem::take(&mut *checker.model().edges.lock().unwrap());
    match find_cycle(edges) {
        None => Ok(checker.unique_state_count()),
        Some(steps) => Err(Counterexample {
            property: NO_LIVELOCK,
            steps,
        }),
    }
}

/// Panics unless every property holds in each scenario.
pub(super) fn verify(scenarios: impl IntoIterator<Item = Scenario>) {
    let (mut count, mut states) = (0, 0);
    for scenario in scenarios {
        count += 1;
        states += explore(&scenario).unwrap_or_else(|Counterexample { property, steps }| {
            panic!("untrue: {property}\n{scenario:?}\n{steps:?}")
        });
    }
    println!("scenarios: {count}, states: {states}");
}
