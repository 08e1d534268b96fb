//! The rules of the messages on one of a kernel's inputs or outputs.

use rankwire_protocol::words::length;

use super::{Coverage, Fault, Word, require};

#[derive(Debug, Default)]
pub(super) struct Messages {
    pub(super) output: bool,
    /// The first word of the message in progress, and its bytes so far.
    first: Option<Word>,
    bytes: u64,
}

impl Messages {
    pub(super) fn new(output: bool) -> Self {
        Self {
            output,
            ..Self::default()
        }
    }

    /// The part of `word` that its taker reads.
    #[inline]
    pub(super) fn read(&self, word: Word) -> Word {
        match self.first {
            Some(first) if self.output => Word {
                data: word.data,
                keep: word.keep,
                last: word.last,
                ..first
            },
            _ => word,
        }
    }

    #[inline]
    pub(super) fn transfers(&mut self, word: Word, seen: &mut Coverage) -> Result<(), Fault> {
        let first = *self.first.get_or_insert(word);
        let lowest = word.keep & word.keep.wrapping_add(1) == 0;
        let whole = word.keep == Word::ALL_BYTES;
        require!(
            seen,
            Keep,
            whole || (word.last && lowest),
            "tkeep is {:04b}",
            word.keep
        );
        self.bytes += u64::from(word.keep.count_ones());
        let (bytes, declared) = (self.bytes, u64::from(first.length));
        if !self.output {
            let label = |word: Word| (word.length, word.tag, word.peer);
            require!(
                seen,
                Labelled,
                label(word) == label(first),
                "its first word was {first}"
            );
        } else if !length::UNKNOWN.is_set(first.length) {
            require!(
                seen,
                Declared,
                bytes <= declared,
                "it goes on beyond the {declared} bytes declared"
            );
            if word.last {
                require!(
                    seen,
                    Declared,
                    bytes == declared,
                    "it ends after {bytes} of the {declared} bytes declared"
                );
            }
        }
        if word.last {
            *self = Self::new(self.output);
        }
        Ok(())
    }
}
