//! What an app is called and what kind it is, from its program's name and the installed desktop files.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::model::Kind;

const DESKTOP_FILE_FOLDERS: [&str; 3] = [
    "/usr/share/applications",
    "/usr/local/share/applications",
    "/var/lib/flatpak/exports/share/applications",
];

/// How to recognise one kind of app. Both lists are words with spaces between them.
struct KindRule {
    kind: Kind,
    /// Names of programs, in lower case. One that ends in `*` is the start of a name.
    programs: &'static str,
    /// Categories in desktop files.
    categories: &'static str,
}

/// The first rule that fits decides.
const KIND_RULES: [KindRule; 4] = [
    KindRule {
        kind: Kind::System,
        programs: "gnome-shell plasmashell kwin* mutter* cinnamon xfwm4 openbox marco metacity i3 i3bar \
            sway* waybar tint2 polybar xfce4-panel mate-panel lxpanel lxqt-panel dunst mako \
            xfce4-notifyd notification-daemon polkit* lxpolkit lxqt-policykit* mate-polkit \
            xfce-polkit pinentry* gcr-prompter gnome-keyring* kwalletd* ksshaskpass ssh-askpass* \
            gnome-ssh-askpass* x11-ssh-askpass xdg-desktop-portal* xscreensaver* \
            xfce4-screensaver",
        categories: "Screensaver",
    },
    KindRule {
        kind: Kind::Shell,
        programs: "xterm uxterm urxvt rxvt st foot* kitty alacritty wezterm* ghostty konsole \
            gnome-terminal* kgx ptyxis tilix terminator xfce4-terminal lxterminal qterminal code \
            code-insiders codium cursor windsurf zed* emacs* gvim vim* neovide idea* pycharm* \
            rofi wofi dmenu krunner xfce4-appfinder nautilus dolphin thunar nemo pcmanfm* \
            remmina xfreerdp* vncviewer claude*",
        categories: "TerminalEmulator IDE FileManager Settings RemoteAccess PackageManager",
    },
    KindRule {
        kind: Kind::Browser,
        programs: "chromium* chrome firefox* brave* msedge vivaldi* opera epiphany librewolf*",
        categories: "WebBrowser",
    },
    KindRule {
        kind: Kind::Editor,
        programs: "gedit kate kwrite mousepad featherpad gnome-text-editor sublime_text",
        categories: "TextEditor",
    },
];

/// The installed desktop files, each under the file name of its program and under its own file stem.
static INSTALLED: LazyLock<HashMap<String, DesktopEntry>> = LazyLock::new(read_desktop_files);

/// The keys of a desktop file that matter here.
#[derive(Clone)]
struct DesktopEntry {
    name: String,
    /// The command line.
    exec: String,
    /// With semicolons between them.
    categories: String,
}

/// The name to show for a program, and its kind. Only an installed program gets the name in a desktop file, so that no
/// other can pass for it.
pub fn describe(program: &str, is_installed: bool) -> (String, Kind) {
    let entry = INSTALLED.get(program);
    let name = match entry {
        Some(entry) if is_installed => &entry.name,
        _ => program,
    };
    (name.into(), kind_of(program, entry))
}

fn kind_of(program: &str, entry: Option<&DesktopEntry>) -> Kind {
    let program = program.to_lowercase();
    for rule in &KIND_RULES {
        if rule.fits_program(&program) || entry.is_some_and(|entry| rule.fits_entry(entry)) {
            return rule.kind;
        }
    }
    Kind::Ordinary
}

impl KindRule {
    fn fits_program(&self, program: &str) -> bool {
        let mut patterns = self.programs.split_whitespace();
        patterns.any(|pattern| match pattern.strip_suffix('*') {
            Some(start) => program.starts_with(start),
            None => program == pattern,
        })
    }

    fn fits_entry(&self, entry: &DesktopEntry) -> bool {
        let mut wanted = self.categories.split_whitespace();
        wanted.any(|wanted| {
            entry
                .categories
                .split(';')
                .any(|category| category == wanted)
        })
    }
}

/// Where two files claim one key, the first in the order of paths keeps it.
fn read_desktop_files() -> HashMap<String, DesktopEntry> {
    let mut installed = HashMap::new();
    for path in desktop_file_paths() {
        let Some(entry) = DesktopEntry::read(&path) else {
            continue;
        };
        let stem = path.file_stem().and_then(|stem| stem.to_str());
        for key in [entry.program(), stem].into_iter().flatten() {
            installed
                .entry(key.to_owned())
                .or_insert_with(|| entry.clone());
        }
    }
    installed
}

fn desktop_file_paths() -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for folder in DESKTOP_FILE_FOLDERS {
        if let Ok(files) = fs::read_dir(folder) {
            paths.extend(files.flatten().map(|file| file.path()));
        }
    }
    paths.sort();
    paths
}

impl DesktopEntry {
    /// Three plain `key=value` lines are all that is needed, and the first of each counts. The crates for this format,
    /// `freedesktop-desktop-entry` and `freedesktop_entry_parser`, are both under the MPL-2.0, a copyleft licence.
    fn read(path: &Path) -> Option<Self> {
        let text = fs::read_to_string(path).ok()?;
        let value = |key: &str| {
            text.lines()
                .find_map(|line| line.strip_prefix(key)?.strip_prefix('='))
        };
        Some(Self {
            name: value("Name")?.into(),
            exec: value("Exec")?.into(),
            categories: value("Categories").unwrap_or_default().into(),
        })
    }

    /// The file name of the program. `None` if the command has arguments other than field codes such as `%U`, since
    /// the entry is then for one part of the program, such as its settings.
    fn program(&self) -> Option<&str> {
        let mut words = self.exec.split_whitespace();
        let path = words.next()?;
        if words.any(|word| !word.starts_with('%')) {
            return None;
        }
        path.rsplit('/').next()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_programs_name_gives_its_kind_away() {
        let kinds = [
            "pinentry-gnome3",
            "gnome-terminal-server",
            "firefox-esr",
            "Kate",
            "stellarium",
        ];
        let expected = [
            Kind::System,
            Kind::Shell,
            Kind::Browser,
            Kind::Editor,
            Kind::Ordinary,
        ];
        assert_eq!(kinds.map(|program| describe(program, false).1), expected);
    }
}
