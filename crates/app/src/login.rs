//! The entry that opens the app at login. For macOS and Windows: type-checked, not run.

use std::path::Path;

use anyhow::ensure;
use auto_launch::{AutoLaunch, AutoLaunchBuilder, WindowsEnableMode};
use mcptend_launch::Platform;

const BUNDLE_ID: &str = "dev.mcptend.app";
/// Without it launchd throttles the app, and with it every server that is being timed.
const UNTHROTTLED: &str = "<key>ProcessType</key><string>Interactive</string>";

pub(crate) fn at_login(program: &Path) -> anyhow::Result<AutoLaunch> {
    Ok(AutoLaunchBuilder::new()
        .set_app_name(if Platform::CURRENT == Platform::Macos {
            BUNDLE_ID
        } else {
            "mcptend"
        })
        .set_app_path(&written(&program.to_string_lossy(), Platform::CURRENT)?)
        .set_args(&["--background"])
        .set_bundle_identifiers(&[BUNDLE_ID])
        .set_agent_extra_config(UNTHROTTLED)
        // The crate's own choice is every user of the machine, if it has the right.
        .set_windows_enable_mode(WindowsEnableMode::CurrentUser)
        .build()?)
}

/// The crate writes the path as it is: into a desktop entry, a property list or a command line.
fn written(program: &str, platform: Platform) -> anyhow::Result<String> {
    // macOS runs a download from a new folder each time, until it has been moved.
    let is_unsettled = platform == Platform::Macos
        && (program.contains("/AppTranslocation/") || program.contains(['&', '<']));
    ensure!(
        !is_unsettled,
        "it cannot open at login from this folder; move mcptend to Applications first"
    );
    Ok(match platform {
        Platform::Macos => program.into(),
        Platform::Windows => format!("\"{program}\""),
        Platform::Linux => {
            let quoted = ["\\", "\"", "$", "`"]
                .iter()
                .fold(program.into(), |text: String, mark| {
                    text.replace(mark, &format!("\\{mark}"))
                });
            format!("\"{}\"", quoted.replace('\\', r"\\").replace('%', "%%"))
        }
    })
}

#[test]
fn a_path_is_written_as_each_system_reads_it() {
    for (platform, program, expected) in [
        (
            Platform::Linux,
            "/my $tools/100%/app",
            Some(r#""/my \\$tools/100%%/app""#),
        ),
        (
            Platform::Windows,
            r"C:\Program Files\app.exe",
            Some(r#""C:\Program Files\app.exe""#),
        ),
        (Platform::Macos, "/My Apps/app", Some("/My Apps/app")),
        (Platform::Macos, "/R&D/app", None),
        (
            Platform::Macos,
            "/private/var/folders/x/T/AppTranslocation/1/d/app",
            None,
        ),
    ] {
        assert_eq!(written(program, platform).ok().as_deref(), expected);
    }
}
