//! What an entry runs or contacts, with the differences that make none left out.

use mcptend_config::{Entry, Host, fingerprint};
use mcptend_launch::{Lookup, Process, Target};
use mcptend_model::name_key;
use mcptend_redact::{MASK, argument_secrets, url_secrets};

use crate::invocation::{program_name, without_version};
use crate::machine::Machine;

/// Programs that count by name, wherever they are installed.
const RUNTIMES: [&str; 10] = [
    "node", "npx", "bun", "bunx", "uv", "uvx", "python", "deno", "docker", "pnpm",
];

/// Flags that say only how a runner gets its package.
const RUNNER_HABITS: [&str; 3] = ["-y", "--yes", "--prefer-offline"];

/// The words by which two entries are compared: the URL, or the command line.
///
/// Variables, headers and the folder do not count, nor do secrets, or the folder that a runtime lies in.
pub fn set_up(machine: &dyn Machine, entry: &Entry) -> Option<Vec<String>> {
    Some(match &entry.launch()?.target {
        Target::Endpoint(endpoint) => vec![comparable_url(endpoint.url.expose())],
        Target::Process(process) => {
            let intended = intended_process(machine, entry, process);
            comparable_command_line(machine, entry.host(), &intended)
        }
    })
}

fn comparable_url(url: &str) -> String {
    let mut masked = url.to_owned();
    for secret in url_secrets(url) {
        masked = masked.replace(&url[secret], MASK);
    }
    masked.trim_end_matches('/').into()
}

/// A whole command line in "command" is a fault of its own, and counts here as what it was meant to be.
fn intended_process(machine: &dyn Machine, entry: &Entry, process: &Process) -> Process {
    let mut intended = process.clone();
    if machine.lookup_entry(entry) == Some(Lookup::Missing)
        && let Some(words) = entry.host().platform.split_words(&process.command)
        && words.len() > 1
    {
        intended.command = words[0].clone();
        intended.args = [&words[1..], &process.args].concat();
    }
    intended
}

fn comparable_command_line(machine: &dyn Machine, host: &Host, process: &Process) -> Vec<String> {
    let mut args: Vec<String> = process
        .args
        .iter()
        .map(|arg| host.expand_home(arg))
        .collect();
    for (index, secret) in argument_secrets(&process.args) {
        args[index] = args[index].replace(secret, MASK);
    }

    let name = program_name(&process.command);
    let runtime = without_version(&name);
    if RUNTIMES.contains(&runtime) {
        let mut words = vec![runtime.to_owned()];
        // Further on, `--offline` may be the server's own.
        for arg in args.iter().skip_while(|arg| *arg == "--offline") {
            if !RUNNER_HABITS.contains(&arg.as_str()) {
                words.push(arg.trim_end_matches("@latest").into());
            }
        }
        return words;
    }

    let found = machine.lookup(process).found();
    let program = match found.and_then(|found| machine.real_path(&found)) {
        Some(path) => path.display().to_string(),
        None => host.expand_home(&process.command),
    };
    [vec![program], args].concat()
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
