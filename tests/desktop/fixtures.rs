//! The apps and values that several groups of tests start from.

use mcptend_testkit::Background;
use serde_json::json;

use crate::agent::{Agent, Says};
use crate::desktop::{Desktop, apps_folder};
use crate::person::{FULL, Person};

/// It has more characters that are in no layout than a keyboard has spare keys.
pub const NOTE: &str = "Héllo wörld — 日本語 🙂 Ωμέγα абвгдежзийклмнопрстуфхцчшщъыьэюя";

/// The colour of the element "Canvas" in the test apps.
pub const CANVAS: [u8; 3] = [0x20, 0x60, 0xc0];

/// Starts the app `form` at 100,100 under full control, and the app `user` with the focus.
pub fn granted_form(desktop: &Desktop) -> (Agent, [Background; 2]) {
    let apps = [
        desktop.script("form.py", "form", ""),
        desktop.script("bare.py", "user", ""),
    ];
    let agent = desktop.agent();
    Person(desktop).grants(&agent, "form", &[FULL]);
    let to_corner = json!({"action": "move", "x": 100, "y": 100});
    agent
        .does("window", "form", to_corner)
        .says("open at 100,100");
    desktop.wait_for_focus("user");
    (agent, apps)
}

/// Starts Chromium with `apps/page.html`, and waits for its window.
pub fn open_page(desktop: &Desktop, options: &str) -> Background {
    let quiet = "--no-sandbox --no-first-run --disable-gpu --disable-background-networking \
        --password-store=basic";
    let page = apps_folder().join("page.html");
    let command = format!(
        "chromium {quiet} {options} --user-data-dir=<home>/browser file://{}",
        page.display()
    );
    desktop.open(&command, "Order")
}

/// The left and top of the canvas in the picture that the `computer` tool takes.
pub fn canvas_in_picture(agent: &Agent, app: &str) -> (u32, u32) {
    let picture = agent
        .call("computer", app, json!({"action": "screenshot"}))
        .picture();
    let (left, top, _) = picture
        .enumerate_pixels()
        .find(|(_, _, pixel)| pixel.0 == CANVAS)
        .unwrap();
    (left, top)
}
