use std::path::Path;

use mcptend_testkit::Scene;

use crate::Mcptend;

#[test]
fn the_generated_pages_are_current() {
    let schema = format!("{:#}\n", mcptend_report::schema());
    for (name, text) in [
        ("agents.md", mcptend_report::agents_page()),
        ("rules.md", mcptend_report::rules_page()),
        ("report.schema.json", schema),
    ] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name);
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).is_ok_and(|page| page == text),
            "docs/{name} is out of date; run the tests with BLESS=1"
        );
    }
}

#[test]
fn explain_gives_a_rules_manual_or_the_nearest_id() {
    let scene = Scene::new().ready();
    scene.run("explain missing-mcpServers").exits(0).says("Why it matters").says("Cure");
    scene.run("explain unpined-package").exits(64).says("unpinned-package");
    scene.run("explain").says("variable-not-passed");
}
