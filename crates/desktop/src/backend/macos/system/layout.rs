//! Finds out what the keys type in the user's keyboard layout.

use std::sync::mpsc;
use std::time::Duration;

use dispatch2::DispatchQueue;
use objc2::rc::autoreleasepool;
use objc2_app_kit::{NSEvent, NSEventModifierFlags};
use objc2_core_graphics::{CGEvent, CGEventFlags, CGEventSource, CGEventSourceStateID};

use crate::backend::macos::keys::{LayoutKey, TYPING_CODES};
use crate::backend::shared::waiting;
use crate::error::{Result, failed};
use crate::gate::Permit;

const TIME_LIMIT: Duration = Duration::from_secs(5);

/// A keyboard layout, whose keys may change their meaning while Command is held.
pub struct Layout {
    plain: Vec<LayoutKey>,
    with_command: Vec<LayoutKey>,
}

impl Layout {
    pub fn keys(&self, is_command_held: bool) -> &[LayoutKey] {
        if is_command_held {
            &self.with_command
        } else {
            &self.plain
        }
    }
}

/// The layout that is in use now.
pub fn current(permit: &Permit) -> Result<Layout> {
    let (sender, receiver) = mpsc::channel();
    // Only the main thread may ask for the layout, or make the process's first key event.
    DispatchQueue::main().exec_async(move || {
        let layout = autoreleasepool(|_| Layout {
            plain: read_keys(CGEventFlags::empty()),
            with_command: read_keys(CGEventFlags::MaskCommand),
        });
        let _ = sender.send(layout);
    });
    waiting::receive(permit, TIME_LIMIT, &receiver)?
        .ok_or_else(|| failed!("macOS gave no keyboard layout in time."))
}

/// Tries each key with the modifiers in `held`, without Shift and with it.
fn read_keys(held: CGEventFlags) -> Vec<LayoutKey> {
    let mut keys = Vec::new();
    for code in TYPING_CODES {
        keys.extend(read_key(code, held, false));
        keys.extend(read_key(code, held, true));
    }
    keys
}

/// `None` unless the key types exactly one character.
fn read_key(code: u16, mut held: CGEventFlags, shift: bool) -> Option<LayoutKey> {
    // A source remembers a dead key, so each event has its own.
    let source = CGEventSource::new(CGEventSourceStateID::Private)?;
    let event = CGEvent::new_keyboard_event(Some(&source), code, true)?;
    if shift {
        held |= CGEventFlags::MaskShift;
    }
    let character = typed_text(&event, held)?.parse().ok()?;
    Some(LayoutKey {
        code,
        shift,
        character,
    })
}

fn typed_text(event: &CGEvent, held: CGEventFlags) -> Option<String> {
    let event = NSEvent::eventWithCGEvent(event)?;
    // Both frameworks have the same bits for the modifiers.
    let modifiers = NSEventModifierFlags(held.0 as usize);
    Some(event.charactersByApplyingModifiers(modifiers)?.to_string())
}
