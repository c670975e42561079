use std::collections::BTreeMap;

use mcptend_config::Entry;

use crate::rule::Check;
use crate::{Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "tools-changed",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Raised,
    meaning: "A tool was added, removed or reworded since you last accepted the server's tools. The first list that \
        mcptend sees counts as accepted.",
    why: "A tool's description steers the model, and a server can change it at any time without asking.",
    example: "a new tool, delete_all_notes, after an automatic update",
    cure: "Read the tools with `mcptend show NAME`, then run `mcptend mark NAME accepted`.",
};

/// Each map takes a tool's name to its fingerprint.
pub fn tools_changed(
    entry: &Entry,
    accepted: &BTreeMap<String, String>,
    now: &BTreeMap<String, String>,
) -> Option<Note> {
    let only_in =
        |these: &'_ BTreeMap<String, String>, those: &BTreeMap<String, String>| -> Vec<String> {
            these
                .keys()
                .filter(|name| !those.contains_key(*name))
                .cloned()
                .collect()
        };
    let reworded = now
        .iter()
        .filter(|(name, print)| accepted.get(*name).is_some_and(|old| old != *print))
        .map(|(name, _)| name.clone())
        .collect();
    let kinds = [
        ("reworded", reworded),
        ("added", only_in(now, accepted)),
        ("removed", only_in(accepted, now)),
    ];
    let changes: Vec<String> = kinds
        .iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(kind, names)| format!("{kind} {}", names.join(", ")))
        .collect();
    let name = entry.host().quote(&entry.name);
    let hint =
        format!("read them with `mcptend show {name}`, then run `mcptend mark {name} accepted`");
    (!changes.is_empty()).then(|| {
        RULE.note(
            format!(
                "its tools have changed since you accepted them: {}",
                changes.join("; ")
            ),
            hint,
        )
    })
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn each_kind_of_change_is_named() {
        let first = scene("cursor", r#"{"command": "<server>"}"#)
            .server("serve(tools=[tool('a'), tool('b'), tool('c')])")
            .doctor()
            .is_quiet();
        first
            .into_scene()
            .server("serve(tools=[tool('d'), tool('b', x={}), tool('a')])")
            .doctor()
            .finds(RULE.code, "reworded b; added d; removed c");
    }
}
