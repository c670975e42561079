//! Follows whose the pasteboard is. Its content is never read.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use objc2::rc::autoreleasepool;
use objc2_app_kit::NSPasteboard;
use objc2_core_graphics::{CGEventSource, CGEventSourceStateID, CGEventType};

use crate::backend::macos::copies::Copies;
use crate::error::Result;
use crate::gate::Permit;

const COPY_LIMIT: Duration = Duration::from_millis(500);
/// How long before an agent's copy a key or click of the user's could still be the cause of one.
const USER_LAG: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Clipboard(Mutex<Copies>);

impl Clipboard {
    pub fn owner(&self) -> Result<Option<u32>> {
        let (copies, _turn) = (crate::lock(&self.0), crate::clipboard_turn());
        autoreleasepool(|_| {
            let board = NSPasteboard::generalPasteboard();
            let is_empty = board.types().is_some_and(|types| types.is_empty());
            if is_empty {
                Ok(None)
            } else {
                copies.owner(board.changeCount()).map(Some)
            }
        })
    }

    pub fn watch<T>(
        &self,
        permit: &Permit,
        copies: bool,
        action: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if !copies {
            return action();
        }
        let (start, before) = (Instant::now(), self.count());
        let done = action()?;
        if permit
            .wait(COPY_LIMIT, || Ok(self.count() != before))
            .is_ok()
        {
            let after = self.count();
            crate::lock(&self.0).note(
                permit.pid,
                before,
                after,
                is_user_idle(start.elapsed() + USER_LAG),
            );
        }
        Ok(done)
    }

    fn count(&self) -> isize {
        let _turn = crate::clipboard_turn();
        autoreleasepool(|_| NSPasteboard::generalPasteboard().changeCount())
    }
}

fn is_user_idle(time: Duration) -> bool {
    [
        CGEventType::KeyDown,
        CGEventType::LeftMouseUp,
        CGEventType::RightMouseUp,
    ]
    .into_iter()
    .all(|event| {
        CGEventSource::seconds_since_last_event_type(CGEventSourceStateID::HIDSystemState, event)
            > time.as_secs_f64()
    })
}
