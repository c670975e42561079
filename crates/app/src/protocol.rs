//! What the resident and a window's process say to each other, one line of JSON at a time.
//!
//! The resident writes a [`Message`] with the whole view whenever that changes. The window writes each [`Action`].

use std::io::{self, BufRead, Write};

use mcptend_model::Widget;
use mcptend_ui::{Action, View};
use serde::{Deserialize, Serialize};

use crate::placement::Anchor;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum WindowKind {
    Panel,
    Widget(Widget),
    /// The grant prompt with this number.
    Prompt(u64),
}

/// How a window was last asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Opening {
    /// Goes up each time, so that a window which is open comes to the front.
    pub count: u32,
    /// The tray's icon, if the panel hangs from it.
    pub anchor: Option<Anchor>,
    pub at_settings: bool,
}

/// One line to a window. `V` lets the resident send a view that it only borrows.
#[derive(Serialize, Deserialize)]
pub(crate) struct Message<V = View> {
    pub kind: WindowKind,
    pub opening: Opening,
    pub view: V,
}

/// In a window's process, waits for the next message. There is none once the resident has gone.
pub(crate) fn receive() -> Option<Message> {
    let line = io::stdin().lock().lines().next()?.ok()?;
    serde_json::from_str(&line).ok()
}

/// In a window's process, tells the resident what the user did.
pub(crate) fn send(action: &Action) {
    let _ = writeln!(io::stdout(), "{}", serde_json::json!(action));
}
