//! Ways in which toolkits and X11 crash an app, mislead, or leak.

use mcptend_testkit::eventually;
use serde_json::json;

use crate::agent::Says;
use crate::desktop::Desktop;
use crate::fixtures::open_page;
use crate::person::{FULL, Person, VIEW};

/// Qt 5 dies of `Properties.GetAll`, and its cache is always empty.
#[test]
#[ignore = "needs Qt"]
fn qt_5_survives_being_read() {
    let desktop = Desktop::start("featherpad");
    let mut editor = desktop.open("featherpad", "Untitled");
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "featherpad", &[FULL]);
    agent.reference("featherpad", "Open");
    agent
        .does("read_ui", "featherpad", json!({"boxes": true}))
        .says(r#"button "Open" at"#);
    agent
        .does("menu", "featherpad", json!({"path": ["Edit"]}))
        .says("Select All");
    assert_eq!(editor.0.try_wait().unwrap(), None);
}

/// After a navigation, Chromium's cache lacks the new page and keeps the old one.
#[test]
#[ignore = "needs Chromium"]
fn a_stale_cache_is_not_believed() {
    let desktop = Desktop::start("chromium");
    let _browser = open_page(&desktop, "");
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "chromium", &[FULL]);
    let old = agent.reference("chromium", "Send");
    agent.does("click", "chromium", json!({"query": "Next page"}));
    agent.reference("chromium", "New row 299");
    let outline = agent
        .does("read_ui", "chromium", json!({"maxElements": 5000}))
        .omits("Old row");
    assert_eq!(outline.matches("New row").count(), 300);
    agent
        .call("click", "chromium", json!({"ref": old}))
        .fails("stale");
}

#[test]
#[ignore = "needs GTK 4"]
fn gtk_4_passwords_are_not_read() {
    let desktop = Desktop::start("gir1.2-gtk-4.0");
    let _form = desktop.script("gtk4.py", "form", "");
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "form", &[FULL]);
    let field = agent.reference("form", "text field");
    let outline = agent.does("read_ui", "form", json!({})).omits("hunter");
    assert_eq!(outline.matches("value withheld").count(), 3, "{outline}");
    agent
        .does("find_element", "form", json!({"query": "hunter"}))
        .says("0 found");

    agent
        .does("type", "form", json!({"ref": field, "text": "plain"}))
        .omits("hunter");
    agent
        .does("click", "form", json!({"query": "Agree"}))
        .says("real input");
    desktop.wait_for_log("form", "plain True");
}

/// GTK 3 runs the dialog inside our call, and deadlocks at the next key if that call's connection
/// has closed.
#[test]
fn a_dialog_that_an_action_opened_takes_keys_also_after_mcptend_has_quit() {
    let desktop = Desktop::start("mousepad");
    desktop.scene.write("~/note.txt", "draft\n");
    let _editor = desktop.open("mousepad <home>/note.txt", "note.txt");
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "mousepad", &[FULL]);
    agent.does("menu", "mousepad", json!({"path": ["File", "Save As"]}));
    desktop.wait_for_focus("Save As");
    agent.does("type", "mousepad", json!({"text": "copy"}));
    agent.reference("mousepad", "copy.txt");

    desktop.stop_app();
    desktop.run("xdotool key Return");
    eventually(|| desktop.run("cat ~/copy.txt"), |saved| saved == "draft");
}

/// The dialog looks a folder up before it enables Save, and drops a Return that comes sooner.
#[test]
fn a_submit_waits_for_the_app_to_take_in_the_text() {
    let desktop = Desktop::start("mousepad");
    desktop.scene.write("~/notes/other.txt", "");
    let _editor = desktop.open("mousepad", "Untitled");
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "mousepad", &[FULL]);
    agent.does("type", "mousepad", json!({"text": "draft"}));
    agent.does("menu", "mousepad", json!({"path": ["File", "Save As"]}));
    desktop.wait_for_focus("Save As");
    agent.does(
        "type",
        "mousepad",
        json!({"text": desktop.scene.path("~/notes/new.txt"), "submit": true}),
    );
    eventually(
        || desktop.scene.read("~/notes/new.txt"),
        |saved| saved == "draft",
    );
}

/// With the focus on the target, a real key still goes to whoever has grabbed the keyboard or that
/// key.
#[test]
fn real_keys_do_not_reach_an_app_that_grabs_them() {
    let desktop = Desktop::start("");
    let _apps = [
        desktop.script("bare.py", "hotkeys", "shortcut"),
        desktop.script("bare.py", "target", ""),
    ];
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "target", &[FULL]);
    agent
        .call("key", "target", json!({"combo": "f5"}))
        .fails("as a shortcut");
    agent
        .call("key", "target", json!({"combo": "ctrl+alt+t"}))
        .fails("for the desktop");
    agent.does("key", "target", json!({"combo": "escape"}));

    let _grabber = desktop.script("bare.py", "grabber", "grab");
    assert_eq!(desktop.focus(), "target");
    agent
        .call("type", "target", json!({"text": "secret"}))
        .fails("holds the keyboard");
    let logs = ["target", "hotkeys", "grabber"].map(|app| desktop.log(app));
    assert_eq!(logs, ["ready\nkey 9\n", "ready\n", "ready\n"]);
}

/// The server fills a new pixmap for a frameless window with whatever covers it.
#[test]
fn a_covered_popup_does_not_show_the_app_on_top() {
    let desktop = Desktop::start("");
    let _target = desktop.script("bare.py", "target", "popup");
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "target", &[VIEW]);
    let _cover = desktop.script("bare.py", "cover", "over");
    let picture = agent.call("screenshot", "target", json!({})).picture();
    // The popup paints one green pixel, and leaves the rest as it finds it.
    let mut colours: Vec<[u8; 3]> = picture.pixels().map(|pixel| pixel.0).collect();
    colours.sort_unstable();
    colours.dedup();
    assert_eq!(colours, [[0, 0, 0], [0, 255, 0]]);
}

/// A window manager takes each press first. Moving the pointer back meanwhile would turn a click
/// into a drag.
#[test]
fn a_button_that_a_slow_window_manager_holds_comes_up_where_it_was_aimed() {
    let desktop = Desktop::start("");
    let _form = desktop.script("form.py", "form", "");
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "form", &[FULL]);
    let (x, y) = agent.corner("form", "Canvas");
    let drag = json!({"fromX": x + 5, "fromY": y + 5, "toX": x + 95, "toY": y + 65, "steps": 2});
    for (tool, arguments, events) in [
        (
            "click",
            json!({"x": x + 10, "y": y + 20}),
            "button-press 1 at 10,20\nbutton-release 1 at 10,20",
        ),
        (
            "drag",
            drag,
            "button-press 1 at 5,5\nbutton-release 1 at 95,65",
        ),
    ] {
        desktop.wait_for_focus("form");
        let manager = desktop.run("xprop -root _OPENBOX_PID | cut -d= -f2");
        desktop.run(&format!("kill -STOP {manager}"));
        let call = agent.call(tool, "form", arguments);
        desktop.run(&format!("sleep 1.5; kill -CONT {manager}"));
        call.text();
        desktop.wait_for_log("form", events);
    }
}
