//! Names the slip behind a JSON parser's complaint, and mends it where there is only one way.

use mcptend_config::{Document, Edit, Keys, Span, SyntaxError};

use super::slip::Slip;
use crate::pattern::pattern;

pub(super) fn identify(file: &Document, error: &SyntaxError) -> Slip {
    let at = error.span.start;
    wrong_character(&file.text, at).unwrap_or_else(|| from_complaint(file, at, &error.message))
}

/// A character at `at` that looks like one which JSON needs.
fn wrong_character(text: &str, at: usize) -> Option<Slip> {
    let slip = match text[at..].chars().next()? {
        '“' | '”' => Slip::new(
            "it has curly quotes where JSON needs straight ones",
            "replace them with \"",
        )
        .mended_by(replace_from(text, at, &['“', '”'], "\"")),
        '\u{a0}' => Slip::new(
            "it has non-breaking spaces, as text copied from a web page may",
            "replace them with ordinary spaces",
        )
        .mended_by(replace_from(text, at, &['\u{a0}'], " ")),
        '\'' => Slip::new(
            "it has single quotes where JSON needs double ones",
            "replace them with \"",
        ),
        '.' | '…' => Slip::new(
            "it has the dots (an ellipsis) that stand for more text in an example",
            "remove them",
        ),

        '#' => Slip::new("it has a comment that starts with #", "remove that comment"),
        '=' if text[..at].trim_end().ends_with('"') => {
            Slip::new("it has = where a colon belongs", "write a colon")
        }
        '<' if text[at..].starts_with("<<<<<<<") => Slip::new(
            "it has the markers of a merge conflict",
            "resolve the conflict",
        ),
        ':' if text.trim_start().starts_with('"') => Slip::new(
            "the outer braces are missing",
            "put { before it and } after it",
        ),
        _ if pattern!(r"^(?:True|False|None)\b").is_match(&text[at..]) => Slip::new(
            "it has Python's True, False or None",
            "write true, false or null, in lower case",
        ),
        letter if letter.is_alphabetic() && text[..at].ends_with('"') => Slip::new(
            "a quote inside a string ends it too early",
            "escape each inner quote with a backslash",
        ),
        letter
            if letter.is_alphabetic() && text[..at].trim_end().ends_with(['{', ',', ':', '[']) =>
        {
            Slip::new("a key or a text has no quotes", "put it in double quotes")
        }
        _ => return None,
    };
    Some(slip)
}

fn from_complaint(file: &Document, at: usize, complaint: &str) -> Slip {
    let rest = &file.text[at..];
    if complaint.contains("more than one") {
        return text_after_the_end(file, at);
    }
    if complaint == "expected comma" && rest.trim_start().starts_with(['"', '{']) {
        let comma = Edit::text(Span::at(at), ",");
        return Slip::new("a comma is missing", "add the comma").mended_by(vec![comma]);
    }
    if complaint.contains("escape") && rest.starts_with('\\') {
        let slip = Slip::new(
            "a single backslash, as in a Windows path, starts an escape",
            "double each backslash",
        );
        return slip.mended_by(double_backslashes(&file.text, at));
    }
    if complaint.starts_with("unterminated") {
        return Slip::new(
            "a bracket or quote that opens here is never closed",
            "add the closing one",
        );
    }
    if complaint.contains("control character") {
        return Slip::new(
            "a string runs over a line break or holds a tab",
            "close the string, or write \\n or \\t",
        );
    }
    if complaint.contains("depth") {
        return Slip::new(
            "it is nested more than 512 levels deep",
            "restore the file from a backup",
        );
    }
    Slip::new(complaint, "correct the text at that place")
}

fn text_after_the_end(file: &Document, at: usize) -> Slip {
    if file.text[at..].starts_with('{') {
        let slip = Slip::new(
            "a second object follows the first",
            "merge its servers into the first object",
        );
        return slip.mended_by(merge_objects(file, at));
    }
    Slip::new(
        "text follows the end of the outermost object",
        "remove it, or the closing brace that comes too early",
    )
}

/// Replaces each of the `wrong` characters from `at` to the end of the text.
fn replace_from(text: &str, at: usize, wrong: &[char], right: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (offset, found) in text[at..].match_indices(wrong) {
        let start = at + offset;
        edits.push(Edit::text(Span::new(start, start + found.len()), right));
    }
    edits
}

/// Doubles every lone backslash of the string around `at`, since `\n` in `C:\new\app` is no line break either.
fn double_backslashes(text: &str, at: usize) -> Option<Vec<Edit>> {
    let start = text[..at].rfind('"')? + 1;
    let end = at + text[at..].find('"')?;
    let string = &text[start..end];
    let mut edits = Vec::new();
    for (offset, _) in string.match_indices('\\') {
        let is_paired = string[..offset].ends_with('\\') || string[offset + 1..].starts_with('\\');
        if !is_paired {
            edits.push(Edit::text(Span::at(start + offset), "\\"));
        }
    }
    Some(edits)
}

/// Moves the servers of a second object into the first. `None` if the two share a server, or a comment would be lost.
fn merge_objects(file: &Document, second_start: usize) -> Option<Vec<Edit>> {
    let (first_text, second_text) = file.text.split_at(second_start);
    let first = file.with_text(first_text.into());
    let second = file.with_text(second_text.into());
    if !second.extensions.is_empty() {
        return None;
    }

    let second_span = Span::new(end_of_last_line(first_text), file.text.len());
    let mut edits = vec![Edit::text(second_span, "")];
    for container in second.root()?.members() {
        let existing = first.root()?.get(&container.key);
        if !container.node.is_map() || existing.is_some_and(|node| !node.is_map()) {
            return None;
        }
        for server in container.node.members() {
            if existing.is_some_and(|servers| servers.get(&server.key).is_some()) {
                return None;
            }
            let keys = Keys::from_iter([&*container.key, &*server.key]);
            edits.push(Edit::Set(keys, server.node.to_json()));
        }
    }
    Some(edits)
}

/// Where the last line that is not blank ends, after its line break if it has one.
fn end_of_last_line(text: &str) -> usize {
    let end = text.trim_end().len();
    match text[end..].find('\n') {
        Some(line_break) => end + line_break + 1,
        None => end,
    }
}
