//! Who asks the gate for what.

use std::sync::atomic::AtomicBool;

use mcptend_model::Level;
use mcptend_redact::Clean;

use crate::model::Identity;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Agent {
    /// The number of its connection to the broker. Only this tells agents apart.
    pub connection: u64,
    /// What the agent calls itself. It is shown to the user, but no grant depends on it.
    pub name: Clean,
    /// The process at the other end of the socket.
    pub pid: Option<u32>,
}

/// One call's request to use an app.
pub struct AccessRequest<'a> {
    pub agent: &'a Agent,
    pub app: &'a Identity,
    pub level: Level,
    /// Completes the prompt's sentence "It asked to … this app".
    pub verb: &'static str,
    /// Whether the agent runs inside the app, where it could answer its own questions.
    pub is_host: bool,
    pub is_cancelled: &'a AtomicBool,
}
