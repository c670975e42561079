//! The last line of a report: the counts, and what to do next.

use mcptend_model::words::count;
use mcptend_model::{Confidence, Severity, count_each};

use super::health::RowDetails;
use super::style::{BOLD, Layout, paint};
use crate::model::Report;

pub fn summary(report: &Report, layout: Layout) -> String {
    let mut sentences = vec![paint(BOLD, counts(report).join(", ") + ".")];
    sentences.extend(repairs(report));
    if report.probes.is_none() && !report.servers.is_empty() {
        sentences.push("Nothing was started; `mcptend doctor` does that.".into());
    }
    let hidden_rows = report.servers.iter().filter(|row| row.hidden);
    let hidden: Vec<&str> = hidden_rows.map(|row| &*row.name).collect();
    if !hidden.is_empty() && !layout.shows_all {
        sentences.push(format!("Hidden: {}.", hidden.join(", ")));
    }
    if report.ignored > 0 {
        let ignored = count(report.ignored, "finding");
        sentences.push(format!("{ignored} ignored by .mcptend.toml."));
    }
    sentences.join(" ") + "\n"
}

/// What `mcptend fix` would do, if anything.
fn repairs(report: &Report) -> Option<String> {
    let mut sure = 0;
    let mut unsure = 0;
    let mut for_review = 0;
    for finding in &report.findings {
        match &finding.fix {
            Some(fix) if fix.automatic && finding.confidence == Confidence::Certain => sure += 1,
            Some(fix) if fix.automatic => unsure += 1,
            Some(fix) if fix.is_offered => for_review += 1,
            _ => {}
        }
    }
    let mut parts = Vec::new();
    if sure > 0 {
        parts.push(format!("repairs {sure}"));
    }
    if unsure > 0 {
        parts.push(format!("tries {}", count(unsure, "unproven edit")));
    }
    match for_review {
        0 => {}
        _ if parts.is_empty() => {
            parts.push(format!("offers {} for review", count(for_review, "edit")))
        }
        _ => parts.push(format!("offers {for_review} more for review")),
    }
    (!parts.is_empty()).then(|| format!("`mcptend fix` {}.", parts.join(", and ")))
}

fn counts(report: &Report) -> Vec<String> {
    let mut healths = Vec::new();
    // `--server` keeps the others from being probed, but an error in their entries still fails the run.
    let mut errors_of_others = 0;
    for row in &report.servers {
        let server = RowDetails::new(row, report);
        if report.probes.is_some() && server.probes.is_empty() {
            let problems = server.problems.iter();
            errors_of_others += problems
                .filter(|problem| problem.severity == Severity::Error)
                .count();
        } else {
            healths.push(server.worst_health());
        }
    }

    let mut parts = Vec::new();
    if healths.is_empty() {
        parts.push(count(0, "server"));
    }
    for (health, number) in count_each(healths.into_iter()) {
        parts.push(health.counted(number));
    }
    for (severity, thing) in [
        (Severity::Error, "file error"),
        (Severity::Warning, "file warning"),
    ] {
        let problems = report.file_problems();
        let number = problems
            .filter(|problem| problem.severity == severity)
            .count();
        if number > 0 {
            parts.push(count(number, thing));
        }
    }
    if errors_of_others > 0 {
        parts.push(count(errors_of_others, "error") + " in other servers' entries");
    }
    parts
}
