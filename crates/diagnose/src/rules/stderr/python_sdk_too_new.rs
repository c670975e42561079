use mcptend_probe::Failure;

use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity, changes};

pub static RULE: Rule = Rule {
    code: "python-sdk-too-new",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "A Python server was written for version 1 of the MCP SDK, and got version 2.",
    why: "The server sets no upper bound, so it broke when version 2 came out, with no change of yours.",
    example: "ModuleNotFoundError: No module named 'mcp.server.fastmcp'",
    cure: "Hold the SDK back with `--with \"mcp<2\"`, or update the server.",
};

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let signs = r"No module named .mcp\.server\.fastmcp|cannot import name .(McpError|FastMCP). from .mcp|'Server' object has no attribute 'list_tools'";
    let Some(invocation) = attempt.said(signs).and(Invocation::of(attempt.entry)) else {
        return Vec::new();
    };
    let note = |hint| {
        RULE.note(
            "it was written for version 1 of the Python MCP SDK, and got version 2",
            hint,
        )
    };
    let run = invocation
        .args()
        .find(|(_, arg)| *arg == "run")
        .and_then(|(index, _)| invocation.written(index));
    let anchor = match invocation.program.as_str() {
        "uvx" => attempt.entry.spec.command.as_ref(),
        "uv" => run,
        _ => None,
    };
    vec![match anchor
        .and_then(|anchor| changes::insert_after(attempt.entry, anchor, &["--with", "mcp<2"]))
    {
        Some(edit) => note("add the arguments --with and mcp<2, or update the server")
            .trying(vec![edit])
            .safe(),
        None => note("run `pip install \"mcp<2\"` in its environment, or update the server"),
    }]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_bound_goes_before_the_package() {
        let uvx = "#!/bin/sh\n[ \"$*\" = '--with mcp<2 notes@1.0' ] && exec <server>\necho \"ModuleNotFoundError: No module named 'mcp.server.fastmcp'\" >&2\n";
        scene(
            "codex",
            r#"{"command": "<home>/uvx", "args": ["notes@1.0"]}"#,
        )
        .file("~/uvx", uvx)
        .doctor()
        .finds(RULE.code, "mcp<2")
        .is_proven()
        .is_cured_by_fix();
    }
}
