//! A server's tools, as its agent would offer them to a model.

use mcptend_config::{Entry, fingerprint};
use mcptend_probe::Observation;
use serde_json::{Value as Json, json};

pub fn tool_name(tool: &Json) -> &str {
    tool["name"].as_str().unwrap_or("")
}

/// The tools on the pages that the agent reads, less those that the entry switches off.
pub fn offered_tools<'a>(
    entry: &'a Entry,
    seen: &'a Observation,
) -> impl Iterator<Item = &'a Json> {
    let pages = entry
        .agent
        .tools
        .most_pages
        .as_ref()
        .map_or(usize::MAX, |most| **most);
    seen.tools
        .iter()
        .take(seen.tool_pages.iter().take(pages).sum())
        .filter(|tool| entry.spec.offers_tool(tool_name(tool)))
}

/// The name with the agent's prefix, before any character is replaced.
pub(crate) fn full_name(entry: &Entry, tool: &Json) -> String {
    entry
        .agent
        .tools
        .full_name
        .replace("{server}", &entry.name)
        .replace("{tool}", tool_name(tool))
}

pub(crate) fn is_name_character(entry: &Entry, character: char) -> bool {
    character.is_ascii_alphanumeric() || entry.agent.tools.name_characters.contains(character)
}

/// Changes with anything that a model reads about the tool.
pub fn tool_fingerprint(tool: &Json) -> String {
    let mut shown = json!([tool["title"], tool["description"], tool["inputSchema"]]);
    shown.sort_all_objects();
    fingerprint(&[&shown.to_string()])
}

/// Counts a tool's name, description and schema as a byte-pair tokenizer roughly would: a token for each word and
/// each run of punctuation, and more for long ones. `bench/tokens.py` measures the error.
pub fn estimate_tokens(tool: &Json) -> usize {
    let text = json!({"name": tool["name"], "description": tool["description"], "inputSchema": tool["inputSchema"]})
        .to_string();
    let class = |byte: &u8| {
        (
            byte.is_ascii_alphabetic(),
            byte.is_ascii_digit(),
            byte.is_ascii_whitespace(),
            byte.is_ascii(),
        )
    };
    let runs = text.as_bytes().chunk_by(|a, b| {
        class(a) == class(b) && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    });
    let tokens = runs.map(|run| match run {
        [b' '] | [b'_' | b'-' | b'/'] => 0,
        [first, ..] if first.is_ascii_alphabetic() => run.len().div_ceil(10),
        [first, ..] if first.is_ascii_punctuation() => run.len().div_ceil(4),
        _ => run.len().div_ceil(3),
    });
    tokens.sum()
}

/// Every schema inside a schema, with the name of the property that it describes. Parsing has bounded the depth.
pub(crate) fn subschemas<'a>(schema: &'a Json, name: &'a str) -> Vec<(&'a str, &'a Json)> {
    let named = ["properties", "$defs", "definitions"]
        .iter()
        .filter_map(|key| schema[key].as_object())
        .flatten()
        .map(|(name, inner)| (name.as_str(), inner));
    let listed = ["anyOf", "oneOf", "allOf", "prefixItems"]
        .iter()
        .filter_map(|key| schema[key].as_array())
        .flatten();
    let single = ["items", "additionalProperties"]
        .iter()
        .filter_map(|key| schema.get(key));
    let inner = named.chain(listed.chain(single).map(|inner| (name, inner)));
    [(name, schema)]
        .into_iter()
        .chain(inner.flat_map(|(name, inner)| subschemas(inner, name)))
        .collect()
}
