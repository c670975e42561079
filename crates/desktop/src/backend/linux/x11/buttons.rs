//! The numbers that X11 gives the pointer's buttons.

use mcptend_ipc::tools::{Button, Direction};

pub fn button_number(button: Button) -> u8 {
    match button {
        Button::Left => 1,
        Button::Middle => 2,
        Button::Right => 3,
    }
}

/// A notch of the wheel is a click of one of these buttons.
pub fn wheel_button(direction: Direction) -> u8 {
    match direction {
        Direction::Up => 4,
        Direction::Down => 5,
        Direction::Left => 6,
        Direction::Right => 7,
    }
}
