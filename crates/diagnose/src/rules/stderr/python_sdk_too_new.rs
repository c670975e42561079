//! A server for version 1 of the Python MCP SDK that got version 2.

use mcptend_config::{Edit, Entry};
use mcptend_model::{Kind, Severity};
use mcptend_probe::Failure;

use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Attempt, Note, Rule, changes};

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

/// Errors about the parts of version 1 that version 2 lacks.
const USES_VERSION_1: &str = concat!(
    r"No module named .mcp\.server\.fastmcp",
    "|cannot import name .(McpError|FastMCP). from .mcp",
    "|'Server' object has no attribute 'list_tools'",
);

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    if attempt.said(USES_VERSION_1).is_none() {
        return Vec::new();
    }
    let Some(invocation) = Invocation::of(attempt.entry) else {
        return Vec::new();
    };
    let message = "it was written for version 1 of the Python MCP SDK, and got version 2";
    let Some(edit) = pin_sdk(attempt.entry, &invocation) else {
        let hint = "run `pip install \"mcp<2\"` in its environment, or update the server";
        return vec![RULE.note(message, hint)];
    };
    let hint = "add the arguments --with and mcp<2, or update the server";
    vec![RULE.note(message, hint).trying(vec![edit]).safe()]
}

/// Has uv install version 1. `None` for a server that uv does not start.
fn pin_sdk(entry: &Entry, invocation: &Invocation<'_>) -> Option<Edit> {
    let before_options = match invocation.program.as_str() {
        "uvx" => entry.spec.command.as_ref()?,
        "uv" => {
            let (index, _) = invocation.args().find(|(_, arg)| *arg == "run")?;
            invocation.written(index)?
        }
        _ => return None,
    };
    changes::insert_after(entry, before_options, &["--with", "mcp<2"])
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
