//! The one file of settings, which people edit by hand and the app edits in place.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use jiff::SignedDuration;
use mcptend_config::{Disk, Edit, Host, Unreadable};
use mcptend_store::{VERSION, replace_file};
use serde::{Deserialize, Serialize};

use crate::Error;

const TEMPLATE: &str = include_str!("settings.toml");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub version: u32,
    pub interval: Interval,
    pub usage: bool,
    pub projects: Vec<String>,
    pub usage_period: Period,
    pub theme: Theme,
    pub shortcut: bool,
    pub updates: UpdateChecks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Interval {
    Every(Duration),
    Manual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Period {
    #[serde(rename = "7d")]
    Week,
    #[serde(rename = "30d")]
    Month,
    #[serde(rename = "all")]
    AllTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    System,
    Dark,
    Light,
    Glass,
}

/// Whether the app looks for a newer release by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum UpdateChecks {
    /// It does not, until the user has answered.
    Ask,
    Daily,
    Off,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            interval: Interval::Every(Duration::from_mins(15)),
            usage: true,
            projects: Vec::new(),
            usage_period: Period::Month,
            theme: Theme::System,
            shortcut: true,
            updates: UpdateChecks::Ask,
        }
    }
}

impl Settings {
    /// It follows from the home folder alone, so that every way of starting mcptend finds the same file.
    pub fn path(host: &Host) -> PathBuf {
        host.home.join(".config/mcptend/settings.toml")
    }

    pub fn load(host: &Host) -> Result<Self, Error> {
        let file = Disk::default().read(&Self::path(host));
        let refuse = |reason: String| Error::Settings(file.path.clone(), reason);
        let at = |offset: usize, message: &str| {
            refuse(format!("line {}: {message}", file.position(offset).line))
        };
        let root = match &file.tree {
            Ok(root) => root,
            Err(Unreadable::Missing) => return Ok(Self::default()),
            Err(Unreadable::Syntax(error)) => return Err(at(error.span.start, &error.message)),
            Err(_) => return Err(refuse("it cannot be read as UTF-8 text".into())),
        };
        if root
            .get("version")
            .and_then(|version| version.number())
            .is_some_and(|version| version > VERSION.into())
        {
            return Err(mcptend_store::Error::TooNew(file.path.clone()).into());
        }
        toml::from_str(&file.text)
            .map_err(|error| at(error.span().map_or(0, |span| span.start), error.message()))
    }

    pub fn with_projects(&self, host: Host) -> Host {
        Host {
            projects: self
                .projects
                .iter()
                .map(|folder| host.home.join(host.expand_home(folder)))
                .collect(),
            ..host
        }
    }

    /// Writes the defaults with their comments, if there is no file. A home that is read-only does without.
    pub(crate) fn offer_template(host: &Host) {
        let _ = replace_file(&Self::path(host), None, Some(TEMPLATE));
    }

    /// Writes what differs from the file, and leaves its comments and all else as they are.
    pub fn save(&self, host: &Host) -> Result<(), Error> {
        Self::offer_template(host);
        let (old, new) = (
            serde_json::json!(Self::load(host)?),
            serde_json::json!(self),
        );
        let changed = new
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, value)| old[key.as_str()] != **value);
        let edits: Vec<Edit> = changed
            .map(|(key, value)| Edit::Set([key.as_str()].into_iter().collect(), value.clone()))
            .collect();
        let file = Disk::default().read(&Self::path(host));
        let refuse = |reason: String| Error::Settings(file.path.clone(), reason);
        let edited = file
            .edited(&edits)
            .map_err(|error| refuse(error.to_string()))?;
        replace_file(&file.path, Some(&file.text), Some(&edited.text))
            .map_err(|error| refuse(error.to_string()))
    }
}

impl Interval {
    pub fn duration(self) -> Option<Duration> {
        if let Self::Every(duration) = self {
            Some(duration)
        } else {
            None
        }
    }
}

impl FromStr for Interval {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_lowercase();
        let duration = text
            .parse::<SignedDuration>()
            .ok()
            .and_then(|duration| Duration::try_from(duration).ok());
        let allowed = duration.filter(|duration| {
            (Duration::from_mins(1)..=Duration::from_hours(4)).contains(duration)
        });
        let manual = (text == "manual").then_some(Self::Manual);
        allowed
            .map(Self::Every)
            .or(manual)
            .ok_or(r#"expected a time from "1m" to "4h", or "manual""#)
    }
}

impl TryFrom<String> for Interval {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self
            .duration()
            .and_then(|duration| SignedDuration::try_from(duration).ok())
        {
            Some(duration) => write!(formatter, "{duration:#}"),
            None => formatter.write_str("manual"),
        }
    }
}

impl From<Interval> for String {
    fn from(interval: Interval) -> Self {
        interval.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn home_with(text: &str) -> (tempfile::TempDir, Host) {
        let home = tempfile::tempdir().unwrap();
        let host = Host {
            home: home.path().into(),
            ..Host::current().unwrap()
        };
        replace_file(&Settings::path(&host), None, Some(text)).unwrap();
        (home, host)
    }

    #[test]
    fn version_1_opens_whole_however_it_was_saved() {
        let sample = include_str!("../samples/1/settings.toml");
        for text in [
            sample.into(),
            format!(
                "\u{feff}{}",
                sample.replace('\n', "\r\n").replace("2h", "2 Hours")
            ),
        ] {
            let Settings {
                interval,
                usage,
                projects,
                ..
            } = Settings::load(&home_with(&text).1).unwrap();
            assert_eq!(
                (interval.to_string(), usage, projects),
                ("2h".into(), false, vec!["~/notes".into()])
            );
        }
        assert_eq!(
            Settings::load(&home_with(TEMPLATE).1).unwrap(),
            Settings::default()
        );
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (text, complaint) in [
            (
                "\ninterval = \"30s\"",
                r#"line 2: expected a time from "1m" to "4h""#,
            ),
            ("intervall = \"5m\"", "line 1: unknown field `intervall`"),
            ("usage = yes", "line 1"),
            ("version = 2\nnew = 1", "later release"),
        ] {
            let error = Settings::load(&home_with(text).1).unwrap_err().to_string();
            assert!(error.contains(complaint), "{error}");
        }
    }

    #[test]
    fn a_key_that_the_file_lacks_has_its_default_and_is_added_by_saving() {
        let (_home, host) = home_with(include_str!("../samples/1/settings.toml"));
        let earlier = Settings::load(&host).unwrap();
        assert_eq!(earlier.updates, UpdateChecks::Ask);
        let answered = Settings {
            updates: UpdateChecks::Off,
            ..earlier
        };
        answered.save(&host).unwrap();
        assert_eq!(Settings::load(&host).unwrap(), answered);
    }

    #[test]
    fn saving_keeps_the_comments() {
        let (_home, host) = home_with(TEMPLATE);
        Settings {
            interval: Interval::Manual,
            theme: Theme::Dark,
            ..Settings::default()
        }
        .save(&host)
        .unwrap();
        let expected = TEMPLATE
            .replace("= \"15m\"", "= \"manual\"")
            .replace("= \"system\"", "= \"dark\"");
        assert_eq!(
            std::fs::read_to_string(Settings::path(&host)).unwrap(),
            expected
        );
    }
}
