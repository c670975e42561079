//! The PyPI servers, installed and then started wrongly.

use crate::first_finding::Blames;
use crate::scenes::{home_with_git, with};

#[test]
fn the_time_zone_is_not_an_iana_name() {
    with(
        "cursor",
        r#"{"command": "mcp-server-time", "args": ["--local-timezone", "Pacific Time"]}"#,
    )
    .blames("bad-arguments", "Pacific Time");
}

#[test]
fn argparse_does_not_know_the_flag() {
    with(
        "cursor",
        r#"{"command": "mcp-server-time", "args": ["--tz=UTC"]}"#,
    )
    .blames("bad-arguments", "--tz");
}

#[test]
#[ignore = "needs git"]
fn click_lacks_the_value_of_a_flag() {
    home_with_git()
        .and(
            "cursor",
            r#"{"command": "mcp-server-git", "args": ["--repository"]}"#,
        )
        .blames("bad-arguments", "--repository");
}

#[test]
#[ignore = "needs git"]
fn a_flag_and_its_value_share_an_item() {
    home_with_git()
        .and(
            "cursor",
            r#"{"command": "mcp-server-git", "args": ["--repository <home>/repo"]}"#,
        )
        .blames("joined-argument", "--repository")
        .is_cured_by_fix();
}

#[test]
#[ignore = "needs git"]
fn the_repository_was_deleted() {
    home_with_git()
        .and(
            "cursor",
            r#"{"command": "mcp-server-git", "args": ["--repository", "<home>/deleted"]}"#,
        )
        .blames("path-unusable", "deleted");
}

#[test]
#[ignore = "needs git"]
fn the_folder_is_not_a_repository() {
    home_with_git()
        .and(
            "cursor",
            r#"{"command": "mcp-server-git", "args": ["--repository", "<home>/notes"]}"#,
        )
        .blames("path-unusable", "not a valid Git repository");
}

#[test]
#[ignore = "needs git"]
fn the_repository_is_a_dot_and_the_agent_starts_at_home() {
    home_with_git()
        .and(
            "cursor",
            r#"{"command": "mcp-server-git", "args": ["--repository", "."]}"#,
        )
        .shell("git init --quiet")
        .blames("path-unusable", "where Cursor starts it");
}

#[test]
fn git_is_not_on_the_servers_path() {
    with(
        "cursor",
        r#"{"command": "<home>/venv/bin/mcp-server-git", "env": {"PATH": "<home>/venv/bin"}}"#,
    )
    .blames("program-missing", "git");
}

#[test]
fn the_systems_python_lacks_the_server() {
    with(
        "cursor",
        r#"{"command": "<python>", "args": ["-m", "mcp_server_time"]}"#,
    )
    .env("VIRTUAL_ENV", "<home>/venv")
    .blames("python-module-missing", "venv/bin/python")
    .is_proven()
    .is_cured_by_fix();
}

#[test]
fn the_module_is_spelt_as_its_package() {
    with(
        "cursor",
        r#"{"command": "<home>/venv/bin/python", "args": ["-m", "mcp-server-time"]}"#,
    )
    .blames("python-module-missing", "write mcp_server_time")
    .is_proven();
}

#[test]
fn the_environment_was_moved() {
    with("cursor", r#"{"command": "<home>/mcp-server-time"}"#)
        .shell("cd && sed '1s|.*|#!<home>/before/bin/python3|' venv/bin/mcp-server-time >mcp-server-time")
        .shell("chmod +x ~/mcp-server-time")
        .blames("bad-interpreter", "before/bin/python3");
}

#[test]
fn an_old_server_gets_the_new_sdk() {
    with(
        "cursor",
        r#"{"command": "mcp-server-time", "env": {"PYTHONPATH": "<home>/old-server"}}"#,
    )
    .blames("python-sdk-too-new", "mcp<2");
}

#[test]
fn a_new_server_gets_the_old_sdk() {
    with("cursor", r#"{"command": "<home>/mixed/bin/python", "args": ["-m", "mcp_server_time"]}"#)
        .shell("cd && venv/bin/python -m venv --without-pip mixed && cd mixed/lib/*/site-packages && ls -d ~/old-sdk ~/venv/lib/*/site-packages >both.pth")
        .blames("python-module-missing", "the installed version of");
}

#[test]
fn pythonhome_is_left_over_from_another_python() {
    with(
        "cursor",
        r#"{"command": "mcp-server-time", "env": {"PYTHONHOME": "<home>/miniconda"}}"#,
    )
    .blames("variable-breaks-runtime", "PYTHONHOME")
    .is_cured_on_review("variable-breaks-runtime");
}

#[test]
fn codex_withholds_the_shells_pythonpath() {
    with("codex", r#"{"command": "<home>/bare/bin/python", "args": ["-m", "mcp_server_time"]}"#)
        .shell("cd && venv/bin/python -m venv --without-pip bare && ln -s venv/lib/*/site-packages packages")
        .env("PYTHONPATH", "<home>/packages")
        .blames("variable-not-passed", "PYTHONPATH")
        .is_proven();
}

#[test]
fn a_file_in_the_project_hides_the_sdk() {
    with(
        "claude-code",
        r#"{"command": "<home>/venv/bin/python", "args": ["-m", "mcp_server_time"]}"#,
    )
    .file("mcp.py", "")
    .blames("python-module-missing", "mcp.py in place of the package");
}
