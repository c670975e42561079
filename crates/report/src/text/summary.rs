//! The last line of a report: the counts, and what to do next.

use std::collections::BTreeMap;

use mcptend_diagnose::Severity;

use super::standing::{Server, Standing};
use super::{BOLD, Layout, count, paint};
use crate::Report;

pub fn summary(report: &Report, layout: Layout) -> String {
    let hidden: Vec<&str> = report
        .servers
        .iter()
        .filter(|row| row.hidden && !layout.shows_all)
        .map(|row| &*row.name)
        .collect();
    let sentences = [
        Some(paint(BOLD, counts(report).join(", ") + ".")),
        repairs(report),
        (report.probes.is_none() && !report.servers.is_empty())
            .then(|| "Nothing was started; `mcptend doctor` does that.".into()),
        (!hidden.is_empty()).then(|| format!("Hidden: {}.", hidden.join(", "))),
        (report.ignored > 0).then(|| {
            format!(
                "{} ignored by .mcptend.toml.",
                count(report.ignored, "finding")
            )
        }),
    ];
    Vec::from_iter(sentences.into_iter().flatten()).join(" ") + "\n"
}

/// What `mcptend fix` would do, if anything.
fn repairs(report: &Report) -> Option<String> {
    let fixes = report
        .findings
        .iter()
        .filter_map(|finding| finding.fix.as_ref());
    let offered = fixes.clone().filter(|fix| fix.is_offered).count();
    let automatic = fixes.filter(|fix| fix.automatic).count();
    match (automatic, offered - automatic) {
        (0, 0) => None,
        (_, 0) => Some(format!("`mcptend fix` repairs {automatic}.")),
        (0, for_review) => Some(format!(
            "`mcptend fix` offers {} for review.",
            count(for_review, "edit")
        )),
        (_, for_review) => Some(format!(
            "`mcptend fix` repairs {automatic}, and offers {for_review} more for review."
        )),
    }
}

fn counts(report: &Report) -> Vec<String> {
    let (mut standings, mut passed_over) = (BTreeMap::<Standing, usize>::new(), 0);
    for server in report.servers.iter().map(|row| Server::new(row, report)) {
        if report.probes.is_some() && server.probes.is_empty() {
            passed_over += server
                .problems
                .iter()
                .filter(|problem| problem.severity == Severity::Error)
                .count();
        } else {
            *standings.entry(server.worst()).or_default() += 1;
        }
    }
    let mut parts: Vec<String> = standings
        .into_iter()
        .map(|(standing, number)| standing.count(number))
        .collect();
    parts.extend(parts.is_empty().then(|| count(0, "server")));
    for (severity, thing) in [
        (Severity::Error, "file error"),
        (Severity::Warning, "file warning"),
    ] {
        let of_files = report
            .findings
            .iter()
            .filter(|finding| finding.server.is_none() && finding.is_problem());
        let number = of_files
            .filter(|finding| finding.severity == severity)
            .count();
        parts.extend((number > 0).then(|| count(number, thing)));
    }
    parts.extend(
        (passed_over > 0).then(|| count(passed_over, "error") + " in other servers' entries"),
    );
    parts
}
