//! `list`: a row for each server and a column for each agent, then the files.

use std::collections::BTreeSet;
use std::path::Path;

use mcptend_config::{Host, Profile};
use mcptend_model::Clean;
use mcptend_model::words::count;
use unicode_width::UnicodeWidthStr;

use super::style::{AMBER, BOLD, DIM, padded, paint, sorted_list, widest};
use crate::model::{Report, Row, Server};

const GAP: usize = 2;

pub fn listing(report: &Report, host: &Host) -> String {
    let mut text = String::new();
    if !report.servers.is_empty() {
        text += &table(&report.servers);
        text += "\n";
    }
    let server_count = count(report.servers.len(), "server");
    let file_count = count(report.configs.len(), "file");
    text += &format!("{server_count} in {file_count}:\n");
    text + &files(report, host)
}

fn table(rows: &[Row]) -> String {
    let entries = rows.iter().flat_map(|row| &row.entries);
    let agents: BTreeSet<&str> = entries.map(column_name).collect();
    let mut heads = vec!["server".to_owned()];
    heads.extend(agents.iter().map(|agent| agent.to_string()));
    let body: Vec<Vec<String>> = rows.iter().map(|row| cells(row, &agents)).collect();

    let mut widths: Vec<usize> = heads.iter().map(|head| head.width()).collect();
    for cells in &body {
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = cell.width().max(*width);
        }
    }
    let mut text = paint(BOLD, line(&heads, &widths)) + "\n";
    for cells in &body {
        text += &line(cells, &widths);
        text += "\n";
    }
    text
}

fn cells(row: &Row, agents: &BTreeSet<&str>) -> Vec<String> {
    let mut name = row.name.to_string();
    if row.pinned {
        name += " (pinned)";
    } else if row.hidden {
        name += " (hidden)";
    }
    let mut cells = vec![name];
    cells.extend(agents.iter().map(|agent| scopes(row, agent)));
    cells
}

fn line(cells: &[String], widths: &[usize]) -> String {
    let line: String = cells
        .iter()
        .zip(widths)
        .map(|(cell, width)| padded(cell, width + GAP))
        .collect();
    line.trim_end().to_owned()
}

/// An id is what `--agent` takes, but it does not tell profiles or unknown apps apart.
fn column_name(entry: &Server) -> &str {
    if Profile::named(entry.agent).is_some_and(|agent| agent.name == *entry.label) {
        entry.agent
    } else {
        &entry.label
    }
}

/// Where an agent has the server, as in "project+user".
fn scopes(row: &Row, agent: &str) -> String {
    let entries = row
        .entries
        .iter()
        .filter(|entry| column_name(entry) == agent);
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
    let paths: Vec<Clean> = report
        .configs
        .iter()
        .map(|config| Clean::plain(&host.shorten(Path::new(&*config.path))))
        .collect();
    let width = widest(&paths);
    let mut text = String::new();
    for (config, path) in report.configs.iter().zip(&paths) {
        let agents = paint(DIM, sorted_list(&config.labels));
        text += &format!("  {}  {agents}\n", padded(path, width));
        let mut findings = config.findings.iter();
        if let Some(fault) =
            findings.find(|finding| finding.is_problem() && finding.server.is_none())
        {
            text += &format!("    {}\n", paint(AMBER, &fault.message));
        }
    }
    text
}
