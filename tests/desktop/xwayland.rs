//! X11 apps on GNOME, which get only events that are addressed to them.

use std::os::unix::net::UnixStream;

use mcptend_testkit::eventually;
use serde_json::json;

use crate::agent::Says;
use crate::desktop::{APP, Desktop, QT_6, SOCKET, Session};
use crate::fixtures::NOTE;
use crate::person::{FULL, Person};

/// Only the Shell's own children find its X server. They end with the Shell.
fn start_from_the_shell(desktop: &Desktop, line: &str) {
    let line = desktop
        .scene
        .fill(&format!("setpriv --pdeathsig KILL env {line}"));
    let words: Vec<&str> = line.split_whitespace().collect();
    desktop.shell(&format!("void imports.gi.Gio.Subprocess.new({words:?}, 0)"));
}

#[test]
#[ignore = "needs gnome-shell"]
fn keys_reach_the_app_alone_and_the_pointer_is_refused() {
    let session = Session {
        has_xwayland: true,
        ..Session::default()
    };
    let desktop = Desktop::gnome(QT_6, session);
    start_from_the_shell(&desktop, &format!("{APP} --background"));
    let socket = desktop.scene.path(SOCKET);
    eventually(|| UnixStream::connect(&socket).is_ok(), |&listens| listens);
    for (script, name) in [("form.py", "gtk"), ("qt6.py", "qt")] {
        desktop.copy_script(script, name);
        let on_x11 = "GDK_BACKEND=x11 QT_QPA_PLATFORM=xcb QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1";
        let line = format!("{on_x11} /usr/bin/python3 <home>/{name} <home>/{name}.log");
        start_from_the_shell(&desktop, &line);
        desktop.wait_for_focus(name);
    }
    let _user = desktop.script("bare.py", "user", "");
    let agent = desktop.agent();

    for app in ["gtk", "qt"] {
        Person(&desktop).grants(&agent, app, &[FULL]);
        desktop.wait_for_focus("user");
        agent
            .does("type", app, json!({"text": NOTE, "submit": true}))
            .says("sent to the window");
        desktop.wait_for_log(app, &format!("title {NOTE}"));
        agent
            .call("click", app, json!({"query": "Canvas", "button": "right"}))
            .fails("start it on Wayland");
    }
    assert_eq!(desktop.log("gtk").matches("key Return").count(), 1);
    assert_eq!(desktop.focus(), "user");
    assert_eq!(desktop.log("user"), "ready\n");

    // Qt's context menu has no type and no elements, and stays open only while its app has the focus.
    desktop.shell("Main.activateWindow(global.display.list_all_windows().find(window => window.title === 'qt'))");
    desktop.wait_for_focus("qt");
    desktop.shell("imports.gi.St.Clipboard.get_default().set_text(1, 'private')");
    agent.does("key", "qt", json!({"combo": "f9"}));
    desktop.wait_for_log("qt", "menu");
    agent
        .call("key", "qt", json!({"combo": "p"}))
        .fails("could choose Paste");
}
