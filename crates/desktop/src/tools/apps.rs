//! The tools `list_apps`, `app_info` and `list_windows`, which need no grant. They answer in JSON,
//! with macMCP's field names.

use mcptend_ipc::tools::ListApps;
use mcptend_redact::Clean;
use serde_json::{Value, json};

use crate::context::Context;
use crate::error::Result;
use crate::gate::Agent;
use crate::model::{App, Window};

pub fn list_apps(context: &Context, agent: &Agent, arguments: &ListApps) -> Result<String> {
    let with_windowless = arguments.include_background.unwrap_or(false);
    let mut apps = context.backend()?.apps(with_windowless)?;
    apps.retain(|app| app.identity.kind.is_grantable());
    apps.sort_by_key(|app| (app.identity.name.to_lowercase(), app.pid));

    let described: Value = apps
        .iter()
        .map(|app| describe_app(context, agent, app))
        .collect();
    Ok(json!({"count": apps.len(), "apps": described}).to_string())
}

pub fn app_info(context: &Context, agent: &Agent, app: &App) -> String {
    let mut info = describe_app(context, agent, app);
    info["windows"] = describe_windows(app);
    info.to_string()
}

pub fn list_windows(app: &App) -> String {
    let name = match &app.bundle {
        Some(bundle) => Clean::plain(&bundle.id),
        None => app.identity.name.clone(),
    };
    let answer = json!({
        "app": name,
        "pid": app.pid,
        "count": app.windows.len(),
        "windows": describe_windows(app),
    });
    answer.to_string()
}

fn describe_app(context: &Context, agent: &Agent, app: &App) -> Value {
    let id = match &app.bundle {
        Some(bundle) => &bundle.id,
        None => &app.identity.id,
    };
    let level = context
        .gate
        .state()
        .grants
        .level(Some(agent), &app.identity);
    let mut described = json!({
        "name": app.identity.name,
        "pid": app.pid,
        "bundleId": Clean::plain(id),
        "isActive": app.is_active(),
        "isFrontmost": app.is_active(),
        "isHidden": app.is_hidden(),
        "activationPolicy": app.presence,
        "tier": level,
    });
    if let Some(bundle) = &app.bundle {
        described["bundlePath"] = json!(Clean::plain(&bundle.path));
    }
    described
}

fn describe_windows(app: &App) -> Value {
    let describe = |window: &Window| {
        json!({
            "windowId": window.id,
            "title": Clean::plain(&window.title).shortened(200),
            "ownerPID": app.pid,
            "bounds": window.bounds,
            "isOnscreen": window.is_on_screen,
            "isActive": window.is_active,
            "layer": window.layer,
        })
    };
    app.windows.iter().map(describe).collect()
}
