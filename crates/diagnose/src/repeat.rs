//! Writes a launch as a command that a person can paste into a terminal.

use mcptend_config::Entry;
use mcptend_launch::{Platform, Process};
use mcptend_redact::{MASK, Secrets, is_harmless};

/// A command for a POSIX shell, or on Windows for PowerShell, that repeats the launch with the secrets left out.
pub fn repeat_command(entry: &Entry) -> Option<String> {
    let launch = MaskedLaunch::of(entry, entry.process()?);
    Some(match launch.platform {
        Platform::Windows => launch.for_powershell(),
        _ => launch.for_posix_shell(),
    })
}

/// A launch with no secret in it, and how its variables differ from the terminal's.
struct MaskedLaunch<'a> {
    platform: Platform,
    /// The working folder, quoted.
    folder: String,
    /// The command and its arguments, quoted.
    command_line: String,
    /// The terminal's variables that the server gets, with whatever value.
    kept: Vec<&'a str>,
    /// Those of `kept` that have the terminal's value.
    unchanged: Vec<&'a str>,
    /// The terminal's variables that the server does not get.
    withheld: Vec<&'a str>,
    /// The names and masked values of the variables that the terminal lacks, or has with another value.
    assigned: Vec<(&'a str, String)>,
}

impl<'a> MaskedLaunch<'a> {
    fn of(entry: &'a Entry, process: &'a Process) -> Self {
        let terminal = &entry.host().env;
        let platform = entry.host().platform;
        let mut secrets = Secrets::default();
        entry.collect_secrets(&mut secrets);
        let masker = secrets.masker();

        let (kept, withheld): (Vec<&str>, Vec<&str>) = terminal
            .names()
            .filter(|name| is_shell_name(name))
            .partition(|name| process.env.has(name));
        let mut unchanged = kept.clone();
        unchanged.retain(|name| process.env.get(name) == terminal.get(name));

        let mut assigned = Vec::new();
        for (name, value) in process.env.iter() {
            let is_from_keychain = value == MASK;
            if terminal.get(name) == Some(value)
                || is_from_keychain
                || entry.agent.process.is_agents_own(name)
            {
                continue;
            }
            let shown = if is_harmless(name, value) {
                masker.text(value).to_string()
            } else {
                MASK.into()
            };
            assigned.push((name, shown));
        }

        let mut words = Vec::new();
        if let Some(wrapper) = &process.wrapper {
            let own = [&wrapper.command].into_iter().chain(&wrapper.args);
            words.extend(own.map(|word| platform.quote(word)));
        }
        words.push(platform.quote(&masker.text(&process.command)));
        for argument in masker.arguments(&process.args) {
            words.push(platform.quote(&argument));
        }
        Self {
            platform,
            folder: platform.quote(&process.cwd.to_string_lossy()),
            command_line: words.join(" "),
            kept,
            unchanged,
            withheld,
            assigned,
        }
    }

    /// Runs in a second PowerShell, so that the user's keeps its variables.
    fn for_powershell(&self) -> String {
        let mut statements = vec![format!("cd {}", self.folder)];
        for name in &self.withheld {
            statements.push(format!("$env:{name}=$null"));
        }
        for (name, value) in &self.assigned {
            if is_shell_name(name) {
                statements.push(format!("$env:{name}={}", self.platform.quote(value)));
            }
        }
        statements.push(format!("& {}", self.command_line));
        format!("powershell {{ {} }}", statements.join("; "))
    }

    fn for_posix_shell(&self) -> String {
        let Self {
            folder,
            command_line,
            ..
        } = self;
        let env_arguments = self.env_arguments();
        if env_arguments.is_empty() {
            return format!("cd {folder} && {command_line}");
        }
        format!(
            "cd {folder} && env {} {command_line}",
            env_arguments.join(" ")
        )
    }

    /// The arguments of `env`. They list the variables to keep or those to remove, whichever are fewer.
    fn env_arguments(&self) -> Vec<String> {
        let mut arguments = Vec::new();
        if self.withheld.len() > self.kept.len() {
            arguments.push("-i".into());
            for name in &self.unchanged {
                arguments.push(format!("{name}=\"${name}\""));
            }
        } else {
            for name in &self.withheld {
                arguments.push(format!("-u {name}"));
            }
        }
        for (name, value) in &self.assigned {
            arguments.push(self.platform.quote(&format!("{name}={value}")));
        }
        arguments
    }
}

/// Whether a variable's name can stand in a command without quotes.
fn is_shell_name(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
