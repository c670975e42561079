//! Notes where the members of nested objects lie, during the one pass that checks a large JSON file.
//!
//! Claude Code keeps each project's servers under `projects/PATH`, beside that project's history. Without an outline,
//! each of those two levels would take another pass over nearly all of the text.

use std::sync::Arc;

use jiter::Jiter;
use serde::de::IgnoredAny;

use crate::syntax::span::Span;

/// How many levels of objects below the top one are outlined.
pub(super) const LEVELS: u8 = 2;
/// A file gets one outlined member for this many of its bytes, so that outlines stay small beside the text.
const BYTES_PER_MEMBER: usize = 512;

/// The members of one object.
pub(super) type Outline = Arc<[MemberOutline]>;

pub(super) struct MemberOutline {
    /// With its quotes.
    pub key: Span,
    pub value: ValueOutline,
}

#[derive(Clone)]
pub(super) struct ValueOutline {
    pub span: Span,
    /// `None` if it is no object, lies too deep, or had too many members.
    pub members: Option<Outline>,
}

/// Why a large file cannot be read.
#[derive(Debug)]
pub(crate) enum Refusal {
    NotJson,
    TooManyKeys,
}

/// Steps through a file's text, and checks all that it passes.
pub(super) struct Outliner<'a> {
    file: &'a str,
    /// It never rests on white space.
    offset: usize,
    /// How many more members may be outlined.
    budget: usize,
}

impl<'a> Outliner<'a> {
    pub fn new(file: &'a str, offset: usize) -> Self {
        let mut outliner = Self {
            file,
            offset,
            budget: file.len() / BYTES_PER_MEMBER,
        };
        outliner.move_to(offset);
        outliner
    }

    pub fn is_at(&self, character: char) -> bool {
        self.file[self.offset..].starts_with(character)
    }

    pub fn is_at_end(&self) -> bool {
        self.offset == self.file.len()
    }

    /// Passes the object or list that starts here. `read_part` passes one of its members or items.
    pub fn each_part(
        &mut self,
        mut read_part: impl FnMut(&mut Self) -> Result<(), Refusal>,
    ) -> Result<Span, Refusal> {
        let start = self.offset;
        let closing = if self.is_at('{') { '}' } else { ']' };
        self.move_to(start + 1);
        if !self.is_at(closing) {
            read_part(self)?;
            while !self.is_at(closing) {
                self.expect(',')?;
                read_part(self)?;
            }
        }
        let end = self.offset + 1;
        self.move_to(end);
        Ok(Span::new(start, end))
    }

    /// `levels` is how many levels of objects in its value are outlined.
    pub fn member(&mut self, levels: u8) -> Result<MemberOutline, Refusal> {
        if !self.is_at('"') {
            return Err(Refusal::NotJson);
        }
        let key = self.skip_value()?;
        self.expect(':')?;
        let value = self.value(levels)?;
        Ok(MemberOutline { key, value })
    }

    pub fn value(&mut self, levels: u8) -> Result<ValueOutline, Refusal> {
        if levels == 0 || self.budget == 0 || !self.is_at('{') {
            return Ok(ValueOutline {
                span: self.skip_value()?,
                members: None,
            });
        }
        let mut members = Vec::new();
        let mut is_complete = true;
        let span = self.each_part(|outliner| {
            let member = outliner.member(levels - 1)?;
            if outliner.budget > 0 {
                outliner.budget -= 1;
                members.push(member);
            } else {
                is_complete = false;
            }
            Ok(())
        })?;
        Ok(ValueOutline {
            span,
            members: is_complete.then(|| members.into()),
        })
    }

    fn skip_value(&mut self) -> Result<Span, Refusal> {
        let start = self.offset;
        let end = start + length_of_value(&self.file[start..])?;
        self.move_to(end);
        Ok(Span::new(start, end))
    }

    fn expect(&mut self, punctuation: char) -> Result<(), Refusal> {
        if !self.is_at(punctuation) {
            return Err(Refusal::NotJson);
        }
        self.move_to(self.offset + 1);
        Ok(())
    }

    fn move_to(&mut self, offset: usize) {
        let rest = self.file[offset..].trim_start_matches([' ', '\t', '\n', '\r']);
        self.offset = self.file.len() - rest.len();
    }
}

/// Checks the value at the start of `text`.
///
/// jiter is twice as fast as serde_json, but refuses two things that JavaScript writes: half of a surrogate pair, and
/// more than 200 levels. So serde_json has the last word.
fn length_of_value(text: &str) -> Result<usize, Refusal> {
    let mut jiter = Jiter::new(text.as_bytes());
    if jiter.next_skip().is_ok() {
        return Ok(jiter.current_index());
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => Ok(values.byte_offset()),
        _ => Err(Refusal::NotJson),
    }
}
