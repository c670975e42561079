//! One server, as one agent reads it.

use std::path::PathBuf;
use std::sync::Arc;

use mcptend_launch::{Endpoint, Launch, Lookup, Process};
use mcptend_redact::Secrets;
use sha2::{Digest, Sha256};

use crate::profile::{Cost, Fact, Layer, Role, Scope, VariableFacts};
use crate::records::any_holds;
use crate::syntax::HOLDERS;
use crate::{
    Disk, Document, Environment, Flaw, Host, Keys, Node, Place, Places, Profile, Resolved, Span,
    Spec, Visit,
};

#[derive(Clone)]
pub struct Entry {
    pub name: String,
    pub agent: &'static Profile,
    /// As in [`Reading::label`](crate::Reading::label).
    pub label: Arc<str>,
    pub layer: &'static Layer,
    pub file: Arc<Document>,
    /// Its span is that of the server's name.
    pub place: Place,
    /// With what it inherits from weaker layers.
    pub node: Node,
    pub spec: Spec,
    pub resolved: Resolved,
    pub hold: Option<Hold>,
    /// The weaker entry of the same name that this one hides.
    pub hides: Option<Rival>,
    /// The agent waits for the user to trust the folder, or to approve the server.
    pub awaits_approval: bool,
    pub environment: Arc<Environment>,
    pub places: Places,
    pub(crate) visit: Arc<Visit>,
}

/// Why a server is not started.
#[derive(Clone, Debug, PartialEq)]
pub enum Hold {
    /// It stands where the agent does not look.
    Misplaced,
    Off,
    Hidden(Rival),
    BuiltIn,
    /// mcptend does not speak its transport.
    Unprobed,
    /// It needs this value, which only its agent has.
    NeedsValue(String),
    Untrusted,
}

/// Another entry of the same name.
#[derive(Clone, Debug, PartialEq)]
pub struct Rival {
    pub path: PathBuf,
    pub scope: Scope,
    pub line: usize,
}

impl Entry {
    pub fn host(&self) -> &Host {
        &self.places.host
    }

    pub fn launch(&self) -> Option<&Launch> {
        self.resolved.launch.as_ref()
    }

    pub fn process(&self) -> Option<&Process> {
        self.launch()?.process()
    }

    /// What its command names. Many rules ask, so the disk is searched once.
    pub fn lookup(&self) -> Option<Lookup> {
        self.process().map(|process| {
            self.resolved
                .lookup
                .get_or_init(|| process.lookup())
                .clone()
        })
    }

    pub fn endpoint(&self) -> Option<&Endpoint> {
        self.launch()?.endpoint()
    }

    pub fn variable_facts(&self) -> &'static VariableFacts {
        self.layer
            .variables
            .as_ref()
            .unwrap_or(&self.agent.variables)
    }

    /// What `${name}` stands for, if it is a placeholder of this agent rather than a variable.
    pub fn placeholder(&self, name: &str) -> Option<String> {
        crate::expand::placeholder(name, self.layer, &self.places)
    }

    /// Where the field of this role is, or would be written.
    pub fn keys_for(&self, role: Role) -> Option<Keys> {
        self.spec
            .field(role)
            .map(|field| field.place.keys.clone())
            .or_else(|| Some(self.place.keys.and(self.agent.entry.key_for(role)?)))
    }

    /// The key of a field, or else the server's name.
    pub fn span_of(&self, role: Role) -> Span {
        self.spec
            .field(role)
            .map_or(self.place.span, |field| field.place.span)
    }

    pub fn was_found_by_scan(&self) -> bool {
        self.visit.is_scan()
    }

    /// Whether its agent's id is enough to tell where it is.
    pub fn is_in_main_profile(&self) -> bool {
        *self.label == self.agent.name
    }

    /// A plugin's files belong to its installer, and an adapted entry has no text of its own.
    pub fn is_editable(&self) -> bool {
        self.layer.adapter.is_none() && self.layer.scope != Scope::Plugin
    }

    /// What the agent loses through a flaw of this entry.
    pub fn cost_of(&self, flaw: &Flaw) -> Fact<Cost> {
        let schema = &self.agent.entry;
        let has_switch = self
            .spec
            .field(Role::Enabled)
            .is_some_and(|field| field.node.flag().is_some());
        let cost = schema
            .invalid_with_switch_costs
            .as_ref()
            .filter(|_| has_switch)
            .unwrap_or(&schema.invalid_costs)
            .clone();
        let is_dispensable = matches!(flaw, Flaw::WrongType { role, .. } if !role.is_for_processes() && !role.is_for_endpoints());
        if let (
            true,
            Flaw::WrongType {
                role,
                expected,
                found,
                ..
            },
        ) = (*schema.coerces, flaw)
        {
            let is_lost = crate::coerce::breaks_server(*role, expected, found);
            return Fact {
                value: if is_lost { Cost::Entry } else { Cost::Nothing },
                ..cost
            };
        }
        match *cost {
            _ if is_dispensable && !cost.basis.supports_an_error() => Fact {
                value: Cost::Nothing,
                ..cost
            },
            Cost::Nothing if !is_dispensable => Fact {
                value: Cost::Entry,
                ..cost
            },
            _ => cost,
        }
    }

    /// Changes with anything in the entry, and holds none of it.
    pub fn fingerprint(&self) -> String {
        fingerprint(&[
            &self.file.path.to_string_lossy(),
            &self.name,
            &self.node.to_json().to_string(),
        ])
    }

    pub fn is_signed_in(&self, disk: &Disk) -> bool {
        any_holds(&self.agent.signed_in, &self.places, disk)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.agent == other.agent
            && self.file.path == other.file.path
            && self.place.keys == other.place.keys
    }

    pub fn collect_secrets(&self, secrets: &mut Secrets) {
        collect_written(&self.name, &self.node, &self.file, secrets);
        self.resolved
            .own_env
            .iter()
            .for_each(|(name, value)| secrets.add_variable(name, value));
        self.resolved
            .file_secrets
            .iter()
            .for_each(|secret| secrets.add(secret.expose()));
        if let Some(process) = self.process() {
            secrets.add_arguments(&process.args);
        } else if let Some(endpoint) = self.endpoint() {
            secrets.add_found_in(endpoint.url.expose());
            endpoint
                .headers
                .iter()
                .for_each(|(name, value)| secrets.add_header(name, value));
        }
    }
}

impl Document {
    /// Those of the whole file, for showing lines that belong to no entry.
    pub fn collect_secrets(&self, secrets: &mut Secrets) {
        self.root()
            .into_iter()
            .for_each(|root| collect_written("", root, self, secrets));
    }
}

/// Goes by the shape of the data rather than by the schema, so that it also covers fields that the agent ignores.
fn collect_written(key: &str, node: &Node, file: &Document, secrets: &mut Secrets) {
    // No diff shows more than the edge of such history, and text that is shown is searched as well.
    if !key.is_empty()
        && node.bulk().is_some()
        && !node.may_hold_key("command")
        && !node.may_hold_key("url")
    {
        return;
    }
    let words: Vec<&str> = node.items().iter().filter_map(Node::text).collect();
    secrets.add_arguments(&words);
    node.items()
        .iter()
        .for_each(|item| collect_written("", item, file, secrets));
    let holds_headers = key.to_lowercase().ends_with("headers") && !key.starts_with("env_");
    for member in node.members() {
        // The file may spell a value with escapes, or over several lines.
        let source = file.source(member.node.span).trim_matches(['"', '\'']);
        let spellings = member.node.text().into_iter().chain(
            (member.node.span != member.key_span
                && !member.node.is_map()
                && !member.node.is_list())
            .then_some(source),
        );
        for value in spellings {
            match member.key.as_str() {
                _ if holds_headers => secrets.add_header(&member.key, value),
                "command" | "cmd" | "name" | "type" => secrets.add_found_in(value),
                _ if key.starts_with("env_") => {}
                name if HOLDERS.contains(&key) => secrets.add_variable(name, value),
                name => secrets.add_field(name, value),
            }
        }
        collect_written(&member.key, &member.node, file, secrets);
    }
}

/// A short digest of several texts.
pub fn fingerprint(parts: &[&str]) -> String {
    Sha256::digest(parts.join("\u{1f}"))
        .iter()
        .take(16)
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// What names have in common that differ only in case and separators.
pub fn name_key(name: &str) -> String {
    let key: String = name
        .chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect();
    if key.is_empty() { name.into() } else { key }
}
