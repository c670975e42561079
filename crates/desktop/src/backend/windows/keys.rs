//! Turns keys into the virtual-key codes and messages of `WinUser.h`.

use std::ops::RangeInclusive;

use mcptend_ipc::tools::{Combo, Key};

use crate::backend::shared::gesture::is_shortcut;
use crate::error::{Result, failed};

const WM_KEYDOWN: u32 = 0x100;
const WM_KEYUP: u32 = 0x101;
const WM_CHAR: u32 = 0x102;
const WM_SYSKEYDOWN: u32 = 0x104;
const WM_SYSKEYUP: u32 = 0x105;

// The parts of a key message's `lParam`.
const REPEAT_ONCE: u32 = 1;
const SCAN_CODE_SHIFT: u32 = 16;
const IS_EXTENDED: u32 = 1 << 24;
const IS_ALT_HELD: u32 = 1 << 29;
const WAS_DOWN: u32 = 1 << 30;
const IS_RELEASED: u32 = 1 << 31;

const F1: u8 = 0x70;
/// From Page Up to Delete, with the arrows.
const NAVIGATION_KEYS: RangeInclusive<u8> = 0x21..=0x2e;

/// How one key or character is sent.
#[derive(Debug, PartialEq, Eq)]
pub enum Stroke {
    /// As a character, which needs no key of the layout.
    Text(char),
    /// As the press and release of a key.
    Key { code: u8, shift: bool },
}

/// A message to post to a window.
#[derive(Clone, Copy)]
pub struct Message {
    pub id: u32,
    pub wparam: usize,
    pub lparam: u32,
}

/// How to send `combo`. `is_in_text` says that it is one of the characters of a text.
///
/// `scan` is `VkKeyScanEx`: it gives a character's key in the low byte, and what is held for it in
/// the high one.
pub fn stroke(combo: Combo, is_in_text: bool, scan: impl Fn(u16) -> i16) -> Result<Stroke> {
    let code = match combo.key {
        Key::Character(character) => return character_stroke(combo, character, is_in_text, scan),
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

fn character_stroke(
    combo: Combo,
    character: char,
    is_in_text: bool,
    scan: impl Fn(u16) -> i16,
) -> Result<Stroke> {
    let is_plain = !is_shortcut(combo) && !combo.shift;
    // Within a text, characters go as they are. Alone, one goes as its key, which is what a button
    // or a game listens for.
    if is_plain && is_in_text {
        return Ok(Stroke::Text(character));
    }
    // These have the same code in every layout.
    if !is_plain && matches!(character, 'a'..='z' | '0'..='9') {
        return Ok(Stroke::Key {
            code: character.to_ascii_uppercase() as u8,
            shift: combo.shift,
        });
    }
    if let Some((code, needs_shift)) = key_in_layout(character, scan) {
        // A sign on a letter's key would be taken for that letter's shortcut.
        let is_letters_key = code.is_ascii_uppercase();
        if is_plain || !is_letters_key {
            return Ok(Stroke::Key {
                code,
                shift: combo.shift || needs_shift,
            });
        }
    }
    if is_plain {
        return Ok(Stroke::Text(character));
    }
    Err(failed!("The keyboard layout has no key for {character:?}."))
}

/// The key that types `character`, and whether it needs Shift. `None` if there is no such key, or
/// it needs another modifier.
fn key_in_layout(character: char, scan: impl Fn(u16) -> i16) -> Option<(u8, bool)> {
    let unit = u16::try_from(character).ok()?;
    let [code, modifiers] = scan(unit).to_le_bytes();
    match modifiers {
        0 => Some((code, false)),
        1 => Some((code, true)),
        _ => None,
    }
}

/// The messages that make up a stroke. `scan_code` gives the scan code for a virtual-key code.
pub fn messages(combo: Combo, stroke: &Stroke, scan_code: impl Fn(u8) -> u32) -> Vec<Message> {
    match *stroke {
        Stroke::Text(character) => character_messages(character),
        Stroke::Key { code, .. } => key_messages(combo, code, scan_code(code)),
    }
}

fn character_messages(character: char) -> Vec<Message> {
    character
        .encode_utf16(&mut [0; 2])
        .iter()
        .map(|&unit| Message {
            id: WM_CHAR,
            wparam: unit.into(),
            lparam: REPEAT_ONCE,
        })
        .collect()
}

/// A key's press and its release.
fn key_messages(combo: Combo, code: u8, scan_code: u32) -> Vec<Message> {
    let mut lparam = REPEAT_ONCE | ((scan_code & 0xff) << SCAN_CODE_SHIFT);
    // Without this bit, they are the keys of the number pad.
    if NAVIGATION_KEYS.contains(&code) {
        lparam |= IS_EXTENDED;
    }
    if combo.alt {
        lparam |= IS_ALT_HELD;
    }
    let is_system = !combo.control && (combo.alt || combo.key == Key::Function(10));
    let press = Message {
        id: if is_system { WM_SYSKEYDOWN } else { WM_KEYDOWN },
        wparam: code.into(),
        lparam,
    };
    let release = Message {
        id: if is_system { WM_SYSKEYUP } else { WM_KEYUP },
        wparam: code.into(),
        lparam: lparam | WAS_DOWN | IS_RELEASED,
    };
    vec![press, release]
}

/// Whether `combo` acts outside the app. The Windows key is not among these, since a combo cannot
/// name it at all.
pub fn leads_out(combo: Combo) -> bool {
    // Shortcuts to programs use these two.
    if combo.control && combo.alt {
        return true;
    }
    // Switching apps, the Start menu, the Task Manager, and the window's own menu.
    match combo.key {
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

    /// The id and the two parameters of each message.
    fn sent(text: &str, is_in_text: bool) -> Option<Vec<(u32, usize, u32)>> {
        let scan = |unit| match unit as u8 {
            b'a' => 0x41,
            b'+' => 0x1bb,
            b'@' => 0x651,
            b';' => 0x56,
            _ => -1,
        };
        let stroke = stroke(combo(text), is_in_text, scan).ok()?;
        let messages = messages(combo(text), &stroke, |_| 0x1e)
            .into_iter()
            .map(|message| (message.id, message.wparam, message.lparam));
        Some(messages.collect())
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
        let of_the_system = "alt+tab alt+shift+tab alt+esc ctrl+esc ctrl+shift+esc ctrl+alt+del \
            ctrl+alt+t alt+space";
        for text in of_the_system.split(' ') {
            assert!(leads_out(combo(text)), "{text}");
        }
        for text in "ctrl+s ctrl+tab alt+f alt+f4 esc space shift+tab".split(' ') {
            assert!(!leads_out(combo(text)), "{text}");
        }
    }
}
