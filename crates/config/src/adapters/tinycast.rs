//! The `tinycast` adapter: one setting holds the list of servers as JSON text, without the values of their secrets.

use serde_json::{Value as Json, json};

use super::{HELD, Server, items, non_empty_text};

pub(super) fn servers(settings: &Json) -> Vec<Server> {
    let text = settings["mcpServers"].as_str().unwrap_or_default();
    let list: Json = serde_json::from_str(text).unwrap_or_default();
    let are_all_off = settings["mcpEnabled"] == false;
    items(&list)
        .iter()
        .filter_map(|server| adapt(server, are_all_off))
        .collect()
}

fn adapt(server: &Json, are_all_off: bool) -> Option<Server> {
    let name = non_empty_text(&server["name"])?;
    let stdio = &server["transport"]["stdio"];
    let mut entry = if stdio.is_object() {
        json!({"command": stdio["command"], "args": items(&stdio["arguments"])})
    } else {
        json!({"type": "http", "url": server["transport"]["http"]["url"]})
    };
    if let Some(secret) = held_secret(server) {
        entry[HELD] = secret.into();
    }
    entry["disabled"] = (are_all_off || server["isEnabled"] == false).into();
    Some(Server::new(name, entry))
}

/// Names a secret that the server needs and the settings do not hold.
fn held_secret(server: &Json) -> Option<&str> {
    let transport = &server["transport"];
    if let Some(variable) = non_empty_text(&transport["stdio"]["environmentKeys"][0]) {
        return Some(variable);
    }
    if let Some(header) = non_empty_text(&transport["http"]["headerName"]) {
        return Some(header);
    }
    match server["oauth"] {
        Json::Null | Json::Bool(false) => None,
        _ => Some("its sign-in"),
    }
}
