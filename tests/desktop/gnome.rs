//! What is particular to GNOME on Wayland. `.ci/desktop --all` also runs the tests of grants there.

use std::io::Read;
use std::os::unix::net::UnixStream;

use mcptend_testkit::eventually;
use rustix::process::Signal;
use serde_json::json;

use crate::agent::{Agent, Says};
use crate::desktop::{Desktop, Session, apps_folder};
use crate::fixtures::{NOTE, granted_form};
use crate::person::{ALWAYS, FULL, PROMPT, Person, VIEW};

const EXTENSION: &str = "~/.local/share/gnome-shell/extensions/desktop@mcptend";
const SOCKET: &str = "~/run/mcptend-wayland-0";

fn start(session: Session) -> Desktop {
    let desktop = Desktop::gnome("", session);
    desktop.start_app();
    desktop
}

/// Empties the form's title, and types the text over it with keys.
fn type_title(desktop: &Desktop, agent: &Agent, text: &str) {
    agent.does("key", "form", json!({"combo": "ctrl+a"}));
    agent.does("type", "form", json!({"text": text, "submit": true}));
    desktop.wait_for_log("form", &format!("title {text}\nkey Return\nsubmitted"));
}

#[test]
#[ignore = "needs gnome-shell"]
fn without_the_extension_the_prompt_and_elements_work_and_the_rest_says_how_to_get_it() {
    let desktop = start(Session {
        lacks_the_extension: true,
        ..Session::default()
    });
    let _form = desktop.script("form.py", "form", "");
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "form", &[ALWAYS, FULL]);
    agent.does("click", "form", json!({"query": "Count"}));
    desktop.wait_for_log("form", "counted");
    for (tool, arguments) in [
        ("screenshot", json!({})),
        ("key", json!({"combo": "a"})),
        ("window", json!({"action": "minimize"})),
    ] {
        agent
            .call(tool, "form", arguments)
            .fails("--install-extension");
    }
    agent
        .does("permissions", "", json!({}))
        .says("--install-extension");

    desktop.mcptend("app --install-extension");
    agent
        .call("screenshot", "form", json!({}))
        .fails("logged out and in");
}

#[test]
#[ignore = "needs gnome-shell"]
fn the_extension_answers_no_other_program_and_stops_when_it_is_removed() {
    let desktop = start(Session {
        set_up: r#"gsettings set org.gnome.shell enabled-extensions "['dock@example.org']""#,
        ..Session::default()
    });
    let (agent, _apps) = granted_form(&desktop);
    let mut answer = String::new();
    let mut stranger = UnixStream::connect(desktop.scene.path(SOCKET)).unwrap();
    stranger.read_to_string(&mut answer).unwrap();
    assert_eq!(answer, "{\"unfit\":\"caller\"}\n");

    desktop.mcptend("app --remove-extension").says("removed");
    eventually(|| desktop.scene.path(SOCKET).exists(), |exists| !exists);
    assert!(!desktop.scene.path(EXTENSION).exists());
    let enabled = desktop.run("gsettings get org.gnome.shell enabled-extensions");
    assert_eq!(enabled, "['dock@example.org']");
    agent
        .call("screenshot", "form", json!({}))
        .fails("--install-extension");
}

#[test]
#[ignore = "needs gnome-shell"]
fn no_key_or_click_reaches_an_app_that_keeps_jumping_in_front() {
    let desktop = start(Session::default());
    let (agent, _apps) = granted_form(&desktop);
    desktop.wait_for_log("user", "ready");
    let (x, y) = agent.corner("form", "Canvas");
    // At the priority of input, so that it comes between any two turns of the main loop.
    desktop.shell(&format!(
        "const windows = [person.window('user'), person.window('form')]; let turn = 0;
        windows[0].move_frame(true, {x}, {y});
        imports.gi.GLib.timeout_add(0, 3, () => {{
            windows[turn++ % 2].activate(global.display.get_current_time_roundtrip());
            return true;
        }})"
    ));
    for _ in 0..10 {
        agent
            .call("key", "form", json!({"combo": "a", "repeat": 20}))
            .ends();
        agent
            .call("click", "form", json!({"x": x + 9, "y": y + 9}))
            .ends();
    }
    assert_eq!(desktop.log("user"), "ready\n");
    desktop.log("form").says("key a").says("button-press");
}

#[test]
#[ignore = "needs gnome-shell"]
fn no_input_is_sent_while_the_shell_the_user_or_another_apps_menu_would_get_in_its_way() {
    let desktop = start(Session::default());
    let _other = desktop.script("form.py", "other", "");
    let (agent, _apps) = granted_form(&desktop);
    let (x, y) = agent.corner("form", "Canvas");
    let is_refused = |why: &str| {
        agent.call("key", "form", json!({"combo": "a"})).fails(why);
        agent
            .call("click", "form", json!({"x": x + 9, "y": y + 9}))
            .fails(why);
    };
    for combo in ["alt+f2", "alt+tab", "ctrl+alt+right", "ctrl+alt+m"] {
        agent
            .call("key", "form", json!({"combo": combo}))
            .fails("for the desktop");
    }

    desktop.shell("Main.overview.show()");
    is_refused("GNOME Shell holds");
    assert_eq!(desktop.shell("Main.overview.searchEntry.get_text()"), "");
    desktop.shell("Main.overview.hide()");

    desktop.shell("person.hold('Control_L', true)");
    is_refused("The user is holding");
    desktop.shell("person.hold('Control_L', false)");

    desktop.shell("person.window('other').activate(global.display.get_current_time_roundtrip())");
    desktop.wait_for_focus("other");
    let windows = || desktop.shell("global.get_window_actors().length");
    let before = windows();
    desktop.shell("person.press('Menu')");
    eventually(windows, |now| *now != before);
    is_refused("Another app has a menu open");
    assert_eq!(desktop.log("form"), "");
    assert_eq!(desktop.log("other"), "key Menu\n");
}

#[test]
#[ignore = "needs gnome-shell"]
fn text_arrives_under_caps_lock_and_past_an_input_method_that_would_change_it() {
    let desktop = start(Session::default());
    let (agent, _apps) = granted_form(&desktop);
    type_title(&desktop, &agent, NOTE);
    desktop.shell("person.press('Caps_Lock')");
    type_title(&desktop, &agent, "Mixed case, 1!");
    desktop.shell("person.press('Caps_Lock')");

    // IBus takes this as the start of a character's number, and keeps it from the app.
    eventually(
        || desktop.shell("Boolean(Main.inputMethod._context)"),
        |has| has == "true",
    );
    agent.does("key", "form", json!({"combo": "ctrl+shift+u"}));
    desktop.wait_for_log("form", "key U");
}

#[test]
#[ignore = "needs gnome-shell"]
fn text_and_shortcuts_arrive_under_a_layout_without_latin_letters() {
    let desktop = start(Session {
        set_up: r#"gsettings set org.gnome.desktop.input-sources sources "[('xkb', 'ru')]""#,
        ..Session::default()
    });
    let (agent, _apps) = granted_form(&desktop);
    type_title(&desktop, &agent, "first");
    type_title(&desktop, &agent, "Привет, world");
}

#[test]
#[ignore = "needs gnome-shell"]
fn a_covered_window_is_pictured_as_it_is_now() {
    let desktop = start(Session::default());
    let target = desktop.script("bare.py", "target", "blue");
    let _cover = desktop.script("bare.py", "cover", "over");
    target.signal(Signal::USR1);
    desktop.wait_for_log("target", "blue");
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "target", &[VIEW]);
    let picture = agent.call("screenshot", "target", json!({})).picture();
    assert!(picture.pixels().all(|pixel| pixel.0 == [0, 0, 255]));
}

#[test]
#[ignore = "needs gnome-shell"]
fn a_drag_that_meets_another_app_lets_go_where_it_began() {
    let desktop = start(Session::default());
    let (agent, _apps) = granted_form(&desktop);
    let (x, y) = agent.corner("form", "Canvas");
    desktop.shell(&format!(
        "person.window('user').move_frame(true, {x} + 100, {y}); person.window('user').make_above()"
    ));
    let across = json!({"fromX": x + 5, "fromY": y + 5, "toX": x + 300, "toY": y + 5});
    agent.call("drag", "form", across).fails("on top");
    desktop.wait_for_log("form", "button-press 1 at 5,5\nbutton-release 1 at 5,5");
    agent.does(
        "click",
        "form",
        json!({"x": x + 9, "y": y + 9, "button": "right"}),
    );
    assert_eq!(desktop.log("user"), "ready\n");
}

#[test]
#[ignore = "needs gnome-shell"]
fn an_app_under_xwayland_is_known_by_its_process_and_gets_no_real_input() {
    let desktop = start(Session {
        has_xwayland: true,
        ..Session::default()
    });
    let form = desktop.script("form.py", "form", "");
    std::fs::copy(apps_folder().join("bare.py"), desktop.scene.path("~/liar")).unwrap();
    // Only the Shell's own children find its X server. This one ends with that.
    let line = format!(
        "/usr/bin/python3 <home>/liar <home>/liar.log pid={}",
        form.0.id()
    );
    let line = desktop.scene.fill(&line);
    desktop.shell(&format!(
        "imports.gi.GLib.spawn_command_line_async({line:?})"
    ));
    desktop.wait_for_focus("liar");

    let agent = desktop.agent();
    assert_eq!(agent.json("list_windows", "form")["count"], 1);
    Person(&desktop).grants(&agent, "liar", &[FULL]);
    let picture = agent.call("screenshot", "liar", json!({})).picture();
    assert_eq!(picture.get_pixel(30, picture.height() - 20).0, [255, 0, 0]);
    agent
        .call("key", "liar", json!({"combo": "a"}))
        .fails("Xwayland");
    assert_eq!(desktop.log("liar"), "ready\n");
}

#[test]
#[ignore = "needs gnome-shell"]
fn the_icon_and_the_shortcut_open_the_panel_also_after_the_extension_has_restarted() {
    let desktop = start(Session::default());
    let icon = || {
        desktop.shell("Main.panel.statusArea.mcptend?.get_transformed_position().map(Math.round)")
    };
    // The Shell does the same when the screen is locked and unlocked.
    for (is_off, expects_icon) in [(false, true), (true, false), (false, true)] {
        desktop.run(&format!(
            "gsettings set org.gnome.shell disable-user-extensions {is_off}"
        ));
        eventually(icon, |place| place.is_empty() != expects_icon);
    }
    let place = || serde_json::from_str::<[usize; 2]>(&icon()).ok();
    let [x, y] = eventually(place, |place| place.is_some_and(|[x, _]| x > 0)).unwrap();
    desktop.click([x + 20, y + 15]);
    desktop.wait_for_focus("mcptend");
    let panel = || Person(&desktop).place(&desktop.window("mcptend"));
    let hangs = |[left, top, width, _]: [usize; 4]| (left..left + width).contains(&x) && top < 60;
    eventually(panel, |place| place.is_some_and(hangs));

    desktop.shell("person.press('Control_L', 'Alt_L', 'm')");
    eventually(panel, Option::is_none);
    desktop.shell("person.press('Control_L', 'Alt_L', 'm')");
    desktop.wait_for_focus("mcptend");
    desktop.stop_app();
    eventually(icon, String::is_empty);
}

#[test]
#[ignore = "needs gnome-shell"]
fn the_icons_menu_pauses_and_resumes_and_quits() {
    const ICON: &str = "Main.panel.statusArea.mcptend";
    let desktop = start(Session::default());
    let click_on = |actor: &str, button: u8| {
        let code = format!("{actor}?.get_transformed_position().map(Math.round)");
        let place = || serde_json::from_str::<[usize; 2]>(&desktop.shell(&code)).ok();
        let [x, y] = eventually(place, |place| place.is_some_and(|[x, _]| x > 0)).unwrap();
        desktop.shell(&format!("person.moveTo({}, {})", x + 20, y + 15));
        desktop.shell(&format!("person.click({button})"));
    };
    let choose = |label: &str| {
        click_on(ICON, 3);
        eventually(
            || desktop.shell(&format!("{ICON}.menu.isOpen")),
            |is| is == "true",
        );
        let item = format!("{ICON}.menu._getMenuItems().find(it => it.label.text === '{label}')");
        click_on(&item, 1);
    };
    let name = || desktop.shell(&format!("{ICON}?.accessible_name"));

    choose("Pause checks");
    eventually(name, |name| name.ends_with("checks are paused"));
    choose("Pause checks");
    eventually(name, |name| !name.contains("paused"));
    choose("Quit");
    eventually(name, String::is_empty);
}

#[test]
#[ignore = "needs gnome-shell"]
fn the_prompt_comes_above_a_window_that_is_kept_on_top() {
    let desktop = start(Session::default());
    let _cover = desktop.script("bare.py", "cover", "over");
    let agent = desktop.agent();
    let _asking = agent.call("screenshot", "cover", json!({}));
    Person(&desktop).reads_the_prompt();
    desktop.wait_for_focus(PROMPT);
}
