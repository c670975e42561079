//! The arguments of the wrapper, and of the commands around it.

use clap::{Args, Subcommand};
use mcptend_launch::{Handover, SecretName};

use super::{Patience, Scope, Writing};

#[derive(Args)]
pub struct Run {
    /// The name of the server's entry, for `mcptend log`
    #[arg(long, allow_hyphen_values = true)]
    pub name: Option<String>,
    /// The agent whose entry it is, for `mcptend log`
    #[arg(long, value_name = "ID")]
    pub agent: Option<String>,
    /// Give the server this secret from the keychain, in the variable of its name or in VARIABLE, and in place of
    /// {secret:NAME} in its arguments; may be repeated
    #[arg(long = "secret", value_name = "NAME[:VARIABLE]", value_parser = Unquoted::<Handover>::new())]
    pub secrets: Vec<Handover>,
    /// Start the server once and record nothing, as `mcptend doctor` does
    #[arg(long)]
    pub trial: bool,
    /// The server's command and its arguments
    #[arg(last = true, required = true, value_name = "COMMAND")]
    pub command: Vec<String>,
}

#[derive(Args)]
pub struct Wrap {
    #[command(flatten)]
    pub entries: Unwrap,
    /// Wrap it in a project's file too, though whoever shares that file then needs mcptend
    #[arg(long)]
    pub project: bool,
}

#[derive(Args)]
pub struct Unwrap {
    /// The server, as `mcptend list` names it
    pub name: String,
    #[command(flatten)]
    pub scope: Scope,
    #[command(flatten)]
    pub patience: Patience,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Subcommand)]
pub enum SecretCommand {
    /// Store a secret, or change it. The value is asked for, or read from stdin
    Set {
        /// What to call it, such as NOTES_TOKEN
        #[arg(value_parser = Unquoted::<SecretName>::new())]
        name: SecretName,
        /// Not taken: a value on the command line would show in the shell's history
        #[arg(hide = true, allow_hyphen_values = true)]
        value: Vec<String>,
    },
    /// List the names of the secrets, and the servers that use each
    List,
    /// Take a secret out of the keychain
    Remove {
        /// The secret, as `mcptend secret list` names it
        name: SecretName,
    },
    /// Print a secret for another program, though never on a terminal
    Get {
        /// The secret, as `mcptend secret list` names it
        name: SecretName,
    },
    /// Print headers as an agent's header helper does, though never on a terminal
    Headers {
        /// A header such as "Authorization: Bearer {secret:NOTES_TOKEN}"
        #[arg(value_name = "HEADER", required = true)]
        headers: Vec<String>,
    },
}

/// Parses a name. Unlike clap's own errors, its error does not quote the text, which may be the secret itself.
#[derive(Clone)]
struct Unquoted<T>(std::marker::PhantomData<T>);

impl<T> Unquoted<T> {
    fn new() -> Self {
        Self(std::marker::PhantomData)
    }
}

impl<T> clap::builder::TypedValueParser for Unquoted<T>
where
    T: std::str::FromStr<Err = &'static str> + Clone + Send + Sync + 'static,
{
    type Value = T;

    fn parse_ref(
        &self,
        _: &clap::Command,
        _: Option<&clap::Arg>,
        text: &std::ffi::OsStr,
    ) -> Result<T, clap::Error> {
        let kind = clap::error::ErrorKind::ValueValidation;
        let parsed = text.to_string_lossy().parse();
        parsed.map_err(|reason| clap::Error::raw(kind, format!("{reason}\n")))
    }
}
