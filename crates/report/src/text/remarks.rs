//! Advice and notes. They take a line each, under one heading for each rule.

use std::collections::{BTreeMap, BTreeSet};

use mcptend_diagnose::Rule;
use mcptend_model::{Finding, Kind, RuleId, Severity};

use super::finding::place;
use super::style::{BOLD, DIM, paint};
use crate::model::Report;

pub(super) fn remarks(report: &Report) -> String {
    let hidden_rows = report.servers.iter().filter(|row| row.hidden);
    let hidden: BTreeSet<usize> = hidden_rows.flat_map(|row| &row.findings).copied().collect();
    let mut by_rule: BTreeMap<(Severity, &RuleId), Vec<&Finding>> = BTreeMap::new();
    for (index, finding) in report.findings.iter().enumerate() {
        if finding.is_problem() || hidden.contains(&index) || finding.code.repeats_server_line() {
            continue;
        }
        let key = (finding.severity, &finding.code);
        by_rule.entry(key).or_default().push(finding);
    }
    by_rule.values().map(|findings| block(findings)).collect()
}

/// `findings` share their rule and their severity.
fn block(findings: &[&Finding]) -> String {
    let first = findings[0];
    let is_advice = first.severity == Severity::Warning && first.kind == Kind::Advice;
    let word = if is_advice { "advice" } else { "note" };
    let title = paint(BOLD, format!("{word}[{}]", first.code));
    let mut text = format!("{title}: {}\n", shared_hint(findings));
    // Several agents may read one file, and so have the same line.
    let mut printed = BTreeSet::new();
    for finding in findings {
        let line = line(finding);
        if printed.insert(line.clone()) {
            text += &line;
        }
    }
    text
}

/// A hint may name one server's variable or package. If the hints differ, the rule's general cure stands over them all.
fn shared_hint<'a>(findings: &[&'a Finding]) -> &'a str {
    let first = findings[0];
    if let Some(hint) = &first.hint
        && findings.iter().all(|other| other.hint == first.hint)
    {
        return hint;
    }
    Rule::named(first.code.as_str()).map_or("", |rule| rule.cure)
}

fn line(finding: &Finding) -> String {
    let place = paint(DIM, format!("({})", place(finding)));
    match &finding.server {
        Some(server) => format!("  · {server}: {} {place}\n", finding.message),
        None => format!("  · {} {place}\n", finding.message),
    }
}
