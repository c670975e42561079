//! Collects the secrets of an entry or a file, so that they can be masked in whatever is shown.

use mcptend_redact::Secrets;

use crate::entry::Entry;
use crate::syntax::{Document, ENV_KEYS, Member, Node};

impl Entry {
    /// Adds its secrets, both as they are written and as they are filled in.
    pub fn collect_secrets(&self, secrets: &mut Secrets) {
        collect_written(&self.name, &self.node, &self.file, secrets);
        for (name, value) in self.resolved.own_env.iter() {
            secrets.add_variable(name, value);
        }
        for secret in &self.resolved.file_secrets {
            secrets.add(secret.expose());
        }
        if let Some(process) = self.process() {
            secrets.add_arguments(&process.args);
        } else if let Some(endpoint) = self.endpoint() {
            secrets.add_found_in(endpoint.url.expose());
            for (name, value) in endpoint.headers.iter() {
                secrets.add_header(name, value);
            }
        }
    }
}

impl Document {
    /// Adds the secrets of the whole file, for showing lines that belong to no entry.
    pub fn collect_secrets(&self, secrets: &mut Secrets) {
        if let Some(root) = self.root() {
            collect_written("", root, self, secrets);
        }
    }
}

/// Adds the secrets in `node`, which is the value of `key`. The root and the items of a list have the empty key.
///
/// It goes by the shape of the data rather than by the schema, so that it also covers fields that the agent ignores.
fn collect_written(key: &str, node: &Node, file: &Document, secrets: &mut Secrets) {
    // No diff shows more than the edge of such history, and text that is shown is searched as well.
    if !key.is_empty() && is_bulk_without_servers(node) {
        return;
    }
    let words: Vec<&str> = node.items().iter().filter_map(Node::text).collect();
    secrets.add_arguments(&words);
    for item in node.items() {
        collect_written("", item, file, secrets);
    }

    // Under a key such as `env_http_headers`, the values are only the names of variables.
    let holds_names = key.starts_with("env_");
    let holds_headers = !holds_names && key.to_lowercase().ends_with("headers");
    for member in node.members() {
        for value in spellings(member, file) {
            match member.key.as_str() {
                name if holds_headers => secrets.add_header(name, value),
                "command" | "cmd" | "name" | "type" => secrets.add_found_in(value),
                _ if holds_names => {}
                name if ENV_KEYS.contains(&key) => secrets.add_variable(name, value),
                name => secrets.add_field(name, value),
            }
        }
        collect_written(&member.key, &member.node, file, secrets);
    }
}

fn is_bulk_without_servers(node: &Node) -> bool {
    node.bulk().is_some() && !node.may_hold_key("command") && !node.may_hold_key("url")
}

/// A scalar value as it was parsed, and as the file spells it, which may be with escapes or over several lines.
fn spellings<'a>(member: &'a Member, file: &'a Document) -> Vec<&'a str> {
    let node = &member.node;
    let mut spellings = Vec::from_iter(node.text());
    // An inherited or adapted value has no text of its own, and points at the same span as its key.
    let has_own_text = node.span != member.key_span;
    if has_own_text && node.is_scalar() {
        spellings.push(file.source(node.span).trim_matches(['"', '\'']));
    }
    spellings
}
