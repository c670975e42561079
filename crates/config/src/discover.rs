//! Decides which files to read, and as which agent.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::places::wildcard;
use crate::profile::{Layer, Scope};
use crate::records::follow;
use crate::visit::{Focus, Visit};
use crate::walk::{has_mcp_name, project_files, scan, scan_roots};
use crate::{Disk, Entry, Host, Permits, Places, Profile, Reading, Unreadable};

/// Files that are configs wherever they lie.
const CONFIG_NAMES: [&str; 3] = ["mcp.json", ".mcp.json", "claude_desktop_config.json"];

#[derive(Default)]
pub struct Inventory {
    pub readings: Vec<Reading>,
    /// Named paths that do not exist.
    pub missing: Vec<PathBuf>,
    /// Folders with too many files to look through.
    pub cut_short: Vec<PathBuf>,
}

impl Inventory {
    /// With nothing named: the user's files of every agent, the current project, and the scan. `agent` leaves the
    /// others out, and reads a named file as that agent whatever its place.
    pub fn discover(
        host: &Arc<Host>,
        permits: Permits,
        agent: Option<&'static Profile>,
        disk: &Disk,
    ) -> Self {
        let here = Places::new(host, Profile::generic(), &host.cwd);
        let mut search = Search {
            here,
            permits: Arc::new(permits),
            disk,
            known: HashSet::new(),
            read: HashSet::new(),
            inventory: Self::default(),
        };
        for path in search.permits.named.clone() {
            if path.is_dir() {
                search.walk(&path, usize::MAX);
            } else if !disk.read(&path).exists() {
                search.inventory.missing.push(path);
            } else if !search.identify(&path, agent) {
                search.read_loose(path, agent.unwrap_or(Profile::generic()), false);
            }
        }
        if search.permits.named.is_empty() {
            search.read_all();
        }
        search
            .inventory
            .readings
            .retain(|reading| agent.is_none_or(|agent| agent == reading.agent));
        search.inventory
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.readings.iter().flat_map(|reading| &reading.entries)
    }
}

/// The file in which each agent keeps the user's servers: one that exists, or else the first that it documents.
pub fn user_file(places: &Places) -> Option<(PathBuf, &'static Layer)> {
    let layers = places.agent.files.iter().rev().filter(|layer| {
        layer.scope == Scope::User
            && !layer.borrowed
            && !layer.never_read
            && layer.adapter.is_none()
    });
    let files: Vec<(PathBuf, &Layer)> = layers
        .flat_map(|layer| {
            layer
                .path
                .iter()
                .flat_map(|path| places.glob(&places.start, path))
                .map(move |(path, _)| (path, layer))
        })
        .collect();
    files
        .iter()
        .find(|(path, _)| path.is_file())
        .or(files.first())
        .cloned()
}

/// An agent, a file, the keys that it reads there, and the project that they are for.
type ReadingKey = (&'static str, PathBuf, &'static [String], Option<Arc<Path>>);

struct Search<'a> {
    here: Places,
    permits: Arc<Permits>,
    disk: &'a Disk,
    /// Real paths, so that a link to a file does not bring it up twice.
    known: HashSet<PathBuf>,
    read: HashSet<ReadingKey>,
    inventory: Inventory,
}

impl Search<'_> {
    fn read_all(&mut self) {
        for agent in Profile::all() {
            let places = self.here.for_agent(agent);
            self.known.extend(
                agent
                    .not_scanned
                    .iter()
                    .filter_map(|path| Some(real_path(&places.path(path)?))),
            );
            self.visit(places, Focus::Everything);
            for project in self.other_projects(agent) {
                self.visit(Places::new(&self.here.host, agent, &project), Focus::Local);
            }
            for project in &Arc::clone(&self.here.host).projects {
                self.visit(Places::new(&self.here.host, agent, project), Focus::Project);
            }
        }
        // The home folder is no project, and holds folders that are none of our business.
        let Host { home, cwd, .. } = &*Arc::clone(&self.here.host);
        self.walk(cwd, if home.starts_with(cwd) { 1 } else { usize::MAX });
        let scanned = self.disk.listing(Path::new(""), || {
            scan(&scan_roots(&self.here), |path| self.known.contains(path))
        });
        if scanned.is_cut_short {
            self.inventory.cut_short.push(home.clone());
        }
        for path in scanned.files {
            if !self.is_known(&path) {
                self.read_loose(path, Profile::generic(), true);
            }
        }
    }

    /// The projects for which an agent's user file holds servers.
    fn other_projects(&self, agent: &'static Profile) -> Vec<PathBuf> {
        let places = self.here.for_agent(agent);
        let mut projects = Vec::new();
        for layer in agent
            .files
            .iter()
            .filter(|layer| layer.scope == Scope::Local)
        {
            let keys: Vec<&str> = layer.server_keys(agent)[0]
                .split('/')
                .map(|key| if key.ends_with("project}") { "*" } else { key })
                .collect();
            for file in layer
                .path
                .iter()
                .filter_map(|path| places.path(path))
                .map(|path| self.disk.read(&path))
            {
                let containers = file
                    .root()
                    .map(|root| follow(root, &keys, &places))
                    .unwrap_or_default();
                projects.extend(
                    containers
                        .into_iter()
                        .filter(|(node, ..)| !node.members().is_empty())
                        .filter_map(|(.., mut matches)| matches.pop())
                        .map(PathBuf::from),
                );
            }
        }
        let here = places.project.to_string_lossy();
        projects.retain(|project| {
            !places
                .host
                .platform
                .is_same_path(&project.to_string_lossy(), &here)
                && project.is_dir()
        });
        projects
    }

    fn walk(&mut self, folder: &Path, depth: usize) {
        let layers = Profile::all()
            .iter()
            .flat_map(|agent| &agent.files)
            .filter(|layer| layer.folders_from.is_none());
        let is_named = !self.permits.named.is_empty();
        let patterns: Vec<&str> = layers
            .filter(|layer| is_named || layer.scope == Scope::Project)
            .flat_map(|layer| layer.path.iter())
            .map(String::as_str)
            .collect();
        let (wild, plain): (Vec<&str>, Vec<&str>) = patterns.into_iter().partition(|pattern| {
            pattern
                .rsplit('/')
                .next()
                .is_some_and(|name| name.contains('*'))
        });
        let names: HashSet<&str> = plain
            .iter()
            .filter_map(|pattern| pattern.rsplit('/').next())
            .chain(CONFIG_NAMES)
            .collect();
        let is_wanted = |path: &Path| {
            path.file_name()
                .and_then(|name| name.to_str())
                .is_some_and(|name| names.contains(name))
                || wild.iter().any(|pattern| base_of(path, pattern).is_some())
        };
        let listing = self
            .disk
            .listing(folder, || project_files(folder, depth, is_wanted));
        if listing.is_cut_short {
            self.inventory.cut_short.push(folder.into());
        }
        for path in listing.files {
            if !self.is_known(&path)
                && !self.identify(&path, None)
                && CONFIG_NAMES.iter().any(|name| path.ends_with(name))
            {
                self.read_loose(path, Profile::generic(), false);
            }
        }
    }

    /// Reads a file as each agent that would. Returns whether there is one.
    fn identify(&mut self, path: &Path, wanted: Option<&'static Profile>) -> bool {
        let agents = || {
            Profile::all()
                .iter()
                .filter(|agent| wanted.is_none_or(|wanted| wanted == *agent))
        };
        let may_be_users =
            path.starts_with(&self.here.host.home) || !path.starts_with(&self.here.host.cwd);
        let mut visits: Vec<Places> = Vec::new();
        for places in agents()
            .map(|agent| self.here.for_agent(agent))
            .filter(|_| may_be_users)
        {
            let visit = Visit {
                places: places.clone(),
                focus: Focus::File(path.into()),
                permits: Arc::clone(&self.permits),
            };
            visits.extend(
                visit
                    .sources(self.disk)
                    .iter()
                    .any(|source| source.layer.scope != Scope::Project)
                    .then_some(places),
            );
        }
        if visits.is_empty() {
            for agent in agents() {
                let patterns = agent
                    .files
                    .iter()
                    .filter(|layer| layer.scope == Scope::Project)
                    .flat_map(|layer| layer.path.iter());
                let start = patterns
                    .filter_map(|pattern| base_of(path, pattern))
                    .min_by_key(|start| start.as_os_str().len());
                visits.extend(start.map(|start| Places::new(&self.here.host, agent, start)));
            }
        }
        let mut is_read = false;
        for places in visits {
            let projects = self.other_projects(places.agent);
            let holds_projects = places.agent.files.iter().any(|layer| {
                layer.scope == Scope::Local
                    && layer
                        .path
                        .iter()
                        .any(|own| places.path(own).as_deref() == Some(path))
            });
            is_read |= self.visit(places.clone(), Focus::File(path.into()));
            for project in projects.iter().filter(|_| holds_projects) {
                self.visit(
                    Places::new(&places.host, places.agent, project),
                    Focus::Local,
                );
            }
        }
        is_read
    }

    fn read_loose(&mut self, path: PathBuf, agent: &'static Profile, is_scanned: bool) {
        let folder = path.parent().filter(|folder| {
            is_scanned || folder.starts_with(&self.here.host.cwd) || !self.permits.named.is_empty()
        });
        let places = Places::new(&self.here.host, agent, folder.unwrap_or(&self.here.start));
        self.visit(places, Focus::Loose { path, is_scanned });
    }

    /// Returns whether the agent read anything.
    fn visit(&mut self, places: Places, focus: Focus) -> bool {
        let readings = Arc::new(Visit {
            places,
            focus,
            permits: Arc::clone(&self.permits),
        })
        .read(self.disk);
        let is_read = !readings.is_empty();
        for reading in readings {
            let real = real_path(&reading.file.path);
            let project =
                (reading.layer.scope == Scope::Local).then(|| Arc::clone(&reading.places.project));
            self.known.insert(real.clone());
            if self.is_of_interest(&reading)
                && self.read.insert((
                    &reading.agent.id,
                    real,
                    reading.layer.server_keys(reading.agent),
                    project,
                ))
            {
                self.inventory.readings.push(reading);
            }
        }
        is_read
    }

    fn is_of_interest(&self, reading: &Reading) -> bool {
        let Reading {
            file,
            layer,
            entries,
            ..
        } = reading;
        let is_broken = matches!(file.tree, Err(Unreadable::Syntax(_)));
        let is_past_a_limit = matches!(
            file.tree,
            Err(Unreadable::TooLarge
                | Unreadable::TooManyKeys
                | Unreadable::ServersTooLarge
                | Unreadable::TooComplex)
        );
        if reading.is_scanned {
            // A bare `servers` or `mcp` key proves little in a file that is not named for MCP.
            let is_telling = |entry: &Entry| {
                has_mcp_name(&file.path)
                    || !matches!(entry.place.keys.parent().name(), "servers" | "mcp")
                    || entry.place.keys.0.len() > 2
                    || ["mcp", "stdio"]
                        .iter()
                        .any(|word| file.source(entry.node.span).contains(word))
            };
            entries
                .iter()
                .any(|entry| entry.launch().is_some() && is_telling(entry))
                || ((is_broken || is_past_a_limit) && has_mcp_name(&file.path))
        } else if layer.never_read
            || layer.borrowed
            || layer.adapter.is_some()
            || matches!(layer.scope, Scope::Local | Scope::Plugin)
        {
            !entries.is_empty()
                || (layer.never_read && self.permits.named.contains(&file.path))
                || (is_broken
                    && !layer.borrowed
                    && layer.scope != Scope::Local
                    && file.text.contains("mcp"))
        } else {
            true
        }
    }

    fn is_known(&self, path: &Path) -> bool {
        self.known.contains(&real_path(path))
    }
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// The folder from which a relative pattern leads to `path`.
fn base_of<'a>(path: &'a Path, pattern: &str) -> Option<&'a Path> {
    pattern.rsplit('/').try_fold(path, |rest, part| {
        wildcard(part, rest.file_name()?.to_str()?).and(rest.parent())
    })
}
