use mcptend_config::Edit;
use mcptend_config::profile::Role;
use mcptend_probe::{Failure, Stage};

use crate::changes::assignment;
use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "start-too-slow",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The server answers, but later than its agent waits.",
    why: "A first download or a heavy start-up runs past the limit, and the agent gives up.",
    example: "[mcp_servers.notes]\nstartup_timeout_sec = 2",
    cure: "Raise the limit, or install the package beforehand so that it starts faster.",
};

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    let entry = attempt.entry;
    let (Failure::Silent(silence), Some(launch)) = (failure, entry.launch()) else {
        return Vec::new();
    };
    let limit = if attempt.seen.stage < Stage::Listing {
        launch.client.start_limit
    } else {
        launch.client.list_limit
    };
    let longer = (2 * limit.as_secs()).max(60);
    let note = |hint| {
        RULE.note(
            format!(
                "it needs longer than the {} s that {} waits",
                limit.as_secs_f32(),
                attempt.agent()
            ),
            hint,
        )
        .weighing(Weight::Guess)
    };
    let roles = [
        (Role::StartSeconds, longer),
        (Role::StartMillis, longer * 1000),
    ];
    let written = roles
        .into_iter()
        .find(|(role, _)| entry.spec.field(*role).is_some());
    let field = written
        .into_iter()
        .chain(roles)
        .find_map(|(role, value)| Some((role, entry.keys_for(role)?, value)));
    let patient = launch.with_client(|client| {
        (client.start_limit, client.list_limit) = (
            std::time::Duration::from_secs(longer),
            std::time::Duration::from_secs(longer),
        )
    });
    Vec::from_iter((silence.waited >= limit).then(|| {
        match (field, &entry.agent.client.start_variable) {
            (Some((role, keys, value)), _) => {
                note(format!("set {}", assignment(entry, keys.name(), value)))
                    .at(entry.span_of(role))
                    .trying(vec![Edit::set(keys, value)])
                    .safe()
            }
            (None, Some(variable)) => note(format!(
                "export {}={} before you start the agent",
                **variable,
                longer * 1000
            ))
            .proving(patient),
            (None, None) => note("install its package beforehand, so that it starts faster".into())
                .proving(patient),
        }
    }))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn each_agents_own_setting_is_named() {
        scene(
            "codex",
            r#"{"command": "<server>", "startup_timeout_sec": 0.2}"#,
        )
        .server("time.sleep(0.6); serve()")
        .doctor()
        .finds(RULE.code, "startup_timeout_sec = 60")
        .is_proven()
        .is_cured_by_fix();
        scene("claude-code", r#"{"command": "<server>"}"#)
            .env("MCP_TIMEOUT", "200")
            .server("time.sleep(0.6); serve()")
            .doctor()
            .finds(RULE.code, "MCP_TIMEOUT=60000")
            .is_proven();
    }
}
