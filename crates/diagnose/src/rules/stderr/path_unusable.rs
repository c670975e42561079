use super::*;

pub static RULE: Rule = Rule {
    code: "path-unusable",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "A file or folder that the server needs is missing, or closed to it.",
    why: "A path in the entry is out of date, or is relative to a folder that the agent does not start in.",
    example: "Error: ENOENT: no such file or directory, stat '/home/me/old'",
    cure: "Create it, correct the path, or mend its permissions.",
};

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let (entry, Some(process)) = (attempt.entry, attempt.entry.process()) else { return Vec::new() };
    if let Some(line) =
        attempt.said("(?i)EACCES|EPERM|EROFS|permission denied|read-only file system|operation not permitted")
    {
        return vec![RULE.note(
            format!("it is denied access to something: {line}"),
            format!("mend the permissions, or use a full path: it starts in {}", process.cwd.display()),
        )];
    }
    let is_gone = |written: &&Written| {
        written.text.contains('/')
            && attempt.output.contains(&written.text)
            && !written.text.contains("://")
            && !process.cwd.join(&written.text).exists()
    };
    let line = attempt.said("(?i)ENOENT|no such file|does not exist|NoSuchPath|cannot access|not a (?:valid )?(?:directory|git repo)|unable to open");
    Vec::from_iter(line.map(|line| {
        match entry.spec.args.iter().chain(&entry.spec.env).find(is_gone) {
            Some(written) => RULE
                .note(
                    format!("the path in \"{}\" does not exist: {}", written.name(), written.text),
                    "create it, or correct the path",
                )
                .at(written.place.span),
            None => RULE.note(
                format!("a file or folder that it needs is missing: {line}"),
                format!("create it, or use a full path: it starts in {}", process.cwd.display()),
            ),
        }
    }))
}

#[test]
fn the_argument_that_leads_nowhere_is_named() {
    scene("cursor", r#"{"command": "<server>", "args": ["<home>/gone"]}"#)
        .server("os.listdir(sys.argv[1])")
        .doctor()
        .finds(RULE.code, "the path in \"args\"");
    failing_with("Error: EROFS: read-only file system, mkdir '/logs'").finds(RULE.code, "denied");
}
