//! Programs that run beside a test.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

/// Only so that a test which will never pass comes to an end.
const TIMEOUT: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// A running program, which is asked to stop when it is dropped.
pub struct Background(pub Child);

impl Background {
    pub fn start(command: &mut Command) -> Self {
        match command.spawn() {
            Ok(child) => Self(child),
            Err(error) => panic!("{command:?} cannot start: {error}"),
        }
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: rustix::process::Signal) {
        let _ = rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), signal);
    }

    #[cfg(unix)]
    fn ask_to_stop(&mut self) {
        self.signal(rustix::process::Signal::TERM);
        // A program that a test has suspended must go on, to take the signal.
        self.signal(rustix::process::Signal::CONT);
    }

    #[cfg(not(unix))]
    fn ask_to_stop(&mut self) {
        let _ = self.0.kill();
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let is_running = matches!(self.0.try_wait(), Ok(None));
        if is_running {
            self.ask_to_stop();
            let _ = self.0.wait();
        }
    }
}

/// Waits for the first line of a program whose stdout is piped, and closes the pipe.
pub(crate) fn first_line(program: &mut Child) -> String {
    let stdout = BufReader::new(program.stdout.take().unwrap());
    stdout.lines().next().unwrap().unwrap()
}

/// Looks again and again until what it sees passes, and returns that.
#[track_caller]
pub fn eventually<T: std::fmt::Debug>(
    mut look: impl FnMut() -> T,
    passes: impl Fn(&T) -> bool,
) -> T {
    let since = Instant::now();
    loop {
        let seen = look();
        if passes(&seen) {
            return seen;
        }
        assert!(
            since.elapsed() < TIMEOUT,
            "it never came to pass; last seen: {seen:?}"
        );
        std::thread::sleep(POLL_INTERVAL);
    }
}
