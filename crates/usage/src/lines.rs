//! Finds the few lines of a long file that are worth parsing.

use std::io::{self, Read};

use memchr::memmem::Finder;
use memchr::{memchr, memrchr};

use crate::source::MAX_RECORD;

/// Small enough to stay in the processor's cache between the read and the search.
const BLOCK: usize = 128 << 10;
/// A line that shows no marker this early is not held any longer. Pasted images would otherwise set the memory in use.
const MAX_BEFORE_MARKER: usize = 1 << 20;

/// Searches whole blocks for the markers, and looks for the ends of lines only around a hit.
pub struct LineFilter {
    markers: Vec<Finder<'static>>,
    /// Kept from one file to the next.
    buffer: Vec<u8>,
}

impl LineFilter {
    pub fn new(markers: &[&'static str]) -> Self {
        Self {
            markers: markers.iter().map(|marker| Finder::new(*marker)).collect(),
            buffer: Vec::new(),
        }
    }

    /// Visits each line that holds a marker, and returns how many bytes the whole lines took. A last line without its
    /// end is visited too, since it may never get one.
    pub fn for_each_match(
        &mut self,
        mut input: impl Read,
        mut visit: impl FnMut(&[u8]),
    ) -> io::Result<u64> {
        let mut bytes_read = 0;
        let mut bytes_in_whole_lines = 0;
        // The buffer begins with `held` bytes of an unfinished line, unless that line is being dropped.
        let mut held = 0;
        let mut is_dropping = false;
        loop {
            let fresh = self.read_block(&mut input, held)?;
            if fresh == 0 {
                break;
            }
            bytes_read += fresh as u64;
            let filled = held + fresh;

            let Some(last_newline) = memrchr(b'\n', &self.buffer[held..filled]) else {
                // The unfinished line goes on beyond this block.
                is_dropping = is_dropping || self.should_drop(held, filled);
                held = if is_dropping { 0 } else { filled };
                continue;
            };

            let end = held + last_newline + 1;
            let start = if is_dropping {
                // Skips what is left of the dropped line.
                memchr(b'\n', &self.buffer).unwrap_or(end)
            } else {
                0
            };
            self.visit_matches(&self.buffer[start..end], &mut visit);

            self.buffer.copy_within(end..filled, 0);
            held = filled - end;
            is_dropping = false;
            bytes_in_whole_lines = bytes_read - held as u64;
        }
        self.visit_matches(&self.buffer[..held], &mut visit);
        Ok(bytes_in_whole_lines)
    }

    /// Reads into the buffer from `start` on, and returns how many bytes came. That is 0 at the end of the input.
    fn read_block(&mut self, input: &mut impl Read, start: usize) -> io::Result<usize> {
        let end = start + BLOCK;
        if self.buffer.len() < end {
            self.buffer.resize(end, 0);
        }
        loop {
            match input.read(&mut self.buffer[start..end]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                outcome => return outcome,
            }
        }
    }

    /// Whether to give up an unfinished line that has just grown from `held` bytes to `filled`.
    fn should_drop(&self, held: usize, filled: usize) -> bool {
        if filled > MAX_RECORD {
            return true;
        }
        // A long line is searched once, at the moment that it passes the limit.
        let has_just_passed_limit = (held..filled).contains(&MAX_BEFORE_MARKER);
        has_just_passed_limit && !self.has_marker(&self.buffer[..filled])
    }

    fn has_marker(&self, text: &[u8]) -> bool {
        self.markers
            .iter()
            .any(|marker| marker.find(text).is_some())
    }

    /// Visits the lines of `text` that hold a marker, in order and once each.
    fn visit_matches(&self, text: &[u8], visit: &mut impl FnMut(&[u8])) {
        let mut lines = Vec::new();
        for marker in &self.markers {
            // Each search begins at the end of the last line that was found.
            let mut end = 0;
            while let Some(distance) = marker.find(&text[end..]) {
                let hit = end + distance;
                let start = memrchr(b'\n', &text[..hit]).map_or(0, |newline| newline + 1);
                end = memchr(b'\n', &text[hit..]).map_or(text.len(), |length| hit + length);
                lines.push((start, end));
            }
        }
        lines.sort_unstable();
        lines.dedup();
        for (start, end) in lines {
            visit(&text[start..end]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lengths_visited(text: &str) -> (Vec<usize>, u64) {
        let mut lengths = Vec::new();
        let whole = LineFilter::new(&["one", "two"])
            .for_each_match(text.as_bytes(), |line| lengths.push(line.len()))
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
    fn a_marker_is_found_across_blocks() {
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
        let long = filler(2 * MAX_BEFORE_MARKER);
        let too_long = filler(MAX_RECORD + BLOCK);
        let text = format!("one{long}\n{long}one\none{too_long}\ntwo\n");
        assert_eq!(
            lengths_visited(&text),
            (vec![long.len() + 3, 3], text.len() as u64)
        );
    }
}
