//! The objects that LibreOffice has made for a sheet's cells.
//!
//! It makes a new one whenever it is asked for a cell, and keeps its 7 kB. So an object is used for as long as it tells
//! the truth. It follows its cell's text, with one exception: it keeps the last text once the cell is emptied.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::locks::lock;

/// An object stops answering 15 s after it was handed out.
const LIFE: Duration = Duration::from_secs(14);

/// By the key of the cell's slot.
#[derive(Default)]
pub struct Cells(Mutex<HashMap<String, Cell>>);

struct Cell {
    path: String,
    made: Instant,
    has_shown_text: bool,
}

impl Cells {
    pub fn path(&self, key: &str) -> Option<String> {
        let cells = lock(&self.0);
        let cell = cells.get(key).filter(|cell| cell.is_alive())?;
        Some(cell.path.clone())
    }

    pub fn remember(&self, key: String, path: String) {
        let cell = Cell {
            path,
            made: Instant::now(),
            has_shown_text: false,
        };
        lock(&self.0).insert(key, cell);
    }

    pub fn note_text(&self, key: &str) {
        if let Some(cell) = lock(&self.0).get_mut(key) {
            cell.has_shown_text = true;
        }
    }

    /// Forgets the objects that would not show it if their cells were emptied before `moment`.
    pub fn doubt_until(&self, moment: Instant) {
        let is_true = |cell: &Cell| !cell.has_shown_text || cell.made >= moment;
        lock(&self.0).retain(|_, cell| cell.is_alive() && is_true(cell));
    }
}

impl Cell {
    fn is_alive(&self) -> bool {
        self.made.elapsed() < LIFE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_older_object_that_has_shown_a_text_is_doubted() {
        let cells = Cells::default();
        let before = Instant::now();
        for key in ["empty", "filled"] {
            cells.remember(key.into(), format!("/{key}"));
        }
        cells.note_text("filled");

        cells.doubt_until(before);
        assert_eq!(cells.path("filled").as_deref(), Some("/filled"));
        cells.doubt_until(Instant::now() + Duration::from_secs(1));
        assert_eq!(cells.path("filled"), None);
        assert_eq!(cells.path("empty").as_deref(), Some("/empty"));
    }
}
