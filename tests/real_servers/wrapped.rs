//! `run`, between the official SDK's client and the server that has every feature.

use serde_json::Value as Json;

use crate::scenes::home;

#[test]
fn every_feature_gives_the_same_answers_wrapped_as_bare() {
    let scene = home().file("~/tour.cjs", include_str!("tour.cjs")).ready();
    let tour = |wrapper: &[&str]| -> Json {
        let mut node = scene.command("node");
        node.arg(scene.path("~/tour.cjs"))
            .args(wrapper)
            .arg("mcp-server-everything");
        let output = node.output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        serde_json::from_slice(&output.stdout).unwrap()
    };
    let bare = tour(&[]);
    let wrapped = tour(&[env!("CARGO_BIN_EXE_mcptend"), "run", "--"]);

    for feature in [
        "roots/list",
        "sampling/createMessage",
        "elicitation/create",
        "update",
        "completion",
    ] {
        assert!(bare[feature].is_object(), "{feature}");
    }
    assert_eq!(bare["progress"].as_array().unwrap().len(), 3);
    for tool in bare["tools"]["tools"].as_array().unwrap() {
        let answer = &bare[tool["name"].as_str().unwrap()];
        assert!(
            !answer.is_string() && answer["isError"] != true,
            "{tool}: {answer}"
        );
    }
    for (feature, answer) in bare.as_object().unwrap() {
        assert_eq!(&wrapped[feature], answer, "{feature}");
    }
    assert!(
        !scene
            .path("~/.local/state/mcptend/incidents.jsonl")
            .exists()
    );
}
