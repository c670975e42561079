//! What the app shows of desktop control, and what the person decides there. The text in it is safe to show.

use serde::{Deserialize, Serialize};

use crate::grant::{Level, LoggedCall};

/// What the broker is doing just now. It is cheap to ask for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub is_paused: bool,
    /// An agent is using an app, or just has.
    pub is_acting: bool,
    pub prompt: Option<Prompt>,
}

/// An agent's request for an app, which waits for the person's answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    pub number: u64,
    pub agent: String,
    pub app: String,
    pub app_id: String,
    /// It completes "It asked to … this app".
    pub wish: String,
    /// Whether the request is to start the app. `Level::Full` allows that, and nothing else.
    #[serde(default)]
    pub is_start: bool,
    pub warnings: Vec<String>,
    /// The highest level that can be given for always.
    pub keeps_up_to: Level,
    /// The highest level that this agent can be given.
    pub offers_up_to: Level,
}

/// What the Apps tab lists.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    /// Why no app can be used just now.
    pub problem: Option<String>,
    /// Those that run, and those that the person has decided on.
    pub apps: Vec<AppRow>,
    /// The latest first.
    pub activity: Vec<LoggedCall>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AppRow {
    pub id: String,
    pub name: String,
    pub is_running: bool,
    /// The most that any agent may do.
    pub level: Level,
    /// How long that lasts, in words.
    pub term: String,
    pub is_denied: bool,
    pub warning: Option<String>,
}

/// It must come from the person alone, so the socket has no such message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Decision {
    Answer {
        prompt: u64,
        answer: Answer,
    },
    /// For every agent. `Level::None` revokes, and forgets a denial.
    Set {
        app_id: String,
        level: Level,
    },
    Pause(bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Allow {
        level: Level,
        always: bool,
    },
    Deny,
    /// The prompt was closed, or could not be shown.
    None,
}
