use crate::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub span: Span,
    pub text: String,
}

impl Splice {
    pub(super) fn insert(at: usize, text: impl Into<String>) -> Self {
        Self {
            span: Span::at(at),
            text: text.into(),
        }
    }

    pub(super) fn delete(span: Span) -> Self {
        Self {
            span,
            text: String::new(),
        }
    }
}

/// Splices of one text, in order and apart from one another.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Patch(Vec<Splice>);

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
    pub(super) fn then(&mut self, original: &str, mut splices: Vec<Splice>) {
        splices.sort_by_key(|splice| (splice.span.start, splice.span.end));
        splices
            .into_iter()
            .rev()
            .for_each(|splice| self.absorb(original, splice));
    }

    fn absorb(&mut self, original: &str, new: Splice) {
        let growth =
            |splice: &Splice| splice.text.len() as isize - splice.span.range().len() as isize;
        let (mut first, mut shift) = (0, 0);
        while let Some(old) = self
            .0
            .get(first)
            .filter(|old| old.span.end.saturating_add_signed(shift + growth(old)) < new.span.start)
        {
            (first, shift) = (first + 1, shift + growth(old));
        }
        let (mut after, mut shift_after) = (first, shift);
        while let Some(old) = self
            .0
            .get(after)
            .filter(|old| old.span.start.saturating_add_signed(shift_after) <= new.span.end)
        {
            (after, shift_after) = (after + 1, shift_after + growth(old));
        }
        let touched = &self.0[first..after];
        let start = touched
            .first()
            .map_or(usize::MAX, |old| old.span.start)
            .min(new.span.start.saturating_add_signed(-shift));
        let end = touched
            .last()
            .map_or(0, |old| old.span.end)
            .max(new.span.end.saturating_add_signed(-shift_after));
        let mut text = splice_all(original, Span::new(start, end), touched);
        let patched_start = start.saturating_add_signed(shift);
        text.replace_range(
            new.span.start - patched_start..new.span.end - patched_start,
            &new.text,
        );
        self.0.splice(
            first..after,
            [Splice {
                span: Span::new(start, end),
                text,
            }],
        );
    }
}

fn splice_all(text: &str, within: Span, splices: &[Splice]) -> String {
    let (mut spliced, mut copied_to) = (String::new(), within.start);
    for splice in splices {
        spliced.push_str(&text[copied_to..splice.span.start]);
        spliced.push_str(&splice.text);
        copied_to = splice.span.end;
    }
    spliced + &text[copied_to..within.end]
}
