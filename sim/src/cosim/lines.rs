//! Gathers the ranks' bytes into lines, so that no line holds two ranks' text.

use std::io;

use rankwire_protocol::Rank;

use super::{Console, Stream};

/// A longer line than this many bytes is passed on in pieces. They still form one line, unless
/// another rank prints between them.
pub const LONGEST_LINE: usize = 64 << 10;

/// One stream of all ranks.
#[derive(Debug)]
pub struct Lines {
    stream: Stream,
    /// For each rank, what it has printed and the console has not yet seen.
    held: Vec<Vec<u8>>,
    /// The rank whose piece the console saw last, if that did not end a line.
    open: Option<Rank>,
}

impl Lines {
    /// For so many ranks.
    pub fn new(stream: Stream, ranks: usize) -> Self {
        Self {
            stream,
            held: vec![Vec::new(); ranks],
            open: None,
        }
    }

    /// Takes the next byte that `rank` has printed.
    pub fn push(&mut self, rank: Rank, byte: u8, console: &mut dyn Console) -> io::Result<()> {
        let held = &mut self.held[rank.get() as usize];
        // Cut before a character, not within it, as far as the bytes are UTF-8.
        let continues = byte & 0xC0 == 0x80 && held.len() < LONGEST_LINE + 3;
        if held.len() >= LONGEST_LINE && !continues && byte != b'\n' {
            self.pass_on(rank, console)?;
        }
        self.held[rank.get() as usize].push(byte);
        if byte == b'\n' {
            self.pass_on(rank, console)?;
        }
        Ok(())
    }

    /// Ends the line that `rank` has begun, if any.
    pub fn close(&mut self, rank: Rank, console: &mut dyn Console) -> io::Result<()> {
        if self.held[rank.get() as usize].is_empty() && self.open != Some(rank) {
            return Ok(());
        }
        self.push(rank, b'\n', console)
    }

    /// Passes on the line that `rank` has begun, if any, without ending it.
    pub(super) fn show(&mut self, rank: Rank, console: &mut dyn Console) -> io::Result<()> {
        match self.held[rank.get() as usize].is_empty() {
            true => Ok(()),
            false => self.pass_on(rank, console),
        }
    }

    fn pass_on(&mut self, rank: Rank, console: &mut dyn Console) -> io::Result<()> {
        if let Some(other) = self.open.filter(|&open| open != rank) {
            console.print(other, self.stream, b"\n")?;
        }
        let held = &mut self.held[rank.get() as usize];
        self.open = (!held.ends_with(b"\n")).then_some(rank);
        let printed = console.print(rank, self.stream, held);
        held.clear();
        printed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Console for Vec<Vec<u8>> {
        fn print(&mut self, _: Rank, _: Stream, text: &[u8]) -> io::Result<()> {
            self.push(text.to_vec());
            Ok(())
        }
    }

    /// The pieces that the console sees when two ranks print in this order, and then exit.
    fn pieces(prints: &[(u32, &[u8])]) -> Vec<Vec<u8>> {
        let (mut lines, mut console) = (Lines::new(Stream::Out, 2), Vec::new());
        for &(rank, text) in prints {
            for &byte in text {
                let rank = Rank::from_bits(rank);
                lines.push(rank, byte, &mut console).unwrap();
            }
        }
        for rank in [0, 1].map(Rank::from_bits) {
            lines.close(rank, &mut console).unwrap();
        }
        console
    }

    #[test]
    fn interleaved_bytes_come_out_as_whole_lines_in_the_order_that_they_ended() {
        let seen = pieces(&[(0, b"ab"), (1, b"\xFF\r"), (1, b"\n\nx"), (0, b"c\n")]);
        assert_eq!(seen, [&b"\xFF\r\n"[..], b"\n", b"abc\n", b"x\n"]);
    }

    #[test]
    fn an_endless_line_is_passed_on_unchanged_in_bounded_pieces() {
        for byte in [b'x', 0x80] {
            let line = vec![byte; 3 * LONGEST_LINE + 100];
            let seen = pieces(&[(0, &line)]);
            assert!(seen.iter().all(|piece| piece.len() <= LONGEST_LINE + 4));
            assert_eq!(seen.concat(), [&line[..], b"\n"].concat());
        }
    }

    #[test]
    fn another_rank_breaks_a_long_line_between_characters_and_starts_its_own() {
        let long = "€".repeat(LONGEST_LINE / 2);
        let seen = pieces(&[(0, long.as_bytes()), (1, b"short\n")]).concat();
        let text = String::from_utf8(seen).unwrap();
        let lines: Vec<_> = text.lines().collect();
        assert_eq!(lines[1], "short");
        assert_eq!([lines[0], lines[2]].concat(), long);
    }
}
