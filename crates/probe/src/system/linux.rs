//! Each server adopts its own orphans, and we adopt the server's when it exits. So a process that detaches is always
//! either below a running server or a child of ours that nobody owns.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use procfs::net::{TcpNetEntry, TcpState};
use procfs::process::{FDTarget, Process, Task};
use rustix::process::{self, Pid, WaitOptions};
use rustix::time::{self, Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags};
use tokio::io::unix::AsyncFd;
use tokio::process::{Child, Command};

use super::{Listener, Signal, System};

/// Bounds the chase after a process that forks as fast as it is killed.
const SWEEP_LIMIT: usize = 1000;

pub(crate) struct Linux;

impl System for Linux {
    #[expect(unsafe_code)]
    fn spawn(&self, command: &mut Command) -> std::io::Result<Child> {
        let _ = process::set_child_subreaper(Some(process::getpid()));
        let in_child = || {
            // A session of its own also keeps the server away from our terminal.
            process::setsid()?;
            let _ = process::set_child_subreaper(Some(process::getpid()));
            let _ = process::set_parent_process_death_signal(Some(process::Signal::KILL));
            Ok(())
        };
        // SAFETY: between fork and exec the closure makes only system calls, which neither allocate nor lock.
        unsafe { command.pre_exec(in_child) }.spawn()
    }

    fn signal(&self, pid: u32, signal: Signal) {
        for pid in family(pid)
            .iter()
            .filter_map(|member| Pid::from_raw(member.pid))
        {
            let _ = process::kill_process(pid, signal.into());
        }
    }

    fn end_strays(&self, _: u32, owned: &BTreeSet<u32>) {
        let Ok(myself) = Process::myself() else {
            return;
        };
        // Children in our own session were started by other code of this program. In a container, ours may be 0.
        let session = |pid: i32| {
            Process::new(pid)
                .and_then(|process| process.stat())
                .map(|stat| stat.session)
                .ok()
        };
        let own_session = session(myself.pid);
        let is_stray = |&pid: &u32| !owned.contains(&pid) && session(pid as i32) != own_session;
        for round in 0..SWEEP_LIMIT {
            let strays: Vec<u32> = children(&myself).filter(is_stray).collect();
            if strays.is_empty() {
                return;
            }
            std::thread::sleep(Duration::from_millis(round.min(1) as u64));
            for stray in strays {
                self.signal(stray, Signal::Kill);
                let _ = process::waitpid(Pid::from_raw(stray as i32), WaitOptions::NOHANG);
            }
        }
    }

    fn is_busy(&self, pid: u32) -> bool {
        family(pid).iter().flat_map(threads).any(|thread| {
            thread
                .stat()
                .is_ok_and(|stat| matches!(stat.state, 'R' | 'D'))
        })
    }

    fn listening_ports(&self, pid: u32) -> Vec<u16> {
        let held: BTreeSet<u64> = family(pid).iter().flat_map(sockets).collect();
        let ports: BTreeSet<u16> = listening()
            .filter(|socket| held.contains(&socket.inode))
            .map(|socket| socket.local_address.port())
            .collect();
        ports.into_iter().collect()
    }

    fn listeners(&self, port: u16) -> Option<Vec<Listener>> {
        let holder = |socket: TcpNetEntry| {
            let mut processes = procfs::process::all_processes().ok()?.flatten();
            let holder =
                processes.find(|process| sockets(process).any(|inode| inode == socket.inode))?;
            (holder.uid().ok()? == process::getuid().as_raw()).then_some(Listener {
                folder: holder.cwd().ok()?,
            })
        };
        listening()
            .filter(|socket| socket.local_address.port() == port)
            .map(holder)
            .collect()
    }

    /// It is orphaned while we adopt no orphans.
    fn start_apart(&self, command: &mut std::process::Command) -> std::io::Result<()> {
        let mut shell = std::process::Command::new("/bin/sh");
        shell.args([
            "-c",
            r#"command -v "$0" >/dev/null && { "$0" "$@" >/dev/null 2>&1 & }"#,
        ]);
        let adopter = process::child_subreaper()?;
        process::set_child_subreaper(None)?;
        let status = shell
            .arg(command.get_program())
            .args(command.get_args())
            .status();
        process::set_child_subreaper(adopter)?;
        if status?.success() {
            Ok(())
        } else {
            Err(std::io::ErrorKind::NotFound.into())
        }
    }

    fn is_offline(&self) -> bool {
        // Bridges such as Docker's keep their own routes, so only a default one counts.
        let is_default =
            |route: &str| route.starts_with(&format!("{:032} 00 ", 0)) && !route.ends_with(" lo");
        let routes_of_ipv6 = std::fs::read_to_string("/proc/net/ipv6_route").unwrap_or_default();
        procfs::net::route().is_ok_and(|routes| {
            routes
                .iter()
                .all(|route| !route.destination.is_unspecified())
        }) && !routes_of_ipv6.lines().any(is_default)
    }

    fn ignores_hangup(&self) -> bool {
        Process::myself()
            .and_then(|myself| myself.status())
            .is_ok_and(|status| status.sigign & 1 != 0)
    }

    #[expect(unsafe_code)]
    async fn alarm(&self, at: SystemTime) {
        let rung = async {
            let timer = time::timerfd_create(
                TimerfdClockId::Realtime,
                TimerfdFlags::NONBLOCK | TimerfdFlags::CLOEXEC,
            )
            .ok()?;
            let it_value = at
                .duration_since(SystemTime::UNIX_EPOCH)
                .ok()?
                .try_into()
                .ok()?;
            time::timerfd_settime(
                &timer,
                TimerfdTimerFlags::ABSTIME,
                &Itimerspec {
                    it_interval: Default::default(),
                    it_value,
                },
            )
            .ok()?;
            // SAFETY: the descriptor is owned, and stays the same and open for as long as it is registered.
            unsafe { AsyncFd::register(timer) }
                .ok()?
                .readable()
                .await
                .ok()
                .map(drop)
        };
        if rung.await.is_none() {
            std::future::pending().await
        }
    }

    #[cfg(target_env = "gnu")]
    #[expect(unsafe_code)]
    fn release_memory(&self) {
        // SAFETY: it takes no pointer, and glibc allows it from any thread at any time.
        unsafe { libc::malloc_trim(0) };
    }
}

fn family(pid: u32) -> Vec<Process> {
    let mut family = Vec::new();
    let mut unvisited = vec![pid];
    while let Some(pid) = unvisited.pop() {
        if let Ok(member) = Process::new(pid as i32) {
            unvisited.extend(children(&member));
            family.push(member);
        }
    }
    family
}

fn threads(process: &Process) -> impl Iterator<Item = Task> + use<> {
    process.tasks().into_iter().flatten().flatten()
}

fn children(process: &Process) -> impl Iterator<Item = u32> + use<> {
    threads(process).flat_map(|thread| thread.children().unwrap_or_default())
}

fn sockets(process: &Process) -> impl Iterator<Item = u64> + use<> {
    let files = process.fd().into_iter().flatten().flatten();
    files.filter_map(|file| {
        if let FDTarget::Socket(inode) = file.target {
            Some(inode)
        } else {
            None
        }
    })
}

fn listening() -> impl Iterator<Item = TcpNetEntry> {
    [procfs::net::tcp(), procfs::net::tcp6()]
        .into_iter()
        .flatten()
        .flatten()
        .filter(|socket| socket.state == TcpState::Listen)
}

#[tokio::test]
async fn an_alarm_rings_once_its_time_has_passed_and_not_before() {
    let minute = Duration::from_secs(60);
    Linux.alarm(SystemTime::now() - minute).await;
    assert!(
        tokio::time::timeout(
            Duration::from_millis(20),
            Linux.alarm(SystemTime::now() + minute)
        )
        .await
        .is_err()
    );
}

#[test]
fn a_program_that_is_started_apart_is_no_child_of_ours() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("parent");
    process::set_child_subreaper(Some(process::getpid())).unwrap();
    let script = r#"sleep 0.2; grep PPid /proc/$$/status >"$0""#;
    Linux
        .start_apart(
            std::process::Command::new("sh")
                .args(["-c", script])
                .arg(&file),
        )
        .unwrap();
    let told = std::iter::repeat_with(|| std::fs::read_to_string(&file).unwrap_or_default())
        .find(|told| !told.is_empty());
    assert_ne!(told.unwrap(), format!("PPid:\t{}\n", std::process::id()));
    assert!(
        Linux
            .start_apart(&mut std::process::Command::new("no-such-opener"))
            .is_err()
    );
}
