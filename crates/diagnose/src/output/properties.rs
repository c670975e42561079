//! Harmless lines never change the cause, and no output makes the reader panic.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::{Ending, ServerError};
use crate::testing::explanations;

const CORPUS: &str = include_str!("../../../../tests/corpus/working/reported-local.toml");

/// Each is what some rule would take for a cause.
const NOTICES: [&str; 7] = [
    "LOG_LEVEL not set, defaulting to info",
    "cache dir /var/notes does not exist, creating it",
    "metrics: connect ECONNREFUSED 127.0.0.1:9090",
    "No module named 'uvloop'",
    "permission denied on /etc/notes.toml",
    "unknown option --zone is kept for later",
    "NOTES_KEY is 401 days old",
];
const LOGGERS: [&str; 7] = [
    "INFO {}",
    "[debug] {}",
    "WARNING:notes:{}",
    "2026-01-02 10:00:00,123 - notes - INFO - {}",
    "2026-01-02T10:00:00Z  WARN notes::main: {}",
    r#"time=2026-01-02T10:00:00Z level=INFO msg="{}""#,
    r#"{"level":30,"msg":"{}"}"#,
];

/// What the scripted servers of the corpus print before they quit.
static OUTPUTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut outputs = Vec::new();
    for case in CORPUS.parse::<toml::Table>().unwrap().values() {
        let text = |key| case.get(key).and_then(toml::Value::as_str);
        let written = text("server").and_then(|code| code.split_once("sys.stderr.write(r\"\"\""));
        let written = written.and_then(|(_, rest)| rest.split("\"\"\"").next());
        outputs.extend(text("stderr").or(written).map(str::to_owned));
    }
    outputs.retain(|output| ServerError::find(output, Ending::Stopped).is_some());
    assert!(outputs.len() > 20);
    outputs
});

fn notice() -> impl Strategy<Value = String> {
    (select(&LOGGERS[..]), select(&NOTICES[..]))
        .prop_map(|(logger, text)| logger.replace("{}", text))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn harmless_lines_change_no_cause(
        output in select(OUTPUTS.clone()),
        notices in prop::collection::vec((notice(), any::<Index>()), 1..5),
    ) {
        let mut lines: Vec<&str> = output.lines().collect();
        for (notice, place) in &notices {
            // Before and after the output, and in the middle of any stack trace.
            let is_frame = |at: &usize| lines[*at].trim_start().starts_with("at ") || lines[*at].starts_with("  File ");
            let mut places: Vec<usize> = (0..lines.len()).filter(is_frame).collect();
            places.extend([0, lines.len()]);
            lines.insert(*place.get(&places), notice);
        }
        prop_assert_eq!(explanations(&lines.join("\n")), explanations(&output));
    }

    #[test]
    fn any_mix_of_lines_is_read(picks in prop::collection::vec((any::<Index>(), "\\PC{0,3}"), 0..30)) {
        let lines: Vec<&str> = OUTPUTS.iter().flat_map(|output| output.lines()).collect();
        let output: String = picks.iter().map(|(pick, odd)| format!("{odd}{}\n", pick.get(&lines))).collect();
        let found = explanations(&output);
        prop_assert_eq!(found.last().unwrap().0, "probe-failed");
    }
}
