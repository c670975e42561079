use crate::set_up;
use mcptend_config::name_key;

use super::*;

pub static RULE: Rule = Rule {
    code: "set-up-differently",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Across(check),
    meaning: "One server is set up differently in different agents: another command, argument or URL. Variables, \
        headers, secrets and the folder of a runtime do not count.",
    why: "Each agent has its own copy of the entry, and one is often left with an old path or version.",
    example: "Cursor runs notes-mcp@1.0.0, and the others notes-mcp@2.1.0",
    cure: "Align it with `mcptend copy`, or run `mcptend mark NAME intended`.",
};

fn check(subjects: &[Subject<'_>]) -> Vec<(usize, Note)> {
    let mut notes = Vec::new();
    for group in groups(subjects, |entry| name_key(&entry.name)).filter(|group| group.len() > 1) {
        let mut ways: BTreeMap<Vec<String>, Vec<(usize, &Subject<'_>)>> = BTreeMap::new();
        for (index, subject) in group.into_iter().filter(|(_, subject)| subject.entry.layer.service.is_none()) {
            set_up(subject.entry).into_iter().for_each(|way| ways.entry(way).or_default().push((index, subject)));
        }
        let mut ways: Vec<_> = ways.into_values().collect();
        // A set-up that works is never told to follow one that does not.
        let standing =
            |users: &Vec<(usize, &Subject<'_>)>| (users.iter().any(|(_, user)| !user.is_broken), users.len());
        ways.sort_by_key(|users| std::cmp::Reverse(standing(users)));
        let has_majority = ways.len() > 1 && standing(&ways[0]) > standing(&ways[1]);
        for (rank, users) in ways.iter().enumerate().skip(usize::from(has_majority)) {
            let Some(others) = ways.get(usize::from(rank == 0)) else { continue };
            // The mark is for a difference between two set-ups, so it needs both.
            let is_reference_marked = others.iter().any(|(_, other)| other.is_intended);
            let odd = users.iter().filter(|(_, subject)| {
                !(subject.is_intended && is_reference_marked)
                    && others.iter().all(|(_, other)| other.entry.agent != subject.entry.agent)
            });
            notes.extend(odd.map(|(index, subject)| (*index, note(subject.entry, others))));
        }
    }
    notes
}

fn note(entry: &Entry, others: &[(usize, &Subject<'_>)]) -> Note {
    let names: Vec<&str> = others.iter().map(|(_, other)| other.entry.agent.name.as_str()).collect();
    let (name, source) = (shlex::try_quote(&entry.name).unwrap_or_default(), others[0].1.entry.agent);
    let hint = format!(
        "compare with `mcptend show {name}`; then `mcptend copy {name} --from {} --to {}`, or `mcptend mark {name} intended`",
        source.id, entry.agent.id
    );
    RULE.note(format!("it is set up differently in {} than in {}", entry.agent.name, names.join(", ")), hint)
}

#[test]
fn a_command_line_that_was_not_split_is_one_fault() {
    let report = scene("codex", r#"{"command": "<server> a"}"#)
        .and("cursor", r#"{"command": "<server>", "args": ["a"]}"#)
        .check();
    assert_eq!(report.complaints().len(), 1);
}

#[test]
fn a_set_up_that_works_is_not_the_odd_one() {
    let report = scene("codex", r#"{"command": "/gone"}"#).and("cursor", r#"{"command": "<server>"}"#).check();
    assert_eq!(report.complaints().len(), 2, "one for the missing command, and one for Codex's difference");
}

#[test]
fn the_odd_one_out_is_named() {
    let usual = || {
        scene("codex", r#"{"command": "<python>", "args": ["<server>"]}"#)
            .and("gemini", r#"{"command": "python3", "args": ["<server>"], "env": {"A": "b"}}"#)
    };
    usual().check().is_quiet();
    let report = usual()
        .and("cursor", r#"{"command": "python3", "args": ["<server>", "--old"]}"#)
        .check()
        .finds(RULE.code, "in Cursor than in Codex, Gemini CLI");
    assert_eq!(report.complaints().len(), 1);
}
