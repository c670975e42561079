//! What an app is called and what kind it is, from its program's name and the installed desktop files.

use std::collections::HashMap;
use std::fs;
use std::sync::LazyLock;

use crate::model::Kind;

const DESKTOP_FILES: [&str; 3] = [
    "/usr/share/applications",
    "/usr/local/share/applications",
    "/var/lib/flatpak/exports/share/applications",
];

/// Each kind with words in a program's name that give it away, and with its categories in desktop files. A word that
/// ends in `*` is the start of a name.
const KINDS: [(Kind, &str, &str); 4] = [
    (
        Kind::System,
        "gnome-shell plasmashell kwin* mutter* cinnamon xfwm4 openbox marco metacity i3 i3bar sway* waybar tint2 polybar \
        xfce4-panel mate-panel lxpanel lxqt-panel dunst mako xfce4-notifyd notification-daemon polkit* lxpolkit \
        lxqt-policykit* mate-polkit xfce-polkit pinentry* gcr-prompter gnome-keyring* kwalletd* ksshaskpass \
        ssh-askpass* gnome-ssh-askpass* x11-ssh-askpass xdg-desktop-portal* xscreensaver* xfce4-screensaver",
        "Screensaver",
    ),
    (
        Kind::Shell,
        "xterm uxterm urxvt rxvt st foot* kitty alacritty wezterm* ghostty konsole gnome-terminal* kgx ptyxis tilix \
        terminator xfce4-terminal lxterminal qterminal code code-insiders codium cursor windsurf zed* emacs* gvim \
        vim* neovide idea* pycharm* rofi wofi dmenu krunner xfce4-appfinder nautilus dolphin thunar nemo pcmanfm* \
        remmina xfreerdp* vncviewer claude*",
        "TerminalEmulator IDE FileManager Settings RemoteAccess PackageManager",
    ),
    (
        Kind::Browser,
        "chromium* chrome firefox* brave* msedge vivaldi* opera epiphany librewolf*",
        "WebBrowser",
    ),
    (
        Kind::Editor,
        "gedit kate kwrite mousepad featherpad gnome-text-editor sublime_text",
        "TextEditor",
    ),
];

struct Entry {
    name: String,
    categories: String,
}

/// By the file name of the program, and by that of the desktop file.
static INSTALLED: LazyLock<HashMap<String, Entry>> = LazyLock::new(|| {
    let mut paths: Vec<_> = DESKTOP_FILES
        .iter()
        .flat_map(fs::read_dir)
        .flatten()
        .flatten()
        .map(|it| it.path())
        .collect();
    paths.sort();
    let mut installed = HashMap::new();
    for path in paths {
        let text = fs::read_to_string(&path).unwrap_or_default();
        let value = |key: &str| {
            text.lines()
                .find_map(|line| line.strip_prefix(key)?.strip_prefix('='))
        };
        let (Some(name), Some(command)) = (value("Name"), value("Exec")) else {
            continue;
        };
        let mut words = command.split_whitespace();
        // With an option, the file is for one part of the program, such as its settings.
        let program = words
            .next()
            .filter(|_| words.all(|word| word.starts_with('%')));
        let stem = path.file_stem().and_then(|stem| stem.to_str());
        for key in program
            .and_then(|program| program.rsplit('/').next())
            .into_iter()
            .chain(stem)
        {
            let entry = || Entry {
                name: name.into(),
                categories: value("Categories").unwrap_or_default().into(),
            };
            installed.entry(key.to_owned()).or_insert_with(entry);
        }
    }
    installed
});

/// Only an installed program is given the name of one.
pub fn describe(program: &str, is_installed: bool) -> (String, Kind) {
    let (entry, lowercase) = (INSTALLED.get(program), program.to_lowercase());
    let is_named = |word: &str| {
        word.strip_suffix('*')
            .map_or(lowercase == word, |start| lowercase.starts_with(start))
    };
    let is_filed = |category: &str| {
        entry.is_some_and(|entry| entry.categories.split(';').any(|it| it == category))
    };
    let fitting = KINDS.iter().find(|(_, names, categories)| {
        names.split_whitespace().any(is_named) || categories.split_whitespace().any(is_filed)
    });
    let name = entry
        .filter(|_| is_installed)
        .map_or(program, |entry| &entry.name);
    (
        name.into(),
        fitting.map_or(Kind::Ordinary, |(kind, ..)| *kind),
    )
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
