//! The parts of a file that a report shows.

use mcptend_config::{Document, Literal, Span, Splice};
use mcptend_model::{Region, Replacement, Snippet};
use mcptend_redact::{Masker, outline};

/// Of a longer line, only the finding's own text is shown.
const LONGEST_LINE: usize = 160;
/// Past this, masking the whole value would cost more than showing it is worth.
const LONGEST_VALUE: usize = 4096;

pub(crate) fn region(file: &Document, span: Span) -> Region {
    let (start, end) = (file.position(span.start), file.position(span.end));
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
    let text = &file.text;
    let before =
        text.get(text.ceil_char_boundary(span.start.saturating_sub(LONGEST_LINE))..span.start)?;
    let after = text.get(span.start..text.floor_char_boundary(span.start + LONGEST_VALUE))?;
    let (lead, rest) = (
        before.rsplit('\n').next()?,
        after.split(['\r', '\n']).next()?,
    );
    let own = &rest[..rest.len().min(span.end - span.start)];
    let is_whole = lead.len() + rest.len() < LONGEST_LINE;
    let (lead, rest) = if is_whole {
        (lead.trim_start(), rest)
    } else {
        ("", own)
    };
    let mask = |part: &str| {
        if is_understood {
            masker.text(part)
        } else {
            outline(part)
        }
    };
    let is_meant = |literal: &Literal| {
        span.start < literal.span.end
            && literal.span.start < span.end
            && span.range().len() <= literal.span.range().len() + 2
    };
    let up_to = |part: &str| {
        mask(&file.veiled(
            Span::new(span.start - lead.len(), span.start + part.len()),
            is_meant,
        ))
    };
    let shown = up_to(rest);
    let length = |part: &str| {
        up_to(part)
            .chars()
            .count()
            .min(shown.chars().count())
            .min(LONGEST_LINE)
    };
    let start = length("");
    let end = length(own).max(start);
    let is_safe = is_whole || (is_understood && own.len() == span.end - span.start);
    (is_safe && !shown.is_empty()).then(|| Snippet {
        text: shown.shortened(LONGEST_LINE),
        start,
        end,
    })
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
    let replacement = |splice: &Splice| {
        let (region, text) = (region(file, splice.span), splice.text.clone());
        is_safe(&text).then_some(Replacement {
            region,
            byte_offset: splice.span.start,
            byte_length: splice.span.range().len(),
            text,
        })
    };
    splices
        .iter()
        .map(replacement)
        .collect::<Option<_>>()
        .unwrap_or_default()
}
