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
        only.map(|(basis, value)| Self { value, basis })
            .ok_or("a fact has exactly one basis")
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
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Patterns(String);

impl Patterns {
    pub fn matches(&self, name: &str) -> bool {
        self.0.split_whitespace().any(|pattern| {
            match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
                (Some(_), Some(_)) => name.contains(pattern.trim_matches('*')),
                (Some(ending), None) => name.ends_with(ending),
                (None, Some(start)) => name.starts_with(start),
                (None, None) => name == pattern,
            }
        })
    }
}
