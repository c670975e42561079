//! Type-checked, not run. `marked` and `ports`, which do most of the work, are tested on Linux.

#![expect(unsafe_code)]

use std::collections::BTreeSet;
use std::mem::MaybeUninit;
use std::path::PathBuf;
use std::{io, ptr};

use mcptend_launch::{Variables, disclaim, find_program};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::process::{Child, Command};

use super::{Listener, Signal, System, marked, ports};

const MOST_CHILDREN: usize = 256;
/// `OPEN_MAX`. The usual 256 would allow 21 watched folders.
const MOST_FILES: u64 = 10240;

pub(crate) struct Macos;

impl System for Macos {
    fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        // A server must not get the app's right to read and drive other apps.
        marked::spawn(command, |command| match disclaim::has_own_permissions() {
            true => disclaim::disclaim(command, &locate(command)?),
            false => Ok(()),
        })
    }

    fn signal(&self, pid: u32, signal: Signal) {
        marked::signal(pid, signal);
    }

    fn end_strays(&self, ended: u32, _: &BTreeSet<u32>) {
        marked::end(ended);
    }

    /// It is asked every few milliseconds, which is too often to list every process.
    fn is_busy(&self, pid: u32) -> bool {
        let mut family = vec![pid as i32];
        for index in 0.. {
            let Some(&member) = family.get(index) else {
                break;
            };
            family.extend(children(member));
        }
        marked::note_sessions(pid, &family);
        family.into_iter().any(has_running_thread)
    }

    fn listening_ports(&self, pid: u32) -> Vec<u16> {
        ports::held_by(&marked::family(pid))
    }

    fn listeners(&self, port: u16) -> Option<Vec<Listener>> {
        ports::listeners(port)
    }

    fn allow_many_files(&self) {
        let limit = getrlimit(Resource::Nofile);
        let wanted = MOST_FILES.min(limit.maximum.unwrap_or(MOST_FILES));
        let _ = setrlimit(
            Resource::Nofile,
            Rlimit {
                current: limit.current.map(|now| now.max(wanted)),
                ..limit
            },
        );
    }

    fn ignores_hangup(&self) -> bool {
        let mut action = MaybeUninit::<libc::sigaction>::uninit();
        // SAFETY: with no new action the call only writes the present one, which is read only if it succeeded.
        unsafe {
            libc::sigaction(libc::SIGHUP, ptr::null(), action.as_mut_ptr()) == 0
                && action.assume_init().sa_sigaction == libc::SIG_IGN
        }
    }
}

fn locate(command: &std::process::Command) -> io::Result<PathBuf> {
    let variables = command
        .get_envs()
        .filter_map(|(name, value)| Some((name.to_str()?, value?.to_str()?)));
    let (program, folder) = (
        command.get_program().to_string_lossy(),
        command.get_current_dir().unwrap_or(".".as_ref()),
    );
    let found = find_program(&program, &Variables::from_iter(variables), folder).found();
    found.ok_or_else(|| io::Error::from_raw_os_error(libc::ENOENT))
}

fn has_running_thread(pid: i32) -> bool {
    let (mut task, size) = (
        MaybeUninit::<libc::proc_taskinfo>::uninit(),
        size_of::<libc::proc_taskinfo>() as i32,
    );
    // SAFETY: the buffer has the size that is passed, and is read only if the call says that it filled all of it.
    unsafe {
        libc::proc_pidinfo(
            pid,
            libc::PROC_PIDTASKINFO,
            0,
            task.as_mut_ptr().cast(),
            size,
        ) == size
            && task.assume_init().pti_numrunning > 0
    }
}

fn children(pid: i32) -> Vec<i32> {
    let mut children = [0; MOST_CHILDREN];
    // SAFETY: the buffer has the size in bytes that is passed.
    unsafe {
        libc::proc_listchildpids(
            pid,
            children.as_mut_ptr().cast(),
            size_of_val(&children) as i32,
        )
    };
    children
        .into_iter()
        .take_while(|&child| child > 0)
        .collect()
}
