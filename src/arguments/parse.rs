//! `check` is the default command, which clap cannot express.

use std::ffi::OsString;
use std::path::Path;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches};

use super::Command;

impl Command {
    /// A first word that is no command is a path or a flag of `check`, unless it looks like a misspelt command.
    pub fn from_env() -> Result<Self, clap::Error> {
        let mut words: Vec<OsString> = std::env::args_os().collect();
        let mut parser = Self::command();
        let is_command = |word: &str| {
            let is_close = |name: &str| {
                name == word
                    || (strsim::damerau_levenshtein(name, word) == 1 && !Path::new(word).exists())
            };
            ["-h", "--help", "help", "-V", "--version"].contains(&word)
                || parser
                    .get_subcommands()
                    .any(|command| is_close(command.get_name()))
        };
        if !words
            .get(1)
            .and_then(|word| word.to_str())
            .is_some_and(is_command)
        {
            words.insert(words.len().min(1), "check".into());
        }
        let command = Self::from_arg_matches_mut(&mut parser.try_get_matches_from_mut(words)?)?;
        let Self::Check(check) = &command else {
            return Ok(command);
        };
        match check
            .reporting
            .scope
            .paths
            .iter()
            .find(|path| parser.find_subcommand(path).is_some() && !path.exists())
        {
            Some(late) => Err(parser.error(
                ErrorKind::InvalidSubcommand,
                format!("{} goes before the flags", late.display()),
            )),
            None => Ok(command),
        }
    }
}
