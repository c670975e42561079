//! Desktop grants. The broker answers while it runs, since only it knows those that last for one connection.

use std::time::Duration;

use anyhow::{Context, bail};
use jiff::Timestamp;
use mcptend_ipc::{Client, Listed, Listing, Reply, Request};
use mcptend_redact::Clean;
use mcptend_store::{Activity, Grants, Level, LoggedCall, Store};
use serde_json::json;

use super::store;
use crate::WrongCall;
use crate::arguments::{GrantsCommand, PlainFormat};
use crate::terminal::print;

const PATIENCE: Duration = Duration::from_secs(10);

pub async fn grants(command: GrantsCommand) -> anyhow::Result<u8> {
    let store = store()?;
    let (request, format) = match &command {
        GrantsCommand::List { format } => (Request::List, *format),
        GrantsCommand::Revoke { app, .. } => (Request::Revoke(app.clone()), PlainFormat::Text),
        GrantsCommand::Log { format } => (Request::Log, *format),
    };
    let reply = match Client::connect(store.folder()).await? {
        Some(broker) => {
            let reply = tokio::time::timeout(PATIENCE, broker.ask(request)).await;
            reply
                .ok()
                .flatten()
                .context("the tray app does not answer")?
        }
        None => from_files(&store, request)?,
    };
    let text = match (reply, format) {
        (Reply::Listing(listing), PlainFormat::Json) => format!("{:#}\n", json!(listing)),
        (Reply::Listing(listing), PlainFormat::Text) => list(&listing),
        (Reply::Log(calls), PlainFormat::Json) => format!("{:#}\n", json!({"calls": calls})),
        (Reply::Log(calls), PlainFormat::Text) if calls.is_empty() => {
            "No agent has used the desktop.\n".into()
        }
        (Reply::Log(calls), PlainFormat::Text) => calls.iter().map(log_line).collect(),
        (Reply::Revoked(names), _) => match command {
            _ if !names.is_empty() => format!("Revoked: {}.\n", Clean::plain(&names.join(", "))),
            GrantsCommand::Revoke { app: Some(app), .. } => {
                bail!(WrongCall(format!("there is no grant for {app}")))
            }
            _ => "There was nothing to revoke.\n".into(),
        },
        (Reply::Failed(why), _) => bail!(why),
        (Reply::Done(_), _) => bail!("the tray app answered another question"),
    };
    print(&text)?;
    Ok(0)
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
    let line = |Listed {
                    id,
                    name,
                    level,
                    denied,
                    term,
                }: &Listed| {
        let standing = match (level, denied) {
            (Level::None, Some(Level::Full)) => "full control denied".into(),
            (Level::None, _) => "denied".into(),
            (level, None) => format!("{}, {term}", level.label()),
            (level, Some(_)) => format!("{} only, {term}", level.label()),
        };
        format!("{}\n", Clean::plain(&format!("{name}: {standing} ({id})")))
    };
    let paused = if listing.paused {
        "Desktop control is paused.\n"
    } else {
        ""
    };
    let none = if listing.grants.is_empty() {
        "No app has a grant.\n"
    } else {
        ""
    };
    format!(
        "{paused}{none}{}",
        listing.grants.iter().map(line).collect::<String>()
    )
}

fn log_line(
    LoggedCall {
        time,
        agent,
        tool,
        app,
        outcome,
    }: &LoggedCall,
) -> String {
    let time = Timestamp::from_second(*time)
        .unwrap_or_default()
        .to_zoned_datetime(jiff::tz::TimeZone::system());
    let app = app
        .as_ref()
        .map(|app| format!(" in {app}"))
        .unwrap_or_default();
    let line = format!(
        "{}  {:7}  {agent}: {tool}{app}",
        time.strftime("%F %T"),
        outcome.label()
    );
    format!("{}\n", Clean::plain(&line))
}
