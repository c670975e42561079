//! Finds the servers in a file: where its agent looks, and where another agent would.

use crate::profile::{Layer, Schema};
use crate::records::follow;
use crate::{Keys, Member, Node, Place, Places, Profile, name_key};

/// The most bytes of a file that its servers may take. Reading them takes up to 60 times that room.
pub const SERVERS_LIMIT: usize = 4 << 20;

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
    NoKey {
        has_bare_entries: bool,
    },
}

pub(crate) struct Found {
    pub name: String,
    pub place: Place,
    pub node: Node,
    pub is_misplaced: bool,
}

#[derive(Default)]
pub(crate) struct Contents {
    pub entries: Vec<Found>,
    pub containers: Vec<Keys>,
    pub misfit: Option<Misfit>,
}

impl Layer {
    /// An entry that is not in its agent's own shape is read in the common one.
    pub(crate) fn schema(&self, agent: &'static Profile, is_misplaced: bool) -> &'static Schema {
        if self.adapter.is_some() || self.common_shape || is_misplaced {
            &Profile::generic().entry
        } else {
            &agent.entry
        }
    }

    pub fn server_keys(&'static self, agent: &'static Profile) -> &'static [String] {
        self.servers.as_ref().unwrap_or(&agent.servers)
    }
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
        let keys: Vec<&str> = path.split('/').filter(|key| !key.is_empty()).collect();
        for (node, way, _) in follow(root, &keys, places)
            .into_iter()
            .filter(|(node, ..)| !node.is_null())
        {
            // The root, and keys as common as `mcp`, hold servers only if what is in them looks like servers.
            let is_ambiguous =
                keys.is_empty() || (places.agent.is_generic() && path != "mcpServers");
            if is_ambiguous
                && !holds_servers(node)
                && (keys.is_empty() || !node.is_map() || !node.members().is_empty())
            {
                continue;
            } else if node.is_map()
                || (node.is_list() && (places.agent.lists_servers || is_ambiguous))
            {
                let is_container = |member: &Member| {
                    accepted.iter().any(|other| {
                        other
                            .strip_prefix(path)
                            .is_some_and(|rest| rest.trim_start_matches('/') == member.key)
                    }) && !is_server(&member.node)
                };
                contents
                    .entries
                    .extend(entries(node, &way, layer.never_read, is_container)?);
            } else {
                contents.misfit = Some(Misfit::NotAMap(
                    Place {
                        keys: way.clone(),
                        span: node.span,
                    },
                    node.kind(),
                ));
            }
            contents.containers.push(way);
        }
    }
    let minds_foreign_keys =
        !layer.borrowed && !layer.never_read && accepted.iter().all(|path| !path.contains('{'));
    if let Some((member, node, way)) =
        foreign_container(root, accepted).filter(|_| minds_foreign_keys)
    {
        contents.misfit = Some(Misfit::ForeignKey(Place {
            keys: way.clone(),
            span: member.key_span,
        }));
        contents
            .entries
            .extend(entries(node, &way, true, |_| false)?);
    } else if contents.containers.is_empty() && minds_foreign_keys && !layer.general {
        contents.misfit = Some(Misfit::NoKey {
            has_bare_entries: holds_servers(root),
        });
    }
    Ok(contents)
}

fn entries(
    container: &Node,
    keys: &Keys,
    is_misplaced: bool,
    is_container: impl Fn(&Member) -> bool,
) -> Result<Vec<Found>, ServersTooLarge> {
    if container.span.range().len() > SERVERS_LIMIT {
        return Err(ServersTooLarge);
    }
    let found = |name: &str, keys, span, node: &Node| Found {
        name: name.into(),
        place: Place { keys, span },
        node: node.clone(),
        is_misplaced,
    };
    // A key such as `$schema` or `//` is a remark.
    let is_remark =
        |member: &Member| member.node.text().is_some() && member.key.starts_with(['$', '/']);
    let members = container
        .effective_members()
        .filter(|member| !is_container(member) && !is_remark(member));
    let items = container.items().iter().enumerate().map(|(index, item)| {
        let name = item.get("name").or(item.get("uses"));
        found(
            name.and_then(Node::text)
                .unwrap_or(&format!("#{}", index + 1)),
            keys.and(index),
            name.unwrap_or(item).span,
            item,
        )
    });
    let members = members.map(|member| {
        found(
            &member.key,
            keys.and(member.key.as_str()),
            member.key_span,
            &member.node,
        )
    });
    Ok(members.chain(items).collect())
}

fn foreign_container<'a>(
    root: &'a Node,
    accepted: &[String],
) -> Option<(&'a Member, &'a Node, Keys)> {
    let is_accepted = |key: &str| {
        accepted
            .iter()
            .any(|path| path.split('/').next() == Some(key))
    };
    let is_known = |key: &str| {
        Profile::generic().servers.iter().any(|known| {
            name_key(known).trim_end_matches('s') == name_key(key).trim_end_matches('s')
        })
    };
    root.members()
        .iter()
        .filter(|member| member.node.is_map() && !is_accepted(&member.key) && is_known(&member.key))
        .find_map(|member| {
            let keys = Keys::from_iter([member.key.as_str()]);
            let nested = member
                .node
                .get("servers")
                .filter(|inner| holds_servers(inner))
                .map(|inner| (member, inner, keys.and("servers")));
            nested.or(holds_servers(&member.node).then_some((member, &member.node, keys)))
        })
}

fn is_server(node: &Node) -> bool {
    ["command", "cmd", "url", "uri", "serverUrl", "httpUrl"]
        .iter()
        .filter_map(|key| node.get(key))
        .any(|value| value.text().is_some() || value.is_list())
}

fn holds_servers(node: &Node) -> bool {
    node.members()
        .iter()
        .map(|member| &member.node)
        .chain(node.items())
        .any(is_server)
}
