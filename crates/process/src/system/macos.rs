//! macOS, which cannot adopt orphans, so a child's descendants are found by their marks.
//!
//! This file is type-checked, not run. `marked` and `ports`, which do most of the work, are tested
//! on Linux.

#![expect(unsafe_code)]

use std::collections::BTreeSet;
use std::mem::MaybeUninit;
use std::path::{Path, PathBuf};
use std::{io, ptr};

use mcptend_launch::{Variables, disclaim, find_program};
use rustix::process::{Resource, getrlimit, setrlimit};
use tokio::process::{Child, Command};

use super::{Listener, Signal, System, marked, ports};

/// The most children that are listed of one process.
const MOST_CHILDREN: usize = 256;
/// `OPEN_MAX`. The usual 256 would allow 21 watched folders.
const MOST_FILES: u64 = 10240;

pub(crate) struct Macos;

impl System for Macos {
    fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        marked::spawn(command, withhold_permissions)
    }

    fn signal(&self, pid: u32, signal: Signal) {
        marked::signal(pid, signal);
    }

    fn end_strays(&self, ended: u32, _: &BTreeSet<u32>) {
        marked::end(ended);
    }

    /// It is asked every few milliseconds, which is too often to list every process. So it follows
    /// the links from parent to child, and not the marks.
    fn is_busy(&self, pid: u32) -> bool {
        let members = with_descendants(pid as i32);
        marked::note_sessions(pid, &members);
        members.into_iter().any(has_running_thread)
    }

    fn listening_ports(&self, pid: u32) -> Vec<u16> {
        ports::held_by(&marked::tree(pid))
    }

    fn ignores_hangup(&self) -> bool {
        let mut action = MaybeUninit::<libc::sigaction>::uninit();
        // SAFETY: with no new action the call only writes the present one, which is read only if it
        // succeeded.
        unsafe {
            libc::sigaction(libc::SIGHUP, ptr::null(), action.as_mut_ptr()) == 0
                && action.assume_init().sa_sigaction == libc::SIG_IGN
        }
    }

    fn listeners(&self, port: u16) -> Option<Vec<Listener>> {
        ports::listeners(port)
    }

    fn listening_addresses(&self) -> Vec<std::net::SocketAddr> {
        ports::addresses()
    }

    fn allow_many_files(&self) {
        let mut limit = getrlimit(Resource::Nofile);
        let wanted = MOST_FILES.min(limit.maximum.unwrap_or(MOST_FILES));
        limit.current = limit.current.map(|current| current.max(wanted));
        let _ = setrlimit(Resource::Nofile, limit);
    }
}

/// A child must not inherit the app's right to read and drive other apps.
fn withhold_permissions(command: &mut std::process::Command) -> io::Result<()> {
    if !disclaim::has_own_permissions() {
        return Ok(());
    }
    let program = locate(command)?;
    disclaim::disclaim(command, &program)
}

/// Finds the command's program on its own `PATH`, and from its own folder.
fn locate(command: &std::process::Command) -> io::Result<PathBuf> {
    let variables: Variables = command
        .get_envs()
        .filter_map(|(name, value)| Some((name.to_str()?, value?.to_str()?)))
        .collect();
    let program = command.get_program().to_string_lossy();
    let folder = command.get_current_dir().unwrap_or(Path::new("."));
    find_program(&program, &variables, folder)
        .found()
        .ok_or_else(|| io::Error::from_raw_os_error(libc::ENOENT))
}

fn has_running_thread(pid: i32) -> bool {
    let mut task = MaybeUninit::<libc::proc_taskinfo>::uninit();
    let size = size_of::<libc::proc_taskinfo>() as i32;
    // SAFETY: the buffer has the size that is passed, and is read only if the call says that it
    // filled all of it.
    unsafe {
        let buffer = task.as_mut_ptr().cast();
        let filled = libc::proc_pidinfo(pid, libc::PROC_PIDTASKINFO, 0, buffer, size);
        filled == size && task.assume_init().pti_numrunning > 0
    }
}

fn with_descendants(root: i32) -> Vec<i32> {
    let mut members = vec![root];
    let mut visited = 0;
    while let Some(&member) = members.get(visited) {
        members.extend(children(member));
        visited += 1;
    }
    members
}

fn children(pid: i32) -> Vec<i32> {
    let mut children = [0; MOST_CHILDREN];
    let size = size_of_val(&children) as i32;
    // SAFETY: the buffer has the size in bytes that is passed.
    unsafe { libc::proc_listchildpids(pid, children.as_mut_ptr().cast(), size) };
    children
        .into_iter()
        .take_while(|&child| child > 0)
        .collect()
}
