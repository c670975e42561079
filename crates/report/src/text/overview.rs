//! Problems first, then a line for each other server, then advice and a summary.

use std::collections::{BTreeMap, BTreeSet};

use mcptend_diagnose::{Kind, Severity};
use mcptend_redact::Clean;
use unicode_width::UnicodeWidthStr;

use super::finding::place;
use super::{AMBER, BOLD, DIM, agent_names, count, finding, padded, paint, shape};
use crate::{Finding, Probe, Report, Row, State};

const WIDEST_NAME: usize = 28;

#[derive(Clone, Copy)]
pub struct Layout {
    pub width: usize,
    /// Every tool's name and every hidden server, rather than what fits on a line.
    pub shows_all: bool,
}

pub fn overview(report: &Report, layout: Layout) -> String {
    if !report.looked_in.is_empty() {
        let places: String = report.looked_in.iter().map(|place| format!("  {place}\n")).collect();
        return format!(
            "No MCP config was found. mcptend looked in:\n{places}\nTo check another file, name it: mcptend doctor path/to/mcp.json\n"
        );
    }
    let mut blocks = Vec::new();
    let mut of_files: BTreeMap<&Clean, Vec<&Finding>> = BTreeMap::new();
    for finding in report.findings.iter().filter(|finding| finding.server.is_none() && finding.is_problem()) {
        of_files.entry(&finding.short_path).or_default().push(finding);
    }
    for (path, problems) in of_files {
        let agents = agent_names(problems.iter().filter_map(|finding| finding.label.as_ref()));
        blocks.push(format!("{} {}   {agents}\n{}", worst_shape(&problems), paint(BOLD, path), findings(&problems)));
    }
    let rows: Vec<&Row> = report.servers.iter().filter(|row| !row.hidden || layout.shows_all).collect();
    let name_width = rows.iter().map(|row| row.name.width()).max().unwrap_or(0).min(WIDEST_NAME);
    let mut lines = String::new();
    for row in rows {
        let probes: Vec<&Probe> = row.probes.iter().filter_map(|&index| report.probes.as_ref()?.get(index)).collect();
        let problems: Vec<&Finding> =
            row.findings.iter().map(|&index| &report.findings[index]).filter(|finding| finding.is_problem()).collect();
        let shape = match row.state {
            Some(state) => shape(state),
            None if problems.is_empty() => paint(DIM, "·"),
            None => worst_shape(&problems),
        };
        let name = paint(BOLD, padded(&row.name, name_width));
        if problems.is_empty() {
            lines += &format!(
                "{shape} {name}  {}",
                quiet_row(row, &probes, layout, layout.width.saturating_sub(name_width + 4))
            );
        } else {
            blocks.push(format!("{shape} {name}  {}\n{}", standing(row, &probes), findings(&problems)));
        }
    }
    blocks.extend([lines, remarks(report), summary(report, layout)]);
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

fn worst_shape(problems: &[&Finding]) -> String {
    if problems.iter().any(|finding| finding.severity == Severity::Error) {
        shape(State::Broken)
    } else {
        paint(AMBER, "○")
    }
}

fn findings(all: &[&Finding]) -> String {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    for &one in all {
        match groups
            .iter_mut()
            .find(|group| (group[0].code, &group[0].message, &group[0].hint) == (one.code, &one.message, &one.hint))
        {
            Some(group) => group.push(one),
            None => groups.push(vec![one]),
        }
    }
    groups.iter().map(|group| finding(group[0], &group[1..])).collect()
}

/// As in "broken in Codex · fine in Cursor".
fn standing(row: &Row, probes: &[&Probe]) -> String {
    let mut agents: BTreeMap<State, Vec<&Clean>> = BTreeMap::new();
    probes.iter().for_each(|probe| agents.entry(probe.state).or_default().push(&probe.server.label));
    let parts: Vec<String> =
        agents.into_iter().map(|(state, agents)| format!("{} in {}", state.label(), agent_names(agents))).collect();
    if parts.is_empty() { agent_names(row.entries.iter().map(|entry| &entry.label)) } else { parts.join(" · ") }
}

fn quiet_row(row: &Row, probes: &[&Probe], layout: Layout, room: usize) -> String {
    let Some(worst) = probes.iter().min_by_key(|probe| probe.state) else { return standing(row, probes) + "\n" };
    if !matches!(worst.state, State::Fine | State::Slow) {
        let reason = if worst.state == State::NeedsSignIn {
            worst.hint.as_ref().unwrap_or(&worst.message)
        } else {
            &worst.message
        };
        let hint = worst
            .hint
            .as_ref()
            .filter(|_| worst.state == State::NotChecked)
            .map_or(String::new(), |hint| format!("; {hint}"));
        return format!("{}: {}\n", standing(row, probes), paint(DIM, format!("{reason}{hint}")));
    }
    let agents = if probes.iter().all(|probe| probe.state == State::Fine) {
        agent_names(row.entries.iter().map(|entry| &entry.label))
    } else {
        standing(row, probes)
    };
    let facts = format!("{} · {:.1} s · {agents}", count(worst.tools.len(), "tool"), worst.seconds.unwrap_or_default());
    let tools = Clean::plain(&worst.tools.join(", "));
    match room.checked_sub(facts.width() + 16) {
        _ if tools.is_empty() => facts + "\n",
        _ if layout.shows_all => format!("{facts}\n    {}\n", paint(DIM, tools)),
        Some(spare) => format!("{facts}  {}\n", paint(DIM, tools.shortened(spare + 13))),
        None => facts + "\n",
    }
}

/// Advice and notes take a line each, under one heading for each rule.
fn remarks(report: &Report) -> String {
    let hidden: Vec<usize> =
        report.servers.iter().filter(|row| row.hidden).flat_map(|row| row.findings.iter().copied()).collect();
    let is_shown = |(index, finding): &(usize, &Finding)| {
        !finding.is_problem() && !hidden.contains(index) && !["remote-server", "sign-in-needed"].contains(&finding.code)
    };
    let mut by_rule: BTreeMap<(Severity, &str), Vec<&Finding>> = BTreeMap::new();
    report
        .findings
        .iter()
        .enumerate()
        .filter(is_shown)
        .for_each(|(_, finding)| by_rule.entry((finding.severity, finding.code)).or_default().push(finding));
    let block = |((severity, code), findings): ((Severity, &str), Vec<&Finding>)| {
        let word = if severity == Severity::Warning && findings[0].kind == Kind::Advice { "advice" } else { "note" };
        let line = |finding: &&Finding| {
            format!(
                "  · {}{} {}\n",
                finding.server.as_ref().map_or(String::new(), |name| format!("{name}: ")),
                finding.message,
                paint(DIM, place(finding))
            )
        };
        let mut lines = Vec::from_iter(findings.iter().map(line));
        // Several agents may read one file.
        let mut said = BTreeSet::new();
        lines.retain(|line| said.insert(line.clone()));
        format!(
            "{}: {}\n{}",
            paint(BOLD, format!("{word}[{code}]")),
            findings[0].hint.as_deref().unwrap_or(""),
            lines.concat()
        )
    };
    by_rule.into_iter().map(block).collect()
}

fn summary(report: &Report, layout: Layout) -> String {
    let graded = |severity: Severity| report.findings.iter().filter(|finding| finding.severity == severity).count();
    let mut states: BTreeMap<State, usize> = BTreeMap::new();
    report.servers.iter().filter_map(|row| row.state).for_each(|state| *states.entry(state).or_default() += 1);
    let mut parts: Vec<String> =
        states.into_iter().map(|(state, number)| format!("{number} {}", state.label())).collect();
    let errors_in_files = report
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error && finding.server.is_none())
        .count();
    if parts.is_empty() {
        parts.push(format!(
            "{} in {}: {}",
            count(report.servers.len(), "server"),
            count(report.configs.len(), "file"),
            count(graded(Severity::Error), "error")
        ));
        parts.push(count(graded(Severity::Warning), "warning"));
    } else {
        let unstarted = report.servers.iter().filter(|row| row.state.is_none()).flat_map(|row| &row.findings);
        let elsewhere = unstarted.filter(|&&index| report.findings[index].severity == Severity::Error).count();
        parts.extend((errors_in_files > 0).then(|| count(errors_in_files, "file error")));
        parts.extend((elsewhere > 0).then(|| count(elsewhere, "error") + " in other servers' entries"));
    }
    let hidden: Vec<&str> =
        report.servers.iter().filter(|row| row.hidden && !layout.shows_all).map(|row| &*row.name).collect();
    let repairs =
        report.findings.iter().filter(|finding| finding.fix.as_ref().is_some_and(|fix| fix.automatic)).count();
    let mut tokens: BTreeMap<&Clean, usize> = BTreeMap::new();
    for probe in report.probes.iter().flatten().filter(|probe| probe.ok && probe.tokens > 0) {
        *tokens.entry(&probe.server.label).or_default() += probe.tokens;
    }
    let costs: Vec<String> = tokens.iter().map(|(agent, tokens)| format!("{tokens} in {agent}")).collect();
    let sentences = [
        Some(paint(BOLD, parts.join(", ") + ".")),
        (repairs > 0).then(|| format!("`mcptend fix` repairs {repairs}.")),
        (report.probes.is_none() && !report.servers.is_empty())
            .then(|| "Nothing was started; `mcptend doctor` does that.".into()),
        (!hidden.is_empty()).then(|| format!("Hidden: {}.", hidden.join(", "))),
        (report.ignored > 0).then(|| format!("{} ignored by .mcptend.toml.", count(report.ignored, "finding"))),
    ];
    let cost = if costs.is_empty() {
        String::new()
    } else {
        paint(DIM, format!("Tokens that the tools take, roughly: {}", costs.join(", "))) + "\n"
    };
    cost + &sentences.into_iter().flatten().collect::<Vec<_>>().join(" ") + "\n"
}
