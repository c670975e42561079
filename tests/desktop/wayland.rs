//! Sway, without a screen. The person uses the keyboard.

use mcptend_testkit::eventually;
use serde_json::json;

use crate::NOTE;
use crate::agent::Says;
use crate::desktop::Desktop;
use crate::person::ACCENT;

#[test]
#[ignore = "needs sway"]
fn on_sway_elements_and_windows_work_and_the_rest_says_why_not() {
    let desktop = Desktop::without_the_app("sway grim wtype mousepad");
    desktop.scene.write("~/sway.conf", "xwayland disable\n");
    // Sway refuses to run as root.
    let headless = "WLR_BACKENDS=headless WLR_LIBINPUT_NO_DEVICES=1 WLR_RENDERER=pixman SWAYSOCK=<home>/run/sway";
    let _sway = desktop
        .spawn(&format!("env -u DISPLAY {headless} unshare --map-user=1000 --map-group=1000 sway -c <home>/sway.conf"));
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
    let has_focus = |app: &str| {
        let is_in_front = |it: &serde_json::Value| it["name"] == app && it["isFrontmost"] == true;
        eventually(
            || agent.json("list_apps", ""),
            |list| list["apps"].as_array().unwrap().iter().any(is_in_front),
        );
    };
    desktop.scene.write("~/note.txt", "draft\n");
    let _editor = desktop.spawn(&format!("env {wayland} mousepad <home>/note.txt"));
    has_focus("Mousepad");
    std::fs::copy(
        crate::desktop::apps_folder().join("form.py"),
        desktop.scene.path("~/user"),
    )
    .unwrap();
    let _user = desktop.spawn(&format!(
        "env {wayland} /usr/bin/python3 <home>/user <home>/user.log"
    ));
    has_focus("user");

    let asking = agent.call("read_network", "mousepad", json!({}));
    let listens = || {
        on_sway("grim -t ppm $HOME/screen.ppm");
        let screen = std::fs::read(desktop.scene.path("~/screen.ppm")).unwrap_or_default();
        screen.windows(60).any(|stretch| {
            stretch
                .chunks(3)
                .all(|pixel| pixel == &ACCENT.to_be_bytes()[1..])
        })
    };
    eventually(listens, |&listens| listens);
    on_sway("wtype -s 500 -k Tab -s 300 -k Return -s 300");
    asking.text();
    has_focus("user");

    agent.does(
        "type",
        "mousepad",
        json!({"ref": agent.reference("mousepad", "draft"), "text": NOTE}),
    );
    agent.does("menu", "mousepad", json!({"path": ["File", "Save"]}));
    eventually(|| desktop.scene.read("~/note.txt"), |saved| saved == NOTE);
    has_focus("user");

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
