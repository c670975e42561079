//! The endpoint that an agent contacts for a remote server: its URL, headers and certificates.

use std::path::PathBuf;

use mcptend_launch::{Endpoint, Process, Variables};
use mcptend_redact::Secret;

use super::Resolver;
use crate::profile::{Kind, Role};
use crate::spec::Written;
use crate::syntax::Node;

/// Whether a value holds a character that no header may.
pub fn spoils_header(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_control() && c != '\t')
}

impl Resolver<'_> {
    pub(super) fn endpoint(&mut self, kind: Kind) -> Option<Endpoint> {
        let spec = self.spec;
        let url = self.expander.expand(spec.url.as_ref()?, Role::Url);
        let headers = self.headers();
        let verify = spec.field(Role::Verify).map(|field| &field.node);
        Some(Endpoint {
            url: Secret::new(url.trim()),
            transports: kind.transports().to_vec(),
            headers,
            has_latin1_headers: *self.places.agent.client.sends_latin1_headers,
            header_command: self.header_command(),
            extra_roots: self.extra_roots(verify),
            verifies_certificates: verify.and_then(Node::flag).unwrap_or(true),
        })
    }

    fn header_command(&self) -> Option<Process> {
        let line = self.spec.header_command.as_ref()?;
        let env = self.environment.passed.clone();
        Some(Process::shell(&line.text, env, self.default_folder()))
    }

    /// The file of further certificate authorities that the entry names, or else one of the agent's variables.
    fn extra_roots(&self, verify: Option<&Node>) -> Option<PathBuf> {
        let names = &self.places.agent.client.certificate_variables;
        let from_variable = || {
            names
                .iter()
                .find_map(|name| self.environment.agent.get(name))
        };
        let path = verify.and_then(Node::text).or_else(from_variable)?;
        Some(self.places.start.join(self.places.host.expand_home(path)))
    }

    fn headers(&mut self) -> Variables {
        let spec = self.spec;
        let mut wanted = Vec::new();
        for header in &spec.headers {
            wanted.push((header, self.expander.expand(header, Role::Headers)));
        }
        for header in &spec.header_variables {
            if let Some(value) = self.variable_named_by(header) {
                wanted.push((header, value.to_owned()));
            }
        }

        let drops_invalid = *self.places.agent.client.drops_invalid_headers;
        let mut sent = Vec::new();
        for (header, value) in wanted {
            if drops_invalid && spoils_header(&value) {
                self.resolved.dropped_headers.push(header.place.clone());
            } else {
                sent.push((header.name(), value));
            }
        }
        if let Some(name) = &spec.bearer_variable
            && let Some(token) = self.variable_named_by(name)
        {
            sent.push(("Authorization", format!("Bearer {token}")));
        }
        Variables::from_iter(sent)
    }

    /// An empty variable counts as unset.
    fn variable_named_by(&self, name: &Written) -> Option<&str> {
        let value = self.environment.agent.get(&name.text);
        value.filter(|value| !value.is_empty())
    }
}
