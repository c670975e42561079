use std::net::SocketAddr;

use mcptend_redact::Clean;

use super::Rect;

#[derive(Clone, Debug)]
pub struct App {
    pub pid: u32,
    pub identity: Identity,
    /// The front one first.
    pub windows: Vec<Window>,
}

/// Worked out from the process, and never from what its windows claim.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    /// What a grant is for: the program's path, a sandbox's id, or an interpreter with its script.
    pub id: String,
    pub name: Clean,
    pub kind: Kind,
    /// It differs when another program has taken the same id.
    pub fingerprint: String,
    /// It tells the process from a later one with its pid.
    pub started: u64,
    /// Whether the id will mean the same app in another process.
    pub is_lasting: bool,
    pub is_script: bool,
}

/// What control of an app opens up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Ordinary,
    Editor,
    Browser,
    /// It runs any command: a terminal, an IDE, a launcher, a file manager.
    Shell,
    /// A panel, the window manager, or a prompt for a password.
    System,
    Own,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    pub id: u64,
    pub title: String,
    /// Without the window manager's frame.
    pub bounds: Rect,
    pub is_on_screen: bool,
    pub is_active: bool,
    pub is_modal: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Connection {
    pub protocol: &'static str,
    pub local: SocketAddr,
    pub remote: Option<SocketAddr>,
    pub state: &'static str,
}

impl App {
    pub fn is_active(&self) -> bool {
        self.windows.iter().any(|window| window.is_active)
    }
}

impl Kind {
    pub fn is_grantable(self) -> bool {
        !matches!(self, Self::System | Self::Own)
    }

    pub fn warning(self) -> Option<&'static str> {
        match self {
            Self::Editor => Some("With full control of an editor, an agent can read and change any of your files."),
            Self::Browser => {
                Some("With full control of a browser, an agent can use your sign-ins and open your files.")
            }
            Self::Shell => Some("With full control of this app, an agent can run any command as you."),
            Self::Ordinary | Self::System | Self::Own => None,
        }
    }
}

impl Identity {
    /// Whether a grant of this level may be kept for later runs.
    pub fn may_keep(&self, level: mcptend_store::Level) -> bool {
        self.is_lasting && (self.kind != Kind::Shell || level < mcptend_store::Level::Full)
    }
}
