//! Fills in the paths of a profile.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcptend_launch::{Platform, tidy};

use crate::{Host, Profile};

/// An agent as it runs in one folder.
#[derive(Clone)]
pub struct Places {
    pub host: Arc<Host>,
    pub agent: &'static Profile,
    pub start: Arc<Path>,
    /// The git root, or outside git the start folder.
    pub project: Arc<Path>,
    values: Vec<(String, String)>,
}

impl Places {
    pub fn new(host: &Arc<Host>, agent: &'static Profile, start: &Path) -> Self {
        let project = start
            .ancestors()
            .find(|folder| folder.join(".git").exists())
            .unwrap_or(start);
        Self {
            host: Arc::clone(host),
            agent,
            start: start.into(),
            project: project.into(),
            values: Vec::new(),
        }
    }

    pub fn for_agent(&self, agent: &'static Profile) -> Self {
        Self {
            agent,
            values: Vec::new(),
            ..self.clone()
        }
    }

    pub fn with(&self, name: &str, value: impl Into<String>) -> Self {
        let mut places = self.clone();
        places.values.push((name.into(), value.into()));
        places
    }

    /// Numbers what wildcards matched. A plugin's id, `name@market`, also gives `{plugin}`.
    pub(crate) fn with_matches(&self, matches: &[String]) -> Self {
        let numbered = matches
            .iter()
            .enumerate()
            .fold(self.clone(), |places, (index, matched)| {
                places.with(&(index + 1).to_string(), matched)
            });
        match matches.first().and_then(|id| id.split('@').next()) {
            Some(plugin) => numbered.with("plugin", plugin),
            None => numbered,
        }
    }

    /// `None` if it is for another platform, or names something that is not set.
    pub fn text(&self, template: &str) -> Option<String> {
        let template = match template.split_once(':') {
            Some(("unix", rest)) => (self.host.platform != Platform::Windows).then_some(rest)?,
            Some((platform @ ("linux" | "macos" | "windows"), rest)) => {
                (platform == self.host.platform.id()).then_some(rest)?
            }
            _ => template,
        };
        let (first, mut rest) = template.split_at(template.find('/').unwrap_or(template.len()));
        let mut text = match first.strip_prefix('$') {
            Some(variable) => self
                .host
                .env
                .get(variable)
                .filter(|value| !value.is_empty())?
                .to_owned(),
            None if first == "~" => self.host.home.to_string_lossy().into_owned(),
            None => {
                rest = template;
                String::new()
            }
        };
        while let Some((before, name, after)) = rest.split_once('{').and_then(|(before, rest)| {
            rest.split_once('}')
                .map(|(name, after)| (before, name, after))
        }) {
            text = text + before + &self.value(name)?;
            rest = after;
        }
        Some(text + rest)
    }

    fn value(&self, name: &str) -> Option<String> {
        if let Some((_, value)) = self.values.iter().rfind(|(known, _)| known == name) {
            return Some(value.clone());
        }
        Some(match name.split_once(':') {
            Some(("lower", name)) => self.value(name)?.to_lowercase(),
            Some(("slug", name)) => self
                .value(name)?
                .replace(|c: char| !c.is_ascii_alphanumeric(), "-"),
            Some(("slashed", name)) => self.slashed(&self.value(name)?),
            Some(("base", name)) => Path::new(&self.value(name)?)
                .file_name()?
                .to_string_lossy()
                .into_owned(),
            _ if name == "start" => self.start.to_string_lossy().into_owned(),
            _ if name == "project" => self.project.to_string_lossy().into_owned(),
            _ => self
                .agent
                .folders
                .get(name)?
                .iter()
                .find_map(|candidate| self.text(candidate))?,
        })
    }

    pub(crate) fn slashed(&self, path: &str) -> String {
        if self.host.platform == Platform::Windows {
            path.replace('\\', "/")
        } else {
            path.into()
        }
    }

    pub fn path(&self, template: &str) -> Option<PathBuf> {
        Some(tidy(self.start.join(self.text(template)?)))
    }

    /// The paths that a template names, relative to `base`, each with what its wildcards matched. Those without
    /// wildcards need not exist.
    pub(crate) fn glob(&self, base: &Path, template: &str) -> Vec<(PathBuf, Vec<String>)> {
        let Some(pattern) = self.text(template) else {
            return Vec::new();
        };
        if !template.contains('*') {
            return vec![(tidy(base.join(pattern)), Vec::new())];
        }
        let step = |found: Vec<(PathBuf, Vec<String>)>, part: &std::ffi::OsStr| {
            let descend = |(folder, matches): (PathBuf, Vec<String>)| match part
                .to_str()
                .filter(|part| part.contains('*'))
            {
                None => vec![(folder.join(part), matches)],
                Some(pattern) => {
                    let mut names: Vec<String> = fs::read_dir(&folder)
                        .into_iter()
                        .flatten()
                        .flatten()
                        .filter_map(|entry| entry.file_name().into_string().ok())
                        .collect();
                    names.sort();
                    names
                        .iter()
                        .filter_map(|name| {
                            Some((
                                folder.join(name),
                                [&matches[..], &[wildcard(pattern, name)?.into()]].concat(),
                            ))
                        })
                        .collect()
                }
            };
            found.into_iter().flat_map(descend).collect()
        };
        Path::new(&pattern)
            .iter()
            .fold(vec![(base.into(), Vec::new())], step)
    }

    /// As [`Places::glob`], from the start folder.
    pub fn paths(&self, template: &str) -> Vec<PathBuf> {
        self.glob(&self.start, template)
            .into_iter()
            .map(|(path, _)| path)
            .collect()
    }

    pub fn is_installed(&self) -> bool {
        self.agent
            .installed
            .iter()
            .filter_map(|template| self.path(template))
            .any(|path| path.exists())
    }
}

/// What the one `*` of a pattern matches in a name.
pub fn wildcard<'a>(pattern: &str, name: &'a str) -> Option<&'a str> {
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == name).then_some(""),
    }
}
