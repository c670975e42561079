//! Names the slip behind a JSON parser's complaint, and mends it where there is only one way.

use mcptend_config::{Document, Edit, Node, Span, SyntaxError};

pub(super) struct Slip {
    pub what: String,
    pub cure: String,
    pub edits: Option<Vec<Edit>>,
}

pub(super) fn identify(file: &Document, error: &SyntaxError) -> Slip {
    let at = error.span.start;
    let (before, after) = file.text.split_at(at);
    let slip = |what: &str, cure: &str, edits| Slip {
        what: what.into(),
        cure: cure.into(),
        edits,
    };
    let replace_all = |wrong: &[char], right: &str| {
        let edits = after.match_indices(wrong).map(|(start, found)| {
            Edit::text(Span::new(at + start, at + start + found.len()), right)
        });
        Some(edits.collect())
    };
    match (after.chars().next(), error.message.as_str()) {
        (Some('“' | '”'), _) => slip(
            "it has curly quotes where JSON needs straight ones",
            "replace them with \"",
            replace_all(&['“', '”'], "\""),
        ),
        (Some('\u{a0}'), _) => slip(
            "it has non-breaking spaces, as text copied from a web page may",
            "replace them with ordinary spaces",
            replace_all(&['\u{a0}'], " "),
        ),
        (Some('\''), _) => slip(
            "it has single quotes where JSON needs double ones",
            "replace them with \"",
            None,
        ),
        (Some('{'), message) if message.contains("more than one") => slip(
            "a second object follows the first",
            "merge its servers into the first object",
            merge(file, at),
        ),
        (_, message) if message.contains("more than one") => slip(
            "text follows the end of the outermost object",
            "remove it, or the closing brace that comes too early",
            None,
        ),
        (_, "expected comma") if after.trim_start().starts_with(['"', '{']) => slip(
            "a comma is missing",
            "add the comma",
            Some(vec![Edit::text(Span::at(at), ",")]),
        ),
        (Some('\\'), message) if message.contains("escape") => slip(
            "a single backslash, as in a Windows path, starts an escape",
            "double each backslash",
            double_backslashes(before, after),
        ),
        (_, message) if message.starts_with("unterminated") => slip(
            "a bracket or quote that opens here is never closed",
            "add the closing one",
            None,
        ),
        (_, message) if message.contains("control character") => slip(
            "a string runs over a line break or holds a tab",
            "close the string, or write \\n or \\t",
            None,
        ),
        (_, message) if message.contains("depth") => slip(
            "it is nested more than 512 levels deep",
            "restore the file from a backup",
            None,
        ),
        (_, message) => slip(message, "correct the text at that place", None),
    }
}

/// All of one string's, since `\n` in `C:\new\app` is no line break either.
fn double_backslashes(before: &str, after: &str) -> Option<Vec<Edit>> {
    let start = before.rfind('"')? + 1;
    let string = [&before[start..], &after[..after.find('"')?]].concat();
    let lone = |(at, _): &(usize, &str)| {
        !string[..*at].ends_with('\\') && !string[at + 1..].starts_with('\\')
    };
    Some(
        string
            .match_indices('\\')
            .filter(lone)
            .map(|(at, _)| Edit::text(Span::at(start + at), "\\"))
            .collect(),
    )
}

/// Only when the two objects share no server, and no comment would be lost.
fn merge(file: &Document, second_start: usize) -> Option<Vec<Edit>> {
    let (first, second) = file.text.split_at(second_start);
    let (kept, pasted) = (file.with_text(first.into()), file.with_text(second.into()));
    let root = pasted.root().filter(|_| pasted.extensions.is_empty())?;
    let end = first.trim_end().len()
        + first[first.trim_end().len()..]
            .find('\n')
            .map_or(0, |at| at + 1);
    let mut edits = vec![Edit::text(Span::new(end, file.text.len()), "")];
    for container in root.members() {
        let existing = kept.root()?.get(&container.key);
        for server in Some(container.node.members())
            .filter(|_| container.node.is_map() && existing.is_none_or(Node::is_map))?
        {
            existing
                .and_then(|existing| existing.get(&server.key))
                .is_none()
                .then_some(())?;
            edits.push(Edit::Set(
                [&*container.key, &*server.key].into_iter().collect(),
                server.node.to_json(),
            ));
        }
    }
    Some(edits)
}
