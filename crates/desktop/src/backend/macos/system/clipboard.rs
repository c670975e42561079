//! Keeps track of whose the pasteboard is. Its content is never read.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use objc2::rc::autoreleasepool;
use objc2_app_kit::NSPasteboard;
use objc2_core_graphics::{CGEventSource, CGEventSourceStateID, CGEventType};

use crate::backend::macos::copies::Copies;
use crate::error::Result;
use crate::gate::Permit;
use crate::locks::{clipboard_turn, lock};

/// How long an app may take to write the pasteboard, once it is told to copy.
const COPY_TIMEOUT: Duration = Duration::from_millis(500);
/// How long before an agent's copy a key or click of the user's could still be the cause of one.
const USER_LAG: Duration = Duration::from_secs(2);
/// The events with which the user could have copied something.
const USER_EVENTS: [CGEventType; 3] = [
    CGEventType::KeyDown,
    CGEventType::LeftMouseUp,
    CGEventType::RightMouseUp,
];

#[derive(Default)]
pub struct Clipboard(Mutex<Copies>);

impl Clipboard {
    /// The app that the content comes from, or `None` if there is no content. It fails unless an
    /// agent copied it.
    pub fn owner(&self) -> Result<Option<u32>> {
        let copies = lock(&self.0);
        let _turn = clipboard_turn();
        autoreleasepool(|_| {
            let pasteboard = NSPasteboard::generalPasteboard();
            let is_empty = pasteboard.types().is_some_and(|types| types.is_empty());
            if is_empty {
                return Ok(None);
            }
            copies.owner(pasteboard.changeCount()).map(Some)
        })
    }

    /// Runs `copy`, which tells the permit's app to copy, and notes what becomes of the pasteboard.
    pub fn watch_copy<T>(&self, permit: &Permit, copy: impl FnOnce() -> Result<T>) -> Result<T> {
        let start = Instant::now();
        let before = change_count();
        let outcome = copy()?;
        let waited = permit.wait(COPY_TIMEOUT, || Ok(change_count() != before));
        if waited.is_ok() {
            let after = change_count();
            let was_user_idle = is_user_idle_for(start.elapsed() + USER_LAG);
            lock(&self.0).note(permit.pid, before, after, was_user_idle);
        }
        Ok(outcome)
    }
}

fn change_count() -> isize {
    let _turn = clipboard_turn();
    autoreleasepool(|_| NSPasteboard::generalPasteboard().changeCount())
}

fn is_user_idle_for(time: Duration) -> bool {
    let hardware = CGEventSourceStateID::HIDSystemState;
    USER_EVENTS.into_iter().all(|event| {
        CGEventSource::seconds_since_last_event_type(hardware, event) > time.as_secs_f64()
    })
}
