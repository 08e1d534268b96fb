//! Draws the communication graph with its epochs: a line for each rank, and time to the right.

use askama::Template;

use crate::graph::Kind;
use crate::walk::Walk;
use crate::{Analysis, Error};

const MAX_EVENTS: usize = 10_000;
/// The distance between two times, and between two ranks.
const PITCH: [usize; 2] = [28, 56];
/// Where rank 0 begins.
const ORIGIN: [usize; 2] = [60, 76];

type Point = [usize; 2];

#[derive(Template)]
#[template(path = "graph.svg", escape = "html")]
struct Picture {
    size: Point,
    /// Where each rank's line begins.
    ranks: Vec<Point>,
    events: Vec<Dot>,
    arcs: Vec<([Point; 2], String)>,
    /// Each one's place on each rank.
    barriers: Vec<Vec<Point>>,
}

struct Dot {
    place: Point,
    colour: String,
    title: String,
    is_send: bool,
}

impl Analysis {
    /// The picture as SVG, unless the trace has more than 10,000 events.
    pub fn draw(&self) -> Result<String, Error> {
        let graph = &self.graph;
        let events: usize = graph.trace.programs.iter().map(|it| it.lines.len()).sum();
        if events > MAX_EVENTS {
            let cause =
                format!("the trace has {events} events, and a picture at most {MAX_EVENTS}");
            return Err(Error::new(None, cause));
        }
        let order = Walk::whole(graph, |message| !message.is_synchronous).unwrap_or_default();
        let (mut times, mut clocks) = (vec![0; graph.steps.len()], vec![0; graph.ranks()]);
        for number in order {
            let (step, clock) = (
                graph.step(number),
                &mut clocks[usize::from(graph.step(number).rank)],
            );
            match step.kind {
                Kind::Send | Kind::Enter => *clock += 1,
                Kind::Received => *clock = times[graph.message(step).send as usize].max(*clock) + 1,
                _ => {}
            }
            times[number as usize] = *clock;
        }
        let at =
            |time: usize, rank: usize| [ORIGIN[0] + PITCH[0] * time, ORIGIN[1] + PITCH[1] * rank];
        let point = |step: u32| at(times[step as usize], graph.step(step).rank.into());
        let colour = |unit| match self.epochs.of_unit(unit) {
            epoch if self.epochs.is_cyclic[epoch] => format!("hsl({},70%,42%)", epoch * 137 % 360),
            _ => "#999".into(),
        };

        let shown = (0..).zip(&graph.steps);
        let shown = shown
            .filter(|(_, step)| matches!(step.kind, Kind::Send | Kind::Received | Kind::Enter));
        let events = shown.map(|(number, step)| Dot {
            place: point(number),
            colour: colour(step.unit),
            title: format!(
                "epoch {}: {}",
                self.epochs.of_unit(step.unit),
                graph.describe(number)
            ),
            is_send: step.kind == Kind::Send,
        });
        let arcs = (0..).zip(&graph.messages);
        let arcs = arcs.map(|(unit, it)| ([it.send, it.received].map(point), colour(unit)));
        let barrier = |number: usize| {
            let place = |rank: usize| {
                let is_before =
                    |&step: &u32| graph.step(step).event < self.plan.barriers[rank][number];
                let last = graph.steps_of(rank).take_while(is_before).last();
                let [x, y] = last.map_or(at(0, rank), point);
                [x + PITCH[0] / 2, y]
            };
            (0..graph.ranks()).map(place).collect()
        };
        let [width, height] = at(clocks.iter().max().unwrap_or(&0) + 2, graph.ranks());
        let picture = Picture {
            size: [width.max(640), height - PITCH[1] / 2],
            ranks: (0..graph.ranks()).map(|rank| at(0, rank)).collect(),
            events: events.collect(),
            arcs: arcs.collect(),
            barriers: (0..self.plan.barriers[0].len()).map(barrier).collect(),
        };
        Ok(picture.to_string())
    }
}
