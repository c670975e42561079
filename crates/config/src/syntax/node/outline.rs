//! Notes where the members of nested objects lie, during the one pass that checks a large JSON file.
//!
//! Claude Code keeps each project's servers under `projects/PATH`, beside that project's history. Without an outline,
//! each of those two levels would take another pass over nearly all of the text.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::syntax::span::Span;

/// How many levels of objects below the top one are outlined.
const LEVELS: u8 = 2;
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

/// How many more members of a file may be outlined. The default allows none.
#[derive(Default)]
pub(super) struct Budget(Cell<usize>);

impl Budget {
    pub fn for_file(text: &str) -> Self {
        Self(Cell::new(text.len() / BYTES_PER_MEMBER))
    }

    fn is_spent(&self) -> bool {
        self.0.get() == 0
    }

    /// Returns whether there was room for one more member.
    fn spend(&self) -> bool {
        let left = self.0.get();
        self.0.set(left.saturating_sub(1));
        left > 0
    }
}

/// Reads the members of an object as spans.
#[derive(Clone, Copy)]
pub(super) struct Outliner<'a> {
    file: &'a str,
    budget: &'a Budget,
    levels_left: u8,
}

impl<'a> Outliner<'a> {
    pub fn new(file: &'a str, budget: &'a Budget) -> Self {
        Self {
            file,
            budget,
            levels_left: LEVELS,
        }
    }

    /// `map` must be reading a slice of the file.
    pub fn next_member<'de, A: MapAccess<'de>>(
        self,
        map: &mut A,
    ) -> Result<Option<MemberOutline>, A::Error> {
        let Some(key) = map.next_key::<&RawValue>()? else {
            return Ok(None);
        };
        let key = Span::of_slice(self.file, key.get());
        let value = match self.object_after(key) {
            Some(object) => map.next_value_seed(object)?,
            None => ValueOutline {
                span: Span::of_slice(self.file, map.next_value::<&RawValue>()?.get()),
                members: None,
            },
        };
        Ok(Some(MemberOutline { key, value }))
    }

    /// The value of `key`, if it is an object that is to be outlined. serde does not tell where a value that it visits
    /// starts, so this looks at the text.
    fn object_after(self, key: Span) -> Option<Object<'a>> {
        if self.levels_left == 0 || self.budget.is_spent() {
            return None;
        }
        let after_colon = self.file[key.end..].trim_ascii_start().strip_prefix(':')?;
        let value = after_colon.trim_ascii_start();
        if !value.starts_with('{') {
            return None;
        }
        Some(Object {
            start: self.file.len() - value.len(),
            outliner: Self {
                levels_left: self.levels_left - 1,
                ..self
            },
        })
    }
}

/// An object that serde is about to read.
struct Object<'a> {
    /// The offset of its opening brace.
    start: usize,
    outliner: Outliner<'a>,
}

impl<'de> DeserializeSeed<'de> for Object<'_> {
    type Value = ValueOutline;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<ValueOutline, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Object<'_> {
    type Value = ValueOutline;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<ValueOutline, A::Error> {
        let Outliner { file, budget, .. } = self.outliner;
        let mut members = Vec::new();
        let mut is_complete = true;
        let mut content_end = self.start + 1;
        while let Some(member) = self.outliner.next_member(&mut map)? {
            content_end = member.value.span.end;
            if budget.spend() {
                members.push(member);
            } else {
                is_complete = false;
            }
        }
        let closing_brace = file.len() - file[content_end..].trim_ascii_start().len();
        Ok(ValueOutline {
            span: Span::new(self.start, closing_brace + 1),
            members: is_complete.then(|| members.into()),
        })
    }
}
