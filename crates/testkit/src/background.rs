//! Programs that run beside a test.

use std::process::{Child, Command};
use std::time::{Duration, Instant};

/// Only so that a test which will never pass comes to an end.
const GIVING_UP: Duration = Duration::from_secs(60);

/// It is asked to stop when it is dropped.
pub struct Background(pub Child);

impl Background {
    pub fn start(command: &mut Command) -> Self {
        Self(
            command
                .spawn()
                .unwrap_or_else(|error| panic!("{command:?} cannot start: {error}")),
        )
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: rustix::process::Signal) {
        let _ = rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), signal);
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            #[cfg(unix)]
            // One that a test has stopped must go on, to take the signal.
            for signal in [rustix::process::Signal::TERM, rustix::process::Signal::CONT] {
                self.signal(signal);
            }
            #[cfg(not(unix))]
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }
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
            since.elapsed() < GIVING_UP,
            "it never came to pass; last seen: {seen:?}"
        );
        std::thread::sleep(Duration::from_millis(50));
    }
}
