//! The variables that an agent has, and those of them that it passes to its servers.

use std::path::{Path, PathBuf};

use mcptend_launch::{Platform, Variables};
use regex_lite::{Regex, RegexBuilder};

use crate::disk::{TEXT_LIMIT, read_bytes};
use crate::profile::{EnvSource, Filter, ProcessFacts};
use crate::syntax::is_utf16;
use crate::{Disk, Node, Places, Unreadable};

pub struct Environment {
    pub agent: Variables,
    pub passed: Variables,
    /// The agent's `PATH` depends on a login shell, and none has been asked.
    pub lacks_login_path: bool,
    /// An env file of the agent's own that is in UTF-16, and so gives it nothing.
    pub misread_file: Option<PathBuf>,
}

impl Environment {
    pub(crate) fn of(places: &Places, disk: &Disk, is_folder_trusted: bool) -> Self {
        let (facts, host) = (&places.agent.process, &places.host);
        let mut agent = host.env.clone();
        agent.extend(facts.sets.iter());
        let mut misread_file = None;
        for source in facts.env_sources.iter() {
            let is_taken = |name: &str| {
                !source.except.matches(name) && (source.beats_shell || !host.env.has(name))
            };
            match source.read(places, disk, is_folder_trusted) {
                Ok(variables) => {
                    agent.extend(variables.into_iter().filter(|(name, _)| is_taken(name)))
                }
                Err(path) => misread_file = Some(path),
            }
        }
        let folders = facts
            .path
            .as_ref()
            .filter(|_| host.platform.desktop_path().is_some())
            .map(|path| &path.value[..]);
        if let Some(folders) = folders {
            agent.set("PATH", search_path(folders, places));
        }
        let rules: Vec<(&Filter, Option<Regex>)> = facts
            .filter
            .iter()
            .filter(|rule| {
                rule.windows
                    .is_none_or(|windows| windows == (host.platform == Platform::Windows))
            })
            .map(|rule| (rule, rule.value_pattern()))
            .collect();
        let is_passed = |&(name, value): &(&str, &str)| {
            let matched = facts.spelling(name);
            let decide = |(rule, values): &(&Filter, Option<Regex>)| {
                let is_kept = rule.keep.matches(&matched);
                let applies = is_kept
                    || rule.drop.matches(&matched)
                    || values.as_ref().is_some_and(|values| values.is_match(value));
                (applies
                    && rule
                        .when
                        .as_ref()
                        .is_none_or(|when| when.holds(&places.with("variable", name), disk)))
                .then_some(is_kept)
            };
            rules.iter().find_map(decide).unwrap_or(true)
        };
        let as_passed = |(name, value): (&str, &str)| {
            let value = if facts.is_path(name) {
                absolute(value, &places.start)?
            } else {
                value.into()
            };
            Some((name.to_owned(), value))
        };
        let mut passed = Variables::on(
            host.platform,
            agent.iter().filter(is_passed).filter_map(as_passed),
        );
        passed.extend(
            facts
                .adds
                .iter()
                .filter_map(|(name, value)| Some((name, places.text(value)?))),
        );
        let lacks_login_path = host.login_path.is_none()
            && folders.is_some_and(|folders| folders.iter().any(|folder| folder == "{login}"));
        Self {
            agent,
            passed,
            lacks_login_path,
            misread_file,
        }
    }
}

impl ProcessFacts {
    fn spelling(&self, name: &str) -> String {
        if self.ignores_case {
            name.to_uppercase()
        } else {
            name.into()
        }
    }

    pub(crate) fn is_path(&self, name: &str) -> bool {
        self.filter
            .iter()
            .any(|rule| rule.keeps_paths && rule.keep.matches(name))
    }

    /// Whether the agent sets this variable, whatever the entry says.
    pub fn is_agents_own(&self, name: &str) -> bool {
        self.sets.contains_key(name) || self.adds.contains_key(name)
    }

    pub fn refuses(&self, name: &str) -> bool {
        self.refuses.matches(&self.spelling(name))
    }
}

impl Filter {
    fn value_pattern(&self) -> Option<Regex> {
        (!self.drop_values.is_empty()).then(|| {
            RegexBuilder::new(&self.drop_values.join("|"))
                .case_insensitive(true)
                .build()
                .ok()
        })?
    }
}

/// `None` for an empty path.
fn absolute(path: &str, base: &Path) -> Option<String> {
    let path = std::path::absolute(base.join(path))
        .ok()
        .filter(|_| !path.is_empty())?;
    Some(path.to_string_lossy().into_owned())
}

fn search_path(folders: &[String], places: &Places) -> String {
    let host = &places.host;
    let expand = |folder: &String| -> Vec<String> {
        match folder.as_str() {
            "{terminal}" => host
                .env
                .get("PATH")
                .into_iter()
                .map(str::to_owned)
                .collect(),
            "{login}" => host.login_path.iter().cloned().collect(),
            "{desktop}" => host
                .platform
                .desktop_path()
                .into_iter()
                .map(str::to_owned)
                .collect(),
            template => places
                .glob(&host.home, template)
                .into_iter()
                .map(|(path, _)| path.display().to_string())
                .collect(),
        }
    };
    let separator = host.platform.path_separator();
    let mut distinct: Vec<String> = Vec::new();
    for folder in folders
        .iter()
        .flat_map(expand)
        .collect::<Vec<_>>()
        .join(separator)
        .split(separator)
    {
        if !folder.is_empty() && !distinct.iter().any(|known| known == folder) {
            distinct.push(folder.into());
        }
    }
    distinct.join(separator)
}

impl EnvSource {
    /// The error is the path of a file in UTF-16.
    fn read(
        &self,
        places: &Places,
        disk: &Disk,
        is_folder_trusted: bool,
    ) -> Result<Vec<(String, String)>, PathBuf> {
        let (fixed, relative): (Vec<PathBuf>, Vec<PathBuf>) = self
            .file
            .iter()
            .filter_map(|file| places.text(file))
            .map(PathBuf::from)
            .partition(|file| file.is_absolute());
        let folders = places
            .start
            .ancestors()
            .take(if self.upwards { usize::MAX } else { 1 })
            .filter(|_| is_folder_trusted);
        let in_project = folders.flat_map(|folder| relative.iter().map(|file| folder.join(file)));
        let mut candidates = in_project.chain(fixed).inspect(|path| disk.consult(path));
        let Some(path) = candidates.find(|path| path.is_file()) else {
            return Ok(Vec::new());
        };
        let Some(key) = &self.key else {
            return match read_dotenv(&path) {
                Err(EnvFileFault::Utf16) => Err(path),
                read => Ok(read.unwrap_or_default()),
            };
        };
        let file = disk.read(&path);
        let members = file
            .root()
            .and_then(|root| root.get(key))
            .map(Node::members)
            .unwrap_or_default();
        let variable = |member: &crate::Member| {
            let value = match member.node.text() {
                Some(text) => text.into(),
                None => member.node.to_json().to_string(),
            };
            (member.key.clone(), value)
        };
        Ok(members.iter().map(variable).collect())
    }
}

/// Why an env file gives us no values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EnvFileFault {
    Missing,
    /// As a password manager serves one. To read it would block, or use up what is meant for the agent.
    Pipe,
    /// PowerShell's `>` writes that, and agents read UTF-8.
    Utf16,
    Unreadable(String),
}

pub(crate) fn read_dotenv(path: &Path) -> Result<Vec<(String, String)>, EnvFileFault> {
    match read_bytes(path, TEXT_LIMIT) {
        Ok(bytes) if is_utf16(&bytes) => Err(EnvFileFault::Utf16),
        Ok(bytes) => Ok(parse_dotenv(
            String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'),
        )),
        Err(Unreadable::Missing) => Err(EnvFileFault::Missing),
        Err(Unreadable::NotAFile) if !path.is_dir() => Err(EnvFileFault::Pipe),
        Err(Unreadable::NotAFile) => Err(EnvFileFault::Unreadable("it is a folder".into())),
        Err(Unreadable::Inaccessible(reason)) => Err(EnvFileFault::Unreadable(reason)),
        Err(_) => Err(EnvFileFault::Unreadable(format!(
            "it is over {} MiB",
            TEXT_LIMIT >> 20
        ))),
    }
}

/// Reads as Node's dotenv does: no substitution, and an unquoted value runs to the end of its line or to a comment.
fn parse_dotenv(text: &str) -> Vec<(String, String)> {
    let assignment =
        Regex::new(r#"(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"((?:\\"|[^"])*)"|'([^']*)'|([^#\r\n]*))"#)
            .expect("the pattern is valid");
    let variable = |found: regex_lite::Captures<'_>| {
        let value = match (found.get(2), found.get(3)) {
            (Some(double), _) => double.as_str().replace("\\n", "\n"),
            (_, Some(single)) => single.as_str().into(),
            _ => found[4].trim().into(),
        };
        (found[1].to_owned(), value)
    };
    assignment.captures_iter(text).map(variable).collect()
}
