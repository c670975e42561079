//! What npx and uvx have already fetched, and the edits that have them start it without asking their registry.

use std::path::PathBuf;

use mcptend_config::{Edit, Entry, Key};
use mcptend_launch::{Platform, Process};
use serde_json::Value as Json;

use crate::Machine;
use crate::changes::rewrite;
use crate::invocation::Invocation;
use crate::wrapping::is_shared;

/// How many of a cache's folders are searched.
const CACHE_LIMIT: usize = 200;
/// With one of these, the user has already said when the runner is to ask.
const CACHE_FLAGS: [&str; 8] = [
    "--no-cache",
    "--no-install",
    "--offline",
    "--prefer-offline",
    "--prefer-online",
    "--refresh",
    "--reinstall",
    "--upgrade",
];

/// A package that an entry's runner has in its cache.
pub(crate) struct Cached<'a> {
    entry: &'a Entry,
    invocation: Invocation<'a>,
    /// The index of the argument that names it.
    index: usize,
    package: &'a str,
    version: String,
}

impl<'a> Cached<'a> {
    pub fn of(machine: &dyn Machine, entry: &'a Entry) -> Option<Self> {
        let invocation = Invocation::of(entry)?;
        let (index, package) = invocation.package()?;
        let (name, _) = split_requirement(package);
        let version = match invocation.program.as_str() {
            "npx" => in_npm_cache(machine, entry, name),
            "uvx" | "uv" => in_uv_cache(machine, entry, name),
            _ => None,
        }?;
        Some(Self {
            entry,
            invocation,
            index,
            package,
            version,
        })
    }

    pub fn runner(&self) -> &str {
        &self.invocation.program
    }

    /// The package with the version that was fetched last. `None` if that may break a bound which the entry sets.
    pub fn pin(&self) -> Option<(String, Edit)> {
        let (name, requirement) = split_requirement(self.package);
        let is_npx = self.runner() == "npx";
        if !is_npx && !["", "@latest"].contains(&requirement) {
            return None;
        }
        let written = self.invocation.written(self.index)?;
        // uv takes `@` after a command's name, and `==` after `--from`.
        let is_command = !self.options().any(|option| option.starts_with("--from"));
        let sign = if is_npx || is_command { "@" } else { "==" };
        let pinned = format!("{name}{sign}{}", self.version);
        let edit = rewrite(written, written.text.replace(self.package, &pinned));
        Some((pinned, edit))
    }

    /// The flag with which the runner starts from its cache, and the edit that adds it. That edit moves the arguments.
    pub fn flag(&self) -> Option<(&'static str, Edit)> {
        if self
            .options()
            .any(|option| CACHE_FLAGS.iter().any(|flag| option.starts_with(flag)))
        {
            return None;
        }
        let flag = match self.runner() {
            "npx" => "--prefer-offline",
            // uv has no milder flag, and with this one the server would not start for someone else.
            _ if is_shared(self.entry) => return None,
            _ => "--offline",
        };
        let subcommand_words = if self.runner() == "uv" { 2 } else { 0 };
        let (first, _) = self.invocation.args().nth(subcommand_words)?;
        let keys = &self.invocation.written(first)?.place.keys;
        let &Key::Index(position) = keys.0.last()? else {
            return None;
        };
        Some((
            flag,
            Edit::Insert(keys.parent(), position, vec![flag.into()]),
        ))
    }

    /// The runner's own arguments, up to the package.
    fn options(&self) -> impl Iterator<Item = &str> {
        let own = self
            .invocation
            .args()
            .take_while(|(index, _)| *index <= self.index);
        own.map(|(_, arg)| arg)
    }
}

/// Splits `name@1.2` or `name>=1.2` after the name. An `@` at the very start opens an npm scope.
pub(super) fn split_requirement(package: &str) -> (&str, &str) {
    let mut characters = package.char_indices().skip(1);
    match characters.find(|(_, character)| "@=<>~!".contains(*character)) {
        Some((at, _)) => package.split_at(at),
        None => (package, ""),
    }
}

fn in_npm_cache(machine: &dyn Machine, entry: &Entry, name: &str) -> Option<String> {
    let usual = match entry.host().platform {
        Platform::Windows => "AppData/Local/npm-cache",
        _ => ".npm",
    };
    let cache =
        folder_in(entry.process()?, "npm_config_cache").unwrap_or(entry.host().home.join(usual));
    let installs = machine
        .list_folder(&cache.join("_npx"))?
        .into_iter()
        .take(CACHE_LIMIT);
    let manifests =
        installs.map(|install| install.join("node_modules").join(name).join("package.json"));
    let manifest: Json =
        serde_json::from_str(&machine.read_text(&newest(machine, manifests)?)?).ok()?;
    manifest["version"].as_str().map(str::to_owned)
}

/// uv keeps a file such as `wheels-v5/pypi/NAME/1.2-py3-none-any.http` for each wheel that it has downloaded.
fn in_uv_cache(machine: &dyn Machine, entry: &Entry, name: &str) -> Option<String> {
    let process = entry.process()?;
    let usual = match entry.host().platform {
        Platform::Windows => entry.host().home.join("AppData/Local/uv/cache"),
        _ => folder_in(process, "XDG_CACHE_HOME")
            .unwrap_or(entry.host().home.join(".cache"))
            .join("uv"),
    };
    let cache = folder_in(process, "UV_CACHE_DIR").unwrap_or(usual);
    let without_extras = name.split('[').next()?;
    let name = without_extras.to_lowercase().replace(['_', '.'], "-");

    let list = |folder: PathBuf| {
        machine
            .list_folder(&folder)
            .unwrap_or_default()
            .into_iter()
            .take(CACHE_LIMIT)
    };
    let holds_wheels = |folder: &PathBuf| {
        folder
            .file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with("wheels-v"))
    };
    let wheels = list(cache)
        .filter(holds_wheels)
        .flat_map(|folder| list(folder.join("index")).chain([folder.join("pypi")]))
        .flat_map(|registry| list(registry.join(&name)))
        .filter(|file| file.extension().is_some_and(|ending| ending == "http"));
    let wheel = newest(machine, wheels)?;
    let (version, _) = wheel.file_name()?.to_str()?.split_once('-')?;
    Some(version.into())
}

fn folder_in(process: &Process, variable: &str) -> Option<PathBuf> {
    Some(process.cwd.join(process.env.get(variable)?))
}

fn newest(machine: &dyn Machine, files: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    let dated = files.filter_map(|file| Some((machine.file_info(&file)?.modified?, file)));
    dated.max().map(|(_, file)| file)
}
