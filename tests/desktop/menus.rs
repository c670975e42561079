//! Open menus that no tree shows.

use mcptend_testkit::eventually;
use serde_json::{Value as Json, json};

use crate::agent::{Agent, Says};
use crate::desktop::{Desktop, QT_6};
use crate::person::{FULL, Person};

/// Calls a tool on the app `form`, and waits until that shows a second window.
fn open_menu(desktop: &Desktop, agent: &Agent, tool: &str, arguments: Json) {
    agent.does(tool, "form", arguments);
    let search = format!(
        "xdotool search --onlyvisible --pid {}",
        agent.json("app_info", "form")["pid"]
    );
    eventually(
        || desktop.run(&search),
        |windows| windows.lines().count() > 1,
    );
}

#[test]
#[ignore = "needs Qt 6"]
fn a_context_menu_of_qt_is_told_and_pastes_nothing_of_another_app() {
    let desktop = Desktop::start(QT_6);
    let _apps = [
        desktop.script("form.py", "other", ""),
        desktop.script("qt6.py", "form", ""),
    ];
    let agent = desktop.agent();
    for app in ["other", "form"] {
        Person(&desktop).grants(&agent, app, &[FULL]);
    }
    agent.does("click", "other", json!({"query": "Copy"}));
    let open = || {
        open_menu(
            &desktop,
            &agent,
            "click",
            json!({"query": "Title", "button": "right"}),
        )
    };
    open();
    agent.does("key", "form", json!({"combo": "p"}));
    desktop.wait_for_log("form", "title copied in other");

    agent.does("permissions", "other", json!({"action": "revoke"}));
    open();
    agent
        .call("key", "form", json!({"combo": "p"}))
        .fails("could choose Paste");
    agent
        .does("key", "form", json!({"combo": "escape"}))
        .says("Closed the menu");
}

#[test]
#[ignore = "needs GTK 4"]
fn a_context_menu_of_gtk_4_takes_keys_and_pastes_nothing_of_another_app() {
    let desktop = Desktop::start("gir1.2-gtk-4.0");
    let _apps = [
        desktop.script("form.py", "other", ""),
        desktop.script("gtk4.py", "form", ""),
    ];
    let agent = desktop.agent();
    for app in ["other", "form"] {
        Person(&desktop).grants(&agent, app, &[FULL]);
    }
    agent.does("click", "other", json!({"query": "Copy"}));
    let field = agent.reference("form", "text field");
    let open = || {
        open_menu(
            &desktop,
            &agent,
            "click",
            json!({"ref": field, "button": "right"}),
        )
    };
    open();
    agent
        .does("key", "form", json!({"combo": "p"}))
        .says("Closed the menu");
    desktop.wait_for_log("form", "copied in other");

    agent.does("permissions", "other", json!({"action": "revoke"}));
    open();
    agent.does("key", "form", json!({"combo": "down"}));
    agent
        .call("key", "form", json!({"combo": "return"}))
        .fails("could choose Paste");
    agent
        .call("click", "form", json!({"query": "Agree"}))
        .fails("A menu is open");
    agent
        .does("key", "form", json!({"combo": "escape"}))
        .says("Closed the menu");
    agent.does("click", "form", json!({"query": "Agree"}));
    assert_eq!(desktop.wait_for_log("form", "True"), "copied in other True");
}

#[test]
fn the_menu_of_an_app_without_a_tree_can_be_closed() {
    let desktop = Desktop::start("");
    let _form = desktop.script_with("NO_AT_BRIDGE=1", "form.py", "form");
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "form", &[FULL]);
    open_menu(
        &desktop,
        &agent,
        "computer",
        json!({"action": "right_click", "x": 20, "y": 15}),
    );
    agent
        .does("key", "form", json!({"combo": "escape"}))
        .says("Closed the menu");
}
