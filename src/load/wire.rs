//! The bytes on a board's serial line, each way.

use std::io::{self, BufRead};

use rankwire_protocol::Rank;
use rankwire_protocol::codes::{LoadAction, Topic};
use rankwire_protocol::serial::{BLOCK_BYTES, MAGIC};
use rankwire_protocol::words::{bulletin, load_command};

/// So many zeros bring a loader to the end of any frame, and begin none.
pub(super) const LONGEST_FRAME: usize = BLOCK_BYTES as usize + 5 * size_of::<u32>();

#[derive(Clone, Copy)]
pub(super) enum Command<'a> {
    Halt {
        fingerprint: u32,
    },
    Write {
        first: Rank,
        last: Rank,
        block: u32,
        /// Zeros fill the rest of the block.
        bytes: &'a [u8],
    },
    Start,
}

impl Command<'_> {
    pub(super) fn frame(self, sequence: u8) -> Vec<u8> {
        let word = |action: LoadAction| {
            load_command::ACTION.put(action.code()) | load_command::SEQUENCE.put(sequence.into())
        };
        let header = match self {
            Self::Halt { fingerprint } => [word(LoadAction::Halt), fingerprint],
            Self::Write {
                first, last, block, ..
            } => {
                let ranks = load_command::FIRST.put(first.get())
                    | load_command::MORE.put(last.get() - first.get());
                [word(LoadAction::Write) | ranks, block]
            }
            Self::Start => [word(LoadAction::Start), 0],
        };
        let mut frame = MAGIC.to_le_bytes().to_vec();
        frame.extend(checked(header.map(u32::to_le_bytes).concat()));
        if let Self::Write { bytes, .. } = self {
            let mut block = bytes.to_vec();
            block.resize(BLOCK_BYTES as usize, 0);
            frame.extend(checked(block));
        }
        frame
    }
}

fn checked(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bulletin {
    pub(super) topic: Topic,
    pub(super) rank: Rank,
    pub(super) value: u8,
}

/// Makes a bulletin of each byte of text too, and skips what means nothing.
#[derive(Debug, Default)]
pub(super) struct Decoder {
    /// The bytes so far of a bulletin.
    begun: Vec<u8>,
    /// The last bulletin, if it was of text.
    text: Option<Bulletin>,
}

impl Decoder {
    /// Reads one byte. After an error it can go on where it was.
    pub(super) fn read(&mut self, line: &mut impl BufRead) -> io::Result<Option<Bulletin>> {
        let mut value = 0;
        line.read_exact(std::slice::from_mut(&mut value))?;
        if self.begun.is_empty() && u32::from(value) != bulletin::MARK.max() {
            return Ok(self.text.map(|text| Bulletin { value, ..text }));
        }
        self.begun.push(value);
        let Ok(word) = self.begun[..].try_into().map(u32::from_le_bytes) else {
            return Ok(None);
        };
        self.begun.clear();
        let bulletin = Topic::from_code(bulletin::TOPIC.get(word)).map(|topic| Bulletin {
            topic,
            rank: Rank::from_bits(bulletin::RANK.get(word)),
            value: bulletin::VALUE.get(word) as u8,
        });
        self.text = bulletin.filter(|it| matches!(it.topic, Topic::Out | Topic::Error));
        Ok(bulletin)
    }
}

#[cfg(test)]
mod tests {
    use rankwire_protocol::serial::CRC_RESIDUE;

    use super::*;

    #[test]
    fn a_frame_has_the_bytes_that_the_manual_gives() {
        let frame = Command::Start.frame(7);
        let hex: Vec<_> = frame.iter().map(|byte| format!("{byte:02x}")).collect();
        let hex = hex.join(" ");
        assert!(
            include_str!("../../docs/loading.md").contains(&hex),
            "{hex}"
        );
        assert_eq!(!crc32fast::hash(&frame[4..]), CRC_RESIDUE);
    }

    #[test]
    fn text_belongs_to_the_bulletin_before_it_and_to_no_other() {
        let mut line = &b"x\xFFa\x02\x08b\xFF\xFF\x02\x08\xFF\x07\x00\x0Cy\xFF\0\0\0z"[..];
        let mut decoder = Decoder::default();
        let read = std::iter::from_fn(|| decoder.read(&mut line).ok()).flatten();
        let read: Vec<_> = read.map(|it| (it.topic, it.rank.get(), it.value)).collect();
        let text = [b'a', b'b', 0xFF].map(|byte| (Topic::Error, 2, byte));
        assert_eq!(read, [&text[..], &[(Topic::Accepted, 0, 7)]].concat());
    }

    #[test]
    fn fuzzed_noise_on_the_line_costs_only_the_bulletins_that_it_touches() {
        let last = b"zzz\xFF\x07\x00\x0C";
        rankwire_mutator::fuzz(&[b"\xFFa\x02\x08bc\xFF\x07\x00\x0C"], |noise| {
            let (mut line, mut decoder) = (io::Read::chain(noise, &last[..]), Decoder::default());
            let read = std::iter::from_fn(|| decoder.read(&mut line).ok()).flatten();
            let read: Vec<_> = read.map(|it| (it.topic, it.value)).collect();
            assert_eq!(read.last(), Some(&(Topic::Accepted, 7)));
            read.len() == 5
        });
    }
}
