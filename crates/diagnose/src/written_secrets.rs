//! Where an entry spells out a secret, and the edits that have it fetched from elsewhere.

use std::cmp::Reverse;

use mcptend_config::profile::Role;
use mcptend_config::{Edit, Entry, Written};
use mcptend_launch::{Handover, Platform, SecretName};
use mcptend_redact::{
    argument_secrets, could_be_secret, has_reference, is_literal, url_credentials,
};

use crate::changes::{extend_list, rewrite};
use crate::machine::Machine;
use crate::wrapping::{is_shared, lasting_program, wrap_edits};

const BEARER: &str = "Bearer ";
/// What follows the program in a header helper of ours.
const HELPER_COMMAND: &str = " secret headers ";

/// One place that may hold a secret.
#[derive(Clone, Copy)]
pub struct WrittenSecret<'a> {
    pub written: &'a Written,
    role: Role,
    /// All of the text, or a part of it.
    pub value: &'a str,
    /// Where that starts in the text.
    start: usize,
}

impl<'a> WrittenSecret<'a> {
    pub fn all_in(entry: &'a Entry) -> Vec<Self> {
        let spec = &entry.spec;
        let mut found = Vec::new();
        let mut add = |written: &'a Written, role, part: &str| {
            let part = match role {
                Role::Env => part,
                _ => part.strip_prefix(BEARER).unwrap_or(part),
            };
            // The same letters may stand elsewhere in the text, so the part is found by its address.
            let start = part.as_ptr().addr() - written.text.as_ptr().addr();
            let value = &written.text[start..start + part.len()];
            if is_literal(value) && !has_reference(value) {
                found.push(Self {
                    written,
                    role,
                    value,
                    start,
                });
            }
        };
        let is_suspect = |pair: &&Written| could_be_secret(pair.name(), &pair.text);
        for variable in spec.env.iter().filter(is_suspect) {
            add(variable, Role::Env, &variable.text);
        }
        for header in spec.headers.iter().filter(is_suspect) {
            add(header, Role::Headers, &header.text);
        }
        let args: Vec<&str> = spec.args.iter().map(|arg| arg.text.as_str()).collect();
        for (index, secret) in argument_secrets(&args) {
            add(&spec.args[index], Role::Args, secret);
        }
        if let Some(url) = &spec.url {
            for range in url_credentials(&url.text) {
                add(url, Role::Url, &url.text[range]);
            }
        }
        found
    }

    /// What it would be called in the keychain.
    pub fn natural_name(&self, entry: &Entry) -> SecretName {
        match self.role {
            Role::Env => SecretName::like(self.written.name()),
            Role::Headers => SecretName::like(&format!("{}_TOKEN", entry.name)),
            _ => SecretName::like(&format!("{}_SECRET", entry.name)),
        }
    }

    /// Whether its name is one that the user has chosen.
    pub fn is_variable(&self) -> bool {
        self.role == Role::Env
    }
}

/// Secrets of one entry, each with its name in the keychain.
pub type Moves<'a> = [(WrittenSecret<'a>, SecretName)];

/// Whether the entry could fetch a secret in a field of this role from the keychain by itself.
pub fn reaches_keychain(entry: &Entry, role: Role) -> bool {
    let has_room_for_helper = || {
        let helper = entry.spec.header_command.as_ref();
        entry.keys_for(Role::HeaderCommand).is_some()
            && helper.is_none_or(|helper| helper.text.contains(HELPER_COMMAND))
    };
    let has_a_way = match role {
        Role::Env | Role::Args => entry.process().is_some(),
        Role::Headers => has_room_for_helper(),
        _ => false,
    };
    has_a_way && !is_shared(entry) && entry.is_editable()
}

/// Has the wrapper or a header helper fetch the secrets. `None` if the entry has no such way for one of them.
pub fn from_keychain(
    machine: &dyn Machine,
    entry: &Entry,
    moves: &Moves<'_>,
) -> Option<Result<Vec<Edit>, String>> {
    if !moves
        .iter()
        .all(|(secret, _)| reaches_keychain(entry, secret.role))
    {
        return None;
    }
    Some(match entry.process() {
        Some(_) => through_wrapper(machine, entry, moves),
        None => through_helper(machine, entry, moves),
    })
}

/// The names that an entry asks the keychain for.
pub fn fetched_secrets(entry: &Entry) -> Vec<SecretName> {
    let spec = &entry.spec;
    let handed_over = spec
        .wrapper
        .iter()
        .flat_map(|wrapper| &wrapper.options.secrets);
    let in_headers = spec
        .header_command
        .iter()
        .flat_map(|helper| SecretName::all_in(&helper.text));
    handed_over
        .map(|secret| secret.name.clone())
        .chain(in_headers)
        .collect()
}

fn sets_otherwise(entry: &Entry, variable: &SecretName, value: &str) -> bool {
    let set = entry
        .process()
        .and_then(|process| process.env.get(variable.as_str()));
    set.is_some_and(|set| set != value)
}

fn through_wrapper(
    machine: &dyn Machine,
    entry: &Entry,
    moves: &Moves<'_>,
) -> Result<Vec<Edit>, String> {
    let mut handovers: Vec<Handover> = Vec::new();
    for (secret, name) in moves {
        let variable = match secret.role {
            Role::Env => secret.written.name().into(),
            // A secret for an argument is handed over as a variable too, which must not replace one of the entry's.
            _ if sets_otherwise(entry, name, secret.value) => format!("MCPTEND_SECRET_{name}"),
            _ => name.to_string(),
        };
        let handover = Handover {
            name: name.clone(),
            variable,
        };
        if !handovers.contains(&handover) {
            handovers.push(handover);
        }
    }
    let mut edits = removals(entry, moves, Role::Env);
    for (arg, text) in
        with_references(moves, Role::Args, |name| Some(name.reference())).unwrap_or_default()
    {
        edits.push(rewrite(arg, text));
    }
    // These come last, since they move the arguments.
    edits.extend(wrap_edits(machine, entry, &handovers)?);
    Ok(edits)
}

fn through_helper(
    machine: &dyn Machine,
    entry: &Entry,
    moves: &Moves<'_>,
) -> Result<Vec<Edit>, String> {
    let platform = entry.host().platform;
    // The line is for `cmd` there, and not for PowerShell.
    let quote = |word: &str| match platform {
        Platform::Windows => format!("\"{word}\""),
        _ => platform.quote(word),
    };
    let mut line = match &entry.spec.header_command {
        Some(ours) => ours.text.clone(),
        None => {
            let program = lasting_program(machine, entry)?;
            quote(&program.to_string_lossy()) + HELPER_COMMAND.trim_end()
        }
    };
    for (header, text) in
        with_references(moves, Role::Headers, |name| Some(name.reference())).unwrap_or_default()
    {
        line = format!("{line} {}", quote(&format!("{}: {text}", header.name())));
    }
    let keys = entry
        .keys_for(Role::HeaderCommand)
        .ok_or("has no header helper")?;
    let mut edits = vec![Edit::set(keys, line)];
    edits.extend(removals(entry, moves, Role::Headers));
    Ok(edits)
}

/// Has the agent take each secret from the variable of its name. `None` if it has no way to for one of them.
pub fn from_variables(entry: &Entry, moves: &Moves<'_>) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    for role in [Role::Env, Role::Headers, Role::Args, Role::Url] {
        let reference = |name: &SecretName| entry.reference_to(name.as_str(), role);
        match with_references(moves, role, reference) {
            Some(texts) => edits.extend(
                texts
                    .into_iter()
                    .map(|(written, text)| rewrite(written, text)),
            ),
            None => edits.extend(by_name(entry, moves, role)?),
        }
    }
    Some(edits)
}

/// For an agent that takes a variable's name in a field of its own.
fn by_name(entry: &Entry, moves: &Moves<'_>, role: Role) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    let mut forwarded = Vec::new();
    for (secret, name) in moves.iter().filter(|(secret, _)| secret.role == role) {
        let own_name = secret.written.name();
        let keys = match role {
            Role::Env if own_name == name.as_str() => {
                forwarded.push(name.to_string());
                continue;
            }
            Role::Headers if secret.value == secret.written.text => {
                entry.keys_for(Role::HeaderVariables)?.and(own_name)
            }
            Role::Headers if own_name.eq_ignore_ascii_case("authorization") => {
                entry.keys_for(Role::BearerVariable)?
            }
            _ => return None,
        };
        edits.push(Edit::set(keys, name.as_str()));
    }
    if !forwarded.is_empty() {
        edits.push(extend_list(entry, Role::ForwardedEnv, &forwarded)?);
    }
    edits.extend(removals(entry, moves, role));
    Some(edits)
}

/// Each text of this role with references in the place of its secrets. `None` if one has no reference.
fn with_references<'a>(
    moves: &Moves<'a>,
    role: Role,
    reference: impl Fn(&SecretName) -> Option<String>,
) -> Option<Vec<(&'a Written, String)>> {
    let mut moves: Vec<_> = moves
        .iter()
        .filter(|(secret, _)| secret.role == role)
        .collect();
    // Within a text the last goes first, so that the others keep their offsets.
    moves.sort_by_key(|(secret, _)| (secret.written.place.span.start, Reverse(secret.start)));
    let mut texts = Vec::new();
    for in_one_text in moves.chunk_by(|(one, _), (other, _)| one.written == other.written) {
        let written = in_one_text[0].0.written;
        let mut text = written.text.clone();
        let mut untouched = text.len();
        for (secret, name) in in_one_text {
            let end = secret.start + secret.value.len();
            if end <= untouched {
                text.replace_range(secret.start..end, &reference(name)?);
                untouched = secret.start;
            }
        }
        texts.push((written, text));
    }
    Some(texts)
}

/// Takes the moved variables or headers out of their map, or the whole map if nothing else is in it.
fn removals(entry: &Entry, moves: &Moves<'_>, role: Role) -> Vec<Edit> {
    let moved = moves.iter().filter(|(secret, _)| secret.role == role);
    let edits: Vec<Edit> = moved
        .map(|(secret, _)| Edit::Remove(secret.written.place.keys.clone()))
        .collect();
    match entry.spec.field(role) {
        Some(map) if !edits.is_empty() && map.node.members().len() == edits.len() => {
            vec![Edit::Remove(map.place.keys.clone())]
        }
        _ => edits,
    }
}
