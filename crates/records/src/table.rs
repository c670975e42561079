//! From the configs and the profiles to one table of calls and costs.

use std::collections::{BTreeMap, BTreeSet};
use std::{env, fs};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use mcptend_config::{Entry, Profile};
use mcptend_redact::Clean;
use mcptend_store::Costs;
use serde::Serialize;

use crate::ledger::Ledger;
use crate::usage::Usage;

/// One server of one agent.
///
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
    /// How many of those the agent sends with each request. Some send a tool's definition only when the model asks.
    pub sent_tokens: Option<usize>,
}

/// Reads the zone's own file if it can. Asking for the system's zone lists every zone that there is, which takes a fifth
/// of a repeated count.
pub fn local_zone() -> TimeZone {
    if env::var_os("TZ").is_none()
        && let Ok(file) = fs::read("/etc/localtime")
        && let Ok(zone) = TimeZone::tzif("local", &file)
    {
        return zone;
    }
    TimeZone::system()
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

/// A row for each server that an agent has in its configs or has called, with the agents in the order of their profiles.
pub fn table(
    ledger: &Ledger,
    configured: &BTreeMap<&str, BTreeSet<String>>,
    costs: &Costs,
) -> Vec<Row> {
    let today = local_zone().to_datetime(Timestamp::now()).date();
    let mut rows = Vec::new();
    for profile in Profile::all() {
        let agent = profile.id.as_str();
        let known: Vec<&str> = match configured.get(agent) {
            Some(servers) => servers.iter().map(String::as_str).collect(),
            None => Vec::new(),
        };
        match ledger.usage(agent, &known, today) {
            Some(usages) => {
                rows.extend(usages.iter().map(|usage| Row::counted(agent, usage, costs)))
            }
            None => rows.extend(
                known
                    .iter()
                    .map(|server| Row::uncounted(agent, server, costs)),
            ),
        }
    }
    rows
}

impl Row {
    fn counted(agent: &'static str, usage: &Usage, costs: &Costs) -> Self {
        Self {
            calls: Some(usage.calls),
            calls_7_days: Some(usage.calls_7_days),
            calls_30_days: Some(usage.calls_30_days),
            last_called: usage.last_called,
            configured: usage.is_known,
            ..Self::uncounted(agent, &usage.server, costs)
        }
    }

    /// For a configured server of an agent that has no readable history.
    fn uncounted(agent: &'static str, server: &str, costs: &Costs) -> Self {
        let tokens = costs
            .agents
            .get(agent)
            .and_then(|servers| servers.get(server));
        Self {
            agent,
            server: Clean::plain(server),
            calls: None,
            calls_7_days: None,
            calls_30_days: None,
            last_called: None,
            configured: true,
            tokens: tokens.copied(),
            sent_tokens: costs
                .of_tools(agent, server)
                .map(|tools| tools.values().sum()),
        }
    }
}
