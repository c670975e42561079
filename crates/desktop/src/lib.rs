//! Lets agents use desktop apps, behind grants that only a person gives.
//!
//! ```text
//! socket ─► serve ─► gate ─► Permit ─► tools ─► Backend
//!                     ▲
//!          Broker::decide, called only by the program that hosts the broker
//! ```
//!
//! Whatever a back end does with an app's content takes a `Permit`, and only the gate makes one.

// Named commands, and a few other parts of the model, are used by some back ends only.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

mod backend;
mod broker;
mod context;
mod error;
mod gate;
mod log;
mod model;
mod serve;
mod tools;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use broker::Broker;

/// A lock to hold around each use of the clipboard in this process, since macOS's clipboard is not
/// thread-safe.
pub fn clipboard_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    lock(&TURN)
}

/// Locks a mutex, also a poisoned one. No mutex in this crate guards a value that a panic could
/// leave half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
