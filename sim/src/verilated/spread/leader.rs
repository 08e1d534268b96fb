//! Drives every share, and shows the host one model.
//!
//! A share may be ahead of the model's time, by less than a stride. What stopped it waits until the
//! time has caught up, so the host meets all events in order.

use std::collections::VecDeque;
use std::ffi::CStr;
use std::mem::take;
use std::sync::Arc;

use super::share::{AT_REST, Share, outputs};
use super::{Answer, Change, Layout, Request, receive, send};
use crate::verilated::Direction;
use crate::verilated::ffi::{Instance, Status};

/// What is known of a share, and what it has yet to be told.
#[derive(Default)]
struct Account {
    /// For each cycle that it is ahead, whether it was at rest.
    rests: VecDeque<bool>,
    /// What stopped it after the last of those.
    stop: Option<(Status, String)>,
    imports: Vec<Change>,
    inputs: Vec<(usize, Vec<u8>)>,
    stops: Option<Vec<usize>>,
}

pub(in crate::verilated) struct Leader {
    layout: Arc<Layout>,
    own: Share,
    accounts: Vec<Account>,
    /// As the shares were last told: each input with its bytes, and the ports that stop a run.
    inputs: Vec<(usize, Vec<u8>)>,
    stops: Vec<usize>,
    status: Status,
    pub(in crate::verilated) output: String,
}

impl Leader {
    pub(in crate::verilated) fn new(layout: &Arc<Layout>) -> Self {
        let ports = layout.own.ports().iter().enumerate();
        let inputs = ports.filter(|(_, port)| port.direction != Direction::Output);
        let mut leader = Self {
            layout: Arc::clone(layout),
            own: Share::new(layout),
            accounts: (0..layout.processes.count())
                .map(|_| Account::default())
                .collect(),
            inputs: inputs
                .map(|(index, port)| (index, vec![0; port.bytes()]))
                .collect(),
            stops: Vec::new(),
            status: Status::RUNNING,
            output: String::new(),
        };
        let digest = layout.digest();
        leader.tell_all(&Request::Check { digest });
        leader
    }

    pub(in crate::verilated) fn shares(&self) -> usize {
        self.accounts.len()
    }

    pub(in crate::verilated) fn owner(&self, port: usize) -> usize {
        self.layout.owners[port]
    }

    /// As [`Instance::run`]. `ports` is the copy that the host reads and writes.
    pub(in crate::verilated) fn run(
        &mut self,
        ports: &mut Instance,
        stops: Vec<usize>,
        limit: u64,
        time: &mut u64,
    ) -> Status {
        self.note_changes(ports, stops);
        let (target, stride) = (time.saturating_add(limit), self.layout.stride);
        let watches_rest = self.stops.contains(&AT_REST);
        while *time < target && self.status == Status::RUNNING {
            self.run_those_behind((*time + 1).next_multiple_of(stride).min(target));
            *time += 1;
            let (mut at_rest, mut has_stopped) = (true, false);
            for account in &mut self.accounts {
                at_rest &= account.rests.pop_front() == Some(true);
                if let Some((status, text)) = account.stop.take_if(|_| account.rests.is_empty()) {
                    has_stopped = true;
                    self.output += &text;
                    if self.status == Status::RUNNING {
                        self.status = status;
                    }
                }
            }
            if has_stopped || (at_rest && watches_rest) || *time == target {
                self.refresh(ports, at_rest);
                if self.stops.iter().any(|&port| ports.port(port)[0] != 0) {
                    break;
                }
            }
        }
        self.status
    }

    fn note_changes(&mut self, ports: &mut Instance, stops: Vec<usize>) {
        if take(&mut ports.touched) {
            for (port, known) in &mut self.inputs {
                if ports.port(*port) != known {
                    known.copy_from_slice(ports.port(*port));
                    (self.accounts.iter_mut())
                        .for_each(|it| it.inputs.push((*port, known.clone())));
                }
            }
        }
        if stops != self.stops {
            for (share, account) in self.accounts.iter_mut().enumerate() {
                let is_own = |&port: &usize| port != AT_REST && self.layout.owners[port] == share;
                account.stops = Some(stops.iter().copied().filter(is_own).collect());
            }
            self.stops = stops;
        }
    }

    /// Runs each share that is not ahead, and passes on its exports.
    fn run_those_behind(&mut self, until: u64) {
        let behind = self.accounts.iter_mut().enumerate();
        let behind = behind.filter(|(_, account)| account.rests.is_empty());
        let requests = behind.map(|(share, account)| {
            let request = Request::Run {
                until,
                imports: take(&mut account.imports),
                inputs: take(&mut account.inputs),
                stops: account.stops.take(),
            };
            (share, request)
        });
        let requests = requests.collect();
        for (share, answer) in self.ask(requests) {
            let Answer::Ran(progress) = answer else {
                unreachable!("a run is answered by its progress");
            };
            self.accounts[share].rests = progress.rests.into();
            self.accounts[share].stop = progress.stop;
            for change in progress.exports {
                let route = &self.layout.routes[change.crossing as usize];
                let time = change.time + route.delay;
                (self.accounts[route.reader].imports).push(Change { time, ..change });
            }
        }
    }

    /// Copies the outputs of the shares that are at the model's time. Nothing stopped the others then.
    fn refresh(&mut self, ports: &mut Instance, at_rest: bool) {
        (self.stops.iter()).for_each(|&port| ports.port_mut(port)[0] = 0);
        let level = (0..self.shares()).filter(|&share| self.accounts[share].rests.is_empty());
        for (share, answer) in self.ask(level.map(|share| (share, Request::Read)).collect()) {
            let Answer::Bytes(_, bytes) = answer else {
                unreachable!("a read is answered by bytes");
            };
            let mut bytes = bytes.into_iter();
            for port in outputs(&self.layout, share) {
                (ports.port_mut(port).iter_mut().zip(&mut bytes)).for_each(|(to, from)| *to = from);
            }
        }
        ports.port_mut(AT_REST)[0] = at_rest.into();
    }

    /// As [`Instance::call`]. With the size of a `record`, only those that it counts are copied.
    pub(in crate::verilated) fn call(
        &mut self,
        (share, name): (usize, &str),
        arguments: &[u64],
        buffer: &mut [u8],
        record: Option<usize>,
    ) -> Option<u64> {
        let request = Request::Call {
            name: name.into(),
            arguments: arguments.into(),
            bytes: record.map_or_else(|| buffer.to_vec(), |_| Vec::new()),
            room: buffer.len(),
            record,
        };
        let Some((_, Answer::Bytes(result, bytes))) = self.ask(vec![(share, request)]).pop() else {
            unreachable!("a call is answered by bytes");
        };
        buffer[..bytes.len()].copy_from_slice(&bytes);
        result
    }

    pub(in crate::verilated) fn add_clock(&mut self, port: usize, cycles: u32, per: u32) {
        self.ask(vec![(
            self.owner(port),
            Request::AddClock { port, cycles, per },
        )]);
    }

    pub(in crate::verilated) fn redirect(&mut self, name: &CStr, path: &CStr) {
        let (name, path) = (name.into(), path.into());
        self.tell_all(&Request::Redirect { name, path });
    }

    fn tell_all(&mut self, request: &Request) {
        self.ask((0..self.shares()).map(|it| (it, request.clone())).collect());
    }

    /// The others work while this process answers its own request. The shares are in rising order.
    fn ask(&mut self, requests: Vec<(usize, Request)>) -> Vec<(usize, Answer)> {
        let processes = &*self.layout.processes;
        for (share, request) in requests.iter().filter(|(share, _)| *share != 0) {
            send(processes, *share, request);
        }
        let answer = |(share, request)| match share {
            0 => Some((share, self.own.answer(request)?)),
            _ => Some((share, receive(processes, share))),
        };
        requests.into_iter().filter_map(answer).collect()
    }
}

impl Drop for Leader {
    fn drop(&mut self) {
        // After a panic another process may be sending, and would never take this.
        if !std::thread::panicking() {
            (1..self.shares()).for_each(|it| send(&*self.layout.processes, it, &Request::Leave));
        }
    }
}
