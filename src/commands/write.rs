//! The commands that change configs.

use std::time::Duration;

use mcptend_checkup::{Request, USUAL_CAP};
use mcptend_repair::Session;

use super::request;
use crate::arguments::{Copy, Fix, Scope, Switch, Undo, Writing};
use crate::terminal::{Terminal, layout};

pub async fn fix(
    Fix {
        scope,
        servers,
        rules,
        patience,
        writing,
    }: Fix,
) -> anyhow::Result<u8> {
    let request = Request {
        servers,
        ..request(&scope)?
    };
    in_session(
        "fix",
        request,
        &writing,
        patience.timeout,
        async |session| session.fix(&rules, layout(false)).await,
    )
    .await
}

pub async fn undo(Undo { writing, forget }: Undo) -> anyhow::Result<u8> {
    let request = request(&Scope::default())?;
    in_session("undo", request, &writing, USUAL_CAP, async |session| {
        session.undo(forget).map(|()| 0)
    })
    .await
}

pub async fn switch(
    Switch {
        name,
        scope,
        tool,
        writing,
    }: Switch,
    on: bool,
) -> anyhow::Result<u8> {
    let command = format!("{} {name}", if on { "enable" } else { "disable" });
    in_session(
        &command,
        request(&scope)?,
        &writing,
        USUAL_CAP,
        async |session| session.switch(&name, tool.as_deref(), on).map(|()| 0),
    )
    .await
}

pub async fn copy(
    Copy {
        name,
        from,
        to,
        project,
        with_secrets,
        patience,
        writing,
    }: Copy,
) -> anyhow::Result<u8> {
    let copy = mcptend_repair::Copy {
        name: &name,
        from,
        to: &to,
        into_project: project,
        with_secrets,
    };
    in_session(
        &format!("copy {name}"),
        request(&Scope::default())?,
        &writing,
        patience.timeout,
        async |session| Ok(if session.copy(&copy).await? { 0 } else { 2 }),
    )
    .await
}

/// `command` is how `undo` will name the changes.
pub(super) async fn in_session(
    command: &str,
    request: Request,
    writing: &Writing,
    cap: Duration,
    work: impl AsyncFnOnce(&mut Session<'_>) -> Result<u8, mcptend_repair::Error>,
) -> anyhow::Result<u8> {
    let terminal = Terminal::answering(writing.yes);
    let code = work(&mut Session::new(
        command,
        request,
        &terminal,
        cap,
        writing.dry_run,
    ))
    .await?;
    terminal.require_answers().map(|()| code)
}
