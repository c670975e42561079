//! Tells whether a package manager installed this copy. Replacing its files would leave its records wrong.

use std::fs::DirEntry;
use std::path::Path;
use std::{fmt, fs};

use mcptend_launch::Platform;

/// A package manager. It displays as advice on how to update with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manager {
    Cargo,
    Chocolatey,
    Conda,
    Dpkg,
    Homebrew,
    Mise,
    Nix,
    Pip,
    Pipx,
    Scoop,
    Snap,
    /// One of the system's, of which only the folder tells.
    System,
    Uv,
    Uvx,
    Winget,
}

/// Folders that only one manager installs into, in lower case.
const FOLDERS: [(&str, Manager); 11] = [
    ("/cellar/mcptend/", Manager::Homebrew),
    ("/caskroom/mcptend/", Manager::Homebrew),
    ("/nix/store/", Manager::Nix),
    ("/snap/mcptend/", Manager::Snap),
    ("/scoop/apps/", Manager::Scoop),
    ("/winget/packages/", Manager::Winget),
    ("/chocolatey/lib/", Manager::Chocolatey),
    ("/mise/installs/", Manager::Mise),
    ("/pipx/venvs/", Manager::Pipx),
    ("/uv/tools/", Manager::Uv),
    ("/archive-v0/", Manager::Uvx),
];

/// On Windows these copy a program into `~/.local/bin` rather than link it. Each path starts at the home folder.
const WINDOWS_RECORDS: [(&str, Manager); 4] = [
    ("pipx/venvs/mcptend", Manager::Pipx),
    ("AppData/Local/pipx/pipx/venvs/mcptend", Manager::Pipx),
    ("AppData/Roaming/uv/tools/mcptend", Manager::Uv),
    ("AppData/Roaming/uv/data/tools/mcptend", Manager::Uv),
];

impl Manager {
    /// `folder` holds the programs, and is no link.
    pub(crate) fn of(folder: &Path, platform: Platform) -> Option<Self> {
        let path = folder.to_string_lossy().to_lowercase().replace('\\', "/") + "/";
        for (part, manager) in FOLDERS {
            if path.contains(part) {
                return Some(manager);
            }
        }
        if let Some(manager) = Self::by_records(folder, platform) {
            return Some(manager);
        }
        (path == "/usr/bin/").then_some(Self::System)
    }

    /// Looks near the programs for the files in which a manager lists what it has installed.
    fn by_records(folder: &Path, platform: Platform) -> Option<Self> {
        // For `/usr/bin` these are `/usr` and `/`, and for `~/.local/bin` they are `~/.local` and the home folder.
        let prefix = folder.parent()?;
        let above_prefix = prefix.parent().unwrap_or(prefix);

        // The environments of pipx and uv hold a wheel's records too, so they come before pip.
        if prefix.join("pipx_metadata.json").exists() {
            return Some(Self::Pipx);
        }
        if prefix.join("uv-receipt.toml").exists() {
            return Some(Self::Uv);
        }
        if lists_mcptend(&prefix.join("conda-meta")) {
            return Some(Self::Conda);
        }
        if has_wheel(prefix) {
            return Some(Self::Pip);
        }
        if folder.ends_with("bin") && has_crate(prefix) {
            return Some(Self::Cargo);
        }
        if folder.ends_with("usr/bin")
            && above_prefix.join("var/lib/dpkg/info/mcptend.list").exists()
        {
            return Some(Self::Dpkg);
        }
        if is_cask(folder) {
            return Some(Self::Homebrew);
        }
        if platform == Platform::Windows && folder.ends_with(".local/bin") {
            for (record, manager) in WINDOWS_RECORDS {
                if above_prefix.join(record).exists() {
                    return Some(manager);
                }
            }
        }
        None
    }
}

fn has_crate(prefix: &Path) -> bool {
    let crates = fs::read_to_string(prefix.join(".crates.toml")).unwrap_or_default();
    crates.contains("\"mcptend ")
}

/// A cask moves its bundle out of Homebrew's folders, and leaves a record there.
fn is_cask(folder: &Path) -> bool {
    if !folder.ends_with("Applications/mcptend.app/Contents/MacOS") {
        return false;
    }
    // The folder that holds `Applications`.
    let Some(root) = folder.ancestors().nth(4) else {
        return false;
    };
    ["opt/homebrew", "usr/local"]
        .iter()
        .any(|brew| root.join(brew).join("Caskroom/mcptend").exists())
}

/// Looks where pip keeps its records: in an environment, for a user and for the system, on each platform.
fn has_wheel(prefix: &Path) -> bool {
    let mut libraries = vec![prefix.join("Lib"), prefix.into()];
    for entry in entries_starting_with(&prefix.join("lib"), "python") {
        libraries.push(entry.path());
    }
    libraries.iter().any(|library| {
        lists_mcptend(&library.join("site-packages"))
            || lists_mcptend(&library.join("dist-packages"))
    })
}

/// Whether a folder with an entry for each package has one such as `mcptend-1.0.0.dist-info`.
fn lists_mcptend(records: &Path) -> bool {
    entries_starting_with(records, "mcptend-").next().is_some()
}

/// A folder that cannot be read has none.
fn entries_starting_with(folder: &Path, start: &str) -> impl Iterator<Item = DirEntry> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(move |entry| {
        entry
            .file_name()
            .as_encoded_bytes()
            .starts_with(start.as_bytes())
    })
}

impl fmt::Display for Manager {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, advice) = match self {
            Self::Cargo => ("Cargo", "run the same `cargo install` again"),
            Self::Chocolatey => ("Chocolatey", "run `choco upgrade mcptend`"),
            Self::Conda => ("conda", "run `conda update mcptend`"),
            Self::Dpkg => ("a Debian package", "install the newer package with apt"),
            Self::Homebrew => ("Homebrew", "run `brew upgrade mcptend`"),
            Self::Mise => ("mise", "run `mise upgrade`"),
            Self::Nix => ("Nix", "update the profile or configuration that names it"),
            Self::Pip => ("pip", "run the same `pip install` again, with `--upgrade`"),
            Self::Pipx => ("pipx", "run `pipx upgrade mcptend`"),
            Self::Scoop => ("Scoop", "run `scoop update mcptend`"),
            Self::Snap => ("snap", "run `snap refresh mcptend`"),
            Self::System => ("the system's package manager", "use that"),
            Self::Uv => ("uv", "run `uv tool upgrade mcptend`"),
            Self::Uvx => ("uvx", "run the same `uvx` again, with `--refresh`"),
            Self::Winget => ("WinGet", "run `winget upgrade mcptend`"),
        };
        write!(
            formatter,
            "this copy came from {name}; to update it, {advice}"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_manager_is_known_by_its_folder_or_its_record() {
        use Manager::{Cargo, Conda, Dpkg, Homebrew, Pip, Pipx, Scoop, Uv, Uvx};
        use Platform::{Linux, Macos, Windows};
        let bundle = "Applications/mcptend.app/Contents/MacOS";
        for (platform, folder, record, manager) in [
            (
                Linux,
                "usr/bin",
                "var/lib/dpkg/info/mcptend.list",
                Some(Dpkg),
            ),
            (
                Linux,
                "usr/local/bin",
                "var/lib/dpkg/info/mcptend.list",
                None,
            ),
            (Linux, ".cargo/bin", ".cargo/.crates.toml", Some(Cargo)),
            (Linux, "tools/mcptend", "tools/.crates.toml", None),
            (
                Linux,
                "anywhere/bin",
                "anywhere/pipx_metadata.json",
                Some(Pipx),
            ),
            (Linux, "anywhere/bin", "anywhere/uv-receipt.toml", Some(Uv)),
            (Linux, ".cache/uv/archive-v0/x1/bin", "other", Some(Uvx)),
            (
                Linux,
                "env/bin",
                "env/conda-meta/mcptend-1.0.0-0.json",
                Some(Conda),
            ),
            (
                Linux,
                ".local/bin",
                ".local/lib/python3.12/site-packages/mcptend-1.0.0.dist-info/RECORD",
                Some(Pip),
            ),
            (
                Linux,
                ".local/bin",
                ".local/lib/python3.12/site-packages/other-1.0.0.dist-info/RECORD",
                None,
            ),
            (Linux, ".local/bin", "pipx/venvs/mcptend/pyvenv.cfg", None),
            (
                Macos,
                "opt/homebrew/Cellar/mcptend/1.0.0/bin",
                "other",
                Some(Homebrew),
            ),
            (
                Macos,
                bundle,
                "opt/homebrew/Caskroom/mcptend/1.0.0",
                Some(Homebrew),
            ),
            (Macos, bundle, "opt/homebrew/Caskroom/other/1.0.0", None),
            (
                Windows,
                "venv/Scripts",
                "venv/Lib/site-packages/mcptend-1.0.0.dist-info/RECORD",
                Some(Pip),
            ),
            (
                Windows,
                ".local/bin",
                "AppData/Roaming/uv/tools/mcptend/pyvenv.cfg",
                Some(Uv),
            ),
            (Windows, r"scoop\apps\mcptend\current", "other", Some(Scoop)),
        ] {
            let root = tempfile::tempdir().unwrap();
            let record = root.path().join(record);
            fs::create_dir_all(record.parent().unwrap()).unwrap();
            fs::write(
                &record,
                r#""mcptend 1.0.0 (path+file:///src)" = ["mcptend"]"#,
            )
            .unwrap();
            assert_eq!(
                Manager::of(&root.path().join(folder), platform),
                manager,
                "{folder} with {record:?}"
            );
        }
    }
}
