//! The `aka` adapter: each server has one `path`, which is a URL, a package, a script or a command line.

use serde_json::{Map, Value as Json, json};

use super::{Server, is_installed, items, non_empty_text, split_words};
use crate::places::Places;

pub(super) fn servers(settings: &Json, places: &Places) -> Vec<Server> {
    items(&settings["servers"])
        .iter()
        .filter(|server| server["enabled"] == true)
        .filter_map(|server| adapt(server, places))
        .collect()
}

fn adapt(server: &Json, places: &Places) -> Option<Server> {
    let name = non_empty_text(&server["name"])?;
    let path = non_empty_text(&server["path"])?;
    let entry = if path.starts_with("http://") || path.starts_with("https://") {
        json!({"type": "http", "url": path, "headers": headers(server)})
    } else {
        let env = server["env"].as_object().cloned().unwrap_or_default();
        json!({"command": command_line(path, places)?, "env": env})
    };
    Some(Server::new(name, entry))
}

fn headers(server: &Json) -> Map<String, Json> {
    let mut headers = Map::new();
    let is_bearer = matches!(server["authType"].as_str(), None | Some("bearer"));
    if is_bearer && let Some(key) = non_empty_text(&server["apiKey"]) {
        headers.insert("Authorization".into(), format!("Bearer {key}").into());
    }
    headers
}

/// The words of `path`, after those of the program that runs such a package or script.
fn command_line(path: &str, places: &Places) -> Option<Vec<String>> {
    let words = split_words(path);
    let first = words.first()?;
    let is_package = first.starts_with('@') || !first.contains('/');
    let is_javascript = [".js", ".ts", ".mjs"]
        .iter()
        .any(|ending| first.ends_with(ending));
    let mut line = if is_package {
        vec![find_bun(places), "x".into(), "-y".into()]
    } else if first.ends_with(".py") {
        vec!["python".into()]
    } else if is_javascript {
        vec![find_bun(places), "run".into()]
    } else {
        Vec::new()
    };
    line.extend(words);
    Some(line)
}

fn find_bun(places: &Places) -> String {
    ["bun", "$BUN_INSTALL/bin/bun", "~/.bun/bin/bun"]
        .iter()
        .filter_map(|template| places.text(template))
        .find(|command| is_installed(command, places))
        .unwrap_or_else(|| "bun".into())
}
