//! The operating systems, and how each spells paths, variables and command lines.

use serde::Deserialize;

/// An operating system. It is a value rather than a `cfg`, so that every platform's paths and rules
/// can be tested on any of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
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

    pub const ALL: [Self; 3] = [Self::Linux, Self::Macos, Self::Windows];

    /// The name in a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Self::Linux => "Linux",
            Self::Macos => "macOS",
            Self::Windows => "Windows",
        }
    }

    /// The name in a data file.
    pub fn id(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::Macos => "macos",
            Self::Windows => "windows",
        }
    }

    /// What stands between the folders of `PATH`.
    pub fn path_separator(self) -> &'static str {
        if self == Self::Windows { ";" } else { ":" }
    }

    /// The `PATH` of a program that the desktop starts. Windows gives such a program the user's
    /// whole `PATH`.
    pub fn desktop_path(self) -> Option<&'static str> {
        match self {
            Self::Linux => Some("/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"),
            Self::Macos => Some("/usr/bin:/bin:/usr/sbin:/sbin"),
            Self::Windows => None,
        }
    }

    /// Where programs keep their state, relative to the home folder.
    pub fn state_folder(self) -> &'static str {
        match self {
            Self::Linux => ".local/state",
            Self::Macos => "Library/Application Support",
            Self::Windows => "AppData/Local",
        }
    }

    /// The program that runs a command line, and the flag in front of that line.
    pub fn shell(self) -> (&'static str, &'static str) {
        if self == Self::Windows {
            ("cmd", "/c")
        } else {
            ("/bin/sh", "-c")
        }
    }

    /// The words of a command line, or `None` if a quote is left open.
    pub fn split_words(self, line: &str) -> Option<Vec<String>> {
        if self == Self::Windows {
            split_windows_words(line)
        } else {
            shlex::split(line)
        }
    }

    /// Quotes a word so that the user's shell takes it whole: a POSIX shell, or PowerShell.
    pub fn quote(self, word: &str) -> String {
        if self == Self::Windows {
            quote_for_powershell(word)
        } else {
            shlex::try_quote(word).unwrap_or_default().into_owned()
        }
    }

    /// Whether two names mean the same variable. Windows ignores their letter case.
    pub fn is_same_variable(self, first: &str, second: &str) -> bool {
        first == second || (self == Self::Windows && first.eq_ignore_ascii_case(second))
    }

    /// Whether two texts spell the same path.
    pub fn is_same_path(self, first: &str, second: &str) -> bool {
        if first == second {
            return true;
        }
        self == Self::Windows && normal_windows_path(first) == normal_windows_path(second)
    }
}

impl Default for Platform {
    fn default() -> Self {
        Self::CURRENT
    }
}

/// Only double quotes group words, and a backslash is part of a path.
fn split_windows_words(line: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    // It is `None` between words, since `""` is a word though it is empty.
    let mut word: Option<String> = None;
    let mut is_quoted = false;
    for character in line.chars() {
        match character {
            '"' => {
                is_quoted = !is_quoted;
                word.get_or_insert_default();
            }
            ' ' | '\t' if !is_quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    if is_quoted {
        return None;
    }
    words.extend(word);
    Some(words)
}

fn quote_for_powershell(word: &str) -> String {
    let mut quoted = String::from('\'');
    for character in word.chars() {
        // A quote is escaped by doubling it. PowerShell also ends a text at the curly ones.
        if "'‘’‚‛".contains(character) {
            quoted.push(character);
        }
        quoted.push(character);
    }
    quoted.push('\'');
    quoted
}

/// Windows has two separators and no letter case, and may put `\\?\` in front of a path.
fn normal_windows_path(path: &str) -> String {
    path.trim_start_matches(r"\\?\")
        .replace('\\', "/")
        .to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_line_keeps_its_backslashes() {
        let line = r#""C:\Program Files\node.exe"  C:\notes\a.js --name="a b" """#;
        assert_eq!(
            Platform::Windows.split_words(line).unwrap(),
            [
                r"C:\Program Files\node.exe",
                r"C:\notes\a.js",
                "--name=a b",
                ""
            ]
        );
        assert_eq!(Platform::Windows.split_words("node \"a"), None);
        assert_eq!(
            Platform::Macos.split_words(r"node a\ b").unwrap(),
            ["node", "a b"]
        );
    }

    #[test]
    fn words_and_paths_follow_each_systems_spelling() {
        assert_eq!(
            [r"C:\a", "it’s $a", ""].map(|word| Platform::Windows.quote(word)),
            [r"'C:\a'", "'it’’s $a'", "''"]
        );
        assert!(Platform::Windows.is_same_path(r"\\?\C:\Notes\App", "c:/notes/app"));
        assert!(!Platform::Linux.is_same_path("/Notes", "/notes"));
    }
}
