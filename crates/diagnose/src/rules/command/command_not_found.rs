use mcptend_launch::Platform;

use super::{how_to_install, meant_path, missing_command};
use crate::changes::{self, rewrite};
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "command-not-found",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "The command is not installed, or is misspelt.",
    why: "The agent reports `ENOENT`, or only that the connection closed.",
    example: r#""command": "uvx""#,
    cure: "Install the program, or correct its name.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Evidence { entry, machine } = *evidence;
    let Some((written, process)) = missing_command(machine, entry)
        .filter(|(_, process)| !process.command.contains(['/', '\\']))
    else {
        return Vec::new();
    };
    let name = &process.command;
    let twin = [format!("{name}3"), crate::invocation::program_name(name)]
        .into_iter()
        .find(|twin| {
            machine
                .find_program(twin, &process.env, &process.cwd)
                .found()
                .is_some()
        });
    let nearby = || meant_path(machine, entry, name).map(|path| path.display().to_string());
    let note = |hint| {
        RULE.note(
            format!("the command {name} is not installed, or not on the PATH"),
            hint,
        )
        .at(written.place.span)
        .local()
    };
    if let Some((hint, edits)) =
        changes::without_cmd(entry).filter(|_| entry.host().platform != Platform::Windows)
    {
        return vec![
            RULE.note("the command cmd is not found: only Windows has it", hint)
                .at(written.place.span)
                .trying(edits)
                .safe()
                .local(),
        ];
    }
    vec![match twin.or_else(nearby) {
        Some(better) => note(format!("make the command {better}"))
            .trying(vec![rewrite(written, better)])
            .safe(),
        None => note(how_to_install(name)),
    }]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_product_to_install_or_a_twin_is_named() {
        scene("cursor", r#"{"command": "bunx"}"#)
            .env("PATH", "/nowhere")
            .doctor()
            .finds(RULE.code, "install Bun")
            .has_state("broken");
        scene("codex", r#"{"command": "env.exe", "args": ["<server>"]}"#)
            .doctor()
            .finds(RULE.code, "make the command env")
            .is_cured_by_fix();
        scene(
            "codex",
            r#"{"command": "cmd", "args": ["/c", "<server>", "-v"]}"#,
        )
        .doctor()
        .finds(RULE.code, "only Windows has it")
        .is_cured_by_fix();
    }
}
