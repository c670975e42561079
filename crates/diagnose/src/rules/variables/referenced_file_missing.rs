use mcptend_config::profile::{Form, Role, Unset};
use mcptend_config::{EnvFileFault, Outcome};

use super::references;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "referenced-file-missing",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "A file that the entry takes values from, through `envFile` or a `file:` reference, cannot be read.",
    why: "The agent does not start the server, or starts it without those values.",
    example: r#""envFile": "${workspaceFolder}/.env""#,
    cure: "Create the file, or correct its path.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let entry = evidence.entry;
    let note = |path: &str| {
        RULE.note(
            format!("the file {path}, which the entry takes values from, does not exist"),
            "create it, or correct the path",
        )
        .local()
    };
    let referred = references(entry, |reference| {
        matches!(reference.outcome, Outcome::FileMissing(_))
    })
    .into_iter()
    .map(|reference| match reference.outcome {
        Outcome::FileMissing(Unset::Error) if reference.form == Form::File => note(&reference.name)
            .at(reference.place.span)
            .costing(entry.agent.entry.invalid_costs.clone(), entry.agent),
        _ => note(&reference.name)
            .at(reference.place.span)
            .graded(Severity::Warning)
            .weighing(Weight::Suspect),
    });
    let env_file = entry.resolved.env_file_fault.as_ref().and_then(|(path, fault)| {
    let path = entry.host().shorten(path);
    let note = match fault {
        EnvFileFault::Missing => note(&path),
        EnvFileFault::Unreadable(reason) => RULE.note(format!("the file {path}, which the entry takes values from, cannot be read: {reason}"), "make it an ordinary file that you may read").local(),
        EnvFileFault::Pipe | EnvFileFault::Utf16 => return None,
    };
    Some(note.at(entry.span_of(Role::EnvFile)).weighing(Weight::Cause))
});
    referred.chain(env_file).collect()
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn an_env_file_is_read_or_missed() {
        let entry = r#"{"command": "<server>", "envFile": "${workspaceFolder}/.env"}"#;
        scene("vscode", entry)
            .doctor()
            .finds(RULE.code, ".env")
            .has_state("broken");
        scene("vscode", entry)
            .file(
                ".env",
                "\u{feff}# mine\r\nexport A=\"b c\"\r\nD=$e f # g\r\n",
            )
            .server("assert os.environ['A'] + os.environ['D'] == 'b c$e f'; serve()")
            .doctor()
            .has_state("fine");
    }

    #[test]
    fn a_pipe_is_left_to_the_agent() {
        scene(
            "cursor",
            r#"{"command": "<server>", "envFile": "<home>/pipe"}"#,
        )
        .shell("mkfifo ~/pipe")
        .doctor()
        .is_quiet()
        .has_state("not-checked");
    }
}
