//! Fills in an entry's texts as its agent does, and keeps account of every reference.

use std::path::Path;

use mcptend_launch::Variables;

use crate::environment::Environment;
use crate::profile::{Basis, Form, Layer, Pass, Role, Unset, VariableFacts, VariableSource};
use crate::reference::{ALL_FORMS, Mention, mentions};
use crate::{Place, Places, Written, read_text};

const REPEAT_LIMIT: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub text: String,
    pub name: String,
    pub form: Form,
    pub role: Role,
    pub place: Place,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Filled,
    Unset(Unset),
    /// The agent makes it empty, whatever its value.
    Blanked,
    /// It is another agent's syntax, or stands in a field where this agent fills in nothing.
    Foreign,
    /// The agent takes a `$` inside a value for a reference. Its name is part of that value, so it is not kept.
    Swallowed,
    /// Its value has a quote or a backslash that spoils the JSON around it.
    SpoilsFile,
    FileMissing(Unset),
    /// Only the agent can fill it in.
    Held,
}

impl VariableFacts {
    fn passes_over(&self, role: Role) -> impl Iterator<Item = &Pass> {
        self.passes.iter().filter(move |pass| {
            pass.fields
                .as_ref()
                .is_none_or(|fields| fields.contains(&role))
        })
    }

    fn blanks(&self, name: &str, role: Role, is_set: bool) -> bool {
        (is_set && self.blanked.matches(name))
            || (role.is_for_endpoints() && self.blanked_in_requests.matches(name))
    }

    pub fn forms_in(&self, role: Role) -> impl Iterator<Item = Form> {
        self.passes_over(role)
            .flat_map(|pass| pass.forms.iter().copied())
    }

    /// How this agent refers to one of the user's variables in a field, if it can.
    pub fn reference_to(&self, name: &str, role: Role) -> Option<String> {
        self.passes_over(role)
            .filter(|pass| pass.source != VariableSource::Entry)
            .flat_map(|pass| &pass.forms)
            .find_map(|form| form.write(name))
    }
}

pub(crate) struct Expander<'a> {
    pub facts: &'static VariableFacts,
    pub layer: &'static Layer,
    pub places: &'a Places,
    pub environment: &'a Environment,
    pub folder: &'a Path,
    pub own: Variables,
    pub references: Vec<Reference>,
    /// The secrets that came from files.
    pub read: Vec<String>,
}

impl Expander<'_> {
    pub fn expand(&mut self, written: &Written, role: Role) -> String {
        let mut text = written.text.clone();
        if text.contains(['$', '{', '%']) {
            text = self.fill_in(written, role);
        }
        if self.facts.tilde.contains(&role) {
            self.places.host.expand_home(&text)
        } else {
            text
        }
    }

    fn fill_in(&mut self, written: &Written, role: Role) -> String {
        let mut text = replace(&written.text, &[Form::Braced], |mention| {
            self.named(mention.name)
        });
        let meant: Vec<Mention<'_>> = mentions(&written.text, &ALL_FORMS)
            .into_iter()
            .filter(|mention| mention.is_deliberate(&written.text))
            .collect();
        let mut outcomes: Vec<(String, Outcome)> = Vec::new();
        for pass in self.facts.passes_over(role) {
            for _ in 0..if pass.repeats { REPEAT_LIMIT } else { 1 } {
                text = replace(&text, &pass.forms, |mention| {
                    let (value, outcome) = self.resolve(mention, pass, role);
                    outcomes.push((mention.text.into(), outcome));
                    value
                });
            }
        }
        let reference = |text: &str, name: &str, form, outcome| Reference {
            text: text.into(),
            name: name.into(),
            form,
            role,
            place: written.place.clone(),
            outcome,
        };
        if outcomes.iter().any(|(text, outcome)| {
            *outcome == Outcome::Unset(Unset::Empty)
                && !meant
                    .iter()
                    .any(|mention| mention.text.contains(text.as_str()))
        }) {
            self.references
                .push(reference("$", "", Form::Bare, Outcome::Swallowed));
        }
        for mention in meant {
            let is_understood =
                self.facts.forms_in(role).any(|form| form == mention.form) && !mention.is_editors();
            let outcome = match outcomes.iter().rfind(|(text, _)| text == mention.text) {
                _ if mention.form == Form::Braced && self.named(mention.name).is_some() => {
                    Outcome::Filled
                }
                Some((_, outcome)) if is_understood => *outcome,
                _ => Outcome::Foreign,
            };
            self.references
                .push(reference(mention.text, mention.name, mention.form, outcome));
        }
        text
    }

    fn named(&self, name: &str) -> Option<String> {
        placeholder(name, self.layer, self.places)
    }

    /// What replaces the reference, or `None` where it stays as text.
    fn resolve(
        &mut self,
        mention: Mention<'_>,
        pass: &Pass,
        role: Role,
    ) -> (Option<String>, Outcome) {
        match mention.form {
            Form::Input | Form::Secrets | Form::Command => return (None, Outcome::Held),
            Form::File | Form::DollarFile => {
                let content =
                    read_text(&self.folder.join(self.places.host.expand_home(mention.name)))
                        .map(|text| text.trim().to_owned());
                self.read.extend(content.clone());
                let outcome = if content.is_some() {
                    Outcome::Filled
                } else {
                    Outcome::FileMissing(if pass.into_text {
                        Unset::Error
                    } else {
                        Unset::Kept
                    })
                };
                return (content, outcome);
            }
            _ => {}
        }
        let Environment { agent, passed, .. } = self.environment;
        let value = match pass.source {
            VariableSource::Agent => agent.get(mention.name),
            // What the agent adds for each server comes too late to be referred to.
            VariableSource::Passed => agent.get(mention.name).filter(|_| passed.has(mention.name)),
            VariableSource::Entry => self.own.get(mention.name),
        };
        let takes_default_when_empty =
            pass.empty_is_unset && (mention.default.is_some() || pass.unset != Unset::Kept);
        match (
            value.filter(|value| !(value.is_empty() && takes_default_when_empty)),
            mention.default,
        ) {
            _ if self.facts.blanks(mention.name, role, value.is_some()) => {
                (Some(String::new()), Outcome::Blanked)
            }
            (Some(value), _) if pass.into_text => {
                match serde_json::from_str(&format!("\"{value}\"")) {
                    Ok(parsed) => (Some(parsed), Outcome::Filled),
                    Err(_) => (Some(value.into()), Outcome::SpoilsFile),
                }
            }
            (Some(value), _) | (None, Some(value)) => (Some(value.into()), Outcome::Filled),
            (None, None) => (
                (pass.unset == Unset::Empty).then(String::new),
                Outcome::Unset(pass.unset),
            ),
        }
    }
}

pub(crate) fn placeholder(name: &str, layer: &Layer, places: &Places) -> Option<String> {
    let facts = layer.variables.as_ref().unwrap_or(&places.agent.variables);
    let template = layer
        .named
        .get(name)
        .or(facts.named.get(name))
        .map(String::as_str);
    // An agent about which nothing is known may well have the two commonest.
    let assumed = [("userHome", "~"), ("workspaceFolder", "{start}")]
        .into_iter()
        .find(|(known, _)| *known == name && facts.passes.basis == Basis::Assumed);
    places.text(template.or(assumed.map(|(_, template)| template))?)
}

/// Replaces each reference for which `value` gives a text.
pub fn replace(
    text: &str,
    forms: &[Form],
    mut value: impl FnMut(Mention<'_>) -> Option<String>,
) -> String {
    let (mut replaced, mut copied_to) = (String::new(), 0);
    for mention in mentions(text, forms) {
        if let Some(value) = value(mention) {
            replaced = replaced + &text[copied_to..mention.start] + &value;
            copied_to = mention.start + mention.text.len();
        }
    }
    replaced + &text[copied_to..]
}
