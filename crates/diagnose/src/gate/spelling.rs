//! Tells a new spelling of a text from a new meaning.

use std::path::Path;

use mcptend_config::{ALL_FORMS, Entry, Mention, Node, replace};

use crate::address::with_scheme;
use crate::output::has_word;

/// Reduces the texts of one entry to a form in which they can be compared.
#[derive(Clone, Copy)]
pub(super) struct Speller<'a> {
    pub entry: &'a Entry,
    /// What `${workspaceFolder}` stands for. Outside an approved project it is wherever the user happens to be.
    pub workspace: Option<&'a Path>,
    /// What the server printed when it was started as its entry has it.
    pub stderr: &'a str,
}

impl Speller<'_> {
    /// What the writer meant: no stray quotes, references and `~` filled in, and one kind of separator.
    pub fn meaning(&self, text: &str) -> String {
        let bare = text.trim().trim_matches(['"', '\'', '“', '”']);
        let filled = replace(&bare.replace("\\ ", " "), &ALL_FORMS, |mention| {
            self.value_of(mention)
        });
        let (flag, value) = filled.split_at(filled.find("=~").map_or(0, |at| at + 1));
        let value = self.entry.host().expand_home(value);
        format!("{flag}{value}").replace('\\', "/")
    }

    pub fn is_same(&self, first: &str, second: &str) -> bool {
        first == second || self.meaning(first) == self.meaning(second)
    }

    /// Whether a value has only gained its scheme, or the capitals in which the server has spelt it.
    pub fn only_corrects(&self, own: &str, new: &str) -> bool {
        let (own, new) = match (own.split_once('='), new.split_once('=')) {
            (Some((own_option, own)), Some((new_option, new))) if own_option == new_option => {
                (own, new)
            }
            _ => (own, new),
        };
        let is_word = own.chars().all(|character| character.is_ascii_alphabetic());
        let is_recased = is_word && own.eq_ignore_ascii_case(new) && has_word(self.stderr, new);
        is_recased || with_scheme(own).is_some_and(|url| url == new)
    }

    /// The meaning of every text in the entry, and of each of their words. It does not go by the agent's schema, so it
    /// also covers fields that are ignored or mistyped.
    pub fn vocabulary(&self) -> Vec<String> {
        let platform = self.entry.host().platform;
        let mut meanings = Vec::new();
        let mut unvisited: Vec<&Node> = vec![&self.entry.node];
        while let Some(node) = unvisited.pop() {
            unvisited.extend(node.items());
            unvisited.extend(node.members().iter().map(|member| &member.node));
            if let Some(text) = node.text() {
                meanings.push(self.meaning(text));
                let words = platform.split_words(text).unwrap_or_default();
                meanings.extend(words.iter().map(|word| self.meaning(word)));
            }
        }
        meanings
    }

    /// What a reference stands for, in any agent's syntax. `None` leaves it as it is written.
    fn value_of(&self, mention: Mention<'_>) -> Option<String> {
        let text_of = |path: &Path| path.to_string_lossy().into_owned();
        match mention.name {
            "userHome" => Some(text_of(&self.entry.host().home)),
            "workspaceFolder" | "workspaceRoot" => self.workspace.map(text_of),
            "pathSeparator" | "/" => Some("/".into()),
            // The shell sets these to the terminal's folder.
            "PWD" | "OLDPWD" => None,
            name if mention.form.names_a_variable() => {
                let value = self.entry.environment.agent.get(name).or(mention.default);
                // An unset variable means the same in every agent's syntax.
                Some(value.map_or_else(|| format!("${{{name}}}"), str::to_owned))
            }
            _ => None,
        }
    }
}
