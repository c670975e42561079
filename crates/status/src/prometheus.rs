//! Prometheus's text format.

use std::collections::BTreeMap;

use mcptend_model::{Entry, Severity, State, Status};

use crate::snapshot::Snapshot;

const STATES: [(State, &str); 5] = [
    (State::Broken, "broken"),
    (State::NeedsSignIn, "needs-sign-in"),
    (State::Slow, "slow"),
    (State::Fine, "fine"),
    (State::NotChecked, "not-checked"),
];

/// A value, with its labels as they stand between the braces.
type Sample = (String, f64);

pub fn prometheus(snapshot: &Snapshot) -> String {
    monitor_gauges(snapshot) + &server_gauges(&snapshot.status)
}

fn monitor_gauges(snapshot: &Snapshot) -> String {
    let status = &snapshot.status;
    let last_check = status.checked.map(|at| at.as_second() as f64);
    let gauges = [
        (
            "monitor_running",
            "Whether the monitor runs.",
            Some(snapshot.is_monitored.into()),
        ),
        (
            "monitor_notices",
            "Troubles of the monitor itself.",
            Some(status.notices.len() as f64),
        ),
        (
            "results_stale",
            "Whether the results are missing or old.",
            Some(snapshot.is_stale().into()),
        ),
        (
            "last_check_timestamp_seconds",
            "When the last round ended.",
            last_check,
        ),
        (
            "check_interval_seconds",
            "The time between rounds, or 0 for none.",
            Some(status.interval_seconds as f64),
        ),
    ];
    let mut text = String::new();
    for (name, help, value) in gauges {
        text += &gauge(name, help, value.map(|value| (String::new(), value)));
    }
    text
}

fn server_gauges(status: &Status) -> String {
    let mut states = Vec::new();
    let mut tools = Vec::new();
    let mut start_times = Vec::new();
    for (labels, entry) in entries_by_labels(status) {
        let outcome = &entry.outcome;
        for (state, id) in STATES {
            states.push((
                format!("{labels},state=\"{id}\""),
                f64::from(outcome.state == state),
            ));
        }
        tools.push((labels.clone(), outcome.tools.len() as f64));
        if let Some(seconds) = outcome.seconds {
            start_times.push((labels, seconds));
        }
    }
    [
        gauge(
            "config_errors",
            "Errors in a config file as a whole.",
            errors_by_labels(status),
        ),
        gauge(
            "server_state",
            "1 for the state that a server is in for an agent.",
            states,
        ),
        gauge(
            "server_tools",
            "The tools that a server offers an agent.",
            tools,
        ),
        gauge(
            "server_start_seconds",
            "How long its last probe took.",
            start_times,
        ),
    ]
    .concat()
}

/// A series may appear only once, so of entries with equal labels the first and worst is kept.
fn entries_by_labels(status: &Status) -> BTreeMap<String, &Entry> {
    let mut entries = BTreeMap::new();
    for server in status.visible() {
        for entry in &server.entries {
            let labels = labels(&[
                ("server", &server.name),
                ("agent", &entry.agent),
                ("file", &entry.path),
                ("project", entry.project.as_deref().unwrap_or("")),
            ]);
            entries.entry(labels).or_insert(entry);
        }
    }
    entries
}

fn errors_by_labels(status: &Status) -> BTreeMap<String, f64> {
    let mut errors = BTreeMap::new();
    for fault in &status.files {
        if fault.finding.severity == Severity::Error {
            let labels = labels(&[("agent", &fault.agent), ("file", &fault.path)]);
            *errors.entry(labels).or_default() += 1.0;
        }
    }
    errors
}

fn gauge(name: &str, help: &str, samples: impl IntoIterator<Item = Sample>) -> String {
    let mut text = format!("# HELP mcptend_{name} {help}\n# TYPE mcptend_{name} gauge\n");
    for (labels, value) in samples {
        if labels.is_empty() {
            text += &format!("mcptend_{name} {value}\n");
        } else {
            text += &format!("mcptend_{name}{{{labels}}} {value}\n");
        }
    }
    text
}

/// A label with an empty value is left out.
fn labels(pairs: &[(&str, &str)]) -> String {
    let mut labels = Vec::new();
    for (name, value) in pairs {
        if !value.is_empty() {
            let escaped = value.replace('\\', r"\\").replace('"', "\\\"");
            labels.push(format!("{name}=\"{escaped}\""));
        }
    }
    labels.join(",")
}
