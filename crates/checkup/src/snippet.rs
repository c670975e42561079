//! The parts of a file that a report shows.

use mcptend_config::{Document, Literal, Span, Splice};
use mcptend_model::{Region, Replacement, Snippet};
use mcptend_redact::{Masker, outline};

/// Of a longer line, only the finding's own text is shown.
const LONGEST_LINE: usize = 160;
/// Past this, masking the whole value would cost more than showing it is worth.
const LONGEST_VALUE: usize = 4096;

pub(crate) fn region(file: &Document, span: Span) -> Region {
    let start = file.position(span.start);
    let end = file.position(span.end);
    Region {
        line: start.line,
        column: start.column,
        end_line: end.line,
        end_column: end.column,
    }
}

/// `is_understood` if the line belongs to an entry, whose secrets the masker knows.
pub(crate) fn snippet(
    file: &Document,
    span: Span,
    is_understood: bool,
    masker: &Masker,
) -> Option<Snippet> {
    let line = line_around(&file.text, span.start)?;
    let own_end = span.end.min(line.end);
    // The cut through a long line could split a secret, so only a whole value of an entry is shown of one.
    let shown = if line.range().len() < LONGEST_LINE {
        let lead = file.source(Span::new(line.start, span.start)).trim_start();
        Span::new(span.start - lead.len(), line.end)
    } else if is_understood && own_end == span.end {
        span
    } else {
        return None;
    };

    // Every variable's value is hidden, but for the one that the finding is about. Its span may take in two quotes.
    let is_meant = |literal: &Literal| {
        let overlaps = span.start < literal.span.end && literal.span.start < span.end;
        overlaps && span.range().len() <= literal.span.range().len() + 2
    };
    let masked_up_to = |end: usize| {
        let veiled = file.veiled(Span::new(shown.start, end), is_meant);
        if is_understood {
            masker.text(&veiled)
        } else {
            outline(&veiled)
        }
    };
    let text = masked_up_to(shown.end);
    if text.is_empty() {
        return None;
    }
    // Masking changes lengths, so a column is found by masking what lies before it.
    let last_column = text.chars().count().min(LONGEST_LINE);
    let column_of = |offset: usize| masked_up_to(offset).chars().count().min(last_column);
    let start = column_of(span.start);
    Some(Snippet {
        text: text.shortened(LONGEST_LINE),
        start,
        end: column_of(own_end).max(start),
    })
}

/// The line that an offset is in, as far as it could be shown. A whole file may be one line.
fn line_around(text: &str, offset: usize) -> Option<Span> {
    let earliest = text.ceil_char_boundary(offset.saturating_sub(LONGEST_LINE));
    let latest = text.floor_char_boundary(offset + LONGEST_VALUE);
    let before = text.get(earliest..offset)?.rsplit('\n').next()?;
    let after = text.get(offset..latest)?.split(['\r', '\n']).next()?;
    Some(Span::new(offset - before.len(), offset + after.len()))
}

/// None at all if one would show a secret.
pub(crate) fn replacements(
    file: &Document,
    splices: &[Splice],
    masker: &Masker,
) -> Vec<Replacement> {
    // In a file that does not parse, any value may be a secret.
    let is_safe = |text: &str| {
        masker.spares(text) && (file.root().is_some() || !text.contains(char::is_alphanumeric))
    };
    if !splices.iter().all(|splice| is_safe(&splice.text)) {
        return Vec::new();
    }
    let replacement = |splice: &Splice| Replacement {
        region: region(file, splice.span),
        byte_offset: splice.span.start,
        byte_length: splice.span.range().len(),
        text: splice.text.clone(),
    };
    splices.iter().map(replacement).collect()
}
