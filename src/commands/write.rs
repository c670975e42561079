//! The commands that change configs.

use mcptend_checkup::{Request, USUAL_CAP};
use mcptend_repair::Session;

use super::request;
use crate::arguments::{Copy, Fix, Scope, Switch, Writing};
use crate::terminal::{Terminal, layout};

pub async fn fix(fix: Fix) -> anyhow::Result<u8> {
    let (request, terminal) =
        (Request { servers: fix.servers, ..request(&fix.scope)? }, Terminal::answering(&fix.writing));
    Ok(Session::new("fix", request, &terminal, fix.patience.timeout, fix.writing.dry_run)
        .fix(&fix.rules, layout(false))
        .await?)
}

pub fn undo(writing: &Writing, forgets: bool) -> anyhow::Result<u8> {
    Session::new("undo", request(&Scope::default())?, &Terminal::answering(writing), USUAL_CAP, writing.dry_run)
        .undo(forgets)?;
    Ok(0)
}

pub fn switch(switch: &Switch, on: bool) -> anyhow::Result<u8> {
    let (command, terminal) =
        (format!("{} {}", if on { "enable" } else { "disable" }, switch.name), Terminal::answering(&switch.writing));
    Session::new(&command, request(&switch.scope)?, &terminal, USUAL_CAP, switch.writing.dry_run).switch(
        &switch.name,
        switch.tool.as_deref(),
        on,
    )?;
    Ok(0)
}

pub async fn copy(copy: &Copy) -> anyhow::Result<u8> {
    let terminal = Terminal::answering(&copy.writing);
    let mut session = Session::new(
        &format!("copy {}", copy.name),
        request(&Scope::default())?,
        &terminal,
        copy.patience.timeout,
        copy.writing.dry_run,
    );
    let Copy { name, from, to, project, with_secrets, .. } = copy;
    let all_work = session
        .copy(&mcptend_repair::Copy { name, from, to, into_project: *project, with_secrets: *with_secrets })
        .await?;
    Ok(if all_work { 0 } else { 2 })
}
