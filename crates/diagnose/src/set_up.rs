//! What an entry runs or contacts, with the differences that make none left out.

use mcptend_config::{Entry, fingerprint, name_key};
use mcptend_launch::{Lookup, Process, Target};
use mcptend_redact::{MASK, argument_secrets, url_secrets};

use crate::invocation::program_name;
use crate::machine::Machine;

const RUNTIMES: [&str; 10] = [
    "node", "npx", "bun", "bunx", "uv", "uvx", "python", "deno", "docker", "pnpm",
];

/// Variables, headers and the folder do not count, nor do secrets, or the folder that a runtime lies in.
pub fn set_up(machine: &dyn Machine, entry: &Entry) -> Option<Vec<String>> {
    let host = entry.host();
    let process = match &entry.launch()?.target {
        Target::Process(process) => process,
        Target::Endpoint(endpoint) => {
            let url = endpoint.url.expose();
            let masked = url_secrets(url)
                .into_iter()
                .fold(url.to_owned(), |masked, secret| {
                    masked.replace(&url[secret], MASK)
                });
            return Some(vec![masked.trim_end_matches('/').into()]);
        }
    };
    // A whole command line in "command" is a fault of its own, and counts here as what it was meant to be.
    let words = host
        .platform
        .split_words(&process.command)
        .filter(|_| machine.lookup_entry(entry) == Some(Lookup::Missing))
        .unwrap_or_default();
    let process = &match &words[..] {
        [command, first @ ..] if !first.is_empty() => Process {
            command: command.clone(),
            args: [first, &process.args].concat(),
            ..process.clone()
        },
        _ => process.clone(),
    };
    let name = program_name(&process.command);
    let runtime = RUNTIMES.into_iter().find(|runtime| {
        name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == *runtime
    });
    let program = || {
        machine
            .lookup(process)
            .found()
            .and_then(|found| machine.real_path(&found))
            .map(|found| found.display().to_string())
    };
    let mut args: Vec<String> = process
        .args
        .iter()
        .map(|arg| host.expand_home(arg))
        .collect();
    for (index, secret) in argument_secrets(&process.args) {
        args[index] = args[index].replace(secret, MASK);
    }
    if runtime.is_some() {
        args = args
            .iter()
            .filter(|arg| !matches!(arg.as_str(), "-y" | "--yes"))
            .map(|arg| arg.trim_end_matches("@latest").into())
            .collect();
    }
    Some(
        [runtime
            .map(str::to_owned)
            .or_else(program)
            .unwrap_or_else(|| host.expand_home(&process.command))]
        .into_iter()
        .chain(args)
        .collect(),
    )
}

/// What `mark NAME intended` keeps for one entry. It lapses when that entry's set-up changes.
pub fn set_up_mark(machine: &dyn Machine, entry: &Entry) -> Option<String> {
    let parts = set_up(machine, entry)?;
    Some(format!(
        "{}:{}",
        entry.agent.id,
        fingerprint(&[&name_key(&entry.name), &parts.join("\u{1f}")])
    ))
}
