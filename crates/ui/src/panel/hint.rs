//! A hint is written for a terminal. Where the panel has a button for a command in it, it names the button.

use mcptend_model::{Clean, RuleId};

/// The word that tells a command, and the label of the button that does the same.
const BUTTONS: [(&str, &str); 7] = [
    ("accepted", "Accept tools"),
    ("signed-in", "I am signed in"),
    ("intended", "Mark as intended"),
    ("--rule", "Move to keychain"),
    ("copy", "Manage"),
    ("disable", "Manage"),
    ("doctor", "Check again"),
];
/// With one of these, a command does something that no button does.
const TERMINAL_ONLY: [&str; 2] = ["-v", "--tool"];
/// What follows it is a whole command line.
const BEFORE_LAUNCH: &str = "to watch it fail in a terminal, run: ";

/// A hint in the panel's terms.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Hint {
    pub text: String,
    /// One that only a terminal can run, for the user to copy.
    pub command: Option<String>,
    /// The rule whose advice a button is to follow.
    pub rule: Option<RuleId>,
}

impl Hint {
    pub fn of(written: &str) -> Self {
        let mut hint = Self::default();
        let (mut rest, launch) = match written.split_once(BEFORE_LAUNCH) {
            Some((before, launch)) => (before, Some(launch)),
            None => (written, None),
        };
        while let Some((before, opened)) = rest.split_once("`mcptend ")
            && let Some((arguments, after)) = opened.split_once('`')
        {
            rest = hint.add_command(before, arguments, after);
        }
        hint.text += rest;
        if let Some(launch) = launch {
            hint.text += "to watch it fail, copy the command and run it in a terminal";
            hint.command = Some(launch.into());
        }
        hint
    }

    /// Adds the text `before` a command, and what stands for the command. Returns what is left of the text `after` it.
    fn add_command<'a>(&mut self, before: &str, arguments: &str, after: &'a str) -> &'a str {
        let words: Vec<&str> = arguments.split(' ').collect();
        // An aside such as ", as `mcptend wrap notes` does" names what the fix's button does.
        if let Some(before) = before.strip_suffix(", as ")
            && let Some(after) = after.strip_prefix(" does")
        {
            self.text += before;
            return after;
        }
        let Some(label) = button_for(&words) else {
            self.text += &format!("{before}`mcptend {arguments}`");
            self.command.get_or_insert(format!("mcptend {arguments}"));
            return after;
        };
        if let ["fix", "--rule", rule] = words[..] {
            self.rule = Some(Clean::plain(rule).into());
        }
        match before.strip_suffix("run ") {
            Some(before) => self.text += &format!("{before}click “{label}”"),
            None => self.text += &format!("{before}“{label}”"),
        }
        if label.ends_with("again") {
            return after.strip_prefix(" again").unwrap_or(after);
        }
        after
    }
}

fn button_for(words: &[&str]) -> Option<&'static str> {
    if words.iter().any(|word| TERMINAL_ONLY.contains(word)) {
        return None;
    }
    // A server's name may be any word, so only the place after it counts for a mark.
    let telling = match words {
        ["mark", .., mark] => mark,
        ["fix", flag, ..] => flag,
        [verb, ..] => verb,
        [] => return None,
    };
    let (_, label) = BUTTONS.iter().find(|(word, _)| word == telling)?;
    Some(label)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_becomes_its_button_or_something_to_copy() {
        for (written, text, command) in [
            (
                "sign in; if you have, run `mcptend mark copy signed-in`",
                "sign in; if you have, click “I am signed in”",
                None,
            ),
            (
                "run `mcptend doctor` again; else wait",
                "click “Check again”; else wait",
                None,
            ),
            (
                "start it through mcptend, as `mcptend wrap a` does; or wait",
                "start it through mcptend; or wait",
                None,
            ),
            (
                "see what `mcptend doctor -v` shows",
                "see what `mcptend doctor -v` shows",
                Some("mcptend doctor -v"),
            ),
            (
                "to watch it fail in a terminal, run: cd / && notes `mcptend x`",
                "to watch it fail, copy the command and run it in a terminal",
                Some("cd / && notes `mcptend x`"),
            ),
            ("an open `mcptend quote", "an open `mcptend quote", None),
        ] {
            let hint = Hint::of(written);
            assert_eq!(
                (hint.text.as_str(), hint.command.as_deref()),
                (text, command)
            );
        }
        let moving = Hint::of("`mcptend fix --rule secret-value` moves it to the keychain");
        assert_eq!(moving.rule, Some(RuleId::new("secret-value")));
    }
}
