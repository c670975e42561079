//! What text picks up when it is copied from a chat or a web page, in any format.

use mcptend_config::{Document, Edit, Span, SyntaxError};

use super::slip::Slip;

pub(super) fn identify(file: &Document, error: &SyntaxError) -> Option<Slip> {
    let lines = lines_of(&file.text);
    let error_line = file.position(error.span.start).line;
    code_fences(&lines).or_else(|| non_breaking_spaces(&lines, error_line))
}

/// A line with its line break.
struct Line<'a> {
    /// Its offset in the file.
    start: usize,
    text: &'a str,
}

/// A byte-order mark is no part of the first line.
fn lines_of(file_text: &str) -> Vec<Line<'_>> {
    let body = file_text.trim_start_matches('\u{feff}');
    let mut start = file_text.len() - body.len();
    let mut lines = Vec::new();
    for text in body.split_inclusive('\n') {
        lines.push(Line { start, text });
        start += text.len();
    }
    lines
}

fn code_fences(lines: &[Line<'_>]) -> Option<Slip> {
    let edits: Vec<Edit> = lines
        .iter()
        .filter(|line| line.text.starts_with("```"))
        .map(|line| Edit::text(Span::new(line.start, line.start + line.text.len()), ""))
        .collect();
    if edits.is_empty() {
        return None;
    }
    let slip = Slip::new(
        "it has the ``` lines of a Markdown code block",
        "remove those lines",
    );
    Some(slip.mended_by(edits))
}

/// `error_line` counts from 1.
fn non_breaking_spaces(lines: &[Line<'_>], error_line: usize) -> Option<Slip> {
    let mut edits = Vec::new();
    // A parser may notice only on the next line, so the line before the error counts too.
    for line in lines.iter().skip(error_line.saturating_sub(2)).take(2) {
        // What is in quotes or in a comment is the user's own text.
        let end = line.text.find(['"', '\'', '#']).unwrap_or(line.text.len());
        for (offset, space) in line.text[..end].match_indices('\u{a0}') {
            let start = line.start + offset;
            edits.push(Edit::text(Span::new(start, start + space.len()), " "));
        }
    }
    if edits.is_empty() {
        return None;
    }
    let slip = Slip::new(
        "it has non-breaking spaces, as text copied from a web page may",
        "replace them with ordinary spaces",
    );
    Some(slip.mended_by(edits))
}

#[cfg(test)]
mod tests {

    #[test]
    fn a_fence_or_a_hard_space_is_named_and_mended_in_each_format() {
        use mcptend_testkit::Scene;
        let json = r#"{"mcpServers": {"notes": {"command": "<server>"}}}"#;
        let toml = "[mcp_servers.notes]\ncommand = '<server>'";
        let yaml = "mcp_servers:\n  notes:\n    command: <server>\n    args: []";
        for (code, path, text) in [
            ("invalid-json", "~/.cursor/mcp.json", json),
            ("invalid-toml", "~/.codex/config.toml", toml),
            ("invalid-yaml", "~/.hermes/config.yaml", yaml),
        ] {
            Scene::new()
                .file(path, &format!("```text\n{text}\n```\n"))
                .check()
                .finds(code, "Markdown")
                .is_cured_by_fix();
            let hard = text
                .replace("command: ", "command:\u{a0}")
                .replace("= ", "=\u{a0}")
                .replace(": {", ":\u{a0}{");
            Scene::new()
                .file(path, &hard)
                .check()
                .finds(code, "non-breaking")
                .is_cured_by_fix();
        }
    }
}
