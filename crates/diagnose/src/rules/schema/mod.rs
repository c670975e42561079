//! An entry against its agent's schema.

use mcptend_config::profile::{Cost, Role};
use mcptend_config::{Edit, Entry, Flaw, Hold, Key, Profile, Value};
use serde_json::Value as Json;

use crate::{Machine, Note, Rule};

pub(super) mod awaits_approval;
pub(super) mod ignored_field;
pub(super) mod invalid_args;
pub(super) mod invalid_command;
pub(super) mod invalid_cwd;
pub(super) mod invalid_env;
pub(super) mod invalid_field;
pub(super) mod invalid_server;
pub(super) mod invalid_server_name;
pub(super) mod invalid_type;
pub(super) mod invalid_url;
pub(super) mod missing_transport;
pub(super) mod remote_server;
pub(super) mod timeout_too_short;

/// A note for each flaw that `describe` knows, weighed by what it costs. A flaw of an entry that is not in use
/// matters only if it takes the file with it.
fn flaws(entry: &Entry, describe: impl Fn(&Flaw) -> Option<Note>) -> Vec<Note> {
    let matters = |flaw: &&Flaw| match entry.hold {
        Some(Hold::Misplaced) => false,
        Some(Hold::Hidden(_)) if *entry.agent.merges_entries => false,
        Some(Hold::Off | Hold::Hidden(_) | Hold::BuiltIn) => *entry.cost_of(flaw) == Cost::File,
        _ => true,
    };
    entry
        .spec
        .flaws
        .iter()
        .filter(matters)
        .filter_map(|flaw| Some(describe(flaw)?.costing(entry.cost_of(flaw), entry.agent)))
        .collect()
}

fn wrong_types(
    machine: &dyn Machine,
    entry: &Entry,
    rule: &'static Rule,
    covers: impl Fn(Role) -> bool,
) -> Vec<Note> {
    flaws(entry, |flaw| {
        let Flaw::WrongType {
            role,
            place,
            expected,
            found,
        } = flaw
        else {
            return None;
        };
        let (key, keys) = (place.keys.name(), place.keys.clone());
        let subject = match keys.0.last() {
            Some(Key::Index(_)) => format!("an item of \"{key}\""),
            _ => format!("\"{key}\""),
        };
        let set = |value: Json| Some(vec![Edit::Set(keys.clone(), value)]);
        let belongs_to_entry = entry.agent.entry.role_of(key).is_some()
            && keys.parent() != entry.place.keys
            && found.is_list();
        let (hint, edits) = match (found.value(), *expected) {
            _ if belongs_to_entry => (
                format!("move \"{key}\" up into the entry itself"),
                Some(vec![
                    Edit::Remove(keys.clone()),
                    Edit::Set(entry.place.keys.and(key), found.to_json()),
                ]),
            ),
            (Value::Null, _)
            | (Value::Number(_), "a number above 0" | "a whole number above 0") => {
                ("remove it".into(), Some(vec![Edit::Remove(keys.clone())]))
            }
            (Value::Number(_) | Value::Flag(_), "a string")
                if !matches!(role, Role::Command | Role::Url | Role::Cwd) =>
            {
                (
                    "put it in quotes".into(),
                    set(found.to_json().to_string().into()),
                )
            }
            (Value::Text(text), "a number" | "true or false") => (
                "remove the quotes".into(),
                serde_json::from_str(text)
                    .ok()
                    .filter(|value: &Json| value.is_number() || value.is_boolean())
                    .and_then(set),
            ),
            (Value::Text(line), "a list of strings") => as_list(machine, entry, *role, line, &keys),
            (Value::List(words), _)
                if *role == Role::Command && entry.spec.args.is_empty() && !words.is_empty() =>
            {
                let args = entry.keys_for(Role::Args).map(|args| {
                    Edit::set(
                        args,
                        words[1..]
                            .iter()
                            .map(|word| word.to_json())
                            .collect::<Json>(),
                    )
                });
                (
                    "keep the program there, and put the rest in \"args\"".into(),
                    args.map(|args| vec![Edit::Set(keys.clone(), words[0].to_json()), args]),
                )
            }
            _ => (format!("write it as {expected}"), None),
        };
        let number = found.number().filter(|_| expected.contains("number"));
        let actual = number.map_or_else(|| found.kind().into(), |number| number.to_string());
        covers(*role).then(|| {
            rule.note(
                format!("{subject} must be {expected}, but is {actual}"),
                hint,
            )
            .at(place.span)
            .curing(edits)
            .safe_if(role.only_reaches_the_server())
        })
    })
}

fn as_list(
    machine: &dyn Machine,
    entry: &Entry,
    role: Role,
    line: &str,
    keys: &mcptend_config::Keys,
) -> (String, Option<Vec<Edit>>) {
    let words = if machine.exists(std::path::Path::new(line)) {
        Some(vec![line.to_owned()])
    } else {
        entry.host().platform.split_words(line)
    };
    let mut words: Vec<Json> = words.into_iter().flatten().map(Json::from).collect();
    // An entry from another agent has the rest of its command line in `args`.
    let args = entry
        .node
        .get("args")
        .filter(|args| role == Role::CommandLine && args.is_list());
    words.extend(
        args.iter()
            .flat_map(|args| args.items())
            .map(|arg| arg.to_json()),
    );
    let edits = [Edit::set(keys.clone(), words)]
        .into_iter()
        .chain(args.map(|_| Edit::Remove(entry.place.keys.and("args"))));
    (
        "write it as a list, with an item for each word".into(),
        Some(edits.collect()),
    )
}

/// What a key that this agent does not know was meant to be: another agent's word, or a slip of the keys.
fn intended_role(entry: &Entry, key: &str) -> Option<Role> {
    let is_telling = |role: &Role| {
        !matches!(
            role,
            Role::Number | Role::Other | Role::Forbidden | Role::BuiltIn | Role::Held
        )
    };
    let foreign = || {
        Profile::all()
            .iter()
            .find_map(|agent| agent.entry.role_of(key).filter(is_telling))
    };
    let is_close = |known: &String| {
        known.eq_ignore_ascii_case(key)
            || (key.len() > 2 && strsim::damerau_levenshtein(known, key) == 1)
    };
    let misspelt = || {
        entry
            .agent
            .entry
            .fields
            .iter()
            .find(|(_, known)| known.iter().any(is_close))
            .map(|(role, _)| *role)
    };
    let plain_word = match key {
        "arguments" => Some(Role::Args),
        "workingDirectory" | "workdir" => Some(Role::Cwd),
        _ => None,
    };
    foreign().or(plain_word).or_else(misspelt)
}
