//! A server and the client that greets it, which is all that a probe needs.

use crate::client::Client;
use crate::endpoint::Endpoint;
use crate::process::Process;
use crate::variables::Variables;

/// One way to reach one server. Two equal launches give the same result, so they are probed once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Launch {
    pub target: Target,
    pub client: Client,
}

/// A local program to start, or a URL to contact.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Process(Process),
    Endpoint(Endpoint),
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

    /// A copy with its process changed. The launch of an endpoint is copied as it is.
    pub fn with_process(&self, change: impl FnOnce(&mut Process)) -> Self {
        let mut launch = self.clone();
        if let Target::Process(process) = &mut launch.target {
            change(process);
        }
        launch
    }

    /// A copy with its endpoint changed. The launch of a process is copied as it is.
    pub fn with_endpoint(&self, change: impl FnOnce(&mut Endpoint)) -> Self {
        let mut launch = self.clone();
        if let Target::Endpoint(endpoint) = &mut launch.target {
            change(endpoint);
        }
        launch
    }

    /// A copy with its client changed.
    pub fn with_client(&self, change: impl FnOnce(&mut Client)) -> Self {
        let mut launch = self.clone();
        change(&mut launch.client);
        launch
    }

    /// Whether `text` reaches the server, in a variable, an argument, a header or the URL.
    pub fn conveys(&self, text: &str) -> bool {
        match &self.target {
            Target::Process(process) => {
                any_value_contains(&process.env, text)
                    || process.args.iter().any(|arg| arg.contains(text))
            }
            Target::Endpoint(endpoint) => {
                any_value_contains(&endpoint.headers, text) || endpoint.url.expose().contains(text)
            }
        }
    }
}

fn any_value_contains(variables: &Variables, text: &str) -> bool {
    variables.iter().any(|(_, value)| value.contains(text))
}
