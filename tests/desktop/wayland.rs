//! Sway, without a screen. The person uses the keyboard.

use mcptend_testkit::eventually;
use serde_json::{Value as Json, json};

use crate::agent::Says;
use crate::desktop::Desktop;
use crate::fixtures::NOTE;
use crate::person::ACCENT;

/// Whether a picture in PPM has a stretch of the colour that Deny has once the prompt listens.
fn shows_listening_prompt(screen: &[u8]) -> bool {
    const STRETCH_IN_PIXELS: usize = 20;
    let [_, accent @ ..] = ACCENT.to_be_bytes();
    screen
        .windows(STRETCH_IN_PIXELS * accent.len())
        .any(|stretch| stretch.chunks(accent.len()).all(|pixel| pixel == accent))
}

#[test]
#[ignore = "needs sway"]
fn on_sway_elements_and_windows_work_and_the_rest_says_why_not() {
    let desktop = Desktop::without_the_app("sway grim wtype mousepad");
    desktop.scene.write("~/sway.conf", "xwayland disable\n");
    let headless = "-u DISPLAY WLR_BACKENDS=headless WLR_LIBINPUT_NO_DEVICES=1 \
        WLR_RENDERER=pixman SWAYSOCK=<home>/run/sway";
    // Sway refuses to run as root.
    let as_user = "unshare --map-user=1000 --map-group=1000";
    let _sway = desktop.spawn(&format!(
        "env {headless} {as_user} sway -c <home>/sway.conf"
    ));
    let wayland = desktop
        .scene
        .fill("-u DISPLAY WAYLAND_DISPLAY=wayland-1 SWAYSOCK=<home>/run/sway");
    let on_sway = |line: &str| desktop.run(&format!("env {wayland} {line}"));
    eventually(
        || on_sway("swaymsg -t get_outputs"),
        |outputs| outputs.contains("HEADLESS"),
    );
    desktop.start_app_with(&wayland);

    let agent = desktop.agent();
    let wait_for_focus = |app: &str| {
        let is_in_front = |listed: &Json| listed["name"] == app && listed["isFrontmost"] == true;
        eventually(
            || agent.json("list_apps", ""),
            |list| list["apps"].as_array().unwrap().iter().any(is_in_front),
        );
    };
    desktop.scene.write("~/note.txt", "draft\n");
    let _editor = desktop.spawn(&format!("env {wayland} mousepad <home>/note.txt"));
    wait_for_focus("Mousepad");
    desktop.copy_script("form.py", "user");
    let _user = desktop.spawn(&format!(
        "env {wayland} /usr/bin/python3 <home>/user <home>/user.log"
    ));
    wait_for_focus("user");

    let asking = agent.call("read_network", "mousepad", json!({}));
    let listens = || {
        on_sway("grim -t ppm $HOME/screen.ppm");
        let screen = std::fs::read(desktop.scene.path("~/screen.ppm")).unwrap_or_default();
        shows_listening_prompt(&screen)
    };
    eventually(listens, |&listens| listens);
    on_sway("wtype -s 500 -k Tab -s 300 -k Return -s 300");
    asking.text();
    wait_for_focus("user");

    agent.does(
        "type",
        "mousepad",
        json!({"ref": agent.reference("mousepad", "draft"), "text": NOTE}),
    );
    agent.does("menu", "mousepad", json!({"path": ["File", "Save"]}));
    eventually(|| desktop.scene.read("~/note.txt"), |saved| saved == NOTE);
    wait_for_focus("user");

    agent
        .call("screenshot", "mousepad", json!({}))
        .fails("not available on Wayland");
    agent
        .call("key", "mousepad", json!({"combo": "a"}))
        .fails("cannot be aimed");
    agent
        .does("permissions", "", json!({}))
        .says("Wayland (sway)")
        .says("Screenshots")
        .says("Keys");
    assert_eq!(desktop.log("user"), "");

    let window = |arguments| agent.does("window", "mousepad", arguments);
    eventually(
        || window(json!({"action": "resize", "width": 600, "height": 400})),
        |said| said.contains("600x400"),
    );
    window(json!({"action": "move", "x": 50, "y": 60})).says("open at 50,60");
    window(json!({"action": "minimize"})).says("minimized");
    window(json!({"action": "unminimize"})).says("open at");
    window(json!({"action": "close"})).says("closed");
}
