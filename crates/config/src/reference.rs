//! Recognises references to variables, in the syntax of any agent.

use crate::profile::Form;

/// Forms that begin alike are listed from the most particular.
pub const ALL_FORMS: [Form; 12] = [
    Form::Secrets,
    Form::DollarEnv,
    Form::DollarFile,
    Form::Input,
    Form::Braced,
    Form::WithDefault,
    Form::WithUnsetDefault,
    Form::Command,
    Form::Bare,
    Form::Env,
    Form::File,
    Form::Percent,
];
const LONGEST_REFERENCE: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mention<'a> {
    pub form: Form,
    /// The whole reference, and where it starts.
    pub text: &'a str,
    pub start: usize,
    pub name: &'a str,
    pub default: Option<&'a str>,
}

/// The references in `text` that have one of `forms`.
pub fn mentions<'a>(text: &'a str, forms: &[Form]) -> Vec<Mention<'a>> {
    let mut found: Vec<Mention<'a>> = Vec::new();
    for (start, _) in text.match_indices(['$', '{', '%']) {
        if found
            .last()
            .is_none_or(|last| last.start + last.text.len() <= start)
        {
            let rest = &text[start..text.floor_char_boundary(start + LONGEST_REFERENCE)];
            found.extend(
                forms
                    .iter()
                    .find_map(|form| form.read(rest))
                    .map(|mention| Mention { start, ..mention }),
            );
        }
    }
    found
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_name_character)
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

impl Form {
    fn read(self, text: &str) -> Option<Mention<'_>> {
        let between = |opening: &str, closing: &str| {
            let (inner, _) = text.strip_prefix(opening)?.split_once(closing)?;
            Some((&text[..opening.len() + inner.len() + closing.len()], inner))
                .filter(|_| !inner.is_empty())
        };
        let (whole, inner) = match self {
            Self::Braced => between("${", "}").filter(|(_, name)| is_name(name) || *name == "/"),
            Self::WithDefault | Self::WithUnsetDefault | Self::AnyBraced => between("${", "}"),
            Self::Bare => text
                .strip_prefix('$')?
                .split(|c| !is_name_character(c))
                .next()
                .filter(|name| is_name(name))
                .map(|name| (&text[..=name.len()], name)),
            Self::Percent => between("%", "%").filter(|(_, name)| is_name(name) && name.len() > 2),
            Self::DollarEnv => between("${env:", "}"),
            Self::Env => between("{env:", "}"),
            Self::DollarFile => between("${file:", "}"),
            Self::File => between("{file:", "}"),
            Self::Input => ["${input:", "${config:", "${command:"]
                .iter()
                .find_map(|opening| between(opening, "}")),
            Self::Secrets => between("${{", "}}").map(|(whole, name)| (whole, name.trim())),
            Self::Command => between("$(", ")"),
        }?;
        let (name, default) = match self {
            Self::WithDefault => inner
                .split_once(":-")
                .filter(|(name, _)| is_name(name))
                .map(|(name, default)| (name, Some(default)))?,
            Self::WithUnsetDefault => inner
                .split_once('-')
                .filter(|(name, _)| is_name(name))
                .map(|(name, default)| (name, Some(default)))?,
            _ => (inner, None),
        };
        Some(Mention {
            form: self,
            text: whole,
            start: 0,
            name,
            default,
        })
    }

    /// A reference to the variable `name`, if this form is one for variables.
    pub fn write(self, name: &str) -> Option<String> {
        match self {
            Self::Braced
            | Self::WithDefault
            | Self::WithUnsetDefault
            | Self::AnyBraced
            | Self::Bare => Some(format!("${{{name}}}")),
            Self::Percent => Some(format!("%{name}%")),
            Self::DollarEnv => Some(format!("${{env:{name}}}")),
            Self::Env => Some(format!("{{env:{name}}}")),
            Self::DollarFile | Self::File | Self::Input | Self::Secrets | Self::Command => None,
        }
    }

    pub fn names_a_variable(self) -> bool {
        self.write("").is_some()
    }
}

impl Mention<'_> {
    /// Whether it is one of the placeholders that editors fill in.
    pub fn is_editors(&self) -> bool {
        self.form == Form::Braced
            && [
                "workspaceFolder",
                "workspaceFolderBasename",
                "workspaceRoot",
                "userHome",
                "pathSeparator",
                "/",
            ]
            .contains(&self.name)
    }

    /// Whether the writer meant a reference. In `pa$word` and `50%off%` they did not.
    pub fn is_deliberate(&self, within: &str) -> bool {
        let stands_alone =
            !within[..self.start].ends_with(|c: char| c.is_alphanumeric() || c == '$');
        !matches!(self.form, Form::Bare | Form::Percent)
            || (stands_alone && self.name.len() > 1 && !self.name.contains(char::is_lowercase))
    }
}
