//! Finds all that a child has started, on a Unix that cannot adopt orphans.
//!
//! A process belongs to the tree of the child `root` if it
//! - is in a session that a member of the tree was seen in,
//! - has inherited the variable that marks the tree, or
//! - descends from such a process.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::process::{self, Pid};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, UpdateKind};
use tokio::process::{Child, Command};

use super::Signal;

const VARIABLE: &str = "MCPTEND_PROBE";
/// Bounds the chase after a process that forks as fast as it is killed.
const SWEEP_LIMIT: usize = 20;

/// What the members of one tree are known by.
#[derive(Clone, Default)]
struct Marks {
    /// `NAME=value`, as it stands in an environment. It is not enough, since macOS does not show
    /// the environment of its own programs.
    variable: OsString,
    /// The id of a session is given to no new process while the session has a member.
    sessions: BTreeSet<u32>,
}

impl Marks {
    fn are_on(&self, process: &sysinfo::Process) -> bool {
        let is_in_session = process
            .session_id()
            .is_some_and(|session| self.sessions.contains(&session.as_u32()));
        is_in_session || (!self.variable.is_empty() && process.environ().contains(&self.variable))
    }
}

fn marks_by_root() -> MutexGuard<'static, BTreeMap<u32, Marks>> {
    static MARKS: Mutex<BTreeMap<u32, Marks>> = Mutex::new(BTreeMap::new());
    MARKS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts a command in a new session, with a mark of its own. `finish` makes the last changes to
/// the command, once the mark is among its variables.
#[expect(unsafe_code)]
pub(super) fn spawn(
    command: &mut Command,
    finish: impl FnOnce(&mut std::process::Command) -> io::Result<()>,
) -> io::Result<Child> {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let mark = format!("{}-{}", std::process::id(), COUNT.fetch_add(1, Relaxed));
    command.env(VARIABLE, &mark);

    let in_child = || {
        process::setsid()?;
        Ok(())
    };
    // SAFETY: between fork and exec the closure makes one system call, which neither allocates nor
    // locks.
    unsafe { command.pre_exec(in_child) };
    finish(command.as_std_mut())?;

    let child = command.spawn()?;
    if let Some(pid) = child.id() {
        let marks = Marks {
            variable: format!("{VARIABLE}={mark}").into(),
            sessions: BTreeSet::from([pid]),
        };
        marks_by_root().insert(pid, marks);
    }
    Ok(child)
}

/// Remembers the sessions that these members of the tree are in. A session that has ended is
/// forgotten, since its id may be given to another.
pub(super) fn note_sessions(root: u32, members: &[i32]) {
    let mut marks = marks_by_root();
    let Some(Marks { sessions, .. }) = marks.get_mut(&root) else {
        return;
    };
    sessions.retain(|&session| session == root || is_in_use(session));
    sessions.extend(members.iter().filter_map(|&member| session_of(member)));
}

fn is_in_use(session: u32) -> bool {
    Pid::from_raw(session as i32).is_some_and(|id| process::test_kill_process_group(id).is_ok())
}

fn session_of(pid: i32) -> Option<u32> {
    let session = process::getsid(Some(Pid::from_raw(pid)?)).ok()?;
    Some(session.as_raw_pid() as u32)
}

/// The members of the tree that still run.
pub(super) fn tree(root: u32) -> BTreeSet<u32> {
    let Ok(mut table) = sysinfo::System::new() else {
        return BTreeSet::new();
    };
    let details = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_environ(UpdateKind::Always);
    table.refresh_processes_specifics(ProcessesToUpdate::All, true, details);

    let marks = marks_by_root().get(&root).cloned().unwrap_or_default();
    table
        .processes()
        .values()
        .filter(|process| process.status() != ProcessStatus::Zombie)
        .filter(|process| with_ancestors(&table, process).any(|each| marks.are_on(each)))
        .map(|process| process.pid().as_u32())
        .collect()
}

/// A process, its parent, and so on. The walk ends even if the table's links form a loop.
fn with_ancestors<'a>(
    table: &'a sysinfo::System,
    process: &'a sysinfo::Process,
) -> impl Iterator<Item = &'a sysinfo::Process> {
    std::iter::successors(Some(process), |child| table.process(child.parent()?))
        .take(table.processes().len())
}

/// Signals the whole tree. Returns whether it had any member.
pub(super) fn signal(root: u32, signal: Signal) -> bool {
    let members = tree(root);
    for &member in &members {
        if let Some(pid) = Pid::from_raw(member as i32) {
            let _ = process::kill_process(pid, signal.into());
        }
    }
    !members.is_empty()
}

/// Kills the whole tree, and forgets its marks.
pub(super) fn end(root: u32) {
    for _ in 0..SWEEP_LIMIT {
        let had_members = signal(root, Signal::Kill);
        if !had_members {
            break;
        }
    }
    marks_by_root().remove(&root);
}

#[cfg(test)]
mod tests {
    use std::process::Stdio;

    use tokio::io::{AsyncBufReadExt, BufReader};

    use super::*;

    /// Starts three children. One keeps only its variables, one only its session, and one neither.
    /// Each prints its id, and 1 if it has kept neither.
    const SERVER: &str = r#"
import os, sys, time
code = 'import os, time; os.write(1, b"%%d %d\\n" %% os.getpid()); time.sleep(60)'
def child(leaves, env):
    if os.fork(): return
    if leaves: os.setsid()
    os.execve(sys.executable, [sys.executable, '-uc', code % (leaves and not env)], env)
child(True, os.environ)
child(False, {})
child(True, {})
time.sleep(60)
"#;

    fn start(command: &mut Command) -> Child {
        spawn(command, |_| Ok(())).unwrap()
    }

    #[tokio::test]
    async fn children_that_detach_or_drop_their_variables_are_ended_and_no_other_servers() {
        let mut python = Command::new("python3");
        let mut server = start(python.args(["-c", SERVER]).stdout(Stdio::piped()));
        let other = start(Command::new("/bin/sleep").arg("60").kill_on_drop(true));
        let pid = server.id().unwrap();
        let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();

        let mut orphans = BTreeSet::new();
        for _ in 0..3 {
            let line = lines.next_line().await.unwrap().unwrap();
            let (child, has_kept_neither) = line.split_once(' ').unwrap();
            let child: u32 = child.parse().unwrap();
            orphans.insert(child);
            // Only the session that it was seen in leads to this one.
            if has_kept_neither == "1" {
                note_sessions(pid, &[child as i32]);
            } else {
                note_sessions(pid, &[]);
            }
        }
        server.kill().await.unwrap();
        assert_eq!(tree(pid), orphans);

        end(pid);
        assert_eq!(
            lines.next_line().await.unwrap(),
            None,
            "something still holds the pipe"
        );
        assert_eq!(tree(other.id().unwrap()).len(), 1);
    }
}
