//! The back end of macOS or Windows against the system's own text editor. It needs a desktop session, and on macOS the
//! Accessibility and Screen Recording permissions for the program that starts it.
//!
//! Type-checked, not run.
#![cfg(any(target_os = "macos", windows))]

mod stage;

use base64::Engine;
use mcptend_desktop::view::Decision;
use serde_json::json;

use self::stage::{Stage, eventually};

const NOTE: &str = "Héllo wörld 日本語 🙂";
const SWITCH_APPS: &str = if cfg!(windows) { "alt+tab" } else { "cmd+tab" };

#[test]
#[ignore = "takes the focus of a real desktop"]
fn what_is_typed_into_the_editor_reaches_its_file() {
    let stage = Stage::open("Old tëxt");
    let call = |tool, arguments| {
        stage
            .call(tool, arguments)
            .unwrap_or_else(|why| panic!("{tool}: {why}"))
    };

    call("list_windows", json!({}));
    assert_eq!(stage.prompts(), 0, "a window's title needs no grant");
    let found = call(
        "wait_for",
        json!({"query": "Old tëxt", "role": "text field", "timeout": 30}),
    )
    .text;
    assert_eq!(stage.prompts(), 1);
    let field = found.split(['[', ']']).nth(1).unwrap();

    call("type", json!({"ref": field, "text": "Set by reference"}));
    assert!(
        call("read_ui", json!({}))
            .text
            .contains("= \"Set by reference\"")
    );
    call("click", json!({"ref": field}));
    call("key", json!({"combo": "cmd+a"}));
    call("type", json!({"text": NOTE}));
    call("key", json!({"combo": "cmd+s"}));
    eventually("the note is saved", || {
        (stage.saved() == NOTE).then_some(())
    });

    let menus = call("menu", json!({})).text;
    assert!(
        menus.contains("\"File\"") && !menus.contains("\"Apple\""),
        "{menus}"
    );

    let window = stage.window();
    let picture = call(
        "screenshot",
        json!({"windowId": window["windowId"], "maxWidth": 8192}),
    )
    .picture
    .unwrap();
    let bytes = base64::engine::general_purpose::STANDARD
        .decode(picture.base64)
        .unwrap();
    let picture = image::load_from_memory(&bytes).unwrap().into_luma8();
    assert_eq!(
        json!(picture.dimensions()),
        json!([window["bounds"]["width"], window["bounds"]["height"]])
    );
    assert!(
        picture.iter().any(|&shade| shade < 80) && picture.iter().any(|&shade| shade > 170),
        "it shows no text"
    );

    call(
        "window",
        json!({"action": "move", "title": window["title"], "x": 120, "y": 90}),
    );
    assert_eq!(
        json!([stage.window()["bounds"]["x"], stage.window()["bounds"]["y"]]),
        json!([120, 90])
    );

    assert!(
        stage
            .call("key", json!({"combo": SWITCH_APPS}))
            .unwrap_err()
            .contains("leads out of the app")
    );
    stage.broker.decide(Decision::Pause(true));
    assert!(
        stage
            .call("type", json!({"text": "x"}))
            .unwrap_err()
            .contains("paused")
    );
}
