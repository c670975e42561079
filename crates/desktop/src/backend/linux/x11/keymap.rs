//! From characters to keys. One that the layout lacks is put on a spare key for as long as it is needed.

use std::collections::HashMap;

use mcptend_ipc::tools::{Combo, Key};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, KeyButMask};
use xkeysym::Keysym;

use super::Display;
use crate::error::{Result, failed};
use crate::gate::Permit;

/// Waiting for the app this often keeps a revoked grant from leaving a long queue behind.
const STROKES_AT_ONCE: usize = 200;

#[derive(Clone, Copy)]
pub struct Stroke {
    pub keycode: u8,
    pub modifiers: KeyButMask,
}

struct Keymap<'a> {
    display: &'a Display,
    /// Each symbol's key in the first layout, and whether it needs Shift.
    keys: HashMap<u32, (u8, bool)>,
    spare: Vec<u8>,
    /// The symbols for the spare keys, two to a key, since every change sets each app reading the whole map again.
    borrowed: Vec<u32>,
    /// How many of the spare keys have been changed.
    changed: usize,
}

pub fn strike_all(
    display: &Display,
    permit: &Permit,
    window: u32,
    combos: &[Combo],
    mut strike: impl FnMut(Stroke) -> Result<()>,
) -> Result<()> {
    let (mut keymap, mut combos) = (Keymap::read(display)?, combos);
    while !combos.is_empty() {
        let strokes: Vec<_> = combos
            .iter()
            .take(STROKES_AT_ONCE)
            .map_while(|&combo| keymap.stroke(combo))
            .collect();
        if strokes.is_empty() {
            return Err(failed!(
                "The keyboard has no spare key on which to type that character."
            ));
        }
        combos = &combos[strokes.len()..];
        if !keymap.borrowed.is_empty() {
            keymap.lend()?;
            display.catch_up(permit, window)?;
        }
        strokes.into_iter().try_for_each(&mut strike)?;
        // An app looks a key up when it gets to it, so the map must stay until then.
        display.catch_up(permit, window)?;
    }
    Ok(())
}

impl<'a> Keymap<'a> {
    fn read(display: &'a Display) -> Result<Self> {
        let (first, last) = (display.x.setup().min_keycode, display.x.setup().max_keycode);
        let map = display
            .x
            .get_keyboard_mapping(first, last - first + 1)?
            .reply()?;
        let rows = || (first..=last).zip(map.keysyms.chunks(map.keysyms_per_keycode.max(1).into()));
        let mut keys = HashMap::new();
        for column in [0, 1] {
            for (keycode, row) in rows() {
                row.get(column)
                    .inspect(|&&symbol| _ = keys.entry(symbol).or_insert((keycode, column == 1)));
            }
        }
        // Toolkits take the lowest code for no key at all.
        let spare = rows()
            .skip(1)
            .filter(|(_, row)| row.iter().all(|&it| it == 0))
            .map(|(keycode, _)| keycode)
            .collect();
        Ok(Self {
            display,
            keys,
            spare,
            borrowed: Vec::new(),
            changed: 0,
        })
    }

    /// `None` when the spare keys have run out.
    fn stroke(&mut self, combo: Combo) -> Option<Stroke> {
        let symbol = keysym(combo.key).raw();
        let (keycode, is_shifted) = match (
            self.keys.get(&symbol),
            self.borrowed.iter().position(|&it| it == symbol),
        ) {
            (Some(&key), _) => key,
            (None, None) if self.borrowed.len() == 2 * self.spare.len() => return None,
            (None, position) => {
                let position = position.unwrap_or_else(|| {
                    self.borrowed.push(symbol);
                    self.borrowed.len() - 1
                });
                (self.spare[position / 2], position % 2 == 1)
            }
        };
        let held = [
            (combo.shift || is_shifted, KeyButMask::SHIFT),
            (combo.control, KeyButMask::CONTROL),
            (combo.alt, KeyButMask::MOD1),
        ];
        let modifiers = held
            .iter()
            .filter(|(is_held, _)| *is_held)
            .fold(KeyButMask::default(), |all, (_, mask)| all | *mask);
        Some(Stroke { keycode, modifiers })
    }

    fn lend(&mut self) -> Result<()> {
        self.changed = self.changed.max(self.borrowed.len().div_ceil(2));
        for (pair, &keycode) in std::mem::take(&mut self.borrowed)
            .chunks(2)
            .zip(&self.spare)
        {
            self.display
                .x
                .change_keyboard_mapping(1, keycode, 2, &[pair[0], pair[pair.len() - 1]])?
                .check()?;
        }
        Ok(())
    }
}

impl Drop for Keymap<'_> {
    fn drop(&mut self) {
        for &keycode in &self.spare[..self.changed] {
            let _ = self
                .display
                .x
                .change_keyboard_mapping(1, keycode, 2, &[0; 2])
                .map(|request| request.check());
        }
    }
}

fn keysym(key: Key) -> Keysym {
    match key {
        Key::Character(character) => Keysym::from_char(character),
        Key::Function(number) => Keysym::new(Keysym::F1.raw() + u32::from(number) - 1),
        Key::Return => Keysym::Return,
        Key::Tab => Keysym::Tab,
        Key::Escape => Keysym::Escape,
        Key::Backspace => Keysym::BackSpace,
        Key::ForwardDelete => Keysym::Delete,
        Key::Insert => Keysym::Insert,
        Key::Up => Keysym::Up,
        Key::Down => Keysym::Down,
        Key::Left => Keysym::Left,
        Key::Right => Keysym::Right,
        Key::Home => Keysym::Home,
        Key::End => Keysym::End,
        Key::PageUp => Keysym::Page_Up,
        Key::PageDown => Keysym::Page_Down,
    }
}
