//! Prints the `tracing` events of mcptend's crates on stderr, masked like all output.
//!
//! An event should still hold no value from a config or a server where a name will do. The mask is for what cannot be
//! left out, such as a server's arguments and its URL.

use std::io::{self, Write};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use mcptend_redact::{Masker, Secrets};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::time::Uptime;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

/// The secrets of every config that has been read, since a check of an earlier one may still be running.
static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(|| {
    let secrets = Secrets::default();
    let masker = secrets.masker();
    Mutex::new(Known { secrets, masker })
});

struct Known {
    secrets: Secrets,
    masker: Masker,
}

/// From now on, events are printed: each step if `is_verbose`, and else only those of level `info` and above.
pub fn start(is_verbose: bool) {
    let level = if is_verbose {
        Level::DEBUG
    } else {
        Level::INFO
    };
    // The events of libraries stay out, since they may quote headers and bodies.
    let our_own = Targets::new().with_target("mcptend", level);
    let lines = tracing_subscriber::fmt::layer()
        .with_timer(Uptime::default())
        .with_target(false)
        .with_writer(|| MaskedStderr);
    tracing_subscriber::registry()
        .with(our_own)
        .with(lines)
        .init();
}

/// Lets `add` tell the log of more secrets. It is not called unless the log shows each step.
pub fn hide(add: impl FnOnce(&mut Secrets)) {
    if tracing::enabled!(Level::DEBUG) {
        let mut known = known();
        add(&mut known.secrets);
        known.masker = known.secrets.masker();
    }
}

fn known() -> MutexGuard<'static, Known> {
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Each event arrives whole in one write, so no secret is split between two.
struct MaskedStderr;

impl Write for MaskedStderr {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let line = known().masker.text(String::from_utf8_lossy(event).trim());
        writeln!(io::stderr(), "{line}")?;
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
