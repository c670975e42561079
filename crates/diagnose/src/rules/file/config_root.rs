use super::*;

pub static RULE: Rule = Rule {
    code: "config-root",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::File(check),
    meaning: "The file holds something other than an object.",
    why: "Agents look for their servers under a key, which only an object has.",
    example: r#"[{"command": "notes-mcp"}]"#,
    cure: "Put the servers in an object, under the agent's key.",
};

fn check(reading: &Reading) -> Vec<Note> {
    let Some(Misfit::Root(kind)) = reading.misfit else {
        return Vec::new();
    };
    vec![RULE.note(
        format!("the file holds {kind} where an object belongs"),
        format!(
            "put the servers under \"{}\" in an object",
            expected_key(reading)
        ),
    )]
}

#[test]
fn a_list_is_no_config() {
    Scene::new()
        .file("mcp.json", "[]")
        .check()
        .finds(RULE.code, "a list");
}
