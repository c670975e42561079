//! Calls beside costs.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::ensure;
use mcptend_checkup::Request;
use mcptend_config::{Disk, Hold, Inventory, Permits, Profile};
use mcptend_model::Clean;
use mcptend_monitor::settings;
use mcptend_report::text::{BOLD, DIM, padded, paint, widest};
use mcptend_usage::{Row, configured, count, table};
use serde_json::json;

use super::context::request;
use crate::arguments::{PlainFormat, Scope, Usage};
use crate::exit;
use crate::terminal::{print, print_json};

pub fn usage(call: &Usage) -> anyhow::Result<u8> {
    let Request { host, store, .. } = &request(&Scope::default())?;
    let settings = settings::load(host)?;
    ensure!(
        settings.usage,
        "counting is off; set usage = true in {}",
        host.shorten(&settings::path(host))
    );
    let everywhere = Arc::new(settings::with_projects(&settings, host.clone()));
    // Once the histories have been read, a count takes no longer than finding the time zone and the configs.
    // The configs take more memory, which the main thread gets in larger steps.
    let (inventory, counted) = std::thread::scope(|scope| {
        let counted = scope.spawn(|| count(host, store));
        let inventory =
            Inventory::discover(&everywhere, Permits::default(), None, &Disk::default());
        (inventory, counted.join())
    });
    let (ledger, unread) = counted.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    let costs = store.load().unwrap_or_default();
    let mut rows = table(&ledger, &configured(inventory.entries()), &costs);
    rows.retain(|row| call.agent.is_none_or(|agent| agent.id == row.agent));
    let unread: Vec<Clean> = unread
        .iter()
        .map(|unread| {
            Clean::plain(&format!(
                "{}: {}",
                host.shorten(&unread.path),
                unread.reason
            ))
        })
        .collect();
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

/// One for each agent, with the same columns.
fn tables(rows: &[Row]) -> String {
    let of_servers = widest(rows.iter().map(|row| &row.server)) + "  ".len();
    let of_agents = rows.iter().map(|row| agent_name(row).len());
    let name_width = of_agents.fold(of_servers, usize::max);
    let headings = cells(["7 days", "30 days", "all time", "last call", "tokens"].map(Some));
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
    line += &cells([row.tokens]);
    if !row.configured {
        line += &paint(DIM, "  in no config");
    }
    line + "\n"
}

/// Aligned to the right, with a dash for what is not known.
fn cells(values: impl IntoIterator<Item = Option<impl ToString>>) -> String {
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
            let server = match row.tokens {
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
    for file in unread {
        text += &format!("Not read this time: {file}\n");
    }
    text
}

fn agent_name(row: &Row) -> &'static str {
    Profile::named(row.agent).map_or(row.agent, |agent| &agent.name)
}
