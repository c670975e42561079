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

/// Replaces a text of the entry.
pub(crate) fn rewrite(written: &Written, text: impl Into<String>) -> Edit {
    Edit::set(written.place.keys.clone(), text.into())
}

/// `None` if the agent has no field for variables, or refuses this name.
pub(crate) fn set_variable(entry: &Entry, name: &str, value: &str) -> Option<Edit> {
    if entry.agent.process.refuses(name) {
        return None;
    }
    Some(Edit::set(entry.keys_for(Role::Env)?.and(name), value))
}

/// Adds arguments after the command or after one of its arguments.
pub(crate) fn insert_after(
    entry: &Entry,
    written: &Written,
    words: &[impl AsRef<str>],
) -> Option<Edit> {
    let words: Vec<Json> = words.iter().map(|word| word.as_ref().into()).collect();
    let keys = &written.place.keys;
    if let Key::Index(index) = keys.0.last()? {
        return Some(Edit::Insert(keys.parent(), index + 1, words));
    }
    // The command has a field of its own, so the words open the list of arguments.
    match entry.spec.args.first() {
        Some(first) => Some(Edit::Insert(first.place.keys.parent(), 0, words)),
        None => Some(Edit::set(entry.keys_for(Role::Args)?, words)),
    }
}

/// Adds arguments at the end of the command line.
pub(crate) fn append_args(entry: &Entry, words: &[&str]) -> Option<Vec<Edit>> {
    let last = entry.spec.args.last().or(entry.spec.command.as_ref())?;
    Some(vec![insert_after(entry, last, words)?])
}

/// Gives uv one more option for what it runs. `None` for a server that uv does not start.
pub(crate) fn with_uv_option(
    entry: &Entry,
    invocation: &Invocation<'_>,
    option: &str,
    value: &str,
) -> Option<Edit> {
    // Only `--with` may be given twice.
    let mut given = invocation.args().filter(|(_, arg)| *arg == option);
    if option != "--with"
        && let Some((index, _)) = given.next()
    {
        return Some(rewrite(invocation.written(index + 1)?, value));
    }
    let before_options = match invocation.program.as_str() {
        "uvx" => entry.spec.command.as_ref()?,
        "uv" => {
            let (index, _) = invocation.args().find(|(_, arg)| *arg == "run")?;
            invocation.written(index)?
        }
        _ => return None,
    };
    insert_after(entry, before_options, &[option, value])
}

/// Sets the entry's `PATH` to `folder` and what the server has now.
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
    let mut edits = Vec::new();
    // The later argument goes first, so that the earlier one keeps its index.
    for arg in entry.spec.args.iter().take(2).rev() {
        edits.push(Edit::Remove(arg.place.keys.clone()));
    }
    edits.push(rewrite(entry.spec.command.as_ref()?, &inner.text));
    let hint = format!("leave cmd /c out, and make {} the command", inner.text);
    Some((hint, Some(edits)))
}

/// Adds to a list of the entry, which may not exist yet.
pub(crate) fn extend_list(entry: &Entry, role: Role, items: &[String]) -> Option<Edit> {
    let added: Vec<Json> = items.iter().map(|item| item.as_str().into()).collect();
    let Some(field) = entry.spec.field(role) else {
        return Some(Edit::set(entry.keys_for(role)?, added));
    };
    let present = field.node.items();
    let is_inherited = field.place.span == entry.place.span;
    if !is_inherited {
        return Some(Edit::Insert(field.place.keys.clone(), present.len(), added));
    }
    let mut list: Vec<Json> = present.iter().map(|item| item.to_json()).collect();
    list.extend(added);
    Some(Edit::set(entry.keys_for(role)?, list))
}

/// Gets some of the user's variables to the server, by name wherever the agent has a way.
pub(crate) fn pass_variables(entry: &Entry, names: &[String]) -> Cure {
    let schema = &entry.agent.entry;
    if let Some(key) = schema.key_for(Role::ForwardedEnv) {
        let hint = format!("add {}", assignment(entry, key, names));
        let edit = extend_list(entry, Role::ForwardedEnv, names);
        return (hint, edit.map(|edit| vec![edit]));
    }
    let key = schema.key_for(Role::Env).unwrap_or("env");
    let mut lines = Vec::new();
    let mut edits = Vec::new();
    for name in names {
        let Some(value) = value_that_passes(entry, name) else {
            let names = names.join(" and ");
            let hint = format!("put {names} and its value under \"{key}\" in the entry");
            return (hint, None);
        };
        lines.push(assignment(entry, name, value.as_str()));
        edits.push(set_variable(entry, name, &value));
    }
    let hint = format!("add {} under \"{key}\"", lines.join(", "));
    (hint, edits.into_iter().collect())
}

/// What to write for one of the user's variables: a reference to it, or else its value if that is no secret.
fn value_that_passes(entry: &Entry, name: &str) -> Option<String> {
    if name != "PATH"
        && let Some(reference) = entry.reference_to(name, Role::Env)
    {
        return Some(reference);
    }
    let value = entry.host().env.get(name)?;
    (!could_be_secret(name, value)).then(|| value.to_owned())
}

/// Switches a remote entry to a transport, or gives `None` if the agent does not have it.
pub(crate) fn set_transport(entry: &Entry, transport: Transport) -> Option<Cure> {
    let schema = &entry.agent.entry;
    let url = entry.spec.url.as_ref()?;
    if let Some(word) = schema.word_for(transport)
        && let Some(keys) = entry.keys_for(Role::Type)
    {
        let hint = format!("set {}", assignment(entry, keys.name(), word));
        return Some((hint, Some(vec![Edit::set(keys, word)])));
    }

    // Some agents tell the transport by the key that holds the URL.
    let has_http_key = entry.spec.field(Role::HttpUrl).is_some();
    if transport == Transport::Http
        && !has_http_key
        && let Some(key) = schema.key_for(Role::HttpUrl)
    {
        return Some(rename(url, key));
    }
    if *schema.bare_url == Kind::Sse && has_http_key {
        return Some(rename(url, schema.key_for(Role::Url)?));
    }

    // Others use it for a URL that has no type.
    if !schema.bare_url.transports().contains(&transport) {
        return None;
    }
    let keys = &entry.spec.field(Role::Type)?.place.keys;
    let hint = format!("remove \"{}\"", keys.name());
    Some((hint, Some(vec![Edit::Remove(keys.clone())])))
}

fn rename(written: &Written, key: &str) -> Cure {
    let hint = format!("rename \"{}\" to \"{key}\"", written.name());
    let edit = Edit::Rename(written.place.keys.clone(), key.into());
    (hint, Some(vec![edit]))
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
        let hint = format!("set {}", assignment(entry, keys.name(), &*folder));
        return (hint, Some(vec![Edit::set(keys, &*folder)]));
    }
    let hint = format!("start it through a shell that changes to {folder} first");
    (hint, start_through_shell(entry, &folder))
}

fn start_through_shell(entry: &Entry, folder: &str) -> Option<Vec<Edit>> {
    if entry.host().platform == Platform::Windows {
        return None;
    }
    let command = entry.spec.command.as_ref()?;
    let words = ["-c", CHANGE_FOLDER, "sh", folder, &command.text];
    Some(vec![
        insert_after(entry, command, &words)?,
        rewrite(command, "/bin/sh"),
    ])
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

/// The hint to copy one entry over another. `None` where agent ids would not tell `copy` which entries are meant.
pub(crate) fn copy_command(from: &Entry, to: &Entry) -> Option<String> {
    if !from.is_in_main_profile() || !to.is_in_main_profile() || from.agent == to.agent {
        return None;
    }
    let name = to.host().quote(&to.name);
    Some(format!(
        "run `mcptend copy {name} --from {} --to {}`",
        from.agent.id, to.agent.id
    ))
}
