//! Scenes whose user has installed the real servers.

use std::env;
use std::path::PathBuf;

use mcptend_testkit::Scene;
use serde_json::Value as Json;

use crate::install::INSTALLED;

/// A home with `node_modules` and `venv` in it, whose programs are on the `PATH`, and a Git repository, `repo`.
/// The package runners are offline.
pub fn home() -> Scene {
    let installed = INSTALLED.display();
    let [node, npx, git] = ["node", "npx", "git"].map(|name| program(name).display().to_string());
    Scene::new()
        .file("~/loopback.cjs", include_str!("loopback.cjs"))
        .file("~/.npmrc", "offline=true\nupdate-notifier=false\n")
        .file(
            "~/.config/uv/uv.toml",
            &format!("offline = true\nno-index = true\nfind-links = ['{installed}/wheels']\n"),
        )
        .env("PATH", "<home>/bin:<home>/node_modules/.bin:<home>/venv/bin:/usr/bin:/bin")
        .shell(&format!("cd && ln -s '{installed}'/venv '{installed}'/old-* '{installed}'/npm/node_modules ."))
        .shell(&format!("cd && mkdir bin && ln -s '{node}' '{npx}' '{git}' bin && git init --quiet repo"))
}

/// That home, with one entry in an agent's user file.
pub fn with(agent: &str, entry: &str) -> Scene {
    home().and(agent, entry)
}

/// That home, with server-everything listening on `<port>`.
pub fn everything_over(transport: &str) -> Scene {
    let server = INSTALLED.join("npm/node_modules/.bin/mcp-server-everything");
    let arguments = Json::from(["node", "--require", "../loopback.cjs", server.to_str().unwrap(), transport]);
    home()
        .ready()
        .http(&format!("import os; os.execvpe('node', {arguments}, dict(os.environ, PORT='0', PRINT_PORT='1'))"))
}

/// That home, with mcp-server-time on `<port>`, behind the Python SDK's own Streamable HTTP transport.
pub fn time_over_http() -> Scene {
    let python = INSTALLED.join("venv/bin/python");
    let arguments = Json::from([python.to_str().unwrap(), "-c", include_str!("time_over_http.py")]);
    home().http(&format!("import os; arguments = {arguments}; os.execv(arguments[0], arguments)"))
}

fn program(name: &str) -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&path).map(|folder| folder.join(name)).find(|program| program.is_file());
    found.unwrap_or_else(|| panic!("the tests need {name}"))
}
