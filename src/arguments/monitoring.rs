use clap::{Args, ValueEnum};
use mcptend_config::Profile;
use mcptend_monitor::Interval;

use super::{Patience, PlainFormat, Writing, agent};

#[derive(Args)]
pub struct Watch {
    /// From 1m to 4h, or manual; replaces the one in the settings
    #[arg(long, value_name = "TIME")]
    pub interval: Option<Interval>,
    /// Check once, write the status, and stop
    #[arg(long)]
    pub once: bool,
    #[command(flatten)]
    pub patience: Patience,
}

#[derive(Args)]
pub struct Status {
    #[arg(long, value_enum, default_value_t)]
    pub format: StatusFormat,
    /// First have the monitor check again: every server, or this one
    #[arg(long, value_name = "NAME")]
    pub refresh: Option<Option<String>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum StatusFormat {
    #[default]
    Text,
    Json,
    #[value(alias = "md")]
    Markdown,
    /// Counts only, for a shell's prompt
    #[value(alias = "prompt")]
    Line,
    Waybar,
    Swiftbar,
    Prometheus,
}

#[derive(Args)]
pub struct Usage {
    /// Only this agent
    #[arg(long, value_name = "ID", value_parser = agent)]
    pub agent: Option<&'static Profile>,
    #[arg(long, value_enum, default_value_t)]
    pub format: PlainFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OwnServer {
    /// Read-only answers about the other servers
    Status,
    /// Desktop apps, behind your grants
    Desktop,
}

#[derive(Args)]
pub struct Connect {
    /// With none, both are printed and only the status server is written
    #[arg(value_name = "SERVER")]
    pub servers: Vec<OwnServer>,
    /// Only this agent; may be repeated. With none, those that are installed
    #[arg(long = "agent", value_name = "ID", value_parser = agent, value_delimiter = ',')]
    pub agents: Vec<&'static Profile>,
    /// Add the entries to the agents' files
    #[arg(long)]
    pub write: bool,
    #[command(flatten)]
    pub writing: Writing,
}
