//! The `mcpb` adapter: an extension of Claude Desktop, whose manifest refers to values that the user gave it.

use mcptend_launch::Platform;
use serde_json::{Map, Value as Json, json};

use super::{HELD, Server, is_installed, items, non_empty_text};
use crate::disk::Disk;
use crate::expand::replace;
use crate::places::Places;
use crate::profile::Form;
use crate::syntax::Node;

/// `{1}` is the name of the extension's folder.
const SETTINGS_FILE: &str = "{config}/Claude Extensions Settings/{1}.json";

pub(super) fn server(manifest: &Json, places: &Places, disk: &Disk) -> Option<Server> {
    let settings_file = disk.read(&places.path(SETTINGS_FILE)?);
    let settings = settings_file.root().map(Node::to_json).unwrap_or_default();
    let user_config = UserConfig {
        options: &manifest["user_config"],
        saved: &settings["userConfig"],
    };
    let name = non_empty_text(&manifest["display_name"]).or(non_empty_text(&manifest["name"]))?;
    let config = launch_config(manifest, places.host.platform)?;

    let command = user_config.fill(config.get("command")?).join(" ");
    let args: Vec<String> = items(&config["args"])
        .iter()
        .flat_map(|arg| user_config.fill(arg))
        .collect();
    let mut env = Map::new();
    if let Some(variables) = config["env"].as_object() {
        for (name, template) in variables {
            env.insert(name.clone(), user_config.fill(template).join(",").into());
        }
    }
    let is_off = settings["isEnabled"] != true;
    let mut entry = json!({"command": command, "args": args, "env": env, "disabled": is_off});

    if let Some(option) = user_config.first_unavailable() {
        entry[HELD] = option.into();
    } else if let Some(runtime) = bundled_runtime(manifest, places) {
        entry[HELD] = format!("the app's own {runtime}").into();
    }
    Some(Server::new(name, entry))
}

/// The manifest's `mcp_config`, with the overrides for this platform laid over it.
fn launch_config(manifest: &Json, platform: Platform) -> Option<Json> {
    let common = &manifest["server"]["mcp_config"];
    let platform = match platform {
        Platform::Linux => "linux",
        Platform::Macos => "darwin",
        Platform::Windows => "win32",
    };
    let mut config = common.as_object()?.clone();
    if let Some(overrides) = common["platform_overrides"][platform].as_object() {
        config.extend(overrides.clone());
    }
    Some(Json::Object(config))
}

/// The runtime that the extension needs, if only the app can provide it.
fn bundled_runtime<'a>(manifest: &'a Json, places: &Places) -> Option<&'a str> {
    let runtime = manifest["server"]["type"].as_str()?;
    match runtime {
        "uv" => Some(runtime),
        "node" if !is_installed("node", places) => Some(runtime),
        _ => None,
    }
}

/// The values behind references such as `${user_config.token}`.
struct UserConfig<'a> {
    /// What the manifest asks for, by key.
    options: &'a Json,
    /// What the user has entered, by key.
    saved: &'a Json,
}

impl UserConfig<'_> {
    /// The saved value, or else the option's default.
    fn value(&self, reference: &str) -> Option<&Json> {
        let key = reference.strip_prefix("user_config.")?;
        [&self.saved[key], &self.options[key]["default"]]
            .into_iter()
            .find(|value| !value.is_null())
    }

    /// Gives one text, unless the template is just a reference to a list. That gives a text for each item.
    fn fill(&self, template: &Json) -> Vec<String> {
        let template = plain_text(template);
        if let Some(opened) = template.strip_prefix("${")
            && let Some(reference) = opened.strip_suffix('}')
            && let Some(Json::Array(values)) = self.value(reference)
        {
            return values.iter().map(plain_text).collect();
        }
        let filled = replace(&template, &[Form::AnyBraced], |mention| {
            self.value(mention.name).map(plain_text)
        });
        vec![filled]
    }

    /// The key of the first option that is saved encrypted, or that is required and not saved.
    fn first_unavailable(&self) -> Option<&str> {
        for (key, option) in self.options.as_object()? {
            let saved = &self.saved[key];
            let is_encrypted = saved
                .as_str()
                .is_some_and(|text| text.starts_with("__encrypted__:"));
            let is_blank = saved.is_null() || saved == "";
            if is_encrypted || (is_blank && option["required"] == true) {
                return Some(key);
            }
        }
        None
    }
}

/// A text without its quotes, and any other value as JSON.
fn plain_text(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}
