//! The layout of a text, which an edit imitates.

use super::Splice;
use crate::Span;

pub(super) fn newline(text: &str) -> &'static str {
    if text
        .split_once('\n')
        .is_some_and(|(first, _)| first.ends_with('\r'))
    {
        "\r\n"
    } else {
        "\n"
    }
}

/// The part of the line before `offset`.
pub(super) fn lead(text: &str, offset: usize) -> &str {
    text[..offset]
        .rsplit('\n')
        .next()
        .unwrap_or("")
        .trim_start_matches('\u{feff}')
}

pub(super) fn indent(text: &str, offset: usize) -> &str {
    let lead = lead(text, offset);
    &lead[..lead.len() - lead.trim_start().len()]
}

pub(super) fn starts_line(text: &str, offset: usize) -> bool {
    lead(text, offset).trim().is_empty()
}

/// Where the line ends, before its line break.
pub(super) fn line_end(text: &str, offset: usize) -> usize {
    offset
        + text[offset..]
            .find(['\r', '\n'])
            .unwrap_or(text.len() - offset)
}

/// Adds lines after the one that holds `offset`.
pub(super) fn insert_lines_after(text: &str, offset: usize, lines: &str) -> Splice {
    Splice::insert(
        line_end(text, offset),
        format!("\n{lines}").replace('\n', newline(text)),
    )
}

/// Adds lines at the end, leaving the text with a line break.
pub(super) fn append_lines(text: &str, lines: &str) -> Splice {
    let gap = if lead(text, text.len()).is_empty() {
        ""
    } else {
        "\n"
    };
    Splice::insert(
        text.len(),
        format!("{gap}{lines}\n").replace('\n', newline(text)),
    )
}

/// Removes a span, and its lines too if nothing else is on them. A comment beside it stays.
pub(super) fn remove(text: &str, span: Span) -> Splice {
    let rest = &text[span.end..line_end(text, span.end)];
    let end = span.end + rest.len() - rest.trim_start().len();
    match (starts_line(text, span.start), rest.trim().is_empty()) {
        (true, true) => Splice::delete(Span::new(
            span.start - lead(text, span.start).len(),
            text[end..].find('\n').map_or(text.len(), |at| end + at + 1),
        )),
        (true, false) => Splice::delete(Span::new(span.start, end)),
        (false, _) => Splice::delete(span),
    }
}
