//! The arguments of `trust` and `mark`.

use clap::{Args, ValueEnum};

use super::Scope;

#[derive(Args)]
#[command(mut_arg("paths", |paths| paths.help("Config files, or folders that hold some. With none: the current project's")))]
pub struct Trust {
    #[command(flatten)]
    pub scope: Scope,
    /// Only this server; may be repeated
    #[arg(long = "server", value_name = "NAME")]
    pub servers: Vec<String>,
    /// Take the trust back. It also lapses when an entry changes
    #[arg(long)]
    pub clear: bool,
}

#[derive(Args)]
pub struct Mark {
    /// The server, as `mcptend list` names it
    pub name: String,
    /// What to record. A mark changes no config, so your agents do not notice it
    pub mark: MarkKind,
    #[command(flatten)]
    pub scope: Scope,
    /// Remove the mark
    #[arg(long)]
    pub clear: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum MarkKind {
    /// mcptend never starts it
    Paused,
    /// It is listed first
    Pinned,
    /// It is checked, but left out of the text report
    Hidden,
    /// Its set-up differs between agents on purpose
    Intended,
    /// You have signed in to it in the agent, so mcptend stops asking
    SignedIn,
    /// You approve of its tools as they are now
    Accepted,
}
