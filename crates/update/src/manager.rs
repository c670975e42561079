//! Tells whether a package manager installed this copy. Replacing its files would leave its records wrong.

use std::path::Path;
use std::{fmt, fs};

use mcptend_launch::Platform;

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
        let by_folder = FOLDERS
            .iter()
            .find(|(name, _)| path.contains(name))
            .map(|(_, manager)| *manager);
        by_folder
            .or_else(|| Self::by_records(folder, platform))
            .or((path == "/usr/bin/").then_some(Self::System))
    }

    fn by_records(folder: &Path, platform: Platform) -> Option<Self> {
        let prefix = folder.parent()?;
        let above = prefix.parent().unwrap_or(prefix);
        let is_copy = platform == Platform::Windows && folder.ends_with(".local/bin");
        // A cask moves its bundle out of Homebrew's folders.
        let cask_root = folder
            .ancestors()
            .nth(4)
            .filter(|_| folder.ends_with("Applications/mcptend.app/Contents/MacOS"));
        let has_cask = |root: &Path| {
            ["opt/homebrew", "usr/local"]
                .iter()
                .any(|brew| root.join(brew).join("Caskroom/mcptend").exists())
        };
        let crates = fs::read_to_string(prefix.join(".crates.toml")).unwrap_or_default();
        let copies = WINDOWS_RECORDS
            .map(|(record, manager)| (is_copy && above.join(record).exists(), manager));
        let records = [
            (prefix.join("pipx_metadata.json").exists(), Self::Pipx),
            (prefix.join("uv-receipt.toml").exists(), Self::Uv),
            (lists_us(&prefix.join("conda-meta")), Self::Conda),
            (has_wheel(prefix), Self::Pip),
            (
                folder.ends_with("bin") && crates.contains("\"mcptend "),
                Self::Cargo,
            ),
            (
                folder.ends_with("usr/bin")
                    && above.join("var/lib/dpkg/info/mcptend.list").exists(),
                Self::Dpkg,
            ),
            (cask_root.is_some_and(has_cask), Self::Homebrew),
        ];
        records
            .into_iter()
            .chain(copies)
            .find_map(|(is_found, manager)| is_found.then_some(manager))
    }
}

/// Where pip keeps its records, in an environment, for a user and for the system, on each platform.
fn has_wheel(prefix: &Path) -> bool {
    let pythons = fs::read_dir(prefix.join("lib"))
        .into_iter()
        .flatten()
        .flatten();
    let pythons =
        pythons.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"python"));
    let mut libraries = pythons
        .map(|entry| entry.path())
        .chain([prefix.join("Lib"), prefix.into()]);
    libraries.any(|library| {
        ["site-packages", "dist-packages"]
            .iter()
            .any(|name| lists_us(&library.join(name)))
    })
}

fn lists_us(records: &Path) -> bool {
    let mut entries = fs::read_dir(records).into_iter().flatten().flatten();
    entries.any(|entry| {
        entry
            .file_name()
            .as_encoded_bytes()
            .starts_with(b"mcptend-")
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

#[test]
fn each_manager_is_known_by_its_folder_or_its_record() {
    use Manager::*;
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
