//! Collects the values to hide, in every spelling that a server or a file may give them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::arguments::{argument_secrets, hidden_arguments, is_opaque};
use crate::harmless::is_harmless;
use crate::masker::Masker;
use crate::names::is_secret_name;
use crate::patterns::secret_ranges;
use crate::references::is_literal;
use crate::words::{is_common_word, is_path, looks_random};

/// Shorter values would blank ordinary words. They are still hidden beside their names.
const SHORTEST_KNOWN: usize = 4;
/// The user's own variables are many and mostly the system's, so a shorter one is not hidden on
/// mere suspicion.
const SHORTEST_SUSPECT: usize = 8;
/// The characters that are percent-encoded in a URL.
const URL_ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');
/// The headers whose values are never collected.
const PUBLIC_HEADERS: [&str; 6] = [
    "accept",
    "content-type",
    "host",
    "mcp-protocol-version",
    "origin",
    "user-agent",
];
/// The words that may stand before the credential in a header.
const AUTH_SCHEMES: [&str; 4] = ["bearer", "basic", "token", "apikey"];

/// The values that a [`Masker`] is to hide.
#[derive(Clone, Default)]
pub struct Secrets {
    /// Hidden wherever they stand whole.
    values: BTreeSet<String>,
    /// Those of them that are credentials, which are also hidden in pieces.
    credentials: BTreeSet<String>,
    /// The names of variables, which a report shows in any case.
    names: BTreeSet<String>,
}

impl Secrets {
    /// Adds a credential, unless it is only a reference, a switch or a path.
    pub fn add(&mut self, value: &str) {
        for part in parts(value).filter(|part| is_literal(part)) {
            self.values.extend(spellings(part));
            self.credentials.insert(part.into());
        }
    }

    /// Adds any value, even a path. It is hidden only where it stands whole.
    pub fn add_any(&mut self, value: &str) {
        self.values.extend(parts(value).flat_map(spellings));
    }

    /// Adds whatever looks like a secret in a URL, a command line or other text.
    pub fn add_found_in(&mut self, text: &str) {
        for range in secret_ranges(text) {
            self.add(&text[range]);
        }
    }

    /// Adds a field of any meaning, if its name or its form says that it is a secret.
    pub fn add_field(&mut self, name: &str, value: &str) {
        let has_secret_name = is_secret_name(name);
        let is_credential = has_secret_name || looks_random(value, 12);
        if is_credential && !is_harmless(name, value) {
            self.add_credential(value);
        }
        if has_secret_name {
            self.add_default(value);
        }
        self.add_found_in(value);
    }

    /// Adds a variable of an entry, unless it is plainly harmless.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        // A token that was pasted as the name must stay hidden.
        if name.chars().all(|c| c.is_ascii_uppercase() || c == '_') {
            self.names.insert(name.into());
        }
        self.add_field(name, value);
        if !is_harmless(name, value) {
            self.add_suspect(value);
        }
    }

    /// Adds a variable that the user's shell sets.
    pub fn add_inherited(&mut self, name: &str, value: &str) {
        if value.len() >= SHORTEST_SUSPECT {
            self.add_variable(name, value);
        } else {
            self.add_field(name, value);
        }
    }

    /// Adds an HTTP header, unless it is a public one or plainly harmless.
    pub fn add_header(&mut self, name: &str, value: &str) {
        let is_public = PUBLIC_HEADERS
            .iter()
            .any(|public| name.eq_ignore_ascii_case(public));
        if !is_public {
            self.add_variable(name, value);
        }
    }

    /// Adds all that may be a secret among a command's arguments.
    pub fn add_arguments<S: AsRef<str>>(&mut self, args: &[S]) {
        for (_, secret) in hidden_arguments(args) {
            self.add_credential(secret);
        }
    }

    /// Adds only the sure ones, for a caller that will treat them as secrets and not just hide
    /// them.
    pub fn add_sure_arguments<S: AsRef<str>>(&mut self, args: &[S]) {
        for (_, secret) in argument_secrets(args) {
            self.add_credential(secret);
        }
        for arg in args {
            if is_opaque(arg.as_ref()) {
                self.add(arg.as_ref());
            }
        }
    }

    /// The values, longest first, so that none is replaced inside another.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        let mut values: Vec<&str> = self.values.iter().map(String::as_str).collect();
        values.sort_by_key(|value| Reverse(value.len()));
        values.into_iter()
    }

    /// A masker for these values. Those made only of the words of mcptend's own messages are left
    /// out, since masking them would garble every sentence.
    pub fn masker(&self) -> Masker {
        let uncommon_values = self
            .values
            .iter()
            .filter(|value| !value.split(' ').all(is_common_word) && !self.names.contains(*value));
        Masker::new(uncommon_values, self.credentials.difference(&self.names))
    }

    fn add_credential(&mut self, value: &str) {
        // Servers quote a credential with or without its scheme.
        self.add(without_auth_scheme(value));
        self.add_default(value);
    }

    /// Adds the default in `${KEY:-default}`, which may be the credential itself.
    fn add_default(&mut self, value: &str) {
        if let Some((_, rest)) = value.split_once(":-")
            && let Some((default, _)) = rest.split_once('}')
        {
            self.add(default);
        }
    }

    /// Adds a value that is hidden only because it is not plainly harmless.
    fn add_suspect(&mut self, value: &str) {
        // The secret part of such an address is known, so the rest of it can stay in view.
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

/// The `abc` of `Bearer abc`.
fn without_auth_scheme(value: &str) -> &str {
    let Some((first, rest)) = value.split_once(' ') else {
        return value;
    };
    let is_scheme = AUTH_SCHEMES
        .iter()
        .any(|scheme| first.eq_ignore_ascii_case(scheme));
    if is_scheme { rest } else { value }
}

/// A value and each of its lines, since text is masked line by line.
fn parts(value: &str) -> impl Iterator<Item = &str> {
    let lines = value.lines().flat_map(|line| line.split("\\n"));
    lines
        .chain([value])
        .map(str::trim)
        .filter(|part| part.len() >= SHORTEST_KNOWN)
}

/// A value as it is, as JSON escapes it, and as a URL encodes and decodes it.
fn spellings(value: &str) -> [String; 5] {
    let json = serde_json::Value::from(value).to_string();
    let json_escaped = json[1..json.len() - 1].to_owned();
    let url_encoded = utf8_percent_encode(value, URL_ESCAPED).to_string();
    let url_decoded = percent_decode_str(value).decode_utf8_lossy().into_owned();
    // An error is quoted with single spaces.
    let single_spaced = value.split_whitespace().collect::<Vec<_>>().join(" ");
    [
        value.to_owned(),
        json_escaped,
        url_encoded,
        url_decoded,
        single_spaced,
    ]
}
