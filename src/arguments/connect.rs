//! The arguments of `serve` and `connect`.

use clap::{Args, ValueEnum};
use mcptend_config::Profile;

use super::{Writing, values};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OwnServer {
    /// Tells an agent which of your servers fail, and why
    Status,
    /// Lets an agent use the desktop apps that you allow in the tray app
    Desktop,
}

#[derive(Args)]
pub struct Connect {
    /// With none, both are shown, and --write adds only the status server
    #[arg(value_name = "SERVER")]
    pub servers: Vec<OwnServer>,
    /// Only this agent, such as claude-code, codex or cursor; may be repeated. With none, those that are installed
    #[arg(long = "agent", value_name = "ID", value_parser = values::agent, value_delimiter = ',')]
    pub agents: Vec<&'static Profile>,
    /// Add the servers to the agents' configs, asking before each change
    #[arg(long)]
    pub write: bool,
    #[command(flatten)]
    pub writing: Writing,
}
