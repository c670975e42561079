//! Sources with a shape of their own, turned into entries of the common shape.

use mcptend_launch::{Platform, find_program};
use serde_json::{Map, Value as Json, json};

use crate::container::Found;
use crate::profile::{Adapter, Form};
use crate::{Disk, Keys, Node, Place, Places, Span, replace};

/// The key by which the generic profile learns of a value that only the agent holds.
const HELD: &str = "heldByAgent";

pub(crate) fn entries(adapter: Adapter, root: &Node, places: &Places, disk: &Disk) -> Vec<Found> {
    let adapted = match adapter {
        Adapter::Aka => items(&root.to_json()["servers"])
            .iter()
            .filter_map(|server| aka(server, places))
            .collect(),
        Adapter::Jetbrains => jetbrains(root),
        Adapter::Mcpb => Vec::from_iter(mcpb(&root.to_json(), places, disk)),
        Adapter::Names => items(&root.to_json()["mcpBoxServers"])
            .iter()
            .filter_map(|name| Some((name.as_str()?.into(), json!({"builtin": true}))))
            .collect(),
        Adapter::Tinycast => tinycast(&root.to_json()),
    };
    let span = Span::at(root.span.start);
    let found = |(name, entry): (String, Json)| Found {
        place: Place {
            keys: Keys::from_iter([name.as_str()]),
            span,
        },
        name,
        node: Node::from_json(&entry, span),
        is_misplaced: false,
    };
    adapted.into_iter().map(found).collect()
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Json) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

/// Splits on blanks. Quotes group, and nothing escapes.
fn words(line: &str) -> Vec<String> {
    let mut quote = None;
    let is_gap = |character: char| {
        match quote {
            Some(open) if open == character => quote = None,
            None if matches!(character, '"' | '\'') => quote = Some(character),
            _ => {}
        }
        quote.is_none() && character.is_whitespace()
    };
    line.split(is_gap)
        .filter(|word| !word.is_empty())
        .map(|word| word.trim_matches(['"', '\'']).into())
        .collect()
}

fn aka(server: &Json, places: &Places) -> Option<(String, Json)> {
    let (name, path) = (
        text(&server["name"])?,
        text(&server["path"]).filter(|_| server["enabled"] == true)?,
    );
    if path.starts_with("http://") || path.starts_with("https://") {
        let key = text(&server["apiKey"])
            .filter(|_| matches!(server["authType"].as_str(), None | Some("bearer")));
        let headers: Map<_, _> = key
            .map(|key| ("Authorization".into(), format!("Bearer {key}").into()))
            .into_iter()
            .collect();
        return Some((
            name.into(),
            json!({"type": "http", "url": path, "headers": headers}),
        ));
    }
    let installed = ["$BUN_INSTALL/bin/bun", "~/.bun/bin/bun"]
        .iter()
        .filter_map(|template| places.text(template));
    let is_found = |bun: &String| {
        find_program(bun, &places.host.env, &places.start)
            .found()
            .is_some()
    };
    let bun = ["bun".to_owned()]
        .into_iter()
        .chain(installed)
        .find(is_found)
        .unwrap_or("bun".into());
    let words = words(path);
    let runner: &[&str] = match words.first()? {
        first if first.starts_with('@') || !first.contains('/') => &[&bun, "x", "-y"],
        first if first.ends_with(".py") => &["python"],
        first
            if [".js", ".ts", ".mjs"]
                .iter()
                .any(|ending| first.ends_with(ending)) =>
        {
            &[&bun, "run"]
        }
        _ => &[],
    };
    let line: Vec<&str> = runner
        .iter()
        .copied()
        .chain(words.iter().map(String::as_str))
        .collect();
    Some((
        name.into(),
        json!({"command": line, "env": server["env"].as_object().cloned().unwrap_or_default()}),
    ))
}

fn tinycast(settings: &Json) -> Vec<(String, Json)> {
    let servers: Json = settings["mcpServers"]
        .as_str()
        .and_then(|list| serde_json::from_str(list).ok())
        .unwrap_or_default();
    let adapt = |server: &Json| {
        let (stdio, http) = (&server["transport"]["stdio"], &server["transport"]["http"]);
        let mut entry = if stdio.is_object() {
            json!({"command": stdio["command"], "args": items(&stdio["arguments"])})
        } else {
            json!({"type": "http", "url": http["url"]})
        };
        let signs_in = !matches!(server["oauth"], Json::Null | Json::Bool(false));
        if let Some(secret) = text(&stdio["environmentKeys"][0])
            .or(text(&http["headerName"]))
            .or(signs_in.then_some("its sign-in"))
        {
            entry[HELD] = secret.into();
        }
        entry["disabled"] =
            (server["isEnabled"] == false || settings["mcpEnabled"] == false).into();
        Some((text(&server["name"])?.into(), entry))
    };
    items(&servers).iter().filter_map(adapt).collect()
}

fn jetbrains(element: &Node) -> Vec<(String, Json)> {
    let attribute = |node: &Node, name: &str| node.get(name)?.text().map(str::to_owned);
    let adapt = |server: &Node| {
        let option = |name: &str| {
            server
                .members()
                .iter()
                .map(|member| &member.node)
                .find(|option| attribute(option, "name").as_deref() == Some(name))
        };
        let value = |name: &str| attribute(option(name)?, "value");
        let pairs = |parent: Option<&Node>, key: &str| -> Map<String, Json> {
            parent
                .map(Node::members)
                .unwrap_or_default()
                .iter()
                .filter_map(|pair| {
                    Some((
                        attribute(&pair.node, key)?,
                        attribute(&pair.node, "value")?.into(),
                    ))
                })
                .collect()
        };
        let mut entry = match value("url") {
            Some(url) => {
                json!({"url": url, "headers": pairs(option("headers").and_then(|option| option.get("map")), "key")})
            }
            None => {
                let args = words(&value("arguments").unwrap_or_default());
                json!({"command": value("programPath")?, "args": args, "env": pairs(server.get("envs"), "name")})
            }
        };
        entry["disabled"] = (value("enabled").as_deref() == Some("false")).into();
        Some((value("name")?, entry))
    };
    let search = |member: &crate::Member| match member.key.as_str() {
        "McpServerCommand" | "McpServerURL" => Vec::from_iter(adapt(&member.node)),
        _ => jetbrains(&member.node),
    };
    element.members().iter().flat_map(search).collect()
}

/// An extension of Claude Desktop, with the values that the user gave it.
fn mcpb(manifest: &Json, places: &Places, disk: &Disk) -> Option<(String, Json)> {
    let settings = disk
        .read(&places.path("{config}/Claude Extensions Settings/{1}.json")?)
        .root()
        .map(Node::to_json)
        .unwrap_or_default();
    let mut entry = manifest["server"]["mcp_config"].as_object()?.clone();
    let platform = match places.host.platform {
        Platform::Linux => "linux",
        Platform::Macos => "darwin",
        Platform::Windows => "win32",
    };
    let overrides = entry
        .remove("platform_overrides")
        .and_then(|all| all[platform].as_object().cloned());
    entry.extend(overrides.unwrap_or_default());
    let value = |reference: &str| {
        let key = reference.strip_prefix("user_config.")?;
        [
            &settings["userConfig"][key],
            &manifest["user_config"][key]["default"],
        ]
        .into_iter()
        .find(|value| !value.is_null())
    };
    let plain = |value: &Json| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let fill = |template: &Json| -> Vec<String> {
        let template = plain(template);
        match template
            .strip_prefix("${")
            .and_then(|rest| value(rest.strip_suffix('}')?))
        {
            Some(Json::Array(spread)) => spread.iter().map(plain).collect(),
            _ => vec![replace(&template, &[Form::AnyBraced], |mention| {
                value(mention.name).map(plain)
            })],
        }
    };
    let args: Vec<String> = items(entry.get("args").unwrap_or(&Json::Null))
        .iter()
        .flat_map(fill)
        .collect();
    let env: Map<_, _> = entry
        .get("env")
        .and_then(Json::as_object)
        .into_iter()
        .flatten()
        .map(|(name, value)| (name.clone(), fill(value).join(",").into()))
        .collect();
    let mut adapted = json!({"command": fill(entry.get("command")?).join(" "), "args": args, "env": env, "disabled": settings["isEnabled"] != true});
    let wanted = manifest["user_config"].as_object().into_iter().flatten();
    let is_unavailable = |(key, option): &(&String, &Json)| match &settings["userConfig"][key] {
        Json::String(saved) if !saved.is_empty() => saved.starts_with("__encrypted__:"),
        saved => option["required"] == true && (saved.is_null() || saved == ""),
    };
    let runtime = text(&manifest["server"]["type"]).filter(|kind| {
        *kind == "uv"
            || (*kind == "node"
                && find_program("node", &places.host.env, &places.start)
                    .found()
                    .is_none())
    });
    if let Some(held) = wanted
        .into_iter()
        .find(is_unavailable)
        .map(|(key, _)| key.clone())
        .or(runtime.map(|kind| format!("the app's own {kind}")))
    {
        adapted[HELD] = held.into();
    }
    Some((
        text(&manifest["display_name"])
            .or(text(&manifest["name"]))?
            .into(),
        adapted,
    ))
}
