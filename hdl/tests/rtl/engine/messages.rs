//! Whole messages on a kernel's streams.

use fastrand::Rng;
use rankwire_protocol::Tag;
use rankwire_protocol::words::length;

use crate::support::streams::Stream;

/// The fields of a message stream.
pub(super) const FIELDS: &[&str] = &["tdata", "tkeep", "tlast", "length", "tag"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Message {
    pub(super) bytes: Vec<u8>,
    pub(super) tag: u32,
    /// Its length is declared.
    pub(super) declared: bool,
}

impl Message {
    pub(super) fn random(rng: &mut Rng, bytes: usize) -> Self {
        Self {
            bytes: (0..bytes).map(|_| rng.u8(..)).collect(),
            tag: rng.u32(..=Tag::MAX.get()),
            declared: true,
        }
    }

    /// What the adder should make of the two.
    pub(super) fn plus(&self, other: &Self) -> Self {
        let length = self.bytes.len().max(other.bytes.len());
        let element = |message: &Self, at: usize| {
            let byte = |k| message.bytes.get(at + k).copied().unwrap_or(0);
            u32::from_le_bytes(std::array::from_fn(byte))
        };
        let sum = |at| {
            element(self, at)
                .wrapping_add(element(other, at))
                .to_le_bytes()
        };
        Self {
            bytes: (0..length).step_by(4).flat_map(sum).take(length).collect(),
            tag: self.tag,
            declared: self.declared && other.declared,
        }
    }

    /// Queues it on a source, with ones in the bytes that do not count.
    ///
    /// A kernel that does not know a length may learn of the end only after a full word, so an
    /// undeclared message of whole words ends with an empty one.
    pub(super) fn give(&self, source: &mut Stream) {
        let mut words = Vec::from_iter(self.bytes.chunks(4));
        if words.is_empty() || (!self.declared && self.bytes.len().is_multiple_of(4)) {
            words.push(&[]);
        }
        let length = match self.declared {
            true => length::BYTES.put(self.bytes.len() as u32),
            false => length::UNKNOWN.flag(true),
        };
        for (k, bytes) in words.iter().enumerate() {
            let mut word = [0xff; 4];
            word[..bytes.len()].copy_from_slice(bytes);
            let (keep, last) = ((1 << bytes.len()) - 1, k + 1 == words.len());
            let fields = [
                u32::from_le_bytes(word),
                keep,
                last.into(),
                length,
                self.tag,
            ];
            source.beats.push_back(fields.map(u64::from).into());
        }
    }

    /// Removes all that a sink has taken, which must be whole, well-formed messages.
    #[track_caller]
    pub(super) fn take_all(sink: &mut Stream) -> Vec<Self> {
        let beats = Vec::from_iter(sink.beats.drain(..));
        let mut messages = Vec::new();
        for beats in beats.split_inclusive(|beat| beat[2] == 1) {
            let (last, before) = beats.split_last().expect("no part is empty");
            assert_eq!(last[2], 1, "a message is unfinished");
            assert!([0, 1, 3, 7, 15].contains(&last[1]));
            assert!(
                before
                    .iter()
                    .all(|beat| beat[1] == 15 && beat[3..] == last[3..])
            );
            let mut bytes = Vec::new();
            for beat in beats {
                bytes.extend(&beat[0].to_le_bytes()[..beat[1].count_ones() as usize]);
            }
            let declared = !length::UNKNOWN.is_set(last[3] as u32);
            assert!(!declared || last[3] == bytes.len() as u64);
            messages.push(Self {
                bytes,
                tag: last[4] as u32,
                declared,
            });
        }
        messages
    }
}
