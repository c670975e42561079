//! Changes to a text by its bytes, and the merging of several rounds of them into one.

use crate::syntax::Span;

/// Replaces the text of a span.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub span: Span,
    pub text: String,
}

impl Splice {
    pub(super) fn replace(span: Span, text: impl Into<String>) -> Self {
        Self {
            span,
            text: text.into(),
        }
    }

    pub(super) fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::replace(Span::at(at), text)
    }

    pub(super) fn delete(span: Span) -> Self {
        Self::replace(span, "")
    }

    /// How many bytes longer it makes the text.
    fn growth(&self) -> isize {
        self.text.len() as isize - self.span.range().len() as isize
    }
}

/// Splices of one text, in order and apart from one another. Their spans count in the original text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Patch(Vec<Splice>);

/// A place between two splices of a patch.
#[derive(Clone, Copy, Default)]
struct Cursor {
    /// That of the next splice.
    index: usize,
    /// How far the splices before it have moved the text.
    shift: isize,
}

impl Cursor {
    fn pass(&mut self, splice: &Splice) {
        self.index += 1;
        self.shift += splice.growth();
    }

    fn to_patched(self, original_offset: usize) -> usize {
        original_offset.saturating_add_signed(self.shift)
    }

    fn to_original(self, patched_offset: usize) -> usize {
        patched_offset.saturating_add_signed(-self.shift)
    }
}

impl Patch {
    pub fn splices(&self) -> &[Splice] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(&self, text: &str) -> String {
        splice_all(text, Span::new(0, text.len()), &self.0)
    }

    /// Adds splices whose spans count in the text as patched so far. They must not overlap.
    pub(super) fn add(&mut self, original: &str, mut splices: Vec<Splice>) {
        splices.sort_by_key(|splice| (splice.span.start, splice.span.end));
        // The last goes first, so that the spans of the others stay true.
        for splice in splices.into_iter().rev() {
            self.merge(original, splice);
        }
    }

    /// Replaces the splices that `new` touches by one that does their work and its own.
    fn merge(&mut self, original: &str, new: Splice) {
        let (before, after) = self.around(new.span);
        let touched = &self.0[before.index..after.index];

        let mut span = Span::new(
            before.to_original(new.span.start),
            after.to_original(new.span.end),
        );
        if let Some(first) = touched.first() {
            span.start = span.start.min(first.span.start);
        }
        if let Some(last) = touched.last() {
            span.end = span.end.max(last.span.end);
        }

        let mut text = splice_all(original, span, touched);
        let text_start = before.to_patched(span.start);
        let replaced = new.span.start - text_start..new.span.end - text_start;
        text.replace_range(replaced, &new.text);
        self.0
            .splice(before.index..after.index, [Splice { span, text }]);
    }

    /// The places before and after the splices that touch a span of the patched text.
    fn around(&self, span: Span) -> (Cursor, Cursor) {
        let mut before = Cursor::default();
        for splice in &self.0 {
            let patched_end = before.to_patched(splice.span.start) + splice.text.len();
            if patched_end >= span.start {
                break;
            }
            before.pass(splice);
        }
        let mut after = before;
        for splice in &self.0[before.index..] {
            if after.to_patched(splice.span.start) > span.end {
                break;
            }
            after.pass(splice);
        }
        (before, after)
    }
}

/// The part of `text` that is `within` a span, after the splices, all of which lie in that span.
fn splice_all(text: &str, within: Span, splices: &[Splice]) -> String {
    let mut spliced = String::new();
    let mut copied_to = within.start;
    for splice in splices {
        spliced.push_str(&text[copied_to..splice.span.start]);
        spliced.push_str(&splice.text);
        copied_to = splice.span.end;
    }
    spliced.push_str(&text[copied_to..within.end]);
    spliced
}
