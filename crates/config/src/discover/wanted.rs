//! Tells by its path whether a file in a folder may be some agent's config.

use std::collections::HashSet;
use std::path::Path;

use crate::glob::wildcard;
use crate::profile::{Layer, Profile};

/// Files that are configs wherever they lie.
const CONFIG_NAMES: [&str; 3] = ["mcp.json", ".mcp.json", "claude_desktop_config.json"];

/// The files that a walk through a folder picks up.
pub(super) struct WantedFiles {
    names: HashSet<&'static str>,
    /// Paths with a wildcard in the file's name. A name such as `*.json` says too little, so the folders count too.
    patterns: Vec<&'static str>,
}

impl WantedFiles {
    /// The files of every agent's layers for which `is_included` holds, and those with a common config name.
    pub fn of_layers(is_included: impl Fn(&Layer) -> bool) -> Self {
        let templates = Profile::all()
            .iter()
            .flat_map(|agent| &agent.files)
            .filter(|layer| layer.folders_from.is_none() && is_included(layer))
            .flat_map(|layer| layer.path.iter());
        let mut names = HashSet::from(CONFIG_NAMES);
        let mut patterns = Vec::new();
        for template in templates {
            let name = template.rsplit('/').next().unwrap_or(template);
            if name.contains('*') {
                patterns.push(template.as_str());
            } else {
                names.insert(name);
            }
        }
        Self { names, patterns }
    }

    pub fn contains(&self, path: &Path) -> bool {
        let name = path.file_name().and_then(|name| name.to_str());
        if name.is_some_and(|name| self.names.contains(name)) {
            return true;
        }
        self.patterns
            .iter()
            .any(|pattern| base_of(path, pattern).is_some())
    }
}

pub(super) fn has_config_name(path: &Path) -> bool {
    CONFIG_NAMES.iter().any(|name| path.ends_with(name))
}

/// The folder from which a relative pattern leads to `path`: `/a` for `/a/.cursor/mcp.json` and `.cursor/*.json`.
pub(super) fn base_of<'a>(path: &'a Path, pattern: &str) -> Option<&'a Path> {
    let mut base = path;
    for part in pattern.rsplit('/') {
        let name = base.file_name()?.to_str()?;
        wildcard(part, name)?;
        base = base.parent()?;
    }
    Some(base)
}
