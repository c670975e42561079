//! Calls beside costs.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::ensure;
use mcptend_checkup::Request;
use mcptend_config::{Disk, Hold, Inventory, Permits, Profile};
use mcptend_monitor::settings;
use mcptend_redact::Clean;
use mcptend_report::text::{BOLD, DIM, padded, paint, widest};
use mcptend_usage::{Row, configured, count, table};
use serde_json::json;

use super::request;
use crate::arguments::{PlainFormat, Scope, Usage};
use crate::terminal::print;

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
        (
            Inventory::discover(&everywhere, Permits::default(), None, &Disk::default()),
            counted.join(),
        )
    });
    let (ledger, unread) = counted.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    let mut rows = table(
        &ledger,
        &configured(inventory.entries()),
        &store.load().unwrap_or_default(),
    );
    rows.retain(|row| call.agent.is_none_or(|agent| agent.id == row.agent));
    let unread = unread.iter().map(|unread| {
        Clean::plain(&format!(
            "{}: {}",
            host.shorten(&unread.path),
            unread.reason
        ))
    });
    print(&match call.format {
        PlainFormat::Json => {
            serde_json::to_string_pretty(&json!({"usage": rows, "unread": Vec::from_iter(unread)}))?
                + "\n"
        }
        PlainFormat::Text if rows.is_empty() => {
            "No agent has a server or a record of calls.\n".into()
        }
        PlainFormat::Text => {
            text(&rows, &inventory)
                + &unread
                    .map(|unread| format!("Not read this time: {unread}\n"))
                    .collect::<String>()
        }
    })?;
    // The program is about to end.
    std::mem::forget((inventory, ledger));
    Ok(0)
}

fn text(rows: &[Row], inventory: &Inventory) -> String {
    let name = |agent: &'static str| Profile::named(agent).map_or(agent, |agent| &agent.name);
    let width = rows
        .iter()
        .map(|row| name(row.agent).len())
        .fold(widest(rows.iter().map(|row| &row.server)) + 2, usize::max);
    let cells = |cells: [String; 5]| cells.map(|cell| format!("{cell:>12}")).concat();
    let shown = |value: Option<String>| value.unwrap_or("–".into());
    let number = |number: Option<u64>| shown(number.map(|number| number.to_string()));
    let line = |row: &Row| {
        let (tokens, day) = (
            row.tokens.map(|tokens| tokens as u64),
            row.last_called.map(|day| day.to_string()),
        );
        let counts = cells([
            number(row.calls_7_days),
            number(row.calls_30_days),
            number(row.calls),
            shown(day),
            number(tokens),
        ]);
        let remark = if row.configured {
            String::new()
        } else {
            paint(DIM, "  in no config")
        };
        format!(
            "{}{counts}{remark}\n",
            padded(&format!("  {}", row.server), width)
        )
    };
    let headings =
        cells(["7 days", "30 days", "all time", "last call", "tokens"].map(String::from));
    let block = |rows: &[Row]| {
        let lines: String = rows.iter().map(line).collect();
        format!(
            "{}{}\n{lines}\n",
            paint(BOLD, padded(name(rows[0].agent), width)),
            paint(DIM, &headings)
        )
    };
    let mut idle: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    let loaded = || {
        inventory
            .entries()
            .filter(|entry| entry.hold != Some(Hold::Off))
    };
    let is_loaded =
        |row: &Row| loaded().any(|entry| entry.agent.id == row.agent && *entry.name == *row.server);
    for row in rows
        .iter()
        .filter(|row| row.calls_30_days == Some(0) && is_loaded(row))
    {
        let cost = row
            .tokens
            .map_or(String::new(), |tokens| format!(" (about {tokens} tokens)"));
        idle.entry(name(row.agent))
            .or_default()
            .push(format!("{}{cost}", row.server));
    }
    let idle = idle.iter().map(|(agent, servers)| {
        format!(
            "Not called by {agent} in 30 days: {}.\n",
            servers.join(", ")
        )
    });
    let notes = [
        (
            rows.iter().any(|row| row.calls.is_none()),
            "A dash under the calls means that the agent keeps no record that mcptend can read.\n",
        ),
        (
            rows.iter().all(|row| row.tokens.is_none()),
            "`mcptend doctor` measures the tokens that each server's tools take.\n",
        ),
    ];
    let notes = notes
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, note)| note.into());
    rows.chunk_by(|first, second| first.agent == second.agent)
        .map(block)
        .chain(idle)
        .chain(notes)
        .collect()
}
