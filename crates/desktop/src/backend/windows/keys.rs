//! Keys as the virtual-key codes and messages of `WinUser.h`.

use mcptend_ipc::tools::{Combo, Key};

use crate::backend::shared::gesture::is_shortcut;
use crate::error::{Result, failed};

const KEY_DOWN: u32 = 0x100;
const KEY_UP: u32 = 0x101;
const CHARACTER: u32 = 0x102;
const SYSTEM_KEY_DOWN: u32 = 0x104;
const SYSTEM_KEY_UP: u32 = 0x105;
const F1: u8 = 0x70;

#[derive(Debug, PartialEq, Eq)]
pub enum Stroke {
    /// It needs no key of the layout.
    Text(char),
    Key {
        code: u8,
        shift: bool,
    },
}

/// `scan` is `VkKeyScanEx`: a character's key in the low byte, and what is held for it in the high one. Within a text,
/// characters go as they are. Alone, one goes as its key, which is what a button or a game listens for.
pub fn stroke(combo: Combo, is_in_text: bool, scan: impl Fn(u16) -> i16) -> Result<Stroke> {
    let is_plain = !is_shortcut(combo) && !combo.shift;
    let code = match combo.key {
        Key::Character(character) if is_plain && is_in_text => return Ok(Stroke::Text(character)),
        // These have the same code in every layout.
        Key::Character(character @ ('a'..='z' | '0'..='9')) if !is_plain => {
            character.to_ascii_uppercase() as u8
        }
        Key::Character(character) => {
            return match u16::try_from(character).map(|unit| scan(unit).to_le_bytes()) {
                // A sign on a letter's key would be taken for that letter's shortcut.
                Ok([code, held @ (0 | 1)]) if is_plain || !code.is_ascii_uppercase() => {
                    Ok(Stroke::Key {
                        code,
                        shift: combo.shift || held == 1,
                    })
                }
                _ if is_plain => Ok(Stroke::Text(character)),
                _ => Err(failed!("The keyboard layout has no key for {character:?}.")),
            };
        }
        Key::Function(number) => (F1 - 1).saturating_add(number),
        Key::Backspace => 0x08,
        Key::Tab => 0x09,
        Key::Return => 0x0d,
        Key::Escape => 0x1b,
        Key::PageUp => 0x21,
        Key::PageDown => 0x22,
        Key::End => 0x23,
        Key::Home => 0x24,
        Key::Left => 0x25,
        Key::Up => 0x26,
        Key::Right => 0x27,
        Key::Down => 0x28,
        Key::Insert => 0x2d,
        Key::ForwardDelete => 0x2e,
    };
    Ok(Stroke::Key {
        code,
        shift: combo.shift,
    })
}

/// Each message with its two parameters. `scan_code` is that of a key's code.
pub fn messages(
    combo: Combo,
    stroke: &Stroke,
    scan_code: impl Fn(u8) -> u32,
) -> Vec<(u32, usize, u32)> {
    let code = match *stroke {
        Stroke::Key { code, .. } => code,
        Stroke::Text(character) => {
            return character
                .encode_utf16(&mut [0; 2])
                .iter()
                .map(|&unit| (CHARACTER, unit.into(), 1))
                .collect();
        }
    };
    // Without this, they are the keys of the number pad.
    let is_extended = (0x21..=0x2e).contains(&code);
    let details = 1
        | (scan_code(code) & 0xff) << 16
        | u32::from(is_extended) << 24
        | u32::from(combo.alt) << 29;
    let is_system = !combo.control && (combo.alt || combo.key == Key::Function(10));
    let (down, up) = if is_system {
        (SYSTEM_KEY_DOWN, SYSTEM_KEY_UP)
    } else {
        (KEY_DOWN, KEY_UP)
    };
    vec![
        (down, code.into(), details),
        (up, code.into(), details | 0b11 << 30),
    ]
}

/// Switching apps, the Start menu, the Task Manager, the window's own menu, and what shortcuts to programs use. The
/// Windows key has no name at all.
pub fn leads_out(combo: Combo) -> bool {
    match combo.key {
        _ if combo.control && combo.alt => true,
        Key::Escape => combo.control || combo.alt,
        Key::Tab | Key::Character(' ') => combo.alt,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn combo(text: &str) -> Combo {
        Combo::parse(text, false).unwrap()
    }

    fn sent(text: &str, is_in_text: bool) -> Option<Vec<(u32, usize, u32)>> {
        let scan = |unit| match unit as u8 {
            b'a' => 0x41,
            b'+' => 0x1bb,
            b'@' => 0x651,
            b';' => 0x56,
            _ => -1,
        };
        let stroke = stroke(combo(text), is_in_text, scan).ok()?;
        Some(messages(combo(text), &stroke, |_| 0x1e))
    }

    #[test]
    fn a_key_goes_down_and_up_as_the_keyboard_would_send_it() {
        assert_eq!(
            sent("ctrl+s", false).unwrap(),
            [(0x100, 0x53, 0x001e_0001), (0x101, 0x53, 0xc01e_0001)]
        );
        assert_eq!(
            sent("alt+f4", false).unwrap()[0],
            (0x104, 0x73, 0x201e_0001)
        );
        assert_eq!(sent("left", true).unwrap()[0], (0x100, 0x25, 0x011e_0001));
        assert_eq!(
            stroke(combo("ctrl++"), false, |_| 0x1bb).unwrap(),
            Stroke::Key {
                code: 0xbb,
                shift: true
            }
        );
        assert_eq!(sent("ctrl+;", false), None);
    }

    #[test]
    fn any_character_can_be_typed() {
        assert_eq!(
            sent("😀", false).unwrap(),
            [(0x102, 0xd83d, 1), (0x102, 0xde00, 1)]
        );
        assert_eq!(sent("@", false).unwrap(), [(0x102, 0x40, 1)]);
        assert_eq!(
            [true, false].map(|is_in_text| sent("a", is_in_text).unwrap()[0].0),
            [0x102, 0x100]
        );
    }

    #[test]
    fn the_systems_shortcuts_lead_out_and_an_apps_do_not() {
        for text in "alt+tab alt+shift+tab alt+esc ctrl+esc ctrl+shift+esc ctrl+alt+del ctrl+alt+t alt+space".split(' ')
        {
            assert!(leads_out(combo(text)), "{text}");
        }
        for text in "ctrl+s ctrl+tab alt+f alt+f4 esc space shift+tab".split(' ') {
            assert!(!leads_out(combo(text)), "{text}");
        }
    }
}
