//! What becomes of a value of the wrong type in an agent that leaves it to JavaScript's conversions.

use crate::profile::Role;
use crate::{Node, Value};

/// As `String(value)` gives it.
pub(crate) fn as_text(node: &Node) -> String {
    match &node.value {
        Value::Text(text) => text.clone(),
        Value::List(items) => items.iter().map(as_text).collect::<Vec<_>>().join(","),
        Value::Map(_) => "[object Object]".into(),
        Value::Null | Value::Flag(_) | Value::Number(_) => node.to_json().to_string(),
    }
}

/// Whether the server is lost when `found` stands where `expected` belongs.
pub(crate) fn breaks_server(role: Role, expected: &str, found: &Node) -> bool {
    let is_falsy = found.is_null() || found.flag() == Some(false) || found.number() == Some(0.0);
    match role {
        Role::Command | Role::Url | Role::HttpUrl => true,
        Role::Cwd | Role::AllowedTools => !is_falsy,
        // Each value goes through the filling in of variables, which takes only text.
        Role::Env | Role::Headers => expected == "a string" && !is_falsy,
        Role::StartMillis => !found.is_null(),
        _ => false,
    }
}
