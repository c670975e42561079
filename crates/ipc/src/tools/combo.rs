use serde::Deserialize;

/// A key with its modifiers, as in `ctrl+shift+s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Combo {
    pub control: bool,
    pub shift: bool,
    pub alt: bool,
    pub key: Key,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Character(char),
    Function(u8),
    Return,
    Tab,
    Escape,
    Backspace,
    ForwardDelete,
    Insert,
    Up,
    Down,
    Left,
    Right,
    Home,
    End,
    PageUp,
    PageDown,
}

impl Combo {
    pub const fn plain(key: Key) -> Self {
        Self { control: false, shift: false, alt: false, key }
    }

    pub fn pastes(self) -> bool {
        (self.control && self.key == Key::Character('v')) || (self.shift && self.key == Key::Insert)
    }
}

impl TryFrom<String> for Combo {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        // The last character belongs to the key even if it is a plus.
        let last = text.char_indices().last().map_or(0, |(index, _)| index);
        let (modifiers, key) = text.split_at(text[..last].rfind('+').map_or(0, |plus| plus + 1));
        let mut combo = Self::plain(Key::named(key.trim()).ok_or_else(|| format!("{key:?} is not a key"))?);
        for modifier in modifiers.split_terminator('+') {
            match modifier.trim() {
                // What is on Command in a Mac app is on Control elsewhere.
                "ctrl" | "control" | "cmd" | "command" => combo.control = true,
                "shift" => combo.shift = true,
                "alt" | "opt" | "option" => combo.alt = true,
                other => return Err(format!("{other:?} is not one of the modifiers ctrl, cmd, shift and alt")),
            }
        }
        Ok(combo)
    }
}

impl Key {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "return" | "enter" => Self::Return,
            "tab" => Self::Tab,
            "space" => Self::Character(' '),
            "escape" | "esc" => Self::Escape,
            "delete" | "backspace" => Self::Backspace,
            "forwarddelete" | "del" => Self::ForwardDelete,
            "insert" => Self::Insert,
            "up" => Self::Up,
            "down" => Self::Down,
            "left" => Self::Left,
            "right" => Self::Right,
            "home" => Self::Home,
            "end" => Self::End,
            "pageup" => Self::PageUp,
            "pagedown" => Self::PageDown,
            _ => match name.parse::<char>() {
                Ok(character) => Self::Character(Some(character).filter(|character| !character.is_control())?),
                Err(_) => Self::Function(name.strip_prefix('f')?.parse().ok().filter(|key| (1..=12).contains(key))?),
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Combo, String> {
        text.to_owned().try_into()
    }

    #[test]
    fn modifiers_come_before_one_key() {
        let control = |key| Combo { control: true, ..Combo::plain(key) };
        assert_eq!(parse(" Cmd + S"), Ok(control(Key::Character('s'))));
        assert_eq!(parse("ctrl++"), Ok(control(Key::Character('+'))));
        assert_eq!(parse("+"), Ok(Combo::plain(Key::Character('+'))));
        assert_eq!(parse("opt+shift+F12"), Ok(Combo { alt: true, shift: true, ..Combo::plain(Key::Function(12)) }));
        for wrong in ["", "ctrl+", "ctrl", "f13", "super+a", "a+b", "ctrl++a", "\u{1b}"] {
            assert!(parse(wrong).is_err(), "{wrong}");
        }
    }
}
