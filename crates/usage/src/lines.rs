//! Finds the few lines of a long file that are worth parsing.

use std::io::{self, Read};

use memchr::memmem::Finder;
use memchr::{memchr, memrchr};

use crate::MAX_RECORD;

/// Small enough to stay in the processor's cache between the read and the search.
const BLOCK: usize = 128 << 10;
/// A line that shows no clue this early is not held any longer. Pasted images would otherwise set the memory in use.
const MAX_BEFORE_CLUE: usize = 1 << 20;

pub struct Sieve {
    clues: Vec<Finder<'static>>,
    buffer: Vec<u8>,
}

impl Sieve {
    pub fn new(clues: &[&'static str]) -> Self {
        Self {
            clues: clues.iter().map(|clue| Finder::new(*clue)).collect(),
            buffer: Vec::new(),
        }
    }

    /// Visits each line that holds a clue, and returns how many bytes the whole lines took. A last line without its
    /// end is visited too, since it may never get one.
    pub fn sift(&mut self, mut input: impl Read, mut visit: impl FnMut(&[u8])) -> io::Result<u64> {
        let (mut total, mut whole) = (0, 0);
        // The buffer begins with `held` bytes of an unfinished line, unless that line is being dropped.
        let (mut held, mut is_dropping) = (0, false);
        loop {
            if self.buffer.len() < held + BLOCK {
                self.buffer.resize(held + BLOCK, 0);
            }
            let fresh = match input.read(&mut self.buffer[held..held + BLOCK]) {
                Ok(0) => break,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                fresh => fresh?,
            };
            total += fresh as u64;
            let filled = held + fresh;
            if let Some(end) =
                memrchr(b'\n', &self.buffer[held..filled]).map(|last| held + last + 1)
            {
                let start = if is_dropping {
                    memchr(b'\n', &self.buffer).unwrap_or(end)
                } else {
                    0
                };
                self.visit_hits(&self.buffer[start..end], &mut visit);
                self.buffer.copy_within(end..filled, 0);
                (held, is_dropping) = (filled - end, false);
                whole = total - held as u64;
            } else {
                let is_due = (held..filled).contains(&MAX_BEFORE_CLUE);
                is_dropping |=
                    filled > MAX_RECORD || is_due && !self.has_clue(&self.buffer[..filled]);
                held = if is_dropping { 0 } else { filled };
            }
        }
        self.visit_hits(&self.buffer[..held], &mut visit);
        Ok(whole)
    }

    fn has_clue(&self, text: &[u8]) -> bool {
        self.clues.iter().any(|clue| clue.find(text).is_some())
    }

    fn visit_hits(&self, text: &[u8], visit: &mut impl FnMut(&[u8])) {
        let mut lines = Vec::new();
        for clue in &self.clues {
            let mut end = 0;
            while let Some(hit) = clue.find(&text[end..]).map(|hit| end + hit) {
                let start = memrchr(b'\n', &text[..hit]).map_or(0, |before| before + 1);
                end = memchr(b'\n', &text[hit..]).map_or(text.len(), |length| hit + length);
                lines.push((start, end));
            }
        }
        lines.sort_unstable();
        lines.dedup();
        lines
            .into_iter()
            .for_each(|(start, end)| visit(&text[start..end]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lengths_visited(text: &str) -> (Vec<usize>, u64) {
        let mut lengths = Vec::new();
        let whole = Sieve::new(&["one", "two"])
            .sift(text.as_bytes(), |line| lengths.push(line.len()))
            .unwrap();
        (lengths, whole)
    }

    #[test]
    fn lines_come_once_and_in_order() {
        assert_eq!(
            lengths_visited("two\nno\n\none two one\n-one"),
            (vec![3, 11, 4], 20)
        );
    }

    #[test]
    fn a_clue_is_found_across_blocks() {
        for before in BLOCK - 4..=BLOCK {
            assert_eq!(
                lengths_visited(&format!("{}\none\n", "x".repeat(before - 1))).0,
                [3]
            );
        }
    }

    #[test]
    fn a_line_beyond_a_limit_hides_no_other() {
        let filler = |length: usize| "x".repeat(length);
        let (long, too_long) = (filler(2 * MAX_BEFORE_CLUE), filler(MAX_RECORD + BLOCK));
        let text = format!("one{long}\n{long}one\none{too_long}\ntwo\n");
        assert_eq!(
            lengths_visited(&text),
            (vec![long.len() + 3, 3], text.len() as u64)
        );
    }
}
