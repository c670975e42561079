//! The desktop entries that the system's packages have installed.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::backend::files_in;
use crate::error::{Result, failed};

const FOLDERS: [&str; 4] = [
    "/usr/share/applications",
    "/usr/local/share/applications",
    "/var/lib/flatpak/exports/share/applications",
    "/var/lib/snapd/desktop/applications",
];
const PROGRAM_FOLDERS: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/usr/games"];
/// The field codes that stand for the files to open.
const FILE_CODES: [&str; 4] = ["%f", "%F", "%u", "%U"];
/// Without these, some toolkits expose no elements.
const ACCESSIBILITY: [&str; 3] = [
    "ACCESSIBILITY_ENABLED",
    "GNOME_ACCESSIBILITY",
    "QT_LINUX_ACCESSIBILITY_ALWAYS_ON",
];

/// The keys of a desktop entry that matter here.
#[derive(Clone)]
pub struct DesktopEntry {
    pub path: PathBuf,
    pub name: String,
    /// With semicolons between them.
    pub categories: String,
    /// Whether a person finds it among their apps. The others include those that run the file they are given.
    pub is_in_menu: bool,
    /// The words of its command line.
    exec: Vec<String>,
}

impl DesktopEntry {
    /// In the order of their paths.
    pub fn all() -> Vec<Self> {
        let paths = files_in(&FOLDERS);
        paths.iter().filter_map(|path| Self::read(path)).collect()
    }

    pub fn read(path: &Path) -> Option<Self> {
        Self::parse(path, &fs::read_to_string(path).ok()?)
    }

    /// A few plain `key=value` lines of the first group are all that is needed. The crates for this format,
    /// `freedesktop-desktop-entry` and `freedesktop_entry_parser`, are both under the MPL-2.0, a copyleft licence.
    fn parse(path: &Path, text: &str) -> Option<Self> {
        let (_, rest) = text.split_once("[Desktop Entry]")?;
        let group = rest.split("\n[").next()?;
        let value = |key: &str| {
            group
                .lines()
                .find_map(|line| line.strip_prefix(key)?.strip_prefix('='))
        };
        let is_set = |key| value(key) == Some("true");
        Some(Self {
            path: path.into(),
            name: value("Name")?.into(),
            categories: value("Categories").unwrap_or_default().into(),
            is_in_menu: !["NoDisplay", "Hidden", "Terminal"].into_iter().any(is_set),
            exec: shlex::split(&value("Exec")?.replace(r"\\", r"\"))?,
        })
    }

    /// Its file's name without the ending, such as `org.gnome.TextEditor`.
    pub fn id(&self) -> Option<&str> {
        self.path.file_stem()?.to_str()
    }

    /// The file name of the program. `None` if the command has arguments other than field codes such as `%U`, since
    /// the entry is then for one part of the program, such as its settings.
    pub fn program(&self) -> Option<&str> {
        let (path, arguments) = self.exec.split_first()?;
        if arguments.iter().any(|word| !word.starts_with('%')) {
            return None;
        }
        path.rsplit('/').next()
    }

    /// The file that the command's first word leads to, through any links.
    pub fn target(&self) -> Option<PathBuf> {
        let program = self.exec.first()?;
        PROGRAM_FOLDERS
            .iter()
            .find_map(|folder| Path::new(folder).join(program).canonicalize().ok())
    }

    /// `file` is absolute, so that it cannot pass for an option or an address.
    pub fn command(&self, file: Option<&Path>) -> Result<Command> {
        let words = self.words(file)?;
        let Some((program, arguments)) = words.split_first() else {
            return Err(failed!("The app's desktop entry has no command."));
        };
        let mut command = Command::new(program);
        command.args(arguments);
        command.envs(ACCESSIBILITY.map(|name| (name, "1")));
        command.env_remove("NO_AT_BRIDGE");
        Ok(command)
    }

    /// The file only ever becomes a word of its own. Inside another word, a shell could read it as code.
    fn words(&self, file: Option<&Path>) -> Result<Vec<OsString>> {
        let is_file_code = |word: &String| FILE_CODES.contains(&word.as_str());
        if file.is_some() && !self.exec.iter().any(is_file_code) {
            return Err(failed!(
                "The app takes no file when it starts. Start it without one, and use its Open dialog."
            ));
        }
        let mut words = Vec::new();
        for word in &self.exec {
            if is_file_code(word) {
                words.extend(file.map(OsString::from));
            } else if word == "%c" {
                words.push(self.name.clone().into());
            } else if word != "%i" && word != "%k" {
                words.push(without_field_codes(word).into());
            }
        }
        Ok(words)
    }
}

fn without_field_codes(word: &str) -> String {
    let mut plain = String::new();
    let mut characters = word.chars();
    while let Some(character) = characters.next() {
        if character != '%' || characters.next() == Some('%') {
            plain.push(character);
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(lines: &str) -> DesktopEntry {
        let text =
            format!("[Desktop Entry]\nName=Notes\n{lines}\n[Desktop Action new]\nTerminal=true");
        DesktopEntry::parse(Path::new("/notes.desktop"), &text).unwrap()
    }

    #[test]
    fn a_file_is_one_word_or_is_refused() {
        let file = Path::new("/a b; $(c).txt");
        let plain = entry("Exec=\"/opt/my notes\" --zoom=50%% %i %U");
        assert_eq!(
            plain.words(Some(file)).unwrap(),
            ["/opt/my notes", "--zoom=50%", "/a b; $(c).txt"]
        );
        assert_eq!(plain.words(None).unwrap(), ["/opt/my notes", "--zoom=50%"]);

        let in_a_shell = entry("Exec=sh -c \"notes %f\"");
        assert!(in_a_shell.words(Some(file)).is_err());
        assert_eq!(in_a_shell.words(None).unwrap(), ["sh", "-c", "notes "]);
    }

    #[test]
    fn only_the_first_group_says_whether_it_is_in_the_menu() {
        assert!(entry("Exec=notes").is_in_menu);
        assert!(!entry("Exec=notes\nNoDisplay=true").is_in_menu);
        assert!(!entry("Exec=notes\nTerminal=true").is_in_menu);
    }
}
