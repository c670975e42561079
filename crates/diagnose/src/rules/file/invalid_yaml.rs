use super::*;

pub static RULE: Rule = Rule {
    code: "invalid-yaml",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::File(check),
    meaning: "The file is not valid YAML.",
    why: "The agent falls back to its defaults, which have no servers.",
    example: "mcp_servers:\n  notes:\n    command: npx: -y",
    cure: "Correct the text at the place shown. Indent with spaces, and quote a value that holds a colon.",
};

fn check(reading: &Reading) -> Vec<Note> {
    let Some(error) = syntax_error(&reading.file, &[Format::Yaml]) else {
        return Vec::new();
    };
    vec![unparsable(
        &RULE,
        reading,
        error,
        "YAML",
        "indent with spaces, and quote a value that holds a colon",
    )]
}

#[test]
fn the_line_is_given() {
    Scene::new()
        .file("~/.hermes/config.yaml", "é: 1\nmcp_servers:\n\tnotes: {}\n")
        .check()
        .finds(RULE.code, "line 3");
}
