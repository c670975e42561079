//! Tests the back end of macOS or Windows against the system's own text editor.
//!
//! It needs a desktop session, and on macOS the Accessibility and Screen Recording permissions for
//! the program that starts it. It is type-checked, but has not been run.

#![cfg(any(target_os = "macos", windows))]

mod fixture;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mcptend_model::desktop::Decision;
use serde_json::json;

use self::fixture::{Fixture, eventually};

const OLD_NOTE: &str = "Old tëxt";
const NEW_NOTE: &str = "Héllo wörld 日本語 🙂";
const SWITCH_APPS: &str = if cfg!(windows) { "alt+tab" } else { "cmd+tab" };

/// It is one test, since all of its steps share the one editor and the one focus.
#[test]
#[ignore = "takes the focus of a real desktop"]
fn what_is_typed_into_the_editor_reaches_its_file() {
    let fixture = Fixture::open(OLD_NOTE);
    let field = find_field_after_one_prompt(&fixture);
    set_text_by_reference(&fixture, &field);
    type_and_save(&fixture, &field);
    check_menus(&fixture);
    check_screenshot(&fixture);
    check_moving_the_window(&fixture);
    check_refusals(&fixture);
}

/// Returns the `ref` of the editor's text field.
fn find_field_after_one_prompt(fixture: &Fixture) -> String {
    fixture.call("list_windows", json!({}));
    assert_eq!(fixture.prompts(), 0, "a window's title needs no grant");

    let query = json!({"query": OLD_NOTE, "role": "text field", "timeout": 30});
    let found = fixture.call("wait_for", query).text;
    assert_eq!(fixture.prompts(), 1);
    // The `ref` stands in the first pair of brackets.
    found.split(['[', ']']).nth(1).unwrap().to_owned()
}

fn set_text_by_reference(fixture: &Fixture, field: &str) {
    fixture.call("type", json!({"ref": field, "text": "Set by reference"}));
    let tree = fixture.call("read_ui", json!({})).text;
    assert!(tree.contains("= \"Set by reference\""));
}

fn type_and_save(fixture: &Fixture, field: &str) {
    fixture.call("click", json!({"ref": field}));
    fixture.call("key", json!({"combo": "cmd+a"}));
    fixture.call("type", json!({"text": NEW_NOTE}));
    fixture.call("key", json!({"combo": "cmd+s"}));
    eventually("the note is saved", || {
        (fixture.saved_text() == NEW_NOTE).then_some(())
    });
}

fn check_menus(fixture: &Fixture) {
    let menus = fixture.call("menu", json!({})).text;
    assert!(menus.contains("\"File\""), "{menus}");
    assert!(!menus.contains("\"Apple\""), "{menus}");
}

fn check_screenshot(fixture: &Fixture) {
    let window = fixture.window();
    let arguments = json!({"windowId": window["windowId"], "maxWidth": 8192});
    let picture = fixture.call("screenshot", arguments).picture.unwrap();
    let bytes = STANDARD.decode(picture.base64).unwrap();
    let picture = image::load_from_memory(&bytes).unwrap().into_luma8();

    assert_eq!(json!(picture.width()), window["bounds"]["width"]);
    assert_eq!(json!(picture.height()), window["bounds"]["height"]);
    let has_dark = picture.iter().any(|&shade| shade < 80);
    let has_light = picture.iter().any(|&shade| shade > 170);
    assert!(has_dark && has_light, "it shows no text");
}

fn check_moving_the_window(fixture: &Fixture) {
    let title = &fixture.window()["title"];
    let arguments = json!({"action": "move", "title": title, "x": 120, "y": 90});
    fixture.call("window", arguments);

    let bounds = &fixture.window()["bounds"];
    assert_eq!(bounds["x"], json!(120));
    assert_eq!(bounds["y"], json!(90));
}

fn check_refusals(fixture: &Fixture) {
    let switched = fixture.try_call("key", json!({"combo": SWITCH_APPS}));
    assert!(switched.unwrap_err().contains("leads out of the app"));

    fixture.broker.decide(Decision::Pause(true));
    let typed = fixture.try_call("type", json!({"text": "x"}));
    assert!(typed.unwrap_err().contains("paused"));
}
