use mcptend_config::{Edit, Format, Reading, Span, SyntaxExtension};

use super::{json_slips, loss, pasting, syntax_error};
use crate::rule::Check;
use crate::{FileEvidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "invalid-json",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::File(check),
    meaning: "The file is not JSON as this agent reads it. Agents differ on comments, trailing commas and byte-order \
        marks.",
    why: "One wrong character costs every server in the file, and some agents will not start at all.",
    example: r#"{"mcpServers": {"notes": {"command": "notes-mcp"},}}"#,
    cure: "Correct the text at the place shown. `mcptend fix` mends the common slips.",
};

fn check(evidence: &FileEvidence<'_>) -> Vec<Note> {
    let reading = evidence.reading;
    let file = &reading.file;
    if let Some(error) = syntax_error(file, &[Format::Json, Format::Json5]) {
        let slip =
            pasting::identify(file, error).unwrap_or_else(|| json_slips::identify(file, error));
        let place = file.position(error.span.start);
        let message = format!(
            "the file is not valid JSON at line {}, column {}: {}{}",
            place.line,
            place.column,
            slip.what,
            loss(reading)
        );
        return vec![
            RULE.note(message, slip.cure)
                .at(error.span)
                .curing(slip.edits)
                .safe(),
        ];
    }
    let rejects = reading
        .agent
        .syntax
        .rejects
        .iter()
        .filter(|(_, rejects)| ***rejects && file.root().is_some());
    rejects
        .filter_map(|(&extension, fact)| {
            Some(rejected(reading, extension)?.resting_on(fact.basis, reading.agent))
        })
        .collect()
}

fn rejected(reading: &Reading, extension: SyntaxExtension) -> Option<Note> {
    let spans: Vec<Span> = reading
        .file
        .extensions
        .iter()
        .filter(|(taken, _)| *taken == extension)
        .map(|(_, span)| *span)
        .collect();
    let removal = || Some(spans.iter().map(|span| Edit::text(*span, "")).collect());
    let (what, hint, edits) = match extension {
        SyntaxExtension::ByteOrderMark => (
            "a byte-order mark (BOM) at the start",
            "remove those three invisible bytes",
            removal(),
        ),
        SyntaxExtension::TrailingComma => (
            "a trailing comma",
            "remove each comma that comes before a closing bracket",
            removal(),
        ),
        // A comment is the user's own text, so we never delete one.
        SyntaxExtension::Comment => ("a comment", "remove the comments", None),
        SyntaxExtension::EmptyFile => (
            "an empty file",
            "write {} in it",
            Some(vec![Edit::text(
                Span::at(reading.file.text.len()),
                "\n{}\n",
            )]),
        ),
    };
    let message = format!(
        "{} does not accept {what} in this JSON{}",
        reading.agent.name,
        loss(reading).replace(&reading.agent.name, "it")
    );
    Some(
        RULE.note(message, hint)
            .at(*spans.first()?)
            .curing(edits)
            .safe(),
    )
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::Scene;

    use super::*;

    #[test]
    fn a_form_is_a_fault_only_where_the_agent_rejects_it() {
        let text = r#"{"mcpServers": {"notes": {"command": "<server>"},}} // mine"#;
        Scene::new()
            .file("~/.cursor/mcp.json", text)
            .doctor()
            .is_quiet()
            .has_state("fine");
        Scene::new()
            .file("~/.gemini/settings.json", text)
            .doctor()
            .finds(RULE.code, "trailing comma")
            .has_state("broken")
            .is_cured_by_fix();
    }

    #[test]
    fn common_slips_are_named_and_mended() {
        for (text, says) in [
            (
                r#"{“mcpServers”: {“notes”: {“command”: “<server>”}}}"#,
                "curly quotes",
            ),
            (
                r#"{"mcpServers": {"notes": {"args": [] "command": "<server>"}}}"#,
                "comma is missing",
            ),
            (
                r#"{"mcpServers": {"notes": {"args": ["C:\new\Docs"], "command": "<server>"}}}"#,
                "backslash",
            ),
            (
                "{\"mcpServers\": {}}\n{\"mcpServers\": {\"notes\": {\"command\": \"<server>\"}}}",
                "line 2, column 1: a second object",
            ),
        ] {
            // A file of over 1 MiB takes another way through the parser.
            for padding in [0, 1 << 20] {
                Scene::new()
                    .file(
                        "~/.cursor/mcp.json",
                        &format!("{text}{}", " ".repeat(padding)),
                    )
                    .check()
                    .finds(RULE.code, says)
                    .is_cured_by_fix();
            }
        }
    }

    #[test]
    fn half_an_emoji_in_the_history_is_valid() {
        Scene::new()
            .file(
                "~/.claude.json",
                r#"{"last": "\ud83d \\ud83d", "mcpServers": {"notes": {"command": "<server>"}}}"#,
            )
            .doctor()
            .is_quiet()
            .has_state("fine");
    }
}
