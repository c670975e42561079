//! The environment of a process, or the headers of a request.

use std::collections::BTreeMap;

use mcptend_redact::Secret;

use crate::platform::Platform;

/// Named values, any of which may be secret. On Windows names have no letter case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variables {
    values: BTreeMap<String, Secret>,
    platform: Platform,
}

impl Variables {
    /// Variables that follow the rules of `platform`, whichever one this program runs on.
    pub fn on<N: Into<String>, V: Into<String>>(
        platform: Platform,
        pairs: impl IntoIterator<Item = (N, V)>,
    ) -> Self {
        let mut variables = Self {
            values: BTreeMap::new(),
            platform,
        };
        variables.extend(pairs);
        variables
    }

    pub fn platform(&self) -> Platform {
        self.platform
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let name = self.stored_spelling(name).unwrap_or(name);
        self.values.get(name).map(Secret::expose)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// A name keeps the spelling that it had first.
    pub fn set(&mut self, name: impl Into<String>, value: impl Into<String>) {
        let mut name = name.into();
        if let Some(stored) = self.stored_spelling(&name) {
            name = stored.to_owned();
        }
        self.values.insert(name, Secret::new(value));
    }

    pub fn remove(&mut self, name: &str) {
        let name = self.stored_spelling(name).unwrap_or(name).to_owned();
        self.values.remove(&name);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.values
            .iter()
            .map(|(name, value)| (name.as_str(), value.expose()))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }

    /// On Windows, the stored name that is `name` in any letter case.
    fn stored_spelling(&self, name: &str) -> Option<&str> {
        if self.platform != Platform::Windows {
            return None;
        }
        self.names().find(|known| known.eq_ignore_ascii_case(name))
    }
}

impl<N: Into<String>, V: Into<String>> Extend<(N, V)> for Variables {
    fn extend<I: IntoIterator<Item = (N, V)>>(&mut self, pairs: I) {
        for (name, value) in pairs {
            self.set(name, value);
        }
    }
}

impl<N: Into<String>, V: Into<String>> FromIterator<(N, V)> for Variables {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        Self::on(Platform::CURRENT, pairs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_windows_ignores_letter_case() {
        let pairs = [("PATH", "a"), ("Path", "b")];

        let mut windows = Variables::on(Platform::Windows, pairs);
        assert_eq!(Vec::from_iter(windows.iter()), [("PATH", "b")]);
        assert_eq!(windows.get("path"), Some("b"));
        windows.remove("pAth");
        assert!(!windows.has("PATH"));

        let macos = Variables::on(Platform::Macos, pairs);
        assert_eq!(macos.get("PATH"), Some("a"));
        assert_eq!(macos.get("path"), None);
    }
}
