//! The 19 tools, the same on every platform.

mod apps;
mod batch;
mod changes;
mod element;
mod keyboard;
mod menu;
mod outline;
mod paste;
mod pointer;
mod read;
mod sight;
mod target;
mod window;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use mcptend_ipc::Output;
use mcptend_ipc::tools::{Action, Call, ComputerAction};
use mcptend_redact::Clean;
use mcptend_store::{CallOutcome, Level};
use serde_json::{Map, Value};

use crate::broker::Parts;
use crate::error::{Error, Result};
use crate::gate::{AccessRequest, Agent, Permit};
use crate::model::App;

/// How long the icon stays after a call, so that a short one can be seen.
const AFTERGLOW: Duration = Duration::from_millis(1500);
const PREPARATION_LIMIT: Duration = Duration::from_secs(10);

pub fn call(
    parts: &Arc<Parts>,
    agent: &Agent,
    tool: &str,
    arguments: Map<String, Value>,
    is_cancelled: &AtomicBool,
) -> Result<Output> {
    let call = Call::parse(tool, arguments).map_err(Error::Failed)?;
    let app = call
        .app
        .as_ref()
        .map(|app| target::resolve(parts.backend()?, app))
        .transpose();
    let name = app
        .iter()
        .flatten()
        .next()
        .map(|app| app.identity.name.to_string());
    let result = app.and_then(|app| {
        let result = match &app {
            Some(app) if call.level() > Level::None => {
                with_grant(parts, agent, app, &call, is_cancelled)
            }
            app => apps::without_grant(parts, agent, app.as_ref(), &call.action).map(Output::from),
        };
        if let Some(app) = app {
            let (parts, agent) = (Arc::clone(parts), agent.clone());
            std::thread::spawn(move || prepare(&parts, &agent, &app).ok());
        }
        result
    });
    let outcome = match result {
        Ok(_) => CallOutcome::Done,
        Err(Error::Refused(_)) => CallOutcome::Refused,
        Err(Error::Failed(_)) => CallOutcome::Failed,
    };
    parts.log.record(&agent.name, call.tool.name, name, outcome);
    (parts.on_change)();
    result
}

fn with_grant(
    parts: &Arc<Parts>,
    agent: &Agent,
    app: &App,
    call: &Call,
    is_cancelled: &AtomicBool,
) -> Result<Output> {
    let backend = parts.backend()?;
    let is_host = agent
        .pid
        .is_some_and(|pid| backend.descends_from(pid, app.pid));
    let request = AccessRequest {
        agent,
        app: &app.identity,
        level: call.level(),
        wish: wish(&call.action),
        is_host,
        is_cancelled,
    };
    let permit = Permit::obtain(&parts.gate, backend, app.pid, request, call.time_limit())?;

    parts.acting.fetch_add(1, Relaxed);
    (parts.on_change)();
    let output = run(&permit, &call.action);
    let parts = Arc::clone(parts);
    std::thread::spawn(move || {
        std::thread::sleep(AFTERGLOW);
        parts.acting.fetch_sub(1, Relaxed);
        parts.grants_changed();
    });

    // Nothing that was read leaves once the grant has gone, not even in an error.
    match output {
        Err(error @ Error::Refused(_)) => Err(error),
        output => permit.check_consent().and(output),
    }
}

/// An agent that has named an app that it may view is likely to want a picture of it next.
fn prepare(parts: &Parts, agent: &Agent, app: &App) -> Result<()> {
    let (backend, is_cancelled) = (parts.backend()?, &AtomicBool::new(false));
    let request = AccessRequest {
        agent,
        app: &app.identity,
        level: Level::View,
        wish: "",
        is_host: false,
        is_cancelled,
    };
    let permit = Permit::already_given(&parts.gate, backend, app.pid, request, PREPARATION_LIMIT)?;
    backend.prepare(&permit);
    // The grant may have ended while the back end took hold of a window.
    permit
        .check_consent()
        .inspect_err(|_| parts.grants_changed())
}

fn run(permit: &Permit, action: &Action) -> Result<Output> {
    let text = match action {
        Action::Screenshot(arguments) => return sight::screenshot(permit, arguments),
        Action::Computer(arguments) => return sight::computer(permit, arguments),
        Action::ReadUi(arguments) => read::read_ui(permit, arguments),
        Action::FindElement(arguments) => read::find_element(permit, arguments),
        Action::WaitFor(arguments) => read::wait_for(permit, arguments),
        Action::ReadNetwork(arguments) => read::read_network(permit, arguments),
        Action::Click(arguments) => pointer::click(permit, arguments),
        Action::Scroll(arguments) => pointer::scroll(permit, arguments),
        Action::Drag(arguments) => pointer::drag(permit, arguments),
        Action::Type(arguments) => keyboard::type_text(permit, arguments, None),
        Action::Key(arguments) => keyboard::press(permit, arguments, None),
        Action::Menu(arguments) => menu::menu(permit, arguments),
        Action::Window(arguments) => window::manage(permit, arguments),
        Action::Batch(arguments) => batch::run(permit, arguments),
        Action::ListApps(_)
        | Action::AppInfo(_)
        | Action::ListWindows(_)
        | Action::Permissions(_)
        | Action::NetworkStatus(_) => unreachable!("these need no grant"),
    };
    text.map(Output::from)
}

/// The prompt's words come from here, and never from the agent's arguments.
fn wish(action: &Action) -> &'static str {
    match action {
        Action::Screenshot(_) => "take a picture of",
        Action::Computer(computer) if computer.action == ComputerAction::Screenshot => {
            "take a picture of"
        }
        Action::ReadUi(_) | Action::FindElement(_) | Action::WaitFor(_) => "read",
        Action::ReadNetwork(_) => "list the connections of",
        Action::Click(_) => "click in",
        Action::Type(_) | Action::Key(_) => "type into",
        Action::Menu(_) => "use the menus of",
        Action::Window(_) => "manage the windows of",
        _ => "control",
    }
}

/// Text from an app, on one line and in quotes that it cannot close.
fn quoted(text: &str, characters: usize) -> String {
    let start: String = text.chars().take(characters).collect();
    let cut = if start.len() < text.len() { "…" } else { "" };
    format!(
        "\"{}{cut}\"",
        Clean::plain(
            &start
                .replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('\t', "\\t")
        )
    )
}

fn clamped(number: Option<i64>, default: i64, least: i64, most: i64) -> u32 {
    number.unwrap_or(default).clamp(least, most) as u32
}
