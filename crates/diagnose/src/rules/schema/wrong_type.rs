//! Describes a field of the wrong type and mends it, for the rules that each cover some of the fields.

use std::path::Path;

use mcptend_config::profile::Role;
use mcptend_config::{Edit, Entry, Flaw, Key, Keys, Node, Value};
use serde_json::Value as Json;

use super::describe_flaws;
use crate::changes::Cure;
use crate::{Evidence, Note, Rule};

/// A note of `rule` for each value of the wrong type whose role it `covers`.
pub(super) fn wrong_types(
    evidence: &Evidence<'_>,
    rule: &'static Rule,
    covers: impl Fn(Role) -> bool,
) -> Vec<Note> {
    describe_flaws(evidence.entry, |flaw| {
        let Flaw::WrongType {
            role,
            place,
            expected,
            found,
        } = flaw
        else {
            return None;
        };
        if !covers(*role) {
            return None;
        }
        let mistyped = Mistyped {
            role: *role,
            keys: &place.keys,
            expected,
            found,
        };
        let (hint, edits) = mistyped.cure(evidence);
        let note = rule.note(mistyped.message(), hint).at(place.span);
        Some(note.curing(edits).safe_if(role.only_reaches_the_server()))
    })
}

/// A value of the wrong type.
struct Mistyped<'a> {
    role: Role,
    keys: &'a Keys,
    /// The right type as a message names it, such as "a list of strings".
    expected: &'a str,
    found: &'a Node,
}

impl Mistyped<'_> {
    fn message(&self) -> String {
        let key = self.keys.name();
        let subject = match self.keys.0.last() {
            Some(Key::Index(_)) => format!("an item of \"{key}\""),
            _ => format!("\"{key}\""),
        };
        let expected = self.expected;
        // A number is shown where only its value is wrong.
        let actual = match self.found.number() {
            Some(number) if expected.contains("number") => number.to_string(),
            _ if expected == "an address" => "a reference, which is checked as it stands".into(),
            _ => self.found.kind().into(),
        };
        format!("{subject} must be {expected}, but is {actual}")
    }

    fn cure(&self, evidence: &Evidence<'_>) -> Cure {
        let entry = evidence.entry;
        if self.is_nested_too_deep(entry) {
            return self.move_up(entry);
        }
        let is_path_or_url = matches!(self.role, Role::Command | Role::Url | Role::Cwd);
        let is_sole_command = self.role == Role::Command && entry.spec.args.is_empty();
        match (self.found.value(), self.expected) {
            (Value::Null, _) => self.remove(),
            (Value::Number(_), "a number above 0" | "a whole number above 0") => self.remove(),
            (Value::Number(_) | Value::Flag(_), "a string") if !is_path_or_url => self.quote(),
            (Value::Text(text), "a number" | "true or false") => self.unquote(text),
            (Value::Text(line), "a list of strings") => self.split_into_list(evidence, line),
            (Value::List(words), _) if is_sole_command && !words.is_empty() => {
                self.split_off_args(entry, words)
            }
            (_, "an address") => ("write out at least the scheme and the host".into(), None),
            (_, expected) => (format!("write it as {expected}"), None),
        }
    }

    /// Whether it is a list of the entry's own that stands inside another field, as after a table's header in TOML.
    fn is_nested_too_deep(&self, entry: &Entry) -> bool {
        entry.agent.entry.role_of(self.keys.name()).is_some()
            && self.keys.parent() != entry.place.keys
            && self.found.is_list()
    }

    fn move_up(&self, entry: &Entry) -> Cure {
        let key = self.keys.name();
        let edits = vec![
            Edit::Remove(self.keys.clone()),
            Edit::Set(entry.place.keys.and(key), self.found.to_json()),
        ];
        (
            format!("move \"{key}\" up into the entry itself"),
            Some(edits),
        )
    }

    fn remove(&self) -> Cure {
        let edit = Edit::Remove(self.keys.clone());
        ("remove it".into(), Some(vec![edit]))
    }

    fn quote(&self) -> Cure {
        let edit = self.set(self.found.to_json().to_string());
        ("put it in quotes".into(), Some(vec![edit]))
    }

    fn unquote(&self, text: &str) -> Cure {
        let edits = match serde_json::from_str(text) {
            Ok(value @ (Json::Number(_) | Json::Bool(_))) => Some(vec![self.set(value)]),
            _ => None,
        };
        ("remove the quotes".into(), edits)
    }

    fn split_into_list(&self, evidence: &Evidence<'_>, line: &str) -> Cure {
        let Evidence { entry, machine } = *evidence;
        // The path of an existing file is one word, even if it has spaces.
        let words = if machine.exists(Path::new(line)) {
            vec![line.to_owned()]
        } else {
            entry.host().platform.split_words(line).unwrap_or_default()
        };
        let mut items: Vec<Json> = words.into_iter().map(Json::from).collect();

        // An entry from another agent has the rest of its command line in `args`.
        let mut removal = None;
        if self.role == Role::CommandLine
            && let Some(args) = entry.node.get("args")
            && args.is_list()
        {
            items.extend(args.items().iter().map(Node::to_json));
            removal = Some(Edit::Remove(entry.place.keys.and("args")));
        }
        let mut edits = vec![self.set(items)];
        edits.extend(removal);
        (
            "write it as a list, with an item for each word".into(),
            Some(edits),
        )
    }

    /// `words` is a whole command line, and is not empty.
    fn split_off_args(&self, entry: &Entry, words: &[Node]) -> Cure {
        let hint = "keep the program there, and put the rest in \"args\"".into();
        let Some(args_keys) = entry.keys_for(Role::Args) else {
            return (hint, None);
        };
        let args: Json = words[1..].iter().map(Node::to_json).collect();
        let edits = vec![self.set(words[0].to_json()), Edit::Set(args_keys, args)];
        (hint, Some(edits))
    }

    fn set(&self, value: impl Into<Json>) -> Edit {
        Edit::set(self.keys.clone(), value)
    }
}
