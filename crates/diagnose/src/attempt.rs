//! The evidence about a server that was started, and ways to search what it printed.

use mcptend_config::Entry;
use mcptend_probe::{Failure, Observation, Oddity};
use mcptend_redact::{is_secret_name, url_secrets};
use regex_lite::Regex;

use crate::machine::Machine;
use crate::output::{has_word, telling_line, without_colours};

/// How many of the last lines are searched. Past the first failure, a server that retries only repeats itself.
const SEARCHED_LINES: usize = 400;

/// The evidence about a server that was started: its entry, and what the probe observed.
pub struct Attempt<'a> {
    pub entry: &'a Entry,
    pub machine: &'a dyn Machine,
    /// What the probe observed.
    pub seen: &'a Observation,
    /// Entries of the same name that work.
    pub working: &'a [&'a Entry],
    /// All that the server said outside the protocol, and any error that it replied with.
    pub(crate) output: String,
}

impl<'a> Attempt<'a> {
    pub fn new(
        machine: &'a dyn Machine,
        entry: &'a Entry,
        seen: &'a Observation,
        working: &'a [&'a Entry],
    ) -> Self {
        let mut lines: Vec<&str> = seen.junk().collect();
        lines.push(&seen.stderr.text);
        if let Some(Failure::Refused(error)) = &seen.failure {
            lines.push(&error.message);
        }
        Self {
            entry,
            machine,
            seen,
            working,
            output: without_colours(&lines.join("\n")),
        }
    }

    /// The agent's name, as messages show it.
    pub(crate) fn agent(&self) -> &'static str {
        &self.entry.agent.name
    }

    /// The first group of the last match in the server's output, or the whole line where the pattern has no group.
    pub(crate) fn said(&self, pattern: &str) -> Option<&str> {
        let pattern = Regex::new(pattern).expect("a rule's pattern is valid");
        let mut lines: Vec<&str> = self
            .output
            .lines()
            .rev()
            .take(SEARCHED_LINES)
            .map(str::trim)
            .collect();
        lines.dedup();
        lines.into_iter().find_map(|line| {
            let groups = pattern.captures(line)?;
            let first_group = groups.iter().skip(1).flatten().next();
            Some(first_group.map_or(line, |group| group.as_str()))
        })
    }

    pub(crate) fn telling_line(&self) -> Option<&str> {
        telling_line(&self.output)
    }

    /// The server's own error as the end of a message, or nothing if it printed none.
    pub fn quote(&self) -> String {
        self.telling_line()
            .map_or(String::new(), |line| format!("; it says: {line}"))
    }

    /// Whether the output has this word, such as a variable's name.
    pub fn mentions(&self, word: &str) -> bool {
        has_word(&self.output, word)
    }

    pub(crate) fn saw(&self, oddity: &Oddity) -> bool {
        self.seen.oddities.contains(oddity)
    }

    /// Whether the entry has a credential for its remote server, even one that the agent drops.
    pub fn sends_credential(&self) -> bool {
        let Some(endpoint) = self.entry.endpoint() else {
            return false;
        };
        let mut dropped = self.entry.resolved.dropped_headers.iter();
        !self.seen.secrets.is_empty()
            || endpoint.headers.names().any(is_secret_name)
            || dropped.any(|header| is_secret_name(header.keys.name()))
            || !url_secrets(endpoint.url.expose()).is_empty()
    }
}
