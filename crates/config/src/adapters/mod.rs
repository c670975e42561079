//! Sources with a shape of their own, turned into entries of the common shape.

mod aka;
mod jetbrains;
mod mcpb;
mod tinycast;

use mcptend_launch::find_program;
use serde_json::{Value as Json, json};

use crate::container::RawEntry;
use crate::disk::Disk;
use crate::places::Places;
use crate::profile::Adapter;
use crate::spec::Place;
use crate::syntax::{Keys, Node, Span};

/// The key by which the generic profile learns of a value that only the agent holds.
const HELD: &str = "heldByAgent";

/// A server in the shape that the generic profile reads.
struct Server {
    name: String,
    entry: Json,
}

impl Server {
    fn new(name: &str, entry: Json) -> Self {
        Self {
            name: name.into(),
            entry,
        }
    }
}

/// The entries have no text of their own, so all their spans point at the start of the file's tree.
pub(crate) fn entries(
    adapter: Adapter,
    root: &Node,
    places: &Places,
    disk: &Disk,
) -> Vec<RawEntry> {
    let servers = match adapter {
        Adapter::Aka => aka::servers(&root.to_json(), places),
        Adapter::Jetbrains => jetbrains::servers(root),
        Adapter::Mcpb => Vec::from_iter(mcpb::server(&root.to_json(), places, disk)),
        Adapter::Names => cloud_servers(&root.to_json()),
        Adapter::Tinycast => tinycast::servers(&root.to_json()),
    };
    let span = Span::at(root.span.start);
    servers
        .into_iter()
        .map(|server| RawEntry {
            place: Place {
                keys: Keys::from_iter([server.name.as_str()]),
                span,
            },
            name: server.name,
            node: Node::from_json(&server.entry, span),
            is_misplaced: false,
        })
        .collect()
}

/// Servers that run in the agent's cloud, of which the file has only the names.
fn cloud_servers(settings: &Json) -> Vec<Server> {
    items(&settings["mcpBoxServers"])
        .iter()
        .filter_map(Json::as_str)
        .map(|name| Server::new(name, json!({"builtin": true})))
        .collect()
}

/// A value that is no list has none.
fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn non_empty_text(value: &Json) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

/// Splits on blanks. Quotes group, and nothing escapes.
fn split_words(line: &str) -> Vec<String> {
    let mut open_quote = None;
    let is_separator = |character: char| {
        match open_quote {
            Some(quote) if quote == character => open_quote = None,
            None if matches!(character, '"' | '\'') => open_quote = Some(character),
            _ => {}
        }
        open_quote.is_none() && character.is_whitespace()
    };
    line.split(is_separator)
        .filter(|word| !word.is_empty())
        .map(|word| word.trim_matches(['"', '\'']).into())
        .collect()
}

/// Whether the command names a program in the user's terminal.
fn is_installed(command: &str, places: &Places) -> bool {
    let lookup = find_program(command, &places.host.env, &places.start);
    lookup.found().is_some()
}
