//! Servers that a user's file keeps for single projects, as Claude Code's does under `projects`.

use std::path::{Path, PathBuf};

use crate::disk::Disk;
use crate::key_path::follow;
use crate::places::Places;
use crate::profile::{Layer, Profile, Scope};

/// Whether the agent keeps servers for single projects in this file.
pub(super) fn holds_projects(path: &Path, places: &Places) -> bool {
    local_layers(places.agent)
        .flat_map(|layer| layer.path.iter())
        .any(|template| places.path(template).as_deref() == Some(path))
}

/// The existing folders, other than the current project, for which the agent's user file holds servers.
pub(super) fn other_projects(places: &Places, disk: &Disk) -> Vec<PathBuf> {
    let platform = places.host.platform;
    let current = places.project.to_string_lossy();
    local_layers(places.agent)
        .flat_map(|layer| projects_with_servers(layer, places, disk))
        .filter(|project| !platform.is_same_path(project, &current))
        .map(PathBuf::from)
        .filter(|project| project.is_dir())
        .collect()
}

fn local_layers(agent: &'static Profile) -> impl Iterator<Item = &'static Layer> {
    agent
        .files
        .iter()
        .filter(|layer| layer.scope == Scope::Local)
}

fn projects_with_servers(layer: &'static Layer, places: &Places, disk: &Disk) -> Vec<String> {
    // With `*` for the project's key, the path leads to the servers of every project.
    let keys: Vec<&str> = layer.server_keys(places.agent)[0]
        .split('/')
        .map(|key| if key.ends_with("project}") { "*" } else { key })
        .collect();
    let paths = layer.path.iter().filter_map(|path| places.path(path));
    let mut projects = Vec::new();
    for path in paths {
        let file = disk.read(&path);
        let Some(root) = file.root() else {
            continue;
        };
        for mut servers in follow(root, &keys, places) {
            if !servers.node.members().is_empty() {
                projects.extend(servers.captures.pop());
            }
        }
    }
    projects
}
