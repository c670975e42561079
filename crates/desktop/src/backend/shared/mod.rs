//! What the back ends of macOS and Windows have in common. None of it calls either system.

pub mod gesture;
pub mod identity;
pub mod known;
pub mod picture;
pub mod waiting;
pub mod walk;

use crate::error::{Error, failed};

/// Parses the value that a slider is to be set to.
pub fn number(text: &str) -> Option<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

// The errors that both back ends report.

pub fn hung() -> Error {
    failed!("The app does not answer.")
}

pub fn gone() -> Error {
    failed!("The element is gone.")
}

pub fn closed() -> Error {
    failed!("The window has been closed.")
}

pub fn hidden() -> Error {
    failed!(
        "The window is minimized, hidden or on another desktop. desktop_window can unminimize or raise it."
    )
}
