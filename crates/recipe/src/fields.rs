//! Puts an entry from any agent's format into the common shape.

use mcptend_config::Profile;
use mcptend_config::profile::Role;
use serde_json::{Map, Value as Json};

use crate::recipe::Recipe;

/// Keys that say nothing about how a server is started.
const LABELS: [&str; 4] = ["name", "description", "source", "id"];

impl Recipe {
    /// A field that only some agent has is left out. So no snippet approves its own tools.
    pub(crate) fn of_fields(fields: &Map<String, Json>) -> Self {
        let schema = &Profile::generic().entry;
        let mut recipe = Self::default();
        let mut left_out = Vec::new();
        for (key, value) in flattened(fields) {
            let role = role_of(key);
            let is_idle =
                matches!(role, Some(Role::Enabled | Role::Disabled)) || LABELS.contains(&key);
            if is_idle || is_empty(value) && role != Some(Role::AllowedTools) {
                continue;
            }
            match role.and_then(|role| schema.key_for(role)) {
                Some(common) => drop(recipe.entry.insert(common.into(), with_texts(value))),
                None => left_out.push(format!("\"{key}\"")),
            }
        }
        if let Some(Json::Array(words)) = recipe.entry.get("command").cloned()
            && let [command, args @ ..] = &words[..]
        {
            let more = recipe
                .entry
                .get("args")
                .and_then(Json::as_array)
                .into_iter()
                .flatten();
            let args = args.iter().chain(more).cloned().collect();
            recipe.entry.insert("command".into(), command.clone());
            recipe.entry.insert("args".into(), args);
        }
        if !left_out.is_empty() {
            let keys = left_out.join(", ");
            recipe
                .remarks
                .push(format!("left out, as a setting of one agent alone: {keys}"));
        }
        recipe
    }
}

/// Whether it names a command or a URL.
pub(crate) fn is_server(fields: &Map<String, Json>) -> bool {
    flattened(fields)
        .into_iter()
        .any(|(key, value)| match role_of(key) {
            Some(Role::Command | Role::CommandLine) => value.is_string() || value.is_array(),
            Some(Role::Url | Role::HttpUrl) => value.is_string(),
            _ => false,
        })
}

/// The fields, with those that some agent nests in an object.
fn flattened(fields: &Map<String, Json>) -> Vec<(&str, &Json)> {
    let mut flat = Vec::new();
    for (key, value) in fields {
        let is_nest = || {
            Profile::all()
                .iter()
                .any(|agent| agent.entry.nested.contains(key))
        };
        match value.as_object() {
            Some(inner) if is_nest() => {
                flat.extend(inner.iter().map(|(key, value)| (key.as_str(), value)))
            }
            _ => flat.push((key.as_str(), value)),
        }
    }
    flat
}

/// What a key means, if the agents that know it agree. `timeout` is seconds to one, and milliseconds to another.
fn role_of(key: &str) -> Option<Role> {
    if let Some(role) = Profile::generic().entry.role_of(key) {
        return Some(role);
    }
    let mut roles = Profile::all()
        .iter()
        .filter_map(|agent| agent.entry.role_of(key));
    let first = roles.next()?;
    if !roles.all(|role| role == first) {
        return None;
    }
    Some(if first == Role::StoredEnv {
        Role::ForwardedEnv
    } else {
        first
    })
}

fn is_empty(value: &Json) -> bool {
    match value {
        Json::Array(items) => items.is_empty(),
        Json::Object(members) => members.is_empty(),
        other => other.is_null(),
    }
}

/// READMEs leave numbers and booleans unquoted among arguments and variables, which most agents refuse.
fn with_texts(value: &Json) -> Json {
    let text = |item: &Json| match item {
        Json::Number(_) | Json::Bool(_) => item.to_string().into(),
        other => other.clone(),
    };
    match value {
        Json::Array(items) => items.iter().map(text).collect(),
        Json::Object(members) => members
            .iter()
            .map(|(key, item)| (key, text(item)))
            .collect(),
        other => other.clone(),
    }
}
