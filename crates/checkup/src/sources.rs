//! What only `doctor` may ask, since it takes a process or a connection.

use std::sync::Arc;
use std::time::Duration;

use mcptend_config::profile::Service;
use mcptend_config::{Disk, Document, Format, Host, Places, Profile, read_text};
use mcptend_launch::{Platform, Process, Variables, Wrapping};
use mcptend_probe::{account_variables, capture, fetch_local, listeners};
use tokio::time::timeout;

use crate::Request;

/// As long as Claude Desktop waits for it.
pub(crate) const SHELL_LIMIT: Duration = Duration::from_secs(4);
const SERVICE_LIMIT: Duration = Duration::from_millis(1500);
const RESOLVING: &str = "CLAUDE_DESKTOP_RESOLVING_ENVIRONMENT";

/// The variables of a login shell that starts from the desktop's, or on Windows the account's. There are
/// none if the shell fails, and `None` is for one that takes longer than `limit`.
pub async fn login_variables(host: &Host, limit: Duration) -> Option<Variables> {
    if host.platform == Platform::Windows {
        // These say whose configs are read, which stays as the program was started.
        let is_folder = |name: &str| {
            ["USERPROFILE", "APPDATA", "LOCALAPPDATA"].contains(&name) && host.env.has(name)
        };
        let variables = account_variables()
            .into_iter()
            .map(|(name, value)| (name.to_uppercase(), value));
        return Some(variables.filter(|(name, _)| !is_folder(name)).collect());
    }
    let mut env: Variables = host
        .env
        .iter()
        .filter(|(name, _)| ["HOME", "USER", "LOGNAME", "SHELL", "LANG", "ZDOTDIR"].contains(name))
        .collect();
    env.extend([
        ("PATH", host.platform.desktop_path().unwrap_or_default()),
        (RESOLVING, "1"),
    ]);
    // A start-up file may print a greeting, which the first NUL ends.
    let args = ["-l", "-i", "-c", r"/usr/bin/printf '\000'; /usr/bin/env -0"]
        .map(String::from)
        .into();
    let shell = Process {
        command: host.env.get("SHELL").unwrap_or("/bin/sh").into(),
        args,
        env,
        cwd: host.home.clone(),
        wrapping: Wrapping::Exact,
    };
    let printed = timeout(limit, capture(&shell, 2 * limit))
        .await
        .ok()?
        .unwrap_or_default();
    let variables = printed
        .split('\0')
        .skip(1)
        .filter_map(|line| line.split_once('='));
    Some(
        variables
            .filter(|(name, _)| ![RESOLVING, "PWD", "OLDPWD", "SHLVL", "_"].contains(name))
            .collect(),
    )
}

/// Adds the lists that agents serve on a local port, each in the place of a file.
pub(crate) async fn with_services(request: &Request, mut disk: Disk) -> Disk {
    let agents = Profile::all().iter().filter(|agent| {
        request.paths.is_empty() && request.agent.is_none_or(|wanted| wanted == *agent)
    });
    for (agent, layer) in
        agents.flat_map(|agent| agent.files.iter().map(move |layer| (agent, layer)))
    {
        let Some(service) = &layer.service else {
            continue;
        };
        let places = Places::new(&Arc::new(request.host.clone()), agent, &request.host.cwd);
        if let Some(path) = places
            .path(&layer.path[0])
            .filter(|_| places.is_installed() && is_genuine(service))
            && let Some(list) = fetch_local(
                &format!("http://127.0.0.1:{}{}", service.port, service.path),
                SERVICE_LIMIT,
            )
            .await
        {
            disk = disk.with(Arc::new(Document::parse(
                &path,
                Format::Json,
                list.to_string(),
            )));
        }
    }
    disk
}

/// Any program can listen on a port, and the list holds commands.
fn is_genuine(service: &Service) -> bool {
    let is_the_agent = |listener: &mcptend_probe::Listener| {
        let manifest = read_text(&listener.folder.join("package.json"))
            .and_then(|text| serde_json::from_str::<serde_json::Value>(&text).ok());
        manifest.is_some_and(|manifest| manifest["name"] == *service.package)
    };
    listeners(service.port)
        .is_some_and(|listeners| !listeners.is_empty() && listeners.iter().all(is_the_agent))
}
