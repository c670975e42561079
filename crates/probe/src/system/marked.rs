//! Finds all that a server has started, on a Unix that cannot adopt orphans. A process belongs to the server if it is
//! in a session that one of the family was seen in, has inherited a variable that marks it, or descends from such a
//! process.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::process::{self, Pid};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, UpdateKind};
use tokio::process::{Child, Command};

use super::Signal;

const VARIABLE: &str = "MCPTEND_PROBE";
/// Bounds the chase after a process that forks as fast as it is killed.
const SWEEP_LIMIT: usize = 20;

#[derive(Clone, Default)]
struct Marks {
    /// As it stands in an environment. macOS does not show the environment of its own programs.
    variable: OsString,
    sessions: BTreeSet<u32>,
}

fn marks() -> MutexGuard<'static, BTreeMap<u32, Marks>> {
    static MARKS: Mutex<BTreeMap<u32, Marks>> = Mutex::new(BTreeMap::new());
    MARKS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[expect(unsafe_code)]
pub(super) fn spawn(
    command: &mut Command,
    finish: impl FnOnce(&mut std::process::Command) -> io::Result<()>,
) -> io::Result<Child> {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let mark = format!("{}-{}", std::process::id(), COUNT.fetch_add(1, Relaxed));
    // SAFETY: between fork and exec the closure makes one system call, which neither allocates nor locks.
    unsafe { command.pre_exec(|| Ok(process::setsid().map(drop)?)) }.env(VARIABLE, &mark);
    finish(command.as_std_mut())?;
    let (child, variable) = (command.spawn()?, format!("{VARIABLE}={mark}").into());
    marks().extend(child.id().map(|pid| {
        (
            pid,
            Marks {
                variable,
                sessions: [pid].into(),
            },
        )
    }));
    Ok(child)
}

/// A session that has ended is forgotten, since its id may be given to another.
pub(super) fn note_sessions(server: u32, members: &[i32]) {
    let is_in_use = |&session: &u32| {
        Pid::from_raw(session as i32).is_some_and(|id| process::test_kill_process_group(id).is_ok())
    };
    if let Some(Marks { sessions, .. }) = marks().get_mut(&server) {
        sessions.retain(|session| *session == server || is_in_use(session));
        let seen = members
            .iter()
            .filter_map(|&member| process::getsid(Some(Pid::from_raw(member)?)).ok());
        sessions.extend(seen.map(|session| session.as_raw_pid() as u32));
    }
}

/// Those that still run.
pub(super) fn family(server: u32) -> BTreeSet<u32> {
    let Ok(mut system) = sysinfo::System::new() else {
        return BTreeSet::new();
    };
    let wanted = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_environ(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let Marks { variable, sessions } = marks().get(&server).cloned().unwrap_or_default();
    // The id of a session is given to no new process while the session has a member.
    let belongs = |process: &sysinfo::Process| {
        process
            .session_id()
            .is_some_and(|session| sessions.contains(&session.as_u32()))
            || (!variable.is_empty() && process.environ().contains(&variable))
    };
    let lineage = |process| {
        let parent = |process: &&sysinfo::Process| system.process(process.parent()?);
        std::iter::successors(Some(process), parent).take(system.processes().len())
    };
    let running = system
        .processes()
        .values()
        .filter(|process| process.status() != ProcessStatus::Zombie);
    running
        .filter(|&process| lineage(process).any(belongs))
        .map(|process| process.pid().as_u32())
        .collect()
}

/// Returns whether there was anyone to signal.
pub(super) fn signal(server: u32, signal: Signal) -> bool {
    let family = family(server);
    for pid in family.iter().filter_map(|&pid| Pid::from_raw(pid as i32)) {
        let _ = process::kill_process(pid, signal.into());
    }
    !family.is_empty()
}

pub(super) fn end(server: u32) {
    (0..SWEEP_LIMIT).find(|_| !signal(server, Signal::Kill));
    marks().remove(&server);
}

#[cfg(test)]
mod tests {
    use std::process::Stdio;

    use tokio::io::{AsyncBufReadExt, BufReader};

    use super::*;

    #[tokio::test]
    async fn children_that_detach_or_drop_their_variables_are_ended_and_no_other_servers() {
        // One child keeps only its variables, one only its session, and one only the session that it was seen in.
        let script = "import os, sys, time\n\
            def child(leaves, env):\n    \
                if os.fork(): return\n    \
                if leaves: os.setsid()\n    \
                os.execve(sys.executable, [sys.executable, '-uc', code % (leaves and not env)], env)\n\
            code = 'import os, time; os.write(1, b\"%%d %d\\\\n\" %% os.getpid()); time.sleep(60)'\n\
            child(True, os.environ); child(False, {}); child(True, {}); time.sleep(60)";
        let mut server = spawn(
            Command::new("python3")
                .args(["-c", script])
                .stdout(Stdio::piped()),
            |_| Ok(()),
        )
        .unwrap();
        let other = spawn(
            Command::new("/bin/sleep").arg("60").kill_on_drop(true),
            |_| Ok(()),
        )
        .unwrap();
        let (pid, mut lines) = (
            server.id().unwrap(),
            BufReader::new(server.stdout.take().unwrap()).lines(),
        );
        let mut orphans = BTreeSet::new();
        for _ in 0..3 {
            let line = lines.next_line().await.unwrap().unwrap();
            let (child, has_left_all) = line.split_once(' ').unwrap();
            orphans.insert(child.parse().unwrap());
            note_sessions(
                pid,
                &Vec::from_iter((has_left_all == "1").then(|| child.parse().unwrap())),
            );
        }
        server.kill().await.unwrap();
        assert_eq!(family(pid), orphans);

        end(pid);
        assert_eq!(
            lines.next_line().await.unwrap(),
            None,
            "something still holds the pipe"
        );
        assert_eq!(family(other.id().unwrap()).len(), 1);
    }
}
