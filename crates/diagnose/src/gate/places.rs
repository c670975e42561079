//! Where an experiment may take a program from: a `PATH`, beside the entry's own files, or its approved project.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use mcptend_config::profile::Scope;
use mcptend_config::{Entry, Hold};
use mcptend_launch::{Process, Variables};

use super::spelling::Speller;
use super::{Concern, Risk};
use crate::changes::{ignored_cwd, working_folder};
use crate::invocation::{is_script, usual_folders};
use crate::machine::{FileInfo, FileKind, Machine};

/// What shows that a folder above a script belongs to the same project.
const PROJECT_MARKS: [&str; 8] = [
    ".env",
    ".git",
    ".venv",
    "env",
    "package.json",
    "pyproject.toml",
    "requirements.txt",
    "venv",
];
/// How many folders above a script its project may begin.
const PROJECT_DEPTH: usize = 3;

pub(super) struct ApprovedPlaces<'a> {
    pub machine: &'a dyn Machine,
    entry: &'a Entry,
    pub speller: Speller<'a>,
    /// Most entries never come to an experiment or an edit, so the disk is asked late.
    folders: OnceCell<Folders>,
}

/// All paths here are real ones, with no link or `..` in their folders.
struct Folders {
    /// The paths that the entry spells out.
    named: Vec<PathBuf>,
    /// The folders of the entry's own files, each with all that is below it.
    own: Vec<PathBuf>,
    /// Where the user happens to be, unless that is approved.
    terminal: Vec<PathBuf>,
}

impl<'a> ApprovedPlaces<'a> {
    pub fn of(machine: &'a dyn Machine, entry: &'a Entry) -> Self {
        let workspace = has_approved_project(entry).then_some(&*entry.places.start);
        Self {
            machine,
            entry,
            speller: Speller { entry, workspace },
            folders: OnceCell::new(),
        }
    }

    /// The gravest concern about the files and folders that `process` would reach.
    pub fn check(&self, process: &Process) -> Option<Concern> {
        let machine = self.machine;
        let cwd = working_folder(process);
        let mut reached: Vec<(&str, PathBuf)> = Vec::new();
        if self.has_moved_to(cwd) {
            reached.push(("starts the server in", cwd.into()));
        }
        reached.extend(
            machine
                .lookup(process)
                .found()
                .map(|program| ("runs", program)),
        );
        for file in programs_in_folder(machine, process, cwd) {
            reached.push(("runs", file));
        }
        for arg in &process.args {
            let path = Path::new(arg.split_once('=').map_or(&**arg, |(_, value)| value));
            if path.is_absolute() && machine.exists(path) && !self.was_given(arg) {
                let verb = if is_script(arg) {
                    "runs"
                } else {
                    "gives the server"
                };
                reached.push((verb, path.into()));
            }
        }
        for folder in self.new_on_path(process) {
            reached.push(("takes programs from", cwd.join(folder)));
        }
        reached
            .iter()
            .filter_map(|(verb, path)| self.concern_about(verb, path))
            .max_by_key(|concern| concern.risk)
    }

    pub fn is_unapproved_folder(&self, folder: &Path) -> bool {
        let folder = real(self.machine, folder);
        self.folders().is_in_terminal(&folder) && !self.folders().is_own(&folder)
    }

    fn concern_about(&self, verb: &str, path: &Path) -> Option<Concern> {
        let folders = self.folders();
        let real_path = real(self.machine, path);
        if folders.named.contains(&real_path)
            || folders.is_own(&real_path)
            || self.is_on_a_path(&real_path)
        {
            return None;
        }
        let shown = path.display();
        if folders.is_in_terminal(&real_path) {
            return Some(Concern {
                risk: Risk::UnapprovedFolder,
                action: format!("{verb} {shown}, where only your terminal leads"),
            });
        }
        Some(Concern::retarget(format!(
            "{verb} {shown}, which the entry does not name"
        )))
    }

    fn has_moved_to(&self, cwd: &Path) -> bool {
        match self.entry.process() {
            // An empty `cwd` names no folder to move from.
            Some(faithful) => {
                working_folder(faithful) != cwd && !faithful.cwd.as_os_str().is_empty()
            }
            None => false,
        }
    }

    fn was_given(&self, arg: &str) -> bool {
        let mut args = self.entry.process().into_iter().flat_map(|own| &own.args);
        args.any(|own| self.speller.is_same(own, arg))
    }

    fn new_on_path<'p>(&self, process: &'p Process) -> Vec<&'p str> {
        let passed = &self.entry.environment.passed;
        let before = self
            .entry
            .process()
            .map_or(passed, |faithful| &faithful.env);
        let mut folders = path_of(&process.env);
        folders.retain(|folder| !path_of(before).contains(folder));
        // A relative folder counts from the server's own, where it adds nothing that `cwd` does not.
        folders.retain(|folder| {
            Path::new(folder).is_absolute() || self.is_unapproved_folder(&process.cwd)
        });
        folders
    }

    /// Whether it is such a folder, or a file in one. The terminal's virtual environment counts as one.
    fn is_on_a_path(&self, path: &Path) -> bool {
        let entry = self.entry;
        let machine = self.machine;
        let host = entry.host();
        let mut folders: Vec<PathBuf> = Vec::new();
        let faithful = entry.process().map(|process| &process.env);
        for env in [&host.env, &entry.environment.agent]
            .into_iter()
            .chain(faithful)
        {
            folders.extend(path_of(env).into_iter().map(PathBuf::from));
        }
        let system = host.platform.desktop_path().unwrap_or_default();
        folders.extend(system.split(':').map(PathBuf::from));
        for name in ["VIRTUAL_ENV", "CONDA_PREFIX"] {
            if let Some(root) = host.env.get(name) {
                folders.extend(["bin", "Scripts"].map(|inner| Path::new(root).join(inner)));
            }
        }
        let holds_it = |folder: PathBuf| {
            let real_folder = real(machine, &folder);
            folder.is_absolute() && (path == real_folder || path.parent() == Some(&real_folder))
        };
        folders.into_iter().any(holds_it) || usual_folders(machine, entry).any(holds_it)
    }

    fn folders(&self) -> &Folders {
        self.folders
            .get_or_init(|| Folders::of(self.machine, self.speller))
    }
}

impl Folders {
    fn of(machine: &dyn Machine, speller: Speller<'_>) -> Self {
        let entry = speller.entry;
        let home = real(machine, &entry.host().home);
        let mut folders = Self {
            named: Vec::new(),
            own: Vec::new(),
            terminal: Vec::new(),
        };
        for folder in [
            &*entry.host().cwd,
            &entry.places.start,
            &entry.places.project,
        ] {
            // The home folder is no fresh clone, and some agents start every server there.
            if !home.starts_with(real(machine, folder)) {
                folders.terminal.push(real(machine, folder));
            }
        }
        if has_approved_project(entry) {
            folders.own.push(real(machine, &entry.places.project));
        }
        folders
            .own
            .extend(entry.file.path.parent().map(|folder| real(machine, folder)));
        let written_cwd = entry.spec.cwd.as_ref().map(|cwd| &*cwd.text);
        if let Some(cwd) = written_cwd.or_else(|| ignored_cwd(entry)) {
            let cwd = PathBuf::from(speller.meaning(cwd));
            let folder = if machine.is_file(&cwd) {
                cwd.parent()
            } else {
                Some(&*cwd)
            };
            folders.own.extend(
                folder
                    .filter(|folder| folder.is_absolute())
                    .map(|folder| real(machine, folder)),
            );
        }
        folders.add_named(machine, speller);
        // To approve what lies above home would approve everything.
        folders
            .own
            .retain(|folder| *folder == home || !home.starts_with(folder));
        folders
    }

    fn add_named(&mut self, machine: &dyn Machine, speller: Speller<'_>) {
        let entry = speller.entry;
        // A relative path names a file only from a folder that does not follow the terminal.
        let base = entry
            .process()
            .map(|faithful| real(machine, working_folder(faithful)));
        let base = base.filter(|base| !self.is_in_terminal(base) || self.is_own(base));
        let command = entry.spec.command.as_ref();
        let command = command.map(|command| speller.meaning(&command.text));
        for word in speller.vocabulary() {
            let path = match &base {
                _ if Path::new(&word).is_absolute() => PathBuf::from(&word),
                Some(base) => base.join(&word),
                None => continue,
            };
            // A folder or a file that the server only works on says nothing of where its own code is.
            let is_command = command.as_ref() == Some(&word) && word.contains('/');
            if is_command || is_script(&word) {
                self.own
                    .extend(project_folders(machine, &path, &entry.host().home));
            }
            self.named.push(real(machine, &path));
        }
    }

    fn is_in_terminal(&self, path: &Path) -> bool {
        self.terminal.iter().any(|folder| path.starts_with(folder))
    }

    /// A clone is not approved by lying below a folder that is.
    fn is_own(&self, path: &Path) -> bool {
        let is_in_terminal = self.is_in_terminal(path);
        self.own
            .iter()
            .any(|own| path.starts_with(own) && (!is_in_terminal || self.is_in_terminal(own)))
    }
}

/// A user's own entry belongs to no project, wherever its agent starts it.
fn has_approved_project(entry: &Entry) -> bool {
    let belongs_to_it = match entry.layer.scope {
        Scope::Local => true,
        Scope::Project => entry.file.path.starts_with(&entry.places.project),
        _ => false,
    };
    // An entry that is not trusted never starts, but its edits are graded for the day that it is.
    belongs_to_it && entry.hold != Some(Hold::Off)
}

/// The nearest folder of a script that exists, and those above it that look like its project.
fn project_folders(machine: &dyn Machine, script: &Path, home: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for folder in script.ancestors().skip(1).take(1 + PROJECT_DEPTH) {
        if home.starts_with(folder) && script.parent() != Some(folder) {
            break;
        }
        let is_nearest = folders.is_empty() && machine.is_dir(folder);
        if is_nearest
            || PROJECT_MARKS
                .iter()
                .any(|mark| machine.exists(&folder.join(mark)))
        {
            folders.push(real(machine, folder));
        }
    }
    folders
}

/// The files in `cwd` that a word of the command line could make a shell, an interpreter or a runner start.
fn programs_in_folder(machine: &dyn Machine, process: &Process, cwd: &Path) -> Vec<PathBuf> {
    let mut programs = Vec::new();
    for word in process.args.iter().flat_map(|arg| arg.split_whitespace()) {
        if Path::new(word).is_absolute() {
            continue;
        }
        let file = cwd.join(word);
        let can_run = |found: FileInfo| {
            found.kind == FileKind::File && (found.has_execute_bit || is_script(word))
        };
        if machine.file_info(&file).is_some_and(can_run) {
            programs.push(file);
        }
        let package = cwd.join("node_modules/.bin").join(word);
        let module = cwd.join(format!("{word}.py"));
        let main_module = cwd.join(word).join("__main__.py");
        programs.extend(
            [package, module, main_module]
                .into_iter()
                .filter(|file| machine.is_file(file)),
        );
    }
    programs
}

fn path_of(env: &Variables) -> Vec<&str> {
    match env.get("PATH") {
        Some(path) => path.split(env.platform().path_separator()).collect(),
        None => Vec::new(),
    }
}

/// A link to a file is left as it is, since a virtual environment's Python is one.
fn real(machine: &dyn Machine, path: &Path) -> PathBuf {
    let resolved = match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !machine.is_dir(path) => {
            machine.real_path(folder).map(|folder| folder.join(name))
        }
        _ => machine.real_path(path),
    };
    resolved.unwrap_or_else(|| path.into())
}
