//! Desktop grants. The broker answers while it runs, since only it knows those that last for one connection.

use std::time::Duration;

use anyhow::{Context, bail};
use jiff::Timestamp;
use mcptend_ipc::{Client, Listed, Listing, Reply, Request};
use mcptend_model::{Activity, Clean, Grants, Level, LoggedCall};
use mcptend_store::Store;
use serde_json::json;

use super::context::store;
use crate::arguments::{GrantsCommand, PlainFormat};
use crate::exit::{self, WrongCall};
use crate::terminal::print;

const PATIENCE: Duration = Duration::from_secs(10);

pub async fn grants(command: GrantsCommand) -> anyhow::Result<u8> {
    let store = store()?;
    let (request, format) = match &command {
        GrantsCommand::List { format } => (Request::List, *format),
        GrantsCommand::Revoke { app, .. } => (Request::Revoke(app.clone()), PlainFormat::Text),
        GrantsCommand::Log { format } => (Request::Log, *format),
    };
    let text = match ask(&store, request).await? {
        Reply::Listing(listing) if format == PlainFormat::Json => format!("{:#}\n", json!(listing)),
        Reply::Listing(listing) => list(&listing),
        Reply::Log(calls) if format == PlainFormat::Json => {
            format!("{:#}\n", json!({"calls": calls}))
        }
        Reply::Log(calls) if calls.is_empty() => "No agent has used the desktop.\n".into(),
        Reply::Log(calls) => calls.iter().map(log_line).collect(),
        Reply::Revoked(names) if names.is_empty() => {
            if let GrantsCommand::Revoke { app: Some(app), .. } = command {
                bail!(WrongCall(format!("there is no grant for {app}")));
            }
            "There was nothing to revoke.\n".into()
        }
        Reply::Revoked(names) => format!("Revoked: {}.\n", Clean::plain(&names.join(", "))),
        Reply::Failed(why) => bail!(why),
        Reply::Done(_) => bail!("the tray app answered another question"),
    };
    print(&text)?;
    Ok(exit::SUCCESS)
}

async fn ask(store: &Store, request: Request) -> anyhow::Result<Reply> {
    let Some(broker) = Client::connect(store.folder()).await? else {
        return from_files(store, request);
    };
    let reply = tokio::time::timeout(PATIENCE, broker.ask(request)).await;
    reply.ok().flatten().context("the tray app does not answer")
}

fn from_files(store: &Store, request: Request) -> anyhow::Result<Reply> {
    Ok(match request {
        Request::Revoke(app) => {
            let mut names = Vec::new();
            store.update(|grants: &mut Grants| names = grants.revoke(app.as_deref()))?;
            Reply::Revoked(names)
        }
        Request::Log => Reply::Log(store.load::<Activity>()?.calls.into()),
        _ => Reply::Listing(Listing::of(&store.load()?, Listing::ALWAYS)),
    })
}

fn list(listing: &Listing) -> String {
    let mut text = String::new();
    if listing.paused {
        text += "Desktop control is paused.\n";
    }
    if listing.grants.is_empty() {
        text += "No app has a grant.\n";
    }
    text.extend(listing.grants.iter().map(grant_line));
    text
}

fn grant_line(grant: &Listed) -> String {
    let access = match (grant.level, grant.denied) {
        (Level::None, Some(Level::Full)) => "full control denied".into(),
        (Level::None, _) => "denied".into(),
        (level, None) => format!("{}, {}", level.label(), grant.term),
        (level, Some(_)) => format!("{} only, {}", level.label(), grant.term),
    };
    let line = format!("{}: {access} ({})", grant.name, grant.id);
    format!("{}\n", Clean::plain(&line))
}

fn log_line(call: &LoggedCall) -> String {
    let time = Timestamp::from_second(call.time)
        .unwrap_or_default()
        .to_zoned_datetime(jiff::tz::TimeZone::system());
    let mut line = format!(
        "{}  {:7}  {}: {}",
        time.strftime("%F %T"),
        call.outcome.label(),
        call.agent,
        call.tool
    );
    if let Some(app) = &call.app {
        line += &format!(" in {app}");
    }
    format!("{}\n", Clean::plain(&line))
}
