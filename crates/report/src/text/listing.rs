//! `list`: a row for each server and a column for each agent, then the files.

use std::collections::BTreeSet;

use mcptend_config::{Host, Profile};
use mcptend_redact::Clean;
use unicode_width::UnicodeWidthStr;

use super::{AMBER, BOLD, DIM, agent_names, count, padded, paint, widest};
use crate::{Report, Row, Server};

pub fn listing(report: &Report, host: &Host) -> String {
    let table = if report.servers.is_empty() {
        String::new()
    } else {
        table(&report.servers) + "\n"
    };
    let (servers, files) = (
        count(report.servers.len(), "server"),
        count(report.configs.len(), "file"),
    );
    format!(
        "{table}{servers} in {files}:\n{}",
        self::files(report, host)
    )
}

fn table(rows: &[Row]) -> String {
    let agents: BTreeSet<&str> = rows
        .iter()
        .flat_map(|row| &row.entries)
        .map(column)
        .collect();
    let heads: Vec<String> = ["server"]
        .iter()
        .chain(&agents)
        .map(|head| (*head).into())
        .collect();
    let cells = |row: &Row| {
        let mark = [(row.pinned, "(pinned)"), (row.hidden, "(hidden)")]
            .into_iter()
            .find(|(is_set, _)| *is_set);
        let name = mark.map_or(row.name.to_string(), |(_, mark)| {
            format!("{} {mark}", row.name)
        });
        Vec::from_iter(
            [name]
                .into_iter()
                .chain(agents.iter().map(|agent| scopes(row, agent))),
        )
    };
    let body: Vec<Vec<String>> = rows.iter().map(cells).collect();
    let width = |index: usize| {
        body.iter()
            .map(|cells| cells[index].width())
            .fold(heads[index].width(), usize::max)
    };
    let widths: Vec<usize> = (0..heads.len()).map(width).collect();
    let line = |cells: &Vec<String>| {
        let line: String = cells
            .iter()
            .zip(&widths)
            .map(|(cell, width)| padded(cell, width + 2))
            .collect();
        line.trim_end().to_owned()
    };
    [paint(BOLD, line(&heads))]
        .into_iter()
        .chain(body.iter().map(line))
        .map(|line| line + "\n")
        .collect()
}

/// An id is what `--agent` takes, but it does not tell profiles or unknown apps apart.
fn column(entry: &Server) -> &str {
    if Profile::named(entry.agent).is_some_and(|agent| agent.name == *entry.label) {
        entry.agent
    } else {
        &entry.label
    }
}

/// Where an agent has the server, as in "project+user".
fn scopes(row: &Row, agent: &str) -> String {
    let entries = row.entries.iter().filter(|entry| column(entry) == agent);
    let scopes: BTreeSet<&str> = entries
        .map(|entry| if entry.enabled { entry.scope } else { "off" })
        .collect();
    if scopes.is_empty() {
        "-".into()
    } else {
        Vec::from_iter(scopes).join("+")
    }
}

fn files(report: &Report, host: &Host) -> String {
    let paths = Vec::from_iter(
        report
            .configs
            .iter()
            .map(|config| Clean::plain(&host.shorten((*config.path).as_ref()))),
    );
    let width = widest(&paths);
    let mut text = String::new();
    for (config, path) in report.configs.iter().zip(&paths) {
        text += &format!(
            "  {}  {}\n",
            padded(path, width),
            paint(DIM, agent_names(&config.labels))
        );
        let fault = config
            .findings
            .iter()
            .find(|finding| finding.is_problem() && finding.server.is_none());
        text.extend(fault.map(|fault| format!("    {}\n", paint(AMBER, &fault.message))));
    }
    text
}
