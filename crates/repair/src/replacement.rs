//! Puts a new set-up in the place of an entry, and keeps what the user has set for it in that agent.

use mcptend_config::profile::{Role, Schema};
use mcptend_config::{Edit, Entry, Keys};
use serde_json::{Map, Value as Json};

type Fields = Map<String, Json>;

/// How much of the old entry stays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keep {
    /// Its switch, its lists of tools, its limits, and the settings that only its agent has.
    Settings,
    /// Also the variables, folder and headers that the new set-up does not give. Headers go to no other host.
    SettingsAndValues,
}

/// The edits that make `existing` start what `source` does. `new` is the source in the terms of that agent.
pub(crate) fn replacement(existing: &Entry, source: &Entry, new: Json, keep: Keep) -> Vec<Edit> {
    let keys = &existing.place.keys;
    let written = existing.file.root().and_then(|root| root.at(&keys.0));
    let (Some(Json::Object(old)), Json::Object(fields)) =
        (written.map(|node| node.to_json()), &new)
    else {
        return vec![Edit::Set(keys.clone(), new)];
    };
    let are_processes = !existing.spec.is_remote() && source.process().is_some();
    let is_same_host = origin(existing).is_some() && origin(existing) == origin(source);
    let schema = &existing.agent.entry;
    let keeper = Keeper {
        schema,
        keeps_variables: keep == Keep::SettingsAndValues && are_processes,
        keeps_headers: keep == Keep::SettingsAndValues && is_same_host,
        is_same_host,
        given: given_names(schema, fields),
    };
    let merged = Json::Object(keeper.merge(&old, fields.clone(), ""));

    // Single edits leave the comments inside the entry alone.
    let edits = edits_between(keys, &old.into(), &merged);
    if existing.file.edited(&edits).is_ok() {
        edits
    } else {
        vec![Edit::Set(keys.clone(), merged)]
    }
}

/// The smallest edits that turn the value at `keys` from `old` into `new`.
fn edits_between(keys: &Keys, old: &Json, new: &Json) -> Vec<Edit> {
    if old == new {
        return Vec::new();
    }
    let (Json::Object(old_members), Json::Object(new_members)) = (old, new) else {
        return vec![Edit::Set(keys.clone(), new.clone())];
    };
    let mut edits = Vec::new();
    for (key, value) in new_members {
        edits.extend(edits_between(&keys.and(key.as_str()), &old[key], value));
    }
    let dropped = old_members
        .keys()
        .filter(|key| !new_members.contains_key(*key));
    edits.extend(dropped.map(|key| Edit::Remove(keys.and(key.as_str()))));
    edits
}

/// The scheme, host and port of a remote server.
fn origin(entry: &Entry) -> Option<(&str, &str)> {
    let (scheme, rest) = entry.endpoint()?.url.expose().split_once("://")?;
    Some((scheme, rest.split(['/', '?', '#']).next()?))
}

/// The variables and headers that the fields give, in lower case.
fn given_names(schema: &Schema, fields: &Fields) -> Vec<String> {
    let mut names = Vec::new();
    for (key, value) in fields {
        match (schema.role_of(key), value) {
            (Some(Role::BearerVariable), _) => names.push("authorization".into()),
            (Some(Role::ForwardedEnv | Role::StoredEnv), Json::Array(items)) => {
                names.extend(items.iter().filter_map(Json::as_str).map(str::to_lowercase));
            }
            (_, Json::Object(inner)) if schema.nested.contains(key) => {
                names.extend(given_names(schema, inner))
            }
            (_, Json::Object(pairs)) => names.extend(pairs.keys().map(|name| name.to_lowercase())),
            _ => {}
        }
    }
    names
}

struct Keeper<'a> {
    schema: &'a Schema,
    keeps_variables: bool,
    keeps_headers: bool,
    is_same_host: bool,
    given: Vec<String>,
}

impl Keeper<'_> {
    /// `outer` is the key under which both stand, if they are nested in the entry.
    fn merge(&self, old: &Fields, mut new: Fields, outer: &str) -> Fields {
        let has_limit = new
            .keys()
            .any(|key| is_start_limit(self.role_of(outer, key)));
        for (key, value) in old {
            let role = self.role_of(outer, key);
            let kept = match value {
                Json::Object(inner) if self.schema.nested.contains(key) => {
                    self.merge_nested(key, inner, new.get(key))
                }
                _ if has_limit && is_start_limit(role) => None,
                _ => self.merge_field(role, value, new.get(key)),
            };
            new.extend(kept.map(|value| (key.clone(), value)));
        }
        new
    }

    fn role_of(&self, outer: &str, key: &str) -> Option<Role> {
        self.schema
            .role_of(key)
            .or_else(|| self.schema.role_of(&format!("{outer}/{key}")))
    }

    /// An object that holds the old command or URL goes whole.
    fn merge_nested(&self, key: &str, old: &Fields, new: Option<&Json>) -> Option<Json> {
        if old
            .keys()
            .any(|inner| names_the_server(self.role_of(key, inner)))
        {
            return None;
        }
        let new = new.and_then(Json::as_object).cloned().unwrap_or_default();
        let merged = self.merge(old, new, key);
        (!merged.is_empty()).then(|| merged.into())
    }

    /// What takes the place of an old field. `None` leaves it to the new one, if there is any.
    fn merge_field(&self, role: Option<Role>, old: &Json, new: Option<&Json>) -> Option<Json> {
        let old_unless_new = || new.is_none().then(|| old.clone());
        match role {
            _ if names_the_server(role) => None,
            Some(Role::Enabled | Role::Disabled) => Some(old.clone()),
            Some(Role::DeniedTools) => Some(union(old.as_array()?.clone(), new)),
            Some(Role::AllowedTools) => Some(narrowed(old, new)),
            Some(role) if role.is_for_processes() && !self.keeps_variables => None,
            Some(role) if role.is_for_endpoints() && !self.keeps_headers => None,
            Some(Role::Oauth | Role::Verify) if !self.is_same_host => None,
            Some(Role::BearerVariable) if self.is_given("authorization") => None,
            Some(Role::Env | Role::Headers | Role::HeaderVariables) => {
                let mut pairs = old.as_object()?.clone();
                pairs.retain(|name, _| !self.is_given(name));
                pairs.extend(new.and_then(Json::as_object).cloned().unwrap_or_default());
                (!pairs.is_empty()).then(|| pairs.into())
            }
            Some(Role::ForwardedEnv | Role::StoredEnv) => {
                let is_still_listed = |name: &Json| {
                    new.and_then(Json::as_array)
                        .is_some_and(|new| new.contains(name))
                };
                let mut names = old.as_array()?.clone();
                names.retain(|name| {
                    is_still_listed(name) || !self.is_given(name.as_str().unwrap_or(""))
                });
                (!names.is_empty()).then(|| union(names, new))
            }
            _ => old_unless_new(),
        }
    }

    fn is_given(&self, name: &str) -> bool {
        self.given.contains(&name.to_lowercase())
    }
}

/// Whether such a field says what the server is, rather than how the user wants it run.
fn names_the_server(role: Option<Role>) -> bool {
    use Role::{Args, BuiltIn, Command, CommandLine, Forbidden, Held, HttpUrl, Type, Url};
    matches!(
        role,
        Some(Type | Command | CommandLine | Args | Url | HttpUrl | BuiltIn | Held | Forbidden)
    )
}

fn is_start_limit(role: Option<Role>) -> bool {
    matches!(role, Some(Role::StartSeconds | Role::StartMillis))
}

fn union(mut items: Vec<Json>, more: Option<&Json>) -> Json {
    for item in more.and_then(Json::as_array).into_iter().flatten() {
        if !items.contains(item) {
            items.push(item.clone());
        }
    }
    items.into()
}

/// The tools that both lists allow. If there is none, the old list stays, since an empty one may allow them all.
fn narrowed(old: &Json, new: Option<&Json>) -> Json {
    let (Some(old_tools), Some(new_tools)) = (old.as_array(), new.and_then(Json::as_array)) else {
        return old.clone();
    };
    let allows_all = old_tools.contains(&"*".into());
    let common: Vec<Json> = new_tools
        .iter()
        .filter(|tool| allows_all || old_tools.contains(tool))
        .cloned()
        .collect();
    if common.is_empty() {
        old.clone()
    } else {
        common.into()
    }
}
