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
        let headers = entry
            .endpoint()
            .into_iter()
            .flat_map(|endpoint| endpoint.headers.iter());
        let in_arguments = entry
            .process()
            .map(|process| in_arguments(&process.args))
            .unwrap_or_default();
        let named = named_in(&entry.node.to_json().to_string(), entry);
        Self {
            entry,
            own: entry
                .resolved
                .own_env
                .iter()
                .chain(headers)
                .chain(in_arguments)
                .chain(named)
                .collect(),
        }
    }

    /// Also hides the values of the user's variables that the text itself names.
    pub fn hide(&self, text: &str) -> Clean {
        let (mut shown, mut values) = (text.to_owned(), Secrets::default());
        for (name, value) in self
            .own
            .iter()
            .copied()
            .chain(named_in(text, self.entry))
            .filter(|(_, value)| !value.is_empty())
        {
            values.add_any(value);
            // Beside its name, even a value too short to be masked everywhere.
            shown = shown.replace(&format!("{name}={value}"), &format!("{name}={MASK}"));
        }
        values.masker().text(&shown)
    }
}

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
    let is_capitals =
        |name: &str| name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
    let mut found = Vec::new();
    for (before, arg) in [""]
        .into_iter()
        .chain(args.iter().map(String::as_str))
        .zip(args)
    {
        let long = arg
            .split_once('=')
            .filter(|(flag, _)| flag.starts_with("--"));
        let short = arg
            .split_at_checked(2)
            .filter(|(flag, _)| matches!(*flag, "-e" | "-H"));
        let (flag, text) = long.or(short).unwrap_or((before, arg));
        match flag {
            "-e" | "--env" => found.extend(text.split_once('=')),
            "-H" | "--header" => found.extend(
                text.split_once(':')
                    .map(|(name, value)| (name, value.trim())),
            ),
            _ => found.extend(
                text.split_whitespace()
                    .filter_map(|word| word.split_once('='))
                    .filter(|(name, _)| is_capitals(name)),
            ),
        }
    }
    found
}
