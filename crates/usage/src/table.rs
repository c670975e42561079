//! From the configs and the profiles to one table of calls and costs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use mcptend_config::{Entry, Host, Places, Profile};
use mcptend_redact::Clean;
use mcptend_store::{Costs, Error, Store};
use serde::Serialize;

use crate::{Ledger, Source, Unread, Usage};

/// The counts are `None` for an agent with no readable history, which is not the same as no calls.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub agent: &'static str,
    pub server: Clean,
    pub calls: Option<u64>,
    pub calls_7_days: Option<u64>,
    pub calls_30_days: Option<u64>,
    pub last_called: Option<Date>,
    /// Whether a config of the agent names the server now.
    pub configured: bool,
    /// What its tools took of the context when they were last listed.
    pub tokens: Option<usize>,
}

/// Brings the stored ledger up to date. Two programs may do so at once, since each saves a whole and true ledger.
pub fn count(host: &Host, store: &Store) -> Result<(Ledger, Vec<Unread>), Error> {
    let here = Places::new(&Arc::new(host.clone()), Profile::generic(), &host.home);
    let mut sources = Vec::new();
    for agent in Profile::all() {
        for history in &agent.history {
            let paths = history
                .path
                .iter()
                .flat_map(|template| here.for_agent(agent).paths(template));
            sources.extend(paths.map(|path| Source {
                agent: agent.id.clone(),
                format: history.format,
                path,
            }));
        }
    }
    let mut ledger: Ledger = store.load()?;
    let reading = ledger.read(&sources, &local_zone());
    if reading.changed {
        store.save(&ledger)?;
    }
    Ok((ledger, reading.unread))
}

/// Asking for the system's zone lists every zone that there is, which takes a fifth of a repeated count.
fn local_zone() -> TimeZone {
    let file = std::env::var_os("TZ")
        .is_none()
        .then(|| std::fs::read("/etc/localtime").ok())
        .flatten();
    file.and_then(|file| TimeZone::tzif("local", &file).ok())
        .unwrap_or_else(TimeZone::system)
}

/// The names of each agent's servers, by the agent's id.
pub fn configured<'a>(
    entries: impl Iterator<Item = &'a Entry>,
) -> BTreeMap<&'static str, BTreeSet<String>> {
    let mut names: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for entry in entries {
        names
            .entry(entry.agent.id.as_str())
            .or_default()
            .insert(entry.name.clone());
    }
    names
}

pub fn table(
    ledger: &Ledger,
    configured: &BTreeMap<&str, BTreeSet<String>>,
    costs: &Costs,
) -> Vec<Row> {
    let (today, mut rows) = (
        local_zone().to_datetime(Timestamp::now()).date(),
        Vec::new(),
    );
    for agent in Profile::all().iter().map(|agent| agent.id.as_str()) {
        let known: Vec<&str> = configured
            .get(agent)
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect();
        let row = |server: &str, usage: Option<&Usage>| Row {
            agent,
            server: Clean::plain(server),
            calls: usage.map(|usage| usage.calls),
            calls_7_days: usage.map(|usage| usage.calls_7_days),
            calls_30_days: usage.map(|usage| usage.calls_30_days),
            last_called: usage.and_then(|usage| usage.last_called),
            configured: usage.is_none_or(|usage| usage.is_known),
            tokens: costs
                .agents
                .get(agent)
                .and_then(|costs| costs.get(server))
                .copied(),
        };
        match ledger.usage(agent, &known, today) {
            Some(counted) => {
                rows.extend(counted.iter().map(|usage| row(&usage.server, Some(usage))))
            }
            None => rows.extend(known.iter().map(|server| row(server, None))),
        }
    }
    rows
}
