//! The tools that need no grant.

use mcptend_ipc::tools::{Action, Permissions, PermissionsAction, Target};
use mcptend_redact::Clean;
use serde_json::{Value, json};

use super::{quoted, target};
use crate::backend::Backend;
use crate::broker::Parts;
use crate::error::{Result, failed};
use crate::gate::Agent;
use crate::model::{App, Window};

pub fn without_grant(
    parts: &Parts,
    agent: &Agent,
    app: Option<&App>,
    action: &Action,
) -> Result<String> {
    let describe = |app: &App| {
        let mut described = json!({
            "name": app.identity.name,
            "pid": app.pid,
            "bundleId": Clean::plain(app.bundle.as_ref().map_or(&app.identity.id, |bundle| &bundle.id)),
            "isActive": app.is_active(),
            "isFrontmost": app.is_active(),
            "isHidden": app.is_hidden(),
            "activationPolicy": app.presence,
            "tier": parts.gate.state().book.level(Some(agent), &app.identity),
        });
        if let Some(bundle) = &app.bundle {
            described["bundlePath"] = json!(Clean::plain(&bundle.path));
        }
        described
    };
    if !matches!(action, Action::Permissions(_) | Action::NetworkStatus(_)) {
        parts.gate.state().require_unpaused()?;
    }
    let answer = match (action, app) {
        (Action::Permissions(arguments), _) => return permissions(parts, agent, arguments),
        (Action::ListApps(arguments), _) => {
            let mut apps = parts
                .backend()?
                .apps(arguments.include_background.unwrap_or(false))?;
            apps.retain(|app| app.identity.kind.is_grantable());
            apps.sort_by_key(|app| (app.identity.name.to_lowercase(), app.pid));
            json!({"count": apps.len(), "apps": apps.iter().map(describe).collect::<Value>()})
        }
        (Action::AppInfo(_), Some(app)) => {
            let mut info = describe(app);
            info["windows"] = windows(app);
            info
        }
        (_, Some(app)) => {
            let name = app
                .bundle
                .as_ref()
                .map_or(app.identity.name.clone(), |bundle| Clean::plain(&bundle.id));
            json!({"app": name, "pid": app.pid, "count": app.windows.len(), "windows": windows(app)})
        }
        (_, None) => json!({
            "metadataMode": true,
            "metadataSource": "the sockets that an app's processes hold at the moment of the call",
            "bodyCaptureSupported": false,
            "bodyCaptureNote": "Nothing that an app sends is read. Hosts are IP addresses, and are never looked up.",
        }),
    };
    Ok(answer.to_string())
}

fn windows(app: &App) -> Value {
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

fn permissions(parts: &Parts, agent: &Agent, arguments: &Permissions) -> Result<String> {
    if let (Some(PermissionsAction::Revoke), Some(app)) = (arguments.action, &arguments.bundle_id) {
        let mut names = parts.revoke(Some(app))?;
        // A running app has more names than its grant.
        if names.is_empty()
            && let Ok(running) = parts
                .backend()
                .and_then(|it| target::resolve(it, &Target::Named(app.clone(), None)))
        {
            names = parts.revoke(Some(&running.identity.id))?;
        }
        return match names.as_slice() {
            [] => Err(failed!("There is no grant for {}.", quoted(app, 80))),
            names => Ok(format!(
                "Revoked the grant for {}.",
                Clean::plain(&names.join(" and "))
            )),
        };
    }
    let (listing, problem) = {
        let book = &mut parts.gate.state().book;
        book.mend();
        (book.listing(Some(agent)), book.problem())
    };
    let gaps = parts
        .backend()
        .map_or_else(|error| vec![error.to_string()], Backend::gaps);
    let grants = listing.grants.iter().map(|grant| {
        let (id, name) = (Clean::plain(&grant.id), Clean::plain(&grant.name));
        json!({"bundleId": id, "name": name, "tier": grant.level, "denied": grant.denied, "lasts": grant.term})
    });
    let answer = json!({
        "desktop": parts.backend().ok().map(Backend::name),
        "paused": listing.paused,
        "grants": grants.collect::<Value>(),
        "missing": problem.into_iter().chain(gaps).collect::<Value>(),
    });
    Ok(answer.to_string())
}
