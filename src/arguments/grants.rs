//! The arguments of `grants`.

use clap::Subcommand;

use super::PlainFormat;

#[derive(Subcommand)]
pub enum GrantsCommand {
    /// List the apps that you have allowed or denied
    List {
        /// How to print them
        #[arg(long, value_enum, default_value_t)]
        format: PlainFormat,
    },
    /// End agents' access to an app, at once
    Revoke {
        /// The app's name or id, as `mcptend grants list` shows it
        #[arg(required_unless_present = "all")]
        app: Option<String>,
        /// Every app
        #[arg(long, conflicts_with = "app")]
        all: bool,
    },
    /// List agents' latest calls of the desktop tools, without their arguments
    Log {
        /// How to print them
        #[arg(long, value_enum, default_value_t)]
        format: PlainFormat,
    },
}
