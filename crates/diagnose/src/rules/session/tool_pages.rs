use mcptend_config::profile::Quirk;
use mcptend_probe::Oddity;

use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "tool-pages",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Session(check),
    meaning: "The server sends its tools in pages, and the pages never end or hold more than the agent reads.",
    why: "Tools are missing or repeated, and some agents drop the server.",
    example: r#""nextCursor": "the same as last time""#,
    cure: "Update the server. For an agent that reads one page, have the server send all its tools at once.",
};

fn check(attempt: &Attempt<'_>) -> Vec<Note> {
    let (pages, most) = (
        &attempt.seen.tool_pages,
        attempt.entry.agent.tools.most_pages.as_ref(),
    );
    let limits = &attempt.entry.agent.tools;
    let excess = [
        (
            attempt.seen.tools.len(),
            &limits.most_of_one_server,
            "tools",
            "have the server offer fewer tools",
        ),
        (
            pages.len(),
            &limits.most_pages_of_one_server,
            "pages of tools",
            "have the server send larger pages",
        ),
    ]
    .into_iter()
    .find_map(|(count, limit, what, hint)| {
        let limit = limit.as_deref().filter(|&&limit| count > limit)?;
        Some(RULE.note(
            format!(
                "it has {count} {what}, and {} drops a server with more than {limit}",
                attempt.agent()
            ),
            hint,
        ))
    });
    if let Some(note) = excess {
        return vec![note.graded(Severity::Error).weighing(Weight::Cause)];
    } else if attempt.saw(&Oddity::EndlessPages) {
        let note = RULE.note(
            "the pages of its tool list never end: the cursor does not advance",
            "update the server, or tell its author",
        );
        return vec![
            attempt
                .judged(Quirk::EndlessPages, note.clone())
                .unwrap_or(note),
        ];
    }
    let unread = most
        .map(|most| (**most, pages.iter().skip(**most).sum::<usize>()))
        .filter(|(_, unread)| *unread > 0);
    let note = |(most, unread)| {
        RULE.note(
            format!(
                "{} reads only {most} of the {} pages of its tool list, and misses {unread} of its tools",
                attempt.agent(),
                pages.len()
            ),
            "have the server send all its tools in one page",
        )
    };
    Vec::from_iter(unread.map(note))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;
    use serde_json::json;

    use super::*;

    #[test]
    fn pages_are_read_as_far_as_the_agent_reads_them() {
        let paged = |agent, server| {
            scene(agent, r#"{"command": "<server>"}"#)
                .server(server)
                .doctor()
        };
        let three = "serve(tools=[tool('a'), tool('b'), tool('c')], page_size=1)";
        assert_eq!(
            paged("codex", three).is_quiet()["probes"][0]["tools"],
            json!(["a", "b", "c"])
        );
        assert_eq!(
            paged("gemini", three).finds(RULE.code, "misses 2")["probes"][0]["tools"],
            json!(["a"])
        );
        paged(
            "codex",
            "serve(results={'tools/list': {'tools': [], 'nextCursor': 'x'}})",
        )
        .finds(RULE.code, "never end")
        .has_state("broken");
    }
}
