//! Reaches the broker, and starts the tray app for it where there is a desktop to start it on.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::time::Duration;

use mcptend_ipc::Client;
use mcptend_store::Store;
use mcptend_update::{Installation, Start};

const START_LIMIT: Duration = Duration::from_secs(15);
const RETRY_INTERVAL: Duration = Duration::from_millis(50);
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

type Environment = BTreeMap<OsString, OsString>;

/// An error is text for the model.
pub async fn connect_or_start(folder: &Path) -> Result<Client, String> {
    if let Some(client) = connect(folder).await? {
        return Ok(client);
    }
    start_app(folder).map_err(|reason| not_running(&reason))?;
    match tokio::time::timeout(START_LIMIT, wait_for_broker(folder)).await {
        Ok(connected) => connected,
        Err(_) => Err(not_running("it did not start")),
    }
}

/// `None` means that no broker is listening.
async fn connect(folder: &Path) -> Result<Option<Client>, String> {
    Client::connect(folder)
        .await
        .map_err(|error| format!("No desktop tool works: {error}."))
}

async fn wait_for_broker(folder: &Path) -> Result<Client, String> {
    loop {
        tokio::time::sleep(RETRY_INTERVAL).await;
        if let Some(client) = connect(folder).await? {
            return Ok(client);
        }
    }
}

fn not_running(reason: &str) -> String {
    format!(
        "mcptend's tray app is not running, and {reason}. Ask the user to run `mcptend app` on their desktop."
    )
}

fn start_app(folder: &Path) -> Result<(), String> {
    let desktop = desktop_variables().ok_or("there is no display to start it on")?;
    let store = Store::at(folder.into());
    let started = Installation::current()
        .and_then(|programs| programs.start_app(Start::InBackground, &store, desktop));
    let mut app = started.map_err(|error| error.to_string())?;
    // The thread reaps the app if it exits before we do.
    std::thread::spawn(move || app.wait());
    Ok(())
}

/// Agents strip these from their servers, so they come from the nearest process above that has
/// them. One with another home folder is not this user's desktop.
fn desktop_variables() -> Option<Environment> {
    let home = env::var_os("HOME");
    let mut variables = environments()
        .take_while(|environment| environment.get(OsStr::new("HOME")) == home.as_ref())
        .find(has_display)?;
    variables.retain(|name, _| DESKTOP_VARIABLES.iter().any(|wanted| name == wanted));
    Some(variables)
}

/// Only Linux names its display in a variable.
fn has_display(environment: &Environment) -> bool {
    let is_set = |name: &str| {
        let value = environment.get(OsStr::new(name));
        value.is_some_and(|value| !value.is_empty())
    };
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// The environment of this process, of its parent, and so on as far as they can be read.
#[cfg(target_os = "linux")]
fn environments() -> impl Iterator<Item = Environment> {
    use procfs::process::Process;

    let parent = |child: &Process| Process::new(child.stat().ok()?.ppid).ok();
    std::iter::successors(Process::myself().ok(), parent)
        .map_while(|process| process.environ().ok())
        .map(Environment::from_iter)
}

#[cfg(not(target_os = "linux"))]
fn environments() -> impl Iterator<Item = Environment> {
    std::iter::once(env::vars_os().collect())
}
