//! Text for a terminal. It always has colours, which the stream that prints it strips where they are not wanted.

mod comparison;
mod diff;
mod finding;
mod listing;
mod overview;
mod standing;
mod summary;

use std::collections::BTreeSet;
use std::fmt::Display;

use anstyle::{AnsiColor, Style};
pub use comparison::comparison;
pub use diff::{DiffLine, diff, diff_lines};
pub use finding::{finding, hint_label};
pub use listing::listing;
use mcptend_redact::Clean;
pub use overview::{Layout, WIDEST_NAME, overview};
pub use summary::summary;
use unicode_width::UnicodeWidthStr;

use crate::State;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default();
pub const AMBER: Style = AnsiColor::Yellow.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const BLUE: Style = AnsiColor::Blue.on_default();

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Health shows as a shape, so that it reads without colour.
pub fn shape(state: State) -> String {
    match state {
        State::Broken => paint(RED, "◆"),
        State::NeedsSignIn | State::Slow => paint(AMBER, "○"),
        State::Fine => paint(GREEN, "●"),
        State::NotChecked => paint(DIM, "–"),
    }
}

pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

/// As in "1 broken" or "2 need sign-in".
pub fn count_in(number: usize, state: &str) -> String {
    format!(
        "{number} {}",
        if number == 1 {
            state.into()
        } else {
            state.replace("needs ", "need ")
        }
    )
}

fn agent_names<'a>(labels: impl IntoIterator<Item = &'a Clean>) -> String {
    Vec::from_iter(BTreeSet::from_iter(
        labels.into_iter().map(|label| &**label),
    ))
    .join(", ")
}

/// In a terminal's columns, of which some characters take two.
pub fn widest<'a>(texts: impl IntoIterator<Item = &'a Clean>) -> usize {
    texts
        .into_iter()
        .map(|text| text.width())
        .max()
        .unwrap_or(0)
}

pub fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}
