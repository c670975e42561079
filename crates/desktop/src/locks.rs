//! Taking locks.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A lock to hold around each use of the clipboard in this process, since macOS's clipboard is not
/// thread-safe.
pub fn clipboard_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    lock(&TURN)
}

/// Locks a mutex, also a poisoned one. No mutex in this crate guards a value that a panic could
/// leave half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
