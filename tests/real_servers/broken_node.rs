//! The npm servers, installed and then started wrongly.

use crate::first_finding::Blames;
use crate::scenes::{everything_over, with};

const PACKAGES: &str = "<home>/node_modules/@modelcontextprotocol";

#[test]
fn the_shared_folder_was_renamed() {
    with(
        "cursor",
        r#"{"command": "mcp-server-filesystem", "args": ["<home>/old-projects"]}"#,
    )
    .blames("path-unusable", "old-projects");
}

#[test]
fn a_file_is_shared_in_place_of_a_folder() {
    with(
        "cursor",
        r#"{"command": "mcp-server-filesystem", "args": ["<home>/todo.txt"]}"#,
    )
    .file("~/todo.txt", "milk")
    .blames("path-unusable", "todo.txt is not a directory");
}

#[test]
fn the_folder_is_in_another_agents_variable_syntax() {
    with(
        "claude-code",
        r#"{"command": "mcp-server-filesystem", "args": ["${env:HOME}/repo"]}"#,
    )
    .blames("foreign-variable-syntax", "${HOME}");
}

#[test]
fn the_transport_argument_is_unknown() {
    with(
        "cursor",
        r#"{"command": "mcp-server-everything", "args": ["--stdio"]}"#,
    )
    .blames("bad-arguments", "--stdio");
}

#[test]
fn the_transport_argument_starts_a_web_server() {
    let entry = r#"{"command": "mcp-server-everything", "args": ["sse"], "startup_timeout_sec": 30,
        "env": {"PORT": "<free-port>", "NODE_OPTIONS": "--require <home>/loopback.cjs"}}"#;
    with("codex", entry).blames("http-server-as-stdio", "web server");
}

#[test]
fn another_copy_has_the_port() {
    let entry = r#"{"command": "mcp-server-everything", "args": ["streamableHttp"],
        "env": {"PORT": "<port>", "NODE_OPTIONS": "--require <home>/loopback.cjs"}}"#;
    let scene = everything_over("streamableHttp").and("cursor", entry);
    let port = scene.fill("<port>");
    scene.blames("port-in-use", &port);
}

#[test]
fn the_package_was_copied_without_its_dependencies() {
    with(
        "cursor",
        r#"{"command": "node", "args": ["<project>/server-memory/dist/index.js"]}"#,
    )
    .shell(&format!("cp -R {PACKAGES}/server-memory ."))
    .blames("node-module-missing", "@modelcontextprotocol/sdk");
}

#[test]
fn one_of_the_packages_files_is_gone() {
    with(
        "cursor",
        r#"{"command": "node", "args": ["<home>/server-filesystem/dist/index.js", "<home>/repo"]}"#,
    )
    .shell(&format!(
        "cd && cp -R {PACKAGES}/server-filesystem . && rm server-filesystem/dist/path-utils.js"
    ))
    .blames("node-module-missing", "path-utils.js");
}

#[test]
fn the_script_is_looked_for_in_the_wrong_build_folder() {
    with(
        "cursor",
        &format!(r#"{{"command": "node", "args": ["{PACKAGES}/server-memory/build/index.js"]}}"#),
    )
    .blames("script-not-found", "dist/index.js")
    .is_proven();
}

#[test]
fn the_script_lost_its_permission_to_run() {
    with("cursor", r#"{"command": "<home>/memory.mjs"}"#)
        .shell(&format!(
            "cd && cat {PACKAGES}/server-memory/dist/index.js >memory.mjs"
        ))
        .blames("command-not-executable", "chmod");
}

#[test]
fn the_script_was_checked_out_with_windows_line_endings() {
    let convert = r#"awk '{ printf "%s\r\n", $0 }'"#;
    with("cursor", r#"{"command": "<home>/memory.mjs"}"#)
        .shell(&format!("cd && {convert} {PACKAGES}/server-memory/dist/index.js >memory.mjs && chmod +x memory.mjs"))
        .blames("bad-interpreter", "line ending");
}

#[test]
fn the_entrys_own_path_leaves_node_out() {
    with("cursor", r#"{"command": "<home>/node_modules/.bin/mcp-server-memory", "env": {"PATH": "<home>/notes"}}"#)
        .blames("bad-interpreter", "needs node")
        .is_proven();
}

#[test]
fn node_options_preload_a_module_that_is_gone() {
    with(
        "cursor",
        r#"{"command": "mcp-server-memory", "env": {"NODE_OPTIONS": "--require dotenv/config"}}"#,
    )
    .blames(
        "variable-breaks-runtime",
        "--require dotenv/config in NODE_OPTIONS",
    )
    .is_cured_on_review("variable-breaks-runtime");
}

#[test]
fn node_options_hold_a_flag_that_node_lacks() {
    with("cursor", r#"{"command": "mcp-server-memory", "env": {"NODE_OPTIONS": "--no-warnings --max-heap=512"}}"#)
        .blames("variable-breaks-runtime", "--max-heap=512 in NODE_OPTIONS")
        .is_cured_on_review("variable-breaks-runtime");
}

#[test]
fn a_wrapper_greets_on_stdout() {
    with("codex", r#"{"command": "<home>/start.sh"}"#)
        .file(
            "~/start.sh",
            "#!/bin/sh\nprintf 'Now using node v20... '\nexec mcp-server-memory\n",
        )
        .blames("probe-non-json-stdout", "Now using node");
}

#[test]
fn a_wrapper_filters_the_replies_through_a_buffer() {
    with(
        "codex",
        r#"{"command": "<home>/start.sh", "startup_timeout_sec": 120}"#,
    )
    .file(
        "~/start.sh",
        "#!/bin/sh\nmcp-server-memory | grep -v DEBUG\n",
    )
    .blames("output-not-flushed", "start.sh pipes its output");
}
