//! The edits that several rules propose, each in the entry's own agent's terms.

use std::path::Path;

use mcptend_config::profile::{Kind, Role};
use mcptend_config::{Edit, Entry, Format, Key, Written};
use mcptend_launch::{Platform, Process, Transport};
use mcptend_redact::could_be_secret;
use serde_json::Value as Json;

use crate::invocation::Invocation;

/// The script of a shell that stands in for a `cwd`. Its arguments are a name, the folder and the command line.
const CHANGE_FOLDER: &str = r#"cd "$1" && shift && exec "$@""#;

/// What to do, in words and as edits.
pub(crate) type Cure = (String, Option<Vec<Edit>>);

/// A key and its value, as the entry's file would have them.
pub fn assignment(entry: &Entry, key: &str, value: impl Into<Json>) -> String {
    let value = value.into().to_string().replace("\",\"", "\", \"");
    match entry.file.format {
        Format::Toml => format!("{key} = {value}"),
        Format::Yaml => format!("{key}: {value}"),
        _ => format!("\"{key}\": {value}"),
    }
}

pub(crate) fn rewrite(written: &Written, text: impl Into<String>) -> Edit {
    Edit::set(written.place.keys.clone(), text.into())
}

pub(crate) fn set_variable(entry: &Entry, name: &str, value: &str) -> Option<Edit> {
    Some(Edit::set(
        entry
            .keys_for(Role::Env)
            .filter(|_| !entry.agent.process.refuses(name))?
            .and(name),
        value,
    ))
}

/// Adds arguments after the command or after one of its arguments.
pub(crate) fn insert_after(
    entry: &Entry,
    written: &Written,
    words: &[impl AsRef<str>],
) -> Option<Edit> {
    let words: Vec<Json> = words.iter().map(|word| word.as_ref().into()).collect();
    Some(
        match (written.place.keys.0.last()?, entry.spec.args.first()) {
            (Key::Index(index), _) => Edit::Insert(written.place.keys.parent(), index + 1, words),
            (Key::Name(_), Some(first)) => Edit::Insert(first.place.keys.parent(), 0, words),
            (Key::Name(_), None) => Edit::set(entry.keys_for(Role::Args)?, words),
        },
    )
}

pub(crate) fn append_args(entry: &Entry, words: &[&str]) -> Option<Vec<Edit>> {
    Some(vec![insert_after(
        entry,
        entry.spec.args.last().or(entry.spec.command.as_ref())?,
        words,
    )?])
}

pub(crate) fn put_first_on_path(entry: &Entry, folder: &Path) -> Option<Edit> {
    let platform = entry.host().platform;
    let own = entry
        .spec
        .env
        .iter()
        .find(|variable| platform.is_same_variable(variable.name(), "PATH"));
    let rest = own
        .map(|path| path.text.as_str())
        .or(entry.process()?.env.get("PATH"))
        .unwrap_or_default();
    let path = format!("{}{}{rest}", folder.display(), platform.path_separator());
    set_variable(entry, own.map_or("PATH", Written::name), &path)
}

/// Makes the program behind `cmd /c` the command.
pub(crate) fn without_cmd(entry: &Entry) -> Option<Cure> {
    let inner = Invocation::of(entry)?.behind_cmd()?;
    let removed = entry
        .spec
        .args
        .iter()
        .take(2)
        .rev()
        .map(|arg| Edit::Remove(arg.place.keys.clone()));
    let edits = removed
        .chain([rewrite(entry.spec.command.as_ref()?, &inner.text)])
        .collect();
    Some((
        format!("leave cmd /c out, and make {} the command", inner.text),
        Some(edits),
    ))
}

/// Adds to a list of the entry, which may not exist yet.
pub(crate) fn extend_list(entry: &Entry, role: Role, items: &[String]) -> Option<Edit> {
    Some(
        match entry
            .spec
            .field(role)
            .filter(|field| field.place.span != entry.place.span)
        {
            Some(field) => Edit::Insert(
                field.place.keys.clone(),
                field.node.items().len(),
                items.iter().map(|item| item.as_str().into()).collect(),
            ),
            None => {
                let inherited = entry
                    .spec
                    .field(role)
                    .into_iter()
                    .flat_map(|field| field.node.items())
                    .map(|item| item.to_json());
                Edit::set(
                    entry.keys_for(role)?,
                    inherited
                        .chain(items.iter().map(|item| item.as_str().into()))
                        .collect::<Json>(),
                )
            }
        },
    )
}

/// Gets some of the user's variables to the server, by name wherever the agent has a way.
pub(crate) fn pass_variables(entry: &Entry, names: &[String]) -> Cure {
    let schema = &entry.agent.entry;
    if let Some(key) = schema.key_for(Role::ForwardedEnv) {
        return (
            format!("add {}", assignment(entry, key, names)),
            extend_list(entry, Role::ForwardedEnv, names).map(|edit| vec![edit]),
        );
    }
    let literal = |name: &str| {
        entry
            .host()
            .env
            .get(name)
            .filter(|value| !could_be_secret(name, value))
            .map(str::to_owned)
    };
    let values: Option<Vec<String>> = names
        .iter()
        .map(|name| {
            entry
                .variable_facts()
                .reference_to(name, Role::Env)
                .filter(|_| name != "PATH")
                .or_else(|| literal(name))
        })
        .collect();
    let key = schema.key_for(Role::Env).unwrap_or("env");
    let Some(values) = values else {
        return (
            format!(
                "put {} and its value under \"{key}\" in the entry",
                names.join(" and ")
            ),
            None,
        );
    };
    let lines: Vec<String> = names
        .iter()
        .zip(&values)
        .map(|(name, value)| assignment(entry, name, value.as_str()))
        .collect();
    (
        format!("add {} under \"{key}\"", lines.join(", ")),
        names
            .iter()
            .zip(&values)
            .map(|(name, value)| set_variable(entry, name, value))
            .collect(),
    )
}

/// `None` if the agent does not have that transport.
pub(crate) fn set_transport(entry: &Entry, transport: Transport) -> Option<Cure> {
    let (schema, url) = (&entry.agent.entry, entry.spec.url.as_ref()?);
    let rename = |role| {
        schema.key_for(role).map(|key| {
            (
                format!("rename \"{}\" to \"{key}\"", url.name()),
                Some(vec![Edit::Rename(url.place.keys.clone(), key.into())]),
            )
        })
    };
    let has_http_key = entry.spec.field(Role::HttpUrl).is_some();
    match schema.word_for(transport).zip(entry.keys_for(Role::Type)) {
        Some((word, keys)) => Some((
            format!("set {}", assignment(entry, keys.name(), word)),
            Some(vec![Edit::set(keys, word)]),
        )),
        None if transport == Transport::Http
            && !has_http_key
            && schema.key_for(Role::HttpUrl).is_some() =>
        {
            rename(Role::HttpUrl)
        }
        None if *schema.bare_url == Kind::Sse && has_http_key => rename(Role::Url),
        None => {
            let field = entry
                .spec
                .field(Role::Type)
                .filter(|_| schema.bare_url.transports().contains(&transport))?;
            Some((
                format!("remove \"{}\"", field.place.keys.name()),
                Some(vec![Edit::Remove(field.place.keys.clone())]),
            ))
        }
    }
}

/// Switches single tools off, in an agent that keeps such a list. Hiding a tool is the user's choice, so it is
/// only ever a hint.
pub(crate) fn how_to_hide(entry: &Entry, tool: &str) -> String {
    match entry.agent.entry.key_for(Role::DeniedTools) {
        Some(key) => format!("until then, add {}", assignment(entry, key, vec![tool])),
        None => format!("until then, switch the tool off in {}", entry.agent.name),
    }
}

/// Has the server start in a folder: by the agent's own field, or else through a shell that goes there first.
pub(crate) fn start_in(entry: &Entry, folder: &Path) -> Cure {
    let folder = folder.to_string_lossy();
    if let Some(keys) = entry.keys_for(Role::Cwd) {
        return (
            format!("set {}", assignment(entry, keys.name(), &*folder)),
            Some(vec![Edit::set(keys, &*folder)]),
        );
    }
    let through_shell = |command: &Written| {
        let words = ["-c", CHANGE_FOLDER, "sh", &folder, &command.text];
        Some(vec![
            insert_after(entry, command, &words)?,
            rewrite(command, "/bin/sh"),
        ])
    };
    (
        format!("start it through a shell that changes to {folder} first"),
        entry
            .spec
            .command
            .as_ref()
            .filter(|_| entry.host().platform != Platform::Windows)
            .and_then(through_shell),
    )
}

/// Where the server itself runs, also behind the shell of [`start_in`].
pub(crate) fn working_folder(process: &Process) -> &Path {
    match &process.args[..] {
        [_, script, _, folder, ..] if script == CHANGE_FOLDER => Path::new(folder),
        _ => &process.cwd,
    }
}

/// The folder that an entry names in a field which its agent does not read.
pub(crate) fn ignored_cwd(entry: &Entry) -> Option<&str> {
    if entry.spec.cwd.is_some() {
        return None;
    }
    let keys = ["cwd", "workingDirectory", "workdir"];
    keys.iter().find_map(|key| entry.node.get(key)?.text())
}

/// `None` where ids would not tell `copy` which entries are meant.
pub(crate) fn copy_command(from: &Entry, to: &Entry) -> Option<String> {
    let name = to.host().quote(&to.name);
    (from.is_in_main_profile() && to.is_in_main_profile() && from.agent != to.agent).then(|| {
        format!(
            "run `mcptend copy {name} --from {} --to {}`",
            from.agent.id, to.agent.id
        )
    })
}
