//! Scaled screens, on which toolkits count in other units than the screen's pixels.

use mcptend_testkit::eventually;
use serde_json::json;

use crate::agent::{Agent, Says};
use crate::desktop::{Desktop, QT_6};
use crate::fixtures::{canvas_in_picture, open_page};
use crate::person::{FULL, Person};

/// The point in a report that ends as in `… at 20,10`.
fn last_click(report: &str) -> Option<[f64; 2]> {
    let point = report.rsplit(" at ").next()?.split_whitespace().next()?;
    let (x, y) = point.split_once(',')?;
    Some([x.parse().ok()?, y.parse().ok()?])
}

/// Clicks the canvas by reference, by a point of the screen and by a pixel of a picture. `report`
/// gives the app's account of its last click, in its own units.
fn clicks_land(agent: &Agent, app: &str, scale: f64, report: impl Fn() -> String) {
    let lands_at = |x: i64, y: i64| {
        let is_near =
            |units: f64, pixels: i64| (units * scale - pixels as f64).abs() <= 2.0 * scale;
        eventually(
            || last_click(&report()),
            |click| click.is_some_and(|[across, down]| is_near(across, x) && is_near(down, y)),
        );
    };
    let canvas = agent.reference(app, "Canvas");
    let [left, top, width, height] = agent.place(app, "Canvas");
    agent.does("click", app, json!({"ref": canvas, "clicks": 2}));
    lands_at(width / 2, height / 2);
    agent.does("click", app, json!({"x": left + 20, "y": top + 10}));
    lands_at(20, 10);

    let (x, y) = canvas_in_picture(agent, app);
    agent.does(
        "computer",
        app,
        json!({"action": "left_click", "x": x + 60, "y": y + 30}),
    );
    lands_at(60, 30);
}

#[test]
fn gtk_3_at_twice_the_size() {
    let desktop = Desktop::start("");
    let _form = desktop.script_with("GDK_SCALE=2", "form.py", "form");
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "form", &[FULL]);
    clicks_land(&agent, "form", 2.0, || desktop.log("form"));

    // A context menu has no window to be measured against.
    agent.does(
        "click",
        "form",
        json!({"query": "Title", "button": "right"}),
    );
    agent.reference("form", "Insert Emoji");
    let hover = || {
        let (x, y) = agent.corner("form", "Insert Emoji");
        desktop.run(&format!(
            "xdotool mousemove {} {} mousemove_relative 5 5",
            x + 9,
            y + 9
        ));
        agent.does("find_element", "form", json!({"query": "Insert Emoji"}))
    };
    eventually(hover, |found| found.contains("(selected)"));
}

#[test]
#[ignore = "needs GTK 4"]
fn gtk_4_at_twice_the_size() {
    let desktop = Desktop::start("gir1.2-gtk-4.0");
    let _form = desktop.script_with("GDK_SCALE=2", "gtk4.py", "form");
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "form", &[FULL]);
    agent
        .does(
            "click",
            "form",
            json!({"ref": agent.reference("form", "Agree")}),
        )
        .says("real input");
    desktop.wait_for_log("form", "True");
    let (x, y) = agent.corner("form", "Agree");
    agent.does("click", "form", json!({"x": x + 9, "y": y + 9}));
    desktop.wait_for_log("form", "False");
}

#[test]
#[ignore = "needs Qt 6"]
fn qt_6_at_twice_the_size_and_at_an_odd_one() {
    let desktop = Desktop::start(QT_6);
    let agent = desktop.agent();
    for (app, scale) in [("twice", 2.0), ("odd", 1.1)] {
        let _form = desktop.script_with(&format!("QT_SCALE_FACTOR={scale}"), "qt6.py", app);
        Person(&desktop).grants(&agent, app, &[FULL]);
        clicks_land(&agent, app, scale, || desktop.log(app));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn chromium_at_twice_the_size() {
    let desktop = Desktop::start("chromium");
    let _browser = open_page(&desktop, "--force-device-scale-factor=2");
    let agent = desktop.agent();
    Person(&desktop).grants(&agent, "chromium", &[FULL]);
    clicks_land(&agent, "chromium", 2.0, || desktop.focus());
}
