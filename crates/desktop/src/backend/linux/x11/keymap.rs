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
    /// The symbols that are on the first spare keys.
    borrowed: Vec<u32>,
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
        let mut strokes = Vec::new();
        for &combo in combos.iter().take(STROKES_AT_ONCE) {
            let Some(stroke) = keymap.stroke(combo)? else { break };
            strokes.push(stroke);
        }
        if strokes.is_empty() {
            return Err(failed!("The keyboard has no spare key on which to type that character."));
        }
        combos = &combos[strokes.len()..];
        if !keymap.borrowed.is_empty() {
            display.catch_up(permit, window)?;
        }
        strokes.into_iter().try_for_each(&mut strike)?;
        // An app looks a key up when it gets to it, so the map must stay until then.
        display.catch_up(permit, window)?;
        keymap.give_back();
    }
    Ok(())
}

impl<'a> Keymap<'a> {
    fn read(display: &'a Display) -> Result<Self> {
        let (first, last) = (display.x.setup().min_keycode, display.x.setup().max_keycode);
        let map = display.x.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        let rows = || (first..=last).zip(map.keysyms.chunks(map.keysyms_per_keycode.max(1).into()));
        let mut keys = HashMap::new();
        for column in [0, 1] {
            for (keycode, row) in rows() {
                row.get(column).inspect(|&&symbol| _ = keys.entry(symbol).or_insert((keycode, column == 1)));
            }
        }
        // Toolkits take the lowest code for no key at all.
        let spare =
            rows().skip(1).filter(|(_, row)| row.iter().all(|&it| it == 0)).map(|(keycode, _)| keycode).collect();
        Ok(Self { display, keys, spare, borrowed: Vec::new() })
    }

    /// `None` when the spare keys have run out.
    fn stroke(&mut self, combo: Combo) -> Result<Option<Stroke>> {
        let symbol = keysym(combo.key).raw();
        let (keycode, is_shifted) = match (self.keys.get(&symbol), self.borrowed.iter().position(|&it| it == symbol)) {
            (Some(&key), _) => key,
            (_, Some(position)) => (self.spare[position], false),
            (None, None) => {
                let Some(&keycode) = self.spare.get(self.borrowed.len()) else { return Ok(None) };
                self.borrowed.push(symbol);
                self.display.x.change_keyboard_mapping(1, keycode, 2, &[symbol; 2])?.check()?;
                (keycode, false)
            }
        };
        let held = [
            (combo.shift || is_shifted, KeyButMask::SHIFT),
            (combo.control, KeyButMask::CONTROL),
            (combo.alt, KeyButMask::MOD1),
        ];
        let modifiers =
            held.iter().filter(|(is_held, _)| *is_held).fold(KeyButMask::default(), |all, (_, mask)| all | *mask);
        Ok(Some(Stroke { keycode, modifiers }))
    }

    fn give_back(&mut self) {
        for (_, &keycode) in self.borrowed.drain(..).zip(&self.spare) {
            let _ = self.display.x.change_keyboard_mapping(1, keycode, 2, &[0; 2]).map(|request| request.check());
        }
    }
}

impl Drop for Keymap<'_> {
    fn drop(&mut self) {
        self.give_back();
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
