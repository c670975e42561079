use super::*;

pub static RULE: Rule = Rule {
    code: "invalid-mcpServers",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::File(check),
    meaning: "The key for servers holds something other than an object.",
    why: "The agent expects a name for each server, and loads none from a list or a string.",
    example: r#"{"mcpServers": [{"command": "notes-mcp"}]}"#,
    cure: "Make it an object with a key for each server.",
};

fn check(reading: &Reading) -> Vec<Note> {
    let Some(Misfit::NotAMap(place, kind)) = &reading.misfit else { return Vec::new() };
    vec![
        RULE.note(
            format!("\"{}\" must be an object, but is {kind}", place.keys.name()),
            "give each server a name as its key",
        )
        .at(place.span),
    ]
}

#[test]
fn a_list_of_servers_is_refused() {
    Scene::new().file("mcp.json", r#"{"mcpServers": []}"#).check().finds(RULE.code, "but is a list");
}
