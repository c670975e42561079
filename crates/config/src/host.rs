use std::env;
use std::path::{Path, PathBuf};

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
    pub fn home() -> std::io::Result<PathBuf> {
        env::home_dir().ok_or_else(|| std::io::Error::other("the home folder is unknown; set HOME"))
    }

    pub fn current() -> std::io::Result<Self> {
        let home = Self::home()?;
        let variables = env::vars_os().map(|(name, value)| {
            // The profiles name variables in capitals, and Windows spells PATH `Path`.
            let name = if Platform::CURRENT == Platform::Windows {
                name.to_ascii_uppercase()
            } else {
                name
            };
            (
                name.to_string_lossy().into_owned(),
                value.to_string_lossy().into_owned(),
            )
        });
        // Under names such as `=C:`, cmd keeps each drive's current folder.
        let variables = variables.filter(|(name, _)| !name.starts_with('='));
        let cwd = env::current_dir().map_err(|error| {
            std::io::Error::other(format!("the current folder cannot be read: {error}"))
        })?;
        Ok(Self {
            platform: Platform::CURRENT,
            home,
            cwd,
            projects: Vec::new(),
            env: variables.collect(),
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
        match (path.strip_prefix(&self.cwd), path.strip_prefix(&self.home)) {
            (Ok(inside), _) if !self.home.starts_with(&self.cwd) && path != self.cwd => {
                inside.display().to_string()
            }
            (_, Ok(_)) if path == self.home => "~".into(),
            (_, Ok(inside)) => Path::new("~").join(inside).display().to_string(),
            _ => path.display().to_string(),
        }
    }
}
