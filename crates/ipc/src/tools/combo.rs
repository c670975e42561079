use serde::Deserialize;

/// A key with its modifiers, as in `ctrl+shift+s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Combo {
    /// Only on macOS.
    pub command: bool,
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

const HAS_COMMAND_KEY: bool = cfg!(target_os = "macos");

impl Combo {
    pub const fn plain(key: Key) -> Self {
        Self {
            command: false,
            control: false,
            shift: false,
            alt: false,
            key,
        }
    }

    /// With the modifier that this platform has its shortcuts on.
    pub const fn shortcut(key: Key) -> Self {
        Self {
            command: HAS_COMMAND_KEY,
            control: !HAS_COMMAND_KEY,
            ..Self::plain(key)
        }
    }

    pub fn pastes(self) -> bool {
        ((self.command || self.control) && self.key == Key::Character('v'))
            || (self.shift && self.key == Key::Insert)
    }

    pub fn parse(text: &str, has_command_key: bool) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        // The last character belongs to the key even if it is a plus.
        let last = text.char_indices().last().map_or(0, |(index, _)| index);
        let (modifiers, key) = text.split_at(text[..last].rfind('+').map_or(0, |plus| plus + 1));
        let mut combo =
            Self::plain(Key::named(key.trim()).ok_or_else(|| format!("{key:?} is not a key"))?);
        for modifier in modifiers.split_terminator('+') {
            match modifier.trim() {
                "cmd" | "command" if has_command_key => combo.command = true,
                // What is on Command in a Mac app is on Control elsewhere.
                "ctrl" | "control" | "cmd" | "command" => combo.control = true,
                "shift" => combo.shift = true,
                "alt" | "opt" | "option" => combo.alt = true,
                other => {
                    return Err(format!(
                        "{other:?} is not one of the modifiers ctrl, cmd, shift and alt"
                    ));
                }
            }
        }
        Ok(combo)
    }
}

impl TryFrom<String> for Combo {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text, HAS_COMMAND_KEY)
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
                Ok(character) => {
                    Self::Character(Some(character).filter(|character| !character.is_control())?)
                }
                Err(_) => Self::Function(
                    name.strip_prefix('f')?
                        .parse()
                        .ok()
                        .filter(|key| (1..=12).contains(key))?,
                ),
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Combo, String> {
        Combo::parse(text, false)
    }

    #[test]
    fn modifiers_come_before_one_key() {
        let control = |key| Combo {
            control: true,
            ..Combo::plain(key)
        };
        assert_eq!(parse(" Cmd + S"), Ok(control(Key::Character('s'))));
        assert_eq!(parse("ctrl++"), Ok(control(Key::Character('+'))));
        assert_eq!(parse("+"), Ok(Combo::plain(Key::Character('+'))));
        assert_eq!(
            parse("opt+shift+F12"),
            Ok(Combo {
                alt: true,
                shift: true,
                ..Combo::plain(Key::Function(12))
            })
        );
        for wrong in [
            "", "ctrl+", "ctrl", "f13", "super+a", "win+r", "a+b", "ctrl++a", "\u{1b}",
        ] {
            assert!(parse(wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn on_a_mac_command_and_control_are_two_keys() {
        let paste = Combo::parse("cmd+v", true).unwrap();
        assert_eq!(
            paste,
            Combo {
                command: true,
                ..Combo::plain(Key::Character('v'))
            }
        );
        assert!(paste.pastes());
        assert_eq!(Combo::parse("ctrl+a", true), parse("ctrl+a"));
    }
}
