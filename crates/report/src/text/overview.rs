//! Problems first, then a line for each other server, then advice and a summary.

use std::collections::{BTreeMap, BTreeSet};

use mcptend_diagnose::{Kind, Rule, Severity};
use mcptend_redact::Clean;
use unicode_width::UnicodeWidthStr;

use super::finding::place;
use super::standing::{Server, Standing};
use super::{BOLD, DIM, agent_names, count, finding, padded, paint, summary, widest};
use crate::{Finding, Report, Row, State};

pub const WIDEST_NAME: usize = 28;
/// With less room than this, a line names no tools.
const SHORTEST_TOOL_LIST: usize = 13;

#[derive(Clone, Copy)]
pub struct Layout {
    pub width: usize,
    /// Every tool's name and every hidden server, rather than what fits on a line.
    pub shows_all: bool,
}

pub fn overview(report: &Report, layout: Layout) -> String {
    if !report.looked_in.is_empty() {
        let places: String = report
            .looked_in
            .iter()
            .map(|place| format!("  {place}\n"))
            .collect();
        return format!(
            "No MCP config was found. mcptend looked in:\n{places}\nTo check another file, name it: mcptend doctor path/to/mcp.json\n"
        );
    }
    let mut blocks = Vec::new();
    let mut of_files: BTreeMap<&Clean, Vec<&Finding>> = BTreeMap::new();
    for finding in report
        .findings
        .iter()
        .filter(|finding| finding.server.is_none() && finding.is_problem())
    {
        of_files
            .entry(&finding.short_path)
            .or_default()
            .push(finding);
    }
    for (path, problems) in of_files {
        let agents = agent_names(problems.iter().filter_map(|finding| finding.label.as_ref()));
        let shape = Standing::of(problems.iter().copied())
            .unwrap_or(Standing::NoFault)
            .shape();
        blocks.push(format!(
            "{shape} {}  {agents}\n{}",
            paint(BOLD, path),
            findings(&problems)
        ));
    }
    let rows: Vec<&Row> = report
        .servers
        .iter()
        .filter(|row| !row.hidden || layout.shows_all)
        .collect();
    let name_width = widest(rows.iter().map(|row| &row.name)).min(WIDEST_NAME);
    let mut lines = String::new();
    for server in rows.into_iter().map(|row| Server::new(row, report)) {
        let name = padded(&server.row.name, name_width);
        let lead = format!("{} {}", server.worst().shape(), paint(BOLD, &name));
        if server.problems.is_empty() {
            lines += &format!(
                "{lead}  {}\n",
                brief(
                    &server,
                    layout,
                    layout.width.saturating_sub(name.width() + 4)
                )
            );
        } else {
            blocks.push(format!(
                "{lead}  {}\n{}",
                server.standings(),
                findings(&server.problems)
            ));
        }
    }
    blocks.extend([
        lines,
        remarks(report),
        scanned_files(report) + &costs(report) + &summary(report, layout),
    ]);
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

fn findings(all: &[&Finding]) -> String {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    for &one in all {
        match groups.iter_mut().find(|group| {
            (group[0].code, &group[0].message, &group[0].hint)
                == (one.code, &one.message, &one.hint)
        }) {
            Some(group) => group.push(one),
            None => groups.push(vec![one]),
        }
    }
    groups
        .iter()
        .map(|group| finding(group[0], &group[1..]))
        .collect()
}

/// What follows the name of a server with no problem.
fn brief(server: &Server<'_>, layout: Layout, room: usize) -> String {
    let standings = server.standings();
    let Some(worst) = server.probes.iter().min_by_key(|probe| probe.state) else {
        return standings;
    };
    let reason = match (worst.state, &worst.hint) {
        (State::Fine | State::Slow, _) => None,
        (State::NeedsSignIn, Some(hint)) => Some(hint.to_string()),
        (State::NotChecked, Some(hint)) => Some(format!("{}; {hint}", worst.message)),
        _ => Some(worst.message.to_string()),
    };
    if let Some(reason) = reason {
        return format!("{standings}: {}", paint(DIM, reason));
    }
    let facts = format!(
        "{} · {:.1} s · {standings}",
        count(worst.tools.len(), "tool"),
        worst.seconds.unwrap_or_default()
    );
    let tools = Clean::plain(&worst.tools.join(", "));
    match room.saturating_sub(facts.width() + "  …".width()) {
        _ if tools.is_empty() => facts,
        _ if layout.shows_all => format!("{facts}\n    {}", paint(DIM, tools)),
        spare @ SHORTEST_TOOL_LIST.. => format!("{facts}  {}", paint(DIM, tools.shortened(spare))),
        _ => facts,
    }
}

/// Advice and notes take a line each, under one heading for each rule.
fn remarks(report: &Report) -> String {
    let hidden: Vec<usize> = report
        .servers
        .iter()
        .filter(|row| row.hidden)
        .flat_map(|row| row.findings.iter().copied())
        .collect();
    let is_shown = |(index, finding): &(usize, &Finding)| {
        !finding.is_problem()
            && !hidden.contains(index)
            && !["remote-server", "sign-in-needed"].contains(&finding.code)
    };
    let mut by_rule: BTreeMap<(Severity, &str), Vec<&Finding>> = BTreeMap::new();
    report
        .findings
        .iter()
        .enumerate()
        .filter(is_shown)
        .for_each(|(_, finding)| {
            by_rule
                .entry((finding.severity, finding.code))
                .or_default()
                .push(finding)
        });
    let block = |((severity, code), findings): ((Severity, &str), Vec<&Finding>)| {
        let word = if severity == Severity::Warning && findings[0].kind == Kind::Advice {
            "advice"
        } else {
            "note"
        };
        let line = |finding: &&Finding| {
            let server = finding
                .server
                .as_ref()
                .map_or(String::new(), |name| format!("{name}: "));
            format!(
                "  · {server}{} {}\n",
                finding.message,
                paint(DIM, format!("({})", place(finding)))
            )
        };
        let mut lines = Vec::from_iter(findings.iter().map(line));
        // Several agents may read one file.
        let mut said = BTreeSet::new();
        lines.retain(|line| said.insert(line.clone()));
        // A hint may name one server's variable or package, and the heading is over them all.
        let shared = findings[0]
            .hint
            .as_deref()
            .filter(|_| findings.iter().all(|one| one.hint == findings[0].hint));
        let hint = shared
            .or(Rule::named(code).map(|rule| rule.cure))
            .unwrap_or_default();
        format!(
            "{}: {hint}\n{}",
            paint(BOLD, format!("{word}[{code}]")),
            lines.concat()
        )
    };
    by_rule.into_iter().map(block).collect()
}

/// A scanned file is shown under the name of its folder, which does not say where it lies.
fn scanned_files(report: &Report) -> String {
    let entries = report.servers.iter().flat_map(|row| &row.entries);
    let scanned = entries.filter(|entry| entry.scope == "scan");
    let paths: BTreeSet<&str> = scanned.map(|entry| &*entry.short_path).collect();
    if paths.is_empty() {
        return String::new();
    }
    let paths = Vec::from_iter(paths).join(", ");
    paint(
        DIM,
        format!("Found by the scan, in no known agent's place: {paths}"),
    ) + "\n"
}

fn costs(report: &Report) -> String {
    let mut tokens: BTreeMap<&Clean, usize> = BTreeMap::new();
    for probe in report
        .probes
        .iter()
        .flatten()
        .filter(|probe| probe.ok && probe.tokens > 0)
    {
        *tokens.entry(&probe.server.label).or_default() += probe.tokens;
    }
    let costs: Vec<String> = tokens
        .iter()
        .map(|(agent, tokens)| format!("{tokens} in {agent}"))
        .collect();
    if costs.is_empty() {
        return String::new();
    }
    paint(
        DIM,
        format!("Tokens that the tools take, roughly: {}", costs.join(", ")),
    ) + "\n"
}
