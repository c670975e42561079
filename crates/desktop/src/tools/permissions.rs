//! The `permissions` tool, which lists grants or gives one up. It cannot give one.

use mcptend_ipc::Listed;
use mcptend_ipc::tools::{Permissions, PermissionsAction, Target};
use mcptend_redact::Clean;
use serde_json::{Value, json};

use super::quote::quoted;
use super::target;
use crate::backend::Backend;
use crate::context::Context;
use crate::error::{Result, failed};
use crate::gate::Agent;
use crate::model::App;

pub fn run(context: &Context, agent: &Agent, arguments: &Permissions) -> Result<String> {
    if arguments.action == Some(PermissionsAction::Revoke)
        && let Some(app) = &arguments.bundle_id
    {
        return revoke(context, app);
    }
    Ok(list(context, agent))
}

fn revoke(context: &Context, app: &str) -> Result<String> {
    let mut names = context.revoke(Some(app))?;
    // A running app answers to more names than its grant does, such as that of its program.
    if names.is_empty()
        && let Ok(running) = running_app(context, app)
    {
        names = context.revoke(Some(&running.identity.id))?;
    }
    if names.is_empty() {
        return Err(failed!("There is no grant for {}.", quoted(app)));
    }
    let names = Clean::plain(&names.join(" and "));
    Ok(format!("Revoked the grant for {names}."))
}

fn running_app(context: &Context, name: &str) -> Result<App> {
    target::resolve(context.backend()?, &Target::Named(name.into(), None))
}

fn list(context: &Context, agent: &Agent) -> String {
    let mut state = context.gate.state();
    state.grants.reload_if_damaged();
    let listing = state.grants.listing(Some(agent));
    let mut missing = Vec::from_iter(state.grants.problem());
    drop(state);

    match context.backend() {
        Ok(backend) => missing.extend(backend.gaps()),
        Err(error) => missing.push(error.to_string()),
    }
    let answer = json!({
        "desktop": context.backend().ok().map(Backend::name),
        "paused": listing.paused,
        "grants": listing.grants.iter().map(describe).collect::<Value>(),
        "missing": missing,
    });
    answer.to_string()
}

fn describe(grant: &Listed) -> Value {
    json!({
        "bundleId": Clean::plain(&grant.id),
        "name": Clean::plain(&grant.name),
        "tier": grant.level,
        "denied": grant.denied,
        "lasts": grant.term,
    })
}
