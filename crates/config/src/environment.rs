//! The variables that an agent has, and those of them that it passes to its servers.

use std::path::{Path, PathBuf};

use mcptend_launch::{Platform, Variables};
use regex_lite::{Regex, RegexBuilder};

use crate::disk::{Disk, read_text};
use crate::dotenv::{EnvFileFault, read_dotenv};
use crate::entry::fingerprint;
use crate::places::Places;
use crate::profile::{EnvSource, Filter, ProcessFacts};
use crate::syntax::{Document, Node};
use crate::visit::Visit;

/// The variables of one agent in one folder.
pub struct Environment {
    /// The agent's own, from which it fills in references.
    pub agent: Variables,
    /// What a server gets before its entry adds any.
    pub passed: Variables,
    /// The agent's `PATH` depends on a login shell, and none has been asked.
    pub lacks_login_path: bool,
    /// An env file of the agent's own that is in UTF-16, and so gives it nothing.
    pub misread_file: Option<PathBuf>,
    pub project_file: Option<ProjectEnvFile>,
}

/// A project's file of variables that the agent loads unasked. It can make any server load code or send its key
/// elsewhere, so it counts only after `trust`.
pub struct ProjectEnvFile {
    pub path: PathBuf,
    /// It changes with the file.
    pub fingerprint: String,
    pub is_trusted: bool,
}

impl ProjectEnvFile {
    fn at(path: PathBuf, visit: &Visit) -> Self {
        let text = read_text(&path).unwrap_or_default();
        let fingerprint = fingerprint(&[&path.to_string_lossy(), &text]);
        Self {
            is_trusted: visit.permits.trusted.contains(&fingerprint),
            path,
            fingerprint,
        }
    }
}

impl Environment {
    pub(crate) fn of(visit: &Visit, disk: &Disk, is_folder_trusted: bool) -> Self {
        let places = &visit.places;
        let facts = &places.agent.process;
        let host = &places.host;

        let mut agent = host.env.clone();
        agent.extend(facts.sets.iter());
        let mut misread_file = None;
        let mut project_file = None;
        let asks_for_trust = !places.agent.approval.folder.is_empty();
        for source in facts.env_sources.iter() {
            let own = source.find_file(places, disk, is_folder_trusted);
            let mut path = own.clone();
            if !asks_for_trust
                && let Some(found) = source.find_file(places, disk, true)
                && own.as_ref() != Some(&found)
            {
                let file = project_file.insert(ProjectEnvFile::at(found, visit));
                if file.is_trusted {
                    path = Some(file.path.clone());
                }
            }
            let Some(path) = path else {
                continue;
            };
            match source.read(&path, disk) {
                Ok(variables) => source.add(variables, &mut agent, &host.env),
                Err(EnvFileFault::Utf16) => misread_file = Some(path),
                Err(_) => {}
            }
        }

        let mut lacks_login_path = false;
        if let Some(folders) = &facts.path
            && host.platform.desktop_path().is_some()
        {
            agent.set("PATH", search_path(folders, places));
            lacks_login_path =
                host.login_path.is_none() && folders.iter().any(|folder| folder == "{login}");
        }

        Self {
            passed: passed_variables(&agent, places, disk),
            agent,
            lacks_login_path,
            misread_file,
            project_file,
        }
    }
}

impl ProcessFacts {
    /// A name as it is matched against the profile's patterns.
    fn for_matching(&self, name: &str) -> String {
        if self.ignores_case {
            name.to_uppercase()
        } else {
            name.into()
        }
    }

    /// Whether the agent takes this variable for a path.
    pub(crate) fn is_path(&self, name: &str) -> bool {
        self.filter
            .iter()
            .any(|rule| rule.keeps_paths && rule.keep.matches(name))
    }

    /// Whether the agent sets this variable, whatever the entry says.
    pub fn is_agents_own(&self, name: &str) -> bool {
        self.sets.contains_key(name) || self.adds.contains_key(name)
    }

    /// Whether the agent drops this one from an entry's own variables.
    pub fn refuses(&self, name: &str) -> bool {
        self.refuses.matches(&self.for_matching(name))
    }
}

/// Those of the agent's variables that its filter lets through, and those that it adds for each server.
fn passed_variables(agent: &Variables, places: &Places, disk: &Disk) -> Variables {
    let facts = &places.agent.process;
    let platform = places.host.platform;
    let is_windows = platform == Platform::Windows;
    let rules: Vec<FilterRule<'_>> = facts
        .filter
        .iter()
        .filter(|filter| filter.windows.is_none_or(|windows| windows == is_windows))
        .map(FilterRule::compile)
        .collect();

    let mut passed = Vec::new();
    for (name, value) in agent.iter() {
        if !is_kept(&rules, name, value, places, disk) {
            continue;
        }
        if !facts.is_path(name) {
            passed.push((name, value.to_owned()));
        } else if let Some(path) = absolute(value, &places.start) {
            passed.push((name, path));
        }
    }
    for (name, template) in facts.adds.iter() {
        let rival = facts.adds_unless.get(name);
        if rival.is_some_and(|rival| agent.get(rival).is_some()) {
            continue;
        }
        if let Some(value) = places.text(template) {
            passed.push((name, value));
        }
    }
    Variables::on(platform, passed)
}

/// A rule of the agent's filter, with its regular expressions compiled.
struct FilterRule<'a> {
    filter: &'a Filter,
    drop_values: Option<Regex>,
}

impl<'a> FilterRule<'a> {
    fn compile(filter: &'a Filter) -> Self {
        let drop_values = if filter.drop_values.is_empty() {
            None
        } else {
            RegexBuilder::new(&filter.drop_values.join("|"))
                .case_insensitive(true)
                .build()
                .ok()
        };
        Self {
            filter,
            drop_values,
        }
    }

    fn drops(&self, name: &str, value: &str) -> bool {
        let pattern = self.drop_values.as_ref();
        self.filter.drop.matches(name) || pattern.is_some_and(|pattern| pattern.is_match(value))
    }
}

/// The first rule that applies to a variable decides. With none, it is kept.
fn is_kept(
    rules: &[FilterRule<'_>],
    name: &str,
    value: &str,
    places: &Places,
    disk: &Disk,
) -> bool {
    let matched_name = places.agent.process.for_matching(name);
    for rule in rules {
        let keeps = rule.filter.keep.matches(&matched_name);
        if !keeps && !rule.drops(&matched_name, value) {
            continue;
        }
        if let Some(condition) = &rule.filter.when
            && !condition.holds(&places.with("variable", name), disk)
        {
            continue;
        }
        return keeps;
    }
    true
}

/// `None` for an empty path.
fn absolute(path: &str, base: &Path) -> Option<String> {
    if path.is_empty() {
        return None;
    }
    let path = std::path::absolute(base.join(path)).ok()?;
    Some(path.to_string_lossy().into_owned())
}

/// Builds the agent's `PATH` from the folders that its profile lists, with each folder once.
fn search_path(templates: &[String], places: &Places) -> String {
    let host = &places.host;
    let mut parts: Vec<String> = Vec::new();
    for template in templates {
        match template.as_str() {
            "{terminal}" => parts.extend(host.env.get("PATH").map(str::to_owned)),
            "{login}" => parts.extend(host.login_path.clone()),
            "{desktop}" => parts.extend(host.platform.desktop_path().map(str::to_owned)),
            _ => {
                for matched in places.glob(&host.home, template) {
                    parts.push(matched.path.display().to_string());
                }
            }
        }
    }

    let separator = host.platform.path_separator();
    let mut distinct: Vec<&str> = Vec::new();
    for folder in parts.iter().flat_map(|part| part.split(separator)) {
        if !folder.is_empty() && !distinct.contains(&folder) {
            distinct.push(folder);
        }
    }
    distinct.join(separator)
}

impl EnvSource {
    /// The first of its files that exists. A project's files come first, and count only in a trusted folder.
    fn find_file(&self, places: &Places, disk: &Disk, is_folder_trusted: bool) -> Option<PathBuf> {
        let (absolute, relative): (Vec<PathBuf>, Vec<PathBuf>) = self
            .file
            .iter()
            .filter_map(|template| places.text(template))
            .map(PathBuf::from)
            .partition(|file| file.is_absolute());

        let mut candidates = Vec::new();
        if is_folder_trusted {
            let levels = if self.upwards { usize::MAX } else { 1 };
            for folder in places.start.ancestors().take(levels) {
                candidates.extend(relative.iter().map(|file| folder.join(file)));
            }
        }
        candidates.extend(absolute);

        for path in candidates {
            disk.consult(&path);
            if path.is_file() {
                return Some(path);
            }
        }
        None
    }

    fn read(&self, path: &Path, disk: &Disk) -> Result<Vec<(String, String)>, EnvFileFault> {
        match &self.key {
            Some(key) => Ok(variables_under(key, &disk.read(path))),
            None => read_dotenv(path),
        }
    }

    /// Adds to `agent` those of the file's variables that the agent takes.
    fn add(&self, variables: Vec<(String, String)>, agent: &mut Variables, shell: &Variables) {
        for (name, value) in variables {
            let loses_to_shell = shell.has(&name) && !self.beats_shell;
            if !loses_to_shell && !self.except.matches(&name) {
                agent.set(name, value);
            }
        }
    }
}

/// The variables in the map under `key` of a settings file. A value that is no text is taken as its JSON.
fn variables_under(key: &str, file: &Document) -> Vec<(String, String)> {
    let map = file.root().and_then(|root| root.get(key));
    let members = map.map(Node::members).unwrap_or_default();
    members
        .iter()
        .map(|member| (member.key.clone(), member.node.to_text()))
        .collect()
}
