//! The arguments, variables and headers of a `server.json`: each is fixed, has a default, is asked for or is left out.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value as Json};

use crate::blanks::Blank;
use crate::recipe::{Recipe, Wishes};

/// Variables whose values name one another would otherwise grow without end.
const TEXT_LIMIT: usize = 64 << 10;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Input {
    /// `positional` or `named`, for an argument.
    #[serde(rename = "type")]
    kind: String,
    name: Option<String>,
    value_hint: Option<String>,
    description: Option<String>,
    /// A `{name}` in it stands for one of `variables`.
    value: Option<String>,
    variables: BTreeMap<String, Input>,
    default: Option<String>,
    choices: Vec<String>,
    format: String,
    is_required: bool,
    is_secret: bool,
}

impl Input {
    /// What `--value` calls it.
    fn label(&self) -> &str {
        let name = self.name.as_deref().or(self.value_hint.as_deref());
        name.unwrap_or("argument").trim_start_matches('-')
    }
}

/// Turns inputs into text, and keeps account of the blanks and of what it leaves out.
pub(super) struct Filler<'a> {
    wishes: &'a Wishes,
    recipe: Recipe,
    optional: Vec<String>,
}

impl<'a> Filler<'a> {
    pub fn new(wishes: &'a Wishes) -> Self {
        Self {
            wishes,
            recipe: Recipe::default(),
            optional: Vec::new(),
        }
    }

    pub fn into_recipe(mut self, entry: Json) -> Recipe {
        self.recipe.entry = Recipe::of_entry(entry).entry;
        self.recipe
            .entry
            .retain(|_, value| value.as_object().is_none_or(|pairs| !pairs.is_empty()));
        if !self.optional.is_empty() {
            let names = self.optional.join(", ");
            self.recipe
                .remarks
                .push(format!("optional, with --value NAME=VALUE: {names}"));
        }
        self.recipe
    }

    pub fn pairs(&mut self, inputs: &[Input]) -> Map<String, Json> {
        let named = inputs
            .iter()
            .filter_map(|input| Some((input.name.clone()?, self.text(input)?.into())));
        named.collect()
    }

    /// Among a runner's arguments, a name with no value is a flag, such as `--rm`.
    pub fn words(&mut self, arguments: &[Input], are_runners: bool) -> Vec<String> {
        let mut words = Vec::new();
        for argument in arguments {
            let Some(name) = argument.name.as_ref().filter(|_| argument.kind == "named") else {
                words.extend(self.text(argument));
                continue;
            };
            let has_no_value = argument.value.is_none()
                && argument.default.is_none()
                && argument.value_hint.is_none();
            let is_switch = argument.format == "boolean";
            if has_no_value && (are_runners || is_switch && argument.is_required) {
                words.push(name.clone());
            } else if is_switch {
                let mut given = self
                    .wishes
                    .values
                    .iter()
                    .filter(|(name, _)| name == argument.label());
                let state = given
                    .next()
                    .map(|(_, value)| value)
                    .or(argument.value.as_ref())
                    .or(argument.default.as_ref());
                words.extend(state.filter(|state| *state == "true").map(|_| name.clone()));
                self.recipe.used_values.push(argument.label().into());
            } else if let Some(value) = self.text(argument) {
                words.extend([name.clone(), value]);
            }
        }
        words
    }

    /// `None` leaves an optional input out.
    fn text(&mut self, input: &Input) -> Option<String> {
        let label = input.label();
        let is_wanted = |name: &str, input: &Input| input.is_required || self.wishes.supplies(name);
        let Some(value) = &input.value else {
            if is_wanted(label, input) {
                return Some(self.blank(label, input, false));
            }
            if input.default.is_none() {
                self.optional.push(label.into());
            }
            return input.default.clone();
        };

        let variables = &input.variables;
        let mut open = variables
            .iter()
            .filter(|(_, it)| it.value.is_none() && it.default.is_none())
            .peekable();
        let is_complete = open.peek().is_none();
        if !is_complete && !is_wanted(label, input) && !open.any(|(name, it)| is_wanted(name, it)) {
            self.optional.extend(variables.keys().cloned());
            return None;
        }
        Some(self.template(value, variables, input.is_secret))
    }

    /// Fills in each `{name}` that `variables` has.
    pub fn template(
        &mut self,
        text: &str,
        variables: &BTreeMap<String, Input>,
        is_secret: bool,
    ) -> String {
        let mut text = text.to_owned();
        for (name, variable) in variables {
            let value = match &variable.value {
                Some(fixed) => fixed.clone(),
                None => self.blank(name, variable, is_secret),
            };
            let marker = format!("{{{name}}}");
            if text.len() + text.matches(&marker).count() * value.len() <= TEXT_LIMIT {
                text = text.replace(&marker, &value);
            }
        }
        text
    }

    fn blank(&mut self, name: &str, input: &Input, is_secret: bool) -> String {
        let named = Blank::named(name);
        self.recipe.add_blank(Blank {
            description: input.description.clone(),
            is_secret: is_secret || input.is_secret || named.is_secret,
            default: input.default.clone(),
            choices: input.choices.clone(),
            ..named
        })
    }
}
