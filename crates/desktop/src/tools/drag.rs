//! The `drag` tool.

use mcptend_ipc::tools::{Button, Drag};

use super::action::{Done, act};
use super::clamp::clamped;
use super::paste::send_guarded;
use crate::error::Result;
use crate::gate::Permit;
use crate::model::{Input, Point};

pub fn run(permit: &Permit, arguments: &Drag) -> Result<String> {
    let from = Point::nearest(arguments.from_x, arguments.from_y);
    let to = Point::nearest(arguments.to_x, arguments.to_y);
    let drag = Input::Drag {
        from,
        to,
        button: arguments.button.unwrap_or(Button::Left),
        steps: clamped(arguments.steps, 20, 1..=200),
    };
    act(permit, |scene| {
        // Both ends have to lie in the app's windows.
        scene.window_at(to)?;
        let window = scene.window_at(from)?;
        let delivery = send_guarded(permit, scene, window, &drag)?;
        Ok(Done::new(format!("Dragged from {from} to {to}"), delivery))
    })
}
