//! The arguments of `update`.

use clap::Args;

#[derive(Args)]
pub struct Update {
    /// Only say whether there is a newer release
    #[arg(long)]
    pub check: bool,
    /// Install it without asking
    #[arg(long, short, conflicts_with = "check")]
    pub yes: bool,
}
