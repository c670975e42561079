//! Prometheus's text format.

use std::collections::BTreeMap;

use crate::{Entry, Severity, Snapshot, State};

const STATES: [(State, &str); 5] = [
    (State::Broken, "broken"),
    (State::NeedsSignIn, "needs-sign-in"),
    (State::Slow, "slow"),
    (State::Fine, "fine"),
    (State::NotChecked, "not-checked"),
];

pub fn prometheus(snapshot: &Snapshot) -> String {
    let status = &snapshot.status;
    // A series may appear only once, so of entries with equal labels the first and worst is kept.
    let mut entries: BTreeMap<String, &Entry> = BTreeMap::new();
    for server in status.visible() {
        for entry in &server.entries {
            let project = entry.project.as_deref().unwrap_or("");
            let names = [
                ("server", &*server.name),
                ("agent", &entry.agent),
                ("file", &entry.path),
                ("project", project),
            ];
            entries.entry(labels(&names)).or_insert(entry);
        }
    }
    let mut errors: BTreeMap<String, f64> = BTreeMap::new();
    for fault in status
        .files
        .iter()
        .filter(|fault| fault.finding.severity == Severity::Error)
    {
        *errors
            .entry(labels(&[("agent", &fault.agent), ("file", &fault.path)]))
            .or_default() += 1.0;
    }
    let one = |value: Option<f64>| Vec::from_iter(value.map(|value| (String::new(), value)));
    let each = |value: fn(&Entry) -> Option<f64>| {
        Vec::from_iter(
            entries
                .iter()
                .filter_map(|(labels, entry)| Some((labels.clone(), value(entry)?))),
        )
    };
    let states = entries.iter().flat_map(|(labels, entry)| {
        STATES.map(|(state, id)| {
            (
                format!("{labels},state=\"{id}\""),
                f64::from(entry.outcome.state == state),
            )
        })
    });
    [
        (
            "monitor_running",
            "Whether the monitor runs.",
            one(Some(snapshot.is_monitored.into())),
        ),
        (
            "monitor_notices",
            "Troubles of the monitor itself.",
            one(Some(status.notices.len() as f64)),
        ),
        (
            "results_stale",
            "Whether the results are missing or old.",
            one(Some(snapshot.is_stale().into())),
        ),
        (
            "last_check_timestamp_seconds",
            "When the last round ended.",
            one(status.checked.map(|at| at.as_second() as f64)),
        ),
        (
            "check_interval_seconds",
            "The time between rounds, or 0 for none.",
            one(Some(status.interval_seconds as f64)),
        ),
        (
            "config_errors",
            "Errors in a config file as a whole.",
            errors.into_iter().collect(),
        ),
        (
            "server_state",
            "1 for the state that a server is in for an agent.",
            states.collect(),
        ),
        (
            "server_tools",
            "The tools that a server offers an agent.",
            each(|entry| Some(entry.outcome.tools.len() as f64)),
        ),
        (
            "server_start_seconds",
            "How long its last probe took.",
            each(|entry| entry.outcome.seconds),
        ),
    ]
    .map(|(name, help, samples)| gauge(name, help, &samples))
    .concat()
}

fn gauge(name: &str, help: &str, samples: &[(String, f64)]) -> String {
    let sample = |(labels, value): &(String, f64)| match labels.as_str() {
        "" => format!("mcptend_{name} {value}\n"),
        _ => format!("mcptend_{name}{{{labels}}} {value}\n"),
    };
    format!(
        "# HELP mcptend_{name} {help}\n# TYPE mcptend_{name} gauge\n{}",
        samples.iter().map(sample).collect::<String>()
    )
}

fn labels(pairs: &[(&str, &str)]) -> String {
    let label = |(name, value): &(&str, &str)| {
        format!(
            "{name}=\"{}\"",
            value.replace('\\', r"\\").replace('"', "\\\"")
        )
    };
    pairs
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(label)
        .collect::<Vec<_>>()
        .join(",")
}
