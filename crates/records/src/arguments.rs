//! What a call's arguments have to do with its error.

use std::cmp::Reverse;

use mcptend_redact::MASK;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value as Json;

/// A shorter text is as likely to be a word of the error's own.
const SHORTEST: usize = 4;
/// The endings of the keys under which a bare name is a host's.
const HOST_KEYS: [&str; 6] = ["host", "hostname", "domain", "url", "address", "endpoint"];
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

#[derive(Default)]
pub struct Arguments {
    /// Each text as the error spells it, the longest first.
    quoted: Vec<String>,
    /// The hosts that the model has picked.
    hosts: Vec<String>,
}

impl Arguments {
    pub fn of(json: &str, error: &str) -> Self {
        let mut arguments = Self::default();
        arguments.add("", &json.parse().unwrap_or_default(), error);
        arguments.quoted.sort_by_key(|text| Reverse(text.len()));
        arguments
    }

    fn add(&mut self, key: &str, value: &Json, error: &str) {
        match value {
            Json::Array(items) => items.iter().for_each(|item| self.add(key, item, error)),
            Json::Object(members) => members
                .iter()
                .for_each(|(key, member)| self.add(key, member, error)),
            Json::String(text) if text.len() >= SHORTEST => {
                self.hosts.extend(host_in(key, text).map(String::from));
                // No spelling is shorter than the text itself.
                if text.len() <= error.len() {
                    self.quoted.extend(
                        spellings(text)
                            .into_iter()
                            .filter(|spelt| error.contains(spelt)),
                    );
                }
            }
            _ => {}
        }
    }

    pub fn are_quoted(&self) -> bool {
        !self.quoted.is_empty()
    }

    pub fn name_a_host(&self) -> bool {
        !self.hosts.is_empty()
    }

    pub fn have_host_in(&self, error: &str) -> bool {
        self.hosts.iter().any(|host| error.contains(host))
    }

    /// The error with a mask in place of each argument.
    pub fn mask(&self, error: &str) -> String {
        masked(error, self.quoted.iter())
    }

    /// As [`Arguments::mask`], but a plain word stays, since the error may use it by chance.
    pub fn mask_phrases(&self, error: &str) -> String {
        let is_phrase = |text: &&String| !text.chars().all(char::is_alphabetic);
        masked(error, self.quoted.iter().filter(is_phrase))
    }
}

fn masked<'a>(error: &str, texts: impl Iterator<Item = &'a String>) -> String {
    texts.fold(error.into(), |error: String, text| {
        error.replace(text, MASK)
    })
}

/// As it is, as in JSON, and as in a URL's path and query.
fn spellings(text: &str) -> [String; 4] {
    let in_json = Json::from(text).to_string();
    let in_url = utf8_percent_encode(text, ESCAPED_IN_URLS).to_string();
    [
        text.into(),
        in_json[1..in_json.len() - 1].into(),
        in_url.replace("%20", "+"),
        in_url,
    ]
}

fn host_in<'a>(key: &str, text: &'a str) -> Option<&'a str> {
    let is_host_key = HOST_KEYS
        .iter()
        .any(|ending| key.to_lowercase().ends_with(ending));
    let address = match text.split_once("://") {
        Some((_scheme, rest)) => rest,
        None if is_host_key => text,
        None => return None,
    };
    let host = address
        .split(|c: char| !c.is_alphanumeric() && !".-".contains(c))
        .next()?;
    (!host.is_empty()).then_some(host)
}
