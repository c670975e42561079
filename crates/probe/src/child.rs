//! Owns a started process, and ends it with all that it started.

use std::collections::BTreeSet;
use std::io;
use std::process::{ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use mcptend_launch::{Process, Start};
use tokio::io::AsyncReadExt;
use tokio::process::Command;
use tokio::time::{sleep, timeout};

use crate::system::{CURRENT, Signal, System};
use crate::{Exit, Failure, excerpt};

const PATIENCE_AFTER_CLOSING: Duration = Duration::from_millis(100);
/// As long as the official SDKs wait before they kill.
const PATIENCE_AFTER_ASKING: Duration = Duration::from_secs(2);
const CAPTURE_LIMIT: u64 = 1 << 20;

/// The children that have an owner. Any other child of ours has escaped from one of them.
static OWNED: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());

fn owned() -> MutexGuard<'static, BTreeSet<u32>> {
    OWNED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Child {
    pub process: tokio::process::Child,
    pub pid: u32,
}

impl Child {
    pub fn spawn(process: &Process) -> Result<Self, Failure> {
        Self::try_spawn(process).map_err(|error| Failure::Spawn(error.kind(), error.to_string()))
    }

    fn try_spawn(process: &Process) -> io::Result<Self> {
        let Start { program, args } = process.start()?;
        let mut command = Command::new(program);
        match process.wrapping {
            #[cfg(windows)]
            mcptend_launch::Wrapping::Verbatim => command.raw_arg(args.join(" ")),
            _ => command.args(args),
        };
        command
            .env_clear()
            .envs(process.env.iter())
            .current_dir(&process.cwd);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        let mut owned = owned();
        let process = CURRENT.spawn(&mut command)?;
        let pid = process.id().ok_or(io::ErrorKind::NotFound)?;
        owned.insert(pid);
        Ok(Self { process, pid })
    }

    pub async fn exited(&mut self) -> Exit {
        self.process.wait().await.map_or(Exit::Code(-1), exit)
    }

    /// Ends the process as an agent would, once its input is closed. Returns whether it went by itself.
    pub async fn stop(&mut self) -> bool {
        if timeout(PATIENCE_AFTER_CLOSING, self.exited()).await.is_ok() {
            return true;
        }
        CURRENT.signal(self.pid, Signal::Terminate);
        if timeout(PATIENCE_AFTER_ASKING, self.exited()).await.is_ok() {
            return true;
        }
        CURRENT.signal(self.pid, Signal::Kill);
        let _ = timeout(PATIENCE_AFTER_ASKING, self.process.kill()).await;
        false
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let mut owned = owned();
        // Once a process is reaped its id may be anyone's.
        if self.process.id().is_some() {
            CURRENT.signal(self.pid, Signal::Kill);
            for _ in 0..200 {
                if !matches!(self.process.try_wait(), Ok(None)) {
                    break;
                }
                std::thread::sleep(Duration::from_millis(1));
            }
        }
        owned.remove(&self.pid);
        CURRENT.end_strays(self.pid, &owned);
    }
}

/// Asks every running server to stop, before their probes are dropped. A `docker run` that is killed outright
/// would leave its container behind.
pub async fn stop_all() {
    let running = owned().clone();
    running
        .iter()
        .for_each(|&pid| CURRENT.signal(pid, Signal::Terminate));
    if !running.is_empty() {
        sleep(3 * PATIENCE_AFTER_CLOSING).await;
    }
}

/// Runs a command that is no server, and returns its output or why there is none.
pub async fn capture(process: &Process, limit: Duration) -> Result<String, String> {
    let mut child =
        Child::try_spawn(process).map_err(|error| format!("it cannot start: {error}"))?;
    drop(child.process.stdin.take());
    let (Some(stdout), Some(stderr)) = (child.process.stdout.take(), child.process.stderr.take())
    else {
        return Err("it has no output".into());
    };
    let (mut stdout, mut stderr) = (stdout.take(CAPTURE_LIMIT), stderr.take(CAPTURE_LIMIT));
    let (mut output, mut complaint) = (Vec::new(), Vec::new());
    // The child is dropped as soon as it exits, which ends whatever else holds its pipes open.
    let exited = async move { child.exited().await };
    let finished = async {
        tokio::join!(
            exited,
            stdout.read_to_end(&mut output),
            stderr.read_to_end(&mut complaint)
        )
        .0
    };
    match timeout(limit, finished).await {
        Ok(Exit::Code(0)) => Ok(String::from_utf8_lossy(&output).into_owned()),
        Ok(exit) => Err(format!("it ends with {exit}: {}", excerpt(&complaint))),
        Err(_) => Err(format!("it does not finish in {} s", limit.as_secs_f32())),
    }
}

fn exit(status: ExitStatus) -> Exit {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return Exit::Signal(signal);
    }
    Exit::Code(status.code().unwrap_or(-1))
}
