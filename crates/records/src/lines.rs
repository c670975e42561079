//! Finds the few lines of a long file that are worth parsing.

use std::io::{self, Read};

use memchr::memmem::Finder;
use memchr::{memchr, memrchr};

use crate::source::MAX_RECORD;

/// Small enough to stay in the processor's cache between the read and the search.
const BLOCK: usize = 128 << 10;
/// A line that shows no marker this early is not held any longer. Pasted images would otherwise set the memory in use.
const MAX_BEFORE_MARKER: usize = 1 << 20;
/// What has not come within so many bytes will never come.
const LONGEST_WAIT: u64 = 1 << 20;

/// What a visitor wants after the line that it has just been shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Next {
    Marked,
    /// It waits for a line that may have no marker.
    Any,
}

/// Searches whole blocks for the markers, and looks for the ends of lines only around a hit.
pub struct LineFilter {
    markers: Vec<Finder<'static>>,
    /// Kept from one file to the next.
    buffer: Vec<u8>,
}

impl LineFilter {
    /// With no markers, every line is visited.
    pub fn new(markers: &[&'static str]) -> Self {
        Self {
            markers: markers.iter().map(|marker| Finder::new(*marker)).collect(),
            buffer: Vec::new(),
        }
    }

    /// Visits each line that holds a marker, and returns the offset from which to go on later. That is the end of the
    /// whole lines, or the line since which the visitor waits. A last line without its end is visited too, since it may
    /// never get one.
    pub fn for_each_match(
        &mut self,
        mut input: impl Read,
        mut visit: impl FnMut(&[u8]) -> Next,
    ) -> io::Result<u64> {
        let mut bytes_read = 0;
        let mut bytes_in_whole_lines = 0;
        let mut waiting_since = None;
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
                is_dropping =
                    is_dropping || self.should_drop(held, filled, waiting_since.is_some());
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
            let offset = bytes_read - (filled - start) as u64;
            self.visit_matches(
                &self.buffer[start..end],
                offset,
                &mut waiting_since,
                &mut visit,
            );

            self.buffer.copy_within(end..filled, 0);
            held = filled - end;
            is_dropping = false;
            bytes_in_whole_lines = bytes_read - held as u64;
        }
        self.visit_matches(
            &self.buffer[..held],
            bytes_in_whole_lines,
            &mut waiting_since,
            &mut visit,
        );
        match waiting_since {
            Some(offset) if bytes_read - offset < LONGEST_WAIT => Ok(offset),
            _ => Ok(bytes_in_whole_lines),
        }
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
    fn should_drop(&self, held: usize, filled: usize, is_awaited: bool) -> bool {
        if filled > MAX_RECORD {
            return true;
        }
        // A long line is searched once, at the moment that it passes the limit.
        let has_just_passed_limit = (held..filled).contains(&MAX_BEFORE_MARKER);
        has_just_passed_limit && !is_awaited && !self.has_marker(&self.buffer[..filled])
    }

    fn has_marker(&self, text: &[u8]) -> bool {
        self.markers
            .iter()
            .any(|marker| marker.find(text).is_some())
    }

    /// Visits the wanted lines of `text`, which lies at `offset` in its file, in order and once each.
    fn visit_matches(
        &self,
        text: &[u8],
        offset: u64,
        waiting_since: &mut Option<u64>,
        visit: &mut impl FnMut(&[u8]) -> Next,
    ) {
        let find = |marker: &Finder, from: usize| Some(from + marker.find(&text[from..])?);
        let mut next_hits: Vec<Option<usize>> =
            self.markers.iter().map(|marker| find(marker, 0)).collect();
        let mut start = 0;
        while start < text.len() {
            if waiting_since.is_none() && !self.markers.is_empty() {
                for (hit, marker) in next_hits.iter_mut().zip(&self.markers) {
                    if hit.is_some_and(|hit| hit < start) {
                        *hit = find(marker, start);
                    }
                }
                let Some(&hit) = next_hits.iter().flatten().min() else {
                    return;
                };
                start = memrchr(b'\n', &text[..hit]).map_or(0, |newline| newline + 1);
            }
            let end = memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length);
            *waiting_since = match visit(&text[start..end]) {
                Next::Marked => None,
                Next::Any => waiting_since.or(Some(offset + start as u64)),
            };
            start = end + 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lengths_visited(text: &str) -> (Vec<usize>, u64) {
        let mut lengths = Vec::new();
        let whole = LineFilter::new(&["one", "two"])
            .for_each_match(text.as_bytes(), |line| {
                lengths.push(line.len());
                if line.ends_with(b"?") {
                    Next::Any
                } else {
                    Next::Marked
                }
            })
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
    fn a_visitor_that_waits_sees_every_line_and_is_taken_up_where_it_began() {
        assert_eq!(lengths_visited("one?\nno?\nyes\nno\n"), (vec![4, 3, 3], 16));
        assert_eq!(lengths_visited("no\none?\nno?\n"), (vec![4, 3], 3));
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
