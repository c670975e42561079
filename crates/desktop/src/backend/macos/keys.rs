//! Turns keys into the codes of `HIToolbox/Events.h`, which name places on the keyboard.

use std::ops::Range;

use mcptend_ipc::tools::{Combo, Key};

use crate::backend::shared::gesture::is_shortcut;
use crate::error::{Result, failed};

/// What each code from 0 up types in the US layout. Codes that type nothing there have a NUL.
const US_LAYOUT: &str = "asdfhgzxcv\0bqweryt123465=97-80]ou[ip\0lj'k;\\,/nm.\0 `";
/// The codes whose meaning depends on the layout.
pub const TYPING_CODES: Range<u16> = 0..US_LAYOUT.len() as u16;
/// The codes of F1 to F12.
const FUNCTION_KEYS: [u16; 12] = [122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111];

/// What a key types in the user's layout, with Command held if the shortcut has it.
pub struct LayoutKey {
    pub code: u16,
    pub shift: bool,
    pub character: char,
}

/// One press of a key, as an event describes it.
#[derive(Debug, PartialEq, Eq)]
pub struct Stroke {
    pub code: u16,
    pub shift: bool,
    /// What the event is to type, whatever its key would.
    pub text: Option<char>,
}

/// The key to press for `combo` in this layout.
pub fn stroke(combo: Combo, layout: &[LayoutKey]) -> Result<Stroke> {
    let code = match combo.key {
        Key::Character(character) => return character_stroke(combo, character, layout),
        Key::Function(number) => {
            let code = FUNCTION_KEYS.get(usize::from(number).wrapping_sub(1));
            *code.ok_or_else(|| failed!("There is no key f{number}."))?
        }
        Key::Return => 36,
        Key::Tab => 48,
        Key::Backspace => 51,
        Key::Escape => 53,
        Key::Insert => 114,
        Key::Home => 115,
        Key::PageUp => 116,
        Key::ForwardDelete => 117,
        Key::End => 119,
        Key::PageDown => 121,
        Key::Left => 123,
        Key::Right => 124,
        Key::Down => 125,
        Key::Up => 126,
    };
    Ok(Stroke {
        code,
        shift: combo.shift,
        text: None,
    })
}

fn character_stroke(combo: Combo, character: char, layout: &[LayoutKey]) -> Result<Stroke> {
    let is_plain_typing = !is_shortcut(combo) && !combo.shift;
    let text = is_plain_typing.then_some(character);

    // Of two keys for the character, the one without Shift is taken.
    let key = layout
        .iter()
        .filter(|key| key.character == character)
        .min_by_key(|key| key.shift);
    if let Some(key) = key {
        return Ok(Stroke {
            code: key.code,
            shift: combo.shift || key.shift,
            text,
        });
    }

    // The event carries the text, so any key will do.
    if is_plain_typing {
        return Ok(Stroke {
            code: 0,
            shift: false,
            text,
        });
    }

    // A layout without Latin letters has its shortcuts where the US one does.
    let has_latin = layout.iter().any(|key| key.character == 'v');
    if !has_latin && let Some(code) = US_LAYOUT.find(character) {
        return Ok(Stroke {
            code: code as u16,
            shift: combo.shift,
            text,
        });
    }
    Err(failed!("The keyboard layout has no key for {character:?}."))
}

/// Whether `combo` acts outside the app: it is a shortcut of the system, of the Apple menu, or one
/// that the Services menu comes with.
pub fn leads_out(combo: Combo) -> bool {
    let Combo {
        command,
        control,
        shift,
        alt,
        key,
    } = combo;
    match key {
        Key::Tab => command,
        Key::Escape => command && alt,
        Key::Character(' ') => command || control,
        Key::Function(_) => control || command,
        Key::Up | Key::Down | Key::Left | Key::Right => control && !command && !alt && !shift,
        // Logging out and locking.
        Key::Character('q') => command && (shift || control),
        // Hiding other apps, the Dock, and zoom.
        Key::Character('h' | 'd' | '8') if command && alt => true,
        // Screenshots, the search of the Help menu, and services.
        Key::Character('3'..='6' | '8' | '/' | 'a' | 'l' | 'm' | 'y') => command && shift,
        Key::Character('#' | '$' | '%' | '^' | '*' | '?') => command,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn combo(text: &str) -> Combo {
        Combo::parse(text, true).unwrap()
    }

    /// The code, Shift and text of the stroke, in a layout of such codes, Shifts and characters.
    fn code(text: &str, layout: &[(u16, bool, char)]) -> Option<(u16, bool, Option<char>)> {
        let layout: Vec<_> = layout
            .iter()
            .map(|&(code, shift, character)| LayoutKey {
                code,
                shift,
                character,
            })
            .collect();
        stroke(combo(text), &layout)
            .ok()
            .map(|Stroke { code, shift, text }| (code, shift, text))
    }

    #[test]
    fn a_shortcut_follows_the_users_layout() {
        let dvorak = [
            (9, false, 'k'),
            (47, false, 'v'),
            (14, false, '.'),
            (30, true, '+'),
        ];
        assert_eq!(code("cmd+.", &dvorak), Some((14, false, None)));
        assert_eq!(code("cmd++", &dvorak), Some((30, true, None)));
        assert_eq!(code("cmd+s", &dvorak), None);
        let russian = [(9, false, 'м')];
        let codes = ["cmd+s", "cmd+v", "cmd+0", "cmd+l", "cmd+,", "cmd+`"]
            .map(|text| code(text, &russian).unwrap().0);
        assert_eq!(codes, [0x01, 0x09, 0x1d, 0x25, 0x2b, 0x32]);
    }

    #[test]
    fn any_character_can_be_typed() {
        assert_eq!(code("😀", &[]), Some((0, false, Some('😀'))));
        assert_eq!(code("k", &[(9, false, 'k')]), Some((9, false, Some('k'))));
        assert_eq!(code("shift+f12", &[]), Some((0x6f, true, None)));
    }

    #[test]
    fn the_systems_shortcuts_lead_out_and_an_apps_do_not() {
        let of_the_system = "cmd+tab cmd+space ctrl+space cmd+opt+esc cmd+shift+q ctrl+cmd+q \
            ctrl+f2 ctrl+up cmd+shift+4 cmd+shift+l cmd+? cmd+opt+h";
        for text in of_the_system.split(' ') {
            assert!(leads_out(combo(text)), "{text}");
        }
        let of_an_app =
            "cmd+s cmd+a cmd+q cmd+shift+s ctrl+tab space cmd+left opt+left cmd+, cmd+8 cmd+d ?";
        for text in of_an_app.split(' ') {
            assert!(!leads_out(combo(text)), "{text}");
        }
    }
}
