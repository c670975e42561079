//! What only `doctor` may ask, since it takes a process or a connection.

use std::sync::Arc;
use std::time::Duration;

use mcptend_config::profile::Service;
use mcptend_config::{Disk, Document, Format, Host, Places, Profile, read_text};
use mcptend_launch::{Process, Variables};
use mcptend_probe::{capture, fetch_local, listeners};

use crate::Request;

/// As long as Claude Desktop waits for it.
const SHELL_LIMIT: Duration = Duration::from_secs(4);
const SERVICE_LIMIT: Duration = Duration::from_millis(1500);

/// The `PATH` of a login shell that starts from the desktop's. It is empty if the shell does not tell.
pub(crate) async fn login_path(host: &Host) -> String {
    let mut env: Variables = host
        .env
        .iter()
        .filter(|(name, _)| ["HOME", "USER", "LOGNAME", "SHELL", "LANG", "ZDOTDIR"].contains(name))
        .collect();
    env.extend([
        ("PATH", host.platform.desktop_path().unwrap_or_default()),
        ("CLAUDE_DESKTOP_RESOLVING_ENVIRONMENT", "1"),
    ]);
    let args = ["-l", "-i", "-c", "echo; /usr/bin/env"].map(String::from).into();
    let shell = Process {
        command: host.env.get("SHELL").unwrap_or("/bin/sh").into(),
        args,
        env,
        cwd: host.home.clone(),
        falls_back_to_sh: false,
    };
    let printed = capture(&shell, SHELL_LIMIT).await.unwrap_or_default();
    printed.lines().rev().find_map(|line| line.strip_prefix("PATH=")).unwrap_or_default().into()
}

/// Adds the lists that agents serve on a local port, each in the place of a file.
pub(crate) async fn with_services(request: &Request, mut disk: Disk) -> Disk {
    let agents = Profile::all()
        .iter()
        .filter(|agent| request.paths.is_empty() && request.agent.is_none_or(|wanted| wanted == *agent));
    for (agent, layer) in agents.flat_map(|agent| agent.files.iter().map(move |layer| (agent, layer))) {
        let Some(service) = &layer.service else { continue };
        let places = Places::new(&Arc::new(request.host.clone()), agent, &request.host.cwd);
        if let Some(path) = places.path(&layer.path[0]).filter(|_| places.is_installed() && is_genuine(service))
            && let Some(list) =
                fetch_local(&format!("http://127.0.0.1:{}{}", service.port, service.path), SERVICE_LIMIT).await
        {
            disk = disk.with(Arc::new(Document::parse(&path, Format::Json, list.to_string())));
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
    listeners(service.port).is_some_and(|listeners| !listeners.is_empty() && listeners.iter().all(is_the_agent))
}
