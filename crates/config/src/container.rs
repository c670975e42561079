//! Finds the servers in a file: where its agent looks, and where another agent would.
//!
//! A container is the map or list that holds the entries, such as the value of `mcpServers`.

use mcptend_model::name_key;

use crate::key_path::{self, follow};
use crate::places::Places;
use crate::profile::{Layer, Profile};
use crate::spec::Place;
use crate::syntax::{Keys, Member, Node, Span};

/// The most bytes of a file that its servers may take. Reading them takes up to 60 times that room.
pub const SERVERS_LIMIT: usize = 4 << 20;

/// The keys under which some agent keeps a server's command or URL.
const TARGET_KEYS: [&str; 6] = ["command", "cmd", "url", "uri", "serverUrl", "httpUrl"];

/// The servers take more than [`SERVERS_LIMIT`].
pub(crate) struct ServersTooLarge;

/// What is wrong with the place where a file keeps its servers.
#[derive(Clone, Debug)]
pub enum Misfit {
    /// The file is this, rather than an object.
    Root(&'static str),
    /// The key is right, and its value is this.
    NotAMap(Place, &'static str),
    /// The servers are under this key, which the agent does not read.
    ForeignKey(Place),
    /// The file has no container.
    NoKey {
        /// There are servers directly at its root.
        has_bare_entries: bool,
    },
}

/// An entry as it stands in its file, before its fields are read.
pub(crate) struct RawEntry {
    pub name: String,
    /// Its span is that of the server's name.
    pub place: Place,
    pub node: Node,
    /// It stands where the agent does not look.
    pub is_misplaced: bool,
}

/// What a file holds for one agent.
#[derive(Default)]
pub(crate) struct Contents {
    pub entries: Vec<RawEntry>,
    pub containers: Vec<Keys>,
    pub misfit: Option<Misfit>,
}

pub(crate) fn contents(
    root: &Node,
    layer: &'static Layer,
    places: &Places,
) -> Result<Contents, ServersTooLarge> {
    let mut contents = Contents::default();
    if !root.is_map() {
        contents.misfit = Some(Misfit::Root(root.kind()));
        return Ok(contents);
    }
    let accepted = layer.server_keys(places.agent);
    for path in accepted {
        contents.add_containers_at(path, root, layer, places)?;
    }

    let has_fixed_keys = accepted.iter().all(|path| !path.contains('{'));
    if layer.borrowed || layer.never_read || !has_fixed_keys {
        return Ok(contents);
    }
    if let Some(foreign) = foreign_container(root, accepted) {
        let entries = entries_in(foreign.node, &foreign.keys, true, |_| false)?;
        contents.entries.extend(entries);
        contents.misfit = Some(Misfit::ForeignKey(Place {
            keys: foreign.keys,
            span: foreign.key_span,
        }));
    } else if contents.containers.is_empty() && !layer.general {
        contents.misfit = Some(Misfit::NoKey {
            has_bare_entries: holds_servers(root),
        });
    }
    Ok(contents)
}

impl Contents {
    /// Adds what the file holds at `path`, which is one of the layer's server keys.
    fn add_containers_at(
        &mut self,
        path: &str,
        root: &Node,
        layer: &'static Layer,
        places: &Places,
    ) -> Result<(), ServersTooLarge> {
        let agent = places.agent;
        let keys = key_path::split(path);
        let is_root = keys.is_empty();
        // The root, and keys as common as `mcp`, hold servers only if what is in them looks like servers.
        let is_ambiguous = is_root || (agent.is_generic() && path != "mcpServers");
        let takes_list = agent.lists_servers || is_ambiguous;

        for reached in follow(root, &keys, places) {
            let node = reached.node;
            if node.is_null() || (is_ambiguous && !looks_like_container(node, is_root)) {
                continue;
            }
            if node.is_map() || (node.is_list() && takes_list) {
                let accepted = layer.server_keys(agent);
                let is_skipped = |member: &Member| is_inner_container(member, path, accepted);
                let entries = entries_in(node, &reached.keys, layer.never_read, is_skipped)?;
                self.entries.extend(entries);
            } else {
                let place = Place {
                    keys: reached.keys.clone(),
                    span: node.span,
                };
                self.misfit = Some(Misfit::NotAMap(place, node.kind()));
            }
            self.containers.push(reached.keys);
        }
        Ok(())
    }
}

/// An empty map counts too, unless it is the whole file.
fn looks_like_container(node: &Node, is_root: bool) -> bool {
    holds_servers(node) || (!is_root && node.is_map() && node.members().is_empty())
}

/// Whether a member of the container at `path` is itself a container, as `servers` may be inside `mcp`.
fn is_inner_container(member: &Member, path: &str, accepted: &[String]) -> bool {
    let is_accepted = accepted
        .iter()
        .filter_map(|other| other.strip_prefix(path))
        .any(|rest| rest.trim_start_matches('/') == member.key);
    is_accepted && !is_server(&member.node)
}

fn entries_in(
    container: &Node,
    keys: &Keys,
    is_misplaced: bool,
    is_skipped: impl Fn(&Member) -> bool,
) -> Result<Vec<RawEntry>, ServersTooLarge> {
    if container.span.range().len() > SERVERS_LIMIT {
        return Err(ServersTooLarge);
    }
    let mut entries = Vec::new();
    for member in container.effective_members() {
        if is_skipped(member) || is_remark(member) {
            continue;
        }
        entries.push(RawEntry {
            name: member.key.clone(),
            place: Place {
                keys: keys.and(member.key.as_str()),
                span: member.key_span,
            },
            node: member.node.clone(),
            is_misplaced,
        });
    }
    for (index, item) in container.items().iter().enumerate() {
        let name_node = item.get("name").or(item.get("uses"));
        let name = match name_node.and_then(Node::text) {
            Some(name) => name.to_owned(),
            None => format!("#{}", index + 1),
        };
        entries.push(RawEntry {
            name,
            place: Place {
                keys: keys.and(index),
                span: name_node.unwrap_or(item).span,
            },
            node: item.clone(),
            is_misplaced,
        });
    }
    Ok(entries)
}

/// A text under a key such as `$schema` or `//` is no server.
fn is_remark(member: &Member) -> bool {
    member.node.text().is_some() && member.key.starts_with(['$', '/'])
}

/// Servers under a key that the agent does not read.
struct ForeignContainer<'a> {
    node: &'a Node,
    keys: Keys,
    /// That of the key at the top of the file.
    key_span: Span,
}

fn foreign_container<'a>(root: &'a Node, accepted: &[String]) -> Option<ForeignContainer<'a>> {
    let is_accepted = |key: &str| {
        accepted
            .iter()
            .any(|path| path.split('/').next() == Some(key))
    };
    for member in root.members() {
        if !member.node.is_map() || is_accepted(&member.key) || !is_server_key(&member.key) {
            continue;
        }
        let keys = Keys::from_iter([member.key.as_str()]);
        if let Some(inner) = member.node.get("servers")
            && holds_servers(inner)
        {
            return Some(ForeignContainer {
                node: inner,
                keys: keys.and("servers"),
                key_span: member.key_span,
            });
        }
        if holds_servers(&member.node) {
            return Some(ForeignContainer {
                node: &member.node,
                keys,
                key_span: member.key_span,
            });
        }
    }
    None
}

/// Whether some agent keeps servers under this key. Letter case, separators and a final `s` do not count.
fn is_server_key(key: &str) -> bool {
    let key = name_key(key);
    let singular = key.trim_end_matches('s');
    Profile::generic()
        .servers
        .iter()
        .any(|known| name_key(known).trim_end_matches('s') == singular)
}

fn is_server(node: &Node) -> bool {
    TARGET_KEYS
        .iter()
        .filter_map(|key| node.get(key))
        .any(|value| value.text().is_some() || value.is_list())
}

fn holds_servers(node: &Node) -> bool {
    node.children().any(is_server)
}
