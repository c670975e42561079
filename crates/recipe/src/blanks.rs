//! The values that a recipe still needs: its inputs, its samples, and the variables that the user has not set.

use mcptend_config::profile::Form;
use mcptend_config::{ALL_FORMS, Host, Mention, mentions, replace};
use mcptend_diagnose::is_placeholder;
use mcptend_redact::{Secret, is_literal, is_secret_name};
use serde_json::Value as Json;

use crate::recipe::{Error, Recipe};

/// The fields that may hold a blank.
const FIELDS: [&str; 7] = ["command", "args", "cwd", "env", "url", "httpUrl", "headers"];

/// A value that the user has to supply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Blank {
    pub name: String,
    pub description: Option<String>,
    pub is_secret: bool,
    pub default: Option<String>,
    /// If there are any, the value is one of them.
    pub choices: Vec<String>,
    /// What the source had in its place, if an agent can take that.
    pub original: Option<String>,
}

impl Blank {
    pub(crate) fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            is_secret: is_secret_name(name),
            ..Self::default()
        }
    }

    fn marker(&self) -> String {
        format!("${{input:{}}}", self.name)
    }
}

impl Recipe {
    /// Those that are still open, each once.
    pub fn blanks(&self) -> Vec<Blank> {
        let mut open: Vec<Blank> = Vec::new();
        for (_, text) in self.texts() {
            for mention in mentions(text, &[Form::Input]) {
                if open.iter().all(|blank| blank.name != mention.name) {
                    let known = self.blanks.get(mention.name).cloned();
                    open.push(known.unwrap_or_else(|| Blank::named(mention.name)));
                }
            }
        }
        open
    }

    pub fn fill(&mut self, blank: &Blank, value: &str) -> Result<(), Error> {
        let Blank { name, choices, .. } = blank;
        if !choices.is_empty() && !choices.iter().any(|choice| choice == value) {
            return Err(Error(format!(
                "{name} has to be one of {}",
                choices.join(", ")
            )));
        }
        // Blanks that fill one another could grow without end.
        if value.contains("${input:") {
            return Err(Error(format!("{name} cannot refer to another input")));
        }
        self.rewrite(|_, text| {
            replace(text, &[Form::Input], |mention| {
                (mention.name == name).then(|| value.into())
            })
        });
        Ok(())
    }

    /// Notes what is known about a blank, and returns the text that stands for it.
    pub(crate) fn add_blank(&mut self, mut blank: Blank) -> String {
        blank.name = blank.name.replace(['{', '}', '='], "_");
        let marker = blank.marker();
        self.blanks.entry(blank.name.clone()).or_insert(blank);
        marker
    }

    /// `name` is that of a blank, or else a whole value that the source has, such as a sample path.
    pub(crate) fn fill_by_name(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let open = self.blanks();
        let is_meant = |blank: &&Blank| {
            blank.name.eq_ignore_ascii_case(name) || blank.original.as_deref() == Some(name)
        };
        if let Some(blank) = open.iter().find(is_meant) {
            if blank.is_secret && !value.is_empty() && is_literal(value) {
                self.given_secrets.push(Secret::new(value));
            }
            return self.fill(blank, value);
        }
        if self.texts().iter().any(|(_, text)| *text == name) {
            self.rewrite(|_, text| if text == name { value } else { text }.into());
            return Ok(());
        }
        let names: Vec<&str> = open.iter().map(|blank| blank.name.as_str()).collect();
        let needs = if names.is_empty() {
            "none".into()
        } else {
            names.join(", ")
        };
        Err(Error(format!(
            "--value names something that the server does not ask for; it needs {needs}"
        )))
    }

    /// Makes a blank of each sample, and of each reference to a variable that is not set.
    pub(crate) fn mark_blanks(&mut self, host: &Host) {
        let own_variables = self.pairs("env").cloned().unwrap_or_default();
        let mut found: Vec<Blank> = Vec::new();
        self.rewrite(|pair, text| {
            let text = replace(text, &ALL_FORMS, |mention| {
                // A server may fill in its own variables in its arguments, as mcp-remote does.
                let is_own = pair.is_none()
                    && (mention.form == Form::Bare || own_variables.contains_key(mention.name));
                let blank =
                    blank_for(&mention, host).filter(|_| !is_own && mention.is_deliberate(text))?;
                Some(note(&mut found, blank))
            });
            with_markers(&text, pair, &mut found)
        });
        for blank in found {
            self.add_blank(blank);
        }
    }

    /// A variable that is a blank gets the user's own variable of that name, if they have one.
    pub(crate) fn refer_to_users_variables(&mut self, host: &Host) {
        let Some(Json::Object(variables)) = self.entry.get_mut("env") else {
            return;
        };
        for (name, value) in variables {
            let text = value.as_str().unwrap_or("");
            let is_blank = mentions(text, &[Form::Input])
                .iter()
                .any(|mention| mention.text == text);
            if is_blank && host.env.get(name).is_some_and(|value| !value.is_empty()) {
                *value = format!("${{{name}}}").into();
            }
        }
    }

    /// Each text that may hold a blank, with its name if it is a variable or a header.
    fn texts(&self) -> Vec<(Option<&str>, &str)> {
        let mut texts = Vec::new();
        for value in FIELDS.iter().filter_map(|key| self.entry.get(*key)) {
            let items = value.as_array().into_iter().flatten().chain([value]);
            texts.extend(items.filter_map(|item| Some((None, item.as_str()?))));
            let pairs = value.as_object().into_iter().flatten();
            texts.extend(
                pairs.filter_map(|(name, item)| Some((Some(name.as_str()), item.as_str()?))),
            );
        }
        texts
    }

    /// Changes each of [`Recipe::texts`].
    fn rewrite(&mut self, mut change: impl FnMut(Option<&str>, &str) -> String) {
        let mut rewrite = |pair: Option<&str>, value: &mut Json| {
            if let Json::String(text) = value {
                *text = change(pair, text);
            }
        };
        for key in FIELDS {
            match self.entry.get_mut(key) {
                Some(Json::Array(items)) => items.iter_mut().for_each(|item| rewrite(None, item)),
                Some(Json::Object(pairs)) => pairs
                    .iter_mut()
                    .for_each(|(name, item)| rewrite(Some(name), item)),
                Some(value) => rewrite(None, value),
                None => {}
            }
        }
    }
}

/// The blank for a reference that nothing here can fill in.
fn blank_for(mention: &Mention<'_>, host: &Host) -> Option<Blank> {
    if mention.form == Form::Secrets {
        return Some(Blank::named(mention.name.rsplit('.').next()?));
    }
    let is_variable =
        mention.form.names_a_variable() && mention.form != Form::Percent && !mention.is_editors();
    if !is_variable || mention.default.is_some() || host.env.has(mention.name) {
        return None;
    }
    Some(Blank {
        description: Some("a variable that is not set".into()),
        original: Some(mention.text.into()),
        ..Blank::named(mention.name)
    })
}

/// The text with a marker in the place of each sample. `pair` is the name of its variable or header.
fn with_markers(text: &str, pair: Option<&str>, found: &mut Vec<Blank>) -> String {
    let samples = samples_in(text);
    let mut marked = text.to_owned();
    for sample in &samples {
        let name = match pair {
            Some(name) if samples.len() == 1 => name.to_owned(),
            _ => sample
                .trim_matches(['<', '>'])
                .replace(['{', '}', '='], "_"),
        };
        let blank = Blank {
            description: Some(format!("in the place of {sample}")),
            is_secret: is_secret_name(&name) || is_secret_name(sample.trim_matches(['<', '>'])),
            original: Some((*sample).into()),
            ..Blank::named(&name)
        };
        marked = marked.replace(sample, &note(found, blank));
    }
    marked
}

/// Returns the blank's marker.
fn note(found: &mut Vec<Blank>, blank: Blank) -> String {
    let marker = blank.marker();
    found.push(blank);
    marker
}

/// The smallest parts of a value that are to be replaced, such as the `YOUR_KEY` of `Bearer YOUR_KEY`.
fn samples_in(text: &str) -> Vec<&str> {
    if !is_sample(text) {
        return Vec::new();
    }
    let starts = text.match_indices('<').map(|(start, _)| &text[start..]);
    let slots = starts.filter_map(|rest| Some(&rest[..=rest.find('>')?]));
    let slots: Vec<&str> = slots.filter(|slot| is_sample(slot)).collect();
    if !slots.is_empty() {
        return slots;
    }
    if let Some(token) = text.strip_prefix("Bearer ") {
        return vec![token];
    }
    let settings = text
        .split(['&', ','])
        .filter_map(|setting| Some(setting.split_once('=')?.1));
    let values: Vec<&str> = settings.filter(|value| is_sample(value)).collect();
    if values.is_empty() {
        vec![text]
    } else {
        values
    }
}

/// A question costs less than a finding, so this takes more for a sample than the rules do.
fn is_sample(text: &str) -> bool {
    let lower = text.to_lowercase().replace('\\', "/");
    is_placeholder(text)
        || lower.starts_with("path/to/")
        || lower.contains("/username/") && !lower.contains("://")
}

#[cfg(test)]
mod tests {
    use mcptend_launch::Variables;
    use serde_json::json;

    use super::*;
    use crate::Wishes;

    fn adapted(entry: Json) -> Recipe {
        let host = Host {
            env: Variables::from_iter([("SET", "1"), ("OWN_KEY", "made-up")]),
            ..Host::current().unwrap()
        };
        let mut recipe = Recipe::of_entry(entry);
        recipe.adapt(&Wishes::default(), &host).unwrap();
        recipe
    }

    #[test]
    fn only_the_sample_in_a_value_is_asked_for() {
        for (text, filled) in [
            ("Bearer YOUR_TOKEN", "Bearer X"),
            ("--token=<token>", "--token=X"),
            (
                "https://<your-org>.example/<project id>",
                "https://X.example/X",
            ),
            (
                "https://a.example/mcp?key=YOUR_API_KEY&mode=read",
                "https://a.example/mcp?key=X&mode=read",
            ),
            (
                "type=bind,src=/path/to/notes,dst=/notes,ro",
                "type=bind,src=X,dst=/notes,ro",
            ),
            ("/Users/username/Desktop", "X"),
            (
                "${UNSET}/${SET}/${UNSET_TOO:-a}",
                "X/${SET}/${UNSET_TOO:-a}",
            ),
            ("${{ secrets.KEY }}", "X"),
            ("${input:key}", "X"),
            (
                "echo $PLAIN ${workspaceFolder}",
                "echo $PLAIN ${workspaceFolder}",
            ),
        ] {
            let mut recipe = adapted(json!({"command": "a", "args": [text]}));
            for blank in recipe.blanks() {
                recipe.fill(&blank, "X").unwrap();
            }
            assert_eq!(recipe.entry["args"][0], filled);
        }
    }

    #[test]
    fn a_variable_is_taken_from_the_user_or_asked_for_by_its_name() {
        let env = json!({"OWN_KEY": "<key>", "API_KEY": "<key>", "AUTH": "Bearer abc"});
        let recipe =
            adapted(json!({"command": "a", "args": ["Authorization:${AUTH}"], "env": env}));
        assert_eq!(recipe.entry["env"]["OWN_KEY"], "${OWN_KEY}");
        let [blank] = &recipe.blanks()[..] else {
            panic!("{:?}", recipe.blanks());
        };
        assert_eq!((&*blank.name, blank.is_secret), ("API_KEY", true));
    }
}
