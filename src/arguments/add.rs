//! The arguments of `add` and `remove`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use mcptend_config::Profile;
use mcptend_recipe::Route;

use super::{Patience, Scope, Writing, values};

#[derive(Args)]
#[command(group(ArgGroup::new("source").required(true).args(["command", "url", "file", "registry"])))]
#[command(
    override_usage = "mcptend add <NAME> [OPTIONS] <--url <URL>|--file <FILE>|--registry <NAME>|-- <COMMAND>...>"
)]
pub struct Add {
    /// What your agents are to call the server
    pub name: String,
    /// The agents that are to get it, such as claude-code, codex or cursor. With none, those that are installed
    #[arg(long, value_name = "ID", value_parser = values::agent, num_args = 1.., value_delimiter = ',')]
    pub to: Vec<&'static Profile>,
    /// The address of a remote server
    #[arg(long)]
    pub url: Option<String>,
    /// A snippet in any agent's format, or a server.json; - is stdin
    #[arg(long)]
    pub file: Option<PathBuf>,
    /// A server's full name in the registry that the settings name, with @VERSION for one that is not the newest
    #[arg(long, value_name = "NAME")]
    pub registry: Option<String>,
    /// Which of the ways in a server.json to take: npm, pypi, oci, nuget or remote
    #[arg(long, value_name = "WAY", conflicts_with_all = ["command", "url"])]
    pub via: Option<Route>,
    /// A variable for the server; may be repeated. ${NAME} in a value refers to one of yours
    #[arg(long, short, value_name = "NAME=VALUE")]
    pub env: Vec<String>,
    /// A header for a remote server; may be repeated. ${NAME} in a value refers to one of your variables
    #[arg(long = "header", short = 'H', value_name = "NAME: VALUE")]
    pub headers: Vec<String>,
    /// The value for an input or a placeholder, which is otherwise asked for; may be repeated
    #[arg(long = "value", value_name = "NAME=VALUE")]
    pub values: Vec<String>,
    /// Write into the current project's files, with none of your secrets or paths
    #[arg(long)]
    pub project: bool,
    /// Keep its secrets in the system's keychain, rather than in the agents' files
    #[arg(long, conflicts_with = "project")]
    pub keychain: bool,
    /// Write a variable's value for an agent that cannot refer to it
    #[arg(long, conflicts_with = "project")]
    pub with_secrets: bool,
    /// Write it even where it does not work
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub patience: Patience,
    #[command(flatten)]
    pub writing: Writing,
    /// The server's command and its arguments
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<String>,
}

#[derive(Args)]
pub struct Remove {
    /// The server, as `mcptend list` names it
    pub name: String,
    #[command(flatten)]
    pub scope: Scope,
    #[command(flatten)]
    pub writing: Writing,
}
