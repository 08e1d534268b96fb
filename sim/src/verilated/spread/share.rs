//! One process's members, which do as the leader asks.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Answer, Change, Layout, Progress, Request, receive, send};
use crate::verilated::Direction;
use crate::verilated::ffi::{Instance, Status};

/// The port of the clock, and that of the members' rest.
const CLOCK: usize = 0;
pub(super) const AT_REST: usize = 2;
/// A change, as `cpp/assembly.cpp` has it: its crossing and its value.
const CHANGE_BYTES: usize = 8;

pub(super) struct Share {
    layout: Arc<Layout>,
    instance: Instance,
    time: u64,
    stops: Vec<usize>,
    /// The changes that have yet to take effect, by time.
    imports: BTreeMap<u64, Vec<u8>>,
    /// Has room for a change of every crossing.
    changes: Vec<u8>,
}

/// Answers the first process until its model is dropped.
pub(in crate::verilated) fn serve(layout: &Arc<Layout>) {
    let mut share = Share::new(layout);
    while let Some(answer) = share.answer(receive(&*layout.processes, 0)) {
        send(&*layout.processes, 0, &answer);
    }
}

/// The ports whose values a share reports.
pub(super) fn outputs(layout: &Layout, share: usize) -> impl Iterator<Item = usize> {
    let ports = layout.own.ports().iter().zip(&layout.owners).enumerate();
    let own =
        ports.filter(move |(_, (it, owner))| it.direction == Direction::Output && **owner == share);
    own.map(|(index, _)| index)
}

impl Share {
    pub(super) fn new(layout: &Arc<Layout>) -> Self {
        Self {
            layout: Arc::clone(layout),
            instance: Instance::new(Arc::clone(&layout.own), 0),
            time: 0,
            stops: Vec::new(),
            imports: BTreeMap::new(),
            changes: vec![0; CHANGE_BYTES * layout.routes.len()],
        }
    }

    pub(super) fn answer(&mut self, request: Request) -> Option<Answer> {
        match request {
            Request::Check { digest } => {
                let is_same = digest == self.layout.digest();
                assert!(is_same, "the processes were given different systems");
            }
            Request::Run {
                until,
                imports,
                inputs,
                stops,
            } => {
                for (port, bytes) in inputs {
                    self.instance.port_mut(port).copy_from_slice(&bytes);
                }
                for Change {
                    time,
                    crossing,
                    value,
                } in imports
                {
                    let bytes = [crossing, value].map(u32::to_le_bytes);
                    self.imports
                        .entry(time)
                        .or_default()
                        .extend(bytes.as_flattened());
                }
                self.stops = stops.unwrap_or_else(|| std::mem::take(&mut self.stops));
                return Some(Answer::Ran(self.run(until)));
            }
            Request::Read => {
                let ports = outputs(&self.layout, self.layout.processes.own());
                let bytes = ports.flat_map(|port| self.instance.port(port)).copied();
                return Some(Answer::Bytes(None, bytes.collect()));
            }
            Request::Call {
                name,
                arguments,
                mut bytes,
                room,
                record,
            } => {
                bytes.resize(room, 0);
                let result = self.instance.call(&name, &arguments, &mut bytes).flatten();
                bytes.truncate(record.map_or(room, |size| size * result.unwrap_or(0) as usize));
                return Some(Answer::Bytes(result, bytes));
            }
            Request::AddClock { port, cycles, per } => self.instance.add_clock(port, cycles, per),
            Request::Redirect { name, path } => self.instance.redirect(&name, &path),
            Request::Leave => return None,
        }
        Some(Answer::Done)
    }

    fn run(&mut self, until: u64) -> Progress {
        let (mut rests, mut exports, mut stop) = (Vec::new(), Vec::new(), None);
        while self.time < until && stop.is_none() {
            if let Some(mut due) = self.imports.remove(&self.time) {
                self.instance.call("assembly_change", &[], &mut due);
            }
            let status = (self.instance).run(CLOCK, [].into_iter(), false, 1, &mut 0);
            self.time += 1;
            rests.push(self.instance.port(AT_REST)[0] != 0);

            let count = self
                .instance
                .call("assembly_changes", &[], &mut self.changes);
            let (changes, _) = self.changes.as_chunks().0.as_chunks();
            let changes = changes.iter().take(count.flatten().unwrap_or(0) as usize);
            exports.extend(changes.map(|&[crossing, value]| Change {
                time: self.time,
                crossing: u32::from_le_bytes(crossing),
                value: u32::from_le_bytes(value),
            }));

            let output = self.instance.output();
            let is_high = |&port: &usize| self.instance.port(port)[0] != 0;
            if status != Status::RUNNING || !output.is_empty() || self.stops.iter().any(is_high) {
                stop = Some((status, output.to_string_lossy().into_owned()));
                self.instance.clear_output();
            }
        }
        Progress {
            rests,
            exports,
            stop,
        }
    }
}
