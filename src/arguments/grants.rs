use clap::Subcommand;

use super::PlainFormat;

#[derive(Subcommand)]
pub enum GrantsCommand {
    /// List the grants and denials
    List {
        #[arg(long, value_enum, default_value_t)]
        format: PlainFormat,
    },
    /// End an app's grant, at once
    Revoke {
        /// Its name or id
        #[arg(required_unless_present = "all")]
        app: Option<String>,
        /// End every grant
        #[arg(long, conflicts_with = "app")]
        all: bool,
    },
    /// List the latest calls, without their arguments
    Log {
        #[arg(long, value_enum, default_value_t)]
        format: PlainFormat,
    },
}
