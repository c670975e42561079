//! Nothing is left running.

use std::process::Stdio;
use std::time::Duration;

use mcptend_testkit::{Scene, scene};
use rustix::process::{Pid, Signal, kill_process};

use crate::{ENTRY, Mcptend};

/// Starts a process that leaves the server's session and loses its parent, and notes both ids.
const DETACH: &str = "subprocess.run('setsid sleep 600 & echo $! $PPID >>~/pids', shell=True)";

fn survivors(scene: &Scene) -> usize {
    let pids = scene.read("~/pids");
    assert!(!pids.is_empty());
    let is_running = |pid: &&str| {
        std::fs::read_to_string(format!("/proc/{pid}/stat"))
            .is_ok_and(|stat| !stat.contains(") Z "))
    };
    pids.split_whitespace().filter(is_running).count()
}

#[test]
fn nothing_is_left_running_however_the_probe_ends() {
    for (ending, state) in [
        ("serve()", "fine"),
        ("sys.exit(1)", "broken"),
        ("time.sleep(600)", "broken"),
    ] {
        let scene = scene("cursor", ENTRY)
            .server(&format!("{DETACH}; {ending}"))
            .ready();
        assert_eq!(scene.states("doctor --timeout 3 --no-experiments"), [state]);
        assert_eq!(survivors(&scene), 0, "{ending}");
    }
}

#[test]
fn nothing_is_left_running_after_ctrl_c_or_ctrl_backslash() {
    interrupt(Signal::INT, 130);
    interrupt(Signal::QUIT, 131);
}

fn interrupt(signal: Signal, code: i32) {
    let scene = scene("cursor", ENTRY)
        .server(&format!(
            "signal.signal(15, signal.SIG_IGN); {DETACH}; time.sleep(600)"
        ))
        .ready();
    let mut doctor = scene
        .mcptend("doctor")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    while scene.read("~/pids").is_empty() {
        std::thread::sleep(Duration::from_millis(10));
    }
    kill_process(Pid::from_child(&doctor), signal).unwrap();
    assert_eq!(
        (doctor.wait().unwrap().code(), survivors(&scene)),
        (Some(code), 0)
    );
}
