use mcptend_config::Entry;
use mcptend_config::profile::{Effect, Quirk};
use mcptend_probe::{Failure, Observation, Oddity};
use mcptend_redact::{is_secret_name, url_secrets};
use regex_lite::Regex;

use crate::machine::Machine;
use crate::output::without_colours;
use crate::{Note, Severity, Weight, telling_line};

/// The evidence about a server that was started: its entry, and what the probe observed.
pub struct Attempt<'a> {
    pub entry: &'a Entry,
    pub machine: &'a dyn Machine,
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
        let refusal = if let Some(Failure::Refused(error)) = &seen.failure {
            Some(error.message.as_str())
        } else {
            None
        };
        let lines: Vec<&str> = seen
            .junk()
            .chain([seen.stderr.text.as_str()])
            .chain(refusal)
            .collect();
        Self {
            entry,
            machine,
            seen,
            working,
            output: without_colours(&lines.join("\n")),
        }
    }

    pub(crate) fn agent(&self) -> &'static str {
        &self.entry.agent.name
    }

    /// The first group of the last match in the server's output, or the whole line where the pattern has no group.
    pub(crate) fn said(&self, pattern: &str) -> Option<&str> {
        let pattern = Regex::new(pattern).expect("a rule's pattern is valid");
        // Past the first failure, a server that retries only repeats itself.
        let mut lines: Vec<&str> = self.output.lines().rev().take(400).map(str::trim).collect();
        lines.dedup();
        lines.into_iter().find_map(|line| {
            pattern.captures(line).map(|groups| {
                groups
                    .iter()
                    .skip(1)
                    .flatten()
                    .next()
                    .map_or(line, |group| group.as_str())
            })
        })
    }

    pub(crate) fn telling_line(&self) -> Option<&str> {
        telling_line(&self.output)
    }

    /// The end of a message.
    pub fn quote(&self) -> String {
        self.telling_line()
            .map_or(String::new(), |line| format!("; it says: {line}"))
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.output
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|said| said == word)
    }

    pub(crate) fn saw(&self, oddity: &Oddity) -> bool {
        self.seen.oddities.contains(oddity)
    }

    pub fn sends_credential(&self) -> bool {
        self.entry.endpoint().is_some_and(|endpoint| {
            !self.seen.secrets.is_empty()
                || endpoint.headers.names().any(is_secret_name)
                || self
                    .entry
                    .resolved
                    .dropped_headers
                    .iter()
                    .any(|header| is_secret_name(header.keys.name()))
                || !url_secrets(endpoint.url.expose()).is_empty()
        })
    }

    /// Grades a note by what this agent makes of a quirk, and puts that before its message. `None` if it is tolerated.
    pub(crate) fn judged(&self, quirk: Quirk, note: Note) -> Option<Note> {
        let (effect, agent) = (self.entry.agent.effect_of(quirk), self.agent());
        let (severity, weight, consequence) = match *effect {
            Effect::Tolerated => return None,
            Effect::ToolLost => (
                Severity::Warning,
                Weight::Remark,
                format!("{agent} leaves out a tool"),
            ),
            Effect::ChatFails => (
                Severity::Warning,
                Weight::Remark,
                format!("chats in {agent} can fail while this server is on"),
            ),
            Effect::ServerLost => (
                Severity::Error,
                Weight::Cause,
                format!("{agent} gets none of its tools"),
            ),
        };
        let note = Note {
            severity,
            weight,
            message: format!("{consequence}, because {}", note.message),
            ..note
        };
        Some(note.resting_on(effect.basis, self.entry.agent))
    }
}
