use serde::Deserialize;

/// A value rather than a `cfg`, so that every platform's paths and rules can be tested on any of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    Linux,
    Macos,
    Windows,
}

impl Platform {
    pub const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::Macos
    } else {
        Self::Linux
    };

    pub fn id(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::Macos => "macos",
            Self::Windows => "windows",
        }
    }

    pub fn path_separator(self) -> &'static str {
        if self == Self::Windows { ";" } else { ":" }
    }

    /// The `PATH` of a program that the desktop starts. Windows gives such a program the user's whole `PATH`.
    pub fn desktop_path(self) -> Option<&'static str> {
        match self {
            Self::Linux => Some("/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"),
            Self::Macos => Some("/usr/bin:/bin:/usr/sbin:/sbin"),
            Self::Windows => None,
        }
    }

    /// Where programs keep what they have learnt, from the home folder.
    pub fn state_folder(self) -> &'static str {
        match self {
            Self::Linux => ".local/state",
            Self::Macos => "Library/Application Support",
            Self::Windows => "AppData/Local",
        }
    }

    pub(crate) fn shell(self) -> (&'static str, &'static str) {
        if self == Self::Windows { ("cmd.exe", "/c") } else { ("/bin/sh", "-c") }
    }
}
