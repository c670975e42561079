//! The `jetbrains` adapter: each server is an XML element with children such as `<option name="url" value="…"/>`.

use serde_json::{Map, Value as Json, json};

use super::{Server, split_words};
use crate::syntax::Node;

/// The servers at any depth below an element.
pub(super) fn servers(element: &Node) -> Vec<Server> {
    let mut found = Vec::new();
    for child in element.members() {
        match child.key.as_str() {
            "McpServerCommand" | "McpServerURL" => found.extend(adapt(&child.node)),
            _ => found.extend(servers(&child.node)),
        }
    }
    found
}

fn adapt(server: &Node) -> Option<Server> {
    let name = option_value(server, "name")?;
    let mut entry = if let Some(url) = option_value(server, "url") {
        let headers = option(server, "headers").and_then(|option| option.get("map"));
        json!({"url": url, "headers": pairs(headers, "key")})
    } else {
        json!({
            "command": option_value(server, "programPath")?,
            "args": split_words(option_value(server, "arguments").unwrap_or_default()),
            "env": pairs(server.get("envs"), "name"),
        })
    };
    entry["disabled"] = (option_value(server, "enabled") == Some("false")).into();
    Some(Server::new(name, entry))
}

fn attribute<'a>(element: &'a Node, name: &str) -> Option<&'a str> {
    element.get(name)?.text()
}

fn option<'a>(server: &'a Node, name: &str) -> Option<&'a Node> {
    server
        .children()
        .find(|child| attribute(child, "name") == Some(name))
}

fn option_value<'a>(server: &'a Node, name: &str) -> Option<&'a str> {
    attribute(option(server, name)?, "value")
}

/// The `value` of each child of `parent`, under that child's `key_attribute`.
fn pairs(parent: Option<&Node>, key_attribute: &str) -> Map<String, Json> {
    let mut pairs = Map::new();
    let Some(parent) = parent else {
        return pairs;
    };
    for child in parent.children() {
        if let Some(key) = attribute(child, key_attribute)
            && let Some(value) = attribute(child, "value")
        {
            pairs.insert(key.into(), value.into());
        }
    }
    pairs
}
