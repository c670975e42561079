//! How an agent fills in an entry's text and builds a server's environment.

use std::collections::BTreeMap;

use mcptend_launch::Wrapping;
use serde::Deserialize;

use super::condition::Condition;
use super::entry::Role;
use super::fact::{Fact, Patterns, Texts};

/// How an agent fills in the references in an entry.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VariableFacts {
    pub passes: Fact<Vec<Pass>>,
    /// Placeholders written `${name}`, and the paths that they stand for.
    pub named: BTreeMap<String, String>,
    /// Those of `named` that make it refuse an entry which is not a project's.
    pub project_only: Fact<Vec<String>>,
    /// The fields in which a leading `~` is the home folder.
    pub tilde: Fact<Vec<Role>>,
    /// Variables that are made empty wherever they are referred to, if they are set.
    pub blanked: Fact<Patterns>,
    /// Those that are made empty in a URL or a header, whether they are set or not.
    pub blanked_in_requests: Fact<Patterns>,
}

/// How an agent's earlier releases fill them in.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EarlierVariables {
    /// The first release of which this is no longer true.
    pub before: String,
    pub variables: VariableFacts,
}

/// One sweep over a text that replaces references.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pass {
    /// The first is the one that we write.
    pub forms: Vec<Form>,
    /// Every field, if left out.
    pub fields: Option<Vec<Role>>,
    pub unset: Unset,
    pub empty_is_unset: bool,
    /// One reference that is made empty for want of a value empties the whole text.
    pub is_all_or_nothing: bool,
    /// It leaves a text of more characters as it is.
    pub longest_text: Option<usize>,
    /// It first takes the white space off the ends of a text that has a reference.
    pub trims: bool,
    pub source: VariableSource,
    /// The value goes into the file's text before that is parsed, so its quotes and backslashes count as JSON.
    pub into_text: bool,
    /// It goes over what it has put in, as dotenv-expand does.
    pub repeats: bool,
    /// Only some of the agent's editions are known to make this pass.
    pub is_unconfirmed: bool,
}

/// A way to write a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Form {
    #[serde(rename = "${X}")]
    Braced,
    #[serde(rename = "${X:-default}")]
    WithDefault,
    #[serde(rename = "${X-default}")]
    WithUnsetDefault,
    /// Anything at all in the braces.
    #[serde(rename = "${*}")]
    AnyBraced,
    #[serde(rename = "$X")]
    Bare,
    #[serde(rename = "%X%")]
    Percent,
    #[serde(rename = "${env:X}")]
    DollarEnv,
    #[serde(rename = "{env:X}")]
    Env,
    #[serde(rename = "${file:path}")]
    DollarFile,
    #[serde(rename = "{file:path}")]
    File,
    /// Also `${config:…}` and `${command:…}`.
    #[serde(rename = "${input:id}")]
    Input,
    #[serde(rename = "${{ secrets.X }}")]
    Secrets,
    #[serde(rename = "$(command)")]
    Command,
    /// It stands for one `$`.
    #[serde(rename = "$$")]
    Escape,
    /// Any other `$`, which refers to nothing.
    #[serde(rename = "$")]
    Stray,
}

/// What becomes of a reference to a variable that is not set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unset {
    #[default]
    Kept,
    Empty,
    Error,
}

/// Where a pass looks up variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum VariableSource {
    #[default]
    Agent,
    /// Only what the filter lets through.
    Passed,
    /// Only the entry's own variables.
    Entry,
    /// The entry's own variables, and then what the filter lets through.
    Server,
}

/// How an agent starts a stdio server.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProcessFacts {
    /// Files that add to the agent's own environment.
    pub env_sources: Fact<Vec<EnvSource>>,
    /// Which of the agent's variables a server gets. The first rule that applies decides, and with none it is kept.
    pub filter: Fact<Vec<Filter>>,
    /// Whether names are upper-cased before they are matched.
    pub ignores_case: bool,
    /// Variables that the agent sets for itself, so that references see them and the filter applies.
    pub sets: Fact<BTreeMap<String, String>>,
    /// Those that it sets for each server.
    pub adds: Fact<BTreeMap<String, String>>,
    /// For one of those, a variable of its own that keeps it from being added.
    pub adds_unless: Fact<BTreeMap<String, String>>,
    /// Names that the agent drops from an entry's own variables.
    pub refuses: Fact<Patterns>,
    /// Whether an inherited variable beats the entry's.
    pub inherited_wins: Fact<bool>,
    /// The folders of the agent's `PATH`, with `{terminal}`, `{login}` (a login shell's) and `{desktop}` (the
    /// system's). It is the terminal's if left out.
    pub path: Option<Fact<Texts>>,
    /// Those folders of `path` that the agent has been seen with only now and then.
    pub unsure_path: Vec<String>,
    /// Where it also looks for `node`, `npm` and `npx`.
    pub node_folders: Fact<Texts>,
    /// Whether it puts the command's folder at the front of a `PATH` that lacks it.
    pub adds_command_folder: Fact<bool>,
    /// Whether it looks for the command on its own `PATH`, whatever the entry's is.
    pub searches_own_path: Fact<bool>,
    /// Whether a relative command must be found from its own folder too, and not only from the entry's `cwd`.
    pub searches_own_folder: Fact<bool>,
    /// Whether the entry's `PATH` goes after the inherited one, rather than replacing it.
    pub appends_path: Fact<bool>,
    /// Candidates for the folder that a server starts in.
    pub folder: Fact<Texts>,
    pub ignores_missing_cwd: Fact<bool>,
    /// Whether an empty `cwd` is a folder that does not exist, rather than the usual one.
    pub fails_on_empty_cwd: Fact<bool>,
    /// Whether `command` may be a whole command line.
    pub splits_command: Fact<bool>,
    /// Whether it splits `command` even where that is the path of a program.
    pub always_splits_command: Fact<bool>,
    /// Whether a script with no `#!` line is handed to `sh`.
    pub falls_back_to_sh: Fact<bool>,
    pub on_windows: Fact<Wrapping>,
    /// The agent never reads stderr, so a server that writes more than this many bytes blocks.
    pub stderr_capacity: Option<Fact<usize>>,
}

/// A file from which an agent takes variables for itself.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EnvSource {
    /// The first that exists is read. A relative one is a project's, and counts only in a trusted folder.
    pub file: Texts,
    /// Whether relative files are also looked for above the start folder.
    pub upwards: bool,
    /// The key that holds the variables; with none it is a dotenv file.
    pub key: Option<String>,
    /// Whether its values replace those that the agent has from the shell.
    pub beats_shell: bool,
    /// Names that the agent does not take from it.
    pub except: Patterns,
}

/// One rule on which of its variables an agent passes to a server.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    pub keep: Patterns,
    pub drop: Patterns,
    /// Regular expressions, matched in any case.
    pub drop_values: Vec<String>,
    /// What it keeps are paths: each is made absolute, and gives way to the entry's variable in any case of its name.
    pub keeps_paths: bool,
    /// May use `{variable}`.
    pub when: Option<Condition>,
    /// Limits the rule to Windows, or to the others.
    pub windows: Option<bool>,
}
