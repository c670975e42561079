//! Lists an app's connections by running `lsof`.

use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::process;
use crate::backend::macos::{apps, lsof};
use crate::backend::shared::identity::{Process, ancestors};
use crate::backend::shared::waiting;
use crate::error::{Error, Result, failed};
use crate::gate::Permit;
use crate::model::Connection;

const TIME_LIMIT: Duration = Duration::from_secs(10);

/// The connections of the permit's app and of its helpers.
pub fn connections(permit: &Permit) -> Result<Vec<Connection>> {
    let app =
        process::find(permit.pid).ok_or_else(|| failed!("{} has quit.", permit.app().name))?;
    let mut pids = process::pids();
    pids.retain(|&pid| is_helper_of(pid, &app));
    pids.push(app.pid);
    let output = run_lsof(permit, &pids)?;
    Ok(lsof::parse(&output))
}

fn is_helper_of(pid: u32, app: &Process) -> bool {
    let is_descendant = ancestors(pid, process::parent).any(|ancestor| ancestor == app.pid);
    is_descendant && process::find(pid).is_some_and(|child| apps::is_helper(&child, app))
}

fn run_lsof(permit: &Permit, pids: &[u32]) -> Result<String> {
    let pids: Vec<String> = pids.iter().map(u32::to_string).collect();
    let mut child = Command::new("/usr/sbin/lsof")
        .args(lsof::ARGUMENTS)
        .arg(pids.join(","))
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(unreadable)?;
    let stdout = child.stdout.take();
    let waited = waiting::apart(permit, TIME_LIMIT, || stdout.map(io::read_to_string));
    // Its status says nothing, since it also fails when it finds no socket.
    let _ = child.kill().and_then(|()| child.wait());
    let Some(output) = waited?.flatten() else {
        return Err(failed!("The app's connections could not be read in time."));
    };
    output.map_err(unreadable)
}

fn unreadable(error: io::Error) -> Error {
    failed!("The app's connections cannot be read: {error}.")
}
