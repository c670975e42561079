//! Where the two programs are: side by side in a folder, which on macOS may be inside a bundle.

use std::io;
use std::path::{Path, PathBuf};

use mcptend_launch::Platform;

use crate::Manager;

/// In a macOS archive.
const BUNDLE: &str = "mcptend.app";
const IN_BUNDLE: &str = "Contents/MacOS";

#[derive(Clone, Debug)]
pub struct Installation {
    folder: PathBuf,
    pub(crate) platform: Platform,
}

/// A file or a bundle that an update replaces whole.
pub(crate) struct Part {
    /// Below the archive's top folder.
    pub in_archive: PathBuf,
    pub place: PathBuf,
}

impl Installation {
    pub fn current() -> io::Result<Self> {
        Ok(Self::of(&std::env::current_exe()?, Platform::CURRENT))
    }

    /// Only Linux resolves a link to the running program by itself.
    pub fn of(program: &Path, platform: Platform) -> Self {
        let program = dunce::canonicalize(program).unwrap_or_else(|_| program.into());
        Self {
            folder: program.parent().unwrap_or(&program).into(),
            platform,
        }
    }

    pub fn command_line(&self) -> PathBuf {
        self.program("mcptend")
    }

    pub fn app(&self) -> PathBuf {
        self.program("mcptend-app")
    }

    /// The user may have renamed it.
    pub fn bundle(&self) -> Option<&Path> {
        let is_inside = self.platform == Platform::Macos && self.folder.ends_with(IN_BUNDLE);
        self.folder
            .ancestors()
            .nth(2)
            .filter(|bundle| is_inside && bundle.extension() == Some("app".as_ref()))
    }

    pub fn manager(&self) -> Option<Manager> {
        Manager::of(&self.folder, self.platform)
    }

    /// The folder that holds the parts.
    pub(crate) fn root(&self) -> &Path {
        self.bundle().and_then(Path::parent).unwrap_or(&self.folder)
    }

    pub(crate) fn parts(&self) -> Vec<Part> {
        match self.bundle() {
            Some(bundle) => vec![Part {
                in_archive: BUNDLE.into(),
                place: bundle.into(),
            }],
            None => self
                .installed()
                .map(|place| Part {
                    in_archive: self.in_archive(&place),
                    place,
                })
                .collect(),
        }
    }

    /// Where those that are installed here lie in an archive.
    pub(crate) fn programs(&self) -> impl Iterator<Item = PathBuf> {
        self.installed().map(|program| self.in_archive(&program))
    }

    /// The command line is last, so that after a kill between the two it still finds itself out of date.
    fn installed(&self) -> impl Iterator<Item = PathBuf> {
        Some(self.app())
            .filter(|app| app.exists())
            .into_iter()
            .chain([self.command_line()])
    }

    fn in_archive(&self, program: &Path) -> PathBuf {
        let folder = if self.platform == Platform::Macos {
            Path::new(BUNDLE).join(IN_BUNDLE)
        } else {
            PathBuf::new()
        };
        folder.join(program.file_name().unwrap_or_default())
    }

    fn program(&self, name: &str) -> PathBuf {
        self.folder
            .join(name)
            .with_extension(if self.platform == Platform::Windows {
                "exe"
            } else {
                ""
            })
    }
}
