use mcptend_config::profile::Quirk;
use serde_json::Value as Json;

use super::about_tools;
use crate::rule::Check;
use crate::tools::subschemas;
use crate::{Attempt, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "tool-schema-refused",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Session(check),
    meaning: "A tool's schema is missing or invalid, or has a form that the agent or its model's API rejects.",
    why: "Depending on the agent, that tool is left out, all of the server's tools are, or every request to the \
        model fails with an error that names no tool.",
    example: r#""properties": {"id": {"type": "string", "required": true}}"#,
    cure: "Switch the tool off, and tell the server's author.",
};

/// Says what is wrong with a tool.
type Test = fn(&Json) -> Option<String>;

fn check(attempt: &Attempt<'_>) -> Vec<Note> {
    let faults: [(Quirk, Test); 8] = [
        (Quirk::MissingSchema, |tool| {
            (!tool["inputSchema"].is_object() || !tool["name"].is_string())
                .then(|| "has no inputSchema, or no name".into())
        }),
        (Quirk::UntypedSchema, |tool| {
            (tool["inputSchema"].is_object() && tool["inputSchema"]["type"] != "object")
                .then(|| "has an inputSchema whose type is not \"object\"".into())
        }),
        (Quirk::LooseField, loose_field),
        (Quirk::InvalidSchema, invalid),
        (Quirk::MisshapenKeyword, misshapen_keyword),
        (Quirk::OddPropertyName, odd_property),
        (Quirk::ArrayWithoutItems, array_without_items),
        (Quirk::TopLevelUnion, |tool| {
            ["oneOf", "anyOf", "allOf"]
                .iter()
                .find(|key| tool["inputSchema"].get(key).is_some())
                .map(|key| format!("has {key} at the top of its schema"))
        }),
    ];
    faults
        .into_iter()
        .filter_map(|(quirk, fault)| {
            about_tools(
                attempt,
                &RULE,
                quirk,
                "update the server, or tell its author",
                fault,
            )
        })
        .collect()
}

fn properties(tool: &Json) -> impl Iterator<Item = (&String, &Json)> {
    tool["inputSchema"]["properties"]
        .as_object()
        .into_iter()
        .flatten()
}

fn loose_field(tool: &Json) -> Option<String> {
    let null = ["description", "title", "annotations", "outputSchema"]
        .into_iter()
        .find(|key| tool.get(key) == Some(&Json::Null))
        .map(|key| format!("has null as its {key}"));
    let misfit = ["required", "properties"].into_iter().find_map(|key| {
        let value = tool["inputSchema"]
            .get(key)
            .filter(|value| !has_its_shape(key, value))?;
        Some(format!("has {value} as \"{key}\" in its schema"))
    });
    null.or(misfit).or_else(|| {
        properties(tool)
            .find(|(_, schema)| !schema.is_object())
            .map(|(name, schema)| format!("has {schema} as the schema of {name}"))
    })
}

fn has_its_shape(keyword: &str, value: &Json) -> bool {
    match keyword {
        "required" => value
            .as_array()
            .is_some_and(|names| names.iter().all(Json::is_string)),
        "properties" => value.is_object(),
        "enum" | "anyOf" => value.is_array(),
        "description" => value.is_string(),
        _ => true,
    }
}

fn misshapen_keyword(tool: &Json) -> Option<String> {
    subschemas(&tool["inputSchema"], "its input")
        .into_iter()
        .find_map(|(name, schema)| match schema {
            Json::Null | Json::Bool(_) => None,
            Json::Object(keywords) => {
                let (key, value) = keywords
                    .iter()
                    .find(|(key, value)| !value.is_null() && !has_its_shape(key, value))?;
                Some(format!("has {value} as \"{key}\" in the schema of {name}"))
            }
            Json::Array(_) => Some(format!("has a list where one schema belongs, in {name}")),
            _ => Some(format!("has {schema} where a schema belongs, in {name}")),
        })
}

fn invalid(tool: &Json) -> Option<String> {
    // At the top, these two count as left out when they are null.
    let mut keywords = tool["inputSchema"].as_object()?.clone();
    keywords.retain(|key, value| {
        !(value.is_null() && ["required", "properties"].contains(&key.as_str()))
    });
    let schema = &Json::Object(keywords);
    // The dialect is chosen here, so that the validator never fetches one that a server names.
    let error = match schema["$schema"].as_str().unwrap_or_default() {
        dialect if dialect.contains("draft-04") => jsonschema::draft4::meta::validate(schema),
        dialect if dialect.contains("draft-0") => jsonschema::draft7::meta::validate(schema),
        _ => jsonschema::draft202012::meta::validate(schema),
    };
    error.err().map(|error| {
        format!(
            "has an invalid JSON Schema at {}: {error}",
            error.instance_path()
        )
    })
}

fn odd_property(tool: &Json) -> Option<String> {
    let is_accepted = |name: &str| {
        (1..=64).contains(&name.len())
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
    };
    properties(tool)
        .find(|(name, _)| !is_accepted(name))
        .map(|(name, _)| format!("has a parameter named \"{name}\", where only 64 letters, digits and _.- are allowed"))
}

fn array_without_items(tool: &Json) -> Option<String> {
    let found = subschemas(&tool["inputSchema"], "")
        .into_iter()
        .find(|(_, schema)| schema["type"] == "array" && schema.get("items").is_none());
    found.map(|(name, _)| format!("has an array parameter, {name}, with no \"items\""))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_tool_and_the_keyword_are_named() {
        let with = |agent, odd: &str| {
            scene(agent, r#"{"command": "<server>"}"#)
                .server(&format!("serve(tools=[tool('ok'), {odd}])"))
                .doctor()
        };
        with(
            "claude-code",
            "tool('get', id={'type': 'string', 'required': True})",
        )
        .finds(
            RULE.code,
            "get has an invalid JSON Schema at /properties/id/required",
        )
        .has_state("fine");
        with("claude-code", "tool('get', **{'filter[name]': {}})").finds(RULE.code, "filter[name]");
        with(
            "vscode",
            "tool('tag', by={'properties': {'tags': {'type': 'array'}}})",
        )
        .finds(RULE.code, "tags, with no \"items\"");
        with("codex", "tool('tag', tags={'type': 'array'})").is_quiet();
        with("codex", "{'name': 'bare'}")
            .finds(RULE.code, "bare has no inputSchema")
            .has_state("broken");
    }
}
