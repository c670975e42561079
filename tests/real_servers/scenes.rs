//! Scenes whose user has installed the real servers.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use mcptend_testkit::{Scene, require_packages};
use serde_json::Value as Json;

use crate::install::INSTALLED;

/// The program itself, since a version manager's shim needs the real home.
static NODE: LazyLock<PathBuf> = LazyLock::new(|| {
    let answer = Command::new("node")
        .args(["-p", "process.execPath"])
        .output()
        .expect("the tests need Node.js");
    String::from_utf8(answer.stdout).unwrap().trim().into()
});

/// A home with `node_modules` and `venv` in it, whose programs are on the `PATH`, and a folder, `repo`.
/// The package runners are offline.
pub fn home() -> Scene {
    let installed = INSTALLED.display();
    let node = NODE.display();
    let npx = NODE.with_file_name("npx").display().to_string();
    Scene::new()
        .file("~/loopback.cjs", include_str!("loopback.cjs"))
        .file("~/.npmrc", "offline=true\nupdate-notifier=false\n")
        .file(
            "~/.config/uv/uv.toml",
            &format!("offline = true\nno-index = true\nfind-links = ['{installed}/wheels']\n"),
        )
        .env(
            "PATH",
            "<home>/bin:<home>/node_modules/.bin:<home>/venv/bin:/usr/bin:/bin",
        )
        .shell(&format!(
            "cd && ln -s '{installed}'/venv '{installed}'/old-* '{installed}'/npm/node_modules ."
        ))
        .env("TMPDIR", "<home>/tmp")
        .shell(&format!(
            "cd && mkdir bin repo tmp && ln -s '{node}' '{npx}' bin"
        ))
}

/// That home, in which `repo` is a Git repository.
pub fn home_with_git() -> Scene {
    require_packages("git");
    home().shell("git init --quiet ~/repo")
}

/// That home, with one entry in an agent's user file.
pub fn with(agent: &str, entry: &str) -> Scene {
    home().and(agent, entry)
}

/// That home, with server-everything listening on `<port>`.
pub fn everything_over(transport: &str) -> Scene {
    let server = INSTALLED.join("npm/node_modules/.bin/mcp-server-everything");
    let arguments = Json::from([
        "node",
        "--require",
        "../loopback.cjs",
        server.to_str().unwrap(),
        transport,
    ]);
    home().ready().http(&format!(
        "import os; os.execvpe('node', {arguments}, dict(os.environ, PORT='0', PRINT_PORT='1'))"
    ))
}

/// That home, with mcp-server-time on `<port>`, behind the Python SDK's own Streamable HTTP transport.
pub fn time_over_http() -> Scene {
    let python = INSTALLED.join("venv/bin/python");
    let arguments = Json::from([
        python.to_str().unwrap(),
        "-c",
        include_str!("time_over_http.py"),
    ]);
    home().http(&format!(
        "import os; arguments = {arguments}; os.execv(arguments[0], arguments)"
    ))
}
