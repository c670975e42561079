use super::*;

pub static RULE: Rule = Rule {
    code: "config-unreadable",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::File(check),
    meaning: "The file cannot be read: it is a folder or a pipe, access is denied, or it is over 64 MiB.",
    why: "The agent cannot read it either, so its servers are missing without a word.",
    example: "$ sudo cp mcp.json ~/.cursor/   # now only root may read it",
    cure: "Make it an ordinary file that you may read.",
};

fn check(reading: &Reading) -> Vec<Note> {
    let (fault, hint) = match &reading.file.tree {
        Err(Unreadable::NotAFile) => (
            "it is a folder, a pipe or a device".into(),
            "replace it with an ordinary file",
        ),
        Err(Unreadable::TooLarge) => (
            format!(
                "it is over the limit of {} MiB",
                mcptend_config::FILE_LIMIT >> 20
            ),
            "remove what has made it grow",
        ),
        Err(Unreadable::TooComplex) => (
            "it has more values, levels or copies by alias than mcptend follows in YAML".into(),
            "remove what has made it grow",
        ),
        Err(Unreadable::Inaccessible(reason)) => (
            reason.clone(),
            "check its owner, its permissions and any link",
        ),
        Err(Unreadable::Syntax(error)) if reading.file.format == Format::Xml => {
            (error.message.clone(), "save the agent's settings again")
        }
        _ => return Vec::new(),
    };
    vec![RULE.note(format!("the file cannot be read: {fault}"), hint)]
}

#[test]
fn a_pipe_is_not_opened_and_a_huge_file_is_not_read() {
    Scene::new()
        .shell("mkdir ~/.cursor && mkfifo ~/.cursor/mcp.json")
        .check()
        .finds(RULE.code, "a pipe");
    Scene::new()
        .shell("truncate -s 9G ~/.claude.json")
        .check()
        .finds(RULE.code, "64 MiB");
}

#[test]
fn many_aliases_are_read_and_a_bomb_is_not_called_invalid() {
    let servers: String = (0..200)
        .map(|number| format!("  s{number}: *one\n"))
        .collect();
    let shared = format!("one: &one {{command: sh}}\nmcp_servers:\n{servers}");
    let report = Scene::new().file("~/.hermes/config.yaml", &shared).check();
    assert_eq!(
        report["configs"][0]["servers"].as_array().unwrap().len(),
        200
    );
    let level = |number: usize| {
        format!(
            "l{}: &l{0} [{}]\n",
            number + 1,
            vec![format!("*l{number}"); 10].join(", ")
        )
    };
    let bomb = format!("l0: &l0 x\n{}", String::from_iter((0..9).map(level)));
    Scene::new()
        .file("~/.hermes/config.yaml", &bomb)
        .check()
        .finds(RULE.code, "by alias");
}
