//! What an app is, from its path, its package and its signer.

use crate::backend::shared::identity::{Kinds, Origin, Process, is_among, kind};
use crate::model::{Identity, Kind};

/// By the program's name.
const KINDS: Kinds = [
    (
        Kind::System,
        "applicationframehost consent credentialuibroker logonui lockapp winlogon csrss dwm sihost svchost \
        shellexperiencehost shellhost startmenuexperiencehost searchhost searchapp searchui textinputhost tabtip osk \
        sechealthui securityhealth* smartscreen pickerhost openwith microsoft.aad.brokerplugin pinentry* \
        git-credential-manager*",
    ),
    (
        Kind::Shell,
        "cmd powershell* pwsh conhost openconsole windowsterminal wsl* bash mintty conemu* alacritty wezterm* putty \
        warp tabby hyper explorer systemsettings control mmc regedit taskmgr msiexec mstsc msrdc vncviewer code \
        code-insiders vscodium cursor windsurf zed devenv idea* pycharm* rider* webstorm* clion* goland* studio64 \
        emacs gvim neovide powertoys* microsoft.cmdpal* flow.launcher totalcmd* claude* codex",
    ),
    (
        Kind::Browser,
        "msedge chrome chromium firefox brave vivaldi opera iexplore librewolf arc zen",
    ),
    (
        Kind::Editor,
        "notepad notepad++ notepad2 notepad3 wordpad sublime_text",
    ),
];
const SHELLS: &str = "cmd powershell pwsh wsl bash";

/// Where only the system writes. Some folders inside `System32` are open to every user.
pub struct Folders {
    pub windows: String,
    pub packages: String,
}

/// `signer` is asked last, since it reads the whole file.
pub fn identity(
    process: &Process,
    folders: &Folders,
    package: Option<String>,
    signer: impl FnOnce() -> Option<String>,
) -> Identity {
    let path = process.path.to_lowercase();
    let inside = |folder: &str| path.strip_prefix(&folder.to_lowercase())?.strip_prefix('/');
    let in_windows =
        inside(&folders.windows).map(|rest| rest.rsplit_once('/').map_or("", |(folder, _)| folder));
    let origin = match (
        package.filter(|_| inside(&folders.packages).is_some()),
        in_windows,
    ) {
        // A package's path has its version in it, and its family's name ends in a digest of its publisher.
        (Some(family), _) => Origin::Vouched {
            id: format!("{family}:{}", process.program()),
            maker: family,
        },
        // These are signed in catalogues, and not each in its own file.
        (None, Some("" | "system32" | "syswow64")) => Origin::Vouched {
            id: process.path.clone(),
            maker: "Windows".into(),
        },
        _ => match signer() {
            Some(signer) => Origin::Vouched {
                id: process.path.clone(),
                maker: format!("the signer {signer}"),
            },
            None => Origin::unsigned(&process.path),
        },
    };
    process.identity(
        process.program(),
        kind(&KINDS, &process.program().replace(' ', "")),
        origin,
    )
}

/// Whether a process that the app has started is part of it. Any other program is another app.
pub fn is_helper(child: &Process, app: &Process) -> bool {
    child.path.eq_ignore_ascii_case(&app.path) || is_among(child.program(), "msedgewebview2")
}

/// Windows hands a console that is opened from the Start menu to the default terminal, which is then no ancestor of
/// what runs in it. `line` is the programs of a process's ancestors, the nearest first.
pub fn may_be_hosted(line: &[&str], terminal: &str) -> bool {
    let first = line.iter().rev().find(|program| {
        kind(&KINDS, program) != Kind::System
            && !is_among(program, "explorer userinit services wininit")
    });
    is_among(terminal, "windowsterminal openconsole conhost")
        && first.is_some_and(|program| is_among(program, SHELLS))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::shared::identity::tests::process;

    fn identify(path: &str, package: Option<&str>, signer: Option<&str>) -> Identity {
        let folders = Folders {
            windows: "C:/WINDOWS".into(),
            packages: "C:/Program Files/WindowsApps".into(),
        };
        identity(&process(path), &folders, package.map(String::from), || {
            signer.map(String::from)
        })
    }

    #[test]
    fn an_update_keeps_the_identity_and_another_signer_does_not() {
        let packaged = |version| {
            let path = format!("C:/Program Files/WindowsApps/Notepad_{version}/Notepad.exe");
            identify(&path, Some("Microsoft.WindowsNotepad_8wekyb3d8bbwe"), None)
        };
        assert_eq!(packaged(1), packaged(2));
        assert_eq!(
            packaged(1).id,
            "Microsoft.WindowsNotepad_8wekyb3d8bbwe:Notepad"
        );
        let [one, other] =
            ["One", "Other"].map(|signer| identify("Q:/Apps/a.exe", None, Some(signer)));
        assert!(one.id == other.id && one.fingerprint != other.fingerprint);
    }

    #[test]
    fn only_the_systems_own_folders_vouch_for_a_program() {
        assert_eq!(
            identify("C:/Windows/System32/notepad.exe", None, None).fingerprint,
            "by Windows"
        );
        for path in [
            "C:/Windows/System32/Tasks/no.exe",
            "C:/Windows/Temp/no.exe",
            "C:/Windows.old/no.exe",
        ] {
            assert!(
                !identify(path, Some("Microsoft.WindowsNotepad_8wekyb3d8bbwe"), None).is_lasting,
                "{path}"
            );
        }
    }

    #[test]
    fn a_programs_name_gives_its_kind_away() {
        let programs = [
            "ApplicationFrameHost",
            "Code - Insiders",
            "msedge",
            "NOTEPAD",
            "mspaint",
        ];
        let kinds = programs.map(|program| identify(&format!("Q:/{program}.exe"), None, None).kind);
        assert_eq!(
            kinds,
            [
                Kind::System,
                Kind::Shell,
                Kind::Browser,
                Kind::Editor,
                Kind::Ordinary
            ]
        );
    }

    #[test]
    fn a_shell_from_the_start_menu_may_run_in_the_default_terminal() {
        assert!(may_be_hosted(
            &["node", "powershell", "explorer"],
            "WindowsTerminal"
        ));
        assert!(!may_be_hosted(
            &["node", "powershell", "explorer"],
            "notepad"
        ));
        assert!(!may_be_hosted(
            &["cmd", "claude", "explorer"],
            "WindowsTerminal"
        ));
    }
}
