//! What it takes to start or contact one server, with nothing left of the agent or the file that it came from.

mod address;
mod client;
#[cfg(target_os = "macos")]
pub mod disclaim;
mod platform;
mod program;
mod start;
mod surrogates;
mod variables;

use std::path::PathBuf;

use mcptend_redact::Secret;
use serde::{Deserialize, Serialize};

pub use address::{address_of, is_this_machine};
pub use client::{Client, Discovery, Framing, LEGACY_PROTOCOLS, MODERN_PROTOCOL};
pub use platform::Platform;
pub use program::{Header, Lookup, find_program, is_executable, is_quarantined, tidy};
pub use start::{Start, Wrapping};
pub use surrogates::without_lone_surrogates;
pub use variables::Variables;

/// Two equal launches give the same result, so they are probed once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Launch {
    pub target: Target,
    pub client: Client,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Process(Process),
    Endpoint(Endpoint),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Process {
    pub command: String,
    pub args: Vec<String>,
    /// The whole environment; nothing else is inherited.
    pub env: Variables,
    pub cwd: PathBuf,
    pub wrapping: Wrapping,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Endpoint {
    pub url: Secret,
    /// Tried in this order.
    pub transports: Vec<Transport>,
    pub headers: Variables,
    /// Otherwise they are sent as UTF-8.
    pub has_latin1_headers: bool,
    /// Prints a JSON object of headers, which win over `headers`.
    pub header_command: Option<Process>,
    /// Certificate authorities that the agent trusts besides the system's.
    pub extra_roots: Option<PathBuf>,
    pub verifies_certificates: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Transport {
    Stdio,
    /// Streamable HTTP.
    Http,
    /// The HTTP+SSE transport of 2024-11-05.
    Sse,
}

impl Transport {
    pub fn label(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::Http => "Streamable HTTP",
            Self::Sse => "legacy SSE",
        }
    }
}

impl Launch {
    pub fn process(&self) -> Option<&Process> {
        match &self.target {
            Target::Process(process) => Some(process),
            Target::Endpoint(_) => None,
        }
    }

    pub fn endpoint(&self) -> Option<&Endpoint> {
        match &self.target {
            Target::Endpoint(endpoint) => Some(endpoint),
            Target::Process(_) => None,
        }
    }

    pub fn with_process(&self, change: impl FnOnce(&mut Process)) -> Self {
        let mut launch = self.clone();
        if let Target::Process(process) = &mut launch.target {
            change(process);
        }
        launch
    }

    pub fn with_endpoint(&self, change: impl FnOnce(&mut Endpoint)) -> Self {
        let mut launch = self.clone();
        if let Target::Endpoint(endpoint) = &mut launch.target {
            change(endpoint);
        }
        launch
    }

    pub fn with_client(&self, change: impl FnOnce(&mut Client)) -> Self {
        let mut launch = self.clone();
        change(&mut launch.client);
        launch
    }

    /// Whether `text` reaches the server, in any part of the launch.
    pub fn conveys(&self, text: &str) -> bool {
        let among = |variables: &Variables| variables.iter().any(|(_, value)| value.contains(text));
        match &self.target {
            Target::Process(process) => {
                among(&process.env) || process.args.iter().any(|arg| arg.contains(text))
            }
            Target::Endpoint(endpoint) => {
                among(&endpoint.headers) || endpoint.url.expose().contains(text)
            }
        }
    }
}

impl Process {
    /// A command line for the platform's shell.
    pub fn shell(line: &str, env: Variables, cwd: PathBuf) -> Self {
        let (command, flag) = env.platform().shell();
        let (args, wrapping) = match env.platform() {
            Platform::Windows => (
                vec!["/d /s".into(), flag.into(), format!("\"{line}\"")],
                Wrapping::Verbatim,
            ),
            _ => (vec![flag.into(), line.into()], Wrapping::Exact),
        };
        Self {
            command: command.into(),
            args,
            env,
            cwd,
            wrapping,
        }
    }

    /// Looks the command up as agents do: on the server's own `PATH`, and from its working folder.
    pub fn lookup(&self) -> Lookup {
        find_program(&self.command, &self.env, &self.cwd)
    }
}

/// Arguments may hold secrets.
impl std::fmt::Debug for Process {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Process")
            .field("env", &self.env)
            .field("cwd", &self.cwd)
            .finish_non_exhaustive()
    }
}
