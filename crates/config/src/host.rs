//! The user's home, current folder and variables, as a value that a test can make up.

use std::path::{Path, PathBuf};
use std::{env, io};

use mcptend_launch::{Platform, Variables};

/// The user's side of things: all that reading a config depends on, besides the disk.
#[derive(Clone, Debug)]
pub struct Host {
    pub platform: Platform,
    pub home: PathBuf,
    pub cwd: PathBuf,
    /// Folders that count as projects besides the current one.
    pub projects: Vec<PathBuf>,
    /// The terminal's variables.
    pub env: Variables,
    /// The `PATH` of a login shell, if one has been asked.
    pub login_path: Option<String>,
}

impl Host {
    /// The home folder of this process's user.
    pub fn home() -> io::Result<PathBuf> {
        env::home_dir().ok_or_else(|| io::Error::other("the home folder is unknown; set HOME"))
    }

    /// The variables of this process.
    pub fn variables() -> Variables {
        current_variables()
    }

    /// The host as this process sees it.
    pub fn current() -> io::Result<Self> {
        let home = Self::home()?;
        let cwd = env::current_dir().map_err(|error| {
            io::Error::other(format!("the current folder cannot be read: {error}"))
        })?;
        Ok(Self {
            platform: Platform::CURRENT,
            home,
            cwd,
            projects: Vec::new(),
            env: current_variables(),
            login_path: None,
        })
    }

    /// Replaces a leading `~`.
    pub fn expand_home(&self, text: &str) -> String {
        match text.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
                format!("{}{rest}", self.home.display())
            }
            _ => text.into(),
        }
    }

    /// A word for a command that the user is told to run. A plain one stays bare, which suits every shell.
    pub fn quote(&self, word: &str) -> String {
        let is_plain = !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_./:".contains(c));
        if is_plain {
            word.into()
        } else {
            self.platform.quote(word)
        }
    }

    /// A path as a person would write it: from the current folder if it is a project's, else from home.
    pub fn shorten(&self, path: &Path) -> String {
        let is_in_project = !self.home.starts_with(&self.cwd);
        if is_in_project
            && path != self.cwd
            && let Ok(inside) = path.strip_prefix(&self.cwd)
        {
            return inside.display().to_string();
        }
        if path == self.home {
            return "~".into();
        }
        match path.strip_prefix(&self.home) {
            Ok(inside) => Path::new("~").join(inside).display().to_string(),
            Err(_) => path.display().to_string(),
        }
    }
}

fn current_variables() -> Variables {
    let mut variables = Vec::new();
    for (mut name, value) in env::vars_os() {
        // The profiles name variables in capitals, and Windows spells PATH `Path`.
        if Platform::CURRENT == Platform::Windows {
            name.make_ascii_uppercase();
        }
        let name = name.to_string_lossy().into_owned();
        // Under names such as `=C:`, cmd keeps each drive's current folder.
        if !name.starts_with('=') {
            variables.push((name, value.to_string_lossy().into_owned()));
        }
    }
    Variables::from_iter(variables)
}
