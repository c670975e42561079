//! The layout of a text, which an edit imitates.

use super::patch::Splice;
use crate::syntax::Span;

/// The text's line break, going by its first line.
pub(super) fn newline(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((first_line, _)) if first_line.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// Gives `lines`, which are joined by `\n`, the line breaks of `text`.
pub(super) fn with_newlines_of(text: &str, lines: &str) -> String {
    lines.replace('\n', newline(text))
}

/// The part of the line before `offset`.
pub(super) fn line_prefix(text: &str, offset: usize) -> &str {
    let line_start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    text[line_start..offset].trim_start_matches('\u{feff}')
}

/// The indentation of the line that holds `offset`.
pub(super) fn indent(text: &str, offset: usize) -> &str {
    leading_space(line_prefix(text, offset))
}

fn leading_space(text: &str) -> &str {
    &text[..text.len() - text.trim_start().len()]
}

/// Whether there is only white space before `offset` on its line.
pub(super) fn starts_line(text: &str, offset: usize) -> bool {
    line_prefix(text, offset).trim().is_empty()
}

/// Where the line ends, before its line break.
pub(super) fn line_end(text: &str, offset: usize) -> usize {
    match text[offset..].find(['\r', '\n']) {
        Some(distance) => offset + distance,
        None => text.len(),
    }
}

fn next_line_start(text: &str, offset: usize) -> usize {
    match text[offset..].find('\n') {
        Some(distance) => offset + distance + 1,
        None => text.len(),
    }
}

/// Adds lines after the one that holds `offset`.
pub(super) fn insert_lines_after(text: &str, offset: usize, lines: &str) -> Splice {
    let lines = with_newlines_of(text, &format!("\n{lines}"));
    Splice::insert(line_end(text, offset), lines)
}

/// Adds lines at the end, leaving the text with a line break.
pub(super) fn append_lines(text: &str, lines: &str) -> Splice {
    let is_last_line_open = !line_prefix(text, text.len()).is_empty();
    let gap = if is_last_line_open { "\n" } else { "" };
    let lines = with_newlines_of(text, &format!("{gap}{lines}\n"));
    Splice::insert(text.len(), lines)
}

/// Widens a deletion of whole lines by the empty line above it, if there is one.
pub(super) fn with_gap_above(text: &str, deletion: Splice) -> Splice {
    let Span { start, end } = deletion.span;
    match without_line_break(&text[..start]) {
        Some(above) if above.ends_with('\n') => Splice::delete(Span::new(above.len(), end)),
        _ => deletion,
    }
}

/// Joins the deletions that touch, which are in the order of the text. A text that had no final line break gains none.
pub(super) fn closed_up(text: &str, deletions: Vec<Splice>) -> Vec<Splice> {
    let mut spans: Vec<Span> = Vec::new();
    for Splice { span, .. } in deletions {
        match spans.last_mut() {
            Some(last) if last.end >= span.start => last.end = span.end,
            _ => spans.push(span),
        }
    }
    if let Some(last) = spans.last_mut()
        && last.end == text.len()
        && !text.ends_with('\n')
        && let Some(above) = without_line_break(&text[..last.start])
    {
        last.start = above.len();
    }
    spans.into_iter().map(Splice::delete).collect()
}

fn without_line_break(text: &str) -> Option<&str> {
    text.strip_suffix("\r\n").or(text.strip_suffix('\n'))
}

/// Removes a span, and its lines too if nothing else is on them. A comment beside it stays.
pub(super) fn remove(text: &str, span: Span) -> Splice {
    if !starts_line(text, span.start) {
        return Splice::delete(span);
    }
    let rest_of_line = &text[span.end..line_end(text, span.end)];
    if rest_of_line.trim().is_empty() {
        let line_start = span.start - line_prefix(text, span.start).len();
        return Splice::delete(Span::new(line_start, next_line_start(text, span.end)));
    }
    // What follows moves up to where the span started.
    let end = span.end + leading_space(rest_of_line).len();
    Splice::delete(Span::new(span.start, end))
}
