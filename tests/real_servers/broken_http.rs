//! Working HTTP servers, addressed wrongly.

use crate::first_finding::Blames;
use crate::scenes::{everything_over, time_over_http};

#[test]
fn the_url_lacks_its_path() {
    everything_over("streamableHttp")
        .and("codex", r#"{"url": "http://127.0.0.1:<port>"}"#)
        .blames("wrong-url-path", "/mcp")
        .is_proven()
        .is_cured_by_fix();
}

#[test]
fn an_sse_entry_meets_streamable_http() {
    everything_over("streamableHttp")
        .and("claude-code", r#"{"type": "sse", "url": "<url>"}"#)
        .blames("wrong-transport", "http")
        .is_proven()
        .is_cured_by_fix();
}

#[test]
fn codex_meets_sse() {
    everything_over("sse")
        .and("codex", r#"{"url": "http://127.0.0.1:<port>/sse"}"#)
        .blames("wrong-transport", "SSE");
}

#[test]
fn the_url_says_https() {
    time_over_http()
        .and("cursor", r#"{"url": "https://127.0.0.1:<port>/mcp"}"#)
        .blames("tls-failed", "http");
}

#[test]
fn the_server_has_left_sse_behind() {
    time_over_http()
        .and(
            "claude-code",
            r#"{"type": "sse", "url": "http://127.0.0.1:<port>/sse"}"#,
        )
        .blames("wrong-url-path", "/mcp");
}
