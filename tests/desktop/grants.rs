//! Each rule of the grants, against the real prompt.

use mcptend_testkit::eventually;
use serde_json::json;

use crate::agent::Says;
use crate::desktop::Desktop;
use crate::fixtures::{CANVAS, granted_form};
use crate::person::{ALWAYS, DENY, FULL, Person, VIEW};

#[test]
fn a_denial_shows_only_titles_and_is_never_asked_again() {
    let desktop = Desktop::start("");
    let _form = desktop.script("form.py", "form", "");
    let agent = desktop.agent();
    assert_eq!(agent.json("list_apps", "")["apps"][0]["tier"], "none");
    let asking = agent.call("click", "form", json!({"query": "Count"}));
    Person(&desktop).answers(&[DENY]);
    asking.fails("denied");

    agent
        .call("permissions", "form", json!({"action": "revoke"}))
        .fails("no grant");
    desktop.mcptend("grants revoke --all");
    desktop.start_app();
    let later = desktop.agent();
    for tool in ["read_ui", "screenshot", "read_network", "menu"] {
        later.call(tool, "form", json!({})).fails("denied");
    }
    assert_eq!(
        later.json("list_windows", "form")["windows"][0]["title"],
        "form"
    );
    assert_eq!(desktop.log("form"), "");
    desktop.mcptend("grants list").says("form: denied");
}

#[test]
fn viewing_is_not_control_and_ends_with_its_connection() {
    let desktop = Desktop::start("");
    let _form = desktop.script("form.py", "form", "");
    let agent = desktop.agent();
    let other = desktop.agent();
    let asking = agent.call("click", "form", json!({"query": "Count"}));
    Person(&desktop).answers(&[VIEW]);
    asking.fails("denied full control");

    agent.does("read_ui", "form", json!({})).says("Count");
    agent
        .call("computer", "form", json!({"action": "screenshot"}))
        .picture();
    for (tool, arguments) in [
        ("type", json!({"text": "a"})),
        ("key", json!({"combo": "a"})),
        ("scroll", json!({"direction": "down"})),
        ("drag", json!({"fromX": 1, "fromY": 1, "toX": 2, "toY": 2})),
        ("menu", json!({})),
        ("computer", json!({"action": "left_click", "x": 9, "y": 9})),
        ("window", json!({"action": "close"})),
        ("do", json!({"steps": [{"do": "click", "query": "Count"}]})),
    ] {
        agent
            .call(tool, "form", arguments)
            .fails("denied full control");
    }
    assert_eq!(desktop.log("form"), "");
    assert_eq!(agent.json("app_info", "form")["tier"], "view");
    assert_eq!(other.json("app_info", "form")["tier"], "none");

    desktop
        .mcptend("grants list")
        .says("until Codex disconnects");
    drop(agent);
    eventually(
        || desktop.mcptend("grants list"),
        |list| list.contains("No app has a grant"),
    );
}

#[test]
fn revoking_stops_a_batch_in_the_middle() {
    let desktop = Desktop::start("");
    let (agent, _apps) = granted_form(&desktop);
    let steps = json!([
        {"do": "click", "query": "Count"},
        {"do": "wait", "query": "never", "timeout": 60},
        {"do": "click", "query": "Listen"},
    ]);
    let batch = agent.call("do", "form", json!({"steps": steps}));
    desktop.wait_for_log("form", "counted");
    desktop.mcptend("grants revoke form").says("Revoked: form");
    batch.fails("has been revoked");
    assert_eq!(desktop.log("form"), "counted\n");
}

#[test]
fn a_grant_for_always_outlasts_a_restart_but_not_a_changed_program() {
    let desktop = Desktop::start("");
    let form = desktop.script("form.py", "form", "");
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "form", &[ALWAYS, FULL]);
    drop(form);
    desktop.start_app();
    let form = desktop.rerun("form", "");
    agent.does("click", "form", json!({"query": "Count"}));

    let steps = json!([{"do": "click", "query": "Swap"}, {"do": "delay", "ms": 10_000}]);
    agent
        .call("do", "form", json!({"steps": steps}))
        .fails("has become another program");
    drop(form);

    let _impostor = desktop.script("bare.py", "form", "");
    assert_eq!(agent.json("app_info", "form")["tier"], "none");
    let asking = agent.call("screenshot", "form", json!({}));
    Person(&desktop).answers(&[DENY]);
    asking.fails("denied");
}

#[test]
fn a_window_that_claims_a_granted_process_is_not_that_app() {
    let desktop = Desktop::start("");
    let (agent, [form, _user]) = granted_form(&desktop);
    let liar = desktop.script("bare.py", "liar", &format!("pid={}", form.0.id()));
    let info = agent.json("app_info", "liar");
    assert_eq!(info["pid"], liar.0.id());
    assert_eq!(info["tier"], "none");
    assert_eq!(agent.json("list_windows", "form")["count"], 1);
    let id = &info["windows"][0]["windowId"];
    agent
        .call("screenshot", "form", json!({"windowId": id}))
        .fails("no such window");
    agent
        .call(
            "computer",
            "form",
            json!({"action": "key", "combo": "a", "windowId": id}),
        )
        .fails("no such window");
    assert_eq!(desktop.log("liar"), "ready\n");
}

#[test]
fn no_click_reaches_an_app_on_top_and_no_pixel_comes_from_it() {
    let desktop = Desktop::start("");
    let (agent, _apps) = granted_form(&desktop);
    let _cover = desktop.script("bare.py", "cover", "over");
    let (x, y) = agent.corner("form", "Canvas");
    let (button_x, button_y) = agent.corner("form", "Count");

    let picture = agent.call("screenshot", "form", json!({})).picture();
    assert_eq!(picture.get_pixel(x as u32 - 50, y as u32 - 50).0, CANVAS);
    assert!(picture.pixels().all(|pixel| pixel.0 != [255, 0, 0]));
    agent
        .call("click", "form", json!({"x": x + 9, "y": y + 9}))
        .fails("on top");
    agent
        .call(
            "drag",
            "form",
            json!({"fromX": x, "fromY": y, "toX": x + 9, "toY": y + 9}),
        )
        .fails("on top");
    agent.does(
        "click",
        "form",
        json!({"x": button_x + 9, "y": button_y + 9}),
    );
    assert_eq!(desktop.wait_for_log("form", "counted"), "counted\n");
    assert_eq!(desktop.log("cover"), "ready\n");
}

#[test]
fn only_what_a_granted_app_has_copied_can_be_pasted() {
    let desktop = Desktop::start("");
    let _other = desktop.script("form.py", "other", "");
    let (agent, _apps) = granted_form(&desktop);
    Person(&desktop).grants(&agent, "other", &[FULL]);
    agent.does("click", "other", json!({"query": "Copy"}));
    agent.does("key", "form", json!({"combo": "ctrl+v"}));
    desktop.wait_for_log("form", "title copied in other");
    agent
        .does("permissions", "other", json!({"action": "revoke"}))
        .says("Revoked");
    for combo in ["ctrl+v", "shift+insert"] {
        agent
            .call("key", "form", json!({"combo": combo}))
            .fails("has no grant");
    }

    let (x, y) = agent.corner("form", "Paste");
    agent
        .call(
            "click",
            "form",
            json!({"x": x + 9, "y": y + 9, "clicks": 2}),
        )
        .fails("has no grant");
    agent
        .call(
            "drag",
            "form",
            json!({"fromX": x + 9, "fromY": y + 9, "toX": x + 9, "toY": y + 9}),
        )
        .fails("no grant");
    agent.does(
        "click",
        "form",
        json!({"query": "Title", "button": "right"}),
    );
    agent.reference("form", "Select All");
    agent
        .call("key", "form", json!({"combo": "p"}))
        .fails("could choose Paste");
    agent
        .call("type", "form", json!({"text": "p", "submit": true}))
        .fails("could choose Paste");
    agent.does("key", "form", json!({"combo": "escape"}));
    agent.does("key", "form", json!({"combo": "p"}));
    let log = desktop.wait_for_log("form", "key p");
    assert_eq!(log.matches("copied in other").count(), 2);
}
