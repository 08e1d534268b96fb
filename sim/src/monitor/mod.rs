//! Checks the rules of `docs/protocol.md` on samples of streams.
//!
//! A rank is judged by what it sends, given what it has taken. Memory grows with the ranks and
//! their unfinished messages, and never with time.
//!
//! ```
//! use rankwire_sim::monitor::{Monitor, Rule, Sample, Word};
//!
//! let mut monitor = Monitor::default();
//! let port = monitor.kernel_output("rank 1 outputs_0");
//! let waiting = Sample { cycle: 7, valid: true, ready: false, word: Word::new(42, true) };
//! monitor.sample(port, &waiting).unwrap();
//! let breach = monitor.sample(port, &Sample { cycle: 8, valid: false, ..waiting }).unwrap_err();
//! assert_eq!(breach.rule, Rule::ValidHolds);
//! ```

mod access;
mod kernel;
mod link;
mod packet;
mod receiver;
mod rules;
mod sample;
mod sender;

use rankwire_protocol::Rank;
use rankwire_protocol::words::route;

use kernel::Messages;
use link::{Link, Way};
pub use packet::{Access, Decoder, Packet};
pub use rules::{Coverage, Rule};
pub(crate) use rules::{Fault, breach, require};
pub use sample::{Breach, Sample, Word};

/// What the manual means by a bounded time.
pub const BOUNDED_CYCLES: u64 = 8192;
/// The lanes that a packet can name.
const LANES: usize = route::LANE.max() as usize + 1;

/// A stream that a [`Monitor`] watches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PortId(usize);

/// The streams of a rank's link. Inward is towards the rank.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct LinkPorts {
    pub requests_in: PortId,
    pub replies_in: PortId,
    pub requests_out: PortId,
    pub replies_out: PortId,
}

#[derive(Debug)]
enum Role {
    Plain,
    Link(usize, Way),
    Kernel(Messages),
}

#[derive(Debug)]
struct Port {
    name: String,
    role: Role,
    /// The word that was offered and not taken.
    waiting: Option<Word>,
}

/// Watches any number of streams. After a breach, later verdicts mean little.
#[derive(Debug, Default)]
pub struct Monitor {
    ports: Vec<Port>,
    links: Vec<Link>,
    pub(crate) coverage: Coverage,
}

impl Monitor {
    /// Watches the link of `rank`, one of `ranks`. Its ports' names start with `prefix`.
    pub fn link(&mut self, prefix: &str, rank: Rank, ranks: u32) -> LinkPorts {
        let link = self.links.len();
        self.links.push(Link::new(rank, ranks));
        let mut add = |name, way| self.add(format!("{prefix}{name}"), Role::Link(link, way));
        LinkPorts {
            requests_in: add("link_in_request", Way::RequestsIn),
            replies_in: add("link_in_reply", Way::RepliesIn),
            requests_out: add("link_out_request", Way::RequestsOut),
            replies_out: add("link_out_reply", Way::RepliesOut),
        }
    }

    /// From now on, a malformed packet that a rank takes is no breach, and it must ignore that.
    pub fn allow_malformed_input(&mut self) {
        self.links.iter_mut().for_each(|link| link.provoked = true);
    }

    /// Watches a stream of messages into a kernel.
    pub fn kernel_input(&mut self, name: impl Into<String>) -> PortId {
        self.add(name.into(), Role::Kernel(Messages::new(false)))
    }

    /// Watches a stream of messages out of a kernel.
    pub fn kernel_output(&mut self, name: impl Into<String>) -> PortId {
        self.add(name.into(), Role::Kernel(Messages::new(true)))
    }

    /// Watches any other stream, for the stream rules alone.
    pub fn stream(&mut self, name: impl Into<String>) -> PortId {
        self.add(name.into(), Role::Plain)
    }

    fn add(&mut self, name: String, role: Role) -> PortId {
        self.ports.push(Port {
            name,
            role,
            waiting: None,
        });
        PortId(self.ports.len() - 1)
    }

    /// Takes what a port showed at one clock edge. It needs every edge at which `valid` is high,
    /// and the one after each such edge at which `ready` was low. A link's samples must come in the
    /// order of their cycles, and within a cycle the inward ones first.
    #[inline]
    pub fn sample(&mut self, port: PortId, sample: &Sample) -> Result<(), Box<Breach>> {
        let waiting = self.ports[port.0].waiting;
        self.judge(port, sample).map_err(|fault| {
            let word = if sample.valid {
                Some(sample.word)
            } else {
                waiting
            };
            self.locate(fault, port, sample.cycle, word)
        })
    }

    #[inline]
    fn judge(&mut self, port: PortId, sample: &Sample) -> Result<(), Fault> {
        let (port, seen) = (&mut self.ports[port.0], &mut self.coverage);
        let word = match &port.role {
            Role::Kernel(messages) => messages.read(sample.word),
            _ => sample.word,
        };
        let waiting = port.waiting.take();
        if let Some(waiting) = waiting {
            require!(
                seen,
                ValidHolds,
                sample.valid,
                "tvalid fell before the word was taken"
            );
            require!(seen, WordHolds, word == waiting, "it was {waiting}");
        }
        if !sample.valid {
            return Ok(());
        }
        if !sample.ready {
            port.waiting = Some(word);
        }
        match &mut port.role {
            &mut Role::Link(link, way) => {
                let link = &mut self.links[link];
                if waiting.is_none() {
                    link.offers(way, sample.cycle, seen)?;
                }
                if sample.ready {
                    link.transfers(way, sample, seen)
                } else {
                    link.stalls(way)
                }
            }
            Role::Kernel(messages) if sample.ready => messages.transfers(word, seen),
            _ => Ok(()),
        }
    }

    /// Says that the network is empty and every rank at rest, so whatever one owes will never come.
    pub fn at_rest(&self, cycle: u64) -> Result<(), Box<Breach>> {
        for (index, port) in self.ports.iter().enumerate() {
            if let Role::Link(link, way) = port.role {
                let rests = self.links[link].rests(way);
                rests.map_err(|fault| self.locate(fault, PortId(index), cycle, None))?;
            }
        }
        Ok(())
    }

    /// Forgets every word and message in progress, as a reset does. The coverage stays.
    pub fn reset(&mut self) {
        self.links.iter_mut().for_each(Link::reset);
        for port in &mut self.ports {
            port.waiting = None;
            if let Role::Kernel(messages) = &mut port.role {
                *messages = Messages::new(messages.output);
            }
        }
    }

    /// How often each rule has been put to the test.
    pub fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    /// Places a fault at a port, whose latest packet or else `word` it shows.
    #[cold]
    pub(crate) fn locate(
        &self,
        fault: Fault,
        port: PortId,
        cycle: u64,
        word: Option<Word>,
    ) -> Box<Breach> {
        let port = &self.ports[port.0];
        let mut packet = word.map(|word| word.to_string());
        if let Role::Link(link, way) = port.role {
            let mut decoder = self.links[link].decoder(way).clone();
            let untaken = matches!(
                fault.rule,
                Rule::ValidHolds | Rule::WordHolds | Rule::TakesReplies | Rule::TakesRequests
            );
            if let Some(word) = word.filter(|_| untaken) {
                decoder.push(word.data, word.last);
            }
            packet = (word.is_some() || decoder.is_open()).then(|| decoder.to_string());
        }
        Box::new(Breach {
            rule: fault.rule,
            cycle,
            port: port.name.clone(),
            what: fault.what,
            packet,
        })
    }
}
