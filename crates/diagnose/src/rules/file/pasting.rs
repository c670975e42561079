//! What text picks up when it is copied from a chat or a web page, in any format.

use mcptend_config::{Document, Edit, Span, SyntaxError};

use super::json_slips::Slip;

pub(super) fn identify(file: &Document, error: &SyntaxError) -> Option<Slip> {
    let offset = |part: &str| part.as_ptr() as usize - file.text.as_ptr() as usize;
    let replaced = |part: &str, text: &str| {
        Edit::text(Span::new(offset(part), offset(part) + part.len()), text)
    };
    let slip = |what: &str, cure: &str, edits: Vec<Edit>| {
        (!edits.is_empty()).then(|| Slip {
            what: what.into(),
            cure: cure.into(),
            edits: Some(edits),
        })
    };
    let lines = || {
        file.text
            .trim_start_matches('\u{feff}')
            .split_inclusive('\n')
    };
    let fences = lines()
        .filter(|line| line.starts_with("```"))
        .map(|line| replaced(line, ""));
    // A parser may notice only on the next line. What is in quotes is the user's own text.
    let near = lines()
        .skip(file.position(error.span.start).line.saturating_sub(2))
        .take(2);
    let outside_quotes = near.filter_map(|line| line.split(['"', '\'', '#']).next());
    let spaces = outside_quotes
        .flat_map(|text| text.matches('\u{a0}'))
        .map(|space| replaced(space, " "));
    let from_the_web = "it has non-breaking spaces, as text copied from a web page may";
    slip(
        "it has the ``` lines of a Markdown code block",
        "remove those lines",
        fences.collect(),
    )
    .or_else(|| {
        slip(
            from_the_web,
            "replace them with ordinary spaces",
            spaces.collect(),
        )
    })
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
