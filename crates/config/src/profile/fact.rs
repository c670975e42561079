//! The building blocks of a profile: a value with how well it is known, lists of texts, and name patterns.

use std::collections::BTreeMap;
use std::ops::Deref;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// How well a fact is known, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// Seen by running the agent.
    #[default]
    Observed,
    /// Read in the agent's source code.
    Source,
    /// Read in its documentation.
    Docs,
    /// Reported by the agent's users.
    Issue,
    /// From third parties, or inferred.
    Unverified,
    /// Nothing is known, so the lenient behaviour is taken.
    Assumed,
}

impl Basis {
    /// Whether a fact is known well enough for a finding that rests on it to be an error.
    pub fn supports_an_error(self) -> bool {
        self < Self::Unverified
    }
}

/// A value, and how well it is known. Written `key.docs = value` in a profile.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "BTreeMap<Basis, T>")]
pub struct Fact<T> {
    pub value: T,
    pub basis: Basis,
}

impl<T> TryFrom<BTreeMap<Basis, T>> for Fact<T> {
    type Error = &'static str;

    fn try_from(mut marked: BTreeMap<Basis, T>) -> Result<Self, Self::Error> {
        match marked.pop_first() {
            Some((basis, value)) if marked.is_empty() => Ok(Self { value, basis }),
            _ => Err("a fact has exactly one basis"),
        }
    }
}

impl<T: Default> Default for Fact<T> {
    fn default() -> Self {
        Self {
            value: T::default(),
            basis: Basis::Assumed,
        }
    }
}

impl<T> Deref for Fact<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// A list, written as one string where it has one item.
#[derive(Clone, Debug, Default)]
pub struct Texts(Vec<String>);

/// By hand, since an untagged enum builds an error for each variant that does not fit, and every start pays for that.
impl<'de> Deserialize<'de> for Texts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Texts {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a string or a list of strings")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Self(vec![text.into()]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, texts: A) -> Result<Self, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(texts)).map(Self)
    }
}

impl Deref for Texts {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

/// Names divided by white space, each of which may start or end with `*`.
///
/// They are matched in place. A glob crate would first compile each of them, on every start of the program.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Patterns(String);

impl Patterns {
    pub fn matches(&self, name: &str) -> bool {
        self.0
            .split_whitespace()
            .any(|pattern| matches_pattern(pattern, name))
    }
}

fn matches_pattern(pattern: &str, name: &str) -> bool {
    if pattern.starts_with('*') && pattern.ends_with('*') {
        return name.contains(pattern.trim_matches('*'));
    }
    if let Some(ending) = pattern.strip_prefix('*') {
        return name.ends_with(ending);
    }
    if let Some(start) = pattern.strip_suffix('*') {
        return name.starts_with(start);
    }
    name == pattern
}
