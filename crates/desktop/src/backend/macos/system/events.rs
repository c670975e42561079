//! Making events, and posting them to one process.

use mcptend_ipc::tools::{Button, Combo, Direction};
use objc2_core_foundation::{CFRetained, CGPoint};
use objc2_core_graphics::{
    CGEvent, CGEventField, CGEventFlags, CGEventSource, CGEventSourceStateID, CGEventType,
    CGMouseButton, CGScrollEventUnit,
};

use crate::backend::macos::keys::Stroke;
use crate::backend::macos::surfaces::from_corner;
use crate::backend::shared::gesture::Motion;
use crate::error::{Error, Result, failed};
use crate::model::{Point, Window};

/// The window that AppKit hands the event to. WebKit's test tools set it by this number.
const WINDOW_NUMBER: CGEventField = CGEventField(51);

#[link(name = "CoreGraphics", kind = "framework")]
unsafe extern "C" {
    /// It is in no header. The window server works this point out only for events that it routes itself.
    fn CGEventSetWindowLocation(event: &CGEvent, from_top_left: CGPoint);
}

pub struct Events {
    /// Its state is its own, so keys that the user holds do not mix in.
    source: CFRetained<CGEventSource>,
    pid: u32,
}

impl Events {
    pub fn to(pid: u32) -> Result<Self> {
        Ok(Self {
            source: CGEventSource::new(CGEventSourceStateID::Private).ok_or_else(unmade)?,
            pid,
        })
    }

    /// Both events are made first, so that no key stays down.
    pub fn key(&self, combo: Combo, stroke: &Stroke) -> Result<()> {
        let event = |is_down| {
            CGEvent::new_keyboard_event(Some(&self.source), stroke.code, is_down).ok_or_else(unmade)
        };
        for event in [event(true)?, event(false)?] {
            CGEvent::set_flags(
                Some(&event),
                flags([combo.command, combo.control, stroke.shift, combo.alt]),
            );
            if let Some(character) = stroke.text {
                let mut units = [0; 2];
                let units = character.encode_utf16(&mut units);
                // SAFETY: The buffer has the length that is given, and is copied.
                unsafe {
                    CGEvent::keyboard_set_unicode_string(
                        Some(&event),
                        units.len() as _,
                        units.as_ptr(),
                    )
                };
            }
            CGEvent::post_to_pid(self.pid as i32, Some(&event));
        }
        Ok(())
    }

    pub fn pointer(&self, window: &Window, at: Point, motion: Motion) -> Result<()> {
        let event = self
            .pointer_event(on_screen(at), motion)
            .ok_or_else(unmade)?;
        let set = |field, value| CGEvent::set_integer_value_field(Some(&event), field, value);
        if let Motion::Down(_, number) | Motion::Up(_, number) = motion {
            set(CGEventField::MouseEventClickState, number.into());
        }
        set(WINDOW_NUMBER, window.id as i64);
        set(
            CGEventField::MouseEventWindowUnderMousePointer,
            window.id as i64,
        );
        set(
            CGEventField::MouseEventWindowUnderMousePointerThatCanHandleThisEvent,
            window.id as i64,
        );
        CGEvent::set_location(Some(&event), on_screen(at));
        CGEvent::set_flags(Some(&event), CGEventFlags::empty());
        // SAFETY: The event is alive, and used by this thread alone.
        unsafe { CGEventSetWindowLocation(&event, on_screen(from_corner(window.bounds, at))) };
        CGEvent::post_to_pid(self.pid as i32, Some(&event));
        Ok(())
    }

    fn pointer_event(&self, at: CGPoint, motion: Motion) -> Option<CFRetained<CGEvent>> {
        use CGEventType as Type;
        let of_button = |button, [left, right, other]: [Type; 3]| match button {
            Button::Left => (left, CGMouseButton::Left),
            Button::Right => (right, CGMouseButton::Right),
            Button::Middle => (other, CGMouseButton::Center),
        };
        let (kind, button) = match motion {
            Motion::Move => (Type::MouseMoved, CGMouseButton::Left),
            Motion::Down(it, _) => of_button(
                it,
                [
                    Type::LeftMouseDown,
                    Type::RightMouseDown,
                    Type::OtherMouseDown,
                ],
            ),
            Motion::Drag(it) => of_button(
                it,
                [
                    Type::LeftMouseDragged,
                    Type::RightMouseDragged,
                    Type::OtherMouseDragged,
                ],
            ),
            Motion::Up(it, _) => of_button(
                it,
                [Type::LeftMouseUp, Type::RightMouseUp, Type::OtherMouseUp],
            ),
            Motion::Wheel(direction, lines) => {
                let lines = if matches!(direction, Direction::Up | Direction::Left) {
                    lines as i32
                } else {
                    -(lines as i32)
                };
                let (up, left) = if matches!(direction, Direction::Up | Direction::Down) {
                    (lines, 0)
                } else {
                    (0, lines)
                };
                return CGEvent::new_scroll_wheel_event2(
                    Some(&self.source),
                    CGScrollEventUnit::Line,
                    2,
                    up,
                    left,
                    0,
                );
            }
        };
        CGEvent::new_mouse_event(Some(&self.source), kind, at, button)
    }
}

pub fn on_screen(point: Point) -> CGPoint {
    CGPoint::new(point.x.into(), point.y.into())
}

/// Command, Control, Shift and Option.
fn flags(held: [bool; 4]) -> CGEventFlags {
    let masks = [
        CGEventFlags::MaskCommand,
        CGEventFlags::MaskControl,
        CGEventFlags::MaskShift,
        CGEventFlags::MaskAlternate,
    ];
    masks
        .into_iter()
        .zip(held)
        .filter_map(|(mask, is_held)| is_held.then_some(mask))
        .collect()
}

fn unmade() -> Error {
    failed!("macOS did not make the event.")
}
