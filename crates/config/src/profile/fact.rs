use std::collections::BTreeMap;
use std::ops::Deref;

use serde::Deserialize;

/// How well a fact is known, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// Seen by running the agent.
    #[default]
    Observed,
    Source,
    Docs,
    /// Reported by the agent's users.
    Issue,
    /// From third parties, or inferred.
    Unverified,
    /// Nothing is known, so the lenient behaviour is taken.
    Assumed,
}

impl Basis {
    pub fn supports_an_error(self) -> bool {
        self < Self::Unverified
    }
}

/// Written `key.docs = value` in a profile.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "BTreeMap<Basis, T>")]
pub struct Fact<T> {
    pub value: T,
    pub basis: Basis,
}

impl<T> TryFrom<BTreeMap<Basis, T>> for Fact<T> {
    type Error = &'static str;

    fn try_from(mut marked: BTreeMap<Basis, T>) -> Result<Self, Self::Error> {
        let only = marked.pop_first().filter(|_| marked.is_empty());
        only.map(|(basis, value)| Self { value, basis }).ok_or("a fact has exactly one basis")
    }
}

impl<T: Default> Default for Fact<T> {
    fn default() -> Self {
        Self { value: T::default(), basis: Basis::Assumed }
    }
}

impl<T> Deref for Fact<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// A list, written as one string where it has one item.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "OneOrMany")]
pub struct Texts(Vec<String>);

#[derive(Deserialize)]
#[serde(untagged)]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl From<OneOrMany> for Texts {
    fn from(written: OneOrMany) -> Self {
        match written {
            OneOrMany::One(text) => Self(vec![text]),
            OneOrMany::Many(texts) => Self(texts),
        }
    }
}

impl Deref for Texts {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

/// Names divided by white space, each of which may start or end with `*`.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Patterns(String);

impl Patterns {
    pub fn matches(&self, name: &str) -> bool {
        self.0.split_whitespace().any(|pattern| match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
            (Some(_), Some(_)) => name.contains(pattern.trim_matches('*')),
            (Some(ending), None) => name.ends_with(ending),
            (None, Some(start)) => name.starts_with(start),
            (None, None) => name == pattern,
        })
    }
}
