//! Puts one rank's probes together into calls.

use std::collections::{BTreeSet, HashMap};

use rankwire_protocol::Rank;
use rankwire_protocol::probe::Probe;
use rankwire_protocol::{boot, dma};
use rankwire_sim::cosim::{Cycles, Hit};
use rankwire_sim::trace::{Envelope, Event, Mode, Op};

use super::ledger::{Key, Ledger};
use super::words;

#[derive(Clone, Debug)]
pub(super) struct Call {
    pub(super) event: Event,
    /// The probe with which it began.
    pub(super) start: Hit,
    /// The source of the message that it received, and when that was sent, if that was seen.
    pub(super) arrival: Option<(Rank, Option<Cycles>)>,
    /// Its receive in the ledger.
    receive: Option<Key>,
}

impl Call {
    fn new(event: Event, start: &Hit) -> Self {
        Self {
            event,
            start: *start,
            arrival: None,
            receive: None,
        }
    }

    /// Enters its send or its receive in the ledger.
    fn booked(event: Event, start: &Hit, ledger: &mut Ledger) -> Self {
        let mut call = Self::new(event, start);
        match call.event.asked {
            _ if words::is_internal(call.event.context) => {}
            Some(asked) => call.receive = Some(ledger.post(&call.event, asked, start)),
            None => ledger.send(&call.event, start),
        }
        call
    }

    fn found(&mut self, message: Envelope, ledger: &mut Ledger) {
        match self.event.op {
            Op::Sendrecv => self.event.received = Some(message),
            _ => self.event.set_envelope(message),
        }
        if let Some(receive) = self.receive.take() {
            let sent = ledger.complete(receive, message);
            self.arrival = (message.peer).map(|peer| (peer, sent.map(|it| it.start.cycles)));
        }
    }

    /// The call that ends this request.
    fn ended_by(mut self, op: Op, start: &Hit) -> Self {
        (self.event.op, self.start) = (op, *start);
        self
    }
}

/// How the program waits for a request.
#[derive(Clone, Copy)]
struct Waiting {
    op: Op,
    transfer: u32,
    start: Hit,
}

#[derive(Default)]
pub(super) struct Calls {
    rank: Rank,
    /// Those that have begun, innermost last.
    open: Vec<Call>,
    /// What started each transfer.
    requests: HashMap<u32, Call>,
    /// What started each prepared list's sends.
    lists: HashMap<u32, Vec<Call>>,
    /// The lists whose wait is open, as a [`Op::Wait`].
    awaited_lists: Vec<u32>,
    waiting: Option<Waiting>,
    /// The transfers of a wait for any.
    candidates: BTreeSet<u32>,
    /// How many of the next starts are detached.
    detaching: usize,
    /// That of the next send, if it is not in the descriptor.
    mode: Option<Mode>,
    started: u64,
    /// The digest of each derived context's members, and of the next collective's if they are others.
    groups: HashMap<u32, u32>,
    among: Option<u32>,
}

impl Calls {
    pub(super) fn new(rank: Rank) -> Self {
        Self {
            rank,
            ..Self::default()
        }
    }

    /// Takes the rank's next hit, and adds to `ended` the calls that it ends.
    pub(super) fn take(&mut self, hit: &Hit, ledger: &mut Ledger, ended: &mut Vec<Call>) {
        let Some(probe) = Probe::from_code(hit.code) else {
            return;
        };
        let (rank, [a, b, c, d, e]) = (self.rank, hit.operands);
        let mode = self
            .mode
            .take_if(|_| matches!(probe, Probe::Send | Probe::Start));
        let described = |op| {
            let mut event = words::call(rank, op, a, Some(b), c);
            event.mode = mode.unwrap_or(event.mode);
            event
        };
        let begun = |op| Call::new(Event::new(rank, op), hit);
        let innermost = self.open.last().map(|call| &call.event);
        match probe {
            Probe::Send => (self.open).push(Call::booked(described(Op::Send), hit, ledger)),
            Probe::SendReceive => {
                (self.open).push(Call::booked(described(Op::Sendrecv), hit, ledger));
            }
            Probe::Receive => {
                let receive = Call::booked(described(Op::Recv), hit, ledger);
                match self.open.last_mut() {
                    Some(call) if call.event.op == Op::Sendrecv && call.event.asked.is_none() => {
                        (call.event.asked, call.receive) = (receive.event.asked, receive.receive);
                    }
                    _ => self.open.push(receive),
                }
            }
            Probe::Found => ended.extend(self.open.pop().map(|mut call| {
                call.found(words::message(a, b, c), ledger);
                call
            })),
            Probe::Received => {
                self.receive(words::message(dma::Event(a).peer().get(), b, c), ledger)
            }
            Probe::Return => match self.open.pop() {
                Some(wait) if wait.event.op == Op::Wait => self.end_list(&wait, hit, ended),
                call => ended.extend(call),
            },

            Probe::Buffered => self.mode = Some(Mode::Buffered),
            Probe::Ready => self.mode = Some(Mode::Ready),
            Probe::Freed => {
                if let Some(request) = self.requests.get_mut(&a).filter(|it| !it.event.detached) {
                    ended.push(request.clone().ended_by(Op::RequestFree, hit));
                    request.event.detached = true;
                }
            }
            Probe::Cancelled => ended.extend(self.requests.remove(&a).map(|mut request| {
                request.receive.take().inspect(|&it| ledger.cancel(it));
                request.ended_by(Op::Cancel, hit)
            })),
            Probe::Detach => self.detaching += 1,
            Probe::Start => {
                let mut event = described([Op::Irecv, Op::Isend][usize::from(words::is_send(a))]);
                event.detached = self.detaching > 0 || event.mode == Mode::Buffered;
                self.detaching = self.detaching.saturating_sub(1);
                let call = self.start(event, hit, ledger);
                self.open.push(call);
            }
            Probe::Started => {
                if let Some(call) = self.open.pop() {
                    self.requests.insert(a, call.clone());
                    ended.push(call);
                }
            }
            Probe::Ring | Probe::Replay => {
                let mut event = words::call(rank, Op::Isend, a, Some(c), d);
                event.detached = probe == Probe::Ring;
                let call = self.start(event, hit, ledger);
                if probe == Probe::Replay {
                    self.lists.entry(e).or_default().push(call.clone());
                }
                ended.push(call);
            }

            Probe::ReplayWait => {
                self.awaited_lists.push(a);
                self.open.push(begun(Op::Wait));
            }
            Probe::Wait if b == boot::Call::Exit as u32 => {}
            Probe::Wait => self.wait(Op::Wait, a, hit),
            Probe::Tested if b & 1 == 0 => {}
            Probe::Tested => self.wait(Op::Test, a, hit),
            Probe::Candidate => {
                self.candidates.insert(a);
                self.wait(Op::Waitany, a, hit);
            }
            Probe::Concluded => ended.extend(self.conclude(hit, ledger)),
            Probe::Fence => self.open.push(begun(Op::Fence)),

            Probe::Probe => {
                (self.open).push(Call::new(words::call(rank, Op::Probe, a, None, b), hit));
            }
            Probe::Polled => {
                let mut call = Call::new(words::call(rank, Op::Iprobe, a, None, b), hit);
                call.found(words::message(c, d, e), ledger);
                ended.push(call);
            }
            Probe::Access => ended.push(Call::new(words::access(rank, a, b), hit)),
            Probe::Flush => {
                if innermost.is_none_or(|event| event.op != Op::Flush) {
                    self.open.push(begun(Op::Flush));
                }
                ended.extend(self.open.pop_if(|_| a == 0));
            }
            Probe::Members => _ = self.groups.insert(a, b),
            Probe::Among => self.among = Some(a),
            Probe::Collective => {
                let mut event = words::collective(rank, a);
                let known = self.groups.get(&event.context.get()).copied();
                event.group = self.among.take().or(known).unwrap_or(0);
                self.open.push(Call::new(event, hit));
            }
            Probe::Root => {
                if let Some(call) = self.open.last_mut() {
                    call.event.root = Rank::new(a);
                }
            }
        }
    }

    /// The peer of each request in a wait for any.
    pub(super) fn alternatives(&self) -> Vec<Option<Rank>> {
        let requests = (self.candidates.iter()).filter_map(|it| self.requests.get(it));
        requests.map(|call| call.event.peer).collect()
    }

    /// The calls that have not returned.
    pub(super) fn unfinished(&self) -> Vec<Call> {
        let wait = self.waiting.and_then(|wait| match wait.op {
            Op::Wait => {
                let request = self.requests.get(&wait.transfer)?;
                Some(request.clone().ended_by(wait.op, &wait.start))
            }
            Op::Waitany => Some(Call::new(Event::new(self.rank, wait.op), &wait.start)),
            _ => None,
        });
        self.open.iter().cloned().chain(wait).collect()
    }

    fn start(&mut self, mut event: Event, hit: &Hit, ledger: &mut Ledger) -> Call {
        self.started += 1;
        event.request = Some(self.started);
        Call::booked(event, hit, ledger)
    }

    /// A test that succeeds and a wait for any both go on to an ordinary wait, which is no news.
    fn wait(&mut self, op: Op, transfer: u32, hit: &Hit) {
        let is_known = self.waiting.is_some_and(|it| match it.op {
            Op::Test => it.transfer == transfer && op != Op::Waitany,
            other => other == Op::Waitany,
        });
        let request = self.requests.get(&transfer);
        if !is_known && request.is_some_and(|it| !it.event.detached) {
            let start = *hit;
            self.waiting = Some(Waiting {
                op,
                transfer,
                start,
            });
        }
    }

    /// The blocking call that is open has its message, unless that is a collective's own.
    fn receive(&mut self, message: Envelope, ledger: &mut Ledger) {
        if let Some(call) = self.open.last_mut().filter(|it| it.receive.is_some()) {
            call.found(message, ledger);
        }
    }

    fn conclude(&mut self, hit: &Hit, ledger: &mut Ledger) -> Option<Call> {
        let [transfer, head, key, length, _] = hit.operands;
        let message = words::message(head, key, length);
        let Some(mut request) = self.requests.remove(&transfer) else {
            if words::has_matched(head) {
                self.receive(message, ledger);
            }
            return None;
        };
        let receives = request.event.op == Op::Irecv;
        if receives {
            request.found(message, ledger);
        }
        if request.event.detached {
            return receives.then(|| request.ended_by(Op::Done, hit));
        }
        self.candidates.clear();
        Some(match self.waiting.take() {
            Some(wait) if wait.op != Op::Test => request.ended_by(wait.op, &wait.start),
            Some(_) => request.ended_by(Op::Test, hit),
            None => request.ended_by(Op::Wait, hit),
        })
    }

    /// A wait for each of the list's sends, the first of which takes all the time.
    fn end_list(&mut self, wait: &Call, hit: &Hit, ended: &mut Vec<Call>) {
        let list = self.awaited_lists.pop();
        let mut start = wait.start;
        for send in (list.and_then(|list| self.lists.remove(&list))).unwrap_or_default() {
            ended.push(send.ended_by(Op::Wait, &start));
            start.cycles = hit.cycles;
        }
    }
}
