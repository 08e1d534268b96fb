//! Reads from a rank's RAM how its program trapped, or what it waits for.
//!
//! `ram(address, bytes)` fills `bytes` from that address on. A program that was not built with
//! rankwire's library keeps no record, and seems neither trapped nor blocked.

use std::fmt;
use std::mem::offset_of;

use rankwire_protocol::boot::{Call, Record};
use rankwire_protocol::codes::Operation;
use rankwire_protocol::collective;
use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::machine::Cause;
use rankwire_protocol::words::head;
use rankwire_protocol::{Context, Key, Rank, Tag};
use rankwire_sim::cosim::Cycles;

use super::Program;
use super::program::word;

/// The fault that ended a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trap {
    /// What went wrong.
    pub cause: Cause,
    /// The instruction that did it.
    pub pc: u32,
    /// The address at fault, if the cause has one.
    pub address: Option<u32>,
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at pc {:#010x}", self.cause, self.pc)?;
        match self.address {
            Some(address) => write!(f, ", address {address:#010x}"),
            None => Ok(()),
        }
    }
}

/// Which end of a message a rank is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// It waits for its message to be taken.
    Send,
    /// It waits for a message.
    Receive,
}

/// What a blocked program waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wait {
    /// The call that it is in.
    pub call: Call,
    /// Whether the request sends or receives.
    pub direction: Direction,
    /// The other rank, by its number in the world, or `None` for any.
    pub peer: Option<Rank>,
    /// The tag, or `None` for any.
    pub tag: Option<Tag>,
    /// The communicator's context.
    pub context: Context,
}

impl fmt::Display for Wait {
    /// To follow "waits": `in receive for a message from rank 2 with any tag`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let peer = (self.peer).map_or("any rank".into(), |rank| format!("rank {rank}"));
        let tag = (self.tag).map_or("any tag".into(), |tag| format!("tag {tag}"));
        write!(f, "in {} for ", self.call)?;
        match (self.call, self.direction) {
            _ if self.context == collective::COLLECTIVES => f.write_str(&peer),
            (Call::Put | Call::Get, _) => write!(f, "{peer} to answer"),
            (_, Direction::Send) if self.peer.is_none() => f.write_str("its sends to be received"),
            (_, Direction::Send) => write!(f, "{peer} to receive its message with {tag}"),
            (_, Direction::Receive) => write!(f, "a message from {peer} with {tag}"),
        }
    }
}

impl Program {
    /// The trap that ended the program, if one did.
    pub fn ending(&self, ram: impl FnMut(u32, &mut [u8])) -> Option<Trap> {
        let record = self.record(ram).filter(|record| record.trapped != 0)?;
        let cause = Cause::from_mcause(record.cause)?;
        Some(Trap {
            cause,
            pc: record.pc,
            address: cause.has_address().then_some(record.address),
        })
    }

    /// Whether the program has panicked, which its exit status alone does not prove.
    pub fn has_panicked(&self, ram: impl FnMut(u32, &mut [u8])) -> bool {
        self.record(ram).is_some_and(|record| record.panicked != 0)
    }

    /// What the program waits for, if it is in a blocking call.
    pub fn waits(&self, ram: impl FnMut(u32, &mut [u8])) -> Option<Wait> {
        let record = self.record(ram)?;
        let direction = match Operation::from_code(head::OPERATION.get(record.head))? {
            Operation::Send | Operation::Resume => Direction::Send,
            _ => Direction::Receive,
        };
        let is_exact = |wildcard| match direction {
            Direction::Send => record.head != Descriptor::QUIET,
            Direction::Receive => record.head & wildcard == 0,
        };
        let key = Key::parse(record.key);
        let peer = Rank::from_bits(head::PEER.get(record.head));
        Some(Wait {
            call: Call::from_code(record.call)?,
            direction,
            peer: is_exact(Descriptor::ANY_SOURCE).then_some(peer),
            tag: is_exact(Descriptor::ANY_TAG).then_some(key.tag),
            context: key.context,
        })
    }

    /// How many of its latest tests and probes in a row found nothing.
    pub fn polls(&self, ram: impl FnMut(u32, &mut [u8])) -> u32 {
        self.record(ram).map_or(0, |record| record.polls)
    }

    /// The address of its request for the host, if one waits.
    pub(crate) fn request(&self, ram: impl FnMut(u32, &mut [u8])) -> Option<u32> {
        Some(self.record(ram)?.request).filter(|&address| address != 0)
    }

    /// The time until which it only watches the clock.
    pub(crate) fn alarm(&self, ram: impl FnMut(u32, &mut [u8])) -> Option<Cycles> {
        let record = self.record(ram).filter(|record| record.alarm != 0)?;
        Some(Cycles(
            u64::from(record.alarm_high) << 32 | u64::from(record.alarm),
        ))
    }

    /// How long the other ranks may go on after its failure. A crash has no last words to wait for.
    pub(crate) fn patience(&self, ram: impl FnMut(u32, &mut [u8])) -> Cycles {
        let record = self
            .record(ram)
            .filter(|it| it.trapped == 0 && it.panicked == 0);
        Cycles(record.map_or(0, |record| record.patience.into()))
    }

    fn record(&self, mut ram: impl FnMut(u32, &mut [u8])) -> Option<Record> {
        let mut bytes = [0; size_of::<Record>()];
        ram(self.record?, &mut bytes);
        macro_rules! read {
            ($($field:ident),*) => {
                Record { $($field: word(&bytes, offset_of!(Record, $field))),* }
            };
        }
        Some(read!(
            trapped, cause, pc, address, call, head, key, polls, panicked, request, alarm,
            alarm_high, patience
        ))
    }
}
