use mcptend_ipc::tools::{Button, Combo, Direction};

use super::Point;

/// Something done to an element through accessibility, which needs neither the focus nor the pointer.
#[derive(Clone, Copy, Debug)]
pub enum ElementAction<'a> {
    Press,
    /// Makes it the element of its window that takes keys.
    Focus,
    Replace(&'a str),
    /// At the caret.
    Insert(&'a str),
    /// What Return does in a field.
    Submit,
    /// Moves a scroll bar by this many lines.
    Step(i32),
    ScrollIntoView,
    /// One of a window's named commands.
    Command(&'a str),
}

#[derive(Clone, Debug)]
pub enum Input {
    Keys(Vec<Combo>),
    Click {
        at: Point,
        button: Button,
        count: u8,
    },
    Wheel {
        at: Point,
        direction: Direction,
        notches: u32,
    },
    Drag {
        from: Point,
        to: Point,
        button: Button,
        steps: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Delivery {
    Accessibility,
    /// Events addressed to the window, wherever the focus is.
    Sent,
    /// The real keyboard or pointer, with the window in front.
    Real,
}

#[derive(Clone, Copy, Debug)]
pub enum WindowChange {
    Move(Point),
    Resize { width: u16, height: u16 },
    Minimize,
    Unminimize,
    Close,
    Raise,
}
