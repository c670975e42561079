//! Turns an offset in bytes into a line and a column.

use memchr::memchr_iter;

use super::format::BYTE_ORDER_MARK;

/// The bytes from one landmark to the next.
const LANDMARK_SPACING: usize = 512;

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    /// The position at the end of a text that starts at this one.
    fn after(self, text: &str) -> Self {
        match text.rsplit_once('\n') {
            Some((lines, last_line)) => Self {
                line: self.line + 1 + memchr_iter(b'\n', lines.as_bytes()).count(),
                column: 1 + last_line.chars().count(),
            },
            None => Self {
                line: self.line,
                column: self.column + text.trim_start_matches(BYTE_ORDER_MARK).chars().count(),
            },
        }
    }
}

/// Known positions at even distances, so that finding any other costs the same in a text of any size or shape.
pub(super) struct Landmarks(Vec<Landmark>);

struct Landmark {
    offset: usize,
    position: Position,
}

impl Landmarks {
    pub fn of(text: &str) -> Self {
        let mut offset = 0;
        let mut position = Position { line: 1, column: 1 };
        let mut landmarks = vec![Landmark { offset, position }];
        while offset < text.len() {
            let next = text.ceil_char_boundary(offset + LANDMARK_SPACING);
            position = position.after(&text[offset..next]);
            offset = next;
            landmarks.push(Landmark { offset, position });
        }
        Self(landmarks)
    }

    /// `text` is the one that the landmarks were made of.
    pub fn position(&self, text: &str, offset: usize) -> Position {
        let passed = self.0.partition_point(|landmark| landmark.offset <= offset);
        let nearest = &self.0[passed - 1];
        let between = text.get(nearest.offset..offset).unwrap_or("");
        nearest.position.after(between)
    }
}
