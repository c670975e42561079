use super::*;

pub static RULE: Rule = Rule {
    code: "placeholder-value",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "A value is still the placeholder from the server's instructions.",
    why: "The server may start, and then fails at its first call.",
    example: r#""env": {"NOTES_API_KEY": "<YOUR_API_KEY>"}"#,
    cure: "Replace it with your own value.",
};

fn check(entry: &Entry) -> Vec<Note> {
    let spec = &entry.spec;
    let texts = spec
        .command
        .iter()
        .chain(&spec.args)
        .chain(&spec.env)
        .chain(&spec.cwd)
        .chain(&spec.url)
        .chain(&spec.headers);
    let note = |written: &Written| {
        RULE.note(
            format!(
                "\"{}\" still holds a placeholder from an example",
                written.name()
            ),
            "replace it with your own value",
        )
        .at(written.place.span)
    };
    texts
        .filter(|written| is_placeholder(&written.text))
        .map(note)
        .collect()
}

pub(in crate::rules) fn is_placeholder(value: &str) -> bool {
    const THINGS: &str = "key token secret password pat username user id path directory dir value url domain email project org instance";
    let lower = value.trim().to_lowercase();
    let is_thing = |word: &str| {
        THINGS
            .split(' ')
            .any(|thing| word == thing || word == format!("api{thing}"))
    };
    let is_sample = |part: &str| {
        let words: Vec<&str> = part
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let asks = words
            .iter()
            .take(2)
            .any(|word| ["your", "insert", "enter", "paste", "replace"].contains(word))
            || words.last() == Some(&"here");
        (asks && words.len() <= 6 && words.iter().any(|word| is_thing(word)))
            || [
                "changeme",
                "replaceme",
                "yourusername",
                "yourapikey",
                "placeholder",
            ]
            .contains(&words.concat().as_str())
            || words
                .last()
                .is_some_and(|word| word.len() >= 5 && word.bytes().all(|byte| byte == b'x'))
    };
    let bracketed = lower
        .split_once('<')
        .and_then(|(_, rest)| rest.split_once('>'))
        .map(|(inside, _)| inside);
    let is_slot = |inside: &str| {
        inside.len() > 2
            && !lower.contains("</")
            && inside
                .chars()
                .all(|c| c.is_ascii_alphabetic() || " _-".contains(c))
    };
    !mcptend_redact::has_reference(value)
        && (bracketed.is_some_and(is_slot)
            || lower.contains("/path/to/")
            || lower.split(['/', '=', ':', '@', '.']).any(is_sample))
}

#[test]
fn placeholders_are_told_from_values() {
    for value in [
        "<YOUR_API_KEY>",
        "your-key-here",
        "Bearer YOUR_TOKEN",
        "/path/to/notes",
        "ghp_xxxxxxxx",
        "--token=<token>",
        "CHANGE_ME",
    ] {
        assert!(is_placeholder(value), "{value}");
    }
    for value in [
        "your-notes-mcp",
        "${YOUR_TOKEN}",
        "Al <al@example.com>",
        "mcp<2",
        "/home/al/here",
        "<b>hi</b>",
        "made-up-1234",
    ] {
        assert!(!is_placeholder(value), "{value}");
    }
}
