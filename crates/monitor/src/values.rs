//! A report masks what looks secret. The status stays on the disk and is handed to models, so there the value of every
//! variable and header goes too.

use mcptend_config::Entry;
use mcptend_redact::{Clean, MASK, Secrets};

pub(crate) struct Values<'a> {
    entry: &'a Entry,
    /// All that the entry sets, passes on or refers to.
    own: Vec<(&'a str, &'a str)>,
}

impl<'a> Values<'a> {
    pub fn of(entry: &'a Entry) -> Self {
        let mut own: Vec<(&str, &str)> = entry.resolved.own_env.iter().collect();
        if let Some(endpoint) = entry.endpoint() {
            own.extend(endpoint.headers.iter());
        }
        if let Some(process) = entry.process() {
            own.extend(in_arguments(&process.args));
        }
        own.extend(named_in(&entry.node.to_json().to_string(), entry));
        Self { entry, own }
    }

    /// Also hides the values of the user's variables that the text itself names.
    pub fn hide(&self, text: &str) -> Clean {
        let mut shown = text.to_owned();
        let mut secrets = Secrets::default();
        for (name, value) in self.own.iter().copied().chain(named_in(text, self.entry)) {
            if value.is_empty() {
                continue;
            }
            secrets.add_any(value);
            // Beside its name, even a value too short to be masked everywhere.
            shown = shown.replace(&format!("{name}={value}"), &format!("{name}={MASK}"));
        }
        secrets.masker().text(&shown)
    }
}

/// The user's variables whose names are words of the text.
///
/// The home folder is no secret, and is the start of most paths.
fn named_in<'a>(text: &str, entry: &'a Entry) -> Vec<(&'a str, &'a str)> {
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .collect();
    let is_named =
        |(name, value): &(&str, &str)| words.contains(name) && entry.host().home != **value;
    entry.environment.agent.iter().filter(is_named).collect()
}

/// As in `docker run -e name=value`, `sh -c "NAME=value …"` and `mcp-remote --header "Name: value"`.
fn in_arguments(args: &[String]) -> Vec<(&str, &str)> {
    let mut found = Vec::new();
    let mut previous = "";
    for arg in args {
        let (flag, text) = joined_flag(arg).unwrap_or((previous, arg));
        match flag {
            "-e" | "--env" => found.extend(text.split_once('=')),
            "-H" | "--header" => {
                if let Some((name, value)) = text.split_once(':') {
                    found.push((name, value.trim()));
                }
            }
            _ => {
                let assignments = text
                    .split_whitespace()
                    .filter_map(|word| word.split_once('='));
                found.extend(assignments.filter(|(name, _)| is_in_capitals(name)));
            }
        }
        previous = arg;
    }
    found
}

/// A flag and its value in one argument, as in `--env=A=b` and `-eA=b`.
fn joined_flag(arg: &str) -> Option<(&str, &str)> {
    if arg.starts_with("--") {
        arg.split_once('=')
    } else if arg.starts_with("-e") || arg.starts_with("-H") {
        Some(arg.split_at(2))
    } else {
        None
    }
}

fn is_in_capitals(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}
