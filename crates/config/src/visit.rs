//! Reads files as one agent does when it runs in one folder: which layers count, which entry wins, what may start.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use crate::container::{Contents, Found, ServersTooLarge, contents};
use crate::profile::{Kind, Layer, Role, Scope, Search};
use crate::records::any_holds;
use crate::resolve::resolve;
use crate::walk::scan_label;
use crate::{
    Disk, Document, Entry, EnvFileFault, Environment, Format, Hold, Keys, Misfit, Node, Outcome,
    Places, Profile, Rival, Spec, Unreadable, adapters,
};

/// The layer of a file that no profile names.
static LOOSE: LazyLock<Layer> = LazyLock::new(|| Layer {
    scope: Scope::Project,
    ..Layer::default()
});

/// What the user has allowed to start, beyond their own files.
#[derive(Default)]
pub struct Permits {
    /// Files and folders named on the command line.
    pub named: Vec<PathBuf>,
    /// Fingerprints of entries.
    pub trusted: BTreeSet<String>,
}

pub(crate) struct Visit {
    pub places: Places,
    pub focus: Focus,
    pub permits: Arc<Permits>,
}

pub(crate) enum Focus {
    Everything,
    File(PathBuf),
    /// What the user's files hold for the start folder alone.
    Local,
    /// The project's own files.
    Project,
    Loose {
        path: PathBuf,
        is_scanned: bool,
    },
}

/// One file, as one agent reads it.
#[derive(Clone)]
pub struct Reading {
    pub agent: &'static Profile,
    /// What lists call the reader: the agent's name, with any profile; for no known agent, the folder or the file.
    pub label: Arc<str>,
    pub layer: &'static Layer,
    pub file: Arc<Document>,
    pub places: Places,
    /// The maps that hold its servers.
    pub containers: Vec<Keys>,
    pub misfit: Option<Misfit>,
    pub entries: Vec<Entry>,
    /// The file holds nothing for the agent unless the user approves or trusts it.
    pub is_dormant: bool,
    pub is_scanned: bool,
}

pub(crate) struct Source {
    pub path: PathBuf,
    pub layer: &'static Layer,
    places: Places,
}

impl Visit {
    pub fn is_scan(&self) -> bool {
        matches!(
            self.focus,
            Focus::Loose {
                is_scanned: true,
                ..
            }
        )
    }

    pub fn read(self: &Arc<Self>, disk: &Disk) -> Vec<Reading> {
        let (agent, approval) = (self.places.agent, &self.places.agent.approval);
        let is_folder_trusted = LazyCell::new(|| any_holds(&approval.folder, &self.places, disk));
        let asks = LazyCell::new(|| {
            !approval.folder.is_empty() && !any_holds(&approval.waived, &self.places, disk)
        });
        let environment =
            LazyCell::new(|| Arc::new(Environment::of(&self.places, disk, *is_folder_trusted)));
        let mut readings: Vec<Reading> = Vec::new();
        let mut stack = Stack::default();
        for Source {
            path,
            layer,
            places,
        } in self.sources(disk)
        {
            let mut file = disk.read_as(&path, layer.format.unwrap_or_else(|| Format::of(&path)));
            if !file.exists() {
                continue;
            }
            let places = places.with("dir", path.parent().unwrap_or(&path).to_string_lossy());
            let Contents {
                entries: found,
                containers,
                misfit,
            } = contents_of(&file, layer, &places, disk).unwrap_or_else(|ServersTooLarge| {
                let fault = Err(Unreadable::ServersTooLarge);
                file = Arc::new(Document::without_text(&path, file.format, fault));
                Contents::default()
            });
            let is_projects = layer.scope == Scope::Project;
            if layer.exclusive {
                let rival = Rival {
                    path: path.clone(),
                    scope: layer.scope,
                    line: 1,
                };
                readings
                    .iter_mut()
                    .flat_map(|reading| &mut reading.entries)
                    .for_each(|entry| entry.hold = Some(Hold::Hidden(rival.clone())));
            }
            let is_dormant = is_projects && *asks && !*is_folder_trusted;
            let mut reading = Reading {
                agent,
                label: self.label(&path, layer, &places).into(),
                layer,
                file,
                places,
                containers,
                misfit,
                entries: Vec::new(),
                is_dormant,
                is_scanned: self.is_scan(),
            };
            for mut found in found {
                let inherits_unpermitted = stack.merge(&mut found, agent);
                let mut entry = self.entry(found, &reading, &environment, disk);
                let is_approved = *is_folder_trusted
                    && (approval.server.is_empty()
                        || any_holds(&approval.server, &entry.places, disk));
                entry.awaits_approval = *asks
                    && if is_projects {
                        !is_approved
                    } else {
                        *approval.covers_user_servers && !*is_folder_trusted
                    };
                let is_named = self
                    .permits
                    .named
                    .iter()
                    .any(|named| path.starts_with(named));
                let is_granted = layer.service.is_none()
                    && !inherits_unpermitted
                    && (!is_projects || is_named || (is_approved && !self.is_scan()));
                let is_permitted =
                    is_granted || self.permits.trusted.contains(&entry.fingerprint());
                entry.hold = entry.hold.or((!is_permitted).then_some(Hold::Untrusted));
                // Switching an inherited server off starts nothing, so it needs no trust.
                let switches_off = *agent.merges_entries
                    && entry.spec.is_off
                    && !any_holds(&layer.off_when, &entry.places, disk);
                let position = (readings.len(), reading.entries.len());
                stack.push(
                    &mut entry,
                    is_permitted,
                    switches_off,
                    position,
                    &mut readings,
                );
                reading.entries.push(entry);
            }
            readings.push(reading);
        }
        readings.retain(|reading| match &self.focus {
            Focus::File(path) => reading.file.path == *path,
            Focus::Local => reading.layer.scope == Scope::Local,
            Focus::Project => reading.layer.scope == Scope::Project,
            Focus::Everything | Focus::Loose { .. } => true,
        });
        readings
    }

    fn label(&self, path: &Path, layer: &Layer, places: &Places) -> String {
        if self.is_scan() {
            scan_label(path, places)
        } else if places.agent.is_generic() {
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into()
        } else {
            layer
                .label
                .as_ref()
                .and_then(|label| places.text(label))
                .unwrap_or_else(|| places.agent.name.clone())
        }
    }

    fn entry(
        self: &Arc<Self>,
        found: Found,
        reading: &Reading,
        environment: &Arc<Environment>,
        disk: &Disk,
    ) -> Entry {
        let Reading {
            agent, layer, file, ..
        } = reading;
        let Found {
            name,
            place,
            node,
            is_misplaced,
        } = found;
        let name = layer
            .name
            .as_ref()
            .and_then(|template| reading.places.with("name", &name).text(template))
            .unwrap_or(name);
        let places = reading.places.with("name", &name);
        let spec = Spec::read(&node, &place.keys, layer.schema(agent, is_misplaced));
        let resolved = resolve(&spec, file, layer, &places, environment, disk);
        let is_off = spec.is_off
            || any_holds(&agent.off, &places, disk)
            || any_holds(&layer.off_when, &places, disk)
            || !(layer.on_when.is_empty() || any_holds(&layer.on_when, &places, disk));
        let held = resolved
            .references
            .iter()
            .find(|reference| reference.outcome == Outcome::Held)
            .map(|reference| reference.text.as_str());
        let held = held.or_else(|| spec.field(Role::Held).and_then(|field| field.node.text()));
        let held = held.or_else(|| {
            spec.stored_env
                .iter()
                .map(|name| name.text.as_str())
                .find(|name| !environment.agent.has(name))
        });
        let held = match &resolved.env_file_fault {
            Some((_, EnvFileFault::Pipe)) => {
                held.or(Some("what the pipe in its env file delivers"))
            }
            _ => held,
        };
        let is_socket = spec.url.as_ref().is_some_and(|url| {
            ["unix:", "pipe:"]
                .iter()
                .any(|scheme| url.text.starts_with(scheme))
        });
        let hold = match spec.kind {
            _ if is_misplaced => Some(Hold::Misplaced),
            _ if is_off => Some(Hold::Off),
            Some(Kind::BuiltIn) => Some(Hold::BuiltIn),
            kind if kind == Some(Kind::Unprobed) || is_socket => Some(Hold::Unprobed),
            _ => held.map(|value| Hold::NeedsValue(value.into())),
        };
        let (file, environment, visit) =
            (Arc::clone(file), Arc::clone(environment), Arc::clone(self));
        Entry {
            name,
            agent,
            label: Arc::clone(&reading.label),
            layer,
            file,
            place,
            node,
            spec,
            resolved,
            hold,
            hides: None,
            awaits_approval: false,
            environment,
            places,
            visit,
        }
    }

    /// The files that may count, weakest first.
    pub fn sources(&self, disk: &Disk) -> Vec<Source> {
        let agent = self.places.agent;
        if let Focus::Loose { path, .. } = &self.focus {
            return vec![Source {
                path: path.clone(),
                layer: &LOOSE,
                places: self.places.clone(),
            }];
        }
        let mut sources = Vec::new();
        for layer in agent
            .files
            .iter()
            .filter(|layer| !layer.borrowed || self.places.is_installed())
        {
            for (folder, places) in self.folders(layer, disk) {
                let wild = layer.path.iter().filter(|template| template.contains('*'));
                wild.filter_map(|template| places.text(template))
                    .for_each(|text| disk.consult(&folder.join(text)));
                let paths = layer
                    .path
                    .iter()
                    .flat_map(|template| places.glob(&folder, template));
                sources.extend(paths.map(|(path, matches)| Source {
                    path,
                    layer,
                    places: places.with_matches(&matches),
                }));
            }
        }
        // From the home folder, a project's layer leads to the user's own file.
        let own: Vec<PathBuf> = sources
            .iter()
            .filter(|source| source.layer.scope != Scope::Project)
            .map(|source| source.path.clone())
            .collect();
        sources
            .retain(|source| source.layer.scope != Scope::Project || !own.contains(&source.path));
        match &self.focus {
            // Weaker layers matter to one file only if it inherits from them.
            Focus::File(path) if *agent.merges_entries => sources.truncate(
                sources
                    .iter()
                    .rposition(|source| source.path == *path)
                    .map_or(0, |last| last + 1),
            ),
            Focus::File(path) => sources.retain(|source| source.path == *path),
            Focus::Local => sources.retain(|source| source.layer.scope == Scope::Local),
            _ => {}
        }
        sources
    }

    fn folders(&self, layer: &Layer, disk: &Disk) -> Vec<(PathBuf, Places)> {
        let Places { start, project, .. } = &self.places;
        if let Some(index) = &layer.folders_from {
            let records = index.records(&self.places, disk).into_iter();
            return records
                .filter_map(|record| {
                    Some((
                        record.value.as_str()?.into(),
                        self.places
                            .with_matches(&record.matches)
                            .with("root", record.value.as_str()?),
                    ))
                })
                .collect();
        }
        let mut folders: Vec<&Path> = match layer.search {
            Search::Here => vec![start],
            Search::DownFromRoot => start.ancestors().collect(),
            Search::DownFromGitRoot | Search::UpToGitRoot => start
                .ancestors()
                .take_while(|folder| folder.starts_with(project))
                .collect(),
        };
        if layer.search != Search::UpToGitRoot {
            folders.reverse();
        }
        folders
            .into_iter()
            .map(|folder| (folder.into(), self.places.clone()))
            .collect()
    }
}

fn contents_of(
    file: &Document,
    layer: &'static Layer,
    places: &Places,
    disk: &Disk,
) -> Result<Contents, ServersTooLarge> {
    match (file.root(), layer.adapter) {
        (Some(root), Some(adapter)) => Ok(Contents {
            entries: adapters::entries(adapter, root, places, disk),
            ..Contents::default()
        }),
        (Some(root), None) => contents(root, layer, places),
        (None, _) => Ok(Contents::default()),
    }
}

/// The entries of each name so far.
#[derive(Default)]
struct Stack {
    /// What a stronger entry would inherit, and whether that may start.
    merged: HashMap<String, (Node, bool)>,
    /// The reading and the index of the entry that is in effect.
    winners: HashMap<String, (usize, usize)>,
}

impl Stack {
    /// Returns whether the entry has inherited from one that may not start.
    fn merge(&self, found: &mut Found, agent: &Profile) -> bool {
        let weaker = self
            .merged
            .get(&found.name)
            .filter(|_| *agent.merges_entries && !found.is_misplaced);
        weaker.is_some_and(|(weaker, is_permitted)| {
            found.node.inherit(weaker, found.place.span);
            !is_permitted
        })
    }

    /// An entry that may not start hides nothing, so that the user's own is still checked.
    fn push(
        &mut self,
        entry: &mut Entry,
        is_permitted: bool,
        switches_off: bool,
        position: (usize, usize),
        readings: &mut [Reading],
    ) {
        let merges = *entry.agent.merges_entries;
        if entry.hold == Some(Hold::Misplaced) || entry.layer.stands_alone {
            return;
        } else if merges {
            self.merged
                .insert(entry.name.clone(), (entry.node.clone(), is_permitted));
        }
        let takes_effect = (is_permitted || switches_off)
            && !(entry.awaits_approval && entry.layer.scope == Scope::Project)
            && (merges || entry.spec.flaws.is_empty());
        let hidden = takes_effect
            .then(|| self.winners.insert(entry.name.clone(), position))
            .flatten();
        if let Some(hidden) =
            hidden.and_then(|(reading, index)| readings.get_mut(reading)?.entries.get_mut(index))
        {
            let rival = |entry: &Entry| Rival {
                path: entry.file.path.clone(),
                scope: entry.layer.scope,
                line: entry.file.position(entry.place.span.start).line,
            };
            entry.hides = hidden.hold.is_none().then(|| rival(hidden));
            hidden.hold = Some(Hold::Hidden(rival(entry)));
        }
    }
}
