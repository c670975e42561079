//! Shell completions and man pages, both made from the definition of the arguments.

use std::fs;
use std::path::Path;

use anyhow::Context;
use clap::builder::PossibleValuesParser;
use clap::{Arg, CommandFactory, ValueHint};
use clap_complete::Shell;
use mcptend_config::Profile;
use mcptend_diagnose::Rule;
use mcptend_launch::Platform;

use crate::arguments::Arguments;
use crate::exit;
use crate::terminal::print;

pub fn completions(shell: Shell) -> anyhow::Result<u8> {
    let mut command = Arguments::command();
    // A command's arguments are otherwise added only once it is called.
    command.build();
    let mut command = command.mut_subcommands(|command| command.mut_args(with_choices));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "mcptend", &mut script);
    print(&String::from_utf8(script)?)?;
    Ok(exit::SUCCESS)
}

pub fn manpages(folder: &Path) -> anyhow::Result<u8> {
    let written = fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Arguments::command(), folder));
    written.with_context(|| format!("{} cannot be written", folder.display()))?;
    Ok(exit::SUCCESS)
}

/// The parser itself has no such lists, since it would have to load every profile at each start.
fn with_choices(argument: Arg) -> Arg {
    let value_name = argument.get_value_names().and_then(|names| names.first());
    let choices: Vec<&'static str> = match value_name.map(|name| name.as_str()) {
        Some("ID") => Profile::all()
            .iter()
            .map(|agent| agent.id.as_str())
            .collect(),
        Some("CODE") => Rule::all().iter().map(|rule| rule.code).collect(),
        Some("SYSTEM") => Platform::ALL.map(Platform::id).into(),
        // Without a hint, a shell offers files.
        Some("NAME" | "SECONDS" | "TIME" | "TOOL") => return argument.value_hint(ValueHint::Other),
        _ => return argument,
    };
    argument.value_parser(PossibleValuesParser::new(choices))
}
