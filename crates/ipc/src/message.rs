//! What a client asks the broker, and what the broker replies.

use mcptend_model::{Grants, Level, LoggedCall};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Request {
    /// Runs a desktop tool.
    Call {
        /// What the agent calls itself.
        agent: String,
        tool: String,
        arguments: Map<String, Value>,
    },
    /// Stops the call that has the same id. It has no reply of its own.
    Cancel,
    /// Asks for all grants and denials.
    List,
    /// Ends the grants of the app with this name or id, or of all apps.
    Revoke(Option<String>),
    /// Asks for the latest calls.
    Log,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reply {
    Done(Output),
    Failed(String),
    Listing(Listing),
    /// The names of the apps that had a grant.
    Revoked(Vec<String>),
    Log(Vec<LoggedCall>),
}

/// What a tool returns.
#[derive(Debug, Serialize, Deserialize)]
pub struct Output {
    pub text: String,
    pub picture: Option<Picture>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Picture {
    pub media_type: String,
    pub base64: String,
}

/// The grants and denials in force.
#[derive(Debug, Serialize, Deserialize)]
pub struct Listing {
    pub paused: bool,
    pub grants: Vec<Listed>,
}

/// One app's grant or denial.
#[derive(Debug, Serialize, Deserialize)]
pub struct Listed {
    pub id: String,
    pub name: String,
    pub level: Level,
    /// The user has denied this level, and with it any higher one.
    pub denied: Option<Level>,
    /// How long it lasts, in words.
    pub term: String,
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self {
            text,
            picture: None,
        }
    }
}

impl Listing {
    /// The term of a grant that is stored.
    pub const ALWAYS: &str = "always";

    /// Lists grants that all have the same term.
    pub fn of(grants: &Grants, term: &str) -> Self {
        let listed = grants.apps.iter().map(|(id, grant)| Listed {
            id: id.clone(),
            name: grant.name.clone(),
            level: grant.level,
            denied: grant.denied,
            term: term.into(),
        });
        Self {
            paused: grants.paused,
            grants: listed.collect(),
        }
    }
}
