//! A server's set-up before it belongs to any agent.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mcptend_config::Host;
use mcptend_redact::{Clean, Secret};
use serde_json::{Map, Value as Json, json};

use crate::blanks::Blank;
use crate::manifest::Route;

/// Why a source gives no recipe.
#[derive(Debug, thiserror::Error)]
#[error("{}", Clean::plain(.0))]
pub struct Error(pub(crate) String);

#[derive(Default)]
pub struct Recipe {
    /// What its source calls the server.
    pub name: Option<String>,
    /// With the keys that the generic profile writes. A blank stands in it as `${input:NAME}`.
    pub entry: Map<String, Json>,
    /// What is known about the blanks, by name.
    pub(crate) blanks: BTreeMap<String, Blank>,
    /// The names among [`Wishes::values`] that have been heeded without a blank.
    pub(crate) used_values: Vec<String>,
    /// The values that the user has given for blanks that are secret.
    pub given_secrets: Vec<Secret>,
    /// What the user should know about it. These are not masked yet.
    pub remarks: Vec<String>,
}

/// What the user has said beside the source.
#[derive(Default)]
pub struct Wishes {
    /// It also picks one of several servers in a snippet.
    pub name: Option<String>,
    pub env: Vec<(String, String)>,
    pub headers: Vec<(String, String)>,
    /// For blanks, by name.
    pub values: Vec<(String, String)>,
    pub route: Option<Route>,
}

impl Wishes {
    pub(crate) fn supplies(&self, name: &str) -> bool {
        let mut given = self.env.iter().chain(&self.headers).chain(&self.values);
        given.any(|(given, _)| given.eq_ignore_ascii_case(name))
    }
}

impl Recipe {
    pub fn of_command(words: &[String]) -> Result<Self, Error> {
        match words {
            [command, args @ ..] if !command.trim().is_empty() => {
                Ok(Self::of_entry(json!({"command": command, "args": args})))
            }
            _ => Err(Error("the command is empty".into())),
        }
    }

    pub fn of_url(url: &str) -> Self {
        let mut recipe = Self::of_entry(json!({ "url": url }));
        // A server that wants a sign-in cannot be asked which transport it speaks.
        let path = url.split('?').next().unwrap_or(url);
        if path.trim_end_matches('/').ends_with("/sse") {
            recipe.entry.insert("type".into(), "sse".into());
        }
        recipe
    }

    pub(crate) fn of_entry(entry: Json) -> Self {
        Self {
            entry: entry.as_object().cloned().unwrap_or_default(),
            ..Self::default()
        }
    }

    /// Lays the user's wishes over the recipe, and leaves a blank wherever a value is still missing.
    pub fn adapt(&mut self, wishes: &Wishes, host: &Host) -> Result<(), Error> {
        let has_command = self.entry.contains_key("command");
        if !has_command && !wishes.env.is_empty() {
            return Err(Error(
                "a server behind a URL takes --header, and no --env".into(),
            ));
        }
        if has_command && !wishes.headers.is_empty() {
            return Err(Error(
                "a server with a command takes --env, and no --header".into(),
            ));
        }
        self.name = wishes.name.clone().or(self.name.take());
        for (name, value) in &wishes.env {
            self.set_pair("env", name, value);
        }
        for (name, value) in &wishes.headers {
            self.set_pair("headers", name, value);
        }
        self.mark_blanks(host);
        for (name, value) in &wishes.values {
            if !self.used_values.contains(name) {
                self.fill_by_name(name, value)?;
            }
        }
        self.refer_to_users_variables(host);
        Ok(())
    }

    /// Sets a variable or a header. A header's name counts in any case.
    pub(crate) fn set_pair(&mut self, key: &str, name: &str, value: &str) {
        let mut pairs = self.pairs(key).cloned().unwrap_or_default();
        if key == "headers" {
            pairs.retain(|old, _| !old.eq_ignore_ascii_case(name));
        }
        pairs.insert(name.into(), value.into());
        self.entry.insert(key.into(), pairs.into());
    }

    pub(crate) fn pairs(&self, key: &str) -> Option<&Map<String, Json>> {
        self.entry.get(key)?.as_object()
    }

    /// Gives a program or a script in the current folder its whole path, since agents start in many folders.
    pub fn anchor_in(&mut self, folder: &Path) {
        if self.entry.contains_key("cwd") {
            return;
        }
        let anchor = |word: Option<&mut Json>, marks: &[char]| {
            if let Some(Json::String(word)) = word
                && word.contains(marks)
                && Path::new(word).is_relative()
                && folder.join(&word).is_file()
            {
                let whole: PathBuf = folder.join(&word).components().collect();
                *word = whole.to_string_lossy().into();
            }
        };
        anchor(self.entry.get_mut("command"), &['/', '\\']);
        // A later argument may count from a folder that an earlier one names.
        let mut args = self
            .entry
            .get_mut("args")
            .and_then(Json::as_array_mut)
            .into_iter()
            .flatten();
        let is_operand = |arg: &&mut Json| {
            arg.as_str()
                .is_some_and(|arg| arg != "run" && !arg.starts_with('-'))
        };
        anchor(args.find(is_operand), &['/', '\\', '.']);
    }
}
