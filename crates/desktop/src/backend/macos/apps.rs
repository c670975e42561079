//! What an app is, from its signature and its path.

use crate::backend::shared::identity::{Kinds, Origin, Process, is_among, kind};
use crate::model::{Identity, Kind};

/// By bundle id, or else by program. An app that claims one of these only gets stricter rules.
const KINDS: Kinds = [
    (
        Kind::System,
        "com.apple.dock* com.apple.loginwindow com.apple.securityagent* com.apple.systemuiserver com.apple.spotlight \
        com.apple.controlcenter com.apple.notificationcenterui com.apple.usernotificationcenter com.apple.windowmanager \
        com.apple.windowserver com.apple.localauthentication* com.apple.coreservices.uiagent com.apple.screensaver* \
        com.apple.accessibility.universalaccessauthwarn com.apple.security.* com.apple.authenticationservices* \
        com.apple.appkit.xpc.* com.apple.textinput* com.apple.siri* com.apple.screencaptureui org.gpgtools.pinentry*",
    ),
    (
        Kind::Shell,
        "com.apple.terminal com.googlecode.iterm2 dev.warp.* net.kovidgoyal.kitty org.alacritty com.github.wez.wezterm \
        com.mitchellh.ghostty co.zeit.hyper org.tabby com.apple.finder com.apple.systempreferences com.apple.dt.* \
        com.apple.scripteditor2 com.apple.automator com.apple.shortcuts com.apple.installer com.apple.screensharing \
        com.microsoft.vscode* com.vscodium* com.todesktop.* com.exafunction.windsurf dev.zed.* com.jetbrains.* \
        com.google.android.studio org.gnu.emacs org.vim.macvim com.raycast.* com.runningwithcrayons.alfred* \
        com.microsoft.rdc.* com.anthropic.* com.openai.codex alacritty kitty wezterm* emacs*",
    ),
    (
        Kind::Browser,
        "com.apple.safari* com.google.chrome* org.chromium.* org.mozilla.firefox* com.brave.browser* \
        com.microsoft.edgemac* com.vivaldi.* com.operasoftware.* company.thebrowser.* app.zen-browser.*",
    ),
    (
        Kind::Editor,
        "com.apple.textedit com.sublimetext.* com.barebones.* com.coteditor.* com.macromates.* com.panic.nova",
    ),
];

/// The system's processes that draw a part of an app's window: WebKit's pages, and the Open and Save panels.
const LODGERS: &str = "com.apple.webkit.webcontent* com.apple.appkit.xpc.openandsavepanelservice";

/// Whose certificate the running code has been checked against.
pub enum Signer {
    Apple,
    Team(String),
}

/// The bundle id is the app's own claim, so it names the app only together with a signer.
pub fn identity(process: &Process, bundle_id: Option<&str>, signer: Option<Signer>) -> Identity {
    let origin = match (bundle_id, signer) {
        (Some(id), Some(Signer::Apple)) => Origin::Vouched {
            id: id.into(),
            maker: "Apple".into(),
        },
        (Some(id), Some(Signer::Team(team))) => Origin::Vouched {
            id: format!("{team}:{id}"),
            maker: team,
        },
        _ => Origin::unsigned(&process.path),
    };
    let name = process
        .path
        .rsplit('/')
        .find_map(|part| part.strip_suffix(".app"))
        .unwrap_or(process.program());
    process.identity(
        name,
        kind(&KINDS, bundle_id.unwrap_or(process.program())),
        origin,
    )
}

/// Whether a process that the app has started is part of it. Any other program is another app.
pub fn is_helper(child: &Process, app: &Process) -> bool {
    let bundle = app
        .path
        .rfind(".app/")
        .map(|end| &app.path[..end + ".app/".len()]);
    child.path == app.path || bundle.is_some_and(|bundle| child.path.starts_with(bundle))
}

pub fn is_lodger(process: &Process) -> bool {
    let is_sealed = ["/System/Library/", "/System/Volumes/Preboot/Cryptexes/"]
        .iter()
        .any(|it| process.path.starts_with(it));
    is_sealed && is_among(process.program(), LODGERS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::shared::identity::tests::process;

    #[test]
    fn a_bundle_id_counts_only_with_its_signer() {
        let editor = process("/nowhere/TextEdit.app/Contents/MacOS/main");
        let signers = [Some(Signer::Apple), Some(Signer::Team("AB12".into())), None];
        let [real, other, unsigned] =
            signers.map(|signer| identity(&editor, Some("com.apple.TextEdit"), signer));
        assert_eq!(
            (real.id.as_str(), &*real.name, real.kind),
            ("com.apple.TextEdit", "TextEdit", Kind::Editor)
        );
        assert_eq!(other.id, "AB12:com.apple.TextEdit");
        assert!(other.fingerprint != real.fingerprint && !unsigned.id.contains("com.apple"));
    }

    #[test]
    fn a_bundle_id_gives_its_kind_away() {
        let ids = [
            "com.apple.SecurityAgent",
            "com.apple.Terminal",
            "com.google.Chrome.canary",
            "com.apple.Notes",
        ];
        assert_eq!(
            ids.map(|id| kind(&KINDS, id)),
            [Kind::System, Kind::Shell, Kind::Browser, Kind::Ordinary]
        );
    }

    #[test]
    fn only_its_own_bundle_and_the_systems_lodgers_are_part_of_an_app() {
        let app = process("/Applications/Chat.app/Contents/MacOS/Chat");
        assert!(is_helper(
            &process("/Applications/Chat.app/Contents/Frameworks/Net.app/Contents/MacOS/Net"),
            &app
        ));
        assert!(
            !is_helper(&process("/Applications/Chat.application/x"), &app)
                && !is_helper(&process("/bin/zsh"), &app)
        );
        assert!(is_lodger(&process(
            "/System/Library/Frameworks/WebKit.framework/com.apple.WebKit.WebContent"
        )));
        assert!(!is_lodger(&process(
            "/System/Volumes/Data/tmp/com.apple.WebKit.WebContent"
        )));
    }
}
