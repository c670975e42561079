//! Collects the values to hide, in every spelling that a server or a file may give them.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::arguments::hidden_arguments;
use crate::patterns::secret_ranges;
use crate::words::{is_path, looks_random};
use crate::{Masker, argument_secrets, is_common_word, is_harmless, is_literal, is_secret_name};

/// Shorter values would blank ordinary words. They are still hidden beside their names.
const SHORTEST_KNOWN: usize = 4;
/// Of the user's own variables, which are many and mostly the system's, only a longer one is hidden on suspicion.
const SHORTEST_SUSPECT: usize = 8;
const URL_ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');
const PUBLIC_HEADERS: [&str; 6] = [
    "accept",
    "content-type",
    "host",
    "mcp-protocol-version",
    "origin",
    "user-agent",
];
const SCHEMES: [&str; 4] = ["bearer", "basic", "token", "apikey"];

#[derive(Clone, Default)]
pub struct Secrets {
    /// Hidden wherever they stand whole.
    values: BTreeSet<String>,
    /// Those of them that are credentials, which are also hidden in pieces.
    credentials: BTreeSet<String>,
}

impl Secrets {
    /// For a credential.
    pub fn add(&mut self, value: &str) {
        for part in parts(value).filter(|part| is_literal(part)) {
            self.values.extend(spellings(part));
            self.credentials.insert(part.into());
        }
    }

    /// For any value that is to be hidden, even a path.
    pub fn add_any(&mut self, value: &str) {
        self.values.extend(parts(value).flat_map(spellings));
    }

    /// Adds whatever looks like a secret in a URL, a command line or other text.
    pub fn add_found_in(&mut self, text: &str) {
        for range in secret_ranges(text) {
            self.add(&text[range]);
        }
    }

    /// For a field of any meaning, which is a secret only if its name or its form says so.
    pub fn add_field(&mut self, name: &str, value: &str) {
        let is_credential = is_secret_name(name) || looks_random(value, 12);
        if is_credential && !is_harmless(name, value) {
            self.add_credential(value);
        }
        if is_secret_name(name) {
            self.add_default(value);
        }
        self.add_found_in(value);
    }

    /// For a variable of an entry, which is hidden unless it is plainly harmless.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        self.add_field(name, value);
        if !is_harmless(name, value) {
            self.add_suspect(value);
        }
    }

    /// For a variable that the user's shell sets.
    pub fn add_inherited(&mut self, name: &str, value: &str) {
        if value.len() >= SHORTEST_SUSPECT {
            self.add_variable(name, value);
        } else {
            self.add_field(name, value);
        }
    }

    pub fn add_header(&mut self, name: &str, value: &str) {
        if !PUBLIC_HEADERS
            .iter()
            .any(|public| name.eq_ignore_ascii_case(public))
        {
            self.add_variable(name, value);
        }
    }

    pub fn add_arguments<S: AsRef<str>>(&mut self, args: &[S]) {
        for (_, secret) in hidden_arguments(args) {
            self.add_credential(secret);
        }
    }

    /// Only the sure ones, for a caller that will treat them as secrets and not just hide them.
    pub fn add_sure_arguments<S: AsRef<str>>(&mut self, args: &[S]) {
        for (_, secret) in argument_secrets(args) {
            self.add_credential(secret);
        }
        let bare = args
            .iter()
            .map(AsRef::as_ref)
            .filter(|arg| crate::arguments::is_opaque(arg));
        bare.for_each(|arg| self.add(arg));
    }

    /// The longest first, so that none is replaced inside another.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        let mut values: Vec<&str> = self.values.iter().map(String::as_str).collect();
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        values.into_iter()
    }

    pub fn masker(&self) -> Masker {
        let is_telling = |value: &&String| !value.split(' ').all(is_common_word);
        Masker::new(
            self.values.iter().filter(is_telling),
            self.credentials.iter(),
        )
    }

    /// Servers quote a credential with or without its scheme.
    fn add_credential(&mut self, value: &str) {
        let is_scheme = |word: &str| {
            SCHEMES
                .iter()
                .any(|scheme| word.eq_ignore_ascii_case(scheme))
        };
        match value.split_once(' ') {
            Some((first, rest)) if is_scheme(first) => self.add(rest),
            _ => self.add(value),
        }
        self.add_default(value);
    }

    /// `${KEY:-value}` holds a credential as its default.
    fn add_default(&mut self, value: &str) {
        let default = value
            .split_once(":-")
            .and_then(|(_, rest)| rest.split_once('}'));
        if let Some((default, _)) = default {
            self.add(default);
        }
    }

    /// A value whose secret part is known, such as an address with a password, keeps the rest of itself in view.
    fn add_suspect(&mut self, value: &str) {
        let is_address = value.contains("://") && !value.contains(char::is_whitespace);
        if is_address && !secret_ranges(value).is_empty() {
            return;
        }
        // The pieces of a path or an address are also those of harmless ones.
        let holds_path = value
            .split([' ', '=', '"'])
            .any(|part| part.contains("://") || is_path(part));
        if holds_path {
            self.add_any(value);
        } else {
            self.add_credential(value);
        }
    }
}

/// A value and each of its lines, since text is masked line by line.
fn parts(value: &str) -> impl Iterator<Item = &str> {
    let lines = value.lines().flat_map(|line| line.split("\\n"));
    let parts = lines.chain([value]).map(str::trim);
    parts.filter(|part| part.len() >= SHORTEST_KNOWN)
}

fn spellings(value: &str) -> [String; 4] {
    let quoted = serde_json::Value::from(value).to_string();
    [
        value.into(),
        quoted[1..quoted.len() - 1].into(),
        utf8_percent_encode(value, URL_ESCAPED).to_string(),
        percent_decode_str(value).decode_utf8_lossy().into_owned(),
    ]
}
