//! Corners of the protocol that the real servers do not reach.

use mcptend_testkit::scene;

use crate::{ENTRY, Mcptend};

#[test]
fn every_revision_is_spoken() {
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let greeting = format!(
            "{{'protocolVersion': '{version}', 'capabilities': {{'tools': {{}}}}, 'serverInfo': {{'name': 'n', 'version': '1'}}}}"
        );
        let report = scene("gemini", ENTRY)
            .server(&format!("serve(results={{'initialize': {greeting}}})"))
            .doctor()
            .is_quiet();
        assert_eq!(report["probes"][0]["protocol"], version);
    }
    assert_eq!(
        scene("kiro", ENTRY)
            .server("serve(only='2026-07-28')")
            .doctor()
            .is_quiet()["probes"][0]["protocol"],
        "2026-07-28"
    );
}

#[test]
fn resources_and_prompts_are_counted_where_they_are_offered() {
    let lists = "{'resources/list': {'resources': [{}, {}]}, 'prompts/list': {'prompts': [{}]}}";
    let server = format!(
        "serve(capabilities={{'tools': {{}}, 'resources': {{}}, 'prompts': {{}}}}, results={lists})"
    );
    assert_eq!(
        scene("cursor", ENTRY).server(&server).doctor()["probes"][0]["message"],
        "initialize ok, 1 tool(s), 2 resource(s), 1 prompt(s)"
    );
}

#[test]
fn a_server_that_waits_for_its_roots_gets_them() {
    let ask = "lambda method: method == 'tools/list' and (send(id=1, method='roots/list'), print(input(), file=sys.stderr))";
    let report = scene("opencode", r#"{"type": "local", "command": ["<server>"]}"#)
        .server(&format!("serve(on={ask})"))
        .doctor()
        .is_quiet();
    assert!(
        report["probes"][0]["stderr_tail"][0]
            .as_str()
            .unwrap()
            .contains("/project")
    );
}

#[test]
fn a_server_that_quits_on_discovery_is_started_again() {
    let server =
        "count_start(); serve(on=lambda method: method == 'server/discover' and sys.exit(1))";
    assert_eq!(
        scene("claude-code", ENTRY)
            .server(server)
            .doctor()
            .is_quiet()
            .starts(),
        2
    );
}

#[test]
fn a_server_that_takes_over_ten_seconds_is_slow() {
    assert_eq!(
        scene("cursor", ENTRY)
            .server("time.sleep(10.1); serve()")
            .ready()
            .states("doctor"),
        ["slow"]
    );
}
