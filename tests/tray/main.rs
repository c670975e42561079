//! The real app on a real desktop, used with a pointer and keys and judged by the screen.
#![cfg(target_os = "linux")]

use std::ffi::OsStr;
use std::ops::Range;
use std::process::Stdio;

use mcptend_testkit::{Background, Desktop, Scene, eventually, require_packages, scene};
use rustix::process::{Pid, Signal, kill_process};

const APP: &str = env!("CARGO_BIN_EXE_mcptend-app");
const MCPTEND: &str = env!("CARGO_BIN_EXE_mcptend");
/// Where the app remembers its widgets, and that it has welcomed the user.
const MEMORY: &str = "~/.local/state/mcptend/app.json";
/// Followed by a method's name, this calls the session bus itself.
const ASK_BUS: &str =
    "dbus-send --session --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus";

// Rows of the screen.
const TRAY: Range<usize> = 0..30;
const BELOW_TRAY: Range<usize> = 30..800;
/// The list has a blue button in its title.
const BELOW_TITLE: Range<usize> = 110..800;
const SCREEN: Range<usize> = 0..800;

// The colours by which things are found on the screen.
const ICON: u32 = 0xeceef2;
const BROKEN_BADGE: u32 = 0xe5484d;
const MAIN_BUTTON: u32 = 0x2b63d9;
const PANEL_BACKGROUND: u32 = 0xfbfbfc;
const WIDGET_FINE: u32 = 0x1f9254;
const WIDGET_BROKEN: u32 = 0xd1323a;

/// A home in which the app has run before.
fn welcomed(scene: Scene) -> Scene {
    scene.file(MEMORY, r#"{"version": 1, "welcomed": true}"#)
}

fn start_app(desktop: &mut Desktop) -> u32 {
    desktop.keep(desktop.command(APP).stdout(Stdio::null()))
}

/// Waits until the panel is drawn and has the keyboard, and returns its window.
fn panel(desktop: &Desktop) -> String {
    eventually(
        || desktop.find(PANEL_BACKGROUND, 300, BELOW_TRAY),
        Option::is_some,
    );
    eventually(
        || desktop.window("mcptend"),
        |window| !window.is_empty() && *window == desktop.run("xdotool getactivewindow"),
    )
}

/// Waits until the window manager keeps the window `ABOVE` or `BELOW` the others.
#[track_caller]
fn wait_for_level(desktop: &Desktop, window: &str, level: &str) {
    eventually(
        || desktop.run(&format!("xprop -id {window} _NET_WM_STATE")),
        |states| states.contains(level),
    );
}

/// Waits for the blue button, and presses it.
fn press_the_main_button(desktop: &Desktop) {
    let [x, y] = eventually(
        || desktop.find(MAIN_BUTTON, 36, BELOW_TITLE),
        Option::is_some,
    )
    .unwrap();
    desktop.click([x, y + 10]);
}

fn status(desktop: &Desktop) -> String {
    desktop.run(&format!("{MCPTEND} status"))
}

#[track_caller]
fn wait_for_status(desktop: &Desktop, text: &str) {
    eventually(|| status(desktop), |status| status.contains(text));
}

fn refreshed_status(desktop: &Desktop) -> String {
    desktop.run(&format!("{MCPTEND} status --refresh"))
}

/// Runs `mcptend app`, which has an app that runs already show its panel.
#[track_caller]
fn ask_for_the_panel(desktop: &Desktop, mcptend: impl AsRef<OsStr>) {
    let output = desktop.command(mcptend).arg("app").output().unwrap();
    assert!(output.status.success());
}

fn send_signal(pid: &str, signal: Signal) {
    let pid = Pid::from_raw(pid.parse().unwrap()).unwrap();
    kill_process(pid, signal).unwrap();
}

/// The ids of a process's children, separated by spaces.
fn children(pid: u32) -> String {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task"))
        .unwrap()
        .flatten();
    threads
        .filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok())
        .collect()
}

#[test]
fn a_broken_server_shows_in_the_tray_and_is_cured_from_the_panel() {
    require_packages("xfce4-panel");
    let scene = scene("claude-code", r#"{"command": "<server>"}"#).file(
        "~/.config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml",
        include_str!("xfce4-panel.xml"),
    );
    let mut desktop = Desktop::start(welcomed(scene));
    desktop.keep(
        desktop
            .command("xfce4-panel")
            .arg("--disable-wm-check")
            .env("NO_AT_BRIDGE", "1")
            .stderr(Stdio::null()),
    );
    eventually(
        || desktop.run(&format!("{ASK_BUS}.ListNames")),
        |names| names.contains("StatusNotifierWatcher"),
    );
    let app = start_app(&mut desktop);
    eventually(
        || (desktop.find(ICON, 8, TRAY), status(&desktop)),
        |(icon, status)| icon.is_some() && status.contains("1 fine"),
    );
    assert_eq!(desktop.find(BROKEN_BADGE, 4, TRAY), None);
    assert_eq!(desktop.window("mcptend"), "");

    let broken = desktop
        .scene
        .fill(r#"{"mcpServers": {"notes": {"command": "<python> <server>"}}}"#);
    desktop.scene.write("~/.claude.json", &broken);
    let icon = eventually(|| desktop.find(BROKEN_BADGE, 4, TRAY), Option::is_some).unwrap();
    wait_for_status(&desktop, "fix (tried");
    desktop.click(icon);
    wait_for_level(&desktop, &panel(&desktop), "ABOVE");
    let [x, y] = desktop.find(PANEL_BACKGROUND, 300, BELOW_TRAY).unwrap();
    assert!(
        x.abs_diff(icon[0]) < 380 && y < 60,
        "the panel at {x}, {y} does not hang from {icon:?}"
    );
    desktop.run("xdotool key --delay 200 Right Down Return");
    press_the_main_button(&desktop);
    // The question dims the page, and its own button is the blue one then.
    eventually(
        || desktop.find(PANEL_BACKGROUND, 360, BELOW_TRAY),
        Option::is_none,
    );
    assert_eq!(desktop.scene.read("~/.claude.json"), broken);
    press_the_main_button(&desktop);
    eventually(|| desktop.find(BROKEN_BADGE, 4, TRAY), Option::is_none);
    wait_for_status(&desktop, "1 fine");

    desktop.click(icon);
    eventually(|| children(app), |children| children.is_empty());

    // The fourth item of the icon's menu pauses the checks, and resumes them.
    for interval in [r#""interval_seconds": 0"#, r#""interval_seconds": 900"#] {
        desktop.run(&format!(
            "dbus-send --session --print-reply --dest=org.kde.StatusNotifierItem-{app}-1 /MenuBar \
             com.canonical.dbusmenu.Event int32:4 string:clicked variant:int32:0 uint32:0"
        ));
        let status = || desktop.run(&format!("{MCPTEND} status --format json"));
        eventually(status, |status| status.contains(interval));
    }
}

#[test]
fn with_no_tray_the_first_run_is_a_window_that_starts_nothing_until_it_is_told() {
    let mut desktop = Desktop::start(
        scene("cursor", r#"{"command": "<server>"}"#).server("count_start(); serve()"),
    );
    start_app(&mut desktop);
    panel(&desktop);
    wait_for_status(&desktop, "notes");
    assert_eq!(desktop.scene.starts(), 0);
    press_the_main_button(&desktop);
    wait_for_status(&desktop, "1 fine");
}

#[test]
fn the_monitor_outlives_its_window_which_a_second_start_or_the_shortcut_brings_back() {
    require_packages("xclip");
    let mut desktop = Desktop::start(welcomed(scene("cursor", r#"{"command": "/gone"}"#)));
    start_app(&mut desktop);
    let process = desktop.run(&format!("xdotool getwindowpid {}", panel(&desktop)));
    send_signal(&process, Signal::KILL);
    eventually(|| desktop.window("mcptend"), String::is_empty);
    assert!(refreshed_status(&desktop).contains("1 broken"));

    ask_for_the_panel(&desktop, MCPTEND);
    panel(&desktop);
    desktop.run("xdotool key --delay 200 Right Down ctrl+c ctrl+alt+m");
    eventually(|| desktop.window("mcptend"), String::is_empty);
    eventually(
        || desktop.run("xclip -o -selection clipboard"),
        |copied| copied.contains("/gone"),
    );

    desktop.run("xdotool key ctrl+alt+m");
    panel(&desktop);
    desktop.run("xdotool key --delay 200 Right Down shift+F10 Return");
    wait_for_status(&desktop, "it is paused");
}

#[test]
fn a_widget_follows_the_results_and_remembers_its_place() {
    let memory = r#"{
        "version": 1,
        "welcomed": true,
        "widgets": {"status": {"shown": true, "position": [900, 300]}}
    }"#;
    let mut desktop =
        Desktop::start(scene("cursor", r#"{"command": "<server>"}"#).file(MEMORY, memory));
    desktop.keep(desktop.command(APP).arg("--background"));
    let [x, y] = eventually(|| desktop.find(WIDGET_FINE, 6, SCREEN), Option::is_some).unwrap();
    assert!(
        (900..950).contains(&x) && (300..350).contains(&y),
        "{x}, {y}"
    );
    wait_for_level(&desktop, &desktop.window("mcptend Status"), "BELOW");
    desktop.scene.write("~/.cursor/mcp.json", "{");
    eventually(|| desktop.find(WIDGET_BROKEN, 6, SCREEN), Option::is_some);
    desktop.run(&format!(
        "xdotool windowmove --sync {} 200 100 mousemove 250 150",
        desktop.window("mcptend Status")
    ));
    eventually(
        || desktop.scene.read(MEMORY),
        |memory| memory.contains("200.0") && memory.contains("100.0"),
    );
}

#[test]
fn an_app_whose_program_was_replaced_restarts_before_it_opens_its_panel() {
    let mut desktop = Desktop::start(welcomed(scene("cursor", r#"{"command": "<server>"}"#)));
    desktop.run(&format!(
        "mkdir ~/own; cp {APP} {MCPTEND} ~/own; ln -s ~/own/mcptend ~/link"
    ));
    let program = desktop.scene.path("~/own/mcptend-app");
    let link = desktop.scene.path("~/link");
    let old = desktop.keep(desktop.command(&program).arg("--background"));
    wait_for_status(&desktop, "1 fine");
    desktop.run(&format!(
        "cp {APP} ~/own/new; mv ~/own/new ~/own/mcptend-app"
    ));
    ask_for_the_panel(&desktop, link);
    let window = desktop.run(&format!("xdotool getwindowpid {}", panel(&desktop)));
    // The window's parent is the app that runs now.
    let new = desktop.run(&format!("cut -d ' ' -f 4 /proc/{window}/stat"));
    assert_ne!(new, old.to_string());
    assert_eq!(
        std::fs::read_link(format!("/proc/{new}/exe")).unwrap(),
        program
    );
    assert!(refreshed_status(&desktop).contains("1 fine"));
    desktop.run("xdotool key ctrl+q");
    eventually(
        || std::fs::read_link(format!("/proc/{new}/exe")).is_err(),
        |has_ended| *has_ended,
    );
}

#[test]
fn the_app_carries_on_without_the_session_bus_and_ends_cleanly() {
    let desktop = Desktop::start(welcomed(scene("cursor", r#"{"command": "<server>"}"#)));
    let mut app = Background::start(
        desktop
            .command(APP)
            .arg("--background")
            .stderr(Stdio::piped()),
    );
    wait_for_status(&desktop, "1 fine");
    let bus = desktop.run(&format!(
        "{ASK_BUS}.GetConnectionUnixProcessID string:org.freedesktop.DBus"
    ));
    let bus_pid = bus.rsplit(' ').next().unwrap();
    send_signal(bus_pid, Signal::KILL);
    desktop.scene.write(
        "~/.cursor/mcp.json",
        r#"{"mcpServers": {"notes": {"command": "/gone"}}}"#,
    );
    wait_for_status(&desktop, "1 broken");
    send_signal(&app.0.id().to_string(), Signal::TERM);
    assert_eq!(
        std::io::read_to_string(app.0.stderr.take().unwrap()).unwrap(),
        ""
    );
    assert!(app.0.wait().unwrap().success());
}

#[test]
fn an_app_that_cannot_run_says_why() {
    let scene = Scene::new().file(MEMORY, r#"{"version": 99}"#).ready();
    let complaint = |display: Option<&str>| {
        let output = scene
            .command(MCPTEND)
            .arg("app")
            .envs(display.map(|name| ("DISPLAY", name)))
            .output()
            .unwrap();
        String::from_utf8(output.stderr).unwrap() + &scene.read("~/.local/state/mcptend/app.log")
    };
    assert!(complaint(None).contains("there is no display"));
    eventually(
        || complaint(Some("none")),
        |complaint| {
            complaint.contains("mcptend: the app has stopped")
                && complaint.contains("later release")
        },
    );
}

#[test]
fn update_takes_no_feed_from_its_environment_and_leaves_a_package_managers_copy_alone() {
    let feed = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let scene = Scene::new().env(
        "MCPTEND_UPDATE_FEED",
        &format!("http://{}/feed.json", feed.local_addr().unwrap()),
    );
    let scene = scene
        .shell(&format!(
            "mkdir -p ~/env/bin; cp {MCPTEND} ~/env/bin; touch ~/env/uv-receipt.toml"
        ))
        .ready();
    let complaint = |program: &std::path::Path| {
        let output = scene
            .command(program)
            .args(["update", "--yes"])
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(complaint(&scene.path("~/env/bin/mcptend")).contains("`uv tool upgrade mcptend`"));
    if option_env!("MCPTEND_UPDATE_FEED").is_none() {
        assert!(complaint(MCPTEND.as_ref()).contains("this build has no update feed"));
    }
    feed.set_nonblocking(true).unwrap();
    assert!(feed.accept().is_err());
}
