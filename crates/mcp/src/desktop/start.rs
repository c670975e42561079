//! Reaches the broker, and starts the tray app for it where there is a desktop to start it on.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use mcptend_ipc::Client;
use mcptend_store::Store;
use mcptend_update::{Installation, Start};

const START_LIMIT: Duration = Duration::from_secs(15);
/// What a program needs to join the user's desktop.
const DESKTOP_VARIABLES: [&str; 7] = [
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "SWAYSOCK",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
    "XDG_CURRENT_DESKTOP",
    "DBUS_SESSION_BUS_ADDRESS",
];

type Variables = BTreeMap<OsString, OsString>;

pub async fn connect_or_start(folder: &Path) -> Result<Client, String> {
    let connect = async || {
        Client::connect(folder)
            .await
            .map_err(|error| format!("No desktop tool works: {error}."))
    };
    if let Some(client) = connect().await? {
        return Ok(client);
    }
    let absent = |why: &str| {
        format!(
            "mcptend's tray app is not running, and {why}. Ask the user to run `mcptend app` on their desktop."
        )
    };
    start(folder).map_err(|why| absent(&why))?;
    let connected = async {
        loop {
            tokio::time::sleep(Duration::from_millis(50)).await;
            if let Some(client) = connect().await? {
                return Ok(client);
            }
        }
    };
    tokio::time::timeout(START_LIMIT, connected)
        .await
        .unwrap_or_else(|_| Err(absent("it did not start")))
}

fn start(folder: &Path) -> Result<(), String> {
    let desktop = desktop_variables().ok_or("there is no display to start it on")?;
    let store = Store::at(folder.into());
    let started = Installation::current()
        .and_then(|programs| programs.start_app(Start::InBackground, &store, desktop));
    let mut app = started.map_err(|error| error.to_string())?;
    std::thread::spawn(move || app.wait());
    Ok(())
}

/// Agents strip these from their servers, so they come from the nearest process above that has them. One with another
/// home folder is not this user's desktop.
fn desktop_variables() -> Option<Variables> {
    let home = env::var_os("HOME");
    let mut same_home =
        environments().take_while(|it| it.get(&OsString::from("HOME")) == home.as_ref());
    let has_display = |variables: &Variables| {
        let is_set = |name: &&str| {
            variables
                .get(&OsString::from(name))
                .is_some_and(|value| !value.is_empty())
        };
        !cfg!(target_os = "linux") || DESKTOP_VARIABLES[..2].iter().any(is_set)
    };
    let mut variables = same_home.find(has_display)?;
    variables.retain(|name, _| DESKTOP_VARIABLES.iter().any(|wanted| name == wanted));
    Some(variables)
}

#[cfg(target_os = "linux")]
fn environments() -> impl Iterator<Item = Variables> {
    use procfs::process::Process;
    let line = std::iter::successors(Process::myself().ok(), |child| {
        Process::new(child.stat().ok()?.ppid).ok()
    });
    line.map_while(|process| Some(process.environ().ok()?.into_iter().collect()))
}

#[cfg(not(target_os = "linux"))]
fn environments() -> impl Iterator<Item = Variables> {
    std::iter::once(env::vars_os().collect())
}
