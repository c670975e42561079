//! What the keys type in the user's keyboard layout.

use std::sync::mpsc;
use std::time::Duration;

use dispatch2::DispatchQueue;
use objc2::rc::autoreleasepool;
use objc2_app_kit::{NSEvent, NSEventModifierFlags};
use objc2_core_graphics::{CGEvent, CGEventFlags, CGEventSource, CGEventSourceStateID};

use crate::backend::macos::keys::{Cap, TYPING_CODES};
use crate::backend::shared::waiting;
use crate::error::{Result, failed};
use crate::gate::Permit;

/// Without Command, and with it.
pub type Layouts = [Vec<Cap>; 2];

/// Only the main thread may ask for the present layout, or make the process's first key event.
pub fn current(permit: &Permit) -> Result<Layouts> {
    let (sender, receiver) = mpsc::channel();
    DispatchQueue::main().exec_async(move || drop(sender.send(autoreleasepool(|_| read()))));
    waiting::receive(permit, Duration::from_secs(5), &receiver)?
        .ok_or_else(|| failed!("macOS gave no keyboard layout in time."))
}

fn read() -> Layouts {
    [CGEventFlags::empty(), CGEventFlags::MaskCommand].map(|held| {
        let cap = |code, shift| {
            // A source remembers a dead key, so each event has its own.
            let source = CGEventSource::new(CGEventSourceStateID::Private)?;
            let event = CGEvent::new_keyboard_event(Some(&source), code, true)?;
            let held = if shift {
                held | CGEventFlags::MaskShift
            } else {
                held
            };
            Some(Cap {
                code,
                shift,
                character: typed(&event, held)?.parse().ok()?,
            })
        };
        TYPING_CODES
            .flat_map(|code| [cap(code, false), cap(code, true)])
            .flatten()
            .collect()
    })
}

/// Both frameworks have the same bits for the modifiers.
fn typed(event: &CGEvent, held: CGEventFlags) -> Option<String> {
    let event = NSEvent::eventWithCGEvent(event)?;
    Some(
        event
            .charactersByApplyingModifiers(NSEventModifierFlags(held.0 as usize))?
            .to_string(),
    )
}
