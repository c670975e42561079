//! The entry that opens the app at login. For macOS and Windows: type-checked, not run.

use std::path::Path;

use anyhow::ensure;
use auto_launch::{AutoLaunch, AutoLaunchBuilder, WindowsEnableMode};
use mcptend_launch::Platform;

const BUNDLE_ID: &str = "dev.mcptend.app";
/// Without it launchd throttles the app, and with it every server that is being timed.
const UNTHROTTLED: &str = "<key>ProcessType</key><string>Interactive</string>";

pub(crate) fn at_login(program: &Path) -> anyhow::Result<AutoLaunch> {
    let name = match Platform::CURRENT {
        Platform::Macos => BUNDLE_ID,
        Platform::Linux | Platform::Windows => "mcptend",
    };
    let path = written(&program.to_string_lossy(), Platform::CURRENT)?;
    Ok(AutoLaunchBuilder::new()
        .set_app_name(name)
        .set_app_path(&path)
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
        Platform::Linux => quoted_for_desktop_entry(program),
    })
}

/// A desktop entry's `Exec` is unescaped twice: as a string, and then as a command line.
fn quoted_for_desktop_entry(program: &str) -> String {
    let mut argument = String::new();
    for character in program.chars() {
        if matches!(character, '\\' | '"' | '$' | '`') {
            argument.push('\\');
        }
        argument.push(character);
    }
    let string = argument.replace('\\', r"\\").replace('%', "%%");
    format!("\"{string}\"")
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
