//! Tools that differ from those which the user last accepted.

use std::collections::BTreeMap;

use mcptend_config::Entry;
use mcptend_model::{Kind, Severity};

use crate::rule::Check;
use crate::{Note, Rule};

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

/// The fingerprint of each tool, by its name.
type Fingerprints = BTreeMap<String, String>;

pub fn tools_changed(entry: &Entry, accepted: &Fingerprints, now: &Fingerprints) -> Option<Note> {
    let kinds = [
        ("reworded", reworded(accepted, now)),
        ("added", only_in(now, accepted)),
        ("removed", only_in(accepted, now)),
    ];
    let differences: Vec<String> = kinds
        .iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(kind, names)| format!("{kind} {}", names.join(", ")))
        .collect();
    if differences.is_empty() {
        return None;
    }
    let message = format!(
        "its tools have changed since you accepted them: {}",
        differences.join("; ")
    );
    let name = entry.host().quote(&entry.name);
    let hint =
        format!("read them with `mcptend show {name}`, then run `mcptend mark {name} accepted`");
    Some(RULE.note(message, hint).probed())
}

fn reworded<'a>(accepted: &Fingerprints, now: &'a Fingerprints) -> Vec<&'a str> {
    now.iter()
        .filter(|(name, new)| accepted.get(*name).is_some_and(|old| old != *new))
        .map(|(name, _)| name.as_str())
        .collect()
}

/// The names that are in `these` and not in `those`.
fn only_in<'a>(these: &'a Fingerprints, those: &Fingerprints) -> Vec<&'a str> {
    let names = these.keys().map(String::as_str);
    names.filter(|name| !those.contains_key(*name)).collect()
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
