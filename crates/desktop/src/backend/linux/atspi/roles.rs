//! AT-SPI's roles and states by number, since each toolkit has its own names for them.

use crate::model::{Purpose, Role};

pub const INVALID: u32 = 0;

#[derive(Clone, Copy)]
pub enum State {
    Checked = 4,
    Defunct = 6,
    Editable = 7,
    Enabled = 8,
    Expanded = 10,
    Focused = 12,
    Horizontal = 14,
    Modal = 16,
    MultiLine = 17,
    Pressed = 20,
    Selected = 23,
    Sensitive = 24,
    Showing = 25,
    Visible = 30,
    ReadOnly = 43,
}

#[derive(Clone, Copy, Default)]
pub struct StateSet(u64);

impl StateSet {
    pub fn from_words(words: &[u32]) -> Self {
        Self(
            words
                .iter()
                .take(2)
                .rev()
                .fold(0, |set, &word| set << 32 | u64::from(word)),
        )
    }

    pub fn has(self, state: State) -> bool {
        self.0 & (1 << state as u32) != 0
    }
}

pub fn role(number: u32, states: StateSet, is_top: bool) -> Role {
    use Purpose::*;
    let (name, purpose) = match number {
        2 if is_top => ("dialog", Window),
        2 | 101 | 102 => ("alert", Group),
        6 | 18 => ("canvas", Group),
        7 => ("check box", Control),
        8 | 35 | 45 => ("menu item", MenuItem),
        10 | 57 => ("column header", Control),
        11 => ("combo box", Control),
        16 | 19 => ("dialog", Window),
        23 | 69 if is_top => ("window", Window),
        26 | 27 => ("image", Text),
        29 | 73 | 81 | 116 => ("text", Text),
        31 | 98 => ("list", Group),
        32 | 91 => ("item", Choice),
        33 | 41 => ("menu", Menu),
        34 => ("menu bar", MenuBar),
        37 => ("tab", Choice),
        40 => ("password field", Password),
        42 | 103 => ("progress bar", Range),
        43 | 129 => ("button", Control),
        44 => ("radio button", Control),
        48 if states.has(State::Horizontal) => ("horizontal scroll bar", ScrollBar),
        48 => ("vertical scroll bar", ScrollBar),
        49 => ("scroll pane", Group),
        51 => ("slider", Range),
        52 => ("spin button", Field),
        54 => ("status bar", Text),
        55 | 65 | 66 => ("table", Group),
        56 | 58 => ("cell", Text),
        60 => ("terminal", Field),
        61 | 79 => ("text field", Field),
        62 | 130 => ("toggle button", Control),
        63 => ("tool bar", Group),
        82 | 92..=96 => ("document", Document),
        83 => ("heading", Text),
        88 => ("link", Control),
        _ => ("group", Group),
    };
    Role { name, purpose }
}
