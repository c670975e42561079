//! Calls beside costs.

use std::collections::BTreeMap;

use anyhow::ensure;
use mcptend_checkup::Request;
use mcptend_config::{Disk, Entry, Hold, Host, Inventory, Profile};
use mcptend_model::{Clean, Settings};
use mcptend_monitor::{every_entry, settings};
use mcptend_records::{News, Row, Unread, configured, table};
use mcptend_report::text::{BOLD, DIM, padded, paint, widest};
use serde_json::json;

use super::context::request;
use super::tool_usage::print_tools;
use crate::arguments::{PlainFormat, Scope, Usage};
use crate::exit;
use crate::terminal::{print, print_json};

pub fn usage(call: &Usage) -> anyhow::Result<u8> {
    let request = request(&Scope::default())?;
    let Request { host, store, .. } = &request;
    let settings = settings_that_allow_records(host)?;
    if call.tools {
        print_tools(call, &request, &settings)?;
        return Ok(exit::SUCCESS);
    }
    // Once the histories have been read, a count takes no longer than finding the time zone and the configs.
    // The configs take more memory, which the main thread gets in larger steps.
    let (inventory, news) = std::thread::scope(|scope| {
        let news = scope.spawn(|| News::gather(host, store));
        (every_entry(host, &settings, &Disk::default()), news.join())
    });
    let news = news.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    let entries: Vec<&Entry> = inventory.entries().collect();
    let (ledger, unread) = news.save(host, store, &entries)?;
    let costs = store.load().unwrap_or_default();
    let mut rows = table(&ledger, &configured(inventory.entries()), &costs);
    if !call.agents.is_empty() {
        rows.retain(|row| call.agents.iter().any(|agent| agent.id == row.agent));
    }
    let unread = unread_lines(host, &unread);
    match call.format {
        PlainFormat::Json => print_json(&json!({"usage": rows, "unread": unread}))?,
        PlainFormat::Text if rows.is_empty() => {
            print("No agent has a server or a record of calls.\n")?
        }
        PlainFormat::Text => {
            print(&(tables(&rows) + &idle_servers(&rows, &inventory) + &notes(&rows, &unread)))?
        }
    }
    // The program is about to end, so the time to free these is spared.
    std::mem::forget((inventory, ledger));
    Ok(exit::SUCCESS)
}

pub(super) fn settings_that_allow_records(host: &Host) -> anyhow::Result<Settings> {
    let settings = settings::load(host)?;
    ensure!(
        settings.usage,
        "counting is off, and no agent's records are read; set usage = true in {}",
        host.shorten(&settings::path(host))
    );
    Ok(settings)
}

pub(super) fn unread_lines(host: &Host, unread: &[Unread]) -> Vec<Clean> {
    let line = |unread: &Unread| format!("{}: {}", host.shorten(&unread.path), unread.reason);
    unread
        .iter()
        .map(|unread| Clean::plain(&line(unread)))
        .collect()
}

/// One for each agent, with the same columns.
fn tables(rows: &[Row]) -> String {
    let of_servers = widest(rows.iter().map(|row| &row.server)) + "  ".len();
    let of_agents = rows.iter().map(|row| agent_name(row).len());
    let name_width = of_agents.fold(of_servers, usize::max);
    let headings = cells(
        [
            "7 days",
            "30 days",
            "all time",
            "last call",
            "tokens",
            "sent",
        ]
        .map(Some),
    );
    let mut text = String::new();
    for of_agent in rows.chunk_by(|first, second| first.agent == second.agent) {
        let name = paint(BOLD, padded(agent_name(&of_agent[0]), name_width));
        text += &format!("{name}{}\n", paint(DIM, &headings));
        for row in of_agent {
            text += &line(row, name_width);
        }
        text += "\n";
    }
    text
}

fn line(row: &Row, name_width: usize) -> String {
    let mut line = padded(&format!("  {}", row.server), name_width);
    line += &cells([row.calls_7_days, row.calls_30_days, row.calls]);
    line += &cells([row.last_called]);
    line += &cells([row.tokens, row.sent_tokens]);
    if !row.configured {
        line += &paint(DIM, "  in no config");
    }
    line + "\n"
}

/// Aligned to the right, with a dash for what is not known.
pub(super) fn cells(values: impl IntoIterator<Item = Option<impl ToString>>) -> String {
    let mut text = String::new();
    for value in values {
        let cell = value.map_or("–".into(), |value| value.to_string());
        text += &format!("{cell:>12}");
    }
    text
}

/// Those that an agent loads and does not call, which cost tokens for nothing.
fn idle_servers(rows: &[Row], inventory: &Inventory) -> String {
    let is_loaded = |row: &Row| {
        inventory.entries().any(|entry| {
            entry.hold != Some(Hold::Off)
                && entry.agent.id == row.agent
                && *entry.name == *row.server
        })
    };
    let mut by_agent: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for row in rows {
        if row.calls_30_days == Some(0) && is_loaded(row) {
            let server = match row.sent_tokens.or(row.tokens) {
                Some(tokens) => format!("{} (about {tokens} tokens)", row.server),
                None => row.server.to_string(),
            };
            by_agent.entry(agent_name(row)).or_default().push(server);
        }
    }
    let mut text = String::new();
    for (agent, servers) in by_agent {
        text += &format!(
            "Not called by {agent} in 30 days: {}.\n",
            servers.join(", ")
        );
    }
    text
}

fn notes(rows: &[Row], unread: &[Clean]) -> String {
    let mut text = String::new();
    if rows.iter().any(|row| row.calls.is_none()) {
        text +=
            "A dash under the calls means that the agent keeps no record that mcptend can read.\n";
    }
    if rows.iter().all(|row| row.tokens.is_none()) {
        text += "`mcptend doctor` measures the tokens that each server's tools take.\n";
    }
    if rows
        .iter()
        .any(|row| row.sent_tokens.is_some_and(|sent| Some(sent) != row.tokens))
    {
        text += "`sent` goes with each request. Some agents send the rest only when the model asks for a tool.\n";
    }
    for file in unread {
        text += &format!("Not read this time: {file}\n");
    }
    text
}

fn agent_name(row: &Row) -> &'static str {
    Profile::named(row.agent).map_or(row.agent, |agent| &agent.name)
}
