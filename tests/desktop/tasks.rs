//! A real task in each toolkit, judged by its result, while another app keeps the focus.

use mcptend_testkit::eventually;
use serde_json::json;

use crate::agent::{Agent, Says};
use crate::desktop::{Desktop, QT_6};
use crate::fixtures::{NOTE, open_page};
use crate::person::{FULL, Person};

/// Sets the text and saves it through the menu path `save`. Then adds a line with keys, and saves
/// with a shortcut.
fn write_a_note(editor: &str, save: [&str; 2], takes_sent_keys: bool) {
    let desktop = Desktop::start(editor);
    desktop.scene.write("~/note.txt", "draft\n");
    let _editor = desktop.open(&format!("{editor} <home>/note.txt"), "note.txt");
    let _user = desktop.script("bare.py", "user", "");
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, editor, &[FULL]);
    desktop.wait_for_focus("user");

    let field = agent.reference(editor, "draft");
    agent
        .does("type", editor, json!({"ref": field, "text": NOTE}))
        .says(&format!("~ [{field}] text field"));
    agent
        .does("menu", editor, json!({"path": [save[0]]}))
        .says(save[1]);
    agent
        .does("menu", editor, json!({"path": save}))
        .omits("focus.");
    eventually(
        || desktop.scene.read("~/note.txt"),
        |saved| saved.trim_end() == NOTE,
    );
    assert_eq!(desktop.focus(), "user");

    let steps = json!([
        {"do": "key", "combo": "ctrl+home"},
        {"do": "type", "text": NOTE, "submit": true},
        {"do": "key", "combo": "cmd+s"},
    ]);
    let report = agent.does("do", editor, json!({"steps": steps}));
    assert_eq!(report.contains("real input"), !takes_sent_keys, "{report}");
    eventually(
        || desktop.scene.read("~/note.txt"),
        |saved| saved.trim_end() == format!("{NOTE}\n{NOTE}"),
    );
    assert_eq!(desktop.focus(), "user");
    assert_eq!(desktop.log("user"), "ready\n");
}

#[test]
fn a_note_is_written_in_gtk_3() {
    write_a_note("mousepad", ["File", "Save"], true);
}

#[test]
#[ignore = "needs GTK 4"]
fn a_note_is_written_in_gtk_4() {
    write_a_note("gnome-text-editor", ["Commands", "page.save"], false);
}

#[test]
#[ignore = "needs Qt"]
fn a_note_is_written_in_qt() {
    write_a_note("featherpad", ["File", "Save"], true);
}

#[test]
#[ignore = "needs Qt 6"]
fn a_form_is_filled_in_qt_6() {
    let desktop = Desktop::start(QT_6);
    let _apps = [
        desktop.script("qt6.py", "form", ""),
        desktop.script("bare.py", "user", ""),
    ];
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "form", &[FULL]);
    desktop.wait_for_focus("user");
    let set = |field, text| {
        agent.call(
            "type",
            "form",
            json!({"ref": agent.reference("form", field), "text": text}),
        )
    };

    set("Title", NOTE).text();
    set("Serial", "other").fails("read-only");
    set("Volume", "loud").fails("Give a number");
    set("Volume", "7").text();
    set("Copies", "3").text();
    for query in ["Red", "Blue"] {
        agent.does("click", "form", json!({"query": query}));
    }
    agent.does("menu", "form", json!({"path": ["File", "Save"]}));
    desktop.wait_for_log(
        "form",
        &format!("title {NOTE}\nvolume 7\ncopies 3\ncolour Blue\nsaved\n"),
    );
    agent
        .does("read_ui", "form", json!({}))
        .says(r#""Serial" = "fixed""#)
        .omits("hunter2");
    assert_eq!(desktop.focus(), "user");
}

#[track_caller]
fn wait_for_title(agent: &Agent, title: &str) {
    eventually(
        || agent.json("list_windows", "chromium"),
        |list| list.to_string().contains(title),
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_form_is_sent_in_a_covered_chromium() {
    let desktop = Desktop::start("chromium");
    let _browser = open_page(&desktop, "");
    let _user = desktop.script("bare.py", "user", "");
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "chromium", &[FULL]);
    desktop.wait_for_focus("user");
    let _cover = desktop.script("bare.py", "cover", "over");

    let name = agent.reference("chromium", "nobody");
    agent
        .does("read_ui", "chromium", json!({}))
        .says(r#"password field "Secret""#)
        .omits("hunter")
        .omits("•");
    agent
        .does("find_element", "chromium", json!({"query": "Size"}))
        .says(r#"combo box "Size" = "Small""#);
    agent.does("type", "chromium", json!({"ref": name, "text": NOTE}));
    agent.does("click", "chromium", json!({"query": "Gift"}));
    agent.does(
        "click",
        "chromium",
        json!({"query": "Send", "role": "button"}),
    );
    wait_for_title(&agent, &format!("Sent {NOTE} true"));
    agent.does("scroll", "chromium", json!({"direction": "down"}));
    wait_for_title(&agent, "Scrolled");

    let picture = agent.call("screenshot", "chromium", json!({})).picture();
    assert_eq!(picture.get_pixel(600, 600).0, [255; 3]);
    assert_eq!(desktop.focus(), "user");
    assert_eq!(desktop.log("user"), "ready\n");
    assert_eq!(desktop.log("cover"), "ready\n");
}

#[test]
#[ignore = "needs Chromium"]
fn no_first_letter_is_lost_in_a_page() {
    let desktop = Desktop::start("chromium");
    let _browser = open_page(&desktop, "");
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "chromium", &[FULL]);
    let set = |field, text| {
        let field = agent.reference("chromium", field);
        agent.call("type", "chromium", json!({"ref": field, "text": text}))
    };

    set("Town", "Oslo").text().says(r#"= "Oslo""#);
    set("Street", "Main").text().says(r#"= "Main""#);
    set("Number", "#7").fails(r#"now holds "7""#);
    set("Code", "open").text();
    wait_for_title(&agent, "Code open.");
}
