//! The real npx and uvx, asked for the servers wrongly.

use crate::first_finding::Blames;
use crate::scenes::with;

const EMPTY_REGISTRY: &str = "
import http.server as web
class Empty(web.BaseHTTPRequestHandler):
    def do_GET(self): self.send_error(404)
registry = web.HTTPServer(('127.0.0.1', 0), Empty)
print(registry.server_port, flush=True)
registry.serve_forever()
";

#[test]
fn npx_is_given_the_wrong_scope() {
    with(
        "cursor",
        r#"{"command": "npx", "args": ["-y", "@mcp/server-memory@2026.8.31"]}"#,
    )
    .http(EMPTY_REGISTRY)
    .file(
        "~/.npmrc",
        "registry=http://127.0.0.1:<port>\nupdate-notifier=false\n",
    )
    .blames("package-not-found", "@mcp/server-memory");
}

#[test]
fn the_registry_in_npmrc_is_down() {
    with(
        "claude-code",
        r#"{"command": "npx", "args": ["-y", "@modelcontextprotocol/server-memory@2026.8.31"]}"#,
    )
    .file(
        "~/.npmrc",
        "registry=http://127.0.0.1:<free-port>\nfetch-retries=0\nupdate-notifier=false\n",
    )
    .blames("package-download-failed", "request to http://127.0.0.1:");
}

#[test]
fn npx_is_offline_with_an_empty_cache() {
    with(
        "claude-code",
        r#"{"command": "npx", "args": ["-y", "@modelcontextprotocol/server-memory@2026.8.31"]}"#,
    )
    .blames("package-download-failed", "offline");
}

#[test]
fn npx_is_given_the_sdk() {
    with(
        "cursor",
        r#"{"command": "npx", "args": ["-y", "@modelcontextprotocol/sdk"]}"#,
    )
    .blames("package-has-no-program", "@modelcontextprotocol/sdk");
}

#[test]
fn uvx_is_given_a_version_that_was_never_published() {
    with(
        "cursor",
        r#"{"command": "uvx", "args": ["mcp-server-time==2026.10.91"]}"#,
    )
    .blames("package-not-found", "2026.10.91");
}

#[test]
fn uvx_is_given_the_wrong_program() {
    with(
        "cursor",
        r#"{"command": "uvx", "args": ["--from", "mcp-server-time==2026.10.19", "mcp-time"]}"#,
    )
    .blames("package-has-no-program", "==2026.10.19 mcp-server-time")
    .is_cured_on_review("package-has-no-program");
}

#[test]
fn uvx_is_given_a_python_that_is_not_installed() {
    with(
        "cursor",
        r#"{"command": "uvx", "args": ["--python", "3.99", "mcp-server-time==2026.10.19"]}"#,
    )
    .blames("wrong-runtime", "3.99");
}

#[test]
fn uvx_is_given_npxs_flag() {
    with(
        "cursor",
        r#"{"command": "uvx", "args": ["-y", "mcp-server-time==2026.10.19"]}"#,
    )
    .blames("bad-arguments", "uvx rejects its arguments");
}
