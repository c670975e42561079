//! The user's settings. The monitor crate reads and writes their file.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

const ALLOWED_INTERVALS: RangeInclusive<Duration> =
    Duration::from_mins(1)..=Duration::from_hours(4);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub version: u32,
    pub interval: Interval,
    /// Whether tool calls are counted.
    pub usage: bool,
    /// Folders whose project files are checked too.
    pub projects: Vec<String>,
    pub usage_period: Period,
    pub theme: Theme,
    /// Whether a global key opens the panel.
    pub shortcut: bool,
    pub updates: UpdateChecks,
    /// The address of the registry of MCP servers that `add --registry` asks. It is empty until the user sets it.
    pub registry: String,
}

/// The time between two checks of all servers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Interval {
    Every(Duration),
    Manual,
}

/// How far back the calls that are shown go.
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
            version: Self::VERSION,
            interval: Interval::Every(Duration::from_mins(15)),
            usage: true,
            projects: Vec::new(),
            usage_period: Period::Month,
            theme: Theme::System,
            shortcut: true,
            updates: UpdateChecks::Ask,
            registry: String::new(),
        }
    }
}

impl Settings {
    /// Of the file's format.
    pub const VERSION: u32 = 1;
}

impl Interval {
    pub fn duration(self) -> Option<Duration> {
        match self {
            Self::Every(duration) => Some(duration),
            Self::Manual => None,
        }
    }
}

impl FromStr for Interval {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_lowercase();
        if text == "manual" {
            return Ok(Self::Manual);
        }
        if let Ok(signed) = text.parse::<SignedDuration>()
            && let Ok(duration) = Duration::try_from(signed)
            && ALLOWED_INTERVALS.contains(&duration)
        {
            return Ok(Self::Every(duration));
        }
        Err(r#"expected a time from "1m" to "4h", or "manual""#)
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
        match self.duration().map(SignedDuration::try_from) {
            // The alternate form is the short one that people type, as in "15m".
            Some(Ok(duration)) => write!(formatter, "{duration:#}"),
            _ => formatter.write_str("manual"),
        }
    }
}

impl From<Interval> for String {
    fn from(interval: Interval) -> Self {
        interval.to_string()
    }
}
