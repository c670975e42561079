use mcptend_config::Written;
use mcptend_config::profile::Role;

use crate::changes::{self, assignment};
use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "wsl-variable-not-passed",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "The server runs inside WSL, and the entry's variables stay outside.",
    why: "`wsl` hands on only the variables that `WSLENV` names.",
    example: r#""command": "wsl", "args": ["notes-mcp"], "env": {"NOTES_REGION": "eu"}"#,
    cure: "Add `WSLENV` to the entry's variables, with their names divided by `:`.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let entry = evidence.entry;
    let Some(invocation) = Invocation::of(entry).filter(|invocation| invocation.program == "wsl")
    else {
        return Vec::new();
    };
    let listed = invocation
        .process
        .env
        .get("WSLENV")
        .unwrap_or_default()
        .split(':')
        .filter(|item| !item.is_empty());
    // An item may have flags, as in `DATA/p`, and names that start with WSL are for `wsl` itself.
    let stays = |name: &&str| {
        !name.starts_with("WSL")
            && !name.eq_ignore_ascii_case("PATH")
            && !listed
                .clone()
                .any(|item| item.split('/').next() == Some(name))
    };
    let left: Vec<&str> = entry
        .spec
        .env
        .iter()
        .map(Written::name)
        .filter(stays)
        .collect();
    if left.is_empty() {
        return Vec::new();
    }
    let list = Vec::from_iter(listed.chain(left.iter().copied())).join(":");
    let note = RULE.note(
        format!("wsl does not hand {} on to the server", left.join(" and ")),
        format!(
            "add {} to the entry's variables",
            assignment(entry, "WSLENV", &*list)
        ),
    );
    vec![
        note.at(entry.span_of(Role::Env))
            .curing(changes::set_variable(entry, "WSLENV", &list).map(|edit| vec![edit]))
            .safe(),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::platform::on_windows;

    #[test]
    fn the_list_is_extended() {
        let check = |env| {
            on_windows(
                "cursor",
                &format!(r#"{{"command": "wsl", "env": {env}}}"#),
                "bin",
                &["wsl.exe"],
            )
            .check()
        };
        check(r#"{"A": "1", "B": "2", "WSLENV": "A/p"}"#).finds(RULE.code, r#""WSLENV": "A/p:B""#);
        check(r#"{"A": "1", "WSL_UTF8": "1", "WSLENV": "A"}"#).is_quiet();
    }
}
